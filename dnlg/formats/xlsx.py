"""Excel workbooks. openpyxl is imported only when one is read."""

from __future__ import annotations

import logging
import re
import warnings
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from dnlg.errors import DataError, DnlgError, RowError, UsageError
from dnlg.formats.columns import check_distinct, fold, listed, suggestion
from dnlg.formats.grid import Grid, Line, entries, find_table
from dnlg.formats.limits import MAX_WORKBOOK, check_expansion
from dnlg.formats.opening import open_seekable
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.values import write_value
from dnlg.storage import is_passing

if TYPE_CHECKING:
    from openpyxl import Workbook

_LAST_ROW = 1_048_576
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # also the wrapper of a workbook with a password
_PADDED = re.compile(r"0[0 -]*0")
_PERCENT = re.compile(r"[#,]*0(?:\.[0#]+)? ?%")

_log = logging.getLogger(__name__)


def _plan(piece: Piece) -> list[Piece]:
    with _open(piece.source) as book:
        headers = {}
        for name in _candidates(piece, book):
            if (grid := _table(piece.source, book, name)) and next(grid.rows, None):
                headers[name] = tuple(filter(None, grid.header))
    if not headers:
        raise DataError(f"{piece.source} is empty: no sheet has rows of data under a header.")
    if not piece.sheets:  # a sheet of notes has one column
        headers = {name: columns for name, columns in headers.items() if len(columns) > 1} or headers
        if len({frozenset(map(fold, columns)) for columns in headers.values()}) > 1:
            raise UsageError(
                f"{piece.source} has different tables in the sheets {listed(headers)}. Choose with --sheet."
            )
    for name, columns in headers.items():
        check_distinct(f"The sheet {name!r} of {piece.source}", columns)
    pooled = {fold(column): column for columns in headers.values() for column in columns}
    return [replace(piece, columns=tuple(pooled.values()), sheets=tuple(headers))]


def _candidates(piece: Piece, book: Workbook) -> list[str]:
    if not piece.sheets:
        return [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    names = [sheet.title for sheet in book.worksheets]
    wanted = {name.strip().casefold(): name for name in piece.sheets}
    found = [name for name in names if wanted.pop(name.strip().casefold(), None)]
    for name in wanted.values():
        problem = f"--sheet {name!r} is not a sheet of {piece.source}.{suggestion(name, names)}"
        if not found:
            raise UsageError(f"{problem} Choose from {listed(names)}.")
        _log.warning("%s", problem)  # it may be meant for another workbook
    return found


def _read(piece: Piece) -> Iterator[Entry]:
    with _open(piece.source) as book:
        for name in piece.sheets:
            if grid := _table(piece.source, book, name):
                yield from entries(grid, ragged=True)


def _table(source: str, book: Workbook, sheet: str) -> Grid | None:
    return find_table(_lines(source, book, sheet), source)


def _lines(source: str, book: Workbook, sheet: str) -> Iterator[Line]:
    width = 0
    with closing(_formulas(source, sheet)) as formulas:
        for number, row in _rows(book, sheet):
            cells = [_value(cell) for cell in row]
            # A formula that was never calculated looks like an empty cell that has a style.
            if any(cell.value is None and cell.data_type == "n" and hasattr(cell, "row") for cell in row):
                for at in next(found for other, found in formulas if other == number):
                    if row[at].value is None and row[at].data_type == "n":
                        cells[at] = _uncalculated(row[at].coordinate)
            while cells and cells[-1] is None:
                cells.pop()
            if cells:
                width = max(width, len(cells))
                yield Line(cells + [None] * (width - len(cells)), f"row {number} of the sheet {sheet!r}")


def _formulas(source: str, sheet: str) -> Generator[tuple[int, list[int]]]:
    """Where each row has formulas. openpyxl gives them or their values, so this reads the file again."""
    with _open(source, values=False) as book:
        for number, row in _rows(book, sheet):
            yield number, [at for at, cell in enumerate(row) if cell.data_type == "f"]


def _rows(book: Workbook, name: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet: Any = book[name]
    sheet.reset_dimensions()  # some programs state them wrongly
    return enumerate(islice(sheet.iter_rows(), _LAST_ROW), 1)


def _uncalculated(cell: str) -> RowError:
    return RowError(
        "bad_value",
        f"The formula in {cell} has no saved value. Open the workbook in a spreadsheet and save it.",
    )


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return value.replace("_x000D_", "") if value.strip() else None  # how Excel writes a carriage return
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    shown = cell.number_format.replace("\\", "")
    if _PERCENT.fullmatch(shown) and abs(value) < 1e15:
        return write_value("", float(f"{value * 100:.15g}")) + "%"
    if _PADDED.fullmatch(shown) and 0 <= value < 1e15 and value == int(value):
        return _padded(str(int(value)), shown)
    return float(f"{value:.15g}") if isinstance(value, float) else value  # Excel's own precision


def _padded(digits: str, mask: str) -> str:
    """7 under `000` is `007`, and under `00-00` is `00-07`."""
    digits = digits.zfill(places := mask.count("0"))
    return digits[:-places] + mask.replace("0", "{}").format(*digits[-places:])


@contextmanager
def _open(source: str, values: bool = True) -> Iterator[Workbook]:
    from openpyxl import load_workbook

    with open_seekable(source) as file:
        try:
            _check_archive(source, file)
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it would not save
                book = load_workbook(file, read_only=True, data_only=values, keep_links=False)
            with closing(book):
                yield book
        except DnlgError:
            raise
        except Exception as error:  # openpyxl has no error of its own for damage, and raises nearly any
            if isinstance(error, MemoryError) or (isinstance(error, OSError) and is_passing(error)):
                raise
            raise DataError(
                f"{source} is damaged or is not an xlsx workbook ({error}). Save it again as xlsx or CSV."
            ) from error


def _check_archive(source: str, file: IO[bytes]) -> None:
    if file.read(4) == _OLD_EXCEL:
        raise DataError(
            f"{source} is an old Excel file (.xls), or has a password. Save it as .xlsx with no password."
        )
    with zipfile.ZipFile(file) as archive:  # which never unpacks more than a part's stated size
        parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    check_expansion(source, file.seek(0, 2), unpacked)
    if unpacked > MAX_WORKBOOK:
        raise DataError(
            f"{source} unpacks to more than {MAX_WORKBOOK / 1e9:g} GB, which is the limit. Save it as CSV."
        )


def _is_workbook(opening: str) -> bool:
    return opening.startswith("PK\x03\x04") and ("xl/" in opening or "[Content_Types].xml" in opening)


XLSX = Format("xlsx", (".xlsx", ".xlsm", ".xls"), _is_workbook, _plan, _read, binary=True, sample=10_000)
