"""The trees found for one shape, in ranked order. Few are ever read, so only those are put into words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.ranking.rank import Batch, Ranker
from dnlg.data_to_text.search.chart.derivations import Hashes, Trees
from dnlg.data_to_text.search.chart.search import Search
from dnlg.utils.ragged import Floats, Ints


@dataclass(frozen=True)
class Hypothesis:
    candidate: Candidate  # with the ranker's score
    derivation: Ints
    tree_score: float


class NBestList:
    def __init__(self, shape: Shape, search: Search, ranker: Ranker, lexicon: Ints) -> None:
        self._shape, self._search, self._ranker, self._lexicon = shape, search, ranker, lexicon
        self._rounds: list[tuple[Trees, Floats]] = []
        self._scores: Floats = np.zeros(0)
        self._read: dict[int, Hypothesis] = {}
        self.hashes: Hashes = np.zeros(0, np.uint64)

    def enter(self, trees: Trees, wholes: Hashes | None = None) -> None:
        """`wholes` are the hashes of those that stand as they are in the corpus."""
        if not len(trees.scores):
            return
        none = np.zeros(len(trees.scores))
        whole = none if wholes is None else none + (trees.hashes[:, None] == wholes).any(1)
        scores = self._ranker.scores(
            self._shape, Batch(trees.tokens, self._lexicon, trees.scores, whole, none)
        )
        self._rounds.append((trees, whole))
        self._scores = np.concatenate([self._scores, scores])
        self.hashes = np.concatenate([self.hashes, trees.hashes])

    def __iter__(self) -> Iterator[Hypothesis]:
        for number in np.argsort(-self._scores, kind="stable").tolist():
            if number not in self._read:
                self._read[number] = self._entrant(number)
            yield self._read[number]

    def _entrant(self, number: int) -> Hypothesis:
        rounds, place = iter(self._rounds), number
        trees, whole = next(rounds)
        while place >= len(whole):
            place -= len(whole)
            trees, whole = next(rounds)
        tokens = self._search.index.tokens(trees.tokens.at(place))
        candidate = Candidate(tokens, float(self._scores[number]), whole=bool(whole[place]))
        return Hypothesis(candidate, trees.derivations.at(place), float(trees.scores[place]))
