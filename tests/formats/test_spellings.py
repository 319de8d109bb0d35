"""Numbers, dates and answers reach the generator in one spelling, and all else as it was given."""

import json

import numpy as np
import pyarrow as pa
import pytest
from table_rows import read_table

from dnlg.errors import DataError
from dnlg.formats import ReadOptions, check_settled, format_record, parse_record, read_piece
from dnlg.formats.records.columns import fold, nearest


@pytest.fixture
def column(plan):
    """The values of a file's column `v`, given as `a|b|c`. `beside` fills another column."""

    def column(values, delimiter=";", beside="x", **options):
        lines = [f"w{delimiter}v", *(f'"{beside}"{delimiter}"{value}"' for value in values.split("|"))]
        piece = plan("a.csv", "\n".join(lines), **options)
        check_settled([piece])
        return "|".join(
            getattr(row, "code", None)
            or "".join(fact.value for fact in row.record.facts if fact.field == "v")
            for row in read_piece(piece)
        )

    return column


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("12,5|3|-0,125", "12.5|3|-0.125"),
        ("1.299,50|1.234|1,234", "1299.50|1234|1.234"),
        ("1,299|12.5", "1299|12.5"),
        ("1\u00a0299,5|12 500|1'299,5", "1299.5|12500|1299.5"),
        ("12,5|12.5", "12.5|12.5"),
        ("1.2995E+03|１２．５", "1299.5|12.5"),
        ("89.98999999999999|0.30000000000000004|3.141592653589793", "89.99|0.3|3.141592653589793"),
        ("12,5|3|n/a|NaN|#N/A|on request", "12.5|3||||on request"),
        ("3|#DIV/0!|inf", "3|bad_value|bad_value"),
        ("23/11/2024|01/02/2024", "2024-11-23|2024-02-01"),
        ("11/23/2024|1/2/2024 0:00", "2024-11-23|2024-01-02"),
        ("23.11.2024|2024/03/05|2024-03-05 00:00:00", "2024-11-23|2024-03-05|2024-03-05"),
        ("5 Mar 2024|March 5th, 2024|Tuesday, 5 March 2024|05-MAR-2024", "|".join(["2024-03-05"] * 4)),
        ("1er août 2024|5. März 2024|5 de marzo de 2024", "2024-08-01|2024-03-05|2024-03-05"),
        ("Yes|TRUE|y|N|false", "yes|yes|yes|no|no"),
        ("oui|NON", "yes|no"),
    ],
)
def test_one_spelling(column, given, expected):
    assert column(given) == expected


@pytest.mark.parametrize(
    "given",
    [
        "007|012|1E5",
        "£20-25|1-2|1,9 kg",
        "1.10|2.0|3.1",
        "1.2.3|1.234|2024.1.2",
        "6,8|6,8,10",
        "612 345 678|612.345.679",
        "May|Y|No|NA",
        "N|N",
        "10/12/14|31/02/2024",
        "2024-03-05T14:30:00",
    ],
)
def test_all_else_stays(column, given):
    assert column(given) == given


def test_the_rest_of_the_file_is_evidence(column):
    assert column("1,299", ",") == column("1,299", beside="2.5") == "1299"
    assert column("1,299", beside="2,5") == column("1.299", ",") == column("1.299", "\t") == "1.299"
    assert column("01/02/2024", beside="11/23/2024") == "2024-01-02"


@pytest.mark.parametrize(
    ("given", "context", "option", "expected"),
    [
        ("01/02/2024", {}, {"dates": "dmy"}, "2024-02-01"),
        ("01/02/2024", {}, {"dates": "mdy"}, "2024-01-02"),
        ("01/02/2024", {}, {"dates": "as-written"}, "01/02/2024"),
        ("1.234", {"beside": "2,5"}, {"decimal": "comma"}, "1234"),
        ("1,234", {}, {"decimal": "point"}, "1234"),
        ("1,234", {}, {"decimal": "as-written"}, "1,234"),
        ("8,10", {"beside": "2.5", "delimiter": ","}, {"decimal": "point"}, "8,10"),
        ("1,234", {}, {"ignore": ("V",)}, ""),
    ],
)
def test_a_doubt_stops_the_run_until_an_option_settles_it(column, given, context, option, expected):
    with pytest.raises(DataError, match=rf"a\.csv, line 2: '{given}' in the column 'v' could be .* \(--d"):
        column(given, **context)
    assert column(given, **context, **option) == expected


def test_short_years_need_an_order(column):
    assert column("5/3/24|5-Mar-99", dates="dmy") == "2024-03-05|1999-03-05"


def test_evidence_past_the_sample(seen):
    def last(first, *rest):
        return seen("a.jsonl", "\n".join(json.dumps({"v": v}) for v in [first] * 1_001 + [*rest]))[
            -len(rest) :
        ]

    assert last("01/02/2024", "23/11/2024", "01/02/2024") == ["v[2024-11-23]", "v[2024-02-01]"]
    assert last("23/11/2024", "11/23/2024") == ["bad_value"]
    assert last("3", "12,5", "1,299") == ["v[12.5]", "ambiguous_value"]


def test_ids_copies_texts_and_mrs_stay(read):
    [row] = read("a.csv", "id;v;text\n1,5;2,5;3,5\n", keep=("v",), texts=True)
    assert (row.id, format_record(row.record), row.kept, row.text) == (
        "1,5",
        "v[2.5]",
        (("v", "2,5"),),
        "3,5",
    )
    mr = "a[12,5], b[TRUE], c[01/02/2024]"
    assert format_record(read("a.csv", f"mr;d\n{mr};01/02/2024\n")[0].record) == mr


def test_tables_and_dicts_read_as_files_do():
    given = {"a": "1.299,50", "b": "5 March 2024", "c": "oui", "d": True, "e": "Y", "f": {"g": 3.0}}
    [row] = read_table(pa.Table.from_pylist([given]), ReadOptions())
    assert row.record == parse_record(given)
    assert format_record(row.record) == "a[1299.50], b[2024-03-05], c[yes], d[yes], e[Y], f g[3]"


def test_a_doubt_stops_a_table_but_a_lone_value_is_copied():
    with pytest.raises(DataError, match="table, row 0: '01/02/2024'"):
        read_table(pa.table({"a": ["01/02/2024"]}), ReadOptions())
    assert format_record(parse_record({"a": "01/02/2024", "b": "1,299"})) == "a[01/02/2024], b[1,299]"
    assert format_record(parse_record({"a": "01/02/2024"}, dates="dmy")) == "a[2024-02-01]"


def test_names():
    assert len({fold(name) for name in ("Family Friendly ", "family_friendly", "familyFriendly")}) == 1
    assert len({fold(name) for name in ("id", "_id", "size 1.5", "size 15", "C", "C++")}) == 6
    known = "colour", "price", "weight"
    assert [nearest(name, known) for name in ("Color", "price in euros", "shelf")] == [
        "colour",
        "price",
        None,
    ]


@pytest.mark.parametrize(
    ("number", "said"),
    [
        (1.1 * 3, "3.3"),
        (100.1 - 100, "0.1"),
        (0.1 * 3 * 1000, "300"),
        (-4.35 * 100, "-435"),
        (1_000_000.1 - 1_000_000, "0.1"),
        (float(np.float32(21.99)), "21.99"),
        (1 / 3, "0.3333333333333333"),
        (51.50735093452187, "51.50735093452187"),
        (1_000_000_000_000.5, "1000000000000.5"),
        (1.0000001, "1.0000001"),
    ],
)
def test_binary_noise_reaches_no_fact_but_stays_in_a_copy(read, number, said):
    table = pa.table({"v": [number]})
    rows = [
        *read_table(table, ReadOptions(keep=("v",))),
        *read("a.jsonl", json.dumps({"v": number}), keep=("v",)),
        *read("a.csv", f"w,v\n,{number!r}\n", keep=("v",)),
    ]
    assert [(row.record.facts[0].value, row.kept[0][1]) for row in rows] == [(said, repr(number))] * 3
    for nested in {"triples": [["a", "v", number]]}, {"records": [{"type": "a", "v": number}]}:
        assert parse_record(nested).facts[0].value == said
