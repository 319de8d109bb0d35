"""Strings as integers. A key is a string's length and CRC-32, and two keys give the key of both joined.

So a word's attributes are hashed once, and a template is filled with no string being built. A feature is the
CRC alone, which is the same whether it came from a template or from the written string.
"""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from string import Formatter
from zlib import crc32

import numpy as np

from dnlg.deep_generation.batch import loops
from dnlg.deep_generation.batch.ragged import Ints, Ragged, starts_of

Block = tuple[Ints, Ints]  # the row that owns each column of keys, and those keys


def key(text: str) -> int:
    data = text.encode()
    return len(data) << 32 | crc32(data)


def either(condition: np.typing.NDArray[np.bool_], yes: str = "True", no: str = "False") -> Ints:
    return np.where(condition, key(yes), key(no))


def fill(*templates: str, **columns: Ints) -> Ints:
    """A row of keys for each template. Templates are as for `str.format`, with columns of keys as values."""
    given = np.array([*columns.values()], np.int64)
    filled = np.zeros((len(templates), given.shape[1]), np.int64)
    loops.fill(_pieces(templates, tuple(columns)), given, filled)
    return filled


def join(keys: Ragged) -> Ints:
    """The key of each row's strings, with spaces between them."""
    joined = np.zeros(len(keys), np.int64)
    loops.join(keys.starts, keys.values, key(" "), joined)
    return joined


def collect(count: int, blocks: Sequence[Block], repeats: bool = False) -> Ragged:
    """The features of `count` rows. A row has each one once, unless `repeats` are kept."""
    lengths = np.zeros(count, np.int64)
    for owners, keys in blocks:
        lengths += len(keys) * np.bincount(owners, minlength=count)
    starts = starts_of(lengths)
    ends, values = starts.copy(), np.empty(starts[-1], np.int64)
    for owners, keys in blocks:
        loops.scatter(owners, keys, ends, values)
    if not repeats:
        loops.drop_repeats(starts, values)
    return Ragged(starts, values[: starts[-1]])


def written(features: Sequence[Collection[str]]) -> Ragged:
    """Rows of features that were built as strings, being few and dependent on earlier answers."""
    hashes = map(crc32, map(str.encode, chain.from_iterable(features)))
    return Ragged(starts_of([*map(len, features)]), np.fromiter(hashes, np.int64))


@cache
def _pieces(templates: tuple[str, ...], names: tuple[str, ...]) -> Ints:
    pieces = [
        (number, key(literal), names.index(name) if name else -1)
        for number, template in enumerate(templates)
        for literal, name, _, _ in Formatter().parse(template)
    ]
    return np.array(pieces, np.int64)
