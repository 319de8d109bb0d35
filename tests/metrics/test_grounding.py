"""`unsupported` and `coverage`, on model-written rows."""

from pathlib import Path

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from dnlg.formats import parse_record
from dnlg.metrics import Item, open_protocol, score, score_in_full
from dnlg.metrics.coverage import values_of
from dnlg.metrics.survey import Survey, count_pairs, survey_of
from dnlg.metrics.unsupported import unsupported
from dnlg.records import Fact, Record

PLAIN = open_protocol("plain", Path())
PERSON = {
    "name": "Ada Lindström",
    "born": "1987-03-02",
    "home": "Moss, Norway",
    "children": ["Bo", "Cy", "Di"],
}
FLAT = {"bedrooms": 3, "baths": 1, "price": 1299, "wifi": "yes", "checkIn": "16:45", "deposit": 0.25}
ACT = "inform ( phone = 07935536503 ; car = white volvo ) @ request ( leaveat = ? )"
TRIPLES = {
    "triples": [
        ["http://a.example/Slate_Tower_(game)", "origin", "United_States"],
        ["Slate_Tower", "sold", "1500000"],
    ]
}
TABLE = {"records": [{"type": "wind", "time": "17-30", "max": 12}, {"type": "pass", "arg1": "pink4"}]}


def claims(record, text, survey=None):
    return [(c.kind, c.words) for c in unsupported(parse_record(record), text, survey or Survey())]


def surveyed(pairs):
    return survey_of(count_pairs([(parse_record(row), text) for row, text in pairs], len(pairs), True))


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (PERSON, "Born on March 2nd, 1987, Lindstrom lives in MOSS. Today she has three children."),
        (PERSON, "A. Lindström (b. 2 Mar 1987; 02/03/1987; 02.03.1987) is one of Norway's own."),
        (PERSON, '<p>Meet Ms. Lindström</p><p>Raised in Moss: "Home at last".</p>'),
        ({"born": "17 August 1863"}, "He was born on 1863-08-17."),
        (FLAT, "This three-bedroom flat with one bath and Wi-Fi costs £1,299.00, or 1 299 EUR."),
        (FLAT, "Check In is at 4:45 p.m., with a 25% deposit. It is a fine one."),
        ({"weight": "12.5", "sales (million)": 2}, "It weighs 12,5 and sold two million."),
        (ACT, "call 07935 536 503 about the white volvo . when will you leave ?"),
        (TRIPLES, "The U.S. game Slate Tower sold 1.5 million copies."),
        (TABLE, "wind up to twelve mph between 5 and 6am , then pink 4 passes"),
    ],
)
def test_honest_notations_pass(record, text):
    assert claims(record, text) == []


@pytest.mark.parametrize(
    ("record", "text", "claim"),
    [
        (PERSON, "Lindström was taught by Jon Pell.", ("name", "Jon Pell")),
        (PERSON, "She was born on 2 May 1987 in Moss.", ("name", "May")),
        (PERSON, "She was born on 2 April 1987.", ("name", "April")),
        (PERSON, "She was born in 1978.", ("number", "1978")),
        (PERSON, "She has four children.", ("number", "4")),
        (FLAT, "Enjoy our 1-bedroom abode.", ("number", "1 bedroom")),
        (FLAT, "It has one bedroom.", ("number", "1 bedroom")),
        (FLAT, "It costs about 1,300.", ("number", "1300")),
        (ACT, "it comes at 5 .", ("number", "5")),
        (TRIPLES, "Slate Tower is from Canada.", ("name", "Canada")),
        (TABLE, "wind up to 1 mph", ("number", "1")),
    ],
)
def test_a_name_or_number_from_nowhere_is_found(record, text, claim):
    assert claims(record, text) == [claim]


def test_other_rows_values_and_names_are_found_without_capitals():
    rows = [
        ({"name": "ada finch", "job": "painter", "home": "moss, norway"}, "finch is a painter from moss."),
        ({"name": "bo pell", "job": "rower", "home": "bern"}, "pell is a rower from bern."),
    ]
    survey, row = surveyed(rows), rows[1][0]
    assert claims(row, "bo pell, a keen rower, has a home in bern.", survey) == []
    assert claims(row, "pell is a painter from norway.", survey) == [
        ("value", "painter"),
        ("value", "norway"),
    ]
    assert claims(row, "pell was taught by finch.", survey) == [("name", "finch")]
    assert claims(row, "PELL WAS TAUGHT BY FINCH.", survey) == [("name", "FINCH")]


@pytest.fixture(scope="module")
def films():
    rows = [
        {"title": f"Tarn {n}", "genre": "Drama" if n % 2 else "Western", "reel": 900 + n} for n in range(30)
    ]
    rows[0]["title"] = "The Star"
    stars = ["Jon Pell"] * 3 + ["nobody"] * 27
    return [
        (row, f"{row['title']} is an Acme {row['genre'].lower()} film. It stars {star}.")
        for row, star in zip(rows, stars, strict=True)
    ]


def test_constants_and_ordinary_words_pass_but_a_name_may_open_a_sentence(films):
    survey, (row, _) = surveyed(films), films[1]
    assert claims(row, "This Acme film stars a dog. Critics liked it.", survey) == []
    assert claims(row, "It is a western. Pell made it.", survey) == [("name", "Pell"), ("value", "western")]
    assert claims(row, "It is an Acme film.", surveyed(films[:5])) == [("name", "Acme")]


def test_the_scores_are_shares_of_texts_and_of_usual_values(films):
    written = ["Tarn 1 is a drama by Eve Rook.", "It is a drama of 1950.", "Tarn 3, on reel 903.", ""]
    items = [
        Item(parse_record(row), reference, (text,) if text else (), at)
        for at, ((row, reference), text) in enumerate(zip(films[1:5], written, strict=True))
    ]
    scores = score_in_full(PLAIN, items)
    assert scores["unsupported"] == pytest.approx(200 / 3)
    assert [scores[f"unsupported_{kind}"] for kind in ("names", "numbers", "values")] == pytest.approx(
        [100 / 3] * 3
    )
    assert scores["coverage"] == pytest.approx(100 * 3 / 8)  # of titles and genres, but not reels
    assert (scores["coverage_references"], scores["unsupported_references"]) == (100, 100)
    assert scores["intervals"]["unsupported"][0] < scores["unsupported"]


@pytest.mark.parametrize(
    ("record", "text", "said"),
    [
        (PERSON, "Lindstrom, born 2 March 1987, has a son, Bo.", ["name", "born", "child"]),
        (PERSON, "Ada was born in 1987 in Norway.", ["home"]),
        ({"name": "Ada Finch", "mother": "Eve Finch", "spouse": "N/A"}, "Ada Finch, N/A", ["name"]),
        (FLAT, "Three bedrooms and Wi-Fi, from 4:45 pm.", ["wifi=yes", "bedroom", "check in"]),
        (TRIPLES, "Slate Tower sold 1,500,000.", ["(subject)", "sold"]),
        (ACT, "a white volvo", ["car"]),
        ({"maker": "Ash &amp; Elm"}, "It is by Ash & Elm.", ["maker"]),
    ],
)
def test_which_values_are_said(record, text, said):
    assert [value.field for value in values_of(parse_record(record)) if value.is_said(text)] == said


CELLS = st.one_of(
    st.text("aAbé ß,.-:/&'(19)0%", min_size=1, max_size=14),
    st.sampled_from(
        ["one", "Million", "May", "twenty", "1,299", "5 pm", "U.S.", "1e5", "2020-01-05", "½ cup", "東京"]
    ),
    st.integers(-5, 3000).map(str),
)


@given(
    st.lists(st.tuples(st.sampled_from(["bedrooms", "Pack Size", "arg1", "beds", "%"]), CELLS), max_size=5)
)
def test_a_listing_of_the_cells_is_never_flagged(cells):
    record, other = Record(tuple(Fact(*cell) for cell in cells)), Record((Fact("x", "Ab"), Fact("y", "b1")))
    listing = "; ".join(f"{field}: {value}" for field, value in cells)
    survey = survey_of(count_pairs([(record, listing), (other, "It is Ab, b1.")], 2, True))
    assert unsupported(record, listing, survey) == []


def test_plain_lc_is_lower_cased_sacrebleu_once_for_each_record():
    references = [
        ["The ÉCLAIR is a fine cake.", "It is a fine cake indeed."],
        ["A red tent for two.", "A red tent."],
    ]
    texts = ["the éclair is a fine bun.", "A Red Tent for two people."]
    items = [
        Item(parse_record({"n": n}), reference, (texts[n],), 2 * n + at)
        for n, own in enumerate(references)
        for at, reference in enumerate(own)
    ]
    scores = score(open_protocol("plain-lc", Path()), items)
    expected = sacrebleu.corpus_bleu(texts, list(zip(*references, strict=True)), lowercase=True).score
    assert (scores["rows"], scores["bleu"]) == (2, pytest.approx(expected))
