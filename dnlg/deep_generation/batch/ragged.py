"""Rows of integers that differ in length: each node's dependents, or each question's features.

Unlike those of `dnlg.utils.ragged`, they have 64 bits, as keys need, and are cut and joined in every wave.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from dnlg.utils.compiling import compiled

Ints = NDArray[np.int64]


def starts_of(lengths: Ints | Sequence[int]) -> Ints:
    """Where each of these stretches starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=starts[1:], dtype=np.int64)
    return starts


def opens_run(values: Ints) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it."""
    opens = np.ones(len(values), bool)
    opens[1:] = values[1:] != values[:-1]
    return opens


@dataclass(frozen=True, slots=True)
class Ragged:
    starts: Ints
    values: Ints

    @staticmethod
    def of(rows: Sequence[Sequence[int]]) -> "Ragged":
        return Ragged(starts_of([*map(len, rows)]), np.fromiter(chain.from_iterable(rows), np.int64))

    @staticmethod
    def grouped(owners: Ints, values: Ints, count: int) -> "Ragged":
        """`owners` is ascending, and names the row of each value."""
        return Ragged(starts_of(np.bincount(owners, minlength=count)), values)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __add__(self, more: "Ragged") -> "Ragged":
        """Row by row."""
        return self.extended(np.arange(len(self)), more)

    def lengths(self, rows: Ints) -> Ints:
        return self.starts[rows + 1] - self.starts[rows]

    def pairs(self, rows: Ints, most: int | None = None) -> tuple[Ints, Ints]:
        """The values of these rows, up to `most` of each, after the places in `rows` that they belong to."""
        lengths = self.lengths(rows) if most is None else np.minimum(self.lengths(rows), most)
        places = np.arange(len(rows)).repeat(lengths)
        skipped = self.starts[rows] - starts_of(lengths)[:-1]
        return places, self.values[np.arange(len(places)) + skipped[places]]

    def extended(self, rows: Ints, more: "Ragged | None" = None) -> "Ragged":
        """These rows, each followed by its own of `more`."""
        starts = np.zeros(len(rows) + 1, np.int64)
        more = Ragged(starts.copy(), starts[:0]) if more is None else more
        values = np.empty(self.lengths(rows).sum() + len(more.values), np.int64)
        _splice(self.starts, self.values, rows, more.starts, more.values, starts, values)
        return Ragged(starts, values)

    def tolist(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.starts.tolist())]

    def packed(self) -> list[bytes]:
        """Each row as 32-bit integers."""
        data = self.values.astype("<u4").tobytes()
        return [data[start:end] for start, end in pairwise((4 * self.starts).tolist())]


@compiled
def _splice(
    starts: Ints, values: Ints, rows: Ints, more_starts: Ints, more_values: Ints, new_starts: Ints, new: Ints
) -> None:
    end = 0
    for number in range(len(rows)):
        for at in range(starts[rows[number]], starts[rows[number] + 1]):
            new[end] = values[at]
            end += 1
        for at in range(more_starts[number], more_starts[number + 1]):
            new[end] = more_values[at]
            end += 1
        new_starts[number + 1] = end
