import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("keeper", "Ada", "The keeper of Skerry is Ada."),
        ("hasKeeper", "Ada", "The keeper of Skerry is Ada."),
        ("paintedBy", "Ada", "Skerry was painted by Ada."),
        ("wasGivenItsCharterBy", "Ada", "Skerry was given its charter by Ada."),
        ("isPartOf", "Orkney", "Skerry is part of Orkney."),
        ("memberOf", "Orkney", "Skerry is a member of Orkney."),
        ("belongs_to", "Orkney", "Skerry belongs to Orkney."),
        ("borders", "Orkney", "Skerry borders Orkney."),
        ("automated", "1987", "Skerry was automated in 1987."),
        ("automated", "1987-03-02", "Skerry was automated on March 2, 1987."),
        ("numberOfLamps", "3", "Skerry has 3 lamps."),
        ("numberOfLamps", "1", "Skerry has 1 lamp."),
        ("height (inner)", "9.0", "Skerry has an inner height of 9."),
        ("height (ft)", "9", "Skerry has a height of 9 feet."),
        ("lampMake/lampModel", "Fresnel", "The lamp make or model of Skerry is Fresnel."),
        ("light", '"White (red at dusk)"', "The light of Skerry is White (red at dusk)."),
        ("stepCount", "120", "Skerry has 120 steps."),
        ("range_(in_miles)", "18", "Skerry has a range of 18 miles."),
        ("lensWeightKg", "900", "Skerry has a lens weight of 900 kg."),
        ("elevation", '"41.5"(metres)', "Skerry has an elevation of 41.5 metres."),
        ("isStaffed", "false", "Skerry is not staffed."),
        ("isStaffed", "no", "Skerry is not staffed."),
        ("staffed", "yes", "Skerry is staffed."),
        ("language", "no", "The language of Skerry is no."),
        ("active", "false", "Skerry is not active."),
        ("daytimeOnly", "true", "Skerry is daytime only."),
        ("usesOil", "false", "Skerry does not use oil."),
        ("wasRebuilt", "False", "Skerry was not rebuilt."),
        ("numberOfChildren", "1", "Skerry has 1 child."),
        ("numberOfLampsInUse", "1", "Skerry has 1 lamp in use."),
        ("height (ft)", "1.0", "Skerry has a height of 1 foot."),
        ("featuring", "Ada", "Skerry features Ada."),
        ("inUseWhileKeeper", "Ada", "Skerry is in use while the keeper is Ada."),
        ("member of network", "Beacons", "Skerry is a member of the network Beacons."),
        ("elected", "Harbour_Master", "Skerry was elected Harbour Master."),
        ("related themes", "Tides", "Skerry is related to the theme Tides."),
        ("part of speech", "noun", "Skerry's part of speech is noun."),
        ("automated", "+1987-03-02T00:00:00Z", "Skerry was automated on March 2, 1987."),
        (
            "http://example.org/terms#keeper",
            "<http://example.org/id/Ada_N%C3%B8rby>",
            "The keeper of Skerry is Ada Nørby.",
        ),
        ("ex:motto", '"Lux"@la', "The motto of Skerry is Lux."),
        ("website", "http://example.org/a_page", "The website of Skerry is http://example.org/a_page."),
    ],
)
def test_a_property_is_worded_from_its_name(untrained, name, value, text):
    assert untrained()(("Skerry", name, value)) == text


def test_unseen_properties_share_a_sentence(untrained):
    text = untrained()(("Skerry", "height", "30"), ("Skerry", "numberOfLamps", "3"))
    assert text == "Skerry has a height of 30 and 3 lamps."


def test_another_language_gets_no_english(untrained):
    text = untrained("de")(
        ("Skerry", "Bau", "1987-03-02"), ("Skerry", "Ort", "Kiel"), ("Skerry", "Ort", "Ulm")
    )
    assert set(re.findall(r"[\w-]+", text)) == {
        "Skerry",
        "Bau",
        "2",
        "März",
        "1987",
        "Ort",
        "Kiel",
        "und",
        "Ulm",
    }


@pytest.mark.parametrize(
    "triples",
    [
        [("Ash", "designer", "Birch"), ("Birch", "designer", "Ash")],
        [("Ash", "seller", "Ash")],
        [("Ash", "home", "Lund")] * 3,
        [("Ash", "home", "Lund"), ("Birch", "home", "Lund"), ("Cedar", "base", "Cork")],
        [("東京", "姉妹都市", "Москва"), ("Москва", "home", "⟦0⟧ and ⟪1⟫")],
        [("Ash", "seller", f"Firm{number}x") for number in range(200)],
        [(f"Node{number}x", f"link{number % 9}", f"Node{number + 1}x") for number in range(200)],
    ],
    ids=["cycle", "loop", "duplicates", "parts", "scripts", "long list", "long chain"],
)
def test_any_graph_gets_a_text_with_every_entity(games, triples):
    text = games(*triples)
    assert all(term in text for subject, _, value in triples for term in (subject, value))


_WORDS = st.sampled_from(
    ["is", "has", "of", "in", "number", "by", "the", "made", "kg", "date", "(", "/", "1"]
)
_NAMES = st.lists(_WORDS, min_size=1, max_size=3).map(" ".join) | st.sampled_from(["designer", "home"])
_TERMS = st.sampled_from(["A", "B", "12", "1999", "true", "2001-02-03", "3 kg", '""', "_"]) | st.text(
    max_size=6
)


@settings(max_examples=50)
@given(st.lists(st.tuples(_TERMS, _NAMES | st.text(max_size=4), _TERMS), min_size=1, max_size=4))
def test_no_record_fails(games, triples):
    assert games(*triples, beam=1)
