"""The compiled loops behind `keys`, `ragged` and `forest`."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dnlg.compiling import compiled

Ints = NDArray[np.int64]
_CRC = 0xFFFFFFFF
_STRIDE = 32  # bytes that one look-up moves a CRC past
_SEEN = 1024


def _shifts() -> NDArray[np.uint32]:
    """What each of a CRC's four bytes becomes when so many more bytes follow. A CRC is linear."""
    step = np.array([crc32(b"\0", byte) ^ crc32(b"\0") for byte in range(256)])
    tables = [np.arange(256) << np.arange(0, 32, 8)[:, None]]
    for _ in range(_STRIDE):
        tables.append(step[tables[-1] & 255] ^ (tables[-1] >> 8))
    return np.array(tables, np.uint32)


SHIFTS = _shifts()


@compiled
def _append(left: int, right: int) -> int:
    crc, rest = left & _CRC, right >> 32
    while rest:
        by = min(rest, _STRIDE)
        low = SHIFTS[by, 0, crc & 255] ^ SHIFTS[by, 1, crc >> 8 & 255]
        crc = int(np.int64(low ^ SHIFTS[by, 2, crc >> 16 & 255] ^ SHIFTS[by, 3, crc >> 24]))
        rest -= by
    return (right ^ crc) + (left & ~_CRC)


@compiled
def fill(pieces: Ints, columns: Ints, filled: Ints) -> None:
    """Each piece adds a literal's key, and then a column unless that is -1, to one template's keys."""
    for piece in range(len(pieces)):
        template, literal, column = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        for row in range(filled.shape[1]):
            key = _append(filled[template, row], literal) if filled[template, row] else literal
            filled[template, row] = _append(key, columns[column, row]) if column >= 0 else key


@compiled
def join(starts: Ints, keys: Ints, separator: int, joined: Ints) -> None:
    for row in range(len(joined)):
        for at in range(starts[row], starts[row + 1]):
            joined[row] = _append(_append(joined[row], separator), keys[at]) if at > starts[row] else keys[at]


@compiled
def scatter(owners: Ints, keys: Ints, ends: Ints, values: Ints) -> None:
    """Add each column of `keys` to the end of its owner's row, as features."""
    for column in range(len(owners)):
        for template in range(len(keys)):
            values[ends[owners[column]] + template] = keys[template, column] & _CRC
        ends[owners[column]] += len(keys)


@compiled
def drop_repeats(starts: Ints, values: Ints) -> None:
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


@compiled
def splice(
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


@compiled
def measure(head: Ints, starts: Ints, children: Ints, measures: Ints) -> None:
    """Each row's depth and height, and its phrase's size, first row and last row."""
    depth, height, size, first, last = measures[0], measures[1], measures[2], measures[3], measures[4]
    downwards, count = np.zeros(len(head), np.int64), 0
    for row in range(1, len(head)):
        size[row], first[row], last[row] = 1, row, row
        if not head[row]:
            downwards[count] = row
            count += 1
    for number in range(len(head) - 1):
        row = downwards[number]
        depth[row] = depth[head[row]] + 1
        for at in range(starts[row], starts[row + 1]):
            downwards[count] = children[at]
            count += 1
    for number in range(len(head) - 2, -1, -1):
        row = downwards[number]
        above = head[row]
        if above:
            height[above] = max(height[above], height[row] + 1)
            size[above] += size[row]
            first[above] = min(first[above], first[row])
            last[above] = max(last[above], last[row])
