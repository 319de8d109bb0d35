import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dnlg
from dnlg.errors import RowError

FERRY = {"type": "ferry", "from": "Elby", "to": "Holby", "line": "GW"}
SEA = {"type": "sea", "waves": 2}
ODD = ["iPhone", "007", "Yahoo!", "(UK)", "£20-25", "東京", "Ελλάδα", "{name}", "⟦0⟧", "a[b], c", "Acme Inc."]
VALUES = st.sampled_from(ODD) | st.text("aZ09é東!?.,()-:£%{}[]⟦⟧⟪⟫&'<>/^", min_size=1, max_size=8)


def values(text, field):
    return [text.text[s.start : s.end] for s in text.spans if (s.origin, s.field) == ("value", field)]


@pytest.mark.parametrize("value", ODD)
def test_a_value_stays_as_given_even_in_two_fields(harbour, value):
    text = harbour.generate({"records": [FERRY | {"from": value, "to": value}, SEA]}, explain=True)
    assert values(text, "ferry from") == values(text, "ferry to") == [value]
    assert ".." not in text.text and "!." not in text.text


def test_a_code_with_leading_zeros_is_not_read_as_a_number_or_a_time(harbour):
    for record in ({"type": "move", "item": "box", "shelf": "007"}, {"type": "departure", "time": "007"}):
        records = [record] if record["type"] == "move" else [FERRY, record, SEA]
        assert "007" in harbour.generate({"records": records}, require=record["type"]).text


@settings(max_examples=60)
@given(VALUES, VALUES, VALUES, VALUES, VALUES)
def test_any_table_gets_a_text_with_each_required_value_or_a_reason(harbour, start, end, count, name, value):
    booking = {"type": "booking", "passengers": count, f"x{name}": value}
    try:
        records = [FERRY | {"from": start, "to": end}, booking, SEA]
        text = harbour.generate({"records": records}, beam=4, require=["ferry", "booking"], explain=True)
    except RowError as error:
        assert error.code and error.message
    else:
        cells = {"ferry from": start, "ferry to": end, "booking passengers": count, f"booking x{name}": value}
        assert all(given in values(text, field) for field, given in cells.items())


@pytest.mark.parametrize(("count", "expected"), [(1, "with 1 passenger."), (2, "with 2 passengers.")])
def test_a_noun_agrees_with_its_number(harbour, count, expected):
    assert (
        expected in harbour.generate({"records": [FERRY, {"type": "booking", "passengers": count}, SEA]}).text
    )


@pytest.fixture(scope="module")
def devices(train_tables):
    kinds = ["Solar", "Brass", "Walnut", "Copper", "Marble", "Linen", "Paper", "Glass"]
    rows = [
        {"records": [{"type": "lamp", "kind": kind, "room": room}], "text": f"Room {room} has a {kind} lamp."}
        for room in (11, 23, 35)
        for kind in kinds
    ]
    return dnlg.load(train_tables(rows))


@pytest.mark.parametrize("phrase", ["an 8 GB", "an HDMI", "a European", "a one-star"])
def test_an_article_agrees_with_the_value(devices, phrase):
    found = devices.generate(
        {"records": [{"type": "lamp", "kind": phrase.split(" ", 1)[1], "room": 4}]}, top=10
    )
    assert (found.text, found.alternatives) == (f"Room 4 has {phrase} lamp.", ())
