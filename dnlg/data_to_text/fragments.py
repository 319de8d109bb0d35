"""Cuts training trees into fragments that keep their meaning.

A fragment is a head with its words in order, and a gap for each dependent that holds a fact of its own.
All the words that say one fact stay in one fragment, so no search can part `not` from what it denies.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dnlg.data_to_text.labelled import Node, Parsed, Sentence
from dnlg.data_to_text.labels import group_of, is_worded, role_of, without_group
from dnlg.data_to_text.syntax import (
    PREMODIFIERS,
    SUBJECTS,
    VERBS,
    children,
    is_connector,
    is_optional,
    lineage,
    relation,
    root_of,
    subtrees,
)
from dnlg.data_to_text.tokens import Tokens, labels_in, mark, word_of
from dnlg.data_to_text.wording import Wording

# The sites above the sentences' own: the virtual root, and the training texts kept whole.
TEXT, WHOLE = "text", "whole"
FIRST, LATER = "first sentence", "later sentence"
SENTENCE_SITES = frozenset({FIRST, LATER, f"{FIRST}?", f"{LATER}?"})


@dataclass(frozen=True)
class Gap:
    site: str
    roles: tuple[str, ...]  # what fell under it in training
    optional: bool = False
    head: str = ""  # the label that must fill it, if its words depend on that


@dataclass(frozen=True)
class Fragment:
    site: str  # where it fits: the parent's word, the relation, the side and its own kind of word
    act: str
    parts: tuple[str | Gap, ...]
    portable: bool = False  # other acts may use it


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
            site = (LATER if any(isinstance(parts[0], Gap) for parts in plan) else FIRST) + "?" * (
                "?" in stop
            )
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
        for members in together:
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
        return tuple(token for index in range(len(self.sentence)) for token in self._tokens_at(index))

    def _tokens_at(self, index: int) -> list[str]:
        return [] if index in self.dropped else [*self.marks.get(index, ()), self.sentence[index].word]

    def fragments(self, top: int, site: str) -> Iterator[Fragment]:
        parts: list[str | Gap] = []
        own: set[int] = set()
        for index in self.spans[top]:
            line = list(lineage(self.sentence, index))
            cuts = [node for node in line[: line.index(top)] if self._is_cut(node)]
            if not cuts:
                parts += self._tokens_at(index)
                own.add(index)
            elif index == cuts[-1]:
                gap = self._gap(index)
                parts.append(gap)
                yield from self.fragments(index, gap.site)
        if not (own - self.dropped) & self.wording.claims:
            yield Fragment(site, self.act, tuple(parts), portable=top != self.root)

    def _is_cut(self, index: int) -> bool:
        if not self.labels[index] or index in self.joined:
            return False
        return len(self.spans[index]) > 1 or not self.sentence[index].label or self._is_optional(index)

    def _gap(self, index: int) -> Gap:
        node = self.sentence[index]
        optional = self._is_optional(index)
        # `costs` or `near` tells what a bare value means, so only that field's value may follow it.
        head = "" if optional else node.label
        kind = f"⟦{role_of(head)}⟧" if head else _kind(node)
        side = "<" if index < node.head else ">"
        link = "mod" if side == "<" and relation(node) in PREMODIFIERS and optional else relation(node)
        closed = "," if is_connector(self.sentence[self.spans[index][-1]]) else ""
        site = f"{self._context(index)} {side}{link} {'' if link == 'mod' else kind}{closed}"
        return Gap(site, self.roles(index), optional, head)

    def _context(self, index: int) -> str:
        """What a dependent must suit: its head's word, or for a conjunct whatever governs the first one."""
        sentence = self.sentence
        node = sentence[index]
        if relation(node) != "conj":
            return self._word(node.head)
        chain = []
        for member in lineage(sentence, node.head):
            chain.append(member)
            if relation(sentence[member]) != "conj":
                break
        if node.upos in VERBS:
            subjects = [n for m in chain for n in children(sentence, m) if relation(n) in SUBJECTS]
            named = subjects and subjects[0].upos in ("NOUN", "PROPN") and not subjects[0].label
            return word_of(subjects[0].word) if named else "it" if subjects else sentence[chain[-1]].tag
        first = sentence[chain[-1]]
        governor = self._word(first.head) if first.head >= 0 else ""
        return f"{governor} {relation(first)}{''.join(sorted({self._scope(member) for member in chain}))}"

    def _word(self, index: int) -> str:
        node = self.sentence[index]
        if node.label:
            plural = (
                "+" if any(child.relation == "ending" for child in children(self.sentence, index)) else ""
            )
            return f"⟦{without_group(role_of(node.label))}⟧{plural}"
        return word_of(node.word) + self._scope(index)

    def _scope(self, index: int) -> str:
        """What hangs from the wording of `no` or `dontcare` may fall under it, so it has sites of its own."""
        codes = (label.partition("=") for label, places in self.wording.facts.items() if index in places)
        return "".join(sorted({f"={key}" for _, worded, key in codes if worded and key != "yes"}))


def _kind(node: Node) -> str:
    """The fine tag where agreement or tense depends on it, and otherwise a broad class."""
    if node.upos in VERBS or relation(node) in SUBJECTS:
        return node.tag
    return "NOUN" if node.upos in ("PROPN", "NUM") else node.upos
