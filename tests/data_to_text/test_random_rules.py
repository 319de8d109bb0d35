"""Seeded properties: a random rule is recovered, and chance is never taken for one."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache

import pytest
import ruled

import dnlg
from dnlg.data_to_text.alignment.align import align
from dnlg.data_to_text.alignment.concluding import learn_field
from dnlg.data_to_text.alignment.observing import observe
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.parse import with_trees
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.deriving.learn_rules import learn_rules
from dnlg.data_to_text.deriving.rules import NO_RULES
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.support.findings import findings
from dnlg.data_to_text.support.learn_cues import learn_cues
from dnlg.data_to_text.support.learn_lexicon import learn_lexicon
from dnlg.data_to_text.support.reader import Reader
from dnlg.data_to_text.support.restating import learn_variation, restated
from dnlg.formats import parse_record
from dnlg.parsers import choose_parser, load_parser

WORDS = [("quiet", "lively"), ("modest", "grand"), ("plain", "fancy"), ("new", "historic")]
FORMULAS = [
    lambda a, b: a + b,
    lambda a, b: a * b,
    lambda a, b: abs(a - b),
    lambda a, b: round(100 * a / (a + b) + 1e-9),
    lambda a, b: 1000 * a,
    lambda a, b: 60 * b,
]


def _row(draw):
    row = {"name": ruled.name(draw), "town": draw.choice(ruled.TOWNS), "rooms": draw.choice([2, 3, 8, 9])}
    row |= {
        "guests": draw.randint(11, 60),
        "staff": draw.randint(11, 60),
        "trend": draw.choice([-9, -2, -1, 1, 4, 7]),
    }
    return row | {"sports": "; ".join(draw.sample(["golf", "polo", "squash"], draw.choice([1, 1, 2, 3])))}


def _conditions(draw):
    town = draw.choice(ruled.TOWNS)
    return [
        lambda row: row["town"] == town,
        lambda row: row["rooms"] > 5,
        lambda row: row["trend"] > 0,
        lambda row: row["guests"] > row["staff"],
        lambda row: ";" in row["sports"],
    ]


def _text(row, word, number, verb="has"):
    opening = f"{row['name']} is a {word} hotel in {row['town']}."
    return f"{opening} It {verb} {row['rooms']} rooms. It scores {number} points."


@pytest.mark.parametrize("seed", range(15))
def test_new_rows_get_a_random_rule_s_wording(train, seed):
    draw = random.Random(seed)
    holds, words, formula = _conditions(draw)[seed % 5], draw.choice(WORDS), FORMULAS[seed % 6]
    rows = [row for row in (_row(draw) for _ in range(90)) if abs(row["guests"] - row["staff"]) > 1]
    texts = [_text(row, words[holds(row)], formula(row["guests"], row["staff"])) for row in rows]
    examples = [row | {"text": text} for row, text in zip(rows[:60], texts, strict=False)]
    model = dnlg.load(train(examples, "--parser", "spacy", "--workers", 1))
    assert [model.generate(row).text for row in rows[60:]] == texts[60:]


@pytest.fixture(scope="module")
def found_in():
    """What training finds in some pairs, by its own steps but with no engine, which is quicker."""
    parser = load_parser(choose_parser("spacy", "en", None))
    tree_of = cache(lambda words: parser.parse([words])[0])

    def found_in(pairs):
        blank, pairs = Ontology(Settings(), PROSE, {}), [(parse_record(row), text) for row, text in pairs]
        blank, counts = replace(blank, rules=learn_rules(pairs, blank.language)), defaultdict(Counter)
        for field, habit in (each for pair in pairs for each in observe(*pair, blank)):
            counts[field][habit] += 1
        ontology = replace(
            blank, fields={f: learn_field(f, n, blank.settings) for f, n in counts.items() if f}
        )
        corpus = [with_trees(align(*pair, ontology), ontology, tree_of) for pair in pairs]
        ontology = learn_variation(corpus, ontology)
        corpus = [restated(text, ontology) for text in corpus]
        reader = Reader({}, learn_cues(corpus, ontology), ontology.language)
        return ontology.rules, findings(ontology, learn_lexicon(corpus, ontology, reader)).conditions

    return found_in


def _independent(draw):
    words, verbs = draw.choice(WORDS), ["has", "offers", "contains"][: draw.randint(2, 3)]
    weights, most = [draw.random() + 0.1, draw.random() + 0.1], draw.choice([5, 20, 100, 2000])
    rows = (_row(draw) for _ in range(50))
    return [
        (r, _text(r, draw.choices(words, weights)[0], draw.randint(2, most), draw.choice(verbs)))
        for r in rows
    ]


def test_nothing_is_learned_from_wording_and_numbers_that_ignore_the_row(found_in):
    found = {seed: found_in(_independent(random.Random(seed))) for seed in range(200)}
    assert {seed: each for seed, each in found.items() if each != (NO_RULES, ())} == {}


def test_the_same_steps_do_find_a_rule_in_as_many_rows(found_in):
    draw = random.Random(0)
    rows = [_row(draw) for _ in range(50)]
    rules, conditions = found_in(
        [(r, _text(r, WORDS[0][r["trend"] > 0], r["guests"] + r["staff"])) for r in rows]
    )
    assert [formula.name for formula in rules.formulas] == ["⟨guests + staff⟩"]
    assert conditions == ('"quiet" if trend < 0', '"lively" if trend > 0')
