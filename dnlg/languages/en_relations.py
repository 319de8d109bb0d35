"""Words a property from its name, which English grammar reads as a verb phrase or a noun phrase."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dnlg.languages.en_answers import answer, coded, is_question
from dnlg.languages.en_attributes import attribute, event_verb, is_cause
from dnlg.languages.en_predicates import predicate_of
from dnlg.languages.en_words import (
    AUXILIARIES,
    DETERMINERS,
    INTRANSITIVE,
    LABELS,
    MASS_NOUNS,
    NUMBERING,
    PARTICIPLE_OF,
    PREPOSITIONS,
    UNITS,
    after_one,
    is_participle,
    is_plural,
    plural_of,
    without_s,
)
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import (
    AMOUNT,
    BARE_OBJECT,
    CODE,
    COUNT,
    COUNTRY,
    DATE,
    GLOSSED_COUNT,
    LABELLED,
    LINKED,
    NAME,
    NUMBER,
    OBJECT,
    PASSIVE,
    PERSON,
    PHRASE,
    QUALIFIED_ROLE,
    QUANTITY,
    REMARK,
    ROLE,
    SORTS,
    SUBJECT,
    TRUTH,
    UNSAYABLE,
    YEAR,
    Relation,
    Wordings,
)

_COUNTED = (NUMBER, YEAR)  # a count can look like a year


def wordings(relation: Relation, name: Sequence[str]) -> Wordings:
    words, value = _with_unit(list(name), relation)
    if relation.form == CODE:
        return _apart(coded(words, relation.value))
    if relation.form in SORTS or relation.form == COUNTRY:
        return _for_sort(words, relation)
    if relation.timeless:
        return replace(_nominal(_as_noun(words), value, relation), stilted=())
    if relation.form == TRUTH or (relation.value in (YES, NO) and is_question(words)):
        clause = answer(words, relation.value == YES)
        if clause.startswith(SUBJECT):
            return _verbal(clause.removeprefix(f"{SUBJECT} "), relation)
        return _apart(clause)
    if counted := _counted(words, relation):
        there = "there is" if relation.value == "1" else "there are"
        had = f"{value} {_agreeing(counted, relation)}"
        return replace(_verbal(f"has {had}", relation), sequels=(f"{there} {had}",))
    if relation.form == QUANTITY and len(words) == 1 and is_plural(words[0]) and words[0] not in UNITS:
        return _verbal(f"has {value}", relation)  # the value names what it counts
    if predicate := predicate_of(words, value, relation):
        return _verbal(predicate, relation)
    words = words[1:] if words[0] in ("has", "have") and len(words) > 1 else words
    nominal = _nominal([words[1], "of", words[0]] if is_cause(words) else words, value, relation)
    if predicate := attribute(words, value, relation):
        return replace(_verbal(predicate, relation), stilted=nominal.clauses[:1])
    return replace(nominal, guesses=_guesses(words, value, relation))


def _for_sort(words: list[str], relation: Relation) -> Wordings:
    """For a cell that is unlike most of its column."""
    sort, nominal = relation.form, _nominal(words, OBJECT, replace(relation, form=PHRASE))
    is_verbal = is_participle(words[0]) and (len(words) == 1 or words[-1] in PREPOSITIONS)
    if sort == COUNT:
        return wordings(replace(relation, form=NUMBER), words)
    if sort == GLOSSED_COUNT:
        return _nominal(["number", "of", *words], OBJECT, replace(relation, form=PHRASE, many=False))
    if sort in (UNSAYABLE, LABELLED):
        label = f"{' '.join(words)} : {OBJECT}"
        return Wordings((), stilted=(f"{SUBJECT} , {label}",), sequels=(label,))
    predicates = {COUNTRY: f"is from {OBJECT}", AMOUNT: f"has {OBJECT}", PASSIVE: f"was {BARE_OBJECT}"}
    if sort == REMARK:
        return Wordings((f"{SUBJECT} {BARE_OBJECT}",))
    if sort == LINKED and (verb := event_verb(words)):
        return _verbal(f"{verb} {BARE_OBJECT}", relation)
    if sort in (ROLE, QUALIFIED_ROLE) and relation.classing:
        return _verbal(f"is a {BARE_OBJECT}", relation)
    if sort == ROLE and is_verbal:
        rest = f"being a {BARE_OBJECT}" if len(words) > 1 else BARE_OBJECT
        return _verbal(f"{'is' if len(words) > 1 else 'was'} {' '.join(words)} {rest}", relation)
    if sort in predicates:
        return _verbal(predicates[sort], relation)
    return wordings(replace(relation, form=PHRASE, classing=False), words) if is_verbal else nominal


def _as_noun(words: list[str]) -> list[str]:
    """For a date that must have no tense: `released on` as `date released`."""
    if words[-1] in PREPOSITIONS:
        words = [word for word in words if word not in PREPOSITIONS | AUXILIARIES] or words
    return ["date", *words] if is_participle(words[-1]) and words[0] != "date" else words


def _apart(clause: str) -> Wordings:
    """For a clause that has no place for the subject."""
    return Wordings((), sequels=(clause,), stilted=(f"for {SUBJECT} , {clause}",))


def _agreeing(noun: str, relation: Relation) -> str:
    return " ".join(after_one(noun.split())) if relation.value == "1" else noun


def _with_unit(words: list[str], relation: Relation) -> tuple[list[str], str]:
    """Move the unit of `height (in metres)` or `weightKg` after the value."""
    if relation.form not in (*_COUNTED, QUANTITY):
        return words, OBJECT
    bracketed = re.search(r"\(in[ _](\w+(?:[ _]\w+)*)\)$", relation.name)
    size = len(re.split("[ _]", bracketed[1])) if bracketed else int(words[-1].lower() in UNITS)
    rest, unit = words[: len(words) - size], " ".join(UNITS.get(word.lower(), word) for word in words[-size:])
    rest = rest[:-1] if rest[-1:] == ["in"] else rest
    if not (size and rest) or rest[-1] in PREPOSITIONS or rest[-1] in NUMBERING:
        return words, OBJECT
    return rest, OBJECT if relation.form == QUANTITY else f"{OBJECT} {_agreeing(unit, relation)}"


def _counted(words: list[str], relation: Relation) -> str:
    """What `numberOfRooms`, `roomCount` or `rooms` counts."""
    if relation.form not in _COUNTED:
        return ""
    if words[0] in NUMBERING and len(words) > 1 and (words[1] == "of" or is_plural(words[-1])):
        return " ".join(words[2:] if words[1] == "of" else words[1:])
    if words[-1] == "count" and len(words) > 1:
        return " ".join(_plural(words[:-1]))
    is_noun = PREPOSITIONS.isdisjoint(words) and words[0] not in AUXILIARIES
    return " ".join(words) if is_noun and is_plural(words[-1]) and relation.form == NUMBER else ""


def _verbal(predicate: str, relation: Relation) -> Wordings:
    verb, _, rest = predicate.partition(" ")
    is_passive = verb in ("is", "was") and is_participle(rest.partition(" ")[0])
    finite = f"{without_s(verb)} {rest}" if relation.plural else predicate
    return Wordings((f"{SUBJECT} {finite}",), (f", {rest}",) if is_passive else ())


def _nominal(words: list[str], value: str, relation: Relation) -> Wordings:
    words = words[1:] if words[0] in DETERMINERS and len(words) > 1 else words
    words = _plural(words) if relation.many else words
    noun, is_many = " ".join(words), is_plural(words[_head(words)])
    if is_many:
        verb = "include" if relation.form == NAME and not relation.many else "are"
    else:
        verb = "includes" if relation.many else "is"
    rest = f"{noun} {verb} {value}"
    of = "by" if len(words) > 1 and is_participle(words[-1]) else "of"  # `the post held by`
    clauses = [f"the {noun} {of} {SUBJECT} {rest.removeprefix(noun)}", f"{SUBJECT} 's {rest}"]
    if relation.animacy == PERSON or not PREPOSITIONS.isdisjoint(words):
        clauses.reverse()  # a person takes the genitive, and `the place of birth of` is heavy
    stilted: list[str] = []
    has = f"{SUBJECT} {'have' if relation.plural else 'has'}"
    if PREPOSITIONS.isdisjoint(words) and not is_participle(words[-1]) and (relation.many or not is_many):
        if relation.form in (NUMBER, QUANTITY) and not is_many and words[-1] not in LABELS:
            clauses.insert(0, f"{has} a {noun} of {value}")
        elif relation.form != PHRASE:
            named = f"{has} the {noun} {value.replace(OBJECT, BARE_OBJECT)}"
            (clauses if words[-1] in LABELS else stilted).append(named)
    return Wordings(tuple(clauses), (f", whose {rest}",), (f"the {rest}",), tuple(stilted))


def _guesses(words: list[str], value: str, relation: Relation) -> tuple[str, ...]:
    """The verb behind a noun: `designer` as `was designed by`, `start date` as `started on`."""
    when = {DATE: "on", YEAR: "in"}.get(relation.form)
    named = [word for word in words if word not in ("date", "year", "of", "name")]
    if when and len(named) == 1 and len(words) > 1:
        root, rest = re.sub("(ion|ing|ment|e)$", "", named[0]), f"{when} {value}"
    elif relation.form == NAME and len(words) == 1 and words[0].endswith(("er", "or")):
        root, rest = words[0][:-2], f"by {value}"
    else:
        return ()
    verb = PARTICIPLE_OF.get(root, f"{root}ed")
    if when and verb in INTRANSITIVE:
        return (f"{SUBJECT} {verb} {rest}",)
    tenses = ("was",) if when else ("was", "is")
    return tuple(f"{SUBJECT} {without_s(be) if relation.plural else be} {verb} {rest}" for be in tenses)


def _head(words: list[str]) -> int:
    return next((i - 1 for i, word in enumerate(words) if i and word in PREPOSITIONS), len(words) - 1)


def _plural(words: list[str]) -> list[str]:
    head = _head(words)
    is_fixed = is_plural(words[head]) or is_participle(words[head]) or words[head] in MASS_NOUNS
    return words if is_fixed else [*words[:head], plural_of(words[head]), *words[head + 1 :]]
