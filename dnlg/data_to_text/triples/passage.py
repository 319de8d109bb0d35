"""What is searched: a passage, and the options for saying its parts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.data_to_text.triples.cut import MOST_TRIPLES
from dnlg.data_to_text.triples.entities import Referent
from dnlg.data_to_text.triples.graph import Triple, walk
from dnlg.data_to_text.triples.phrases import NOBODY, node_of
from dnlg.languages.grammar import TRUTH


@dataclass(frozen=True)
class Passage:
    """A shape: a few triples, with referents in place of their terms."""

    triples: tuple[Triple, ...]
    referents: tuple[Referent, ...]


@dataclass(frozen=True)
class Option:
    """A phrase whose slots are the passage's nodes."""

    site: str
    tokens: Tokens
    anchor: int
    order: tuple[int, ...]  # the places of its triples in the passage, as it says them
    end: int  # the node whose name ends it, if a tail may follow
    share: float  # as a logarithm
    agreement: float
    plain: bool = False
    weight: float = 0.0
    fragment: str = ""  # the id of the learned phrase that it was made from

    @cached_property
    def mask(self) -> int:
        return sum(1 << place for place in self.order)

    @cached_property
    def named(self) -> frozenset[int]:
        return frozenset(node_of(token) for token in self.tokens if is_slot(token))


def with_lists_folded(
    triples: Sequence[Triple], referents: Sequence[Referent]
) -> tuple[list[Triple], list[Referent], dict[int, list[int]]]:
    """The triples in order. In a graph too large for one passage, a list becomes one new node, to stay whole.

    Also returns the referents with those of the new nodes, and each new node's members.
    """
    order, extended, lists = walk(triples), list(referents), {}
    if len(order) <= MOST_TRIPLES:
        return order, extended, {}
    alike: dict[tuple[int, str, int], list[int]] = defaultdict(list)
    for subject, name, value in order:
        alike[subject, name, value if referents[value].form == TRUTH else NOBODY].append(value)
    folded = []
    for (subject, name, _), values in alike.items():
        node = values[0]
        if len(values) > 1:
            node, last = len(extended), referents[values[-1]]
            lists[node] = values
            extended.append(Referent("", last.form, last.features, is_list=True))
        folded.append((subject, name, node))
    return folded, extended, lists


def passages(
    order: Sequence[Triple], referents: Sequence[Referent]
) -> Iterator[tuple[Passage, tuple[int, ...]]]:
    """Runs of nearly equal size, small enough to search; each with the graph's node for each of its own."""
    count = -(-len(order) // MOST_TRIPLES)
    for part in range(count):
        run = order[len(order) * part // count : len(order) * (part + 1) // count]
        nodes = tuple(dict.fromkeys(node for triple in run for node in triple[::2]))
        local = tuple((nodes.index(subject), name, nodes.index(value)) for subject, name, value in run)
        yield Passage(local, tuple(referents[node] for node in nodes)), nodes
