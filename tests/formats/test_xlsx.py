import io
import zipfile
from datetime import date

import openpyxl
import pytest

from dnlg.errors import DataError, UsageError

TENTS = [["name", "size"], ["Tarn", 2]]
PACKS = [["Size", "Name"], [30, "Vale"]]
SHOPS = [["town", "staff"], ["Leeds", 4]]


def workbook(formats=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, format in formats:
            sheet[cell].number_format = format
    book.save(file)
    return file.getvalue()


def replaced(content, old, new):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as given,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as made,
    ):
        for name in given.namelist():
            made.writestr(name, given.read(name).replace(old, new) if "sheet" in name else given.read(name))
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
