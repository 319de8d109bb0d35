"""Orders trees from the leaves up, so that each family sees the edges of the phrases below it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.batch.forest import Forest, waves
from dnlg.deep_generation.linearisation.families import Families
from dnlg.deep_generation.linearisation.fluency import Say, Trigrams, token
from dnlg.deep_generation.linearisation.orders import FORBIDDEN, Candidates, best_orders
from dnlg.deep_generation.linearisation.phrases import settle
from dnlg.deep_generation.linearisation.templates import BITS
from dnlg.deep_generation.svm.examples import Example, Taught
from dnlg.errors import RowError
from dnlg.formats.trees import MAX_DEPENDENTS
from dnlg.treebank import Nodes, dependents, top_down
from dnlg.utils.ragged import Ints

STEP = "order"
WIDEST_EXAMPLE = 40  # an order's features grow with the square of its members


class Order(NamedTuple):
    positions: Sequence[int]
    score: float


class OrderWeights(NamedTuple):
    slots: NDArray[np.uint32]
    values: NDArray[np.float32]


def order_examples(category: str, forest: Forest) -> Iterator[Taught]:
    """Trees in word order give an example for each head. Its label is the members' order."""
    families = Families(forest)
    families.note_edges(forest.rows, _written_edges(forest))
    widths = forest.children.lengths
    heads = np.flatnonzero((widths > 0) & (widths < WIDEST_EXAMPLE))
    described, members = families.describe(heads)
    rows, starts = members.values.tolist(), members.starts.tolist()
    for tree, start, end in zip(forest.tree[heads].tolist(), starts, starts[1:], strict=False):
        own = rows[start : end - 1]
        order = sorted(range(len(own)), key=own.__getitem__)
        yield tree, Example(STEP, category, tuple(map(str, order)), described[start:end].tobytes())


def _written_edges(forest: Forest) -> Ints:
    """A treebank's phrases may have gaps, so their edges are their lowest and highest rows."""
    edges, head = [[row] for row in range(len(forest))], forest.head.tolist()
    for row in (-forest.measures.depth).argsort()[:-1].tolist():
        rows = sorted(edges[head[row]] + edges[row])
        edges[head[row]] = rows if len(rows) < 5 else rows[:2] + rows[-2:]
    return np.array([rows[:2] + rows[-2:] if rows[1:] else [*rows, 0, 0, *rows] for rows in edges])


def check_width(nodes: Nodes) -> None:
    """A chain of conjuncts becomes one family, so a surface tree can be wider than its deep tree."""
    if len(nodes) > MAX_DEPENDENTS:
        for node, below in zip(nodes, dependents(nodes)[1:], strict=True):
            if len(below) > MAX_DEPENDENTS:
                raise RowError(
                    "too_many_dependents",
                    f"{node.lemma!r} would have {len(below)} dependents in the surface tree, "
                    f"and the limit is {MAX_DEPENDENTS}. Split the sentence.",
                )


class Lineariser:
    def __init__(self, weights: OrderWeights, trigrams: Trigrams, say: Say) -> None:
        self._sparse, self._trigrams, self._say = weights, trigrams, say

    @cached_property
    def _weights(self) -> NDArray[np.float32]:
        weights = np.zeros(1 << BITS, np.float32)
        weights[self._sparse.slots] = self._sparse.values
        return weights

    def orders(self, trees: Sequence[Nodes], beam: int) -> list[Iterator[Order]]:
        """For each tree, the best order; then, best first, those that order one family otherwise."""
        forest = Forest(trees)
        families, lemmas = Families(forest), forest.lemma.keys(token).view(np.uint64)
        hints = np.array([node.lin for node in forest.nodes])
        edges, following = np.outer(forest.rows, [1, 0, 0, 1]), np.zeros(len(forest), np.int64)
        scores = np.zeros(len(forest))
        searched: dict[int, tuple[Candidates, int]] = {}  # each head's wave, and its number in that
        for heads in waves(forest.measures.height):
            described, members = families.describe(heads)
            given = hints[members.values]
            given[members.starts[:-1]] = 0
            found = best_orders(described, members.starts, given, self._weights, beam)
            settle(
                members.values,
                members.starts,
                forest.head[heads] == 0,
                found.firsts,
                found.orders.starts,
                found.orders.values,
                found.scores,
                lemmas,
                self._trigrams,
                self._say,
                edges,
                following,
                scores,
            )
            families.note_edges(heads, edges[heads])
            searched |= {head: (found, number) for number, head in enumerate(heads.tolist())}
        totals, after = np.bincount(forest.tree, scores).tolist(), following.tolist()
        return [
            _orders(nodes, offset, Order(_chain(first, after, offset), total), searched)
            for nodes, offset, first, total in zip(
                trees, forest.offsets.tolist(), edges[forest.roots, 0].tolist(), totals, strict=False
            )
        ]


def _chain(row: int, following: Sequence[int], offset: int) -> list[int]:
    positions = []
    while row:
        positions.append(row - offset)
        row = following[row]
    return positions


def _orders(
    nodes: Nodes, offset: int, best: Order, searched: Mapping[int, tuple[Candidates, int]]
) -> Iterator[Order]:
    yield best
    children = dependents(nodes)
    upwards = top_down(children)[::-1]
    chosen = {head: [head] for head in upwards}
    others: list[tuple[float, int, list[int]]] = []
    for head in filter(children.__getitem__, upwards):
        (score, chosen[head]), *rest = _ranked(*searched[offset + head], [head, *children[head]])
        others += [(score - other, head, order) for other, order in rest]
    for loss, changed, order in sorted(others):
        if loss < FORBIDDEN / 2:
            phrases: dict[int, list[int]] = {}
            for head in upwards:
                members = order if head == changed else chosen[head]
                phrases[head] = [word for member in members for word in phrases.get(member, [head])]
            yield Order(phrases[upwards[-1]], best.score - loss)


def _ranked(found: Candidates, family: int, members: list[int]) -> list[tuple[float, list[int]]]:
    """One family's orders with their scores, best first."""
    first, end = found.firsts[family : family + 2]
    orders = found.orders.values[found.orders.starts[first] : found.orders.starts[end]]
    said = np.array(members)[orders].reshape(end - first, -1)
    return sorted(
        zip(found.scores[first:end].tolist(), said.tolist(), strict=True), key=lambda each: -each[0]
    )
