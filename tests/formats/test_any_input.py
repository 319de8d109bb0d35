"""Whatever the input, readers raise only our own errors and return only text that can be written out."""

from contextlib import suppress
from dataclasses import astuple

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats import parse_record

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
]


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    opening=st.sampled_from(OPENINGS),
    rest=st.binary(max_size=40) | SYNTAX.map(str.encode),
    format=st.none() | st.sampled_from(["csv", "tsv", "json", "jsonl", "parquet", "rnnlg"]),
    texts=st.booleans(),
)
def test_any_bytes(read, opening, rest, format, texts):
    with suppress(DataError, UsageError):
        for row in read("input", opening + rest, format=format, texts=texts):
            "".join(part for part in astuple(row) if isinstance(part, str)).encode()


@settings(max_examples=400)
@given(SYNTAX | st.text())
def test_any_string(text):
    with suppress(RowError):
        record = parse_record(text)
        assert record.facts or record.act
