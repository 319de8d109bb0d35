"""Many lists of integers in two arrays, which compiled loops can read and a file can map."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.utils.compiling import compiled

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]

MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, for Fibonacci hashing of integers


class Ragged(NamedTuple):
    starts: Ints  # one more than there are lists
    values: Ints

    @staticmethod
    def of(lists: Sequence[Sequence[int]], width: type = np.int32) -> "Ragged":
        starts: Ints = np.fromiter(accumulate(map(len, lists), initial=0), width)
        return Ragged(starts, np.fromiter(chain.from_iterable(lists), width))

    @staticmethod
    def grouped(owners: Ints, values: Ints, count: int) -> "Ragged":
        """`owners` is ascending, and names the row of each value."""
        return Ragged(starts_of(np.bincount(owners, minlength=count)), values)

    def at(self, row: int) -> Ints:
        return self.values[self.starts[row] : self.starts[row + 1]]

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def beside(self, more: "Ragged") -> "Ragged":
        """Each row, followed by the same row of `more`."""
        return self.extended(np.arange(len(self.starts) - 1), more)

    def pairs(self, rows: Ints, most: int | None = None) -> tuple[Ints, Ints]:
        """The values of these rows, up to `most` of each, after the places in `rows` that they belong to."""
        lengths = self.lengths[rows] if most is None else np.minimum(self.lengths[rows], most)
        places = np.arange(len(rows)).repeat(lengths)
        skipped = self.starts[rows] - starts_of(lengths)[:-1]
        return places, self.values[np.arange(len(places)) + skipped[places]]

    def extended(self, rows: Ints, more: "Ragged | None" = None) -> "Ragged":
        """These rows, each followed by its own of `more`."""
        starts = np.zeros(len(rows) + 1, np.int64)
        more = Ragged(starts.copy(), starts[:0]) if more is None else more
        values = np.empty(self.lengths[rows].sum() + len(more.values), np.int64)
        _splice(self.starts, self.values, rows, more.starts, more.values, starts, values)
        return Ragged(starts, values)

    def tolist(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.starts.tolist())]

    def packed(self) -> list[bytes]:
        """Each row as 32-bit integers."""
        data = self.values.astype("<u4").tobytes()
        return [data[start:end] for start, end in pairwise((4 * self.starts).tolist())]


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


def numbered(lists: pa.ListArray) -> tuple[Ragged, dict[str, int]]:
    """Lists of strings as lists of numbers, and each string's number."""
    encoded = lists.flatten().dictionary_encode()
    numbers = {name: number for number, name in enumerate(encoded.dictionary.to_pylist())}
    return Ragged(as_numpy(lists.offsets).copy(), as_numpy(encoded.indices).copy()), numbers


def as_numpy(numbers: pa.Array) -> NDArray[Any]:
    """A read-only view. `to_numpy` imports pandas if it is there, which takes longer than opening a model."""
    view = np.from_dlpack(numbers)
    view.flags.writeable = False  # an empty one would be writable, and numba would compile its loops again
    return view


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
