"""Numbers the distinct combinations of several columns of codes."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa

from dnlg.formats.records.columnar import Ints

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Groups:
    of: Ints  # for each row, its group
    examples: Ints  # for each group, one of its rows


@dataclass(frozen=True)
class Coded(Generic[T]):
    distinct: list[T]
    codes: Ints

    def at(self, rows: Ints) -> list[T]:
        return [self.distinct[code] for code in self.codes[rows].tolist()]


def coded(items: Iterable[T], rows: Ints) -> Coded[T]:
    """`rows` are positions among the items."""
    numbers: dict[T, int] = {}
    codes = np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int32)
    return Coded(list(numbers), codes[rows])


def group(columns: Iterable[Ints], count: int) -> Groups:
    key, size = np.zeros(count, np.int64), 1
    for codes in columns:
        if (choices := int(codes.max(initial=0)) + 1) > 1:
            if size * choices >= 1 << 63:
                key, size = _numbered(key, size).astype(np.int64), count
            key *= choices
            key += codes
            size *= choices
    groups = _numbered(key, size)
    examples = np.empty(groups.max(initial=-1) + 1, np.int64)
    examples[groups] = np.arange(count)
    return Groups(groups, examples)


def _numbered(keys: Ints, size: int) -> Ints:
    """Keys are below `size`. Where they are few, a table of them all is quicker than hashing."""
    if size <= 4 * len(keys):
        is_used = np.zeros(size, np.bool_)
        is_used[keys] = True
        return (is_used.cumsum(dtype=np.int32) - 1).take(keys)
    numbers: Ints = pa.array(keys).dictionary_encode().indices.to_numpy()
    return numbers
