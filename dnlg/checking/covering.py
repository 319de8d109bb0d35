"""The greedy cover by which `check` and `examples` choose records."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

_DECIMALS = 9  # of a score, so that a tie is one on any processor

Gaps = tuple[str, ...]  # what the corpus does not show: `season=dry`, or `colour + size`


def cover(
    gaps: Sequence[Gaps],
    times: int = 1,
    shown: Mapping[str, int] | None = None,
    values: Sequence[Sequence[str]] = (),
    taken: Collection[int] = (),
) -> Iterator[tuple[int, Gaps]]:
    """The best row's place and the gaps that it fills, again and again until each is shown `times` times.

    Each row has one vote, shared among its gaps. `shown` counts the texts that there are already, and the
    rows `taken` add to them. A row counts for less, the more of its `values` were chosen before.
    """
    has, names = _matrix(gaps)
    holds, _ = _matrix(values or [()] * len(gaps))
    sizes = np.array([len(each) for each in values] or [0] * len(gaps))
    before = np.array([(shown or {}).get(name, 0) for name in names])
    chosen = np.zeros(len(gaps))
    chosen[list(taken)] = 1
    while names:
        need = np.maximum(times - before - chosen @ has, 0)
        votes = need * ((1 / np.maximum(has @ np.sign(need), 1)) @ has)
        fresh = (1 + holds @ (1 / (1 + chosen @ holds))) / (1 + sizes)
        scores = np.round((has @ votes) * fresh * (1 - chosen), _DECIMALS)
        if not scores[best := int(scores.argmax())]:
            return
        chosen[best] = 1
        wanted = {gap: round(votes[names[gap]], _DECIMALS) for gap in gaps[best] if need[names[gap]]}
        yield best, tuple(sorted(wanted, key=lambda gap: -wanted[gap]))


def _matrix(rows: Sequence[Sequence[str]]) -> tuple[csr_array, dict[str, int]]:
    """Whether each row has each name, and the names' columns."""
    names = {name: place for place, name in enumerate(dict.fromkeys(chain(*rows)))}
    columns = [sorted({names[name] for name in row}) for row in rows]
    starts = np.cumsum([0, *map(len, columns)])
    cells = np.ones(starts[-1]), np.fromiter(chain(*columns), int), starts
    return csr_array(cells, shape=(len(rows), len(names))), names
