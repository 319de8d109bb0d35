"""A table's cells, and the labels under which they are learned.

A cell's topic is its record's type and its field. Its label adds which record of that type it is in, by key
and then by place: `goal minute[penalty#2]`. A slot's name is a label and the form that the value takes.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.languages.numerals import DAY
from dnlg.records import Record

NAME = "name"  # the form of a value that is not read as a number
START, END = "(start)", "(end)"
LOOSE = "?[]"  # the label of a number or a known value that is tied to no cell; no table can fill it

_MOST_HOURS = 48  # a count of hours is a time only within today and tomorrow

WORD = re.compile(r"[^\W_]+")
_RESERVED = str.maketrans({char: f"%{ord(char):02X}" for char in "%@#=~[]⟦⟧⟪⟫\t"})
_NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d+)?")
_RANGE = re.compile(r"(\d[\d.:]*) ?[-–] ?(\d[\d.:]*)")
_TIME = re.compile(r"(\d\d?):?([0-5]\d)(?::00)?")

Keys = Mapping[str, Sequence[str]]  # by type, the fields that tell its records apart


@dataclass(frozen=True)
class Cell:
    group: int
    kind: str
    field: str
    value: str
    part: str  # empty, or which end of a range this is
    topic: str
    number: float | None
    minutes: int | None  # the time of day that the value could be


def cells_of(record: Record) -> list[Cell]:
    """Each fact as a cell, and each end of a range as one more."""
    return [cell for fact in record.facts for cell in _cells(fact.group, fact.kind, fact.field, fact.value)]


@lru_cache(maxsize=1 << 16)
def _cells(group: int, kind: str, field: str, value: str) -> tuple[Cell, ...]:
    value = " ".join(value.split())
    ends = _RANGE.fullmatch(value)
    parts = [("", value), *(zip((START, END), ends.groups(), strict=True) if ends else ())]
    return tuple(
        Cell(
            group,
            kind,
            field,
            text,
            part,
            " ".join(filter(None, (kind, field, part))).translate(_RESERVED),
            float(text) if _NUMBER.fullmatch(text) else None,
            _minutes(text),
        )
        for part, text in parts
    )


def _minutes(value: str) -> int | None:
    """`1830` and `18:30` are times, and so is a count of hours, which may run on into the next day."""
    if time := _TIME.fullmatch(value):
        return (60 * int(time[1]) + int(time[2])) % DAY if int(time[1]) <= 24 else None
    return 60 * int(value) % DAY if re.fullmatch(r"\d\d?", value) and int(value) <= _MOST_HOURS else None


@lru_cache(maxsize=1 << 16)
def key_of(text: str) -> str:
    """What `St. Ives`, `st_ives` and `StIves` share."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(WORD.findall(text.lower())))


def is_name(cell: Cell) -> bool:
    return cell.number is None and not cell.part and ":" not in cell.value[1:3] and bool(key_of(cell.value))


def is_range(value: str) -> bool:
    return bool(_RANGE.fullmatch(value))


def label_cells(cells: Sequence[Cell], keys: Keys) -> dict[str, Cell]:
    """The cells under their labels, in the order given."""
    records: dict[tuple[int, str], list[str]] = {}
    for cell in cells:
        key = records.setdefault((cell.group, cell.kind), [])
        if not cell.part and cell.field in keys.get(cell.kind, ()):
            key.append(cell.value.translate(_RESERVED))
    places: Counter[tuple[str, str]] = Counter()
    names = {}
    for (group, kind), key in records.items():
        name = ",".join(sorted(key))
        places[kind, name] += 1
        names[group, kind] = f"{name}#{places[kind, name]}"
    labelled: dict[str, Cell] = {}
    for cell in cells:
        name = names[cell.group, cell.kind]
        while f"{cell.topic}[{name}]" in labelled:  # a later item of a list
            name += "+"
        labelled[f"{cell.topic}[{name}]"] = cell
    return labelled


def topic_of(name: str) -> str:
    return name.partition("[")[0]


def is_first(label: str) -> bool:
    """Whether no earlier record has this one's type and key."""
    return label.rstrip("+]").endswith("#1")


def as_first(label: str) -> str:
    return re.sub(r"#\d+", "#1", label)


def record_of(label: str) -> str:
    """The key and place of a label's record."""
    return label.partition("[")[2].rstrip("+]")


def is_of(label: str, kind: str) -> bool:
    return f"{topic_of(label)} ".startswith(f"{kind.translate(_RESERVED)} ")


def is_end(topic: str) -> bool:
    return topic.endswith((f" {START}", f" {END}"))


@lru_cache(maxsize=1 << 16)
def split_slot(name: str) -> tuple[str, str]:
    """A slot's label and form."""
    label, _, form = name.partition("]")
    return f"{label}]", form
