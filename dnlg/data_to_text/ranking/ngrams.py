"""MBR's inner loops: the weight of the texts that hold each n-gram, and what a candidate gains by it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.lm.trie import ABSENT, Trie, build_trie, locate
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints, Ragged

DOUBT = 0.05  # added to the weight of the texts that judge an n-gram, so that a few make it less than sure
ORDERS = 4

# The figures hold for the pseudo-references of that number, so that nothing need be cleared between shapes.
_SUPPORT = np.dtype([("references", "i8"), ("weight", "f8"), ("chance", "f8"), ("any", "f8")])


class Corpus(NamedTuple):
    """A text's first, second and later uses of an n-gram are numbered apart, since BLEU clips repeats."""

    trie: Trie
    starts: Ints  # of the texts
    uses: Ints  # for each word of the texts, those that end in it
    first_uses: Ints  # by n-gram
    support: NDArray[np.void]  # by use
    counted: Ints  # by n-gram; zeros between texts


class PseudoReferences(NamedTuple):
    """The training texts that judge one shape's candidates."""

    number: int
    texts: NDArray[np.intp]
    weights: Floats
    facts: NDArray[np.uint64]  # for each sort of text, a bit for each of the shape's facts that it has
    shares: Floats  # of the weight, by those sorts
    slots: NDArray[np.uint64]  # for each word, the bit of the fact whose slot it is
    references: float


def corpus_of(texts: Ragged, words: int) -> Corpus:
    trie = build_trie(texts, words, ORDERS)
    grams = locate(trie, texts, ORDERS)
    counted = np.zeros(len(trie.last_words), np.int32)
    uses, first_uses = _uses(grams, texts.starts, counted)
    return Corpus(trie, texts.starts, uses, first_uses, np.zeros(first_uses[-1], _SUPPORT), counted)


def ngram_counts(texts: Ragged) -> NDArray[np.int64]:
    """For each text and order, how many n-grams it has."""
    return np.maximum(texts.lengths[:, None] - np.arange(ORDERS), 0)


def clipped_matches(references: Corpus, candidates: Ragged) -> NDArray[np.int64]:
    """For each candidate and order, BLEU's count of the n-grams that match."""
    grams = locate(references.trie, candidates, ORDERS)
    allowed = np.append(np.diff(references.first_uses), 0)[grams]  # the last is for `ABSENT`
    hits = _repeats(grams, candidates.starts, references.counted) < allowed
    return np.diff(np.vstack([[0] * ORDERS, hits.cumsum(0)])[candidates.starts], axis=0)


@compiled
def weigh(corpus: Corpus, references: PseudoReferences) -> None:
    starts, uses, support = corpus.starts, corpus.uses, corpus.support
    for text, weight in zip(references.texts, references.weights):  # noqa: B905  numba has no `strict`
        for place in range(starts[text], starts[text + 1]):
            for order in range(min(ORDERS, place - starts[text] + 1)):
                entry = support[uses[place, order]]
                if entry["references"] != references.number:
                    entry["references"], entry["weight"], entry["chance"] = references.number, 0.0, -1.0
                entry["weight"] += weight


@compiled
def precisions(corpus: Corpus, references: PseudoReferences, candidates: Ragged) -> Floats:
    """By candidate and order, the share of n-grams expected in one reference and in any. `weigh` first."""
    starts, words = candidates
    first_uses, support, slots = corpus.first_uses, corpus.support, references.slots
    grams = locate(corpus.trie, candidates, ORDERS)
    repeats = _repeats(grams, starts, corpus.counted)
    found = np.zeros((len(starts) - 1, 2 * ORDERS))
    for candidate in range(len(found)):
        for place in range(starts[candidate], starts[candidate + 1]):
            for order in range(ORDERS):
                gram = grams[place, order]
                use = first_uses[gram] + repeats[place, order]
                if gram == ABSENT or use >= first_uses[gram + 1]:
                    continue
                entry = support[use]
                if entry["references"] != references.number:
                    continue
                if entry["chance"] < 0:
                    facts = np.uint64(0)
                    for back in range(order + 1):
                        facts |= slots[words[place - back]]
                    judges = _judges(references.facts, references.shares, facts) if facts else 1.0
                    entry["chance"] = min(1.0, entry["weight"] / (judges + DOUBT))
                    entry["any"] = 1 - (1 - entry["chance"]) ** references.references
                found[candidate, 2 * order] += entry["chance"]
                found[candidate, 2 * order + 1] += entry["any"]
        for column in range(2 * ORDERS):
            found[candidate, column] /= max(starts[candidate + 1] - starts[candidate] - column // 2, 1)
    return found


@compiled
def _uses(grams: Ints, starts: Ints, counted: Ints) -> tuple[Ints, Ints]:
    uses, first_uses = _repeats(grams, starts, counted), np.zeros(len(counted) + 1, np.int32)
    for place in range(len(grams)):
        for order in range(ORDERS):
            after = grams[place, order] + 1
            if after and first_uses[after] <= uses[place, order]:
                first_uses[after] = uses[place, order] + 1
    for number in range(len(counted)):
        first_uses[number + 1] += first_uses[number]
    for place in range(len(grams)):
        for order in range(ORDERS):
            gram = grams[place, order]
            uses[place, order] += ABSENT if gram == ABSENT else first_uses[gram]
    return uses, first_uses


@compiled
def _judges(has: NDArray[np.uint64], shares: Floats, facts: np.uint64) -> float:
    """An n-gram that holds a slot is judged only by the texts that have that fact."""
    total = 0.0
    for sort in range(len(has)):
        total += shares[sort] * (has[sort] & facts == facts)
    return total


@compiled
def _repeats(grams: Ints, starts: Ints, counted: Ints) -> Ints:
    """How often each n-gram has come before in its text."""
    repeats = np.zeros(grams.shape, np.int32)
    for text in range(len(starts) - 1):
        for place in range(starts[text], starts[text + 1]):
            for order in range(ORDERS):
                gram = grams[place, order]
                if gram != ABSENT:
                    repeats[place, order] = counted[gram]
                    counted[gram] += 1
        for place in range(starts[text], starts[text + 1]):
            for order in range(ORDERS):
                counted[max(grams[place, order], 0)] = 0
    return repeats
