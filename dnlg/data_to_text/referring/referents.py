"""Decides what each node of a record is, as far as wording cares."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.data_to_text.grammar.roles import FIGURE, ONE_ITEM, SEVERAL
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.graph import UNNAMED, Graph, features
from dnlg.data_to_text.mr.labels import TOPIC, Label
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.mr.terms import Term, is_figure
from dnlg.data_to_text.referring.expressions import AGREEMENT, ANIMACY, PRONOUN, Entity, cues
from dnlg.data_to_text.support.subject import Reference
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import NAME, NUMBER, PERSON, PLURAL, SINGULAR, THING, YEAR

EVIDENCE = 2  # entities that a cue needs before it is believed
USUAL = 0.7  # the share of an entity's pronouns that shows its gender, since alignment can err
SURE = 0.9  # the share of a cue's entities that must agree where a mistake would be a false statement
HALF = 0.5  # where either answer may be wrong, the majority decides
_KEPT = 1 << 16
_CAPITALISED, _ANY_WORD = re.compile(r"(?<!\S)[A-Z][a-z]+(?=,?(?: |$))"), "Qzx"


@dataclass(frozen=True)
class Referent:
    """A node without its value, unless the corpus knows it. Records with equal referents share a search."""

    label: Label  # blanked
    features: frozenset[str] = frozenset()
    known: str = ""
    animacy: str = ""  # empty when unsure
    number: str = SINGULAR
    pronoun: str = ""
    value: str = ""  # only if it changes the wording: yes, no or 1
    is_figure: bool = False
    may_be_person: bool = False  # some evidence says so, though other evidence may disagree
    members: tuple[Label, ...] = ()  # where it stands for all the objects of a repeated property

    @property
    def form(self) -> str:
        return self.label.form

    @property
    def is_list(self) -> bool:
        return bool(self.members or self.label.items)

    def meets(self, need: str) -> bool:
        size = SEVERAL if self.is_list else ONE_ITEM
        return self.is_figure if need == FIGURE else need in (self.animacy, self.number, size)


class Entities:
    def __init__(
        self, known: Iterable[Entity], by_cue: Mapping[str, Mapping[str, float]], language: Language
    ):
        self.known = {entity.term.text: entity for entity in known}
        self.by_cue, self.language = by_cue, language
        self._heads = {
            cue.split()[2].rstrip(",")
            for cue in by_cue
            if cue.split()[1:2] == ["head"] and cue.count(" ") > 1
        }
        self.pattern, self._referent = lru_cache(_KEPT)(self._pattern), lru_cache(_KEPT)(self._find_referent)
        self.by_cues, self._sums = lru_cache(_KEPT)(self._by_cues), lru_cache(_KEPT)(self._sum)

    def _pattern(self, name: str) -> str:
        """A name that the corpus lacks, without the words that are no cue, so that many are judged as one."""
        if name in self.known:
            return name
        return _CAPITALISED.sub(lambda word: word[0] if word[0].lower() in self._heads else _ANY_WORD, name)

    def referents(self, graph: Graph, reference: Reference, holds: Collection[Condition]) -> list[Referent]:
        stated = {
            subject: pronoun
            for subject, name, value in graph.triples
            if (pronoun := self.language.stated_pronoun(name_words(name), graph.labels[value].value))
        }
        objects, found = {value for _, _, value in graph.triples}, []
        for node, (label, own) in enumerate(zip(graph.labels, features(graph), strict=True)):
            if label.entity:
                learned = reference.pronoun(holds, is_row=False) if label.name == TOPIC else ""
                found.append(self._entity(label, own, stated.get(node) or learned))
            elif node in objects:
                value = label.key if label.worded else "1" if label.name.endswith("~1") else ""
                found.append(Referent(label, own, value=value, is_figure=label.form in (NUMBER, YEAR)))
            else:
                found.append(self._subject(label, reference, reference.pronoun(holds)))
        return found

    def _subject(self, label: Label, reference: Reference, pronoun: str) -> Referent:
        """Of a row. With no name it needs a pronoun, though nothing tells which."""
        language, animacy = self.language, self.language.animacy.get(pronoun, reference.animacy)
        if label == UNNAMED and not pronoun:
            pronoun = language.plural_pronoun if animacy == PERSON else language.thing_pronoun
        number, pronoun = (PLURAL, "") if label.plural else (SINGULAR, pronoun)
        return Referent(
            label, animacy=animacy, number=number, pronoun=pronoun, may_be_person=animacy == PERSON
        )

    def _entity(self, label: Label, own: frozenset[str], stated: str) -> Referent:
        value = label.key if label.worded or label.key in (YES, NO, "1") else ""
        blank = label.but(owners=()) if label.worded else label.blanked().but(owners=())
        is_counted = is_figure(label.value, label.form)
        if label.form != NAME:
            return Referent(blank, own, value=value, is_figure=is_counted)
        may_be_plural = self.language.looks_plural(label.value)
        return self._referent(blank, own, value, is_counted, self.pattern(label.value), stated, may_be_plural)

    def _find_referent(
        self,
        label: Label,
        own: frozenset[str],
        value: str,
        is_counted: bool,
        name: str,
        stated: str,
        may_be_plural: bool,
    ) -> Referent:
        term = Term(name, NAME)
        entity = self.known.get(term.text)
        own = own.union(entity.features) if entity else own
        animacy = self.language.animacy.get(stated, PERSON) if stated else self._animacy(term, own)
        is_plural = may_be_plural and share_of(self.answers(AGREEMENT, term, own), PLURAL) > HALF
        is_plural = label.lexeme.gender.endswith(PLURAL) if label.lexeme else is_plural
        number = PLURAL if is_plural else SINGULAR
        votes = self._votes(term, PRONOUN)
        shown = [p for p in votes if self.language.animacy.get(p) == PERSON and share_of(votes, p) > USUAL]
        if number == PLURAL:
            pronoun = ""
        elif animacy == PERSON:
            pronoun = stated or "".join(shown)
        else:
            pronoun = self.language.thing_pronoun if animacy == THING else ""
        known = term.text if entity else ""
        may_be_person = animacy == PERSON or (not animacy and self._has_personal_property(own))
        return Referent(label, own, known, animacy, number, pronoun, value, is_counted, may_be_person)

    def _votes(self, term: Term, question: str) -> Mapping[str, int]:
        entity = self.known.get(term.text)
        return entity.votes.get(question, {}) if entity else {}

    def answers(self, question: str, term: Term, own: Iterable[str]) -> Mapping[str, float]:
        """The entity's own votes, or else those of its most telling cues."""
        return self._votes(term, question) or self.by_cues(question, self.pattern(term.text), frozenset(own))

    def _by_cues(self, question: str, name: str, own: frozenset[str]) -> Mapping[str, float]:
        groups = cues(question, Term(name, NAME), own, self.language)
        return next(filter(None, (self.votes_for(question, group) for group in groups)), {})

    def votes_for(self, question: str, group: Iterable[str]) -> Mapping[str, float]:
        """The summed votes of some cues; none if they are too few to believe."""
        return self._sums(question, tuple(group))

    def _sum(self, question: str, group: tuple[str, ...]) -> Mapping[str, float]:
        total: Counter[str] = Counter()
        for cue in group:
            total.update(self.by_cue.get(f"{question} {cue}", {}))
        return total if total.total() >= EVIDENCE else {}

    def _animacy(self, term: Term, own: frozenset[str]) -> str:
        """A person must never be `it`, so a name that could be a person's needs more evidence."""
        answers = self._votes(term, ANIMACY)
        if sum(answers.values()) >= EVIDENCE and share_of(answers, PERSON) != HALF:
            return PERSON if share_of(answers, PERSON) > HALF else THING
        head, properties = (self._shares(group) for group in cues(ANIMACY, term, own, self.language))
        things = [cue for cue, share in properties.items() if share >= SURE]
        if min(properties.values(), default=1) < HALF:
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
