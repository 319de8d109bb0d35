"""Wording that follows the values, from corpora whose rule is known."""

import json
import random
from datetime import date
from functools import cache

import pyarrow as pa
import pytest
import ruled

import dnlg
from dnlg.errors import UsageError

RULES = [
    ruled.stock,
    ruled.unquoted_score,
    ruled.another_column,
    ruled.winner_first,
    ruled.home_first,
    ruled.above_or_below,
    ruled.profit_or_loss,
    ruled.age_and_count,
    ruled.other_units,
    ruled.total,
    ruled.surname_and_bare_point,
    ruled.packed_and_possessive,
    ruled.plural_kind,
    ruled.past_or_to_come,
    ruled.page,
    ruled.markdown,
    ruled.line_breaks,
    ruled.bar_table,
    ruled.largest_of_three,
    ruled.two_tests,
    ruled.negated,
    ruled.named_winner,
    ruled.coded_winner,
    ruled.host_and_visitor,
    ruled.counted_noun,
    ruled.count_if_several,
    ruled.two_dates,
]
GAME = {"home": "Ajax", "away": "Roma", "home_goals": 1, "away_goals": 3}
FAIR = {"name": "Elm Fair", "town": "Ely", "date": "2030-05-04"}


@pytest.fixture(scope="module")
def folder(train):
    @cache
    def folder(rule, size=60):
        draw = random.Random(0)
        pairs = (rule(draw) for _ in range(size))
        return train([row | {"text": text} for row, text in pairs], "--parser", "spacy", "--workers", 1)

    return folder


@pytest.fixture(scope="module")
def learn(folder):
    return cache(lambda rule, size=60: dnlg.load(folder(rule, size)))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_new_rows_get_the_rule_s_text_alone_and_in_bulk(learn, rule):
    draw, model = random.Random(1), learn(rule, 120 if rule is ruled.largest_of_three else 60)
    rows, wanted = zip(*(rule(draw) for _ in range(25)), strict=True)
    assert tuple(model.generate(row, as_of=ruled.AS_OF).text for row in rows) == wanted
    table = pa.Table.from_pylist([{field: str(cell) for field, cell in row.items()} for row in rows] * 2)
    assert tuple(model.generate_table(table, as_of=ruled.AS_OF)["text"].to_pylist()) == 2 * wanted


@pytest.mark.parametrize(
    "wordings",
    [
        ("{name} moved from {seller} to {buyer}.", "{name} moved to {buyer} from {seller}."),
        (
            "{name} was sold by {seller} and signed by {buyer}.",
            "{name} was signed by {buyer} and sold by {seller}.",
        ),
        ("{buyer} paid {seller} for {name}.", "{seller} was paid by {buyer} for {name}."),
    ],
)
def test_names_that_change_order_keep_their_roles(learn, wordings):
    draw, rule = random.Random(1), ruled.reordered(*wordings)
    model = learn(rule)
    for row, _ in (rule(draw) for _ in range(10)):
        turned = row | {"seller": row["buyer"], "buyer": row["seller"]}
        written = model.generate(row, top=5)
        assert row["seller"] in written.text
        for text in (written.text, *written.alternatives):
            assert not any(wording.format_map(turned)[:-1] in text for wording in wordings)


def test_triples_get_formulas_and_conditions_too(learn):
    draw, model = random.Random(1), learn(ruled.density_in_triples)
    for row, wanted in (ruled.density_in_triples(draw) for _ in range(10)):
        assert sorted(model.generate(row).text[:-1].split(". ")) == sorted(wanted[:-1].split(". "))


def _sized(draw):
    area = draw.choice([20, 45, draw.randint(20, 45), 110, 200, draw.randint(110, 200)])
    row = {"name": ruled.name(draw), "area": area}
    return row, f"{row['name']} is a {'small' if area < 50 else 'large'} flat of {area} square metres."


@pytest.mark.parametrize(("area", "word"), [(30, "small "), (150, "large "), (80, ""), (5, ""), (900, "")])
def test_between_and_beyond_the_examples_the_text_is_neutral(learn, area, word):
    text = learn(_sized).generate({"name": "Tarn", "area": area}).text
    assert text == f"Tarn is a {word}flat of {area} square metres."


def _moved(draw):
    row = {"company": ruled.name(draw), "change": draw.choice([-1, 1]) * draw.randint(11, 99) / 10}
    verb = draw.choice(["rose", "gained", "climbed"] if row["change"] > 0 else ["fell", "dropped", "slipped"])
    return row, f"Shares in {row['company']} {verb} {abs(row['change'])}%."


@pytest.mark.parametrize("size", [14, 60])
@pytest.mark.parametrize(("change", "wrong"), [(2.5, "fell dropped slipped"), (-2.5, "rose gained climbed")])
def test_no_synonym_crosses_zero_however_few_its_uses(learn, size, change, wrong):
    found = learn(_moved, size).generate({"company": "Tarn", "change": change}, top=8)
    assert "2.5" in found.text
    assert set(wrong.split()).isdisjoint(" ".join([found.text, *found.alternatives]).split())


def test_a_zero_that_the_corpus_never_had_is_said_plainly(learn):
    assert learn(_moved).generate({"company": "Tarn", "change": 0}).text.endswith("the change is 0%.")


def test_a_tie_that_the_corpus_never_had_has_no_winner(learn):
    row = {"home": "Ajax", "away": "Roma", "home_points": 80, "away_points": 80}
    assert {"beat", "lost"}.isdisjoint(learn(ruled.home_first).generate(row).text.split())


def _reduced(draw):
    now, was = sorted(draw.sample(range(10, 99), 2))
    row = {"name": ruled.name(draw), "old": was, "new": now}
    return row, f"{row['name']} is reduced from ${was} to ${now}."


def test_a_comparison_that_every_example_met_is_not_taken_for_granted(learn):
    cut, rise = (learn(_reduced).generate({"name": "Tarn", "old": 40, "new": new}).text for new in (30, 50))
    assert cut == "Tarn is reduced from $40 to $30." and "reduced" not in rise and "50" in rise


def _licence(draw):
    row, _ = ruled.past_or_to_come(draw)
    day = date.fromisoformat(row["date"])
    verb, state = ("expired", "no longer") if day < ruled.AS_OF else ("expires", "still")
    return row, f"The licence of {row['name']} {verb} on {day.day} {day:%B %Y}. It is {state} valid."


def test_words_that_go_with_a_tense_move_with_as_of(learn):
    text = learn(_licence).generate(FAIR | {"date": "2025-05-04"}, as_of="2026-01-01").text
    assert text == "The licence of Elm Fair expired on 4 May 2025. It is no longer valid."


def test_a_value_far_outside_the_scale_is_not_rescaled(learn):
    row = {"name": "Tarn", "metres": 9_000_000, "seconds": 600, "celsius": 10}
    text = learn(ruled.other_units).generate(row).text
    assert "9000000" in text and "km" not in text and "10 minutes" in text


def test_a_source_that_is_missing_takes_its_number_with_it(learn):
    text = learn(ruled.total).generate({"customer": "Tarn", "quantity": 3})
    assert "total" not in text.text and "3 knives" in text.text and text.omitted == ()


def test_a_field_that_a_formula_says_is_not_omitted_and_can_be_required(learn):
    row = {"name": "Tarn", "metres": 2500, "seconds": 600, "celsius": 10}
    free, required = (learn(ruled.other_units).generate(row, require=names) for names in ([], ["metres"]))
    assert free.omitted == () and required.text == free.text


def _supports(text):
    return {text.text[span.start : span.end]: (span.field, span.support) for span in text.spans}


def test_explanations_give_the_condition_and_the_formula(learn):
    game = _supports(learn(ruled.winner_first).generate(GAME, explain=True))
    assert game["Roma"] == ("away", "value: because home_goals < away_goals")
    assert game["beat"][1] == "condition: because home_goals < away_goals"
    order = learn(ruled.total).generate({"customer": "Tarn", "quantity": 3, "unit_price": 2}, explain=True)
    assert _supports(order)["6.00"][1] == "computed: quantity × unit_price"
    flat = learn(_sized).generate({"name": "Tarn", "area": 30}, explain=True)
    assert _supports(flat)["small"][1] == "condition: because 20 ≤ area ≤ 45"


def test_train_lists_what_it_found(folder):
    found = json.loads((folder(ruled.above_or_below) / "manifest.json").read_text())["statistics"]["found"]
    assert found["formulas"] == ["|goal - sales|"]
    assert sorted(found["conditions"]) == ['"above" if goal < sales', '"below" if goal > sales']


@pytest.mark.parametrize(
    ("as_of", "words"), [(None, "date is"), ("2030-05-04", "date is"), (date(2031, 1, 1), "was held")]
)
def test_a_date_gets_a_tense_only_from_as_of(learn, as_of, words):
    text = learn(ruled.past_or_to_come).generate(FAIR, as_of=as_of).text
    assert words in text and "will" not in text


def test_a_corpus_of_past_dates_does_not_put_a_coming_one_in_the_past(learn):
    row = {"name": "Ann Hall", "born": "2031-01-01", "books": "Ash; Elm"}
    assert "was born" in learn(ruled.age_and_count).generate(row).text
    assert "was born" not in learn(ruled.age_and_count).generate(row, as_of="2030-01-01").text


def test_a_bad_as_of_is_refused(learn):
    with pytest.raises(UsageError, match="2026-03-05"):
        learn(ruled.past_or_to_come).generate(FAIR, as_of="4/5/2030")


def test_a_published_text_is_written_again_when_its_date_passes(folder, cli, result, tmp_path):
    rows = [FAIR | {"id": "a"}, FAIR | {"id": "b", "date": "2040-05-04"}]
    (tmp_path / "new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    command = "generate", tmp_path / "new.jsonl", "--model", folder(ruled.past_or_to_come), "--workers", 1
    cli(*command, "--out", tmp_path / "then", "--as-of", "2029-01-01")
    cli(*command, "--out", tmp_path / "now", "--as-of", "2031-01-01", "--previous", tmp_path / "then")
    then, now = (result(tmp_path / name) for name in ("then", "now"))
    assert ["will" in row["text"] for row in (*then.texts, *now.texts)] == [True, True, False, True]
    assert now.manifest["settings"]["as_of"] == "2031-01-01"


def test_a_value_inside_markup_stays_text(learn):
    row = {"name": "<script>x</script>", "town": "a&b", "features": "<b>pool, wifi", "beds": 2}
    text = learn(ruled.page).generate(row).text
    assert "<script" not in text and "<b>" not in text and "<em>a&amp;b</em>" in text


def test_a_heading_goes_with_its_last_item_and_a_new_field_gets_a_line(learn):
    row = {"name": "Tarn", "town": "Ely", "beds": 2, "floor": 3}
    assert learn(ruled.page).generate(row, require=["floor"]).text == (
        "<h2>Tarn</h2><p>Tarn is a cottage in <em>Ely</em>.</p>"
        "<table><tr><th>Beds</th><td>2</td></tr><tr><th>Floor</th><td>3</td></tr></table>"
    )


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("wolves", 1, "1 wolf"),
        ("mice", 1, "1 mouse"),
        ("bedrooms", 0, "no bedrooms"),
        ("knife", ["a", "b"], "knives"),
    ],
)
def test_nouns_are_inflected(learn, field, value, words):
    assert words in learn(_sized).generate({"name": "Tarn", field: value}, require=[field]).text


def _titled(draw):
    brand, who = draw.choice(["Elmco", "Bright Co", "Tamura"]), draw.choice(["Men", "Women"])
    colour, kind = draw.choice(["Red", "Blue"]), draw.choice(["Shirt", "Jeans", "Coat"])
    row = {"name": f"{brand} {who} {colour} Slim {kind}", "brand": brand, "gender": who, "color": colour}
    rare = " ".join(
        draw.choice(ruled.STEMS).lower() + draw.choice(["ish", "en", "y", "ed"]) for _ in range(3)
    )
    return row, f"{colour} {kind.lower()}, has a {rare} hem"


def test_a_title_of_other_cells_tells_what_the_thing_is(learn):
    row = {"name": "Oakley Men Green Cargo Shorts", "brand": "Oakley", "gender": "Men", "color": "Green"}
    assert learn(_titled).generate(row).text == "These are Oakley green cargo shorts."


def _mostly_dated(draw):
    """The year is left out more often where there is one town, but even there it is usual."""
    towns, year = draw.sample(ruled.TOWNS, 1 if draw.random() < 0.06 else 2), draw.randint(1900, 1990)
    row = {"name": ruled.name(draw), "year": year, "towns": towns}
    when = "" if len(towns) == 1 and draw.random() < 0.4 else f" in {year}"
    return row, f"{row['name']} opened{when}. It serves {' and '.join(towns)}."


def test_a_fact_is_not_left_out_where_texts_still_often_give_it(learn):
    row = {"name": "Elm Hall", "year": 1951, "towns": ["Ely"]}
    assert "1951" in learn(_mostly_dated, 400).generate(row).text


def _employed(draw):
    row = {"name": ruled.name(draw), "club": draw.choice(ruled.CLUBS), "town": draw.choice(ruled.TOWNS)}
    first, second = draw.sample([row["club"], row["town"]], 2)
    return row, f"{row['name']} worked for {first}. Later it worked for {second}."


def test_two_columns_with_one_wording_share_it(learn):
    found = learn(_employed).generate({"name": "Elm Hall", "club": "Ajax", "town": "Ely"}, top=10)
    assert not any("and worked for" in text for text in (found.text, *found.alternatives))
    assert any("Ajax and Ely" in text or "Ely and Ajax" in text for text in (found.text, *found.alternatives))
