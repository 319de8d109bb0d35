"""Which notation a corpus teaches, and how a new value is then printed and agreed with."""

from collections import Counter, defaultdict

import pytest

from dnlg.data_to_text.alignment.align import align
from dnlg.data_to_text.alignment.concluding import learn_field
from dnlg.data_to_text.alignment.observing import observe
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.settings import Settings
from dnlg.records import Fact, Record


def record(value):
    return Record((Fact("x", value),))


def rewrite(pairs, value, lang="en"):
    """The first text, as it would be for another value."""
    counts, settings = defaultdict(Counter), Settings(lang=lang)
    for given, text in pairs:
        for field, habit in observe(record(given), text, Ontology(settings, PROSE, {})):
            counts[field][habit] += 1
    ontology = Ontology(settings, PROSE, {"x": learn_field("x", counts["x"], settings)})
    (tokens,) = align(record(pairs[0][0]), pairs[0][1], ontology).sentences
    (label,) = ontology.labels(record(value))
    return fill(Candidate(tokens, 0.0), {"x": label}, ontology).text


@pytest.mark.parametrize(
    ("pairs", "value", "expected"),
    [
        ([("1299", "It is $1,299."), ("5", "It is $5.")], "25000", "It is $25,000."),
        ([("1299", "It is from 1299.")], "2024", "It is from 2024."),
        (
            [("2025-02-05T10:46:00", "It came on 5 February 2025.")],
            "2024-11-30 08:05:09.5+01",
            "It came on 30 November 2024.",
        ),
        (
            [("2025-02-05 10:46", "It came at 2025-02-05 10:46.")],
            "2024-11-30 08:05",
            "It came at 2024-11-30 08:05.",
        ),
        ([("1299", "It is $1,299.")], "007", "It is $007."),
        ([("9.5", "It is £9.50."), ("12", "It is £12.")], "3.1", "It is £3.10."),
        ([("9.5", "It is £9.50."), ("12", "It is £12.00.")], "3", "It is £3.00."),
        ([("9.5", "It is £9.50.")], "3.125", "It is £3.125."),
        ([("0.15", "Save 15% now."), ("0.2", "Save 20% now.")], "0.075", "Save 7.5% now."),
        ([("2", "It has two rooms."), ("3", "It has three rooms.")], "1", "It has one room."),
        ([("2", "It has two rooms."), ("3", "It has three rooms.")], "40", "It has 40 rooms."),
        ([("1", "It has 1 battery."), ("3", "It has 3 batteries.")], "4", "It has 4 batteries."),
        ([("1", "A 1-room flat."), ("1", "It has 1 room."), ("3", "It has 3 rooms.")], "4", "A 4-room flat."),
        ([("3", "There are 3 spare ports.")], "1", "There is 1 spare port."),
        ([("2024-03-15", "Out on March 15th, 2024.")], "2025-01-02", "Out on January 2nd, 2025."),
        ([("2024-03-15", "Out on 15/03/2024.")], "2025-01-02", "Out on 02/01/2025."),
        ([("2024-03-15", "Out in March 2024.")], "2025-01-02", "Out in January 2025."),
        ([("2024-03-15", "Out on 15 March 2024.")], "2025-02-31", "Out on 2025-02-31."),
        ([("a1, b2, c3", "In a1, b2, or c3.")], "x, y (p, q), 1,000", "In x, y (p, q), or 1,000."),
        ([("a1, b2, c3", "In a1, b2, and c3.")], "x, y", "In x and y."),
        ([("Bath, UK", "Made in Bath, UK.")], "Lyon, France", "Made in Lyon, France."),
    ],
)
def test_english(pairs, value, expected):
    assert rewrite(pairs, value) == expected


@pytest.mark.parametrize(
    ("pairs", "value", "expected"),
    [
        ([("1250.5", "Il coûte 1 250,50 €.")], "12000.2", "Il coûte 12 000,20 €."),
        ([("2024-04-01", "Dès le 1er avril 2024.")], "2025-08-03", "Dès le 3 août 2025."),
        ([("a1; b2", "Avec a1 et b2.")], "x; y; z", "Avec x, y et z."),
        ([("Alsace", "Un vin d'Alsace.")], "Corse", "Un vin de Corse."),
        ([("Corse", "Un vin de Corse.")], "Île-de-France", "Un vin d'Île-de-France."),
        ([("3", "Il a 3 médailles.")], "1", "Il a 1 médaille."),
    ],
)
def test_french(pairs, value, expected):
    assert rewrite(pairs, value, "fr") == expected


def test_a_value_that_chance_left_unmentioned_is_still_copied():
    pairs = [(str(n), f"It takes {n} minutes.") for n in range(20, 30)]
    pairs += [(str(n), "It is fun.") for n in (*range(30, 40), 60, 60, 60)]
    assert rewrite(pairs, "60") == "It takes 60 minutes."


def test_a_language_with_no_rules_learns_its_plurals_and_dates():
    assert rewrite([("3", "Con 3 camere."), ("1", "Con 1 camera.")] * 2, "1", "it") == "Con 1 camera."
    assert rewrite([("2024-03-15", "Dal 15 marzo 2024.")], "2025-05-02", "it") == "Dal 2 maggio 2025."
