"""Decision trees as plain arrays, all walked at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dnlg.utils.compiling import compiled


@dataclass(frozen=True)
class Trees:
    roots: NDArray[np.int32]
    column: NDArray[np.int32]
    threshold: NDArray[np.float64]
    children: NDArray[np.int32]  # two for each node; a leaf's are itself

    @staticmethod
    def of(fitted: Sequence[Any], columns: Sequence[int]) -> "Trees":
        """Join scikit-learn's `tree_` objects, which were fitted on these columns."""
        roots = np.cumsum([0, *(tree.node_count for tree in fitted)])
        column, threshold, children = [np.zeros(0)], [np.zeros(0)], [np.zeros((0, 2))]
        for root, tree in zip(roots, fitted, strict=False):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
            column.append(np.asarray(columns)[tree.feature.clip(0)])
            threshold.append(tree.threshold)
        return Trees(
            roots[:-1].astype(np.int32),
            np.concatenate(column).astype(np.int32),
            np.concatenate(threshold),
            np.concatenate(children).astype(np.int32),
        )

    def cut(self, allows: Callable[[frozenset[int]], bool]) -> "Trees":
        """Each path cut short before the columns that it has tested are no longer allowed."""
        children = self.children.copy()
        waiting = [(int(root), frozenset[int]()) for root in self.roots]
        while waiting:
            node, tested = waiting.pop()
            tested |= {int(self.column[node])}
            if not allows(tested):
                children[node] = node
            waiting += ((int(child), tested) for child in children[node] if child != node)
        return replace(self, children=children)

    def leaves(self, numbers: NDArray[np.float32]) -> NDArray[np.int32]:
        """The leaf that one table reaches in each tree."""
        return _leaves(self.roots, self.children, self.column, self.threshold, numbers)


@compiled
def _leaves(roots: Any, children: Any, column: Any, threshold: Any, numbers: Any) -> NDArray[np.int32]:
    nodes: NDArray[np.int32] = roots.copy()
    walking, count = np.arange(len(nodes)), len(nodes)
    while count:  # a step in each tree by turns, so that their reads from memory overlap
        left, count = count, 0
        for at in range(left):
            tree = walking[at]
            node = nodes[tree]
            nodes[tree] = children[node, int(numbers[column[node]] > threshold[node])]
            walking[count] = tree
            count += nodes[tree] != node  # a leaf is its own child
    return nodes
