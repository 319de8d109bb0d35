"""The gaps between the words of ordered trees, and what the punctuation's SVM sees of each."""

import numpy as np

from dnlg.deep_generation.batch.forest import Forest, size_classes
from dnlg.deep_generation.batch.keys import Block, collect, either, fill, key
from dnlg.deep_generation.linearisation.families import letters
from dnlg.utils.ragged import Ints, Ragged, opens_run

DEEPEST = 6  # phrases that end or begin at a gap
_COUNTS = np.array([key(str(count)) for count in range(4)])
_BETWEEN = (
    "between {roles}",
    "tags {left_upos} {right_upos} {roles}",
    "left {left}",
    "right {right}",
    "left role {left} {roles}",
    "right role {right} {roles}",
    "words {left} {right}",
    "letters {left_letters} {right_letters} {roles}",
)
_LARGEST = (
    "{name} tags {upos} {tag} {above_upos}",
    "{name} lemma {lemma}",
    "{name} feats {upos} {feats}",
    "{name} above {above}",
    "{name} above role {above_relation} {above_upos} {initial}",
    "{name} far {far}",
    "{name} alike {alike} {first_upos}",
    "{name} frame {frame}",
)


class Gaps:
    """A tree has one more gap than words, so the gap after a row is that row plus its tree's number."""

    def __init__(self, bare: Forest) -> None:
        self.bare, measures = bare, bare.measures
        self.tree = np.arange(len(bare.trees)).repeat(np.diff(bare.offsets) + 1)
        self.all = np.arange(len(self.tree))
        self.after = self.all - self.tree - bare.offsets[self.tree]  # the position of the word before, or 0
        downwards = measures.depth.argsort(kind="stable")[1:]
        # The heads of the phrases that end and that begin at each gap, the largest first.
        self.closing = self._by_gap(downwards, measures.last)
        self.opening = self._by_gap(downwards, measures.first - 1)
        side = either(bare.rows < bare.head, "<", ">")
        (self._role,) = fill("{relation}{side}", relation=bare.relation.keys(), side=side)

    def _by_gap(self, rows: Ints, before: Ints) -> Ragged:
        gaps = before[rows] + self.bare.tree[rows]
        order = gaps.argsort(kind="stable")
        return Ragged.grouped(gaps[order], rows[order], len(self.all))

    def features(self) -> Ragged:
        """For each gap, those that no mark changes."""
        bare, row = self.bare, self.all - self.tree
        left, right = np.where(self.after, row, 0), np.where(row < bare.offsets[self.tree + 1], row + 1, 0)
        upos, kinds, roles = bare.upos.keys(), bare.lemma.keys(letters), np.full((2, len(row)), key("head"))
        blocks = []
        for role, (side, phrases) in zip(
            roles, (("closes", self.closing), ("opens", self.opening)), strict=True
        ):
            gaps, heads = phrases.pairs(self.all, DEEPEST)
            largest = opens_run(gaps)
            role[gaps[largest]] = self._role[heads[largest]]
            rank = either(largest, f"{side} True", f"{side} False")
            (names,) = fill("{rank} {role}", rank=rank, role=self._role[heads])
            blocks.append((gaps, self._of_phrases(names, heads)))
            blocks.append((gaps[largest], self._of_largest(names[largest], heads[largest])))
        between = fill(
            *_BETWEEN,
            roles=fill("{closes} {opens}", closes=roles[0], opens=roles[1])[0],
            left=bare.lower[left],
            right=bare.lower[right],
            left_upos=upos[left],
            right_upos=upos[right],
            left_letters=kinds[left],
            right_letters=kinds[right],
        )
        ends = np.flatnonzero((left == 0) | (right == 0))
        return collect(len(row), [(self.all, between), *blocks, *self._of_sentences(ends)])

    def _of_phrases(self, names: Ints, heads: Ints) -> Ints:
        first, last = self.bare.measures.first[heads], self.bare.measures.last[heads]
        templates = "{name} size {size}", "{name} first {first}"
        return fill(*templates, name=names, size=size_classes(last - first + 1), first=self.bare.lower[first])

    def _of_largest(self, names: Ints, heads: Ints) -> Ints:
        bare, first, offset = (
            self.bare,
            self.bare.measures.first[heads],
            self.bare.offsets[self.bare.tree[heads]],
        )
        upos, governor = bare.upos.keys(), bare.head[heads]
        above = np.where(governor, governor, heads)
        place, sibling = bare.children.pairs(governor)
        same = bare.relation.codes[sibling] == bare.relation.codes[heads[place]]
        return fill(
            *_LARGEST,
            name=names,
            upos=upos[heads],
            tag=bare.tag.keys()[heads],
            lemma=bare.lower[heads],
            feats=bare.feats.keys()[heads],
            above=bare.lower[above],
            above_upos=upos[above],
            above_relation=bare.relation.keys()[above],
            initial=either(first == offset + 1),
            far=size_classes(abs(heads - np.maximum(governor, offset))),
            alike=_COUNTS[np.bincount(place[same], minlength=len(heads)).clip(1, len(_COUNTS) - 1)],
            first_upos=upos[first],
            frame=bare.frame[heads],
        )

    def _of_sentences(self, gaps: Ints) -> list[Block]:
        bare, trees = self.bare, self.tree[gaps]
        root, first = bare.roots[trees], bare.offsets[trees] + 1
        own = fill(
            "root {feats}",
            "first {lemma} {relation}",
            feats=bare.feats.keys()[root],
            lemma=bare.lower[first],
            relation=bare.relation.keys()[first],
        )
        places, feat = bare.feat_lists.pairs(root)
        return [(gaps, own), (gaps[places], fill("root feat {feat}", feat=feat))]
