"""Names a hypernode's governor by the way to it through the deep tree, so that it can be a class label.

Mostly the way is one step up. It leads down or aside where the trees disagree on what the head is: a deep
preposition governs its noun, and in UD depends on it.
"""

from collections.abc import Sequence

from dnlg.treebank import Nodes

_UP, _FIRST = "^", "first"


def first_conjunct(deep: Nodes, position: int) -> int:
    """Where the chain of coordination that `position` hangs in begins; itself if it is in none."""
    while True:
        node = deep[position - 1]
        if node.head and node.relation in ("COORD", "LIST"):
            position = node.head
        elif node.head and node.relation == "II" and deep[node.head - 1].relation == "COORD":
            position = deep[node.head - 1].head or node.head
        else:
            return position


def path_between(deep: Nodes, children: Sequence[Sequence[int]], start: int, end: int) -> str:
    if end == deep[start - 1].head and end != first_conjunct(deep, start):
        return _UP
    ancestors = [start]
    while ancestors[-1]:
        ancestors.append(deep[ancestors[-1] - 1].head)
    down: list[str] = []
    while end not in ancestors:
        node = deep[end - 1]
        rivals = [each for each in children[node.head] if each not in ancestors and each != end]
        alone = all(deep[each - 1].relation != node.relation for each in rivals)
        down.insert(0, node.relation if alone else f"{node.relation}/{node.upos}")
        end = node.head
    ups = ancestors.index(end)
    chained = ups > 0 and end == first_conjunct(deep, start)  # a chain may be any length
    return "\t".join([_FIRST if chained else _UP * ups, *down])


def follow(deep: Nodes, children: Sequence[Sequence[int]], start: int, path: str) -> int | None:
    """Where `path` leads: a position, 0 for above the root, or None if this tree has no such way."""
    if path == _UP:
        return deep[start - 1].head
    up, *down = path.split("\t")
    passed = [start]
    if up == _FIRST:
        first = first_conjunct(deep, start)
        while passed[-1] != first:
            passed.append(deep[passed[-1] - 1].head)
    else:
        for _ in up:
            if not passed[-1]:
                return None
            passed.append(deep[passed[-1] - 1].head)
    here = passed[-1]
    for step in down:
        named = (
            child
            for child in children[here]
            if child not in passed
            and step in (deep[child - 1].relation, f"{deep[child - 1].relation}/{deep[child - 1].upos}")
        )
        if not (here := next(named, 0)):
            return None
    return None if here == start else here
