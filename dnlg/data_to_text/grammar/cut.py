"""Cuts training trees into fragments that keep their meaning.

A fragment is a head with its words in order, and a gap for each dependent that holds a fact of its own.
All the words that say one fact stay in one fragment, so no search can part `not` from what it denies.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from dnlg.data_to_text.grammar.fragment import Fragment, Gap
from dnlg.data_to_text.grammar.parsed import Parsed, Sentence
from dnlg.data_to_text.grammar.sites import FIRST, LATER, TEXT, WHOLE, scope, site_of
from dnlg.data_to_text.grammar.syntax import (
    VERBS,
    conjuncts_before,
    is_connector,
    is_optional,
    lineage,
    relation,
    root_of,
    shared_words,
    subtrees,
)
from dnlg.data_to_text.mr.labels import group_of, is_worded, role_of
from dnlg.data_to_text.support.word_alignment import Wording
from dnlg.data_to_text.tokens import Tokens, labels_in, mark


def cut_text(text: Parsed, wordings: Sequence[Wording]) -> Iterator[Fragment]:
    """The usable fragments of one training text."""
    cuts = [_Cut(wording, text.act) for wording in wordings]
    groups = [group_of(label) for cut in cuts for label in labels_in(cut.tokens())]
    if groups != sorted(groups):
        return  # the text takes the compared items in another order, so its labels may be crossed
    plan: list[tuple[str | Gap, ...]] = []
    whole: list[Tokens] = []
    for cut, sentence in zip(cuts, text.sentences, strict=True):
        stop = sentence[-1].word
        if cut.wording.facts:
            opened = any(isinstance(parts[0], Gap) for parts in plan)
            site = (LATER if opened else FIRST) + ("?" if "?" in stop else "")
            plan.append((Gap(site, cut.roles(cut.root), optional=site == LATER), stop))
            yield from cut.fragments(cut.root, site) if cut.wording.sound else ()
        elif cut.is_clean() and (
            not text.labels or (cut.wording.act and not cut.wording.asides - cut.dropped)
        ):
            plan.append((*cut.tokens(), stop))
        else:
            continue
        whole.append((*cut.tokens(), stop) if cut.is_clean() else ())
    if plan and (groups or not text.labels):
        yield Fragment(TEXT, text.act, tuple(part for parts in plan for part in parts))
        if all(whole):
            yield Fragment(WHOLE, text.act, tuple(token for tokens in whole for token in tokens))


class _Cut:
    """One sentence, with its asides dropped and its cutting points chosen."""

    def __init__(self, wording: Wording, act: str) -> None:
        self.wording, self.act = wording, act
        self.sentence: Sentence = wording.sentence
        self.root = root_of(self.sentence)
        self.spans = subtrees(self.sentence, range(len(self.sentence)))
        self.marks: dict[int, list[str]] = {}
        self.labels: list[list[str]] = [[] for _ in self.sentence]  # those said at or under each node
        for label, places in wording.facts.items():
            if is_worded(label):
                self.marks.setdefault(places[0], []).append(mark(label))
            for index in lineage(self.sentence, places[0]):
                self.labels[index].append(label)
        self.dropped = self._droppable()
        self.joined = self._joined()
        self.gaps = {index: self._gap(index) for index in range(len(self.sentence)) if self._is_cut(index)}
        # For each node, the nearest cutting point at or above it, or else the root.
        self.tops = [self.root] * len(self.sentence)
        for top in sorted(self.gaps, key=lambda index: -len(self.spans[index])):
            for index in self.spans[top]:
                self.tops[index] = top
        self.said = [self._tokens_at(index) for index in range(len(self.sentence))]

    def _droppable(self) -> set[int]:
        """The largest optional phrases, free of facts, that hold a claim or an aside."""
        wording = self.wording
        needed = {
            index for places in wording.facts.values() for index in places if index not in wording.asides
        }
        dropped: set[int] = set()
        for unwanted in sorted(wording.claims | wording.asides):
            for index in lineage(self.sentence, unwanted):
                if self.labels[index] or needed.intersection(self.spans[index]):
                    break
                if self._is_optional(index):
                    dropped.update(self.spans[index])
        return dropped

    def _joined(self) -> set[int]:
        """The nodes that stay in their head's fragment although a fact is under them."""
        sentence = self.sentence
        together = [*self.wording.facts.values(), [self.root, *self.wording.act]]
        together += [
            [index, index + 1]
            for index, (_, node) in enumerate(pairwise(sentence))
            if node.word[0] != " " and not is_connector(node)
        ]
        joined = {index for index in range(len(sentence)) if not self._is_contiguous(index)}
        # `that does or does not ...`: a first conjunct with no fact needs the very words that follow it.
        joined |= {
            index
            for index, node in enumerate(sentence)
            if relation(node) == "conj" and node.head != self.root and node.head >= 0
            if sentence[node.head].upos in VERBS and self.labels[node.head] == self.labels[index]
        }
        for members in (members for members in together if len(members) > 1):
            lines = [set(lineage(sentence, index)) for index in members if index not in self.dropped]
            joined |= set().union(*lines) - set.intersection(*lines) if lines else set()
        return joined

    def _is_contiguous(self, index: int) -> bool:
        span = self.spans[index]
        return span[-1] - span[0] + 1 == len(span)

    def _is_optional(self, index: int) -> bool:
        node = self.sentence[index]
        # Too little is known of a rare word to say what it can do without.
        needed = node.head in self.wording.rare and relation(node) != "conj" and bool(self.labels[index])
        return (
            not needed and self._is_contiguous(index) and is_optional(self.sentence, index, self.spans[index])
        )

    def is_clean(self) -> bool:
        return self.wording.sound and self.wording.claims <= self.dropped

    def roles(self, index: int) -> tuple[str, ...]:
        return tuple(sorted(map(role_of, self.labels[index])))

    def tokens(self) -> Tokens:
        return tuple(chain.from_iterable(self.said))

    def _tokens_at(self, index: int) -> list[str]:
        return [] if index in self.dropped else [*self.marks.get(index, ()), self.sentence[index].word]

    def fragments(self, top: int, site: str) -> Iterator[Fragment]:
        if self._is_usable(top):
            yield Fragment(site, self.act, self._parts(top), portable=top != self.root)
        for index in self.spans[top]:
            if index not in self.gaps:
                continue
            if self._is_gap_of(top, index):
                yield from self.fragments(index, self.gaps[index].site)
            if (
                self._stands_for(top, index)
                and (shared := shared_words(self.sentence, top, index)) is not None
            ):
                # `it has A and B` also shows `it has B`, and `it weighs A and costs B` shows `it costs B`.
                opening = [token for word in shared for token in self.said[word]]
                parts = (*opening, *self._parts(index, with_connectors=False))
                yield Fragment(site, self.act, parts, portable=top != self.root)

    def _is_gap_of(self, top: int, index: int) -> bool:
        """Whether this is a cutting point with no other between it and `top`."""
        return index != top and index in self.gaps and self.tops[self.sentence[index].head] == top

    def _parts(self, top: int, with_connectors: bool = True) -> tuple[str | Gap, ...]:
        parts: list[str | Gap] = []
        for index in self.spans[top]:
            if self.tops[index] == top:
                if parts or with_connectors or not is_connector(self.sentence[index]):
                    parts += self.said[index]
            elif self._is_gap_of(top, index):
                parts.append(self.gaps[index])
        return tuple(parts)

    def _is_usable(self, top: int) -> bool:
        return all(self.tops[index] != top for index in self.wording.claims - self.dropped)

    def _stands_for(self, first: int, index: int) -> bool:
        """Whether this is a later conjunct that means the same without those before it."""
        earlier = conjuncts_before(self.sentence, index)
        return (
            earlier[-1:] == [first]
            and self._is_usable(index)
            and self.wording.act.isdisjoint(self.spans[first])
            and not any(scope(self.wording, member) for member in earlier)
        )

    def _is_cut(self, index: int) -> bool:
        if not self.labels[index] or index in self.joined or index == self.root:
            return False
        return len(self.spans[index]) > 1 or not self.sentence[index].label or self._is_optional(index)

    def _gap(self, index: int) -> Gap:
        optional = self._is_optional(index)
        closed = is_connector(self.sentence[self.spans[index][-1]])
        # `costs` or `near` tells what a bare value means, so only that field's value may follow it.
        head = "" if optional else self.sentence[index].label
        return Gap(site_of(self.wording, index, optional, closed), self.roles(index), optional, head)
