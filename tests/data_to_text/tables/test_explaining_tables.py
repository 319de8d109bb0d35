import json
import re
from itertools import islice

import pytest

from dnlg.choices import Choices
from dnlg.formats import parse_record

FERRY = {"type": "ferry", "from": "Elby", "to": "Dun_Head", "line": "GW"}
CRANE, SEA = {"type": "crane", "load": 412}, {"type": "sea", "waves": 2}
BOOKING, DEPARTURE = {"type": "booking", "passengers": 77}, {"type": "departure", "time": "1830"}
TABLES = [
    [FERRY, CRANE, BOOKING, SEA],
    [FERRY, CRANE, BOOKING, DEPARTURE, SEA],
    [FERRY, FERRY | {"from": "Holby", "to": "Alton"}, SEA],
    [{"type": "move", "item": "drum", "shelf": 2}],
    [{"type": "tide", "height": [3, 4], "spring": "yes"}],
]


def texts(model, records, ban=(), most=1):
    asked, generator = Choices(most, explain=True, ban=tuple(ban)), model.generator
    return list(
        islice(
            generator.tables.texts(parse_record({"records": records}), asked, generator.bans(asked.ban)), most
        )
    )


def words(text):
    return set(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("records", TABLES)
def test_each_span_has_a_field_or_a_fragment_whose_rows_hold_its_words(harbour, records):
    found, plain = (harbour.generate({"records": records}, require="crane", explain=e) for e in (True, False))
    assert (found.text, found.status, plain.spans, plain.tree) == (plain.text, plain.status, (), ())
    fields = {f"{record['type']} {name}" for record in records for name in record}
    for span in found.spans:
        if span.origin == "learned":
            rows = harbour.generator.sources.of(span.fragment).rows
            assert span.rows == tuple(row.id for row in rows) != ()
            assert all(words(found.text[span.start : span.end]) <= words(row.text) for row in rows)
        else:
            assert span.field in fields
    assert {b.fragment for b in found.tree} - {""} == {span.fragment for span in found.spans} - {""}


@pytest.mark.parametrize("records", TABLES)
def test_every_tree_has_a_root_for_each_sentence_and_parents_first(harbour, records):
    for text in texts(harbour, records, most=30):
        assert sum(branch.parent < 0 for branch in text.tree) == text.text.count(". ") + 1
        assert all(branch.parent < place for place, branch in enumerate(text.tree))
        assert all("…" in text.tree[branch.parent].words for branch in text.tree if branch.parent >= 0)


@pytest.mark.parametrize("records", TABLES[:4])
def test_a_banned_fragment_s_words_do_not_return_under_another_id(harbour, records):
    [best] = texts(harbour, records)
    for branch in (branch for branch in best.tree if branch.fragment):
        said = words(re.sub(r"\[.*?]", "", branch.words))
        found = texts(harbour, records, [branch.fragment], most=10)
        assert found
        for text in found:
            assert branch.fragment not in {span.fragment for span in text.spans}
            assert all(words(re.sub(r"\[.*?]", "", b.words)) != said for b in text.tree if b.fragment)


def test_a_banned_phrase_is_trimmed_and_its_cell_is_said_plainly(harbour):
    [best] = texts(harbour, TABLES[0])
    [name] = {span.fragment for span in best.spans if best.text[span.start : span.end] == "with"}
    for ban in (name, "With"):
        [text] = texts(harbour, TABLES[0], [ban])
        assert text.text.startswith("The Grey Wave ferry sails from Elby to Dun Head. The sea is calm.")
        assert text.status == "fallback" and "77" in text.text


def test_the_values_of_a_banned_sentence_do_not_join_one_about_something_else(harbour):
    [text] = texts(harbour, TABLES[0], ["sails"])
    assert "The sea is calm." in text.text and "sails" not in text.text
    assert all(value in text.text for value in ("Elby", "Dun Head", "77"))


@pytest.mark.parametrize("aligned", [True, False])
def test_training_warns_only_if_nothing_aligns(cli, table_rows, tmp_path, caplog, aligned):
    rows = [row if aligned else row | {"text": "Have a pleasant day."} for row in table_rows[:30]]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    cli("train", tmp_path / "rows.jsonl", "--model", tmp_path / "model", "--parser", "spacy")
    assert ("Nothing in the texts matches their tables (record types 'booking'" in caplog.text) != aligned
