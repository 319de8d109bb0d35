"""A table as numbers, for the trees that learn what its text says."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.mr.cells import Cell, is_range, topic_of

MOST_COLUMNS = 700  # which bounds the time that fitting the trees takes
COMPARED = 6  # cells of one record, one topic or one value that are compared with each other

# Each feature's name starts with its sort.
HAS, VALUE, NUMBER = "has ", "value ", "number "
FIRST, LAST = f"{HAS}first ", f"{HAS}last "

Features = dict[str, float]


def features_of(table: Mapping[str, Cell]) -> Features:
    """Which cells it has, their values, and how they compare."""
    features: Features = {}
    rivals: dict[object, list[tuple[str, float]]] = defaultdict(list)
    sharing: dict[str, list[str]] = defaultdict(list)
    for label, cell in table.items():
        if cell.part:
            continue
        features[HAS + cell.kind] = features[HAS + cell.topic] = features[HAS + label] = 1
        if cell.number is None:
            features[f"{VALUE}{cell.topic}={cell.value}"] = 1
            if not is_range(cell.value):
                sharing[cell.value].append(label)
        else:
            features[NUMBER + label] = cell.number
            rivals[cell.group].append((label, cell.number))
            rivals[cell.topic].append((label, cell.number))
    for numbers in rivals.values():
        for (one, first), (other, second) in combinations(sorted(numbers)[:COMPARED], 2):
            features[f"{NUMBER}{one} - {other}"] = first - second
    for labels in sharing.values():
        for one, other in combinations(sorted(labels)[:COMPARED], 2):
            if table[one].topic != table[other].topic:
                features[f"{HAS}{one} = {other}"] = 1
    if cells := list(table.values()):
        features[FIRST + cells[0].kind] = features[LAST + cells[-1].kind] = 1
    return features


def subject_of(name: str) -> str:
    """The topic or type that a feature is about."""
    return topic_of(name.partition(" ")[2]).partition("=")[0]


def type_of(name: str) -> str:
    """The first word of the type that a feature is about; none if it is about the order of the records."""
    return "" if name.startswith((FIRST, LAST)) else subject_of(name).partition(" ")[0]


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    absent: tuple[float, ...]  # what stands for a missing cell: a number below all that were seen

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def matrix(self, rows: Sequence[Features]) -> NDArray[np.float32]:
        matrix = np.tile(np.array(self.absent, np.float32), (len(rows), 1))
        for numbers, features in zip(matrix, rows, strict=True):
            known = [name for name in features if name in self._places]
            numbers[[self._places[name] for name in known]] = [features[name] for name in known]
        return matrix


def learn_columns(rows: Iterable[Features]) -> Columns:
    """The commonest features, without those that only repeat another."""
    cases: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, features in enumerate(rows):
        for name, value in features.items():
            cases[name].append((number, value))
    distinct = {tuple(cases[name]): name for name in sorted(cases, reverse=True) if len(cases[name]) > 1}
    counts = Counter({name: len(cases[name]) for name in sorted(distinct.values())})
    names = sorted(name for name, _ in counts.most_common(MOST_COLUMNS)) or [HAS]
    return Columns(tuple(names), tuple(min((v for _, v in cases[name]), default=1) - 1.0 for name in names))
