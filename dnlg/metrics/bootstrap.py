"""Percentile bootstrap intervals (for BLEU, Koehn, 2004), from the counts of the units resampled."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

RESAMPLES = 1000
SIGNATURE = f"ci:95,bootstrap-{RESAMPLES}"
_SEED = 0


def intervals(
    units: Mapping[str, Mapping[str, int]], scores: Callable[[dict[str, int]], Mapping[str, float | int]]
) -> dict[str, list[float]]:
    """The middle 95% of each score that is not a count. Units are taken in the order of their names."""
    if not units:
        return {}
    names = sorted({name for counts in units.values() for name in counts})
    # Whole numbers in doubles sum exactly, in any order.
    table = np.array([[units[unit].get(name, 0) for name in names] for unit in sorted(units)], np.float64)
    random = np.random.default_rng(_SEED)
    found: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(RESAMPLES):
        draws = np.bincount(random.integers(len(units), size=len(units)), minlength=len(units))
        sums = np.einsum("u,un->n", draws.astype(np.float64), table).tolist()
        for name, value in scores({name: int(n) for name, n in zip(names, sums, strict=True) if n}).items():
            if isinstance(value, float):
                found[name].append(value)
    return {name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in found.items()}
