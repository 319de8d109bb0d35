"""Lexicalisation (section 3.4): putting words on the nodes of a tree, by the word features."""

import math
from collections import defaultdict
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from dnlg.data_to_text.paper.features import Feature, WordFeature, WordFeatures
from dnlg.data_to_text.paper.grow import Tree

CHOICES = 20  # the word features tried at a node
# The log penalty for each of a node's and its parent's words that its word feature was not seen with.
MISMATCH = math.log(1e-4)


class Worded(NamedTuple):
    """A node with its word, and everything below it."""

    word: str
    tag: str
    children: tuple["Worded", ...]


class Lexicaliser:
    """Chooses the likeliest word features that agree where they overlap.

    Taking each node's likeliest alone would choose a preposition without regard to its noun.
    """

    def __init__(self, features: WordFeatures) -> None:
        self._features = features
        self._matching = lru_cache(maxsize=None)(self._index)
        self._best = lru_cache(maxsize=1 << 16)(self._search)  # a beam's trees share most of their subtrees

    def lexicalise(self, sentence: Tree) -> tuple[float, Worded]:
        """The sentence's words, and their log probability."""
        return max(
            (self._apply(sentence, c, c.word) for c in self._matching(sentence.feature)[()]),
            key=itemgetter(0),
        )

    def _search(self, tree: Tree, parent: str, word: str) -> tuple[float, Worded]:
        """The best words below a node whose own word and parent's word are settled."""
        matching = self._matching(tree.feature)
        known: tuple[str, ...] = (word, parent)
        while known not in matching:
            known = known[:-1]
        score, worded = max(
            (self._apply(tree, choice, word) for choice in matching[known]), key=itemgetter(0)
        )
        return score + MISMATCH * (2 - len(known)), worded

    def _apply(self, tree: Tree, choice: WordFeature, word: str) -> tuple[float, Worded]:
        below = [self._best(child, word, w) for child, w in zip(tree.children, choice.children, strict=True)]
        score = choice.log_probability + sum([score for score, _ in below])
        return score, Worded(word, tree.feature.site.tag, tuple([worded for _, worded in below]))

    def _index(self, feature: Feature) -> dict[tuple[str, ...], list[WordFeature]]:
        """The likeliest word features by word and parent's word, by word alone, and by neither."""
        index: defaultdict[tuple[str, ...], list[WordFeature]] = defaultdict(list)
        for choice in self._features.of(feature):
            for known in ((choice.word, choice.parent), (choice.word,), ()):
                if len(index[known]) < CHOICES:
                    index[known].append(choice)
        return dict(index)
