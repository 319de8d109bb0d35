"""Meaning labels: the names under which a record's facts are learned and searched for."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.records import Fact, Record

_SYNTAX = str.maketrans({char: f"%{ord(char):02X}" for char in "%@#=~"})


@dataclass(frozen=True)
class Field:
    """How the corpus says a field's values. Those not listed here are open: copied, in shared wording."""

    name: str
    worded: tuple[str, ...] = ()  # never spoken literally, so worded per value
    framed: tuple[tuple[str, str], ...] = ()  # copied, but in wording of their own; each with its spelling
    open: bool = True  # false if nearly all copied values are framed, so that a new one must borrow a frame
    stand_in: str = ""  # what the parser sees in a value's place
    prominence: float = 0.0  # high for a field whose values are many, mentioned often, and not numbers
    contexts: tuple[tuple[str, float], ...] = ()  # how often each neighbouring word goes with a value


@dataclass(frozen=True)
class Label:
    """A fact under its label: `field` if open, `field~value` if framed, `field=value` if worded.

    A later group adds `@2` to the field, and a repeat within a group `#2`.
    """

    name: str
    field: str
    key: str  # the value, without case or alternative spellings
    value: str  # the value as it is printed
    group: int = 0
    borrowed: bool = False  # a new value in a known one's frame

    @property
    def worded(self) -> bool:
        return is_worded(self.name)

    @property
    def framed(self) -> bool:
        return self.name != role_of(self.name)


def role_of(label: str) -> str:
    """What framed values of one field share: a place in a plan."""
    return label.partition("~")[0]


def is_worded(label: str) -> bool:
    return "=" in label


@lru_cache(maxsize=4096)
def group_of(label: str) -> int:
    found = re.search(r"@(\d+)", label)
    return int(found.group(1)) - 1 if found else 0


def without_group(label: str) -> str:
    return re.sub(r"@\d+", "", label)


def value_key(value: str, language: Language) -> str:
    key = " ".join(value.lower().split())
    return language.codes.get(key, key)


def flat_facts(record: Record) -> list[Fact]:
    """The record as fields and values: a type joins its field's name, and each subject opens a group."""
    facts: list[Fact] = []
    groups: dict[tuple[int, str], int] = {}
    for fact in record.facts:
        if (fact.group, fact.subject) not in groups:
            groups[fact.group, fact.subject] = len(groups)
            facts += [Fact("subject", fact.subject, len(groups) - 1)] if fact.subject else []
        facts.append(Fact(f"{fact.kind} {fact.field}".strip(), fact.value, groups[fact.group, fact.subject]))
    return facts


def label_record(record: Record, fields: Mapping[str, Field], language: Language) -> tuple[Label, ...]:
    labels = []
    seen: Counter[tuple[str, int]] = Counter()
    for fact in flat_facts(record):
        seen[fact.field, fact.group] += 1
        repeat = seen[fact.field, fact.group]
        name = fact.field.translate(_SYNTAX)
        name += (f"@{fact.group + 1}" if fact.group else "") + (f"#{repeat}" if repeat > 1 else "")
        labels.append(_label(name, fact, fields.get(fact.field) or Field(fact.field), language))
    return tuple(labels)


def _label(name: str, fact: Fact, field: Field, language: Language) -> Label:
    key = value_key(fact.value, language)
    if key in field.worded or (key in language.codes and not _is_a_name(fact.value, key, field)):
        return Label(f"{name}={key.translate(_SYNTAX)}", fact.field, key, fact.value, fact.group)
    spellings = dict(field.framed)
    if key in spellings:
        return Label(f"{name}~{key.translate(_SYNTAX)}", fact.field, key, spellings[key], fact.group)
    if field.open:
        return Label(name, fact.field, key, fact.value, fact.group)
    lender = max(spellings, key=lambda known: (_likeness(key, known), known))
    return Label(
        f"{name}~{lender.translate(_SYNTAX)}", fact.field, key, fact.value, fact.group, borrowed=True
    )


def _is_a_name(value: str, key: str, field: Field) -> bool:
    """Among names, `Yes` or `None` is one more, unless the corpus has used it as a code."""
    return field.prominence > 0 and (key in (YES, NO) or value != value.lower())


def _likeness(one: str, other: str) -> float:
    """How alike two values are written: `£40-50` is like `£20-25`, and `old town` like any two words."""
    forms = [re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", value)) for value in (one, other)]
    return 2 * SequenceMatcher(None, forms[0], forms[1]).ratio() + SequenceMatcher(None, one, other).ratio()
