"""A table's numbers, dates and answers in one spelling, once it is known how their column writes them."""

import re

from dnlg.errors import RowError
from dnlg.formats.cells.dates import date_readings
from dnlg.formats.cells.numbers import decimal_places, number_readings
from dnlg.formats.cells.values import Shown, write_fact, write_value
from dnlg.formats.pieces import Spelling

NUMBER, DATE, ANSWER, TEXT = "number", "date", "answer", "text"
AS_WRITTEN = "as-written"

ENGLISH_ANSWERS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
ANSWERS = {
    **ENGLISH_ANSWERS,
    **dict.fromkeys(("y", "t", "oui", "vrai", "ja", "wahr", "waar", "sí", "sì", "sim", "vero"), "yes"),
    **dict.fromkeys(("n", "f", "non", "faux", "nein", "falsch", "nee", "onwaar", "não", "falso"), "no"),
    **dict.fromkeys(("verdadero", "verdadeiro"), "yes"),
}
# Only among numbers, dates or answers: elsewhere `NA` may be Namibia.
MISSING = frozenset(("n/a", "na", "n.a.", "nan", "nat", "null", "-", "--", "–", "—"))
SETTLED = re.compile(r"[0-9]+(?:\.[0-9]{1,2})?|[0-9]{4}-[0-9]{2}-[0-9]{2}")
_INFINITE = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)
_ERRORS = frozenset(("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"))


def is_no_value(value: str) -> bool:
    """Whether it is what programs write in place of a value, and so no sign of a column's kind."""
    return (
        value.casefold() in MISSING or value in _ERRORS or value == "#N/A" or bool(_INFINITE.fullmatch(value))
    )


def field_values(column: str, cell: object, spelling: Spelling | None) -> list[str]:
    """The values of a table's field: none if the cell is empty, several if it is a list."""
    values = []
    for item in cell if isinstance(cell, list | tuple) else (cell,):
        if isinstance(item, Shown):
            value = item.number if spelling and spelling.unit == item.unit else item.text
        elif not isinstance(item, str):
            value = write_fact(column, item)
            value = ENGLISH_ANSWERS.get(value, value)
        elif (value := item.strip()) in _ERRORS:
            raise RowError(
                "bad_value", f"{column!r} holds the spreadsheet error {value}. Mend its formula, or clear it."
            )
        elif value == "#N/A":
            continue
        elif spelling and spelling.kind != TEXT and value:
            value = _respell(column, value, spelling)
        if value:
            values.append(_fitted(value, spelling.places) if spelling else value)
    return values


def _fitted(value: str, places: int | None) -> str:
    """A spreadsheet saves the price 3.30 as `3.3`, and a data frame the count 4 as `4.0`."""
    if places is None or decimal_places(value) is None:
        return value
    whole, _, decimals = value.partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(places, '0')}".removesuffix(".")


def _respell(column: str, value: str, spelling: Spelling) -> str:
    if SETTLED.fullmatch(value):  # the usual case, and so worth a short cut
        return value
    if value.casefold() in MISSING:
        return ""
    if spelling.kind == ANSWER:
        return ANSWERS.get(value.casefold(), value)
    if spelling.kind == NUMBER and _INFINITE.fullmatch(value):
        return write_value(column, float(value))
    readings = (
        number_readings(value) if spelling.kind == NUMBER else date_readings(value, spelling.short_years)
    )
    if spelling.style in readings:
        return readings[spelling.style]
    if spelling.style and readings and spelling.kind == DATE:
        raise RowError(
            "bad_value",
            f"{column!r} holds {value!r}, but its other dates are {spelling.style}. Write it as "
            f"{next(iter(readings.values()))}.",
        )
    meanings = set(readings.values())
    if len(meanings) == 1 and not spelling.style:
        return meanings.pop()
    if len(meanings) > 1 and value not in meanings and not spelling.doubt:  # past the rows that were sampled
        raise RowError("ambiguous_value", ambiguity(column, value, spelling.kind, readings))
    return value


def ambiguity(column: str, value: str, kind: str, readings: dict[str, str]) -> str:
    flag = "--decimal" if kind == NUMBER else "--dates"
    choices = " or ".join(f"{meaning} ({flag} {style})" for style, meaning in readings.items())
    return (
        f"{value!r} in the column {column!r} could be {choices}. Give one of those options, or "
        f"{flag} {AS_WRITTEN} to copy such values as they are, or hide the column with --ignore."
    )
