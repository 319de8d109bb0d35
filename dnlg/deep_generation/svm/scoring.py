"""The compiled loop that scores labels."""

import numpy as np
from numpy.typing import NDArray

from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints


@compiled
def score(
    asked: Ints,
    starts: Ints,
    features: Ints,
    bounds: Ints,
    slots: NDArray[np.uint32],
    columns: NDArray[np.uint16],
    values: NDArray[np.float32],
    biases: NDArray[np.float32],
    label_starts: Ints,
    label_parts: Ints,
) -> tuple[Floats, Ints, Ints, Floats]:
    """All labels' scores, where each question's start, its best label, and that one's lead over the next.

    A label's score is minus the loss that the parts' SVMs would take if that label were right.
    """
    score_starts, widest = np.zeros(len(asked) + 1, np.int64), 0
    for question in range(len(asked)):
        own = asked[question]
        score_starts[question + 1] = score_starts[question] + bounds[own + 1, 2] - bounds[own, 2]
        widest = max(widest, bounds[own + 1, 1] - bounds[own, 1])
    scores, margins = np.zeros(score_starts[-1], np.float64), np.zeros(widest, np.float64)
    best, leads = np.zeros(len(asked), np.int64), np.zeros(len(asked), np.float64)
    for question in range(len(asked)):
        own = asked[question]
        parts = bounds[own + 1, 1] - bounds[own, 1]
        for part in range(parts):
            margins[part] = biases[bounds[own, 1] + part]
        times = 1.0
        for at in range(starts[question], starts[question + 1] if parts else 0):
            feature = features[at]
            if at + 1 < starts[question + 1] and features[at + 1] == feature:
                times += 1
                continue
            slot = bounds[own, 0] + (feature * bounds[own, 3] >> 32)
            while slots[slot, 0] < feature:
                slot += 1
            if slots[slot, 0] == feature:
                for cell in range(slots[slot, 1], slots[slot + 1, 1]):
                    margins[columns[cell]] += times * values[cell]
            times = 1.0

        without = 0.0  # the score of a label with no parts; each margin becomes what its part adds to that
        for part in range(parts):
            absent, present = max(1 + margins[part], 0.0), max(1 - margins[part], 0.0)
            without -= absent * absent
            margins[part] = absent * absent - present * present
        first, second, best[question] = -np.inf, -np.inf, -1
        for label in range(bounds[own, 2], bounds[own + 1, 2]):
            total = without
            for at in range(label_starts[label], label_starts[label + 1]):
                total += margins[label_parts[at]]
            scores[score_starts[question] + label - bounds[own, 2]] = total
            if total > first:
                first, second, best[question] = total, first, label
            elif total > second:
                second = total
        leads[question] = first - second
    return scores, score_starts, best, leads
