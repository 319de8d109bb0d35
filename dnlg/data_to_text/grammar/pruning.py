"""The ways to shorten a phrase so that only supported words are left, and no stump."""

from collections.abc import Collection, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from dnlg.data_to_text.grammar.references import pronoun_at
from dnlg.data_to_text.grammar.syntax import (
    CLAUSES,
    COMPLEMENTS,
    PARENTHESIS,
    PREMODIFIERS,
    VERBS,
    is_connector,
    is_relative,
    lineage,
    relation,
    subtrees,
)
from dnlg.data_to_text.support.government import frame_of
from dnlg.data_to_text.support.judging import Judged
from dnlg.data_to_text.support.kinds import OF_ACT
from dnlg.languages.relations import DATE, NUMBER, YEAR

MOST_VARIANTS = 32  # of one phrase; those that drop fewest facts are kept

_AFTER_VERB = frozenset({"prep", "agent", "obl", "advmod", "npadvmod", "intj", "discourse"})
_AFTER_NOUN = frozenset({"prep", "nmod", "advmod", "amod"})
_SPLICED = frozenset({"ccomp", "parataxis"})


class Variant(NamedTuple):
    dropped: int  # facts
    places: frozenset[int]


class Pruner:
    """A phrase goes whole, and a word goes when the fact whose wording it is does."""

    def __init__(self, judged: Judged, frames: Collection[str]) -> None:
        self.judged, self.each, self.frames = judged, judged.resolved, frames
        self.sentence = self.each.sentence
        self.facts = {place for place, _ in self.each.said} | self.each.marks.keys()
        self.spans = subtrees(self.sentence, range(len(self.sentence)))
        self.unfit = set(filter(self._is_unfit, range(len(self.sentence))))
        self.phrase = cache(self._phrase)

    def _is_unfit(self, place: int) -> bool:
        each, wording, word = self.each, self.judged.wording, self.sentence[place]
        if place in each.pronouns or place in each.silent or is_connector(word):
            return False
        if place in wording.claims or place in wording.asides or place in self.judged.astray:
            return True
        if word.label or place in self.judged.owners:
            return False
        is_act = all(support.kind == OF_ACT for support in self.judged.supports[place])
        is_reflexive = "Reflex=Yes" in word.feats and each.language.inflects  # a part of its verb
        is_speaker = word.upos == "PRON" and not (
            is_relative(word) or is_reflexive or relation(word) == "expl"
        )
        is_talk = (
            is_speaker and ("Person=1" in word.feats or "Person=2" in word.feats) and "Poss" not in word.feats
        )
        leans = each.words[place] in each.language.anaphors and not (is_talk or self._is_timed(place))
        is_foreign = is_speaker and any(label.entity for label in each.graph.labels)
        return is_act or leans or is_foreign or bool(pronoun_at(each, place))

    def _is_timed(self, place: int) -> bool:
        """`since 1990` leans on nothing."""
        node = self.each.nodes.get(place + 1)
        is_time = node is not None and self.each.graph.labels[node].form in (DATE, YEAR)
        return is_time and self.each.words[place] in self.each.language.prepositions

    def _phrase(self, head: int) -> list[Variant]:
        """A word with its dependents, but for its conjuncts."""
        variants = [Variant(0, frozenset([head]))] * (head not in self.unfit)
        for place in self.each.dependents[head]:
            if variants and relation(self.sentence[place]) != "conj":
                variants = _combined(variants, self._dependent(place))
        return variants

    def _dependent(self, place: int) -> list[Variant]:
        span, word = self.spans[place], self.sentence[place]
        facts = len(self.facts.intersection(span))
        kept = [] if relation(word) in _SPLICED else self.coordination(place)
        if not self._is_optional(place):
            return kept
        if not facts:
            is_wording = any(at in self.judged.owners for at in span)
            return kept if kept and (is_wording or self.unfit.isdisjoint(span)) else [Variant(0, frozenset())]
        kept = [variant for variant in kept if not self.facts.isdisjoint(variant.places)]
        return [*kept, Variant(facts if kept else 0, frozenset())]

    def coordination(self, first: int) -> list[Variant]:
        """Any conjunct may go, but the first only if the next can stand where it does."""
        members = self.members(first)
        variants = [Variant(0, frozenset())]
        for member in members:
            own = self.phrase(member)
            later = (self.spans[each] for each in self.each.with_relation(member, ("conj",)))
            facts = len(self.facts.intersection(self.spans[member]).difference(*later))
            if len(members) > 1 and (member != first or self._gives_way(first, members[1:])):
                own = [v for v in own if not facts or not self.facts.isdisjoint(v.places)]
                own = [*own, Variant(facts if own else 0, frozenset())] if facts or not own else own
            variants = _combined(variants, own)
        return [variant for variant in variants if variant.places]

    def members(self, first: int) -> list[int]:
        later = self.each.with_relation(first, ("conj",))
        return [first, *(member for each in later for member in self.members(each))]

    def _gives_way(self, first: int, others: Sequence[int]) -> bool:
        """It must not hold an article or an auxiliary that the others share."""
        word = self.sentence[first]
        before = [
            at for at in self.each.dependents[first] if at < first and not is_connector(self.sentence[at])
        ]
        if word.upos in VERBS and not word.label:
            is_plain = all(relation(self.sentence[at]) == "advmod" for at in before)
            return (
                is_plain
                and all(self.sentence[at].upos == "VERB" for at in others)
                and relation(word) == "acl"
            )
        shares = any(self.sentence[at].upos in ("DET", "ADP", "AUX") for at in before)
        is_whole = all(
            self.sentence[at].label or self.each.with_relation(at, ("det", "nummod")) for at in others
        )
        return (
            is_whole and not (shares and any(self.sentence[at].label for at in others)) and word.upos != "ADP"
        )

    def _is_optional(self, place: int) -> bool:
        word = self.sentence[place]
        kind, head = relation(word), self.sentence[word.head]
        if kind in CLAUSES or (kind == "ccomp" and place < word.head):
            return not self._is_range(place)
        if head.upos in VERBS and not head.label:
            return kind in _AFTER_VERB
        if self._is_range(place) or head.upos == "ADP":
            return kind == "advmod" and place < word.head
        if place < word.head:
            is_figure = word.head in self.each.nodes and head.upos == "NUM"  # `about 20`, `$20`
            return kind in (*PREMODIFIERS, "advmod") and not is_figure
        return kind in _AFTER_NOUN or kind == "obl"

    def _is_range(self, place: int) -> bool:
        """In `(1901 - 1950)` neither year can do without the other."""
        word = self.sentence[place]
        inside = any(relation(self.sentence[at]) == PARENTHESIS for at in lineage(self.sentence, word.head))
        return inside and word.upos not in ("ADP", "VERB")

    def is_whole(self, places: frozenset[int], nodes: Collection[int]) -> bool:
        """Whether what is kept has no word without its fact, and no head without what it needs."""
        each, judged = self.each, self.judged
        for place, node in each.marks.items():
            own = judged.wording.facts[each.graph.labels[node].name]
            if place in places and not places.issuperset(own):
                return False
        for place in places:
            is_number = place in each.nodes and each.graph.labels[each.nodes[place]].form == NUMBER
            if is_number and any(
                each.nodes[place] in judged.owners.get(at, ()) for at in {place - 1, place + 1} - places
            ):
                return False
            if place in judged.owners and judged.owners[place].isdisjoint(nodes) and place not in each.nodes:
                return False
            lost = [at for at in each.dependents[place] if at not in places and not self._is_aside(at)]
            if lost and not self._does_without(place, lost, places):
                return False
        return True

    def _is_aside(self, place: int) -> bool:
        word = self.sentence[place]
        return is_connector(word) or is_relative(word) or relation(word) in ("conj", PARENTHESIS, *_SPLICED)

    def _does_without(self, head: int, lost: Sequence[int], places: frozenset[int]) -> bool:
        each, word = self.each, self.sentence[head]
        kept = [at for at in each.dependents[head] if at in places]
        if word.label or head in each.pronouns:
            return True
        if word.upos in VERBS and each.words[head] in each.language.auxiliaries:
            return any(at > head and relation(self.sentence[at]) in (*COMPLEMENTS, "prep") for at in kept)
        if word.upos == "VERB":
            # `moved in 1950` is no sentence, though `moved to Paris in 1950` was.
            is_cut = any(
                self.facts.isdisjoint(self.spans[at])
                and relation(self.sentence[at]) in ("prep", "agent", "obl")
                for at in lost
            )
            return head in self.judged.owners and (not is_cut or frame_of(each, head, kept) in self.frames)
        is_definite = any(each.words[at] == each.language.article for at in kept)
        return not (is_definite and each.classified(head) is not None)  # `is the film`


def _combined(ones: Sequence[Variant], others: Sequence[Variant]) -> list[Variant]:
    both = [Variant(a.dropped + b.dropped, a.places | b.places) for a in ones for b in others]
    return sorted(both, key=itemgetter(0))[:MOST_VARIANTS] if len(both) > MOST_VARIANTS else both
