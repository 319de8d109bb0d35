"""Trees laid end to end as columns. Row 0 is no node: it is empty, and stands for a missing neighbour."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.batch.keys import join, key
from dnlg.deep_generation.trees import size_class
from dnlg.treebank import Node, Nodes
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Ints, Ragged, opens_run, starts_of

NO_NODE = Node("", "", 0, "")
_BATCH_NODES = 6_000

Item = TypeVar("Item")


class Column:
    """A value for each row. Whatever is derived from one is worked out once for each distinct value."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._distinct = sorted(set(values))
        codes = dict(zip(self._distinct, count()))
        self.codes: Ints = np.fromiter(map(codes.__getitem__, values), np.int64, len(values))
        self._keys: dict[Callable[[Any], str], Ints] = {}

    def keys(self, spell: Callable[[Any], str] = str) -> Ints:
        if spell not in self._keys:
            self._keys[spell] = np.fromiter(map(key, map(spell, self._distinct)), np.int64)
        return self._keys[spell][self.codes]

    def where(self, test: Callable[[Any], object]) -> NDArray[np.bool_]:
        return np.fromiter(map(bool, map(test, self._distinct)), bool)[self.codes]

    def among(self, *values: str) -> NDArray[np.bool_]:
        return self.where(values.__contains__)

    def lists(self, spell: Callable[[Any], Iterable[str]]) -> Ragged:
        """Any number of keys for each row."""
        keys = [[*map(key, spell(value))] for value in self._distinct]
        return Ragged.of(keys, np.int64).extended(self.codes)

    def joined(self, owners: Ints, rows: Ints, repeats: bool = False) -> Ints:
        """For each row of the column, the key of the sorted values of the `rows` that it owns."""
        pairs = owners * len(self._distinct) + self.codes[rows]
        order = pairs.argsort()
        if not repeats:
            order = order[opens_run(pairs[order])]
        return join(Ragged.grouped(owners[order], self.keys()[rows[order]], len(self.codes)))


class Measures(NamedTuple):
    depth: Ints  # 1 for a root
    height: Ints  # 0 for a leaf
    size: Ints  # of the phrase that the row heads
    first: Ints  # that phrase's lowest and highest row
    last: Ints


class Forest:
    def __init__(self, trees: Sequence[Nodes]) -> None:
        self.trees = trees
        self.nodes = nodes = [NO_NODE, *chain.from_iterable(trees)]
        self.rows = np.arange(len(nodes))
        sizes = [*map(len, trees)]
        self.offsets = starts_of(sizes)  # a node's row is its tree's offset plus its position
        self.tree = np.concatenate([[0], np.arange(len(trees)).repeat(sizes)])
        heads = np.array([node.head for node in nodes])
        self.head = np.where(heads, heads + self.offsets[self.tree], 0)
        self.roots = np.flatnonzero(self.head == 0)[1:]
        below = np.flatnonzero(self.head)
        below = below[self.head[below].argsort(kind="stable")]
        self.children = Ragged.grouped(self.head[below], below, len(nodes))
        self.lemma = Column([node.lemma for node in nodes])
        self.upos = Column([node.upos for node in nodes])
        self.tag = Column([node.tag for node in nodes])
        self.feats = Column([node.feats for node in nodes])
        self.relation = Column([node.relation for node in nodes])

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def lower(self) -> Ints:
        """The keys of the lemmas in lower case."""
        return self.lemma.keys(str.lower)

    @cached_property
    def frame(self) -> Ints:
        """The key of the relations under each row."""
        return self.relation.joined(*self.children.pairs(self.rows))

    @cached_property
    def feat_lists(self) -> Ragged:
        """The keys of each row's features. A row with none has the empty one."""
        return self.feats.lists(lambda feats: feats.split("|"))

    @cached_property
    def measures(self) -> Measures:
        measures = np.zeros((len(Measures._fields), len(self)), np.int64)
        _measure(self.head, self.children.starts, self.children.values, measures)
        return Measures(*measures)


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Enough trees at a time to spread the cost of each array operation, and few enough to bound memory."""
    batch, nodes = [], 0
    for item in items:
        batch.append(item)
        if (nodes := nodes + size(item)) >= _BATCH_NODES:
            yield batch
            batch, nodes = [], 0
    if batch:
        yield batch


def size_classes(sizes: Ints) -> Ints:
    return np.array([key(size_class(size)) for size in range(sizes.max(initial=0) + 1)])[sizes]


def waves(levels: Ints) -> list[Ints]:
    """The rows at level 1, those at level 2, and so on. A wave's questions are asked together."""
    order = levels.argsort(kind="stable")
    return np.split(order, np.bincount(levels).cumsum())[1:-1]


@compiled
def _measure(head: Ints, starts: Ints, children: Ints, measures: Ints) -> None:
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
