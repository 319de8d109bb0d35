"""Rearranging a tree's rows, and the one arrangement that tells nothing of word order."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import count

from dnlg.treebank import Node, Nodes, dependents, top_down


def rearranged(nodes: Nodes, order: Sequence[int]) -> Nodes:
    """The nodes at these positions, renumbered. The dependents of one that is left out go to its head."""
    moved = dict(zip((0, *order), count()))
    found = []
    for old in order:
        node = above = nodes[old - 1]
        while above.head not in moved:
            above = nodes[above.head - 1]
        found.append(node if moved[above.head] == node.head else node.under(moved[above.head]))
    return tuple(found)


def canonical_order(nodes: Nodes) -> list[int]:
    """Positions from the root down, siblings sorted by content: the same however the rows were given."""
    children = dependents(nodes)
    keys = [b""] * len(children)
    for position in reversed(top_down(children)):
        node, below = nodes[position - 1], children[position]
        content = _content(node.lemma, node.upos, node.tag, node.feats, node.relation, node.lin)
        if below:
            below.sort(key=keys.__getitem__)
            content = content.copy()
            content.update(b"".join([keys[child] for child in below]))
        keys[position] = content.digest()
    return top_down(children)


@lru_cache(maxsize=1 << 14)
def _content(*content: str | int) -> blake2b:
    return blake2b(repr(content).encode(), digest_size=16)


def unordered(nodes: Nodes) -> Nodes:
    """All that generation may see of a tree: no order, forms, spacing or correspondences."""
    order = canonical_order(nodes)
    moved = dict(zip((0, *order), count()))
    return tuple(
        Node(node.lemma, node.upos, moved[node.head], node.relation, node.feats, node.tag, "", node.lin)
        for node in [nodes[position - 1] for position in order]
    )


@lru_cache(maxsize=1 << 12)
def size_class(size: int) -> str:
    """Sizes in steps that grow: 1, 2, 3, 4-5, 6-7, 8-11, 12-15, 16-23..."""
    shift = max(size.bit_length() - 2, 0)
    return str(size >> shift << shift)
