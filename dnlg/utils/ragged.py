"""Many lists of integers in two arrays, which compiled loops can read and a file can map."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]


class Ragged(NamedTuple):
    starts: Ints  # one more than there are lists
    values: Ints

    @staticmethod
    def of(lists: Sequence[Sequence[int]]) -> "Ragged":
        starts = np.fromiter(accumulate(map(len, lists), initial=0), np.int32)
        return Ragged(starts, np.fromiter(chain.from_iterable(lists), np.int32))

    def at(self, place: int) -> Ints:
        return self.values[self.starts[place] : self.starts[place + 1]]

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]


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
