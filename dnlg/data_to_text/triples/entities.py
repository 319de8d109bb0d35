"""Decides what each node of a record is, as far as wording cares."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.names import name_words
from dnlg.data_to_text.triples.align import PRONOUN
from dnlg.data_to_text.triples.graph import Graph, features
from dnlg.data_to_text.triples.habits import AGREEMENT, ANIMACY, Entity, cues
from dnlg.data_to_text.triples.phrases import FIGURE
from dnlg.data_to_text.triples.terms import Term, is_figure
from dnlg.languages import Grammar
from dnlg.languages.grammar import NAME, PERSON, PLURAL, SINGULAR, THING
from dnlg.languages.neutral import NO, YES

EVIDENCE = 2  # entities that a cue needs before it is believed
USUAL = 0.7  # the share of an entity's pronouns that shows its gender, since alignment can err
SURE = 0.9  # the share of a cue's entities that must agree where a mistake would be a false statement

_VALUES = {
    **dict.fromkeys(("true", "True", "TRUE", "yes"), YES),
    **dict.fromkeys(("false", "False", "FALSE", "no"), NO),
    **dict.fromkeys(("1", "1.0"), "1"),
}


@dataclass(frozen=True)
class Referent:
    """A node without its value, unless the corpus knows it. Records with equal referents share a search."""

    known: str
    form: str
    features: frozenset[str]
    animacy: str = ""  # empty when unsure
    number: str = SINGULAR
    pronoun: str = ""
    value: str = ""  # only if it changes the wording: yes, no or 1
    is_figure: bool = False
    may_be_person: bool = False  # some evidence says so, though other evidence may disagree
    is_list: bool = False  # it stands for all the objects of a repeated property

    def meets(self, need: str) -> bool:
        return self.is_figure if need == FIGURE else need in (self.animacy, self.number)


class Entities:
    def __init__(self, known: Iterable[Entity], by_cue: Mapping[str, Mapping[str, float]], grammar: Grammar):
        self.known = {entity.term.text: entity for entity in known}
        self.by_cue, self.grammar = by_cue, grammar

    def referents(self, graph: Graph) -> tuple[Referent, ...]:
        stated = {
            subject: pronoun
            for subject, name, value in graph.triples
            if (pronoun := self.grammar.stated_pronoun(name_words(name), graph.terms[value].text))
        }
        nodes = enumerate(zip(graph.terms, features(graph), strict=True))
        return tuple(self._referent(term, own, stated.get(node, "")) for node, (term, own) in nodes)

    def _referent(self, term: Term, own: frozenset[str], stated: str) -> Referent:
        value = _VALUES.get(term.text, "")
        if term.form != NAME:
            return Referent("", term.form, own, value=value, is_figure=is_figure(term))
        entity = self.known.get(term.text)
        own = own.union(entity.features) if entity else own
        animacy = PERSON if stated else self._animacy(term, own)
        number = PLURAL if self._is_plural(term, own) else SINGULAR
        votes = self._votes(term, PRONOUN)
        shown = [p for p in votes if self.grammar.animacy.get(p) == PERSON and share_of(votes, p) > USUAL]
        if number == PLURAL:
            pronoun = ""
        elif animacy == PERSON:
            pronoun = stated or "".join(shown)
        else:
            pronoun = self.grammar.thing_pronoun if animacy == THING else ""
        known = term.text if entity else ""
        may_be_person = animacy == PERSON or (not animacy and self._has_personal_property(own))
        return Referent(known, NAME, own, animacy, number, pronoun, value, is_figure(term), may_be_person)

    def _votes(self, term: Term, question: str) -> Mapping[str, int]:
        entity = self.known.get(term.text)
        return entity.votes.get(question, {}) if entity else {}

    def answers(self, question: str, term: Term, own: Iterable[str]) -> Mapping[str, float]:
        """The entity's own votes, or else those of its most telling cues."""
        return self._votes(term, question) or self.by_cues(question, term, own)

    def by_cues(self, question: str, term: Term, own: Iterable[str]) -> Mapping[str, float]:
        found = (self.votes_for(question, group) for group in cues(question, term, own, self.grammar))
        return next(filter(None, found), {})

    def votes_for(self, question: str, group: Iterable[str]) -> Mapping[str, float]:
        """The summed votes of some cues; none if they are too few to believe."""
        total: Counter[str] = Counter()
        for cue in group:
            total.update(self.by_cue.get(f"{question} {cue}", {}))
        return total if total.total() >= EVIDENCE else {}

    def _is_plural(self, term: Term, own: frozenset[str]) -> bool:
        answers = self.answers(AGREEMENT, term, own)
        return self.grammar.looks_plural(term.text) and share_of(answers, PLURAL) > 0.5

    def _animacy(self, term: Term, own: frozenset[str]) -> str:
        """A person must never be `it`, so a name that could be a person's needs more evidence."""
        answers = self._votes(term, ANIMACY)
        if sum(answers.values()) >= EVIDENCE and share_of(answers, PERSON) != 0.5:
            return PERSON if share_of(answers, PERSON) > 0.5 else THING
        head, properties = (self._shares(group) for group in cues(ANIMACY, term, own, self.grammar))
        things = [cue for cue, share in properties.items() if share >= SURE]
        if min(properties.values(), default=1) < 0.5:
            return PERSON if not things and min(properties.values()) <= 1 - SURE else ""
        words = term.text.partition(" (")[0].partition(",")[0].split() or [term.text]
        # Not `Ann Hall`.
        by_head = any(share >= SURE for share in head.values()) and (len(words) > 2 or things)
        # What a thing has, a person may have too. Being a property's object tells more.
        by_properties = len(things) == len(properties) and (
            any(cue[0] == "<" for cue in things) or len(things) == len(own) > 1
        )
        return THING if by_head or by_properties or len(things) > 2 or _is_impersonal(words) else ""

    def _has_personal_property(self, own: frozenset[str]) -> bool:
        return any(share <= 1 - SURE for share in self._shares(own).values())

    def _shares(self, group: Iterable[str]) -> dict[str, float]:
        """The share of things among the entities of each cue that has enough."""
        return {cue: share_of(votes, THING) for cue in group if (votes := self.votes_for(ANIMACY, [cue]))}


def share_of(answers: Mapping[str, float], answer: str) -> float:
    return answers.get(answer, 0) / (sum(answers.values()) or 1)


def _is_impersonal(words: Sequence[str]) -> bool:
    """A person's name neither ends in a word in lower case nor has a long number in it."""
    has_number = any(sum(map(str.isdigit, word)) > 2 for word in words)
    return has_number or (len(words) > 1 and words[-1].islower() and words[0][0].isupper())
