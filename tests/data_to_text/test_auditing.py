"""`explain`, `ban` and `vary` on table rows."""

import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def learned(text):
    return {text.text[s.start : s.end]: s for s in text.spans if s.origin == "learned"}


@pytest.mark.parametrize("fields", [None, ("name", "price", "ports"), ("grade",), ("name", "shade")])
def test_spans_cover_the_text_and_cite_rows_that_hold_their_words(lamps, lamp, lamp_rows, fields):
    record = {name: (lamp | {"shade": "linen"})[name] for name in fields or lamp}
    found = lamps.generate(record, require=["shade"], explain=True)
    assert replace(found, spans=(), tree=()) == lamps.generate(record, require=["shade"])
    assert "".join(found.text[s.start : s.end] for s in found.spans).replace(" ", "") == found.text.replace(
        " ", ""
    )
    assert {span.field for span in found.spans if span.origin == "value"} == set(record)
    texts = {row["id"]: row["text"].lower().replace(" an ", " a ") for row in lamp_rows}
    for words, span in learned(found).items():
        assert span.fragment in {branch.fragment for branch in found.tree}
        assert span.rows
        stems = [word.rstrip("s.") for word in words.lower().split()]
        assert all(stem in texts[id] for stem in stems for id in span.rows)


def test_the_tree_lists_parents_first(lamps, lamp):
    tree = lamps.generate(lamp, explain=True).tree
    assert all(branch.parent < place for place, branch in enumerate(tree))
    assert any("[price]" in branch.words for branch in tree)
    assert any(branch.parent >= 0 and branch.relation for branch in tree)


def test_a_banned_fragment_takes_its_wording_with_it(lamps, lamp):
    found = lamps.generate(lamp, explain=True)
    words, span = next((w, s) for w, s in learned(found).items() if "comes" in w or "sold" in w)
    other = lamps.generate(lamp, top=10, ban=[span.fragment])
    assert all(words not in text for text in (other.text, *other.alternatives))
    assert "$1,299" in other.text and not other.spans


def test_a_ban_on_the_only_wording_leaves_plain_wording(lamps, lamp):
    found = lamps.generate(lamp, ban=["was released"])
    assert found.status == "fallback"
    assert "was released" not in found.text and "5 March 2024" in found.text


def test_a_ban_leaves_other_rows_alone(lamps):
    record = {"name": "Vega", "maker": "Tamura"}
    assert lamps.generate(record, ban=["was released", "f-0123456789"]) == lamps.generate(record)


def test_vary_goes_by_id_and_else_by_content(lamps, lamp):
    plain = lamps.generate(lamp, top=8)
    texts = [lamps.generate(lamp | {"id": n}, vary=True).text for n in range(40)]
    assert len(set(texts)) > 1 and set(texts) <= {plain.text, *plain.alternatives}
    assert texts == [lamps.generate(lamp, top=3, vary=True, id=str(n)).text for n in range(40)]
    table = pa.Table.from_pylist([lamp | {"name": f"Vega {n}"} for n in range(40)])
    unnamed = lamps.generate_table(table, vary=True)["text"].to_pylist()
    assert len({text.replace(f"Vega {n}", "") for n, text in enumerate(unnamed)}) > 1
    assert unnamed[::-1] == lamps.generate_table(table[::-1], vary=True)["text"].to_pylist()


def test_a_job_varies_bans_and_explains_as_the_library_does(cli, lamps, lamps_folder, lamp, tmp_path):
    rows = [lamp | {"id": f"N{n}"} for n in range(12)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    ban = next(
        s.fragment for words, s in learned(lamps.generate(lamp, explain=True)).items() if "lamp" in words
    )
    (tmp_path / "job.yaml").write_text(
        f"input: {tmp_path}/in.jsonl\nmodel: {lamps_folder}\nout: {tmp_path}/out\n"
        f"vary: true\nexplain: true\nban: [{ban}]\n"
    )
    cli("run", tmp_path / "job.yaml")
    written = pq.read_table(tmp_path / "out" / "texts").to_pylist()
    assert [row["text"] for row in written] == [lamps.generate(row, vary=True, ban=ban).text for row in rows]
    assert not any("a lamp" in row["text"] for row in written)
    assert any(span["rows"] for span in written[0]["spans"])
    said = cli("say", json.dumps(rows[5]), "--model", lamps_folder, "--vary", "--ban", ban).out
    assert said.strip() == written[5]["text"]
