"""Streams rows into a workbook in which every string stays text, and whole."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dnlg.errors import DataError
from dnlg.formats.cells.values import Formatted
from dnlg.formats.records.examples import FORMULA_STARTS

Cell = str | int | float | Formatted | None

SHEET_ROWS, CELL_LENGTH = 1_048_576, 32_767  # Excel's limits

# What XML cannot hold is written as `_x0007_`, so a string that looks like that needs its `_` escaped too.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

_log = logging.getLogger(__name__)


def write_workbook(rows: Iterator[list[Cell]], path: Path, source: str) -> None:
    """The first of `rows` is the header, and each of the others starts with its id."""
    from openpyxl import Workbook  # slow to import, and the other formats need none of it

    book, header = Workbook(write_only=True), next(rows)

    def append(sheet: Any, row: list[Cell]) -> None:
        cells = [_escaped(cell) if isinstance(cell, str) else cell for cell in row]
        for name, cell in zip(header, cells, strict=True):
            if isinstance(cell, str) and _is_too_long(cell):
                raise DataError(
                    f"{source}: the {name!r} of row {row[0]!r} is longer than the {CELL_LENGTH:,} characters "
                    "that a cell of a workbook holds. Export to .jsonl or .csv."
                )
        sheet.append([_for_sheet(sheet, cell) for cell in cells])

    def new_sheet() -> Any:
        sheet = book.create_sheet(f"texts {len(book.worksheets) + 1}" if book.worksheets else "texts")
        sheet.freeze_panes = "A2"
        append(sheet, header)
        return sheet

    try:
        sheet = new_sheet()
        for number, row in enumerate(rows):
            if number and not number % (SHEET_ROWS - 1):
                sheet = new_sheet()
            append(sheet, row)
    finally:
        for each in book.worksheets:
            each.close()
    book.save(path)
    if len(book.worksheets) > 1:
        _log.warning("The rows do not fit on one sheet, so they fill %d.", len(book.worksheets))


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _is_too_long(text: str) -> bool:
    """Excel counts an emoji as two."""
    return 2 * len(text) > CELL_LENGTH and len(text.encode("utf-16-le")) > 2 * CELL_LENGTH


def _for_sheet(sheet: Any, content: Cell) -> Any:
    # openpyxl takes `#N/A` for an error.
    is_misread = isinstance(content, str) and content.startswith((*FORMULA_STARTS, "#"))
    if not is_misread and not isinstance(content, Formatted):
        return content
    from openpyxl.cell import WriteOnlyCell

    if isinstance(content, Formatted):
        cell = WriteOnlyCell(sheet, content.value)
        cell.number_format = content.format
        return cell
    cell = WriteOnlyCell(sheet, content)
    cell.data_type = "s"
    cell.quotePrefix = True  # so that it is still text after someone edits it
    return cell
