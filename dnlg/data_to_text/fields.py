"""How the corpus says each field, and the labels that a record's facts get from that."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain

from dnlg.data_to_text import notations
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.notations import lists as list_notation
from dnlg.formats.columns import fold
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.records import Fact, Record

_SYNTAX = str.maketrans({char: f"%{ord(char):02X}" for char in "%@#=~⟦⟧⟪⟫"})
NUMBER = re.compile(r"[-+−]?[\d.,]*\d(?:[-–][\d.,]*\d)?")
_POINT_ZERO = re.compile(r"^(-?\d+)\.0$")
_SYNONYMS = ((YES, "y", "t", "1", "1.0"), (NO, "n", "f", "0", "0.0"))


@dataclass(frozen=True)
class Field:
    """Values that are not listed here are open: copied, in wording that they share."""

    name: str
    worded: tuple[str, ...] = ()  # never spoken literally, so worded per value
    framed: tuple[tuple[str, str], ...] = ()  # copied, but in wording of their own; each with its spelling
    open: bool = True  # false if nearly all copied values are framed, so that a new one must borrow a frame
    longest: int = 1  # the most values that it had in one record
    unit: tuple[str, str] = ("", "")  # what nearly always stands before and after its numbers
    numeric: bool = False  # its values are bare numbers, nearly all
    touches_unit: bool = False  # its numbers are often written as in `350g`, so that is no slip of the hand
    only: str = ""  # its one value, where it has no other: what the whole corpus is about
    words: int = 1  # in a typical value
    stand_in: str = ""  # what the parser sees in a value's place
    prominence: float = 0.0  # high for a field whose values are many, mentioned often, and not numbers
    contexts: tuple[tuple[str, float], ...] = ()  # how often each neighbouring word goes with a value
    notations: tuple[str, ...] = ()  # how texts write its values, commonest first; empty if as they are given
    # The words that follow 1, each with its form after other numbers.
    plurals: tuple[tuple[str, str], ...] = ()
    genders: tuple[tuple[str, str], ...] = ()  # by a value's first word
    lower: bool = False  # its values are in lower case, so a sentence should not start with one
    whole: bool = False  # its values are whole numbers, so `3.0` is how some program saved 3

    @property
    def notation(self) -> str:
        return self.notations[0] if self.notations else notations.AS_GIVEN

    @property
    def list_style(self) -> str:
        """Empty unless texts run its items together, as in `red, green and blue`."""
        return next((name[5:] for name in self.notations if name.startswith("list ")), "")


def value_key(value: str, language: Language) -> str:
    key = " ".join(unicodedata.normalize("NFC", value).lower().split())
    return language.codes.get(key, key)


def flat_facts(record: Record) -> list[Fact]:
    """The record as fields and values: a type joins its field's name, and each subject opens a group."""
    facts: list[Fact] = []
    groups: dict[tuple[int, str], int] = {}
    for fact in record.facts:
        if (fact.group, fact.subject) not in groups:
            groups[fact.group, fact.subject] = len(groups)
            facts += [Fact("subject", _spoken(fact.subject), len(groups) - 1)] if fact.subject else []
        value = _spoken(fact.value) if fact.subject or fact.kind else fact.value
        facts.append(Fact(fact.name, value, groups[fact.group, fact.subject]))
    return facts


def _spoken(symbol: str) -> str:
    return symbol.strip('"').replace("_", " ").strip() or symbol


def label_record(record: Record, fields: Mapping[str, Field], language: Language) -> tuple[Label, ...]:
    """`fields` holds each under its name, and under its folded name."""
    lists: dict[tuple[int, str], list[str]] = defaultdict(list)
    for fact in flat_facts(record):
        known = fields.get(fact.field) or fields.get(fold(fact.field))
        value = _POINT_ZERO.sub(r"\1", fact.value) if known and known.whole else fact.value
        lists[fact.group, known.name if known else fact.field].append(value)
    labels: list[Label] = []
    for (group, name), values in lists.items():
        labels += _labels(fields.get(name) or Field(name), group, values, language)
    return tuple(labels)


def _labels(field: Field, group: int, values: list[str], language: Language) -> Iterator[Label]:
    stem = field.name.translate(_SYNTAX) + (f"@{group + 1}" if group else "")
    shortened = _shortened(values, field, language)
    for position, value in enumerate(shortened, 1):
        label = _label(stem + (f"#{position}" if position > 1 else ""), value, group, field, language)
        if len(shortened) < len(values):
            label = replace(label, items=tuple(values) if field.list_style else ())
        elif field.notations and not label.worded and label.value == value:
            items = list_notation.items(value, field.list_style) if field.list_style else ()
            written = notations.write(value, field.notation, language)
            label = replace(label, value=written, items=tuple(items) if len(items) > 1 else ())
        yield label


def copying(field: Field, language: Language) -> tuple[str, set[str]] | None:
    """Which values are copied as given, under the field's own name; None if that takes a look at each.

    They are those that match the pattern, unless their keys are in the set.
    """
    if not field.open or field.notation or field.list_style:
        return None
    pattern = r"[^0]$|[^.]0$" if field.whole else ""
    if field.numeric and any(field.unit):
        if re.search(r"[\d.]", "".join(field.unit)):
            return None
        pattern = r"^[0-9]+(?:\.[0-9]*[1-9])?$"
    return pattern, {*field.worded, *dict(field.framed), *language.codes, *chain(*_SYNONYMS)}


def _shortened(values: list[str], field: Field, language: Language) -> list[str]:
    """A list longer than any in the corpus has its first items share a slot."""
    if len(values) <= field.longest or any(value_key(value, language) in field.worded for value in values):
        return values
    if field.list_style:
        return [list_notation.join(values, field.list_style)]
    if field.longest == 1:
        return [f"{', '.join(values[:-1])}{language.last_item}{values[-1]}"]
    return [", ".join(values[: 1 - field.longest]), *values[1 - field.longest :]]


def _label(name: str, value: str, group: int, field: Field, language: Language) -> Label:
    key = _as_learned(value_key(value, language), field)
    if key in field.worded or (key in language.codes and not _is_a_name(value, key, field)):
        return Label(f"{name}={key.translate(_SYNTAX)}", field.name, key, value, group)
    spellings = dict(field.framed)
    if key in spellings:
        return Label(f"{name}~{key.translate(_SYNTAX)}", field.name, key, spellings[key], group)
    if field.numeric and any(field.unit) and not _takes_unit(key, *field.unit):
        return Label(f"{name}~", field.name, key, value, group)
    if field.open:
        return Label(name, field.name, key, value, group)
    lender = max(spellings, key=lambda known: (_likeness(key, known), known))
    return Label(f"{name}~{lender.translate(_SYNTAX)}", field.name, key, value, group, borrowed=True)


def _takes_unit(key: str, symbol: str, unit: str) -> bool:
    """Whether a value is a number, with no unit but the field's own: `2 lb` cannot go before `kg`."""
    return bool(NUMBER.fullmatch(key.removeprefix(symbol).removesuffix(unit.strip().lower()).strip()))


def _as_learned(key: str, field: Field) -> str:
    """A yes-or-no field takes any spelling of either, in the one that its corpus had."""
    if key in field.worded or len(field.worded) != 2:
        return key
    learned = [next((known for known in field.worded if known in spellings), "") for spellings in _SYNONYMS]
    if not all(learned):
        return key
    return next((known for known, spellings in zip(learned, _SYNONYMS, strict=True) if key in spellings), key)


def _is_a_name(value: str, key: str, field: Field) -> bool:
    """Among names, `Yes` or `None` is one more, unless the corpus has used it as a code."""
    return field.prominence > 0 and (key in (YES, NO) or value != value.lower())


def _likeness(one: str, other: str) -> float:
    """How alike two values are written: `£40-50` is like `£20-25`, and `old town` like any two words."""
    forms = [re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", value)) for value in (one, other)]
    return 2 * SequenceMatcher(None, forms[0], forms[1]).ratio() + SequenceMatcher(None, one, other).ratio()
