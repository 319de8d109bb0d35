"""A table's neighbours: the training tables that share its leaves in a forest that predicts their wording.

A random forest as an adaptive nearest-neighbour method is from Lin and Jeon (2006).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.search.neighbours.decision_trees import Trees

ENOUGH = 0.95  # of the weight; the many neighbours that share the rest are not worth their time


@dataclass(frozen=True)
class Forest:
    trees: Trees
    members: NDArray[np.int32]  # the examples in each leaf, leaf after leaf
    sizes: NDArray[np.int32]  # by node: how many
    power: float  # high where the nearest tables have much the same text, and low where writers vary

    @cached_property
    def _starts(self) -> NDArray[np.int64]:
        return np.cumsum(self.sizes, dtype=np.int64) - self.sizes

    def neighbours(self, numbers: NDArray[np.float32], most: int, but: int = -1) -> list[tuple[int, float]]:
        """Examples other than `but`, the nearest first, with weights that add up to 1."""
        leaves = self.trees.leaves(numbers)
        sizes = self.sizes[leaves]
        places = np.repeat(self._starts[leaves] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        found, which = np.unique(self.members[places], return_inverse=True)
        weights = (np.bincount(which, np.repeat(1 / sizes, sizes)) ** self.power * (found != but)).round(9)
        best = np.argsort(-weights, kind="stable")[:most]
        best = best[: np.searchsorted(np.cumsum(weights[best]), ENOUGH * weights[best].sum()) + 1]
        return list(zip(found[best].tolist(), (weights[best] / weights[best].sum()).tolist(), strict=True))
