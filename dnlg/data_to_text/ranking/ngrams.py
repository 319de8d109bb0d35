"""MBR's inner loops: the weight of the texts that hold each n-gram, and what a candidate gains by it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.lm.trie import ABSENT, Trie, build_trie, locate
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints, Ragged

DOUBT = 0.05  # added to the weight of the texts that judge an n-gram, so that a few make it less than sure
ORDERS = 4

_CHANCES = np.dtype([("key", "i8"), ("one", "f8"), ("any", "f8")])  # of a use of an n-gram
_KNOWN = 1 << 12  # chances kept for a shape; a clash only means working one out again

Bits = NDArray[np.uint64]


class Corpus(NamedTuple):
    """A text's first, second and later uses of an n-gram are numbered apart, since BLEU clips repeats."""

    trie: Trie
    starts: Ints  # of the texts
    uses: Ints  # for each word of the texts, those that end in it
    first_uses: Ints  # by n-gram
    counted: Ints  # by n-gram, after one for `ABSENT`; zeros between texts


class PseudoReferences(NamedTuple):
    """The training texts that judge one shape's candidates."""

    support: Floats  # the weight of those that hold each use; the last is for `ABSENT`
    facts: Bits  # for each sort of text, a bit for each of the shape's facts that it has
    shares: Floats  # of the weight, by those sorts
    slots: Bits  # for each word, the bit of the fact whose slot it is
    references: float
    known: NDArray[np.void]  # the chances worked out so far, since candidates share most of their n-grams


def corpus_of(texts: Ragged, words: int) -> Corpus:
    trie = build_trie(texts, words, ORDERS)
    grams = locate(trie, texts, ORDERS)
    counted = np.zeros(len(trie.last_words) + 1, np.int32)
    uses, first_uses = _uses(grams, texts.starts, counted)
    return Corpus(trie, texts.starts, uses, first_uses, counted)


def ngram_counts(texts: Ragged) -> NDArray[np.int64]:
    """For each text and order, how many n-grams it has."""
    return np.maximum(texts.lengths[:, None] - np.arange(ORDERS), 0)


def clipped_matches(references: Corpus, candidates: Ragged) -> NDArray[np.int64]:
    """For each candidate and order, BLEU's count of the n-grams that match."""
    grams = locate(references.trie, candidates, ORDERS)
    allowed = np.append(np.diff(references.first_uses), 0)[grams]  # the last is for `ABSENT`
    hits = _repeats(grams, candidates.starts, references.counted) < allowed
    return np.diff(np.vstack([[0] * ORDERS, hits.cumsum(0)])[candidates.starts], axis=0)


def pseudo_references(
    corpus: Corpus, texts: NDArray[np.intp], weights: Floats, said: Bits, slots: Bits, count: float
) -> PseudoReferences:
    """`said` has, for each of the texts, a bit for each of the shape's facts that it has."""
    support = _weigh(corpus.starts, corpus.uses, texts, weights, np.zeros(corpus.first_uses[-1] + 1))
    facts, sorts = np.unique(said, return_inverse=True)
    shares = np.bincount(sorts, weights).astype(np.float64)
    return PseudoReferences(support, facts, shares, slots, count, np.zeros(_KNOWN, _CHANCES))


@compiled
def _weigh(starts: Ints, uses: Ints, texts: NDArray[np.intp], weights: Floats, support: Floats) -> Floats:
    flat = uses.reshape(-1)
    for text, weight in zip(texts, weights):  # noqa: B905  numba has no `strict`
        for use in flat[ORDERS * starts[text] : ORDERS * starts[text + 1]]:
            support[use] += weight
    return support


@compiled
def precisions(corpus: Corpus, references: PseudoReferences, candidates: Ragged) -> Floats:
    """By candidate and order, the share of n-grams expected in one reference and in any."""
    starts, words = candidates
    first_uses, (support, has, shares, slots, count, known) = corpus.first_uses, references
    grams = locate(corpus.trie, candidates, ORDERS)
    repeats = _repeats(grams, starts, corpus.counted)
    found = np.empty((len(starts) - 1, 2 * ORDERS))
    for candidate in range(len(found)):
        start, end = starts[candidate], starts[candidate + 1]
        for order in range(ORDERS):
            in_one = in_any = 0.0
            for place in range(np.uint64(start + order), np.uint64(end)):
                gram, repeat = grams[place, order], repeats[place, order]
                key = (repeat << 32) + gram + 1  # `ABSENT` has 0, which is in neither
                entry = known[np.uint64(key + repeat & _KNOWN - 1)]
                if entry["key"] != key:
                    entry["key"], entry["one"], entry["any"] = key, 0.0, 0.0
                    use = first_uses[gram] + repeat
                    if gram != ABSENT and use < first_uses[gram + 1] and support[use]:
                        facts = np.uint64(0)
                        for back in range(order + 1):
                            facts |= slots[words[np.int64(place) - back]]
                        judges = _judges(has, shares, facts) if facts else 1.0
                        entry["one"] = min(1.0, support[use] / (judges + DOUBT))
                        entry["any"] = 1 - (1 - entry["one"]) ** count
                in_one += entry["one"]
                in_any += entry["any"]
            ngrams = max(end - start - order, 1)
            found[candidate, 2 * order], found[candidate, 2 * order + 1] = in_one / ngrams, in_any / ngrams
    return found


@compiled
def _uses(grams: Ints, starts: Ints, counted: Ints) -> tuple[Ints, Ints]:
    uses, first_uses = _repeats(grams, starts, counted), np.zeros(len(counted), np.int32)
    for place in range(len(grams)):
        for order in range(ORDERS):
            after = grams[place, order] + 1
            if after and first_uses[after] <= uses[place, order]:
                first_uses[after] = uses[place, order] + 1
    for number in range(len(counted) - 1):
        first_uses[number + 1] += first_uses[number]
    for place in range(len(grams)):
        for order in range(ORDERS):
            gram = grams[place, order]
            uses[place, order] += ABSENT if gram == ABSENT else first_uses[gram]
    return uses, first_uses


@compiled
def _judges(has: Bits, shares: Floats, facts: np.uint64) -> float:
    """An n-gram that holds a slot is judged only by the texts that have that fact."""
    total = 0.0
    for sort in range(len(has)):
        total += shares[sort] * (has[sort] & facts == facts)
    return total


@compiled
def _repeats(grams: Ints, starts: Ints, counted: Ints) -> Ints:
    """How often each n-gram has come before in its text."""
    flat, repeats = grams.reshape(-1), np.empty(grams.size, np.int32)
    for text in range(len(starts) - 1):
        start, end = np.uint64(ORDERS * starts[text]), np.uint64(ORDERS * starts[text + 1])
        for at in range(start, end):
            after = np.uint64(flat[at] + 1)  # unsigned, so that no index is checked for a count from the end
            repeats[at] = counted[after]
            counted[after] += after > 0
        for at in range(start, end):
            counted[np.uint64(flat[at] + 1)] = 0
    return repeats.reshape(grams.shape)
