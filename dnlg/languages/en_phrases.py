"""Tells what sort of phrase a cell of free text is, from its first word and its head."""

import re
from collections.abc import Collection

from dnlg.languages.en_words import (
    CONFERRING,
    DETERMINERS,
    INTRANSITIVE,
    IRREGULAR_PASTS,
    PREPOSITIONS,
    is_participle,
    is_plural,
)
from dnlg.languages.numerals import DIGITS, WORDS, EnglishNumerals
from dnlg.languages.relations import (
    AMOUNT,
    COUNT,
    GLOSSED_COUNT,
    LINKED,
    NOUN_PHRASE,
    PASSIVE,
    REMARK,
    ROLE,
    UNSAYABLE,
    YEARS,
)

_ACTIVE = INTRANSITIVE | IRREGULAR_PASTS | {"led", "graduated", "taught", "received", "collaborated"}
_ADVERBIALS = frozenset({"c.", "ca.", "circa", "somewhere", "abroad"})
_AFTER_HEAD = re.compile(rf"[,;(/:]| [-–&] | (?:and|who|which|that|{'|'.join(sorted(PREPOSITIONS))}) ")
_SENTENCE = re.compile(
    r"(?:[Hh]e|[Ss]he|[Tt]hey|(?:[Hh]is|[Hh]er|[Tt]heir) [a-z]+) (?:is|was|are|were|has|had) [a-z]"
)
_NEXT_SENTENCE = re.compile(r"\b[a-z]{4,}\. [A-Z][a-z]+ [a-z]")
_AGENT = re.compile(r"\w{3,}(?:er|or|ist|ian|man|ess|ant|ent|ee)")
_PEOPLE = ("people", "persons", "adults", "guests")
_NUMERALS = EnglishNumerals()
_COUNT_LIMIT = 100  # a greater number that opens a phrase is more often a year or a part of a name


def head_of(value: str) -> str:
    """That of its first item, in lower case."""
    words = re.findall(r"[^\W\d][\w.'’-]*", _AFTER_HEAD.split(f"{value.lower()} ")[0])
    return words[-1].replace(".", "") if words else ""


def looks_like_role(noun: str) -> bool:
    return bool(_AGENT.fullmatch(noun))


def are_people(plural: str) -> bool:
    return plural in _PEOPLE or (is_plural(plural) and looks_like_role(plural[:-1]))


def sort_of(value: str, roles: Collection[str]) -> str:
    first, second = (*value.split(), "")[:2]
    if not re.search(r"[^\W\d]", value.replace("and", "")) and re.search(r"\b\d{4}\b", value):
        return YEARS
    if _SENTENCE.match(value) or _NEXT_SENTENCE.search(value):
        return UNSAYABLE
    if first == "was" and second:
        return REMARK
    number = next(_NUMERALS.find(value.lower()), None)
    if number and not number.start and number.form in (DIGITS, WORDS) and number.number < _COUNT_LIMIT:
        rest = value[number.end :].strip()
        if not rest or rest[0] in ",(:" or rest.startswith("- "):
            return GLOSSED_COUNT if rest else COUNT
        if value[number.end] == " " and rest[0].islower():
            return AMOUNT
    is_role = head_of(value) in roles and not is_plural(head_of(value))
    # A verb may only modify a noun: `retired teacher`, `left wing`.
    is_modifier = (
        second.islower()
        and second not in (*PREPOSITIONS, *DETERMINERS, "and")
        and (is_role or len(value.split()) == 2)
    )
    if opens_with_verb(value) and not is_modifier:
        verb = first.lower().rstrip(",;")
        takes_object = second not in PREPOSITIONS and second not in ("", "and") and first[-1] not in ",;"
        return PASSIVE if verb in CONFERRING or not (verb in _ACTIVE or takes_object) else REMARK
    if first in _ADVERBIALS or (first in PREPOSITIONS and second):
        return LINKED
    return ROLE if is_role else NOUN_PHRASE


def opens_with_verb(value: str) -> bool:
    """With a capital it may open a title, so only the verbs that often open a remark count."""
    first, second = (*value.split(), "", "")[:2]
    verb = first.lower().rstrip(",;")
    if not (is_participle(verb) or verb in IRREGULAR_PASTS):
        return False
    if verb in CONFERRING or verb in _ACTIVE:
        return bool(second) and (first.islower() or verb in CONFERRING or second.islower())
    is_governing = (
        second in (*PREPOSITIONS, *DETERMINERS, "", "and") or second[0].isupper() or first[-1] in ",;"
    )
    return first.islower() and is_governing
