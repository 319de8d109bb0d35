"""Reads a property's name as an English verb phrase, where it is one."""

from dnlg.languages.en_words import (
    ADVERBS,
    AUXILIARIES,
    CONFERRING,
    DETERMINERS,
    GOVERNED,
    INTRANSITIVE,
    IRREGULAR_PASTS,
    PREPOSITIONS,
    PRESENT_OF,
    VERBS,
    after_one,
    is_adjective,
    is_participle,
    is_plural,
    with_s,
    without_s,
)
from dnlg.languages.relations import BARE_OBJECT, DATE, OBJECT, YEAR, Relation


def predicate_of(words: list[str], value: str, relation: Relation) -> str:
    """The name as a verb phrase with a singular subject, if it reads as one."""
    lead = 0
    while lead < len(words) - 1 and (words[lead] in ADVERBS or words[lead].endswith("ly")):
        lead += 1
    verb, last, phrase = words[lead], words[-1], " ".join(words)
    is_open = last in PREPOSITIONS or (last == verb and len(words) == lead + 1)
    when = {DATE: "on", YEAR: "in"}.get(relation.form, "")
    if words[0] in AUXILIARIES and len(words) > 1:
        if words[0] in ("has", "have") and not (
            is_participle(words[1]) or words[1] in (*PREPOSITIONS, "been")
        ):
            return f"{phrase} {value}" if last in PREPOSITIONS else ""
        if words[0] in ("is", "was") and last == "of":
            return f"{words[0]} {_role(words[1:], value)}"
        return " ".join(filter(None, (phrase, "" if last in PREPOSITIONS else when, value)))
    if phrase in PRESENT_OF:
        return f"{PRESENT_OF[phrase]} {value}"
    if words[:2] in (["member", "of"], ["part", "of"]) and last not in PREPOSITIONS and last != "speech":
        # Unlike `place of birth`, it is the subject.
        return f"is {_role(words[:2], _named(words[2:], value))}"
    if is_participle(verb) or verb in IRREGULAR_PASTS:
        if verb in GOVERNED and not relation.many and last not in PREPOSITIONS:  # `related themes`
            words = [*words[: lead + 1], *after_one(words[lead + 1 :])]
        return _past(words, verb, value, when, is_open)
    if without_s(verb) in VERBS and (verb not in VERBS or last in PREPOSITIONS) and "of" not in words[1:2]:
        finite = " ".join([*words[:lead], with_s(verb) if verb in VERBS else verb])
        if is_open:
            return " ".join([finite, *words[lead + 1 :], value])
        return f"{finite} {_named(words[lead + 1 :], value)}"
    if last in PREPOSITIONS:
        if last != "of" and is_plural(verb):  # `flows into`
            return f"{phrase} {value}"
        is_bare = is_adjective(verb) or verb in PREPOSITIONS or verb.endswith("ing") or last == "than"
        return f"is {phrase} {value}" if is_bare else f"is {_role(words, value)}"
    if len(words) == 2 and is_participle(last) and when and verb in ("date", "year"):
        return _past([last], last, value, when, True)
    if len(words) == 2 and is_participle(last) and not when:  # `services offered`
        base = next((form for form in (last[:-1], last[:-2]) if form in VERBS), "")
        return base and f"{with_s(base)} {_named(words[:1], value)}"
    if verb in PREPOSITIONS:
        return f"is {_named(words, value)}"
    return f"is {phrase} {GOVERNED[phrase]} {value}" if phrase in GOVERNED else ""


def _past(words: list[str], verb: str, value: str, when: str, is_open: bool) -> str:
    phrase, rest = " ".join(words), words[words.index(verb) + 1 :]
    is_active = (verb in INTRANSITIVE or verb in IRREGULAR_PASTS) and "by" not in rest
    is_state = verb in GOVERNED and verb not in ("born", "buried", "died")
    be = "" if is_active else "is " if is_state or verb in ("known", "used", "spoken", "owned") else "was "
    if rest and rest[-1] in PREPOSITIONS:
        return f"{be}{phrase} {value}"
    if is_open:
        preposition = when or GOVERNED.get(verb, "")
        if preposition:
            return f"{be}{phrase} {preposition} {value}"
        return f"{be}{phrase} {value}" if verb in CONFERRING else f"{phrase} {value}"
    if when and rest in (["date"], ["year"]):
        return f"{be}{' '.join(words[:-1])} {when} {value}"
    if rest[0] in PREPOSITIONS:
        return f"{be}{phrase} {when} {value}" if when else f"{be}{_named(words, value)}"
    if is_state and not when:  # `related topic`
        return f"is {verb} {GOVERNED[verb]} {value if 'or' in rest else _named(rest, value)}"
    return f"{verb} {_named(rest, value)}" if verb in IRREGULAR_PASTS else ""


def _role(words: list[str], value: str) -> str:
    """`member of` as `a member of`."""
    is_bare = words[0] in DETERMINERS or is_adjective(words[0]) or is_participle(words[0])
    return f"{'' if is_bare else 'the ' if words[0] == 'same' else 'a '}{' '.join(words)} {value}"


def _named(words: list[str], value: str) -> str:
    """`in league` as `in the league`, with the value in apposition."""
    start = max((i + 1 for i, word in enumerate(words) if word in PREPOSITIONS), default=0)
    article = [] if DETERMINERS.intersection(words[start:]) else ["the"]
    is_clause = words[start - 1 : start] == ["while"]  # a conjunction needs a verb
    named = f"is {value}" if is_clause else value.replace(OBJECT, BARE_OBJECT)
    return " ".join([*words[:start], *article, *words[start:], named])
