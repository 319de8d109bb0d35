"""A hypernode is the surface words that one deep node stands for. Here they are read off a pair of trees."""

from functools import lru_cache
from typing import NamedTuple

from dnlg.deep_generation.pairs import Pair
from dnlg.treebank import Nodes

TOP = -1  # the word that takes the hypernode's arc to its governor
BESIDE = -2  # a word that has the same governor, as an auxiliary and a copula both have the predicate in UD

Arc = tuple[int, str]  # a head among the hypernode's words, or TOP or BESIDE; and a relation


class Hypernode(NamedTuple):
    """The deep node's own word is first. A silent node has no words."""

    tags: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    arcs: tuple[Arc, ...] = ()

    @property
    def shape(self) -> str:
        return " ".join(self.tags)

    @property
    def words(self) -> str:
        """Its function words."""
        return " ".join(self.lemmas[1:])

    @property
    def pattern(self) -> str:
        return _pattern(self.tags, self.arcs)

    @property
    def top(self) -> int:
        return self.arcs.index((TOP, ""))


class Attachment(NamedTuple):
    """A hypernode's arc to a word of another, or to node 0 if it is the root."""

    node: int
    word: int
    relation: str


@lru_cache(maxsize=1 << 12)
def _pattern(tags: tuple[str, ...], arcs: tuple[Arc, ...]) -> str:
    return " ".join(f"{tag}:{head}:{relation}" for tag, (head, relation) in zip(tags, arcs, strict=True))


@lru_cache(maxsize=1 << 12)
def numbered(tags: tuple[str, ...]) -> tuple[str, ...]:
    """Names for the words: `own`, and a function word's tag with its rank among those of that tag."""
    return tuple(f"{tag}{tags[1:slot].count(tag) + 1}" if slot else "own" for slot, tag in enumerate(tags))


def read_hypernodes(pair: Pair) -> tuple[list[Hypernode], dict[int, Attachment]]:
    surface = pair.surface
    groups = [
        [*node.links[:1], *sorted(node.links[1:], key=lambda word: (surface[word - 1].upos, word))]
        for node in pair.deep
    ]
    places = {word: (node, slot) for node, words in enumerate(groups, 1) for slot, word in enumerate(words)}
    hypernodes = [_hypernode(surface, words) for words in groups]
    attachments = {}
    for node, (words, hypernode) in enumerate(zip(groups, hypernodes, strict=True), 1):
        if words:
            top = surface[words[hypernode.top] - 1]
            attachments[node] = Attachment(*places.get(top.head, (0, 0)), top.relation)
    return hypernodes, attachments


def _hypernode(surface: Nodes, words: list[int]) -> Hypernode:
    if not words:
        return Hypernode()
    top = words[0]
    while surface[top - 1].head in words:
        top = surface[top - 1].head
    nodes = [surface[word - 1] for word in words]
    arcs = (
        (TOP, "")
        if word == top
        else (words.index(node.head) if node.head in words else BESIDE, node.relation)
        for word, node in zip(words, nodes, strict=True)
    )
    return Hypernode(tuple(node.upos for node in nodes), tuple(node.lemma for node in nodes), tuple(arcs))
