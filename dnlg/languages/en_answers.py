"""Words a yes, a no or a dialogue act's code from its field's name."""

import re

from dnlg.languages.en_words import (
    ADJECTIVES,
    AUXILIARIES,
    DETERMINERS,
    MASS_NOUNS,
    PREPOSITIONS,
    VERBS,
    is_adjective,
    is_participle,
    is_plural,
    without_s,
)
from dnlg.languages.neutral import ANY
from dnlg.languages.relations import SUBJECT

_QUALITY = re.compile(
    r"(friendly|proof|free|resistant|ful|less|ous|safe|ready|only"
    r"|\w\w[^e ]ed|\b(us|ag|dy|ic|r)ed|\w\w(?<!timet|turnt|veget)[ai]ble)$"  # but not `shed` or `cable`
)
_STATES = ("accepted", "allowed", "available", "included", "needed", "required", "supported")
_DENIALS = {"is": "is not", "has": "has no", "can": "cannot"}


def answer(words: list[str], holds: bool) -> str:
    """The clause for a yes or a no. It opens with `SUBJECT` unless the name has a subject of its own."""
    verb, rest, negator = words[0], words[1:], [] if holds else ["not"]
    if rest and (verb in ("was", "will", "must", "does") or (verb == "has" and rest[0] == "been")):
        return " ".join([SUBJECT, verb, *negator, *rest])
    if rest and verb in _DENIALS:
        said = [verb, *(_counted_once(rest) if verb == "has" else rest)]
        return " ".join([SUBJECT, *(said if holds else [_DENIALS[verb], *rest])])
    if rest and words[-1] in _STATES:
        return " ".join([*words[:-1], be(words[-2]), *negator, words[-1]])
    if rest and verb not in VERBS and without_s(verb) in VERBS:
        return " ".join([SUBJECT, *(words if holds else ["does not", without_s(verb), *rest])])
    is_quality = _QUALITY.search(" ".join(words)) or (not rest and verb in ADJECTIVES)
    is_state = not rest and is_participle(verb) and len(verb) > len("led")  # so short a word may be initials
    if is_quality or is_state or (rest and verb in PREPOSITIONS):
        return " ".join([SUBJECT, "is", *negator, *words])
    return " ".join([SUBJECT, "has", *(_counted_once(words) if holds else ["no", *words])])


def is_question(words: list[str]) -> bool:
    """Whether `no` answers a name. Of `language` it may be a code."""
    is_quality = is_participle(words[-1]) or is_adjective(words[-1]) or words[-1] == "only"
    return words[-1] not in PREPOSITIONS and (words[0] in AUXILIARIES or is_quality)


def coded(words: list[str], code: str) -> str:
    """The clause for `ANY`, for `UNKNOWN`, or with no code for a value that is asked for."""
    name = " ".join(words)
    clause = answer(words, True).replace(SUBJECT, "it")
    if not code and is_question(words) and (parts := re.match(r"(.+?) (is|are|can|was|will) (.+)", clause)):
        return f"{parts[2]} {parts[1]} {parts[3]}"
    if not code:
        return f"what is it {name}" if name in PREPOSITIONS else f"what {be(name)} the {name}"
    question = f"what it is {name}" if name in PREPOSITIONS else ""
    if not question and (words[0] == "has" or not clause.startswith("it has ")):
        question = f"whether {clause}"
    if question:
        return f"it does not matter {question}" if code == ANY else f"it is not known {question}"
    return f"any {name} will do" if code == ANY else f"there is no information on the {name}"


def be(noun: str) -> str:
    return "are" if is_plural(noun) else "is"


def _counted_once(words: list[str]) -> list[str]:
    """`a garden`, but `parking` and `stairs`."""
    noun = words[-1].lower()
    is_mass = noun in MASS_NOUNS or noun.endswith("ing") or not noun.isalpha()
    return words if is_mass or is_plural(noun) or words[0] in DETERMINERS else ["a", *words]
