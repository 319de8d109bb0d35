"""The Surface Realisation protocols' arithmetic, against NLTK's own."""

from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu
from nltk.translate.nist_score import corpus_nist

from dnlg.metrics import Item, score, score_in_full
from dnlg.metrics.sr import Sr
from dnlg.records import Record

WORDS = st.sampled_from(["the", "cat", "sat", ".", "été"])
REFERENCES = st.lists(WORDS, min_size=1, max_size=12)
UNRELATED = st.tuples(st.lists(WORDS, max_size=12), REFERENCES)
# Unrelated texts seldom share a 4-gram.
EDITED = st.builds(
    lambda words, at, new: (words[:at] + new + words[at + 1 :], words),
    REFERENCES,
    st.integers(0, 12),
    st.lists(WORDS, max_size=2),
)
CORPORA = st.lists(UNRELATED | EDITED, min_size=1, max_size=10)


def items_of(pairs):
    return [
        Item(Record(()), " ".join(reference), (" ".join(text),) if text else (), position)
        for position, (text, reference) in enumerate(pairs)
    ]


@given(CORPORA)
def test_bleu_is_nltks(pairs):
    texts, references = [text for text, _ in pairs], [[reference] for _, reference in pairs]
    expected = corpus_bleu(references, texts, smoothing_function=SmoothingFunction().method2)
    assert score(Sr(), items_of(pairs))["bleu"] == pytest.approx(100 * expected, abs=1e-9)


# NLTK divides by zero when no text has four words.
@given(CORPORA.filter(lambda pairs: any(len(text) >= 4 for text, _ in pairs)))
def test_nist_is_nltks(pairs):
    expected = corpus_nist([[reference] for _, reference in pairs], [text for text, _ in pairs], n=4)
    with patch("dnlg.metrics.bootstrap.RESAMPLES", 1):
        assert score_in_full(Sr(), items_of(pairs))["nist"] == pytest.approx(expected, abs=1e-6)


def test_exact_match_ignores_case_and_counts_a_row_with_no_text():
    scores = score(Sr(), items_of([(["ÉTÉ", "."], ["été", "."]), ([], ["cat"])]))
    assert (scores["exact"], scores["rows"], scores["rows_without_text"]) == (50, 2, 1)


def test_a_reference_with_no_words_is_not_scored():
    pair = ["the", "cat", "sat", "."], ["the", "cat", "sat", "."]
    alone, scores = (score(Sr(), items_of(pairs)) for pairs in ([pair], [pair, (["cat"], [])]))
    assert scores == alone | {"rows": 2, "rows_without_reference": 1}


def test_no_text_at_all_scores_zero():
    scores = score_in_full(Sr(), items_of([([], ["cat"])]))
    assert (scores["bleu"], scores["nist"], scores["exact"]) == (0, 0, 0)
