"""The files of `dnlg examples`. Their reserved column shows that cells may hold lists and guarded values."""

import json
from contextlib import suppress

WRITTEN_BY = "dnlg_written_by"  # never a fact
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a CSV file guards such a cell with an apostrophe


def as_cell(values: list[str]) -> str:
    """What `from_cell` reads as these values."""
    if len(values) == 1 and from_cell(values[0]) == values[0]:
        return values[0]
    return json.dumps(values, ensure_ascii=False) if values else ""


def from_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    if cell.startswith('["'):
        with suppress(ValueError, RecursionError):
            items = json.loads(cell)
            if all(isinstance(item, str) for item in items):
                return items if len(items) > 1 else items[0]
    return unguarded(cell)


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell.startswith(FORMULA_STARTS, 1) else cell
