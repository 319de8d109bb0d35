"""Records unlike those of the corpus: rare combinations, another domain, and several corpora at once."""

import random

import pytest

import dnlg
from dnlg.languages.compounds import split_compound

NAMES = [a + b for a in ("ash", "elm", "fir", "oak", "yew", "box") for b in ("dale", "ford", "mere", "wood")]
TOWNS = ["leeds", "york", "bath", "ely"]


def _turn(draw):
    """Writers often take `none` for `no`, and one campsite has a nickname."""
    name, town = draw.choice(NAMES), draw.choice(TOWNS)
    called = "old ashdale" if name == "ashdale" else name
    unknown = draw.choice([f"{name} allows no dogs"] * 2 + [f"i do not know if {name} allows dogs"])
    mr, text = draw.choice(
        [
            (f"inform(name={name};type=campsite)", f"{called} is a campsite"),
            (f"inform(name={name};town={town})", f"{called} is a campsite in {town}"),
            (f"inform(name={name};town={town})", f"{called} is in {town}"),
            (f"inform(name={name};dogs=yes)", f"{name} allows dogs"),
            (f"inform(name={name};dogs=no)", f"{name} does not allow dogs"),
            (f"inform(name={name};dogs=none)", unknown),
            (f"inform(name={name};town=none)", f"i do not know the town of {name}"),
            (f"no_match(town={town})", f"there are no campsites that are in {town}"),
            ("no_match(dogs=yes)", "there are no campsites that allow dogs"),
        ]
    )
    return {"mr": mr, "text": text}


@pytest.fixture(scope="module")
def campsites(train):
    draw = random.Random(0)
    return dnlg.load(train([_turn(draw) for _ in range(700)], "--parser", "spacy"))


def texts(model, mr):
    found = model.generate(mr, top=10)
    return [found.text, *found.alternatives]


def test_an_unknown_value_is_never_worded_as_no(campsites):
    assert texts(campsites, "inform(name=zed;dogs=no)") == ["zed does not allow dogs"]
    assert all("know" in text for text in texts(campsites, "inform(name=zed;dogs=none)"))


def test_a_word_that_goes_with_one_name_stays_with_it(campsites):
    assert not any("old" in text for text in texts(campsites, "inform(name=zed;town=rye)"))


def test_two_facts_never_denied_together_share_a_sentence(campsites):
    found = campsites.generate("no_match(town=rye;dogs=yes)")
    assert found.status == "composed"
    assert found.text in (
        "there are no campsites that are in rye and allow dogs",
        "there are no campsites that allow dogs and are in rye",
    )


def test_a_record_of_another_domain_is_not_called_what_the_corpus_is_about(campsites):
    assert texts(campsites, "inform(name=zed;type=campsite)")[0] == "zed is a campsite"
    found = campsites.generate("inform(name=zed;town=rye;acceptsbicycles=no)")
    assert found.text.startswith("zed is in rye") and found.text.endswith(" does not accept bicycles")
    assert "campsite" not in found.text


@pytest.mark.parametrize(
    ("word", "lang", "words"),
    [
        ("hasgaragedoor", "en", "has garage door"),
        ("waterproof", "en", "waterproof"),
        ("thermoplasticity", "en", "thermoplasticity"),
        ("hasgaragedoor", "de", "hasgaragedoor"),
    ],
)
def test_run_together_names_are_split(word, lang, words):
    assert split_compound(word, lang) == words.split()


def test_one_model_learns_every_kind_of_record_in_its_corpus(train):
    def rows(name, town):
        match = [{"type": "match", "winner": name, "loser": town}]
        return [
            {"mr": f"name[{name}], town[{town}]", "text": f"{name} lies in {town}."},
            {"triples": [[name, "founder", town]], "text": f"{name} was set up by {town}."},
            {"triples": [[name, "rival", town]], "text": f"{name} competes against {town}."},
            {"records": match, "text": f"{name} beat {town}."},
        ]

    pairs = [(name.title(), f"{other.title()}on") for name, other in zip(NAMES, NAMES[::-1], strict=True)]
    model = dnlg.load(train([row for pair in pairs for row in rows(*pair)], "--parser", "spacy"))
    for row in rows("Zed", "Rye"):
        assert model.generate(row).text == row["text"]
