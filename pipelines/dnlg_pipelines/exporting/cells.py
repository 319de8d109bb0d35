"""A cell of one format in another, changed as little as that allows."""

import datetime
import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import pyarrow as pa

from dnlg.errors import RowError
from dnlg.formats import format_record
from dnlg.formats.cells.values import Formatted, Json
from dnlg.formats.pieces import Key
from dnlg.records import Record

_SIGNED_FIGURE = re.compile(r"[-+][$£€]?[\d\s.,'()/-]*(?:[eE][-+]?\d+)? ?[%$£€]?")
_UNDECODED = re.compile("[\ud800-\udfff]")
_SHEET_DIGITS = 15  # Excel rounds a number that has more
_ARROW_TYPES = {
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([datetime.date]): pa.date32(),
}


def is_signed_figure(cell: str) -> bool:
    """Such as `-5` and `+44 20 7946 0000`, which start like formulas and can call nothing."""
    return bool(_SIGNED_FIGURE.fullmatch(cell))


def name_of(key: Key) -> str:
    return key if isinstance(key, str) else f"column {key + 1}"


def typed(cell: object) -> object:
    """Its Python value. A workbook's number is what it shows, if that is more than the number."""
    if isinstance(cell, Json):
        cell = cell.value
    elif isinstance(cell, Formatted):
        is_plain = re.fullmatch(r"General|(?:#,##)?0(?:\.0+)?", cell.format)
        cell = cell.value if is_plain else cell.shown if type(cell.shown) is datetime.date else cell.text
    if isinstance(cell, RowError) or cell != cell:  # a formula with no value, or a data frame's NaN
        return None
    return Decimal(cell) if isinstance(cell, int) and cell.bit_length() > 63 else cell


def as_text(cell: object) -> str | None:
    if isinstance(cell, str) and cell.isascii():  # the usual case, made quick
        return cell
    if isinstance(cell, Json) and not isinstance(cell.value, str | None):
        cell = cell.raw
    match cell := cell.text if isinstance(cell, Formatted) else typed(cell):
        case None:
            return None
        case str():
            return _UNDECODED.sub("\ufffd", cell) if _UNDECODED.search(cell) else cell
        case bool() | list() | tuple() | Mapping():
            return _json(cell)
        case bytes():
            return cell.decode(errors="backslashreplace")
        case Decimal():
            return f"{cell:f}"
        case Record():
            return format_record(cell)
    return str(cell)


def json_object(cells: Mapping[Key, object]) -> str:
    return "{" + ", ".join(f"{_json(name_of(name))}: {_json(cell)}" for name, cell in cells.items()) + "}"


def _json(cell: object) -> str:
    if isinstance(cell, Json) and "\n" not in cell.raw:
        return cell.raw
    match cell := typed(cell):
        case Mapping():
            return json_object({str(name): inner for name, inner in cell.items()})
        case list() | tuple():
            return "[" + ", ".join(map(_json, cell)) + "]"
        case Decimal():
            return f"{cell:f}"
        case None | int() | float() if cell not in (math.inf, -math.inf):
            return json.dumps(cell)
    return json.dumps(as_text(cell), ensure_ascii=False)


def for_sheet(cell: object) -> Any:
    if isinstance(cell, Formatted):
        return cell
    match value := typed(cell):
        case bool():
            return value
        case int() | Decimal() if len(Decimal(value).as_tuple().digits) <= _SHEET_DIGITS:
            return value
        case float() if math.isfinite(value):
            return value
        case datetime.date() if value.year >= 1900 and not getattr(value, "tzinfo", None):
            return value
    return as_text(cell) or None


def arrow_type(kinds: set[type]) -> pa.DataType:
    """A column of mixed or nested values holds them as text."""
    return _ARROW_TYPES.get(frozenset(kinds - {type(None)}), pa.string())


def for_arrow(cell: object, kind: pa.DataType) -> Any:
    if pa.types.is_string(kind):
        return as_text(cell)
    value: Any = typed(cell)
    return float(value) if value is not None and pa.types.is_floating(kind) else value
