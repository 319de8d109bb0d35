"""What a row's cells mean, in every format: its record, its text, its id and the columns to keep."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from dnlg.errors import RowError
from dnlg.formats.cells.evidence import lone_spellings
from dnlg.formats.cells.spellings import field_values
from dnlg.formats.cells.values import check_string, has_text, printable, write_value, write_values
from dnlg.formats.limits import MAX_FACTS, MAX_TEXT, MAX_VALUE
from dnlg.formats.pieces import Entry, Piece, Spelling
from dnlg.formats.records.columns import find_column, fold
from dnlg.formats.records.mr import format_record, parse_mr
from dnlg.formats.records.nesting import Cells, Nested, field_cells, index_cells
from dnlg.formats.records.redacting import as_json, shown
from dnlg.formats.records.tables import holds_table, read_table_cell, without
from dnlg.records import NO_TEXT, Fact, Record, Rejected, Row

__all__ = ["Cells", "finish_record", "index_cells", "kept_cell", "make_record", "make_rows", "own_id"]


def make_rows(entries: Iterable[Entry], piece: Piece) -> Iterator[Row | Rejected]:
    """A row for each entry. Triples with a list of texts give one for each text, with one id and position.

    A variant's row gives none, and with `only_missing` neither does one that has a text.
    """
    spellings = None if piece.spellings is None else _by_column(piece.spellings)
    for position, entry in enumerate(entries, piece.first_row):
        if entry.is_variant:
            continue
        row_id = f"{piece.source}:{position}"
        try:
            if isinstance(entry.cells, RowError):
                raise entry.cells
            cells = index_cells(entry.cells)
            if piece.only_missing and not piece.texts and is_written(cells, piece):
                continue
            row_id = own_id(cells, piece) or row_id
            if piece.texts and piece.text_column and not is_written(cells, piece):
                raise _no_text(_cell(cells, piece.text_column)[0])  # first, since nothing else then matters
            record = make_record(cells, piece, spellings)
            given = index_cells(entry.given) if entry.given else cells
            kept = tuple((name, kept_cell(given, name)) for name in piece.keep)
            row = Row(row_id, piece.source, position, record, None, kept)
            if not piece.texts or not piece.text_column:
                yield row
            elif any(fact.subject for fact in record.facts):
                yield from _with_each_text(row, cells, piece, entry)
            else:
                yield replace(row, text=_text(*_cell(cells, piece.text_column)))
        except RowError as error:
            yield _rejected(row_id, piece, position, entry, error)


def _with_each_text(row: Row, cells: Cells, piece: Piece, entry: Entry) -> Iterator[Row | Rejected]:
    """A scorer needs the category, and which entry each text is from."""
    name, cell = _cell(cells, piece.text_column or "")
    category = (("category", kept_cell(cells, "category")),) if "category" in cells else ()
    if not isinstance(cell, list | tuple) or not cell:
        yield replace(row, text=_text(name, cell), kept=row.kept + category)
        return
    for text in cell:
        kept = (*row.kept, *category, ("entry", str(row.row)))
        try:
            yield replace(row, text=_text(name, text), kept=kept)
        except RowError as error:
            yield _rejected(row.id, piece, row.row, entry, error)


def _rejected(row_id: str, piece: Piece, position: int, entry: Entry, error: RowError) -> Rejected:
    raw, message = shown(entry, error, piece)
    return Rejected(row_id, piece.source, position, raw, "read", error.code, message)


def make_record(cells: Cells, piece: Piece, spellings: Mapping[str, Spelling] | None = None) -> Record:
    """With no `spellings` from its table, a row settles its own, as far as the piece's options let it."""
    ignored = {fold(name) for name in piece.ignore}
    cells = field_cells(cells, (piece.text_column, piece.id_column, *ignored))
    act = write_value(*cells.pop("act", ("act", None))).strip()
    if "records" in cells and holds_table(cells["records"][1]):
        record = read_table_cell(cells["records"][1])
    elif "triples" in cells and not ("mr" in cells and cells["triples"][1] in (None, "")):
        record = Record(_triples(cells["triples"][1]))
    elif "mr" in cells:
        mr = write_value(*cells["mr"])
        record = parse_mr(mr) if mr.strip() else Record(())
    else:
        if spellings is None:
            spellings = _by_column(lone_spellings(cells, piece))
        facts = (
            Fact(name, value)
            for key, (name, cell) in cells.items()
            for value in field_values(name, cell, spellings.get(key))
        )
        record = Record(tuple(facts), selective=True)
    return finish_record(replace(record, act=record.act or act), ignored)


def _by_column(spellings: Iterable[Spelling]) -> dict[str, Spelling]:
    return {spelling.column: spelling for spelling in spellings}


def finish_record(record: Record, ignore: Iterable[str]) -> Record:
    """Drop the ignored fields, and refuse a record that is empty or past the limits."""
    if len(record.facts) > MAX_FACTS:
        raise RowError(
            "too_many_facts",
            f"The record has more than {MAX_FACTS} facts. Split it, or hide columns with --ignore.",
        )
    if ignored := {fold(name) for name in ignore}:
        record = replace(
            record, facts=without(record.facts, ignored), as_written=without(record.as_written, ignored)
        )
    if not record.facts and not record.act:
        raise RowError("empty_record", "The record has no facts and no act. Fill it in, or remove it.")
    check_string("The act", record.act, MAX_VALUE)
    for fact in record.facts:
        if not check_string("A field's name", fact.field, MAX_VALUE) and (fact.value or not fact.kind):
            raise RowError(
                "unnamed_field", f"The value {printable(fact.value, 60)!r} has no field. Name one."
            )
        check_string(f"The value of {fact.field!r}", fact.value, MAX_VALUE)
        check_string("A triple's subject", fact.subject, MAX_VALUE)
        check_string("A record's type", fact.kind, MAX_VALUE)
    return record


def _triples(cell: object) -> tuple[Fact, ...]:
    if isinstance(cell, str):  # a CSV cell can hold the list only as JSON
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell or "[]")
    if cell is None:
        return ()
    facts = []
    for triple in cell if isinstance(cell, list | tuple) else [cell]:
        given = re.split(r"\s\|\s", triple) if isinstance(triple, str) else triple
        parts = write_values("triples", given) if isinstance(given, list | tuple) and len(given) == 3 else []
        if len(parts) != 3:
            raise RowError(
                "bad_triple",
                f"{printable(repr(triple), 60)} is not a triple. "
                "Write each as [subject, property, object] or `subject | property | object`, "
                "with no part empty.",
            )
        facts.append(Fact(field=parts[1], value=parts[2], subject=parts[0]))
    return tuple(facts)


def _cell(cells: Cells, name: str) -> tuple[str, object]:
    name, cell = cells.get(fold(name), (name, None))
    return name, cell.content if isinstance(cell, Nested) else cell


def id_column(piece: Piece) -> str:
    """A row may have an `id` that the first rows lacked. If that is ignored, this is no column's name."""
    return piece.id_column or ("\0" if piece.ignore and find_column(piece.ignore, "id") else "id")


def own_id(cells: Cells, piece: Piece) -> str:
    given = write_value(*_cell(cells, id_column(piece)))
    return check_string("The id", given, MAX_VALUE) if given.strip() else ""


def is_written(cells: Cells, piece: Piece) -> bool:
    return bool(piece.text_column) and has_text(_cell(cells, piece.text_column or "")[1])


def _no_text(column: str) -> RowError:
    return RowError(NO_TEXT, f"The row has no text in {column!r}. Write one, or remove the row.")


def _text(column: str, cell: object) -> str:
    texts = write_values(column, cell)
    if not texts:
        raise _no_text(column)
    if len(texts) > 1:
        raise RowError("bad_value", f"{column!r} holds {len(texts)} texts. Give each a row of its own.")
    return check_string("The text", texts[0], MAX_TEXT)


def kept_cell(cells: Cells, column: str) -> str | None:
    name, cell = _cell(cells, column)
    cell = format_record(cell) if isinstance(cell, Record) else cell
    kept = as_json(cell) if isinstance(cell, list | tuple | Mapping) else write_value(name, cell)
    return check_string(f"The value of {name!r}", kept, MAX_TEXT) or None
