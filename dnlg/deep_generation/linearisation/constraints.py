"""The compiled loops that make the ordering SVM's constraints, each from two orders."""

import numpy as np
from numpy.typing import NDArray

from dnlg.utils.compiling import compiled

Slots = NDArray[np.int32]


@compiled
def subtract(right: Slots, rivals: Slots, starts: Slots, columns: Slots, cells: NDArray[np.int16]) -> None:
    """Fill in a sparse row for each pair of rows: how many more times the first has each slot."""
    size = 8
    while size < 4 * right.shape[1]:
        size *= 2
    places = np.zeros(size, np.int32)  # a hash table of where in `columns` each slot of the row is, from 1
    end = 0
    for row in range(len(right)):
        for entry in range(size):
            places[entry] = 0
        start = end
        for at in range(right.shape[1]):
            if right[row, at] == rivals[row, at]:
                continue
            for sign in range(1, -2, -2):
                slot = right[row, at] if sign > 0 else rivals[row, at]
                entry = slot & (size - 1)
                while places[entry] and columns[places[entry] - 1] != slot:
                    entry = (entry + 1) & (size - 1)
                if not places[entry]:
                    columns[end], cells[end], places[entry] = slot, 0, end + 1
                    end += 1
                cells[places[entry] - 1] += sign
        kept = start
        for at in range(start, end):
            columns[kept], cells[kept] = columns[at], cells[at]
            kept += cells[at] != 0
        starts[row + 1] = end = kept


@compiled
def renumber(slots: Slots, numbers: Slots, columns: Slots) -> None:
    """Number the slots from 1 as they are met, so that the common ones lie together in the cache."""
    used = 0
    for at in range(len(slots)):
        if not numbers[slots[at]]:
            used += 1
            numbers[slots[at]] = used
        columns[at] = numbers[slots[at]]
