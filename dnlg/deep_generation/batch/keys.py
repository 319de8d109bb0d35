"""Strings as integers. A key is a string's length and CRC-32, and two keys give the key of both joined.

So a word's attributes are hashed once, and a template is filled with no string being built. A feature is the
CRC alone, which is the same whether it came from a template or from the written string.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain
from string import Formatter
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Ints, Ragged, starts_of

Block = tuple[Ints, Ints]  # the row that owns each column of keys, and those keys

_CRC = 0xFFFFFFFF
_STRIDE = 32  # bytes that one look-up moves a CRC past
_SEEN = 1024  # buckets that tell a row's new features from those that it may have


def key(text: str) -> int:
    data = text.encode()
    return len(data) << 32 | crc32(data)


def either(condition: NDArray[np.bool_], yes: str = "True", no: str = "False") -> Ints:
    return np.where(condition, key(yes), key(no))


def fill(*templates: str, **columns: Ints) -> Ints:
    """A row of keys for each template. Templates are as for `str.format`, with columns of keys as values."""
    given = np.array([*columns.values()], np.int64)
    filled = np.zeros((len(templates), given.shape[1]), np.int64)
    _fill(_pieces(templates, tuple(columns)), given, filled)
    return filled


def join(keys: Ragged) -> Ints:
    """The key of each row's strings, with spaces between them."""
    joined = np.zeros(len(keys.starts) - 1, np.int64)
    _join(keys.starts, keys.values, key(" "), joined)
    return joined


def collect(count: int, blocks: Sequence[Block], repeats: bool = False) -> Ragged:
    """The features of `count` rows. A row has each one once, unless `repeats` are kept."""
    lengths = np.zeros(count, np.int64)
    for owners, keys in blocks:
        lengths += len(keys) * np.bincount(owners, minlength=count)
    starts = starts_of(lengths)
    ends, values = starts.copy(), np.empty(starts[-1], np.int64)
    for owners, keys in blocks:
        _scatter(owners, keys, ends, values)
    if not repeats:
        _drop_repeats(starts, values)
    return Ragged(starts, values[: starts[-1]])


def written(features: Sequence[Collection[str]]) -> Ragged:
    """Rows of features that were built as strings, being few and dependent on earlier answers."""
    return Ragged(starts_of([*map(len, features)]), hashed(chain.from_iterable(features)))


def hashed(features: Iterable[str]) -> Ints:
    return np.fromiter(map(crc32, map(str.encode, features)), np.int64)


@cache
def _pieces(templates: tuple[str, ...], names: tuple[str, ...]) -> Ints:
    pieces = [
        (number, key(literal), names.index(name) if name else -1)
        for number, template in enumerate(templates)
        for literal, name, _, _ in Formatter().parse(template)
    ]
    return np.array(pieces, np.int64)


def _shifts() -> NDArray[np.uint32]:
    """What each of a CRC's four bytes becomes when so many more bytes follow. A CRC is linear."""
    step = np.array([crc32(b"\0", byte) ^ crc32(b"\0") for byte in range(256)])
    tables = [np.arange(256) << np.arange(0, 32, 8)[:, None]]
    for _ in range(_STRIDE):
        tables.append(step[tables[-1] & 255] ^ (tables[-1] >> 8))
    return np.array(tables, np.uint32)


_SHIFTS = _shifts()


@compiled
def _append(left: int, right: int) -> int:
    crc, rest = left & _CRC, right >> 32
    while rest:
        by = min(rest, _STRIDE)
        low = _SHIFTS[by, 0, crc & 255] ^ _SHIFTS[by, 1, crc >> 8 & 255]
        crc = int(np.int64(low ^ _SHIFTS[by, 2, crc >> 16 & 255] ^ _SHIFTS[by, 3, crc >> 24]))
        rest -= by
    return (right ^ crc) + (left & ~_CRC)


@compiled
def _fill(pieces: Ints, columns: Ints, filled: Ints) -> None:
    """Each piece adds a literal's key, and then a column unless that is -1, to one template's keys."""
    for piece in range(len(pieces)):
        template, literal, column = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        for row in range(filled.shape[1]):
            key = _append(filled[template, row], literal) if filled[template, row] else literal
            filled[template, row] = _append(key, columns[column, row]) if column >= 0 else key


@compiled
def _join(starts: Ints, keys: Ints, separator: int, joined: Ints) -> None:
    for row in range(len(joined)):
        for at in range(starts[row], starts[row + 1]):
            joined[row] = _append(_append(joined[row], separator), keys[at]) if at > starts[row] else keys[at]


@compiled
def _scatter(owners: Ints, keys: Ints, ends: Ints, values: Ints) -> None:
    """Add each column of `keys` to the end of its owner's row, as features."""
    for column in range(len(owners)):
        for template in range(len(keys)):
            values[ends[owners[column]] + template] = keys[template, column] & _CRC
        ends[owners[column]] += len(keys)


@compiled
def _drop_repeats(starts: Ints, values: Ints) -> None:
    """Close up the rows in place."""
    seen_in = np.zeros(_SEEN, np.int64)  # spares most values the search
    start = end = 0
    for row in range(1, len(starts)):
        for at in range(start, starts[row]):
            value, earlier = values[at], end
            if seen_in[value % _SEEN] == row:
                earlier = starts[row - 1]
                while earlier < end and values[earlier] != value:
                    earlier += 1
            if earlier == end:
                seen_in[value % _SEEN], values[end] = row, value
                end += 1
        start, starts[row] = starts[row], end
