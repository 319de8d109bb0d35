"""What is searched: a passage, and the options for saying its parts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from dnlg.data_to_text.grammar.roles import NOBODY, node_of
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.graph import UNNAMED, Triple, walk
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.referring.referents import Referent
from dnlg.data_to_text.tokens import Tokens


@dataclass(frozen=True)
class Passage:
    """A shape: a few triples, with referents in place of their terms."""

    triples: tuple[Triple, ...]
    referents: tuple[Referent, ...]
    holds: tuple[Condition, ...] = ()
    continued: bool = False  # what comes before it is about its subject, and names it
    is_part: bool = False  # of a longer text

    @cached_property
    def hub(self) -> int:
        """The subject of all its triples, if they have but one."""
        subjects = {subject for subject, _, _ in self.triples}
        return subjects.pop() if len(subjects) == 1 else NOBODY

    @cached_property
    def is_unnamed(self) -> bool:
        return self.hub != NOBODY and self.referents[self.hub].label == UNNAMED

    @cached_property
    def is_vague(self) -> bool:
        """Its subject has no name, and the corpus never showed it to be a person or a thing."""
        return self.is_unnamed and not self.referents[self.hub].animacy

    @property
    def values(self) -> list[Referent]:
        return [self.referents[value] for _, _, value in self.triples]

    @cached_property
    def shape(self) -> Shape:
        """For checking and ranking."""
        owners: dict[int, tuple[tuple[str, str], ...]] = defaultdict(tuple)
        for subject, name, value in self.triples:
            owners[value] += ((self.referents[subject].label.name, name),)
        labels = (
            label.but(owners=owners[node])
            for node, referent in enumerate(self.referents)
            for label in referent.members or (referent.label,)
        )
        return Shape("", tuple(label for label in labels if label.name), self.holds)


class Source(NamedTuple):
    """A learned or a plain phrase, before its tense, its pronouns and its neighbours were settled."""

    tokens: Tokens
    order: tuple[int, ...]
    site: str
    plain: bool


@dataclass(slots=True, eq=False)  # never changed, but a frozen one is slower to make, and there are many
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
    sources: tuple[Source, ...] = ()  # several, if it is an aggregate
    mask: int = field(init=False)  # a bit for each of its triples
    named: frozenset[int] = field(init=False)  # the nodes that have slots

    def reworded(self, tokens: Tokens, order: tuple[int, ...]) -> "Option":
        """As a phrase of its own."""
        return replace(
            self, tokens=tokens, order=order, sources=(Source(tokens, order, self.site, self.plain),)
        )

    def __post_init__(self) -> None:
        self.mask = sum([1 << at for at in self.order])
        self.named = frozenset(map(node_of, self.tokens)) - {NOBODY}


def with_lists_folded(
    triples: Sequence[Triple], referents: Sequence[Referent], most: int
) -> tuple[list[Triple], list[Referent]]:
    """The triples in order. In a graph too large for one passage, a list becomes a node, to stay whole."""
    order, extended = walk(triples), list(referents)
    if len(order) <= most:
        return order, extended
    alike: dict[tuple[int, str, int], list[int]] = defaultdict(list)
    for subject, name, value in order:
        alike[subject, name, value if referents[value].label.worded else NOBODY].append(value)
    folded = []
    for (subject, name, _), values in alike.items():
        node = values[0]
        if len(values) > 1:
            node, last = len(extended), referents[values[-1]]
            extended.append(
                Referent(last.label, last.features, members=tuple(referents[v].label for v in values))
            )
        folded.append((subject, name, node))
    return folded, extended


def passages(
    runs: Sequence[Sequence[Triple]],
    referents: Sequence[Referent],
    holding: Callable[[frozenset[str]], tuple[Condition, ...]],
    continued: bool,
    is_part: bool,
) -> Iterator[Passage]:
    """Each run of triples with nodes of its own, so that other records can share its search.

    `holding` gives the record's conditions that bear on some fields.
    """
    is_part |= continued or len(runs) > 1
    topic = runs[0][0][0] if continued else NOBODY
    for run in runs:
        nodes = tuple(dict.fromkeys(node for triple in run for node in triple[::2]))
        local = tuple((nodes.index(subject), name, nodes.index(value)) for subject, name, value in run)
        subjects = {subject for subject, _, _ in run}
        own = tuple([referents[node] for node in nodes])
        holds = holding(frozenset([*(name for _, name, _ in run), *(each.label.field for each in own)]))
        yield Passage(local, own, holds, subjects == {topic}, is_part)
        topic = subjects.pop() if len(subjects) == 1 else NOBODY
