"""Any record's labels as a graph, and the patterns by which parts of two graphs are found to be alike."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from dnlg.data_to_text.mr.labels import Label

Triple = tuple[int, str, int]  # the subject's number, the property, and the object's number
Pattern = tuple[Triple, ...]
Said = tuple[str, str, str]  # a triple by its labels' names. In a row or an act, the first is empty


UNNAMED = Label("", "", "", "")  # the subject of a record that has no field for it


@dataclass(frozen=True)
class Graph:
    """A row is a star round its subject."""

    labels: tuple[Label, ...]
    triples: tuple[Triple, ...]


def graph_of(labels: Sequence[Label], subject: str) -> Graph:
    """`subject` is the field that a row is about."""
    numbers = {label.name: number for number, label in enumerate(labels)}
    if any(label.entity for label in labels):
        edges = ((owner, name, u.name) for u in labels for owner, name in u.owners if owner in numbers)
        return Graph(tuple(labels), tuple((numbers[s], name, numbers[o]) for s, name, o in edges))
    hubs = {u.group: numbers[u.name] for u in reversed(labels) if u.field == subject and not u.worded}
    triples = tuple(
        (hubs.get(label.group, len(labels)), label.field, number)
        for number, label in enumerate(labels)
        if number != hubs.get(label.group)
    )
    is_unnamed = not hubs or any(start == len(labels) for start, _, _ in triples)
    return Graph((*labels, UNNAMED) if is_unnamed else tuple(labels), triples)


def subject_of(labels: Sequence[Label], subject: str) -> Label | None:
    """What the labels are mainly about, if one of them names it."""
    if not any(label.entity for label in labels):
        return next((u for u in labels if u.field == subject and not (u.worded or u.group)), None)
    triples = graph_of(labels, subject).triples
    return labels[roots(triples)[0] if triples else 0]


def facts_of(labels: Sequence[Label], subject: str) -> list[Said]:
    named = subject_of(labels, subject)
    own = [("", label.field, label.name) for label in labels if not label.entity and label is not named]
    return [(owner, name, label.name) for label in labels for owner, name in label.owners] + own


def without_facts(labels: Sequence[Label], facts: Collection[Said], subject: str) -> tuple[Label, ...]:
    """A row keeps its subject. A graph keeps the nodes that still have a triple."""
    if not any(label.entity for label in labels):
        named = subject_of(labels, subject)
        return tuple(u for u in labels if u is named or ("", u.field, u.name) not in facts)
    left = [replace(u, owners=tuple(o for o in u.owners if (*o, u.name) not in facts)) for u in labels]
    owners = {owner for label in left for owner, _ in label.owners}
    return tuple(label for label in left if label.owners or label.name in owners)


def typed(triples: Iterable[Triple], sorts: Sequence[str] | Mapping[int, str]) -> list[Triple]:
    """Each property with the `Label.sort` of its object, since those have wording of their own."""
    return [(s, f"{name}\t{sorts[o]}" if sorts[o] else name, o) for s, name, o in triples]


def untyped(name: str) -> str:
    return name.partition("\t")[0]


@lru_cache(maxsize=1 << 16)
def pattern_of(triples: tuple[Triple, ...]) -> tuple[Pattern, tuple[int, ...]]:
    """Renumber nodes by their roles. Also returns each role's node; equal roles keep their order."""
    links: dict[int, list[tuple[bool, str, int]]] = defaultdict(list)
    for subject, name, value in triples:
        links[subject].append((False, name, value))
        links[value].append((True, name, subject))
    own = {node: sorted(link[:2] for link in found) for node, found in links.items()}
    nodes = sorted(
        links, key=lambda n: sorted((inward, name, own[other]) for inward, name, other in links[n])
    )
    return tuple(sorted((nodes.index(s), name, nodes.index(o)) for s, name, o in triples)), tuple(nodes)


def nodes_of(triples: Iterable[Triple]) -> set[int]:
    return {node for subject, _, value in triples for node in (subject, value)}


def is_connected(triples: Sequence[Triple]) -> bool:
    reached, size = {triples[0][0]}, 0
    while size < len(reached):
        size = len(reached)
        reached |= nodes_of(t for t in triples if t[0] in reached or t[2] in reached)
    return reached == nodes_of(triples)


def roots(triples: Sequence[Triple]) -> list[int]:
    """The subjects, led by those that are no object and have most to be said of them."""
    objects = {value for _, _, value in triples}
    sizes: dict[int, int] = defaultdict(int)
    for subject, _, _ in triples:
        sizes[subject] += 1
    return sorted(sizes, key=lambda node: (node in objects, -sizes[node]))


def walk(triples: Sequence[Triple]) -> list[Triple]:
    """Each subject's triples together, a repeated property's side by side, and then those of its objects."""
    own: dict[int, dict[str, list[Triple]]] = defaultdict(lambda: defaultdict(list))
    for triple in triples:
        own[triple[0]][triple[1]].append(triple)
    order: list[Triple] = []
    waiting = roots(triples)[::-1]
    while waiting:
        found = [triple for alike in own.pop(waiting.pop(), {}).values() for triple in alike]
        order += found
        waiting += [value for _, _, value in reversed(found)]
    return order


def features(graph: Graph) -> list[frozenset[str]]:
    """For each node, the properties that it has (`>`) and is the object of (`<`)."""
    found: list[set[str]] = [set() for _ in graph.labels]
    for subject, name, value in graph.triples:
        found[subject].add(f">{name}")
        found[value].add(f"<{name}")
    return [frozenset(own) for own in found]
