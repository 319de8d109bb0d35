import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from dnlg.errors import DataError, UsageError
from dnlg.formats.tabular import workbook as cells

TENTS = [["name", "size"], ["Tarn", 2]]
PACKS = [["Size", "Name"], [30, "Vale"]]
SHOPS = [["town", "staff"], ["Leeds", 4]]


def workbook(formats=(), merges=(), hidden=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, format in formats:
            sheet[cell].number_format = format
        for merge in merges:
            sheet.merge_cells(merge)
        for line in hidden:
            (sheet.row_dimensions if isinstance(line, int) else sheet.column_dimensions)[line].hidden = True
    book.save(file)
    return file.getvalue()


def replaced(content, old, new, part="sheet"):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as given,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as made,
    ):
        for name in given.namelist():
            made.writestr(name, given.read(name).replace(old, new) if part in name else given.read(name))
    return file.getvalue()


def test_cells_read_as_they_show(seen):
    row = [3.0, 0.1 + 0.2, date(2024, 3, 5), True, 7, 12345, 0.15, "12,5", None]
    formats = ("E2", "000"), ("F2", r"000\-0000"), ("G2", "0%"), ("I2", "0.00")
    assert seen("a.xlsx", workbook(formats, a=[list("abcdefghi"), row])) == [
        "a[3], b[0.3], c[2024-03-05], d[yes], e[007], f[001-2345], g[15%], h[12.5]"
    ]


def test_a_table_under_a_title_and_off_the_corner(seen):
    rows = [["Autumn range"], [], [None, "name", "size"], [None, "Tarn"], [], [None, "Vale", 3]]
    assert seen("a", workbook(a=rows)) == ["name[Tarn]", "name[Vale], size[3]"]


def test_a_formula_gives_its_saved_value(read, seen):
    content = workbook(a=[["name", "size"], ["Tarn", "=1+1"]])
    assert "formula in B2 has no saved value" in read("a.xlsx", content)[0].message
    assert seen("a.xlsx", content, ignore=("size",)) == ["name[Tarn]"]
    assert seen("a.xlsx", replaced(content, b"</f>", b"</f><v>2</v>")) == ["name[Tarn], size[2]"]


def test_sheets_with_one_header_are_pooled_and_notes_passed_over(seen):
    content = workbook(notes=[["Read me"], ["Sizes are in litres."]], tents=TENTS, packs=PACKS)
    assert seen("a.xlsx", content) == ["name[Tarn], size[2]", "Size[30], Name[Vale]"]


def test_different_tables_need_a_choice(seen):
    content = workbook(tents=TENTS, shops=SHOPS)
    with pytest.raises(UsageError, match=r"'tents', 'shops'.*--sheet"):
        seen("a.xlsx", content)
    with pytest.raises(UsageError, match="nearest is 'shops'"):
        seen("a.xlsx", content, sheets=("shop",))
    assert seen("a.xlsx", content, sheets=("Shops",)) == ["town[Leeds], staff[4]"]


def test_text_under_excels_extension(seen):
    assert seen("a.xls", "name\tsize\nTarn\t2\n") == ["name[Tarn], size[2]"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), r"old Excel file.*Save it as \.xlsx"),
        (lambda: workbook(a=TENTS)[:-40], "damaged"),
        (lambda: workbook(a=TENTS[:1]), "is empty"),
        (
            lambda: replaced(workbook(a=TENTS), b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
            "damaged",
        ),
    ],
)
def test_unusable_workbooks(seen, content, message):
    with pytest.raises(DataError, match=message):
        seen("a.xls", content())


def test_expansion_is_limited(seen, monkeypatch):
    monkeypatch.setattr("dnlg.formats.limits.ALWAYS_UNPACKED", 1_000)
    with pytest.raises(DataError, match="more than 250 times its size"):
        seen("a.xlsx", replaced(workbook(a=TENTS), b"<sheetData>", b"<sheetData>" + b" " * 10_000_000))


MOMENT = datetime(2024, 3, 5, 14, 30, 9)
ACCOUNTING = '_("£"* #,##0.00_);_("£"* \\(#,##0.00\\);_("£"* "-"??_);_(@_)'
SHOWN = [
    (21.989, "0.00", "21.99"),
    (2.675, "0.00", "2.68"),
    (2.5, "0", "3"),
    (52, "0.00", "52.00"),
    (1.5, "0.0##", "1.5"),
    (0.5, "#.00", "0.50"),
    (-0.001, "0.00", "0.00"),
    (1299.5, "#,##0.000", "1299.500"),
    (1234567, "0.00E+00", "1230000"),
    (1234567, '0.0,,"M"', "1.2M"),
    (52, "[$€-407] #,##0.00", "€ 52.00"),
    (1299, '#,##0.00\\ "kr"', "1,299.00 kr"),
    (1299, ACCOUNTING, "£1,299.00"),
    (-5, ACCOUNTING, "-£5.00"),
    (0, ACCOUNTING, "£0.00"),
    (-5, "#,##0;[Red]#,##0", "-5"),
    (-5, '0" up";0" down"', "5 down"),
    (0, '"$"0;-"$"0;"Free"', "Free"),
    (1500, '[>=1000]0.0," kg";0" g"', "1.5 kg"),
    (500, '[>=1000]0.0," kg";0" g"', "500 g"),
    (2, '0" h"', "2 h"),
    (2.25, 'General" m²"', "2.25 m²"),
    (0.1234, "0.0%", "12.3%"),
    (-0.12, "+0%;-0%", "-12%"),
    (3, "+0;-0", "+3"),
    (1234, '0"."00', "12.34"),
    (1234, r"#\ ##0", "1234"),
    (1.5, "# ?/?", "1 1/2"),
    (0.3, "# ?/8", "2/8"),
    (7, '"SKU-"000', "SKU-007"),
    (2125550100, "(000) 000-0000", "(212) 555-0100"),
    (12, "@", "12"),
    ("Tarn", '@" Ltd"', "Tarn Ltd"),
    (12, ";;;", None),
    (MOMENT, "dd/mm/yyyy", "2024-03-05"),
    (MOMENT, "m/d/yy h:mm", "2024-03-05T14:30:00"),
    (MOMENT, "mmm yyyy", "Mar 2024"),
    (MOMENT, "[$-40C]mmmm yyyy", "mars 2024"),
    (MOMENT, "dddd", "Tuesday"),
    (MOMENT, "h:mm AM/PM", "2:30 PM"),
    (time(0, 3, 7), "m:ss", "3:07"),
    (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
]


@pytest.mark.parametrize(("value", "format", "shown"), SHOWN)
def test_number_formats(seen, value, format, shown):
    content = workbook([("B2", format)], a=[["name", "v"], ["Tarn", value]])
    assert seen("a.xlsx", content) == ["name[Tarn]" + (f", v[{shown}]" if shown else "")]


def test_a_shown_number_leaves_no_doubt_about_its_decimal_mark(seen):
    content = workbook([("A2", "0.000")], a=[["a", "b"], [1.25, "12,5"]])
    assert seen("a.xlsx", content) == ["a[1.250], b[12.5]"]


def test_a_merged_cell_fills_all_it_covers(seen):
    rows = [
        ["Range"],
        ["name", "kind", "min", "max"],
        ["Tarn", "tent", 2],
        ["Vale", None, 1, 3],
        [],
        ["Packs"],
    ]
    rows += [["Moor", "pack", 4, 5], [], ["Total", None, 7, 10]]
    merges = "A1:D1", "B3:B5", "C3:D3", "A6:D6", "A7:A8", "A9:B9"
    assert seen("a.xlsx", workbook(merges=merges, a=rows)) == [
        "name[Tarn], kind[tent], min[2], max[2]",
        "name[Vale], kind[tent], min[1], max[3]",
        "not_a_record",
        "name[Moor], kind[pack], min[4], max[5]",
        "not_a_record",
    ]


def test_a_header_of_two_rows(seen):
    rows = [["name", "size"], [None, "width", "height"], ["Tarn", 2, 3], ["Vale", 4, 5]]
    assert seen("a.xlsx", workbook(merges=["A1:A2", "B1:C1"], a=rows)) == [
        "name[Tarn], size width[2], size height[3]",
        "name[Vale], size width[4], size height[5]",
    ]


def test_hidden_rows_are_left_out_and_what_is_hidden_is_announced(seen, caplog):
    rows = [["name", "kind", "cost"], ["Old", "tent", 1], ["Vale", None, 2]]
    content = workbook(merges=["B2:B3"], hidden=[2, "C"], a=rows)
    assert seen("a.xlsx", content) == ["name[Vale], kind[tent], cost[2]"]
    assert "hides or filters out 1 of its rows, from row 2" in caplog.text
    assert "hidden columns, which are read: 'cost'" in caplog.text
    assert seen("a.xlsx", workbook(hidden=[1], a=TENTS)) == ["name[Tarn], size[2]"]


def test_escapes_are_the_characters_they_stand_for(read):
    content = workbook(a=[["name", "size"], ["ESCAPES", 2]])
    written = b"a_x000B_b_x000D_\nc_x0001_ _x005F_x0041_ _xD83C__xDFD5_"
    (row,) = read("a.xlsx", replaced(content, b"ESCAPES", written, part=""))
    assert row.record.facts[0].value == "a\nb\nc _x0041_ \U0001f3d5"


def test_a_strict_workbook(seen):
    content = workbook([("B2", "dd/mm/yyyy")], a=[["name", "day"], ["Tarn", 1]])
    for old, new in [
        (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
        (b"schemas.openxmlformats.org/officeDocument/2006/rel", b"purl.oclc.org/ooxml/officeDocument/rel"),
        (b't="n"><v>1<', b't="d"><v>2024-03-05T00:00:00<'),
    ]:
        content = replaced(content, old, new, part="")
    assert seen("a.xlsx", content) == ["name[Tarn], day[2024-03-05]"]


def test_an_empty_cell_far_to_the_right_adds_nothing_to_a_row():
    content = workbook([("XFD1", "0.00"), ("XFD2", "0.00")], a=TENTS)
    book = cells.Workbook(zipfile.ZipFile(io.BytesIO(content)))
    assert [list(row.cells) for row in book.rows(book.sheets[-1])] == [[0, 1], [0, 1]]
