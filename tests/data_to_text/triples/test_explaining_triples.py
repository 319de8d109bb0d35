import re

import pytest

import dnlg
from dnlg.records import Fact, Record

GAME, PERSON = "Salt_Tower_(game)", "Ines_Brandt"
DESIGNER, HOME = (GAME, "designer", PERSON), (PERSON, "home", "Oslo")
RELEASE, TIME = (GAME, "releaseDate", "2020-05-01"), (GAME, "playingTime", "45")
GRAPHS = [
    [DESIGNER],
    [DESIGNER, HOME],
    [RELEASE, TIME],
    [DESIGNER, HOME, RELEASE, TIME, (GAME, "boxColour", "teal"), (GAME, "seller", "Otter_Guild")],
    [TIME, *((GAME, "designer", f"Ann_{letter}") for letter in "ABCDEFGH"), (GAME, "isSolo", "true")],
]
BY_RULE = {"and", "the", "it", "its", "she", "her", "who", "which"}


@pytest.fixture(scope="module")
def loaded(game_model):
    return dnlg.load(game_model)


def record(triples):
    return Record(tuple(Fact(name, value, subject=subject) for subject, name, value in triples))


def words(text):
    return set(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("triples", GRAPHS)
def test_each_span_has_a_field_or_a_fragment_whose_rows_hold_its_words(loaded, triples):
    found, plain = (loaded.generate(record(triples), explain=explain) for explain in (True, False))
    assert (found.text, found.status, plain.spans, plain.tree) == (plain.text, plain.status, (), ())
    assert "".join(found.text[s.start : s.end] for s in found.spans).replace(" ", "") == found.text.replace(
        " ", ""
    )
    for span in found.spans:
        if span.origin == "learned":
            rows = loaded.generator.sources.of(span.fragment).rows
            assert span.rows == tuple(row.id for row in rows) != ()
            assert all(words(found.text[span.start : span.end]) - BY_RULE <= words(row.text) for row in rows)
        else:
            assert span.field in {"subject", *(name for _, name, _ in triples)}
    assert {b.fragment for b in found.tree} - {""} == {span.fragment for span in found.spans} - {""}


@pytest.mark.parametrize("triples", GRAPHS)
def test_every_tree_has_a_root_for_each_sentence_and_parents_first(games, triples):
    for text in games(*triples, most=40, explain=True):
        assert sum(branch.parent < 0 for branch in text.tree) == text.text.count(".")
        assert all(branch.parent < place for place, branch in enumerate(text.tree))
        assert all("…" in text.tree[branch.parent].words for branch in text.tree if branch.parent >= 0)


def test_a_branch_shows_its_fields(games):
    [text] = games(DESIGNER, most=1, explain=True)
    assert [branch.words for branch in text.tree] == ["[subject] was designed by [designer]"]


def test_two_properties_with_one_value_each_have_their_span(games):
    [text] = games((GAME, "deckSize", "45"), TIME, most=1, explain=True)
    fields = [span.field for span in text.spans if text.text[span.start : span.end] == "45"]
    assert sorted(fields) == ["deckSize", "playingTime"]


def test_a_span_has_the_record_s_spelling_of_its_property(games):
    [text] = games((GAME, "date_of_release", "2020-05-01"), most=1, explain=True)
    assert [span.field for span in text.spans if span.origin == "value"] == ["subject", "date_of_release"]


@pytest.mark.parametrize("triples", GRAPHS)
def test_a_banned_fragment_s_words_do_not_return_under_another_id(games, triples):
    [best] = games(*triples, most=1, explain=True)
    for branch in (branch for branch in best.tree if branch.fragment):
        said = branch.words.replace(" …", "").removeprefix("[subject] ")
        texts = games(*triples, most=20, explain=True, ban=[branch.fragment])
        assert texts
        for text in texts:
            assert branch.fragment not in {span.fragment for span in text.spans}
            assert said not in _slotted(text)


def _slotted(text):
    spans = (f"[{s.field}]" if s.origin == "value" else text.text[s.start : s.end] for s in text.spans)
    return " ".join(spans).replace(" ,", ",")


def test_with_its_only_wording_banned_a_property_is_worded_by_name(games):
    [best] = games(TIME, most=1, explain=True)
    for ban in (best.tree[0].fragment, "LASTS"):
        [text] = games(TIME, most=1, ban=[ban])
        assert text.status == "fallback" and "45" in text.text and "lasts" not in text.text


def test_a_ban_does_not_outlast_its_call(games):
    assert "lasts" not in games(TIME, ban=["lasts"]) and "lasts" in games(TIME)


def test_an_id_outlives_retraining(games, writing, train, game_rows):
    fewer = writing(train(game_rows[:70], "--parser", "spacy", "--workers", 1))
    [one], [other] = (write(TIME, most=1, explain=True) for write in (games, fewer))
    assert one.tree == other.tree and one.tree[0].fragment
