"""English for writing about entities: pronouns, agreement and dates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import ClassVar

from dnlg.languages import en_relations
from dnlg.languages.en import English
from dnlg.languages.en_words import (
    ANAPHORS,
    AUXILIARIES,
    DETERMINERS,
    MONTHS,
    PREPOSITIONS,
    UNITS,
    VERBS,
    after_one,
    is_plural,
    stem,
    without_s,
)
from dnlg.languages.grammar import DATE, PERSON, PLURAL, SINGULAR, THING, YEAR, Grammar, Relation, Wordings

_GENDERS = {"male": "he", "man": "he", "m": "he", "female": "she", "woman": "she", "f": "she"}
_CAN_PRECEDE_BY = ("run", "runs", "lives", "flows", "lies")


@dataclass(frozen=True)
class EnglishGrammar(Grammar):
    article: ClassVar[str] = "the"
    genitive: ClassVar[str] = "'s"
    have: ClassVar[frozenset[str]] = frozenset({"has", "have"})
    thousands: ClassVar[str] = ","
    conjunction: ClassVar[str] = "and"
    disjunction: ClassVar[str] = "or"
    demonstratives: ClassVar[frozenset[str]] = frozenset({"this"})
    auxiliaries: ClassVar[frozenset[str]] = AUXILIARIES
    prepositions: ClassVar[frozenset[str]] = PREPOSITIONS
    relational: ClassVar[frozenset[str]] = frozenset({"of", "to"})
    possessives: ClassVar[Mapping[str, str]] = {"it": "its", "he": "his", "she": "her", "they": "their"}
    animacy: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("he", "she", "who", "whom"), PERSON),
        **dict.fromkeys(("it", "which", "where"), THING),
    }
    relatives: ClassVar[Mapping[str, str]] = {PERSON: "who", THING: "which"}
    thing_pronoun: ClassVar[str] = "it"
    anaphors: ClassVar[frozenset[str]] = ANAPHORS

    def dates(self, day: date) -> dict[str, str]:
        month, number, year = MONTHS[day.month - 1], day.day, day.year
        nth = English().day(number)
        return {
            "February 3, 2001": f"{month} {number}, {year}",
            "February 3rd, 2001": f"{month} {nth}, {year}",
            "3 February 2001": f"{number} {month} {year}",
            "3rd February 2001": f"{nth} {month} {year}",
            "the 3rd of February, 2001": f"the {nth} of {month}, {year}",
            "Feb 3, 2001": f"{month[:3]} {number}, {year}",
            "3 Feb 2001": f"{number} {month[:3]} {year}",
            **super().dates(day),
            "02/03/2001": f"{day.month:02}/{number:02}/{year}",
        }

    def stated_pronoun(self, words: Sequence[str], value: str) -> str:
        return _GENDERS.get(value.lower(), "") if {"gender", "sex"}.intersection(words) else ""

    def number(self, verb: str, tag: str) -> str:
        if verb in ("are", "were", "have") or tag in ("VBP", "VB"):
            return PLURAL
        return SINGULAR if verb in ("is", "was", "has") or tag == "VBZ" else ""

    def looks_plural(self, name: str) -> bool:
        return any(is_plural(word) for word in re.split(r" of | in |,| \(", name.lower())[0].split()[-1:])

    def is_determiner(self, word: str) -> bool:
        return word in DETERMINERS

    def is_unit(self, word: str) -> bool:
        return word in UNITS

    def is_measure(self, word: str) -> bool:
        return word in UNITS

    def after_one(self, words: Sequence[str]) -> list[str]:
        return after_one(words)

    def is_slip(self, word: str, following: str) -> bool:
        return following == "by" and without_s(word) in VERBS and word not in _CAN_PRECEDE_BY  # `is lead by`

    def stem(self, word: str) -> str:
        return stem(word)

    def before_time(self, word: str, form: str) -> str:
        return {("in", DATE): "on", ("on", YEAR): "in"}.get((word, form), word)

    def wordings(self, relation: Relation, words: Sequence[str]) -> Wordings:
        return en_relations.wordings(relation, words)
