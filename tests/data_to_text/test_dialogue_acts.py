import random

import pytest

import dnlg


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("inform(name=zed;town=ely)", "zed is a campsite in ely"),
        ("no_match(town=ely)", "there are no campsites in ely"),
        ("no_match(dogs=yes)", "there are no campsites that allow dogs"),
        ("compare(name=zed;town=ely;name=yew;town=rye)", "zed is in ely , while yew is in rye"),
        ("request(town)", "which town do you want"),
        ("choose(dogs=yes;dogs=no)", "do you want to bring dogs"),
        ("goodbye()", "thank you for calling"),
    ],
)
def test_each_act_has_its_own_wording_in_the_corpus_s_style(dialogue, mr, text):
    found = dialogue.generate(mr)
    assert (found.text, found.status) == (text, "learned")


def test_a_denial_s_own_negator_never_does_for_a_no(dialogue):
    """Most of the corpus's texts for this act have it wrong."""
    found = dialogue.generate("no_match(dogs=no)", top=10)
    assert {found.text, *found.alternatives} == {"there are no campsites that do not allow dogs"}


@pytest.mark.parametrize(("dogs", "words"), [("yes", "allows dogs"), ("no", "does not allow dogs")])
def test_facts_never_seen_together_are_all_said(dialogue, dogs, words):
    found = dialogue.generate(f"inform(name=zed;town=ely;dogs={dogs})", top=5)
    assert found.status != "fallback"
    for text in found.text, *found.alternatives:
        assert text.startswith("zed ") and " in ely" in text and words in text
        assert ("not" in text) == (dogs == "no")


def test_compared_items_keep_their_own_facts(dialogue):
    text = dialogue.generate("compare(name=zed;dogs=no;name=yew;dogs=yes)").text
    assert text.startswith("compare . ")  # what follows only asserts
    first, second = text.split("yew")
    assert "zed" in first and "does not allow dogs" in first
    assert "allows dogs" in second and "not" not in second


def test_a_fact_with_no_wording_stays_inside_a_denial(dialogue):
    found = dialogue.generate("no_match(town=ely;pitch=grass)")
    assert (found.text, found.status) == (
        "there are no campsites in ely where the pitch is grass",
        "fallback",
    )


def test_an_unknown_act_is_named_and_not_passed_off_as_another(dialogue):
    found = dialogue.generate("deny(town=ely)")
    assert (found.text, found.status) == ("deny . the town is ely", "fallback")


def test_triples_have_their_subject_and_object_said(dialogue):
    text = dialogue.generate({"triples": [["Zed", "birthPlace", "Ely"]]}).text
    assert text == "Zed was born in Ely"


def test_a_chatty_corpus_may_have_a_statement_with_no_slots(train):
    draw = random.Random(0)
    chatter = [
        "lovely",
        "weather",
        "shortly",
        "driver",
        "parcel",
        "luggage",
        "queue",
        "corner",
        "sorry",
        "delay",
        "meter",
        "traffic",
    ]

    def turn(car):
        text = f"your car is a {car} . {' '.join(draw.sample(chatter, 5))} {draw.randrange(99)} ."
        return {"mr": f"inform ( car = {car} )", "text": text}

    rows = [turn(draw.choice(["red ford", "blue audi", "grey fiat", "white kia"])) for _ in range(30)]
    model = train([*rows, {"mr": "inform ( none = none )", "text": "all done ."}], "--parser", "spacy")
    assert "pink saab" in dnlg.load(model).generate("inform ( car = pink saab )").text
