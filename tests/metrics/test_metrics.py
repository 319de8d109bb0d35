"""Each metric against another implementation or a worked example, with no need of the public corpora."""

import math
import random
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance
from nltk.translate.bleu_score import corpus_bleu
from sacrebleu.metrics.lib_ter import translation_edit_rate

from dnlg.formats import parse_record
from dnlg.metrics import Item, open_protocol, score, score_in_full
from dnlg.metrics.edits import count_edits
from dnlg.metrics.rouge import common_length
from dnlg.metrics.tokens import tokenise

E2E, PLAIN, ATIS, WEATHER, WEBNLG = (
    open_protocol(name, Path()) for name in ("e2e", "plain", "atis", "weathergov", "webnlg2017")
)
WORDS = st.lists(st.sampled_from("abcd"), max_size=9).map(tuple)


def items(*rows):
    """Each row is a text and its references."""
    return [
        Item(parse_record(f"name[{at}]"), reference, (text,) if text else (), at)
        for at, (text, *references) in enumerate(rows)
        for reference in references
    ]


@given(WORDS, WORDS)
def test_the_longest_common_subsequence(one, other):
    shared = (n for n in range(len(one) + 1) if set(combinations(one, n)) & set(combinations(other, n)))
    assert common_length(one, other) == max(shared)


def test_rouge_takes_precision_and_recall_from_different_references():
    scores = score_in_full(E2E, items(("a b c d", "a b", "a b c x x x x x"), ("", "a")))
    assert scores["rouge_l"] == pytest.approx(2.44 * 0.75 / (1 + 1.44 * 0.75) / 2)


def test_cider_ignores_what_every_row_has():
    scores = score_in_full(E2E, items(("the owl", "the owl"), ("the", "the fox")))
    assert scores["cider"] == pytest.approx(10 * (2 / 4 + 0) / 2)


def test_nist_weighs_by_rarity_and_expects_the_mean_length():
    scores = score_in_full(E2E, items(("a b", "a b c", "a d e")))
    information = (math.log2(6 / 2) + math.log2(6 / 1)) / 2 + math.log2(2 / 1)
    assert scores["nist"] == pytest.approx(information / 2)  # two thirds of the length


@given(WORDS, WORDS)
def test_edits_are_sacrebleus_on_short_texts(text, reference):
    assert count_edits(text, reference) == translation_edit_rate(list(text), list(reference))[0]


def test_the_search_for_shifts_is_bounded_on_a_long_text():
    text, reference = (tuple(random.Random(seed).choices("abcdef", k=400)) for seed in (1, 2))
    assert 0 < count_edits(text, reference) < edit_distance(text, reference)


def test_ter_takes_the_fewest_edits_over_the_mean_length():
    assert score_in_full(WEBNLG, items(("c d a b", "a b c d", "x y")))["ter"] == pytest.approx(1 / 3)


def test_plain_takes_ter_from_a_sample_that_no_system_changes():
    good, bad = (items(*((f"{word} b c {n}", f"a b c {n}") for n in range(2000))) for word in "ax")
    good, bad = score_in_full(PLAIN, good), score_in_full(PLAIN, bad)
    assert 900 < good["ter_rows"] == bad["ter_rows"] < 1100
    assert (good["ter"], bad["ter"], bad["rows"]) == (0, 0.25, 2000)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(WORDS, WORDS.filter(bool), st.booleans()), min_size=1, max_size=8))
def test_tables_have_nltks_bleu_against_each_rows_own_text(rows):
    texts = [reference + text[:2] if close else text for text, reference, close in rows]
    same = parse_record("name[Owl]")
    scored = [Item(same, " ".join(rows[at][1]), (" ".join(text),), at) for at, text in enumerate(texts)]
    expected = corpus_bleu([[reference] for _, reference, _ in rows], texts)
    assert score(ATIS, scored)["bleu"] == pytest.approx(100 * expected, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("wind from 15 to 9 mph today", "wind from 10 to 14 mph today"),
        ("wind from 10 to 20 mph today", "wind from 10 to x mph today"),
        ("wind from 10 to 14 mph today 12", "wind from 10 to 14 mph today x"),  # each number is used once
    ],
)
def test_bleuc_takes_numbers_within_five_as_equal(text, same_as):
    close, exact = (score(WEATHER, items((each, "wind from 10 to 14 mph today"))) for each in (text, same_as))
    assert close["bleuc"] == pytest.approx(exact["bleu"])


def test_bleuc_pairs_numbers_to_match_the_most():
    # 12 must leave 10 to 6, which is too far from 14.
    close, exact = (score(WEATHER, items((f"a b c d {x}", "a b c d 10 y 14"))) for x in ("12 x 6", "10 x 14"))
    assert close["bleuc"] == pytest.approx(exact["bleu"]) and exact["bleu"] > close["bleu"]


def test_webnlg_uses_three_references_and_pads_with_empty_ones():
    assert score(WEBNLG, items(("a b c d", "w", "x", "y", "a b c d")))["bleu"] == 0
    long = "a b c d e f g h i"
    assert score(WEBNLG, items(("a b c d", long)))["bleu"] == pytest.approx(100)
    assert score(WEBNLG, items(("a b c d", long, long, long)))["bleu"] < 30


@pytest.mark.parametrize(
    ("style", "text", "tokens"),
    [
        ("ptb", "Owl's (5/5) isn't £20-25; it's 3.5!", "owl 's -lrb- 5/5 -rrb- is n't # 20-25 it 's 3.5"),
        ("ptb", '"Dog-friendly" -- you cannot lose...', "dog-friendly you can not lose"),
        ("webnlg", "Łódź–Ærø: it's 1,234.5", "lodz - aero : it ' s 1 , 234 . 5"),
        ("webnlg", "Москва", "москва"),
    ],
)
def test_tokens(style, text, tokens):
    assert tokenise(text, style) == tuple(tokens.split())


def test_diversity_and_novelty_ignore_case_spacing_and_rows_without_text():
    rows = items(("A b.", "x"), ("a b .", "x"), ("a c c", "x"), ("", "x"))
    scores = score_in_full(PLAIN, rows, training=["a  B.", "other"])
    found = [scores[key] for key in ("distinct_1", "distinct_2", "distinct_3", "distinct_texts", "novel")]
    assert found == pytest.approx([4 / 9, 4 / 6, 2 / 3, 2, 1 / 3])
    assert "novel" not in score_in_full(PLAIN, rows)
