"""Punctuates a generated tree: an SVM fills each gap, from the phrases that end and begin there."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from dnlg.deep_generation.batch.forest import Forest, waves
from dnlg.deep_generation.batch.keys import written
from dnlg.deep_generation.finishing.gaps import DEEPEST, Gaps
from dnlg.deep_generation.pairs import INSERTED
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Label, Questions, Taught
from dnlg.deep_generation.trees import size_class
from dnlg.treebank import Node, Nodes
from dnlg.utils.ragged import Ragged

STEP = "punctuation"
_BOLDNESS = 1.0  # marks are rare, so the SVM leaves out too many; chosen on a dev set
_LONGEST = 3  # marks in a gap


class Mark(NamedTuple):
    after: int  # the position of the word before it, or 0
    node: Node  # whose head is a position among the words


def punctuation_examples(
    bare: Forest, surface: Sequence[Nodes], kept: Sequence[Sequence[int]]
) -> Iterator[Taught]:
    """`kept` are the positions in each tree of `surface` of its words in `bare`."""
    gaps = Gaps(bare)
    labels, places, more = [], [], []
    for tree, nodes, words in zip(_trees(gaps), surface, kept, strict=True):
        for after, (start, end) in enumerate(zip([0, *words], [*words, len(nodes) + 1], strict=True)):
            marks = enumerate(nodes[start : end - 1][:_LONGEST])
            labels.append(
                tuple(
                    f"{rank}\t{mark.lemma}\t{mark.upos}\t{mark.tag}\t{mark.relation}" for rank, mark in marks
                )
            )
            places.append(tree.place(after))
            more.append(tree.features(after))
            tree.put(after, labels[-1])
    return Questions(STEP, places, gaps.features().beside(written(more))).examples(gaps.tree, labels)


def punctuate(bare: Forest, classifiers: Classifiers) -> list[list[Mark]]:
    """Each tree's marks, from left to right."""
    gaps = Gaps(bare)
    features, trees = gaps.features(), _trees(gaps)
    for after, wave in enumerate(waves(gaps.after + 1)):  # a gap sees the marks before it
        asked = [trees[number] for number in gaps.tree[wave].tolist()]
        more = written([tree.features(after) for tree in asked])
        answers = classifiers.answer(
            Questions(STEP, [tree.place(after) for tree in asked], features.extended(wave, more))
        )
        for number, (label, close) in enumerate(
            zip(answers.best, (answers.leads < _BOLDNESS).tolist(), strict=True)
        ):
            if close and not label:
                _, (_, label) = islice(answers.ranked(number), 2)
            if label:
                asked[number].put(after, label)
    return [tree.paired() for tree in trees]


def _trees(gaps: Gaps) -> list["_Marked"]:
    bare, offsets = gaps.bare, gaps.bare.offsets[gaps.bare.tree]
    closing, opening = (
        Ragged(rows.starts, rows.values - offsets[rows.values]).tolist()
        for rows in (gaps.closing, gaps.opening)
    )
    before = (bare.measures.first - offsets - 1).tolist()
    trees = []
    for number, (nodes, offset) in enumerate(zip(bare.trees, bare.offsets.tolist(), strict=False)):
        own = slice(offset + number, offset + number + len(nodes) + 1)
        trees.append(_Marked(nodes, closing[own], opening[own], before[offset : offset + len(nodes) + 1]))
    return trees


class _Marked:
    """The marks put in one tree so far, from left to right. A gap is named by the word before it, or 0."""

    def __init__(
        self, bare: Nodes, closing: list[list[int]], opening: list[list[int]], before: list[int]
    ) -> None:
        self.bare, self.closing, self.opening = bare, closing, opening
        self.before = before  # the gap at which each word's phrase begins
        self.roles = ["", *[node.relation + "><"[at < node.head] for at, node in enumerate(bare, 1)]]
        self.marks: list[Mark] = []
        self.latest: dict[int, str] = {}  # in each gap
        self.open: list[int] = []  # among `marks`, the brackets and quotes that wait for their partner
        self.stray: list[int] = []

    def put(self, after: int, label: Label) -> None:
        for part in label:
            _, lemma, upos, tag, relation = part.split("\t")
            if lemma == "." and after and self.bare[after - 1].lemma.endswith("."):
                continue  # an abbreviation's stop ends the sentence too
            head, waiting = self._head(after), self.marks[self.open[-1]].node if self.open else None
            if waiting and _closes(waiting.lemma, lemma):
                head = waiting.head
                self.open.pop()
            elif kind := _kind(lemma):
                (self.stray if kind == "closes" else self.open).append(len(self.marks))
            self.marks.append(Mark(after, Node(lemma, upos, head, relation, tag=tag, misc=INSERTED)))
            self.latest[after] = lemma

    def paired(self) -> list[Mark]:
        unpaired = {*self.open, *self.stray}
        return [mark for number, mark in enumerate(self.marks) if number not in unpaired]

    def _head(self, after: int) -> int:
        """A mark goes with the phrase that it sets off from that phrase's head."""
        closing, opening = self.closing[after], self.opening[after]
        if opening and (self.bare[opening[0] - 1].head <= after or not closing):
            return opening[0]
        return closing[0] if closing else after

    def place(self, after: int) -> str:
        return "start" if not after else "end" if after == len(self.bare) else "middle"

    def features(self, after: int) -> Collection[str]:
        """Those that depend on the marks so far."""
        closing, opening, roles = self.closing[after], self.opening[after], self.roles
        last = self.marks[-1].after if self.marks else 0
        opens = roles[opening[0]] if opening else "head"
        features = {f"last mark {self.latest.get(last, '')} {size_class(after - last)} {opens}": None}
        for head in closing[:DEEPEST]:
            features[f"began with {self.latest.get(self.before[head])} {roles[head]}"] = None
        if self.open:
            waiting = self.marks[self.open[-1]].node
            features[f"waiting {waiting.lemma} {waiting.head in closing}"] = None
        return features


def _closes(opening: str, mark: str) -> bool:
    if (_kind(opening), _kind(mark)) == ("opens", "closes"):
        return unicodedata.name(opening[0]).replace("LEFT", "RIGHT") == unicodedata.name(mark[0])
    return _kind(opening) == _kind(mark) == "quote"


@lru_cache(maxsize=1 << 10)
def _kind(mark: str) -> str:
    """Languages disagree on which way quotes face, so any quote closes the one before it."""
    category = unicodedata.category(mark[0]) if mark else ""
    if category in ("Pi", "Pf") or mark in ('"', "'", "``", "''", "„"):
        return "quote"
    return {"Ps": "opens", "Pe": "closes"}.get(category, "")
