"""Rows as JSON objects: one a line (JSONL), or the elements of one array."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

from dnlg.errors import DataError, RowError
from dnlg.formats.columns import TEXT_COLUMNS, fold
from dnlg.formats.opening import open_text
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.rows import repeated_field

_CHUNK = 1 << 18
_MAX_ELEMENT = 1 << 23  # past this, a syntax error is real and not the end of the buffer
_SAMPLE_ROWS = 1_000
_SPACE = re.compile(r"\s*")
_AFTER_ELEMENT = re.compile(r"\s*([,\]])")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object] | RowError:
    """`json` would keep the last of two equal keys and lose a fact."""
    cells: dict[str, object] = {}
    for key, value in pairs:
        if key in cells:
            return repeated_field(key)
        cells[key] = value
    return cells


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def parse_object(text: str) -> dict[str, object]:
    """Read one JSON object. Raises RowError."""
    try:
        cells = _as_cells(_DECODER.decode(text.strip()))
    except (ValueError, RecursionError) as error:
        message = f'The record is not valid JSON ({error}). Write it as {{"field": "value"}}.'
        raise RowError("bad_json", message) from error
    if isinstance(cells, RowError):
        raise cells
    return cells


def array_elements(file: IO[str], source: str, start: str = "") -> Iterator[tuple[object, str]]:
    """Stream a JSON array's elements with their raw text. `start` is what was already read from `file`."""
    buffer = (start + file.read(_CHUNK)).lstrip()
    if not buffer.startswith("["):
        raise DataError(f"{source} is not a JSON array. Give a list of rows, or check --format.")
    at, row = 1, 0
    while True:
        at += len(space[0]) if (space := _SPACE.match(buffer, at)) else 0
        if buffer.startswith("]", at):
            break
        try:
            element, end = _DECODER.raw_decode(buffer, at)
            if not (after := _AFTER_ELEMENT.match(buffer, end)):
                raise ValueError("no comma or closing bracket follows")
        except (ValueError, RecursionError) as error:
            more = file.read(_CHUNK) if len(buffer) - at < _MAX_ELEMENT else ""
            if not more:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else error
                raise DataError(
                    f"{source} is not valid JSON at row {row} ({cause}), so the rest cannot be read. "
                    "Mend it, or export it again if it was cut short."
                ) from error
            buffer, at = buffer[at:] + more, 0
            continue
        yield element, buffer[at:end]
        at, row = after.end() if after[1] == "," else after.start(1), row + 1
    if (buffer[at + 1 :] + file.read(_CHUNK)).strip():
        raise DataError(
            f"{source} goes on after its JSON array ends at row {row}. Put all rows in one array."
        )


def _as_cells(element: object) -> dict[str, object] | RowError:
    if isinstance(element, dict | RowError):
        return element
    return RowError("not_a_record", 'The row is not a JSON object. Write it as {"field": "value"}.')


def _entry(text: str) -> Entry:
    try:
        return Entry(parse_object(text), text)
    except RowError as error:
        return Entry(error, text)


def _read_lines(piece: Piece) -> Iterator[Entry]:
    with open_text(piece.source, piece.encoding) as file:
        yield from (_entry(line.strip()) for line in file if line.strip())


def _read_array(piece: Piece) -> Iterator[Entry]:
    with open_text(piece.source, piece.encoding) as file:
        start = file.read(_CHUNK)
        if start.lstrip().startswith("{"):  # a single record
            yield _entry(start + file.read(_MAX_ELEMENT))
        else:
            yield from (
                Entry(_as_cells(cells), raw) for cells, raw in array_elements(file, piece.source, start)
            )


def _plan(piece: Piece, read: Callable[[Piece], Iterator[Entry]]) -> list[Piece]:
    """Gather the columns from the first rows, and read on only for one that is wanted and not yet seen."""
    wanted = [{fold(name)} for name in (piece.id_column, *piece.keep, *piece.ignore) if name]
    if piece.texts:
        wanted.append({fold(piece.text_column)} if piece.text_column else set(TEXT_COLUMNS))
    columns: dict[str, str] = {}
    first_error = None
    for position, entry in enumerate(read(piece)):
        if isinstance(entry.cells, RowError):
            first_error = first_error or f"Row {position}: {entry.cells.message}"
        else:
            for name in entry.cells:
                columns.setdefault(fold(name), name.strip())
        if position >= _SAMPLE_ROWS and columns and all(not names.isdisjoint(columns) for names in wanted):
            break
    if not columns and first_error:
        raise DataError(f"{piece.source} holds no JSON records. {first_error}")
    if not columns:
        return []
    # The text column may first appear after the sample, and generation must not take it for a fact.
    if piece.text_column and not piece.texts and position >= _SAMPLE_ROWS:
        columns.setdefault(fold(piece.text_column), piece.text_column)
    return [replace(piece, columns=tuple(columns.values()))]


JSONL = Format(
    "jsonl",
    (".jsonl", ".ndjson"),
    lambda opening: bool(re.match(r"\s*\{.*\}[ \t\r]*\n\s*\{", opening)),
    lambda piece: _plan(piece, _read_lines),
    _read_lines,
)
JSON = Format(
    "json",
    (".json",),
    lambda opening: bool(re.match(r'\s*(\[\s*\{|\{\s*\n\s*"|\{\s*".*\}\s*\Z)', opening)),
    lambda piece: _plan(piece, _read_array),
    _read_array,
)
