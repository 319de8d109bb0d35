"""Nouns that English does not leave as `the X is Y`: it has a verb for them, or a construction."""

from dnlg.languages.en_phrases import are_people
from dnlg.languages.relations import (
    BARE_OBJECT,
    DATE,
    DEATH,
    HEADCOUNT,
    LIFE,
    NAME,
    NATION,
    NUMBER,
    OBJECT,
    PERSON,
    PHRASE,
    QUANTITY,
    REFERENCE,
    THING,
    TRADE,
    WARE,
    YEAR,
    Relation,
)

_CLASSES = ("type", "kind", "category")
_TRADES = ("occupation", "profession", "job")
SEVERAL_AT_ONCE = (*_TRADES, "nationality", "citizenship", "language", "genre")
_PLACES = ("city", "town", "village", "district", "neighbourhood", "neighborhood", "location")
_LOOKS = ("colour", "color", "shape", "size")
_VERBS = {"price": "costs", "cost": "costs", "weight": "weighs"}
_EVENTS = {"birth": "was born", "death": "died", "burial": "is buried"}
_CIRCUMSTANCES = {"year": "in", "place": "in", "city": "in", "cause": "of"}
_REFERENCES = ("id", "identifier", "slug", "handle", "link", "href", "src", "image", "photo", "thumbnail")
# A `product type` classes the subject, but a `fuel type` does not.
_WHOLES = ("item", "product", "property", "entity", "listing", "record", "main", "primary")


def classifies(words: list[str]) -> bool:
    return words[-1] in _CLASSES and (len(words) == 1 or (len(words) == 2 and words[0] in _WHOLES))


def topic_of(words: list[str]) -> str:
    name, last = " ".join(words), next((word.lower() for word in words[::-1] if not word.isdigit()), "")
    found = {
        REFERENCE: last.removesuffix("s") in _REFERENCES or words[0] in ("image", "img"),
        DEATH: event_verb(words) in ("died", "is buried"),
        TRADE: name in _TRADES,
        NATION: name == "nationality",
        LIFE: event_verb(words) or name in ("citizenship", "surname"),
        WARE: last in ("price", "cost", *_LOOKS),
        HEADCOUNT: len(words) == 1 and are_people(name),
    }
    return next((topic for topic, holds in found.items() if holds), "")


def attribute(words: list[str], value: str, relation: Relation) -> str:
    """The predicate for a name, if it has one."""
    name, bare = " ".join(words), value.replace(OBJECT, BARE_OBJECT)
    if event := _event(words, relation):
        return f"{event} {value}"
    if name in _VERBS and relation.form in (NUMBER, QUANTITY) and relation.animacy != PERSON:
        return f"{_VERBS[name]} {value}"
    if relation.form != NAME:
        return ""
    if name == "nationality" and relation.adjective:
        return f"is {bare}"
    if name in _TRADES or relation.classing:
        return f"is a {bare}"
    if relation.animacy != THING:
        return ""
    if classifies(words) and not relation.many:
        return f"is a {bare}"
    return f"is in {value}" if name in _PLACES else f"is {bare} in {name}" if name in _LOOKS else ""


def event_verb(words: list[str]) -> str:
    """Of a name such as `death date` or `place of birth`."""
    named = [word for word in words if word != "of"]
    return next((_EVENTS[word] for word in named if word in _EVENTS and len(named) == 2), "")


def is_place(words: list[str]) -> bool:
    return words[-1].endswith(_PLACES) or "place" in words


def is_cause(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in _EVENTS and words[1] == "cause"


def _event(words: list[str], relation: Relation) -> str:
    """`birth date`, and `date of birth`, as `was born on`. No preposition fits `between 1901 and 1905`."""
    named = [word for word in words if word != "of" and not (word == "cause" and relation.form == PHRASE)]
    for event, circumstance in (named, named[::-1]) if len(named) == 2 else ():
        times = {DATE: "on", YEAR: "in", NUMBER: "in"} if circumstance == "date" else {}
        if event in _EVENTS and (preposition := times.get(relation.form) or _CIRCUMSTANCES.get(circumstance)):
            return f"{_EVENTS[event]} {preposition}"
    return ""
