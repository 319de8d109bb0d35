import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnlg.data_to_text.mr.terms import read_term
from dnlg.languages import language

GAME = "Salt_Tower"
ODD = ["iPhone", "007", "Yahoo!", "(UK)", "£20-25", "東京", "Ελλάδα", "{name}", "⟦0⟧", "a[b], c", "Acme Inc."]
PROPERTIES = ["designer", "seller", "playingTime", "deckSize", "releaseDate", "home", "boxColour"]
# A qualifier, a suffix, an underscore, a namespace and a date have spellings of their own.
VALUES = st.sampled_from(ODD) | st.text("aZ09é東!?.£%{}[]⟦⟧⟪⟫&'<>/", min_size=1, max_size=8)


@pytest.mark.parametrize("value", ODD)
def test_a_value_stays_as_given_wherever_it_stands(games, value):
    for name in PROPERTIES:
        for triple in ((GAME, name, value), (value, name, "Oslo")):
            for text in games(triple, most=5, explain=True):
                assert value in [text.text[span.start : span.end] for span in text.spans]
                assert ".." not in text.text and "!." not in text.text


@settings(max_examples=60)
@given(st.lists(st.tuples(VALUES, st.sampled_from(PROPERTIES), VALUES), min_size=1, max_size=4))
def test_any_graph_gets_a_text_with_every_term(games, triples):
    [text] = games(*triples, most=1, beam=4, explain=True)
    shown = {text.text[span.start : span.end] for span in text.spans if span.origin == "value"}
    for term in (term for triple in triples for term in triple[::2]):
        if (
            read_term(term, language("en")).form == "name"
        ):  # a word in lower case takes a capital to open a sentence
            assert term in shown or (term.islower() and term.capitalize() in shown)
        else:
            assert term in shown or any(float(each) == float(term) for each in shown if each.isdigit())


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("playingTime", "1", "lasts 1 minute."),
        ("playingTime", "2", "lasts 2 minutes."),
        ("numberOfDials", "1", "has 1 dial."),
        ("numberOfDials", "2", "has 2 dials."),
    ],
)
def test_a_noun_agrees_with_its_number(games, name, value, expected):
    assert games((GAME, name, value)) == f"Salt Tower {expected}"


@pytest.fixture(scope="module")
def devices(train, writing):
    kinds = ["Solar", "Brass", "Walnut", "Copper", "Marble", "Linen", "Paper", "Glass"]
    rows = [
        {
            "triples": [[f"Unit_{kind[0]}{number}", "lamp", kind]],
            "text": f"Unit {kind[0]}{number} has a {kind} lamp.",
        }
        for number in range(3)
        for kind in kinds
    ]
    return writing(train(rows, "--parser", "spacy", "--workers", 1))


@pytest.mark.parametrize("phrase", ["an 8 GB", "an HDMI", "a European", "a one-star"])
def test_an_article_agrees_with_the_value(devices, phrase):
    assert devices(("Orb", "lamp", phrase.split(" ", 1)[1])) == f"Orb has {phrase} lamp."


def test_asking_for_more_texts_than_exist_gives_each_once(games):
    few, more = ([text.text for text in games((GAME, "boxColour", "teal"), most=n)] for n in (50, 200))
    assert few == more and 1 < len(set(few)) == len(few) < 50


@pytest.mark.parametrize("spelling", ["True", "TRUE"])
def test_true_is_a_truth_in_any_letter_case(untrained, spelling):
    write = untrained()
    assert write(("Tarn", "isFrozen", spelling)) == write(("Tarn", "isFrozen", "true"))
