"""Which subjects and objects of some triples a text leaves unsaid. It shares nothing with the generator."""

import re
from collections.abc import Iterator
from functools import lru_cache

from dnlg.metrics.numbers import MONTHS, canonical, in_figures
from dnlg.metrics.terms import ANNOTATION
from dnlg.metrics.transliteration import to_ascii
from dnlg.records import Record

_Words = tuple[str, ...]
_Wording = tuple[_Words, ...]  # the parts between an entity's commas, which a text may say apart
_Span = tuple[int, int]

_QUALIFIER = re.compile(r"\([^()]*\)|(?<=\w) (?:language|people|cuisine|music)$")
_DATE = re.compile(r"(\d{4})-(0?[1-9]|1[0-2])-(\d\d?)")
_EXPONENT = re.compile(r"\b\d+(?:\.\d+)?e[-+]?\d\d?\b")
_INITIALS = re.compile(r"\b[a-z](?: ?\. ?[a-z]\b)+")
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_SAME = {month[:3]: month for month in MONTHS} | {"sept": "september", "saint": "st", "negative": "minus"}
_SAME |= {"gram": "g", "kilogram": "kg", "metre": "m", "meter": "m", "kilometre": "km", "kilometer": "km"}
_SMALL_WORDS = frozenset({"the", "of", "in", "and"})
_NO_ENTITY = ((), ((("true",),),), ((("false",),),))  # a truth value is said by "is" or "is not"
_SHORT_NAMES = {"United States": ("US", "USA"), "United Kingdom": ("UK",)}


def entities_of(record: Record) -> list[str]:
    found = (name for fact in record.facts for name in (fact.subject, fact.value))
    return [name for name in dict.fromkeys(found) if _wordings(name) not in _NO_ENTITY]


def unsaid_entities(record: Record, text: str) -> list[str]:
    entities = entities_of(record)
    # Tokenised output writes 1,234.5 as `1 , 234 . 5`, and the same could also be three numbers.
    glued = re.sub(r"(?<=\d) ([.,]) (?=\d)", r"\1", text)
    readings = dict.fromkeys([text, glued, re.sub(r"- (?=\d)", "-", glued)])
    said = {entity for reading in readings for entity in _said(entities, _words(reading))}
    return [entity for entity in entities if entity not in said]


def _said(entities: list[str], words: _Words) -> Iterator[str]:
    found = {
        entity: [
            places for wording in _wordings(entity) if all(places := [_find(part, words) for part in wording])
        ]
        for entity in entities
    }
    # A name needs only its shortest wording, so "Brittany and France" says France and "Brittany (France)".
    needed = {entity: min(ways, key=_length, default=[]) for entity, ways in found.items()}
    for entity, wordings in found.items():
        others = {span for other in entities if other != entity for at in needed[other] for span in at}
        # "Lyon Airport" does not say Lyon. An entity of several parts needs only one outside such a name.
        if any(not _is_inside(span, others) for way in wordings for places in way for span in places):
            yield entity


def _length(way: list[list[_Span]]) -> int:
    return sum(places[0][1] - places[0][0] for places in way)


def _find(part: _Words, words: _Words) -> list[_Span]:
    starts = (at for at, word in enumerate(words) if word == part[0])
    return [(at, at + len(part)) for at in starts if words[at : at + len(part)] == part]


def _is_inside(span: _Span, others: set[_Span]) -> bool:
    return any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in others)


@lru_cache(maxsize=4096)
def _wordings(entity: str) -> tuple[_Wording, ...]:
    name = ANNOTATION.sub("", entity.strip()).replace("_", " ").strip("\"' ")
    if date := _DATE.fullmatch(name):
        year, number, day = map(canonical, date.groups())
        return tuple(
            (order,)
            for month in (MONTHS[int(number) - 1], number)
            for order in ((day, month, year), (month, day, year), (year, month, day))
        )
    names = [name, _QUALIFIER.sub(" ", name), *_SHORT_NAMES.get(name, ())]
    wordings = (tuple(filter(None, map(_words, each.split(", ")))) for each in names)
    return tuple(dict.fromkeys(filter(None, wordings)))


def _words(text: str) -> _Words:
    """What is left when case, accents, punctuation, plurals and the spelling of numbers are put aside."""
    text = to_ascii(text.replace("°", " ")).lower().replace("_", " ")
    text = _EXPONENT.sub(lambda match: canonical(match[0]), text)
    text = _INITIALS.sub(lambda match: re.sub(r"[. ]", "", match[0]), text)
    text = re.sub(r"(?<![\w)])-(?=\d)", " minus ", text)
    tokens = _TOKEN.findall(in_figures(text))
    return tuple(_fold(token) for token in tokens if token not in _SMALL_WORDS)


def _fold(token: str) -> str:
    if token[0].isdecimal():
        return canonical(token)
    token = _SAME.get(token, token)
    singular = token.removesuffix("s") if len(token) > 3 else token
    return _SAME.get(singular, singular) if len(singular) > 3 else singular
