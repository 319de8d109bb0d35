import random
from collections import Counter
from itertools import product
from math import exp, fsum, log

import pytest

from dnlg.errors import DataError
from dnlg.lm import LanguageModel, ngrams, write_arpa
from dnlg.lm.kneser_ney import FIXED_DISCOUNTS, adjusted_counts, discounts
from dnlg.lm.vocabulary import escape
from dnlg.utils.ragged import Ragged


def varied():
    rng = random.Random(0)
    words, weights = [f"w{rank}" for rank in range(60)], [rank**-1.6 for rank in range(1, 61)]
    return [rng.choices(words, weights, k=rng.randint(1, 8)) for _ in range(150)]


AWKWARD = ["<s>", "</s>", "<unk>", "<UNK>", "", " ", "a b", "a%20;b", "%", "\t", "\n", "\0", "\xa0", "\x85"]
AWKWARD += ["é", "東京", "\ud800", "\\end\\", "\\2-grams:", "-0.5", "#"]
CORPORA = {
    "varied": varied(),
    "four": [text.split() for text in ("it is cheap", "it is a pub", "a pub is near it", "it is near a pub")],
    "repeated": [["it", "is", "a", "cheap", "pub"]] * 1000,
    "shorter than the order": [["yes"], []],
    "awkward": [AWKWARD, AWKWARD[::-1]],
}


def count(texts, order):
    return Counter(ngram for text in texts for ngram in ngrams(text, order))


def train(texts, order, folder):
    write_arpa(count(texts, order), order, folder / "model.arpa")
    return LanguageModel(folder / "model.arpa")


def test_ngrams_end_at_each_token_and_at_the_end():
    assert list(ngrams(["a", "b"], 3)) == [("<s>", "a"), ("<s>", "a", "b"), ("a", "b", "</s>")]
    assert list(ngrams([], 3)) == [("<s>", "</s>")]


@pytest.mark.parametrize("order", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("corpus", CORPORA)
def test_probabilities_sum_to_one_in_every_context(corpus, order, tmp_path):
    texts = CORPORA[corpus]
    model = train(texts, order, tmp_path)
    words = {word for text in texts for word in text} | {"never-seen"}
    seen = {tuple(text[max(0, end - order + 1) : end]) for text in texts for end in range(len(text) + 1)}
    unseen = {("never-seen", *context[start:]) for context in seen for start in (1, 2)}
    for context in seen | unseen:
        scores = [model.matches([*context, word])[-2][0] for word in words] + [model.matches(context)[-1][0]]
        assert fsum(map(exp, scores)) == pytest.approx(1, abs=1e-5), context


def test_worked_example(tmp_path):
    model = train([["a", "b"], ["a", "c"]], 2, tmp_path)
    # Distinct words before a, b, c and </s>: 1, 1, 1, 2. Discounts free half, shared among five words.
    a = b = 0.5 / 5 + 0.1
    end, unknown = 1 / 5 + 0.1, 0.1
    expected = [1 / 2 + a / 2, 0.5 / 2 + b / 2, 0.5 / 1 + end / 2]
    assert model.matches(["a", "b"]) == [(pytest.approx(log(p), abs=1e-5), 2) for p in expected]
    assert exp(model.score(["a", "b"])) == pytest.approx(0.6 * 0.35 * 0.65, rel=1e-5)
    assert exp(model.score(["a", "b"], end=False)) == pytest.approx(0.6 * 0.35, rel=1e-5)
    assert exp(model.score(["a", "b"], begin=False)) == pytest.approx(a * 0.35 * 0.65, rel=1e-5)
    assert exp(model.score(["z"], begin=False, end=False)) == pytest.approx(unknown, rel=1e-5)


def test_matches_give_the_longest_ngram_and_zero_for_unknown_words(tmp_path):
    model = train(CORPORA["four"], 3, tmp_path)
    assert [length for _, length in model.matches(["it", "is", "dear", "a", "pub"])] == [2, 3, 0, 1, 2, 3]


def test_discounts_follow_chen_and_goodman():
    assert discounts([1] * 10 + [2] * 5 + [3] * 3 + [4] * 2 + [9]) == pytest.approx((0.5, 1.1, 5 / 3))


def test_broken_estimates_give_fixed_discounts():
    assert discounts([1000] * 6) == FIXED_DISCOUNTS
    assert discounts([1, 2, 4] + [3] * 50) == FIXED_DISCOUNTS  # the second would be negative


def test_the_varied_corpus_exercises_estimated_discounts():
    levels = adjusted_counts(count(CORPORA["varied"], 3), 3)
    assert discounts(levels[-1].values()) != FIXED_DISCOUNTS


def test_any_string_is_a_word_of_its_own(tmp_path):
    model = train([AWKWARD], 2, tmp_path)
    assert [length for _, length in model.matches(AWKWARD)] == [2] * (len(AWKWARD) + 1)
    assert len({ngram[1] for ngram in ngrams(AWKWARD, 2)}) == len(AWKWARD) + 1


def test_markers_in_a_query_are_unknown_words(tmp_path):
    model = train(CORPORA["four"], 3, tmp_path)
    assert model.score(["<s>", "it is", "</s>"]) == model.score(["x", "y", "z"])


def test_the_file_does_not_depend_on_the_order_of_the_counts(tmp_path):
    items = list(count(CORPORA["varied"], 4).items())
    write_arpa(dict(items), 4, tmp_path / "one")
    random.Random(1).shuffle(items)
    write_arpa(dict(items), 4, tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def test_loading_prints_nothing(tmp_path, capfd):
    train(CORPORA["four"], 3, tmp_path)
    assert capfd.readouterr() == ("", "")


def test_what_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(DataError, match="no texts"):
        train([], 3, tmp_path)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "cut.arpa").write_text("\\data\\\nngram 1=4\n")
    with pytest.raises(DataError, match=r"cut\.arpa.*dnlg train"):
        LanguageModel(tmp_path / "cut.arpa")


@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize("corpus", CORPORA)
def test_every_query_agrees_with_kenlm(corpus, order, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    known = CORPORA[corpus][:20]
    texts = [*known, *(text[::-1] for text in known), [], ["unheard", *known[0], "of"]]
    model, peer = train(CORPORA[corpus], order, tmp_path), kenlm.Model(str(tmp_path / "model.arpa"))
    measured = model.measure(Ragged.of([list(map(model.number, text)) for text in texts]))
    for text, (mean, bigrams, trigrams) in zip(texts, measured, strict=True):
        line = " ".join(map(escape, text))
        scores = [score * log(10) for score, _, _ in peer.full_scores(line)]
        lengths = [0 if unknown else length for _, length, unknown in peer.full_scores(line)]
        assert model.matches(text) == [
            (pytest.approx(s, abs=1e-5), n) for s, n in zip(scores, lengths, strict=True)
        ]
        for ends in product([True, False], repeat=2):
            assert model.score(text, *ends) == pytest.approx(peer.score(line, *ends) * log(10), abs=1e-4)
        assert mean == pytest.approx(sum(scores) / len(scores), abs=1e-5)
        assert (bigrams, trigrams) == (sum(n < 2 for n in lengths), sum(n < 3 for n in lengths[1:]))
