"""The tests of a record on which wording can depend."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from math import nan
from typing import Any

from dnlg.data_to_text.mr.names import derived_name, described
from dnlg.data_to_text.notations import lists

ABSENT, PRESENT, SAME = " empty", " given", " same"  # no key starts with a space
LESS, EQUAL, MORE = "<", "=", ">"
AS_OF, AS_OF_YEAR = derived_name("--as-of"), derived_name("the year of --as-of")

_SHOWN: dict[tuple[str, ...], str] = {(LESS, EQUAL): "≤", (EQUAL, MORE): "≥", (LESS, MORE): "≠"}


@dataclass(frozen=True, order=True)
class Condition:
    """A field has one of some values, lies in a range, or compares in some way with a number or a field."""

    field: str
    values: tuple[str, ...] = ()  # keys; or for a comparison its outcomes, with `ABSENT` if it may lack one
    against: str = ""  # the other field of a comparison
    bounds: tuple[float, ...] = ()  # a range's two ends, or the one number of a comparison
    dated: bool = False  # the bounds are days
    also: tuple["Condition", ...] = ()  # a second test, which must hold too

    @property
    def is_numeric(self) -> bool:
        return bool(self.bounds or (self.against and SAME not in self.values))

    @property
    def tests(self) -> tuple["Condition", ...]:
        return (replace(self, also=()), *self.also)

    @staticmethod
    def read(saved: Mapping[str, Any]) -> "Condition":
        return Condition(**{**saved, "also": tuple(map(Condition.read, saved["also"]))})

    def holds(self, keys: Mapping[str, str]) -> bool:
        if self.also:
            return all(test.holds(keys) for test in self.tests)
        if SAME in self.values:
            return keys.get(self.field, ABSENT) == keys.get(self.against)
        if self.is_numeric:
            return bool(self.is_met(size_of(keys.get(self.field, "")), size_of(keys.get(self.against, ""))))
        key = keys.get(self.field, ABSENT)
        return key in self.values or (self.values == (PRESENT,) and key != ABSENT)

    def is_met(self, size: Any, other: Any) -> Any:
        """For two numbers, or two arrays of them. One that is not there is NaN."""
        if len(self.bounds) == 2:
            return (size >= self.bounds[0]) & (size <= self.bounds[1])
        other = self.bounds[0] if self.bounds else other
        outcomes = {LESS: size < other, EQUAL: size == other, MORE: size > other}
        outcomes[ABSENT] = (size != size) | (other != other)
        return sum(outcomes[value] for value in self.values) > 0

    def __str__(self) -> str:
        field = described(self.field)
        if self.also:
            return " and ".join(map(str, self.tests))
        if SAME in self.values:
            return f"{field} = {self.against}"
        if not self.is_numeric:
            return f"{field} is {' or '.join(value.strip() for value in self.values)}"
        ends = [str(date.fromordinal(int(end))) if self.dated else f"{end:.15g}" for end in self.bounds]
        if len(ends) == 2:
            return f"{field} = {ends[0]}" if ends[0] == ends[1] else f"{ends[0]} ≤ {field} ≤ {ends[1]}"
        signs = tuple(value for value in self.values if value != ABSENT)
        return f"{field} {_SHOWN.get(signs, signs[0])} {ends[0] if ends else described(self.against)}"


@dataclass(frozen=True)
class Statement:
    """Words that texts have just when a condition holds. They are said as a fact of its own."""

    condition: Condition
    words: tuple[str, ...]  # of one sentence
    replaces: bool = False  # texts with these words leave the field's value out: `sold out`

    @property
    def name(self) -> str:
        return derived_name(f"{self.condition}: {self.words[0]}")


def items_in(field: str) -> str:
    """The key of a list's length."""
    return derived_name(f"length of {field}")


@lru_cache(maxsize=1 << 16)
def length_of(key: str) -> int:
    """Of a list that texts do not quote, so that nothing shows its style."""
    return len(lists.items(key, ",")) if lists.suits(key) else 1


@lru_cache(maxsize=1 << 16)
def size_of(key: str) -> float:
    """A number, with or without a unit, or an ISO date as a count of days."""
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", key):
            return date.fromisoformat(key).toordinal()
    found = re.fullmatch(r"([-−+]?)[^\w\s.+−-]?([-−]?)(\d[\d,]*(?:\.\d+)?|\.\d+)\D*", key)
    if not found:
        return nan
    return float(found[3].replace(",", "")) * (-1 if found[2] or found[1] in ("-", "−") else 1)
