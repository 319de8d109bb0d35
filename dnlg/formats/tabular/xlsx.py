"""The tables in an Excel workbook. `workbook.py`, which is slow to import, reads its cells."""

from __future__ import annotations

import logging
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import IO, TYPE_CHECKING

from dnlg.errors import DataError, DnlgError, RowError, UsageError
from dnlg.formats.files.opening import open_seekable
from dnlg.formats.limits import MAX_WORKBOOK, check_expansion
from dnlg.formats.pieces import Entry, Format, Piece, Stored
from dnlg.formats.records.columns import check_distinct, fold, listed, suggestion
from dnlg.formats.tabular.grid import HEAD_ROWS, Grid, Line, body, entries, find_table, keyed
from dnlg.storage import is_passing

if TYPE_CHECKING:
    from dnlg.formats.tabular.workbook import Merge, Row, Sheet, Workbook

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # also the wrapper of a workbook with a password

_log = logging.getLogger(__name__)


def _plan(piece: Piece) -> list[Piece]:
    with _open(piece.source) as book:
        headers = {}
        for sheet in _candidates(piece, book):
            if (grid := _table(piece.source, book, sheet)) and next(grid.rows, None):
                headers[sheet] = grid.header
        if not headers:
            raise DataError(f"{piece.source} is empty: no sheet shows rows of data under a header.")
        tables = {sheet.name: tuple(filter(None, header)) for sheet, header in headers.items()}
        if not piece.sheets:  # a sheet of notes has one column
            tables = {name: columns for name, columns in tables.items() if len(columns) > 1} or tables
            if len({frozenset(map(fold, columns)) for columns in tables.values()}) > 1:
                raise UsageError(
                    f"{piece.source} has different tables in the sheets {listed(tables)}. "
                    "Choose with --sheet."
                )
        for sheet, header in headers.items():
            if sheet.name in tables:
                check_distinct(f"The sheet {sheet.name!r} of {piece.source}", tables[sheet.name])
                _announce_hidden(piece, book, sheet, header)
    pooled = {fold(column): column for columns in tables.values() for column in columns}
    return [replace(piece, columns=tuple(pooled.values()), sheets=tuple(tables))]


def _candidates(piece: Piece, book: Workbook) -> list[Sheet]:
    if not piece.sheets:
        return [sheet for sheet in book.sheets if sheet.visible]
    names = [sheet.name for sheet in book.sheets]
    wanted = {name.strip().casefold(): name for name in piece.sheets}
    found = [sheet for sheet in book.sheets if wanted.pop(sheet.name.strip().casefold(), None)]
    for name in wanted.values():
        problem = f"--sheet {name!r} is not a sheet of {piece.source}.{suggestion(name, names)}"
        if not found:
            raise UsageError(f"{problem} Choose from {listed(names)}.")
        _log.warning("%s", problem)  # it may be meant for another workbook
    return found


def _announce_hidden(piece: Piece, book: Workbook, sheet: Sheet, header: list[str]) -> None:
    layout, where = book.layout(sheet), f"The sheet {sheet.name!r} of {piece.source}"
    if layout.hides_rows and (rows := [row.number for row in book.rows(sheet) if row.hidden]):
        _log.warning(
            "%s hides or filters out %s of its rows, from row %s, and they are not read. "
            "Show them to have them read.",
            where,
            f"{len(rows):,}",
            rows[0],
        )
    meant = {fold(name) for name in ("", "id", piece.id_column or "", *piece.ignore, *piece.keep)}
    hidden = (name for at, name in enumerate(header) if any(at in span for span in layout.hidden_columns))
    if columns := [name for name in hidden if fold(name) not in meant]:
        _log.warning(
            "%s has hidden columns, which are read: %s. Leave one out with --ignore.", where, listed(columns)
        )


def _read(piece: Piece) -> Iterator[Entry]:
    with _open(piece.source) as book:
        for sheet in book.sheets:
            if sheet.name in piece.sheets and (grid := _table(piece.source, book, sheet)):
                yield from entries(grid, ragged=True)


def _stored(piece: Piece) -> Iterator[Stored]:
    with _open(piece.source, verbatim=True) as book:
        for sheet in book.sheets:
            if sheet.name in piece.sheets and (grid := _table(piece.source, book, sheet)):
                for line in body(grid):
                    assert not isinstance(line.cells, RowError)
                    yield Stored(keyed(grid.header, line.cells), line.hidden)


def _table(source: str, book: Workbook, sheet: Sheet) -> Grid | None:
    """The header is sought before merges are filled, since a title is often merged across the table."""
    merges, rows = book.layout(sheet).merges, book.rows(sheet)
    head = list(islice(rows, HEAD_ROWS))
    width = max((max(row.cells) + 1 for row in head), default=0)
    lines = [_line(row, sheet, width) for row in head]
    if not (grid := find_table(iter(lines), source)):
        return None
    heading = head[lines.index(grid.heading)]
    # A name that is merged downwards makes a header of several rows: `Size` over `width` is `Size width`.
    tall = [merge for merge in merges if merge.top <= heading.number <= merge.bottom]
    top, bottom = (
        min([heading.number, *(m.top for m in tall)]),
        max([heading.number, *(m.bottom for m in tall)]),
    )
    header = grid.header
    if top < bottom:
        tiers = [
            row.cells for row, _ in _filled(iter(head), merges, range(width)) if top <= row.number <= bottom
        ]
        names = (dict.fromkeys(str(tier[at]) for tier in tiers if at in tier) for at in range(width))
        header = [" ".join(" ".join(parts).split()) for parts in names]
    header = header[: max((at + 1 for at, name in enumerate(header) if name), default=0)]

    named = [at for at, name in enumerate(header) if name]

    def shown() -> Iterator[Line]:
        for row, banner in _filled(chain(head, rows), merges, named):
            if row.number > bottom and (book.verbatim or not row.hidden):
                line = _line(row, sheet, len(header))
                yield replace(line, cells=_banner()) if banner and not book.verbatim else line

    return replace(grid, header=header, heading=_line(heading, sheet, len(header)), rows=shown())


def _line(row: Row, sheet: Sheet, width: int) -> Line:
    cells: list[object] = [None] * max(width, max(row.cells, default=0) + 1)
    for at, cell in row.cells.items():
        cells[at] = cell
    return Line(cells, f"row {row.number} of the sheet {sheet.name!r}", hidden=row.hidden)


def _filled(rows: Iterator[Row], merges: list[Merge], columns: Sequence[int]) -> Iterator[tuple[Row, bool]]:
    """Each row with merged values in the `columns` that they cover, and whether it is only a heading."""
    waiting = merges[::-1]
    active: dict[Merge, object] = {}
    for row in rows:
        while waiting and waiting[-1].top <= row.number:
            merge = waiting.pop()
            active[merge] = row.cells.get(merge.left) if merge.top == row.number else None
        active = {merge: value for merge, value in active.items() if merge.bottom >= row.number}
        cells, banner = dict(row.cells), False
        for merge, value in active.items():
            span = range(merge.left, merge.right + 1)
            cells = {
                at: cell for at, cell in cells.items() if at not in span
            }  # some programs leave values there
            if value is not None:
                covered = [at for at in columns if at in span] or [merge.left]
                cells |= dict.fromkeys(covered, value)
                banner |= len(covered) > 1 and all(at in span for at in row.cells)
        if cells:
            yield row._replace(cells=cells), banner


def _banner() -> RowError:
    return RowError(
        "not_a_record", "The row is one merged cell, such as a heading, and is not a record. Remove it."
    )


@contextmanager
def _open(source: str, verbatim: bool = False) -> Iterator[Workbook]:
    from dnlg.formats.tabular.workbook import Workbook

    with open_seekable(source) as file:
        try:
            _check_archive(source, file)
            with zipfile.ZipFile(file) as archive:
                yield Workbook(archive, verbatim)
        except DnlgError:
            raise
        except Exception as error:  # damage to a zip file or to its XML raises nearly any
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


XLSX = Format(
    "xlsx", (".xlsx", ".xlsm", ".xls"), _is_workbook, _plan, _read, binary=True, stored=_stored, sample=10_000
)
