"""Rows as JSON objects: one a line (JSONL), or the elements of one array."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

from dnlg.errors import DataError, RowError
from dnlg.formats.cells.values import Json
from dnlg.formats.files.opening import open_text
from dnlg.formats.limits import MAX_LINE
from dnlg.formats.pieces import Entry, Format, Piece, Stored
from dnlg.formats.records.columns import TEXT_COLUMNS, check_width, fold
from dnlg.formats.records.nesting import Cells, Nested, index_cells, too_deep
from dnlg.formats.tabular.json_stream import DECODER, JsonStream
from dnlg.formats.tabular.json_wrapper import find_rows, wrapped_rows

_SAMPLE_ROWS = 1_000


def parse_object(text: str) -> dict[str, object]:
    """Read one JSON object. Raises RowError."""
    try:
        cells = _as_cells(DECODER.decode(text.strip()))
    except RecursionError as error:
        raise too_deep() from error
    except ValueError as error:
        message = f'The record is not valid JSON ({error}). Write it as {{"field": "value"}}.'
        raise RowError("bad_json", message) from error
    if isinstance(cells, RowError):
        raise cells
    return cells


def array_elements(file: IO[str], source: str, start: str = "") -> Iterator[tuple[object, str]]:
    """Stream a JSON array's elements with their raw text. `start` is what was already read from `file`."""
    stream = JsonStream(file, source, start)
    if stream.peek() != "[":
        raise DataError(f"{source} is not a JSON array. Give a list of rows, or check --format.")
    yield from stream.elements()
    stream.check_end()


def _as_cells(element: object) -> dict[str, object] | RowError:
    if isinstance(element, dict | RowError):
        return element
    return RowError("not_a_record", 'The row is not a JSON object. Write it as {"field": "value"}.')


def _entry(text: str, place: str = "") -> Entry:
    try:
        return Entry(parse_object(text), text, place)
    except RowError as error:
        return Entry(error, text, place)


def _read_lines(piece: Piece) -> Iterator[Entry]:
    with open_text(piece.source, piece.encoding, piece.stretch) as file:
        yield from (_entry(text, f"line {file.number}") for text in _filled(file))


def _count_lines(piece: Piece) -> tuple[int, int]:
    with open_text(piece.source, piece.encoding, piece.stretch) as file:
        return sum(1 for _ in _filled(file)), file.number


def _filled(lines: Iterator[str]) -> Iterator[str]:
    return filter(None, (line.strip().lstrip("\ufeff") for line in lines))  # joined files keep their marks


def _read_document(piece: Piece) -> Iterator[Entry]:
    with open_text(piece.source, piece.encoding) as file:
        if piece.path:
            stream = JsonStream(file, piece.source)
            yield from (Entry(_as_cells(cells), raw) for cells, raw in wrapped_rows(stream, piece.path))
            stream.check_end()
        elif (start := file.read(MAX_LINE)).lstrip().startswith("{"):  # a single record
            yield _entry(start)
        else:
            yield from (
                Entry(_as_cells(cells), raw) for cells, raw in array_elements(file, piece.source, start)
            )


def _stored(entry: Entry) -> Stored:
    raw = entry.raw or ""
    if isinstance(entry.cells, RowError):
        return Stored({0: raw}, broken=" ".join(raw.split("\n")))
    stream = JsonStream(io.StringIO(), "", raw)
    return Stored({name: Json(*stream.value()) for name in stream.names()})


def _plan_document(piece: Piece) -> list[Piece]:
    with open_text(piece.source, piece.encoding) as file:
        stream = JsonStream(file, piece.source)
        path = find_rows(stream, piece.source) if stream.peek() == "{" else ()
    return _plan(replace(piece, path=path), _read_document)


def _cells_of(entry: Entry) -> Cells | RowError:
    try:
        return entry.cells if isinstance(entry.cells, RowError) else index_cells(entry.cells)
    except RowError as error:
        return error


def _plan(piece: Piece, read: Callable[[Piece], Iterator[Entry]]) -> list[Piece]:
    """Gather the columns from the first rows, and read on only for one that is wanted and not yet seen."""
    wanted = [{fold(name)} for name in (piece.id_column, *piece.keep, *piece.ignore) if name]
    if piece.texts:
        wanted.append({fold(piece.text_column)} if piece.text_column else set(TEXT_COLUMNS))
    columns: dict[str, str] = {}
    objects: set[str] = set()
    first_error = None
    for position, entry in enumerate(read(piece)):
        if isinstance(cells := _cells_of(entry), RowError):
            first_error = first_error or f"Row {position}: {cells.message}"
        else:
            for key, (name, cell) in cells.items():
                columns.setdefault(key, name)
                if isinstance(cell, Nested):
                    objects.add(key)
            check_width(piece.source, len(columns))
        if position >= _SAMPLE_ROWS and columns and all(not names.isdisjoint(columns) for names in wanted):
            break
    if not columns and first_error:
        raise DataError(f"{piece.source} holds no JSON records. {first_error}")
    if not columns:
        return []
    # The text column may first appear after the sample, and generation must not take it for a fact.
    if piece.text_column and not piece.texts and position >= _SAMPLE_ROWS:
        columns.setdefault(fold(piece.text_column), piece.text_column)
    nested = tuple(columns.pop(key) for key in sorted(objects))
    return [replace(piece, columns=tuple(columns.values()), objects=nested)]


JSONL = Format(
    "jsonl",
    (".jsonl", ".ndjson"),
    lambda opening: bool(re.match(r"\s*\{.*\}[ \t]*[\r\n]\s*\{", opening)),
    lambda piece: _plan(piece, _read_lines),
    _read_lines,
    stored=lambda piece: map(_stored, _read_lines(piece)),
    opens_row=lambda piece, lines: True,
    count=_count_lines,
)
JSON = Format(
    "json",
    (".json",),
    lambda opening: bool(re.match(r'\s*(\[\s*\{|\{\s*\n\s*"|\{\s*".*\}\s*\Z)', opening)),
    _plan_document,
    _read_document,
    stored=lambda piece: map(_stored, _read_document(piece)),
)
