import math
import pickle
from collections import Counter
from pathlib import Path

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from dnlg.errors import UsageError
from dnlg.formats import parse_record
from dnlg.metrics import Item, open_protocol, score

E2E, PLAIN = open_protocol("e2e", Path()), open_protocol("plain", Path())
OWL, FOX = parse_record("name[Owl], eatType[pub]"), parse_record("name[Fox], food[Thai], area[riverside]")


def items(*rows):
    return [Item(record, reference, tuple(texts), at) for at, (record, reference, *texts) in enumerate(rows)]


def test_an_unknown_protocol_lists_the_valid_ones():
    with pytest.raises(UsageError, match=r"'e3e'.*e2e, plain, .*rnnlg"):
        open_protocol("e3e", Path())


def test_protocols_pickle_and_have_a_stable_repr():
    assert pickle.loads(pickle.dumps(E2E)) == E2E
    assert (repr(E2E), E2E.one_per_key, repr(PLAIN), PLAIN.one_per_key) == ("E2E()", True, "Plain()", False)


def test_bleu_on_a_worked_example():
    scores = score(PLAIN, items((OWL, "a b c d e f", "a b c d x", "a b c d e f")))
    assert scores["bleu"] == pytest.approx(
        100 * math.exp(1 - 6 / 5) * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    )


sentences = st.lists(st.sampled_from(["a", "A", "b", "c,", "3.5", "2-4"]), min_size=1, max_size=9).map(
    " ".join
)


@given(st.lists(sentences, min_size=6, max_size=6))
def test_plain_is_sacrebleu_with_references_pooled_by_record(texts):
    first, second, third, *outputs = texts
    rows = items((OWL, first, outputs[0]), (FOX, second, outputs[1]), (OWL, third, outputs[2]))
    expected = sacrebleu.corpus_bleu(outputs, [[first, second, first], [third, None, third]])
    assert score(PLAIN, rows)["bleu"] == pytest.approx(expected.score)


def test_plain_keeps_case_and_has_no_err():
    rows = items((OWL, "Owl is a pub.", "OWL IS A PUB."))
    assert score(E2E, rows)["bleu"] == pytest.approx(100)
    assert score(PLAIN, rows)["bleu"] < 20
    assert "err" not in score(PLAIN, rows)


def test_e2e_scores_the_first_best_text_of_each_mr_once():
    rows = items(
        (OWL, "There is a pub called Owl."),
        (OWL, "Try Owl.", "Owl is a pub.", "Owl is a cheap pub."),
        (OWL, "Owl is a pub.", "Nonsense."),
    )
    scores = score(E2E, reversed(rows))
    assert scores["bleu"] == pytest.approx(100)
    assert (scores["rows"], scores["facts"], scores["err"]) == (1, 2, 0)


def test_a_row_without_text_stays_in_every_denominator():
    rows = items((OWL, "Owl is a pub.", "Owl is a pub."), (FOX, "Fox has riverside Thai."))
    scores = score(E2E, rows)
    assert scores["bleu"] == pytest.approx(100 * math.exp(1 - 10 / 5)) == score(PLAIN, rows)["bleu"]
    assert (scores["err"], scores["missing"], scores["rows_without_text"]) == (60, 3, 1)


def test_a_row_without_reference_counts_for_err_only():
    scores = score(E2E, items((OWL, "Owl is a pub.", "Owl is a pub."), (FOX, None, "Fox is Thai.")))
    assert scores["bleu"] == pytest.approx(100)
    assert (scores["err"], scores["rows_without_reference"]) == (20, 1)


def test_err_exact_refuses_the_other_scale():
    record = parse_record("name[Owl], priceRange[less than £20]")
    scores = score(E2E, items((record, "Owl is cheap.", "Owl is cheap.")))
    assert (scores["err"], scores["err_exact"]) == (0, 50)


@pytest.mark.parametrize("protocol", [E2E, PLAIN])
def test_counts_are_integers_that_sum(protocol):
    rows = items((OWL, "Owl is a pub.", "Owl is a nice pub."), (FOX, "Fox is Thai.", "Fox is a pub."))
    cases = (case for row in reversed(rows) for case in protocol.cases([row]))
    counts = sum((each for case in cases for each in protocol.count_case(case)), Counter())
    assert all(type(value) is int for value in counts.values())
    assert protocol.scores(dict(counts)) == score(protocol, rows)
    assert protocol.scores({})["bleu"] == 0
