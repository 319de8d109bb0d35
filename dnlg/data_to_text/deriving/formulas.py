"""Numbers that are computed from a record's cells, exactly, in decimal."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, DecimalException
from functools import cached_property, lru_cache
from typing import Any

from dnlg.data_to_text.mr.names import derived_name
from dnlg.data_to_text.notations import dates, lists
from dnlg.formats.records.columnar import values_in
from dnlg.languages import Language

NUMBERS, DATES, LISTS = "numbers", "dates", "lists"  # what an operation reads its cells as
FAR = 10  # a value this many times the largest that the corpus had may be in another unit already
EXACT_PLACES = 3  # where the corpus never had to round, a result keeps up to this many decimals

_AMOUNT = re.compile(
    r"([-−+]?)([^\d\s.,+−-]{0,3} ?)([-−]?)(\d{1,3}(?:,\d{3})+|\d{0,18})(\.\d+)?( ?[^\d.,]{0,12})"
)


def _years(start: date, end: date) -> Decimal:
    return Decimal(end.year - start.year - ((end.month, end.day) < (start.month, start.day)))


# Each under the way that it is shown, the simplest first.
OPERATIONS: dict[str, tuple[str, Callable[..., Decimal]]] = {
    "{0}": (NUMBERS, lambda a: a),
    "items in {0}": (LISTS, lambda items: Decimal(len(items))),
    "{0} - {1}": (NUMBERS, lambda a, b: a - b),
    "{0} + {1}": (NUMBERS, lambda a, b: a + b),
    "{0} × {1}": (NUMBERS, lambda a, b: a * b),
    "{0} / {1}": (NUMBERS, lambda a, b: a / b),
    "({0} - {1}) / {0}": (NUMBERS, lambda a, b: (a - b) / a),
    "({0} - {1}) / {1}": (NUMBERS, lambda a, b: (a - b) / b),
    "{0} / ({0} + {1})": (NUMBERS, lambda a, b: a / (a + b)),
    "({0} + {1}) / 2": (NUMBERS, lambda a, b: (a + b) / 2),
    "{0} × (1 - {1})": (NUMBERS, lambda a, b: a * (1 - b)),
    "{0} × (1 - {1} / 100)": (NUMBERS, lambda a, b: a * (1 - b / 100)),
    "{0} × 9 / 5 + 32": (NUMBERS, lambda a: a * 9 / 5 + 32),
    "({0} - 32) × 5 / 9": (NUMBERS, lambda a: (a - 32) * 5 / 9),
    "years from {0} to {1}": (DATES, _years),
    "days from {0} to {1}": (DATES, lambda start, end: Decimal((end - start).days)),
}


@dataclass(frozen=True)
class Formula:
    operation: str
    sources: tuple[str, ...]
    units: tuple[str, ...]  # what each source's cells hold besides a number, or the mark between its items
    scale: str = ""  # a sign and a factor, such as `/ 60`
    absolute: bool = False
    places: int = 0  # decimals; -2 is to the nearest hundred
    rounding: str = ""  # one of `decimal`'s modes; empty if the corpus never had to round
    signs: tuple[int, ...] = (-1, 0, 1)  # of the results that texts gave: nobody saves -$5
    largest: float = 0.0  # of the values that were rescaled; 0 if none is
    replaces: bool = False  # texts give it in place of its one source

    @cached_property
    def name(self) -> str:
        shown = self.operation.format(*self.sources)
        shown = f"{shown} {self.scale}" if self.scale else shown
        shown = f"|{shown}|" if self.absolute else shown
        return derived_name(f"{shown}, rounded" if self.rounding else shown)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def replaced(self) -> dict[str, tuple[str, ...]]:
        return {self.name: self.sources if self.replaces else ()}

    def derive(self, cells: Sequence[str], language: Language) -> dict[str, str]:
        number = self.result(cells, language)
        if number is None or sign(number) not in self.signs:
            return {}
        return {self.name: f"{number + 0:f}"}  # the sum drops the sign of a zero

    def result(self, cells: Sequence[str], language: Language) -> Decimal | None:
        kind, _ = OPERATIONS[self.operation]
        given = [operand(c, kind, unit, language) for c, unit in zip(cells, self.units, strict=True)]
        if (exact := compute(self.operation, given)) is None:
            return None
        if self.largest and abs(exact) > FAR * self.largest:
            return None
        exact = scaled(abs(exact) if self.absolute else exact, self.scale)
        try:
            if not self.rounding and exact == round(exact, max(self.places, EXACT_PLACES)):
                return exact.normalize()
            return exact.quantize(Decimal(1).scaleb(-self.places), self.rounding or ROUND_HALF_UP)
        except DecimalException:  # too many digits
            return None


def compute(operation: str, operands: Sequence[Any]) -> Decimal | None:
    try:
        return None if None in operands else OPERATIONS[operation][1](*operands)
    except DecimalException:  # a division by zero
        return None


def scaled(number: Decimal, scale: str) -> Decimal:
    if not scale:
        return number
    return number * Decimal(scale[2:]) if scale[0] == "×" else number / Decimal(scale[2:])


def sign(number: Decimal) -> int:
    return (number > 0) - (number < 0)


def operand(cell: str, kind: str, unit: str, language: Language) -> Any:
    """None if the cell is not of this kind, or has another unit."""
    if kind == DATES:
        return dates.read(cell, language)
    if kind == LISTS:
        values = [value for value in values_in(cell) if value.lower() not in language.no_value]
        return [item for value in values for item in lists.items(value, unit)] or None
    number, own = amount(cell)
    return number if own == unit else None


@lru_cache(maxsize=1 << 16)
def amount(cell: str) -> tuple[Decimal | None, str]:
    """A cell's number, and its currency or unit."""
    if not (found := _AMOUNT.fullmatch(cell)) or not (found[4] or found[5]):
        return None, ""
    minus = "-" if found[3] or found[1] in ("-", "−") else ""
    return Decimal(f"{minus}{found[4].replace(',', '')}{found[5] or ''}"), (found[2] + found[6]).strip()
