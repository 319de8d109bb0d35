"""Cells as people write them."""

import datetime
import math
import numbers
import re
from dataclasses import dataclass
from decimal import Decimal
from uuid import UUID

from dnlg.errors import RowError
from dnlg.formats.cells.numbers import without_noise

GARBLED = re.compile("[\x00\ud800-\udfff]")
# What a shop's editor leaves in an empty field. An image is someone's work. Arrow reads this pattern too.
BLANK = (
    "(?i)^(?:[ \t-\r\x85\xa0\u2000-\u200d\u2028\u2029\u202f\u3000\ufeff]|&(?:nbsp|#160|#xa0);|<!--[^>]*-->"
    r"|</?(?:p|br|div|span|b|i|u|em|strong|ul|ol|li|h[1-6]|meta)\b[^>]*>)*$"
)
_BLANK = re.compile(BLANK)


@dataclass(frozen=True)
class Shown:
    """A workbook's number. Unlike digits in a CSV file, it leaves no doubt about its decimal mark."""

    text: str
    number: str
    unit: str = ""  # the currency or the words round it, without spaces

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class Formatted(Shown):
    """A workbook's number or date, with all that another workbook needs to show it alike."""

    shown: object
    value: float
    format: str


@dataclass(frozen=True)
class Json:
    """With its spelling, since `1.50` would come back as `1.5`."""

    value: object
    raw: str


def has_text(cell: object) -> bool:
    if isinstance(cell, list | tuple):
        return any(map(has_text, cell))
    if isinstance(cell, str):
        return not _BLANK.match(cell)
    return cell is not None and cell == cell  # a data frame's NaN is empty


def write_values(column: str, cell: object) -> list[str]:
    """The values in a cell: none if it is empty, several if it is a list."""
    items = cell if isinstance(cell, list | tuple) else (cell,)
    return [value for item in items if (value := write_fact(column, item))]


def write_fact(column: str, cell: object) -> str:
    """A value that a text may say. An id or a copy keeps every digit, and so goes to `write_value`."""
    value = write_value(column, cell).strip()
    return value if isinstance(cell, str) else without_noise(value)


def write_value(column: str, cell: object) -> str:
    """A single value, or "" for none. A string stays as it is."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return "true" if cell else "false"
        case float() if 1e-4 <= abs(cell) < 1e15 and type(cell) is float:  # the usual case, made quick
            return repr(cell).removesuffix(".0")
        case int() | numbers.Integral():
            return str(cell)
        case numbers.Real() | Decimal():
            return _write_number(column, cell)
        case datetime.datetime():
            if cell != cell:  # pandas' missing time
                return ""
            return cell.date().isoformat() if cell.time() == datetime.time() else cell.isoformat()
        case datetime.date() | datetime.time():
            return cell.isoformat()
        case datetime.timedelta() | UUID() | Shown():
            return str(cell)
        case RowError():  # left in the cell by a reader, so that it counts only if the cell is used
            raise cell
        case bytes():
            return cell.decode(errors="surrogateescape")
        case _ if getattr(cell, "dtype", None) == "bool" and getattr(cell, "ndim", None) == 0:  # NumPy's
            return write_value(column, bool(cell))
    raise RowError(
        "bad_value",
        f"{column!r} holds a {type(cell).__name__} where a single value belongs. "
        "Give each part a column of its own, or hide the column with --ignore.",
    )


def _write_number(column: str, number: numbers.Real | Decimal) -> str:
    if math.isnan(number):  # how data frames mark an empty cell
        return ""
    if math.isinf(number):
        raise RowError("bad_value", f"{column!r} is infinite. Give a number, or leave the cell empty.")
    # NumPy prints its narrow floats as they were written, which widening them would spoil.
    exact = (
        number
        if isinstance(number, Decimal)
        else Decimal(str(number if hasattr(number, "dtype") else float(number)))
    )
    if exact == int(exact):
        return str(int(exact))
    # A price keeps its two places, but a wide decimal type's padding means nothing.
    written = f"{exact:f}"
    return written.rstrip("0") if len(written.partition(".")[2]) > 2 else written


def check_string(what: str, string: str, limit: int) -> str:
    """Refuse what is too long to work with, or could not be written out again."""
    if len(string) > limit:
        raise RowError(
            "too_long",
            f"{what} has {len(string):,} characters, and the limit is {limit:,}. Shorten it or leave it out.",
        )
    if GARBLED.search(string):
        raise RowError("bad_encoding", f"{what} holds bytes that are not text. Retype it, and save as UTF-8.")
    return string


def printable(string: str, limit: int) -> str:
    """A string made safe to store and show, however damaged or long it was."""
    return GARBLED.sub("\ufffd", string if len(string) <= limit else string[: limit - 1] + "…")
