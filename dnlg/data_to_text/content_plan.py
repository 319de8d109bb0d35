"""Content planning (the paper's section 3.1): the likeliest order in which to say a set of meaning labels."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import pairwise

import numpy as np

from dnlg.data_to_text.grammar.parsed import Sentence
from dnlg.utils.ragged import Floats

LABELS = "labels"
BIGRAMS = "label_bigrams"

# Equations 1 and 3 give an unseen label or pair no chance, which would make all orders that need one tie.
UNSEEN = 1e-9
# The likeliest order is a travelling-salesman path. This many partial orders keep the search exact for up
# to 8 labels (70 subsets of 4, each with 4 last labels), and polynomial beyond.
WIDTH = 280


def label_events(text: Sequence[Sentence]) -> Iterator[tuple[str, str]]:
    return plan_events([node.label for sentence in text for node in sentence if node.label])


def plan_events(labels: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each label of a text, and each pair of labels with no other between them."""
    for label in labels:
        yield LABELS, label
    for pair in pairwise(labels):
        yield BIGRAMS, json.dumps(pair, ensure_ascii=False)


class ContentPlanner:
    """A first-order Markov model of label sequences."""

    def __init__(self, labels: Mapping[str, int], bigrams: Mapping[str, int]) -> None:
        self._labels = labels
        self._total = sum(labels.values())
        self._bigrams = {tuple(json.loads(key)): count for key, count in bigrams.items()}
        self._followed: Counter[str] = Counter()
        for (previous, _), count in self._bigrams.items():
            self._followed[previous] += count

    def probability(self, label: str) -> float:
        """Equation 1."""
        return self._labels.get(label, 0) / (self._total or 1)

    def transition(self, previous: str, label: str) -> float:
        """Equation 3."""
        return self._bigrams.get((previous, label), 0) / (self._followed[previous] or 1)

    def transitions(self) -> tuple[dict[str, int], Floats]:
        """The labels' numbers, and equation 3 for each pair. The last number is for unseen labels."""
        numbers = {label: n for n, label in enumerate(sorted({u for pair in self._bigrams for u in pair}))}
        table = np.zeros((len(numbers) + 1,) * 2)
        for previous, label in self._bigrams:
            table[numbers[previous], numbers[label]] = self.transition(previous, label)
        return numbers, table

    def plan(self, labels: Iterable[str]) -> tuple[str, ...]:
        """The order of the labels that maximises equation 2."""
        names = sorted(set(labels))
        steps = [[_cost(self.transition(previous, label)) for label in names] for previous in names]
        starts = [_cost(self.probability(label)) for label in names]
        paths: list[tuple[float, tuple[int, ...], int]] = [(0.0, (), 0)]  # cost, order, bit set of the order
        for _ in names:
            # Of two orders of the same labels with the same last one, only the likelier can win.
            best: dict[tuple[int, int], tuple[float, tuple[int, ...], int]] = {}
            for cost, order, used in paths:
                for i, step in enumerate(steps[order[-1]] if order else starts):
                    if not used >> i & 1:
                        path = (cost + step, (*order, i), used | 1 << i)
                        key = (path[2], i)
                        if key not in best or path < best[key]:
                            best[key] = path
            paths = nsmallest(WIDTH, best.values())
        return tuple(names[i] for i in paths[0][1])


def _cost(probability: float) -> float:
    return -math.log(probability or UNSEEN)
