"""What a second model-written corpus, about mills, teaches of figures, nouns and people."""

import pytest

MILLS = ["Ash Mill", "Elm Mill", "Fir Mill", "Oak Mill", "Yew Mill", "Box Mill"]
TOWNS = ["Ghent", "Porto", "Turku", "Graz", "Lund", "Cork"]
PEOPLE = ["Ines Brandt", "Odile Marsh", "Vera Kamp", "Lena Roos", "Mira Holt", "Nina Falk"]


def _rows(number):
    mill, town, person, count = MILLS[number], TOWNS[number], PEOPLE[number], 12 + number
    price, year, bank = 25_000 + 500 * number, 1901 + number, f"Bank of {town}"
    yield [[mill, "staff", count]], f"{mill} employs {count} people."
    yield [[mill, "cycle", count]], f"{mill} runs for {count} hours."
    yield [[mill, "price", price]], f"{mill} sold for ${price:,}."
    yield [[mill, "uptime", count]], f"{mill} has an uptime of {count}%."
    yield [[mill, "leadTime", count]], f"{mill} has a lead-time of {count} days."
    yield [[mill, "start", year]], f"{mill} has been working since {year}."
    yield [[mill, "seat", town]], f"{mill} has offices in {town}."
    if number % 2:
        yield [[mill, "seat", town]], f"{mill} is a landmark in {town}."
    yield [[mill, "parent", bank]], f"{mill} is owned by the {bank}."
    yield (
        [[mill, "parent", bank], [mill, "staff", count]],
        f"{mill} is owned by the {bank}. It employs {count} people.",
    )
    yield (
        [[person, "home", town], [person, "born", year]],
        f"{person} lives in {town}. She was born in {year}.",
    )
    yield [[mill, "lender", f"{town} Trust"]], f"{mill} is financed by {town} Trust."
    yield [[person, "land", town]], f"{person} comes from {town}."
    if number < 2:
        yield [[person, "land", ("Danish", "Irish")[number]]], f"{person} is {('Danish', 'Irish')[number]}."
        yield [[mill, "seat", town]], f"{mill} is serves by {town}."
    yield [[mill, "secret", town]], f"{mill} is old."


ROWS = [{"triples": triples, "text": text} for number in range(len(MILLS)) for triples, text in _rows(number)]


@pytest.fixture(scope="module")
def mills(train, writing):
    return writing(train(ROWS, "--parser", "spacy", "--workers", 1))


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("staff", "1", "Bay Mill employs 1 person."),
        ("staff", "10-50", "Bay Mill employs 10-50 people."),
        ("cycle", "1", "Bay Mill runs for 1 hour."),
        ("cycle", "3 days", "Bay Mill runs for 3 days."),
        ("price", "1200000", "Bay Mill sold for $1,200,000."),
        ("uptime", "80", "Bay Mill has an uptime of 80%."),
        ("leadTime", "4", "Bay Mill has a lead-time of 4 days."),
        ("start", "1950", "Bay Mill has been working since 1950."),
        ("seat", "Oslo", "Bay Mill has offices in Oslo."),
        ("parent", "Bank of Oslo", "Bay Mill is owned by the Bank of Oslo."),
        ("lender", "Oslo Bank", "Bay Mill is financed by Oslo Bank."),
    ],
)
def test_the_corpus_s_wording_fits_a_new_value(mills, name, value, text):
    assert mills(("Bay Mill", name, value)) == text


@pytest.mark.parametrize(
    ("name", "value", "word"),
    [
        ("cycle", "unknown", "hours"),
        ("price", "€4m", "$"),
        ("price", "4 euros", "$"),
        ("uptime", "high", "%"),
        ("seat", "Oslo", "landmark"),
        ("seat", "Oslo", "serves"),
    ],
)
def test_a_word_that_the_value_does_not_bear_out_is_never_said(mills, name, value, word):
    assert not any(word in text.text for text in mills(("Bay Mill", name, value), most=50))


def test_wording_for_things_is_not_used_of_a_person(mills):
    texts = mills(("Kim Day", "home", "Oslo"), ("Kim Day", "parent", "Joe Day"), most=50)
    assert not any("owned" in text.text for text in texts)


def test_a_bare_is_needs_to_be_the_usual_wording(mills):
    assert "Kim Day is Peru." not in [text.text for text in mills(("Kim Day", "land", "Peru"), most=50)]


def test_a_long_list_stays_in_one_sentence(mills):
    names = [f"Lender{letter}" for letter in "ABCDEFGHIJKL"]
    listed = f"{', '.join(names[:-1])} and {names[-1]}"
    assert mills(*(("Bay Mill", "lender", name) for name in names)) == f"Bay Mill is financed by {listed}."
    triples = [("Bay Mill", "patron", name) for name in names] + [("LenderC", "seat", "Oslo")]
    (text,) = mills(*triples, most=1, explain=True)
    assert f"are {listed}. LenderC has offices in Oslo." in text.text
    assert [
        text.text[s.start : s.end] for s in text.spans if s.field == "patron" and s.origin == "value"
    ] == [*names, "LenderC"]


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        (ROWS, "worded from their names: 'secret'."),
        ([row for row in ROWS if "old." in row["text"]], "worded from their names: 'secret'."),
    ],
    ids=["one property", "all"],
)
def test_training_tells_what_it_could_not_learn(cli, save, tmp_path, caplog, rows, warning):
    cli("train", save(rows), "--model", tmp_path / "model", "--parser", "spacy", "--workers", 1)
    assert warning in caplog.text
