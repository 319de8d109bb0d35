"""Fitted classifiers at work, on many questions at once or on one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.batch.keys import hashed
from dnlg.deep_generation.svm.examples import POOLED, Label, Questions
from dnlg.deep_generation.svm.scoring import score
from dnlg.deep_generation.svm.weights import Tables
from dnlg.utils.ragged import Ints, Ragged

Listing = Sequence[tuple[str, str, Sequence[Label]]]  # each classifier's step, category and labels


@dataclass(slots=True)
class Answers:
    best: Sequence[Label | None]  # None if the corpus had no example for this step
    leads: NDArray[np.float64]  # of the best label's score over the next
    _labels: Sequence[Sequence[Label]]
    _scores: NDArray[np.float64]
    _starts: Ints

    def ranked(self, question: int) -> Iterator[tuple[float, Label]]:
        """Its labels with their scores, best first."""
        scores = self._scores[self._starts[question] : self._starts[question + 1]]
        order = (-scores).argsort(kind="stable")
        return zip(
            scores[order].tolist(), map(self._labels[question].__getitem__, order.tolist()), strict=True
        )

    def first(self, question: int, fits: Callable[[Label], object]) -> Label | None:
        """The best label that fits. Mostly that is the best of all, and nothing needs sorting."""
        best = self.best[question]
        if best is None or fits(best):
            return best
        return next((label for _, label in self.ranked(question) if fits(label)), None)


class Classifiers:
    """All of a model's classifiers. A step's pooled one answers for a category that training never met."""

    def __init__(self, listing: Listing, tables: Tables) -> None:
        self._numbers = {(step, category): number for number, (step, category, _) in enumerate(listing)}
        self._labels = [*(labels for _, _, labels in listing), ()]
        self._all_labels = [*chain.from_iterable(self._labels), None]
        self._tables = tables

    def answer(self, questions: Questions) -> Answers:
        step, categories, features = questions
        pooled = self._numbers.get((step, POOLED), len(self._labels) - 1)
        asked = [self._numbers.get((step, category), pooled) for category in categories]
        scores, starts, best, leads = score(
            np.array(asked, np.int64), features.starts, features.values, *self._tables
        )
        labels = [self._labels[number] for number in asked]
        return Answers([self._all_labels[label] for label in best.tolist()], leads, labels, scores, starts)

    def ask(self, step: str, category: str, features: Sequence[str]) -> Answers:
        """One question, whose features are written out."""
        row = Ragged(np.array((0, len(features))), hashed(features))
        return self.answer(Questions(step, [category], row))

    def best(self, step: str, category: str, features: Sequence[str]) -> Label | None:
        return self.ask(step, category, features).best[0]

    def knows(self, step: str, category: str) -> bool:
        return (step, category) in self._numbers
