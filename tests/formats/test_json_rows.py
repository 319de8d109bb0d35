import json

import pytest

from dnlg.errors import DataError
from dnlg.formats.corpora.rnnlg_text import normalise

ROWS = [{"a": 1.0}, {"a": ["x", "y"], "b": False}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
@pytest.mark.parametrize("content", [json.dumps(ROWS, indent=1), "\n\n".join(map(json.dumps, ROWS))])
def test_content_decides_between_json_and_jsonl(seen, name, content):
    assert seen(name, content) == ["a[1]", "a[x], a[y], b[no]"]


def test_lines_may_end_in_carriage_returns(seen):
    assert seen("a.jsonl", '{"a": 1}\r{"a": 2}\r') == ["a[1]", "a[2]"]


def test_one_object_is_one_row(seen):
    assert seen("a.json", json.dumps(ROWS[0], indent=1)) == ["a[1]"]


def test_bad_lines_are_rejected(seen):
    content = '{"a": \n[1]\n{"triples": [["s", "p", "o"]]}\n'
    assert seen("a.jsonl", content) == ["bad_json", "not_a_record", "p[s | o]"]


def test_a_long_array_streams_until_it_is_cut_short(seen):
    content = json.dumps([{"a": f"{number:0200}"} for number in range(3000)])
    assert seen("a.json", content) == [f"a[{number:0200}]" for number in range(3000)]
    with pytest.raises(DataError, match="at row 2999"):
        seen("a.json", content[:-5])


def test_columns_that_first_appear_late(read):
    content = '{"a": 1}\n' * 1500 + '{"a": 2, "text": "T"}\n'
    assert read("a.jsonl", content, texts=True)[-1].text == "T"
    assert len(read("a.jsonl", content, text_column="text")[-1].record.facts) == 1


def test_rnnlg_is_normalised_with_the_mapping_beside_it(read, tmp_path):
    content = "# note\n" + json.dumps([["inform(kind='Big tent';size=two')", "Two tents, dry .", "-"], 5])
    assert read("a.json", content, texts=True)[0].text == "two tents , dry"
    (tmp_path / "resource").mkdir()
    (tmp_path / "resource" / "mapping.pair").write_text("tents\ttent -s\n")
    row, rejected = read("a.json", content, texts=True)
    assert row.text == "two tent -s , dry"
    assert [fact.value for fact in row.record.facts] == ["Big tent", "two"]
    assert (rejected.row, rejected.code) == (1, "not_a_record")
    assert read("a.json", content)[0].text is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call (555) 010-9999 .", "call 5550109999"),
        ("Done.", "done ."),
        ('red/blue; "new": a - b', "red and blue , new ab"),
        ("1,200.5 or 3, then", "1,200.5 or 3 , then"),
        ("'tis the kids' tent", "tis the kids tent"),
        ("jo's o'shea", "jo 's o ' shea"),
        ("1 2 3 4a 5", "123 4a 5"),
    ],
)
def test_normalising(text, expected):
    assert normalise(text) == expected
