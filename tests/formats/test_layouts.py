"""Tables with things round them, and nested ones."""

import json
from decimal import Decimal

import pyarrow as pa
import pytest
from table_rows import read_table

from dnlg.errors import DataError
from dnlg.formats import ReadOptions, format_record

TABLE = "name,size,colour\nTarn,2,red\nVale,3,blue\n"
RECORDS = ["name[Tarn], size[2], colour[red]", "name[Vale], size[3], colour[blue]"]
ROWS = [{"name": "Tarn", "size": 2, "colour": "red"}, {"name": "Vale", "size": 3, "colour": "blue"}]


@pytest.mark.parametrize(
    "content",
    [
        "Autumn range\n" + TABLE,
        "Autumn range,,\n,,\nExported today,,\n" + TABLE,
        '# Exported: 2024-01-01\n"The "best" range\n\n' + TABLE,
        "Autumn range, all shops\n" + TABLE.replace(",", ";"),
        "Autumn range, all shops\n" + TABLE,
        "Exported by,Jo\nDate,2024-01-01\n\n" + TABLE,
        "Description\n" + TABLE.replace(",", ";"),
        "sep=;\n" + TABLE.replace(",", ";"),
        "sep=:\nAutumn range\n" + TABLE.replace(",", ":"),
        TABLE.replace("\n", ",,\n"),
        TABLE.replace("\n", ",,\n", 1),
        TABLE.replace("d\n", "d,\n").replace("e\n", "e,\n"),
        TABLE.replace("Vale", "\ufeffname,size,colour\nVale"),
    ],
)
def test_the_table_is_found(seen, content):
    assert seen("a.csv", content) == RECORDS


def test_excels_unicode_text_with_a_title(seen):
    assert (
        seen("a.txt", ("Our range for the autumn\n" + TABLE.replace(",", "\t")).encode("utf-16")) == RECORDS
    )


def test_a_header_is_never_taken_for_a_title(seen):
    assert seen("a.csv", "name\nSmith, Jo\nLee, Bo\nLi, Al\n") == ["ragged_row"] * 3
    assert seen("a.csv", "a,,c\nx,y,z\nu,,w\n") == ["unnamed_field", "a[u], c[w]"]
    assert seen("a.csv", "a,b\nw,x,y,z\n1,2\n3,4\n") == ["ragged_row", "a[1], b[2]", "a[3], b[4]"]
    assert seen("a.csv", "a;b\nx;p, q, r\ny;s, t, u\nz;v, w, x\n")[0] == "a[x], b[p, q, r]"


def test_a_text_may_span_lines_under_a_title(read):
    rows = read("a.csv", 'Autumn range\nname,text\nTarn,"One.\nTwo."\nVale,Three.\n', texts=True)
    assert [row.text for row in rows] == ["One.\nTwo.", "Three."]


def test_units_and_totals_are_not_records(seen):
    content = TABLE.replace("Tarn", ",kg,\nTarn") + "Total,5,\n"
    assert seen("a.csv", content) == ["not_a_record", *RECORDS, "not_a_record"]
    assert seen("a.csv", TABLE + "Total,5,red\n")[-1] == "name[Total], size[5], colour[red]"


@pytest.mark.parametrize(
    "document",
    [
        {"products": ROWS},
        {"count": 2, "tags": ["a"], "tents": ROWS, "next": None},
        {"title": "Autumn", "links": [{"rel": "next"}], "data": {"items": ROWS}},
        {"records": ROWS},
    ],
)
def test_json_wrappers(seen, document):
    assert seen("a.json", json.dumps(document)) == seen("a.json", json.dumps(document, indent=1)) == RECORDS


def test_a_record_with_a_list_is_no_wrapper(seen):
    content = json.dumps({"name": "Tarn", "poles": [{"size": 2}, {"size": 3}]})
    assert seen("a.json", content) == ["name[Tarn], poles size[2], poles size[3]"]


@pytest.mark.parametrize(
    ("document", "message"),
    [({"tents": ROWS, "packs": ROWS}, "'tents', 'packs'"), ({"p1": ROWS[0], "p2": ROWS[1]}, "array of rows")],
)
def test_json_that_could_be_read_in_several_ways(seen, document, message):
    with pytest.raises(DataError, match=message):
        seen("a.json", json.dumps(document))


def test_nested_objects_and_their_parts_can_be_named(read):
    given = {"meta": {"sku": "s", "bin": 4}, "size": {"width": "2,5"}, "copy": {"en": "Wide."}}
    options = {"id_column": "meta.sku", "text_column": "copy.en", "ignore": ("meta",), "keep": ("size",)}
    [row] = read("a.jsonl", json.dumps(given), texts=True, **options)
    assert (row.id, format_record(row.record), row.text) == ("s", "size width[2.5]", "Wide.")
    assert row.kept == (("size", '{"width": "2,5"}'),)


def test_arrow_structs_maps_and_dictionaries():
    table = pa.table(
        {
            "size": pa.array([{"width": 0.1}], pa.struct([("width", pa.float32())])),
            "tags": pa.array([[("fit", "slim")]], pa.map_(pa.string(), pa.string())),
            "a": pa.array([0.1], pa.float32()).dictionary_encode(),
            "b": pa.array(["red"]).dictionary_encode(),
            "c": pa.array([Decimal("19.9")], pa.decimal128(38, 18)),
            "d": pa.array([19_787 * 86_400 * 10**9], pa.timestamp("ns", "UTC")),
        }
    )
    [row] = read_table(table, ReadOptions(keep=("size.width",)))
    assert (
        format_record(row.record) == "size width[0.1], tags fit[slim], a[0.1], b[red], c[19.9], d[2024-03-05]"
    )
    assert row.kept == (("size.width", "0.1"),)
