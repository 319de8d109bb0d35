"""What the words outside slots mean: which tables license a word, and which words say a value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.mr.cells import Cell
from dnlg.data_to_text.search.neighbours.decision_trees import Trees
from dnlg.data_to_text.search.neighbours.features import NUMBER, type_of
from dnlg.data_to_text.tokens import Tokens, is_slot, word_of

LICENSED = 0.1  # a word must be at least this share of as likely as it is where it is used
# A word holds of a table if this share of the texts of such tables have it, by how many types of record its
# condition tests. One type alone needs less, since its uses are divided among synonyms. A word that only
# more types together predict is a guess, however sure, and says none of them.
SURE = {1: 1 / 3, 2: 0.8}
UNLIKELY = 0.2  # no condition holds where the word's whole tree gives it less than this
MOST_NUMBERS = 1  # that a condition tests; ranges of several single out the tables of one event
RARE = "*"  # stands for a field's rare and new values, and for its numbers


@dataclass(frozen=True)
class Mentions:
    """How texts treat a value."""

    said: float  # the share of them that say it
    cues: tuple[str, ...] = ()  # words that say it without a slot
    misfits: tuple[str, ...] = ()  # words beside the field's other values but not this one: `-1 in`, `+1 s`


@dataclass(frozen=True)
class Meanings:
    words: tuple[str, ...]  # each has a tree; any other is too rare to use
    typical: tuple[float, ...]  # how likely each is, on average, for the tables whose texts use it
    explained: tuple[str, ...]  # the words that tables predict
    grounded: tuple[str, ...]  # those that they predict well enough to carry a sentence with no value in it
    subjects: dict[str, tuple[str, ...]]  # by grounded word, the topics or types that it speaks of
    habits: dict[str, dict[str, Mentions]]  # by topic and value

    def habit(self, cell: Cell) -> Mentions:
        habits = self.habits.get(cell.topic, {})
        return habits.get(cell.value) or habits.get(RARE) or Mentions(0.0)


@dataclass(frozen=True)
class Licences:
    meanings: Meanings
    trees: Trees
    chances: NDArray[np.float64]  # by node: how often the tree's word is used there

    @cached_property
    def _least(self) -> NDArray[np.float64]:
        return LICENSED * np.array(self.meanings.typical)

    def words(self, numbers: NDArray[np.float32]) -> frozenset[str]:
        """The words that a text for this table may use."""
        allowed = np.flatnonzero(self.chances[self.trees.leaves(numbers)] >= self._least)
        return frozenset(map(self.meanings.words.__getitem__, allowed.tolist()))

    def holding(self, numbers: NDArray[np.float32], conditions: "Conditions") -> frozenset[str]:
        """The words whose condition this table meets."""
        met = compress(self.meanings.words, conditions.met(numbers).tolist())
        return frozenset(met).intersection(self.meanings.grounded)


class Conditions:
    """The simple part of each word's tree, which says what the word means and does not merely predict it."""

    def __init__(self, trees: Trees, chances: NDArray[np.float64], columns: Sequence[str]) -> None:
        types = [type_of(name) for name in columns]

        def is_simple(most: int, tested: frozenset[int]) -> bool:
            numbers = sum(columns[column].startswith(NUMBER) for column in tested)
            return numbers <= MOST_NUMBERS and len({types[column] for column in tested} - {""}) <= most

        self._trees, self._is_likely = trees, chances >= UNLIKELY
        self._parts = [
            (trees.cut(partial(is_simple, most)), chances >= least) for most, least in SURE.items()
        ]

    def met(self, numbers: NDArray[np.float32]) -> NDArray[np.bool_]:
        """For each word, whether this table meets its condition."""
        is_met = np.any([is_sure[trees.leaves(numbers)] for trees, is_sure in self._parts], 0)
        return np.asarray(is_met & self._is_likely[self._trees.leaves(numbers)])


def sides_of(tokens: Tokens, index: int) -> tuple[str, str]:
    """The tokens on either side of a slot, as `misfits` names them. Other slots are all alike."""
    left, right = (tokens[at] if 0 <= at < len(tokens) else "." for at in (index - 1, index + 1))
    return f"-1 {'_' if is_slot(left) else word_of(left)}", f"+1 {'_' if is_slot(right) else word_of(right)}"
