"""Dual coordinate descent for a linear SVM with the squared hinge loss (Hsieh et al., 2008).

This is LIBLINEAR's method. scikit-learn copies the matrix into 16 bytes a cell for every binary SVM, whereas
here hundreds of them share one matrix of 6 bytes a cell.
"""

import numpy as np
from numpy.typing import NDArray

from dnlg.compiling import compiled

Floats = NDArray[np.float64]

_TOLERANCE = 0.05
_MOST_PASSES = 100  # bounds the time


@compiled
def squared_norms(starts: NDArray[np.uint64], cells: NDArray[np.int16], norms: Floats) -> None:
    for row in range(len(norms)):
        for at in range(starts[row], starts[row + 1]):
            norms[row] += cells[at] * cells[at]


@compiled
def descend(
    starts: NDArray[np.uint64],
    columns: NDArray[np.uint32],
    cells: NDArray[np.int16],
    norms: Floats,
    signs: Floats,
    costs: Floats,
    weights: NDArray[np.float32],
) -> None:
    """Fit `weights`, which begin as zeros, so that each row's score times its sign is at least 1."""
    duals, rows = np.zeros(len(signs), np.float64), np.arange(len(signs))
    active, ceiling, random = len(rows), np.inf, 1
    for _ in range(_MOST_PASSES):
        for place in range(active):
            random = random * 48271 % 2147483647  # seeded here, so that every platform draws the same
            other = place + (random * (active - place) >> 31)
            rows[place], rows[other] = rows[other], rows[place]
        highest, lowest, kept = -np.inf, np.inf, 0
        for place in range(active):
            row, score = rows[place], np.float32(0)
            for at in range(starts[row], starts[row + 1]):
                score += weights[columns[at]] * np.float32(cells[at])
            ridge = 0.5 / costs[row]
            slope = signs[row] * score - 1 + duals[row] * ridge
            if duals[row] == 0 and slope > ceiling:
                continue  # far on the right side, so it is set aside until the others have settled
            rows[place], rows[kept] = rows[kept], row
            kept += 1
            projected = slope if duals[row] else min(slope, 0.0)
            highest, lowest = max(highest, projected), min(lowest, projected)
            if projected:
                step = max(-slope / (norms[row] + ridge), -duals[row])
                duals[row] += step
                change = np.float32(step * signs[row])
                for at in range(starts[row], starts[row + 1]):
                    weights[columns[at]] += change * np.float32(cells[at])
        if max(highest, 0.0) - min(lowest, 0.0) > _TOLERANCE:
            active, ceiling = kept, highest if highest > 0 else np.inf
        elif active == len(rows):
            break
        else:
            active, ceiling = len(rows), np.inf
