"""A trigram model of lemmas, which settles the orders that the SVM leaves close, as a hash table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.batch.keys import key
from dnlg.deep_generation.levels import DEEP, SURFACE
from dnlg.deep_generation.svm.weights import spread
from dnlg.lm.counting import Ngram, ngrams
from dnlg.lm.kneser_ney import smooth
from dnlg.lm.vocabulary import BEGIN, END, UNKNOWN, escape
from dnlg.treebank import Nodes
from dnlg.utils.ragged import MIXER

TABLE = "n-grams"
_ORDER = 3


class Trigrams(NamedTuple):
    constants: NDArray[np.uint64]  # the keys of the three markers, the hash's multiplier, the table's width
    ngrams: NDArray[np.uint64]
    logs: NDArray[np.float32]  # of each one's probability, and of its backoff


class Say(NamedTuple):
    """How much the trigrams count. Set on dev sets, as the SVM would overrate its own sentences."""

    weight: float
    within: float  # of a family's best score; other orders are left as they are


SAYS = {DEEP: Say(0.05, 0.6), SURFACE: Say(0.025, 0.4)}


def token(lemma: str) -> str:
    return escape(lemma.lower())


def count_ngrams(nodes: Nodes) -> Iterator[tuple[str, ...]]:
    return ((TABLE, *ngram) for ngram in ngrams([node.lemma.lower() for node in nodes], _ORDER))


def trigrams_of(counts: Mapping[tuple[str, ...], int]) -> Trigrams:
    model = smooth({event[1:]: count for event, count in counts.items() if event[0] == TABLE}, _ORDER)
    listed = [(BEGIN,), *model.probability]
    hashes, chosen = np.unique(_hashes(listed), return_index=True)
    places, width, size = spread((hashes >> np.uint64(32)).astype(np.int64))
    table, logs = np.full(size, np.iinfo(np.uint64).max, np.uint64), np.zeros((size, 2), np.float32)
    table[places] = hashes
    for column, values in enumerate((model.probability, model.backoff)):
        logs[places, column] = np.log(np.fromiter((values.get(ngram, 1) for ngram in listed), float))[chosen]
    return Trigrams(np.array([*map(key, (BEGIN, END, UNKNOWN)), MIXER, width], np.uint64), table, logs)


def _hashes(listed: Sequence[Ngram]) -> NDArray[np.uint64]:
    """From the last word backwards, as a look-up goes."""
    hashes = np.zeros(len(listed), np.uint64)
    for back in range(1, _ORDER + 1):
        words = np.fromiter((key(ngram[-back]) if len(ngram) >= back else 0 for ngram in listed), np.uint64)
        hashes = np.where(words, (hashes + words) * MIXER, hashes)
    return hashes
