"""A wide, patchy catalogue, whose long records are written a sentence at a time."""

import random

import pyarrow as pa
import pytest
from bulk import awkward_table, check, left_behind

import dnlg
from benchmarks.speed import catalogue
from dnlg.data_to_text.search.chart.proposer import LONG


def filled(row):
    return {field: value for field, value in row.items() if value}


@pytest.fixture(scope="module")
def folder(train):
    return train(list(map(filled, catalogue.with_texts(catalogue.rows(400, 0), 1))), "--parser", "spacy")


@pytest.fixture(scope="module")
def jackets(folder):
    return dnlg.load(folder)


@pytest.fixture(scope="module")
def rows():
    return [row for row in map(filled, catalogue.rows(80, 2)) if len(row) > LONG]


def worded_in(text):
    """The closed values that a text states, read by the rules that wrote the corpus."""
    return {
        field: value
        for field, values in catalogue.CLOSED.items()
        for value, phrases in values.items()
        if any(f" {phrase}" in text for phrase in phrases)
    }


def test_each_text_says_just_its_own_facts(jackets, rows):
    for row in rows:
        found = jackets.generate(row, top=3)
        assert found.status != "fallback"
        assert len({found.text, *found.alternatives}) == 3
        for text in found.text, *found.alternatives:
            assert text.startswith(f"The {row['name']} ")
            assert worded_in(text) == {field: row[field] for field in row if field in catalogue.CLOSED}
            assert all(row[field] in text for field in row if field in catalogue.OPEN)


def test_the_fields_of_a_topic_share_a_sentence(jackets):
    row = {"name": "Vega"} | dict.fromkeys(("weight", "length", "pockets", "warranty", "year"), "11")
    row |= {
        "price": "$90",
        "colour": "red",
        "material": "hemp",
        "lining": "silk",
        "fit": "S",
        "brand": "Jura",
    }
    sentences = jackets.generate(row).text.split(". ")
    assert any("red" in each and "hemp" in each and "silk" in each for each in sentences)
    assert "Jura" in sentences[0]
    assert not any("$90" in each and "hemp" in each for each in sentences)


def test_the_best_text_is_the_same_however_it_is_asked_for(jackets, folder, rows):
    fresh = dnlg.load(folder)
    for row in reversed(rows[:20]):
        explained = fresh.generate(row, explain=True)
        assert explained.text == jackets.generate(row).text == jackets.generate(row, top=5).text
        assert {span.field for span in explained.spans} >= row.keys() & catalogue.OPEN.keys()


def test_a_ban_holds_in_every_sentence(jackets, rows):
    texts = [jackets.generate(row).text for row in rows[:20]]
    banned = max(("weighs", "has a weight", "on the scales"), key=" ".join(texts).count)
    for row in rows[:20]:
        text = jackets.generate(row, ban=[banned]).text
        assert banned not in text
        assert row.get("weight", "") in text


def test_a_field_never_learned_is_added_in_plain_words(jackets, rows):
    found = jackets.generate(rows[0] | {"shelf": "B7"}, require=["shelf"])
    assert found.status == "fallback"
    assert found.text.replace(" Its shelf is B7.", "") == jackets.generate(rows[0]).text != found.text


def test_a_worded_fact_does_not_need_its_usual_neighbours(jackets):
    found = jackets.generate({"name": "Vega", "audience": "K"})
    assert found.status != "fallback"
    assert worded_in(found.text) == {"audience": "K"}


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"ban": ("weighs", "mill", "mesh. it")},
        {"require": ("extra",)},
        {"max_chars": 300},
        {"top": 2},
        {"explain": True},
    ],
)
def test_a_patchy_table_gives_each_row_its_own_text(jackets, choices):
    examples = [row | {"lining": row["lining"] or ""} for row in catalogue.rows(100, 3)]
    examples += [
        dict.fromkeys(row) | dict(list(row.items())[:size]) | {"lining": ""}
        for size, row in enumerate(examples[:8], 2)
    ]
    check(jackets, awkward_table(random.Random(0), examples, ["name", "lining"], 300), **choices)


def test_its_rows_are_not_written_one_by_one(jackets, rows, monkeypatch):
    table = pa.Table.from_pylist([dict.fromkeys(catalogue.FIELDS) | row for row in rows])
    expected = [jackets.generate(row).text for row in rows]
    monkeypatch.setattr(jackets.generator, "generate_each", None)
    assert jackets.generate_table(table)["text"].to_pylist() == expected


def test_conditions_and_derived_facts_hold_in_a_patchy_table(train):
    def example(row, draw):
        left, born = draw.randint(2, 99), draw.randint(1950, 1990)
        made = {"stock": left, "opened": born, "closed": born + draw.randint(2, 30)}
        ending = f"We have {left} in stock.{' Postage is free.' * (left > 50)}"
        lasted = f"Its maker traded for {made['closed'] - born} years."
        return row | made | {"text": f"{row['text']} {lasted} {ending}"}

    draw = random.Random(0)
    examples = [example(row, draw) for row in catalogue.with_texts(catalogue.rows(200, 0), 1)]
    model = dnlg.load(train(list(map(filled, examples)), "--parser", "spacy"))
    writer = model.generator.writer
    assert (
        writer.proposer.planner.topics.is_patchy
        and writer.ontology.statements
        and writer.ontology.rules.formulas
    )
    check(model, awkward_table(draw, examples, ["stock", "opened"], 300).drop_columns("text"))


def test_a_patchy_batch_is_freed_as_soon_as_it_is_written(jackets, rows):
    assert left_behind(jackets, pa.Table.from_pylist(rows)) == 0
