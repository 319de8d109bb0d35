import gzip
import tracemalloc

import pytest

from dnlg.errors import DataError
from dnlg.formats.limits import MAX_COLUMNS, MAX_DEPTH, MAX_LINE

NAMES = [f"c{number}" for number in range(MAX_COLUMNS + 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", lambda: f"{','.join(NAMES)}\n" + "1," * MAX_COLUMNS + "1", "more than 2,000 columns"),
        ("a.jsonl", lambda: "\n".join(f'{{"{name}": 1, "{name}b": 1}}' for name in NAMES), "2,000 columns"),
        ("a.jsonl", lambda: '{"a": 1}\n{"a": "' + "x" * MAX_LINE + '"}', "line 2: the line has more than"),
        ("a.json", lambda: '[{"a": "' + "x" * 2 * MAX_LINE + '"}]', "over 4,000,000 characters"),
        ("a.json", lambda: '[{"a": ' + "[" * 100_000, "nested too deeply"),
        ("a.xml", lambda: "<benchmark>" + "<a>" * MAX_DEPTH, "nested more than 32 deep"),
        ("a.xml", lambda: "<benchmark><entry>" + "x" * 2 * MAX_LINE, "no <entry> has ended"),
    ],
)
def test_a_file_past_a_limit(seen, name, content, message):
    with pytest.raises(DataError, match=message):
        seen(name, content())


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 100_000])
def test_a_row_nested_too_deeply(seen, depth):
    assert seen("a.jsonl", '{"a": 1}\n' + '{"a": ' * depth + "1" + "}" * depth) == ["a[1]", "too_deep"]


def test_a_long_line_is_never_held_whole(seen):
    content = gzip.compress(b"a,b\n1," + b"x" * 10 * MAX_LINE, 1)
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="line 2"):
            seen("a.csv.gz", content)
        assert tracemalloc.get_traced_memory()[1] < 4 * MAX_LINE
    finally:
        tracemalloc.stop()


def test_gzip_may_grow_only_so_far(seen, monkeypatch):
    monkeypatch.setattr("dnlg.formats.limits.ALWAYS_UNPACKED", 1_000)
    assert len(seen("a.csv.gz", gzip.compress("\n".join(NAMES).encode()))) == MAX_COLUMNS
    with pytest.raises(DataError, match="more than 250 times its size"):
        seen("a.csv.gz", gzip.compress(b"a\n" * 5_000_000))
