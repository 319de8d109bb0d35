"""The four steps. Each is a question about a deep node, which training answers and generation asks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from dnlg.deep_generation.batch.forest import Column, Forest
from dnlg.deep_generation.batch.keys import written
from dnlg.deep_generation.cascade import features
from dnlg.deep_generation.cascade.hypernodes import Arc, Attachment, Hypernode, numbered, read_hypernodes
from dnlg.deep_generation.cascade.paths import follow, path_between
from dnlg.deep_generation.pairs import Pair
from dnlg.deep_generation.svm.examples import Label, Questions, Taught
from dnlg.treebank import Node, Nodes, dependents
from dnlg.utils.ragged import Ints, Ragged

SHAPE, LEMMA, INNER, OUTER = STEPS = ("hypernode", "lemma", "intra_hypernode", "inter_hypernode")
_NO_WORD = "none"  # the root's governor, so that only the root gets a root's relation


@dataclass(slots=True)
class Site:
    """A deep node, in a tree whose rows run from the root down, with that tree's hypernodes so far."""

    deep: Nodes
    children: Sequence[Sequence[int]]
    hypernodes: list[Hypernode]
    position: int
    row: int  # in the forest
    node: Node

    @property
    def hypernode(self) -> Hypernode:
        return self.hypernodes[self.position - 1]

    def settle(self, hypernode: Hypernode) -> None:
        self.hypernodes[self.position - 1] = hypernode


Slot = tuple[Site, tuple[str, ...], tuple[str, ...]]  # the word that follows these lemmas, in this shape


class Sites:
    """Every node of some deep trees, and the questions about them."""

    def __init__(self, trees: Sequence[Nodes], hypernodes: Sequence[list[Hypernode]]) -> None:
        self.forest = Forest(trees)
        self.by_tree = []
        for deep, own, offset in zip(trees, hypernodes, self.forest.offsets.tolist(), strict=False):
            children = dependents(deep)
            self.by_tree.append(
                [Site(deep, children, own, at, offset + at, node) for at, node in enumerate(deep, 1)]
            )
        self.all = [*chain.from_iterable(self.by_tree)]
        self._features = features.of_nodes(self.forest)
        self._above: list[list[str]] = [[]] * len(self.forest)

    def reach(self, sites: Sequence[Site]) -> None:
        """Before any question about these. Their ancestors' words are settled."""
        for site in sites:
            self._above[site.row] = features.of_words_above(site.deep, site.position, site.hypernodes)

    def shape(self, sites: Sequence[Site]) -> Questions:
        more = written([self._above[site.row] for site in sites])
        return Questions(
            SHAPE, [site.node.upos for site in sites], self._features.extended(_rows(sites), more)
        )

    def lemma(self, slots: Sequence[Slot]) -> Questions:
        more = [
            self._above[site.row]
            + features.of_function_word(site.node, tags, numbered(tags)[len(lemmas)], lemmas)
            for site, tags, lemmas in slots
        ]
        rows = _rows([site for site, _, _ in slots])
        categories = [tags[len(lemmas)] for _, tags, lemmas in slots]
        return Questions(LEMMA, categories, self._features.extended(rows, written(more)))

    def inner(self, sites: Sequence[Site]) -> Questions:
        """Once every node's words are settled."""
        shapes = [site.hypernode.shape for site in sites]
        return Questions(INNER, shapes, self._worded.extended(_rows(sites)))

    def outer(self, sites: Sequence[Site]) -> Questions:
        """Once every hypernode is settled."""
        hypernodes = [Hypernode(), *[site.hypernode for site in self.all]]
        patterns = [each.pattern for each in hypernodes]
        shapes = Column([each.tags for each in hypernodes]).keys(" ".join)
        more = features.of_attachment(self.forest, self._words, shapes, Column(patterns).keys())
        rows = _rows(sites)
        categories = [patterns[site.row] for site in sites]
        return Questions(OUTER, categories, self._worded.extended(rows, more.extended(rows)))

    @cached_property
    def _words(self) -> Ints:
        return Column([(), *[site.hypernode.lemmas[1:] for site in self.all]]).keys(" ".join)

    @cached_property
    def _worded(self) -> Ragged:
        return self._features.beside(written(self._above).beside(features.of_words(self.forest, self._words)))


def _rows(sites: Sequence[Site]) -> Ints:
    return np.array([site.row for site in sites], np.int64)


def gold_sites(pairs: Sequence[Pair]) -> tuple[Sites, list[dict[int, Attachment]]]:
    """With the hypernodes and attachments of trimmed pairs."""
    read = [read_hypernodes(pair) for pair in pairs]
    sites = Sites([pair.deep for pair in pairs], [hypernodes for hypernodes, _ in read])
    sites.reach(sites.all)
    return sites, [attachments for _, attachments in read]


def gold_slots(sites: Sequence[Site]) -> list[Slot]:
    return [
        (site, site.hypernode.tags, site.hypernode.lemmas[:slot])
        for site in sites
        for slot in range(1, len(site.hypernode.tags))
    ]


def cascade_examples(pairs: Sequence[Pair]) -> Iterator[Taught]:
    """`pairs` are trimmed."""
    sites, attachments = gold_sites(pairs)
    tree = sites.forest.tree
    said = [site for site in sites.all if site.hypernode.tags]
    slots, several = gold_slots(said), [site for site in said if len(site.hypernode.tags) > 1]
    shapes = [shape_label(site.hypernode.tags) for site in said]
    yield from sites.shape(said).examples(tree[_rows(said)], shapes)
    lemmas = [(site.hypernode.lemmas[len(before)],) for site, _, before in slots]
    yield from sites.lemma(slots).examples(tree[_rows([site for site, _, _ in slots])], lemmas)
    patterns = [inner_label(site.hypernode.arcs) for site in several]
    yield from sites.inner(several).examples(tree[_rows(several)], patterns)
    arcs = [outer_label(site, attachments[tree[site.row]][site.position]) for site in said]
    yield from sites.outer(said).examples(tree[_rows(said)], arcs)


@lru_cache(maxsize=1 << 12)
def shape_label(tags: tuple[str, ...]) -> Label:
    return tuple(f"{name}\t{tag}" for name, tag in zip(numbered(tags), tags, strict=True))


@lru_cache(maxsize=1 << 12)
def read_shape(label: Label) -> tuple[str, ...]:
    return tuple(part.split("\t")[1] for part in label)


def inner_label(arcs: Sequence[Arc]) -> Label:
    return tuple(f"{slot}\t{head}\t{relation}" for slot, (head, relation) in enumerate(arcs))


@lru_cache(maxsize=1 << 12)
def read_inner(label: Label) -> tuple[Arc, ...]:
    return tuple((int(head), relation) for _, head, relation in (part.split("\t") for part in label))


def outer_label(site: Site, attachment: Attachment) -> Label:
    path = path_between(site.deep, site.children, site.position, attachment.node)
    word = (
        numbered(site.hypernodes[attachment.node - 1].tags)[attachment.word] if attachment.node else _NO_WORD
    )
    return f"way {path}", f"word {word}", f"as {attachment.relation}"


def read_outer(site: Site, label: Label) -> Attachment | None:
    """None if the label names a word that this tree does not have."""
    path, word, relation = _values(label)
    node = follow(site.deep, site.children, site.position, path)
    if not node:
        return Attachment(0, 0, relation) if node == 0 and word == _NO_WORD else None
    names = numbered(site.hypernodes[node - 1].tags)
    return Attachment(node, names.index(word), relation) if word in names else None


@lru_cache(maxsize=1 << 12)
def _values(label: Label) -> tuple[str, ...]:
    return tuple(part.partition(" ")[2] for part in label)
