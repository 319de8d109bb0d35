"""Whatever the input, readers raise only our own errors and return only text that can be written out."""

import io
import zipfile
from contextlib import suppress
from dataclasses import astuple
from datetime import date
from functools import cache

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats import parse_record
from dnlg.formats.trees import parse_tree, read_trees
from dnlg.records import Rejected

SYNTAX = st.lists(st.sampled_from([*"ab1é \n\t,;=:'\"()[]{}#", '"a"', "a[", "f(", "null"]), max_size=30).map(
    "".join
)
OPENINGS = [
    b"",
    b"a,text\n",
    b"mr\n",
    b'{"a":1}\n',
    b'[{"a":1},',
    b"#\n[",
    b"PAR1\x15",
    b"\x1f\x8b",
    b"\xff\xfe",
    b"PK\x03\x04",
    b'{"data":[{"a":',
    b"sep=;\n",
]
VALUES = st.lists(
    st.sampled_from([*"0129.,/-+eE '٣²", "2024", "May", "00:00", "inf", "yes"]), max_size=9
).map("".join)
EDITS = st.lists(
    st.tuples(
        st.integers(0, 10_000), st.sampled_from([b"", *(b"%c" % c for c in b'\t\n ,;"019-e[]{}<>/\xff\0')])
    ),
    min_size=1,
    max_size=4,
)
ROWS = [{"a": 1.5, "b": date(2024, 3, 5), "text": "One."}, {"a": 1299.0, "b": None, "text": "Two."}]
JSON_ROW = b'{"a": "1,5", "b": {"c": [true, {"d": 1e3}], "e": "23/11/2024"}, "text": "One."}'
QUICK = settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])


@cache
def valid(format):
    file = io.BytesIO()
    if format == "parquet":
        pq.write_table(pa.Table.from_pylist(ROWS), file, compression="none", store_schema=False)
    elif format == "xlsx":
        book = openpyxl.Workbook()
        for row in list(ROWS[0]), *(list(row.values()) for row in ROWS):
            book.active.append(row)
        book.save(file)
    table = b'Title\n\nid;a;b;text\n1;1.299,5;23/11/2024;"One; two."\n2;3;5 May 2024;Three.\n'
    return (
        file.getvalue()
        or {
            "csv": table,
            "tsv": table.replace(b";", b"\t"),
            "json": b'{"count": 2, "products": [%s, %s]}' % (JSON_ROW, JSON_ROW),
            "jsonl": b"%s\n%s\n" % (JSON_ROW, JSON_ROW),
        }[format]
    )


def damaged(content, edits):
    content = bytearray(content)
    for at, byte in edits:
        content[at % len(content) : at % len(content) + 1] = byte
    return bytes(content)


def check_rows(read, content, **options):
    with suppress(DataError, UsageError):
        for row in read("input", content, **options):
            assert (
                row.code and row.message if isinstance(row, Rejected) else row.record.facts or row.record.act
            )
            "".join(part for part in astuple(row) if isinstance(part, str)).encode()


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    opening=st.sampled_from(OPENINGS),
    rest=st.binary(max_size=40) | SYNTAX.map(str.encode),
    format=st.none() | st.sampled_from(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "rnnlg"]),
    texts=st.booleans(),
)
def test_any_bytes(read, opening, rest, format, texts):
    check_rows(read, opening + rest, format=format, texts=texts)


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
@QUICK
@given(edits=EDITS)
def test_any_damage_to_a_table(read, format, edits):
    check_rows(read, damaged(valid(format), edits), format=format, texts=True)


@QUICK
@given(part=st.sampled_from(["sheet1.xml", "styles.xml", "workbook.xml"]), edits=EDITS)
def test_any_damage_inside_a_workbook(read, part, edits):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(valid("xlsx"))) as whole, zipfile.ZipFile(file, "w") as archive:
        for name in whole.namelist():
            archive.writestr(
                name, damaged(whole.read(name), edits) if name.endswith(part) else whole.read(name)
            )
    check_rows(read, file.getvalue(), texts=True)


@QUICK
@given(st.lists(VALUES, min_size=1, max_size=4), st.sampled_from([None, "dmy"]))
def test_any_column_of_figures(read, values, dates):
    check_rows(read, "\n".join(["a;b", *(f"x;{value}" for value in values)]), dates=dates)


@QUICK
@given(st.binary(max_size=60) | st.text("12_-.\t\n #=|", max_size=80).map(str.encode), st.booleans())
def test_any_bytes_as_trees(plan, content, fourteen):
    with suppress(DataError):
        for row in read_trees(plan("input", content, format="conll09" if fourteen else "conllu")):
            assert row.message if isinstance(row, Rejected) else row.sentence.nodes
    with suppress(RowError):
        assert parse_tree(content.decode(errors="surrogateescape")).nodes


@settings(max_examples=400)
@given(SYNTAX | st.text() | st.binary().map(lambda raw: raw.decode(errors="surrogateescape")))
def test_any_string(text):
    with suppress(RowError):
        record = parse_record(text)
        assert record.facts or record.act
