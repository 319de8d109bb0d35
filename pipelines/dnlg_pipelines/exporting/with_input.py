"""The input's own rows and columns, read again as they are stored, with an output's texts among them."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dnlg.errors import DataError, UsageError
from dnlg.formats import Piece
from dnlg.formats.cells.values import has_text
from dnlg.formats.pieces import Key, Stored
from dnlg.formats.records.columnar import as_mask, have_texts
from dnlg.formats.records.columns import find_column, fold
from dnlg.formats.registry import read_stored
from dnlg.formats.tabular import parquet
from dnlg_pipelines.dataflow.encoding import row_groups
from dnlg_pipelines.evaluation.outputs import find_inputs
from dnlg_pipelines.exporting import cells
from dnlg_pipelines.exporting.files import is_formula, write_delimited, write_json_lines
from dnlg_pipelines.exporting.xlsx import write_workbook
from dnlg_pipelines.results.published import Published

BESIDE = "generated_text"
_BATCH_ROWS = 8_192

_log = logging.getLogger(__name__)


class _Texts:
    """An output's texts, handed out in the order of the input's rows."""

    def __init__(self, output: Published) -> None:
        self._batches = output.batches("texts", ["source", "row", "text"])
        self._next = next(self._batches, None)

    def of(self, source: str, start: int, rows: int) -> pa.Array:
        """Null for a row that has none."""
        found = []
        while (batch := self._next) is not None:
            due = int(
                as_mask(pc.and_(pc.equal(batch["source"], source), pc.less(batch["row"], start + rows))).sum()
            )
            found.append(batch[:due])
            if due < len(batch):
                self._next = batch[due:]
                break
            self._next = next(self._batches, None)
        if not found:
            return pa.nulls(rows, pa.string())
        texts = pa.concat_batches(found)
        return texts["text"].take(pc.index_in(pa.array(np.arange(start, start + rows)), texts["row"]))


@dataclass(frozen=True)
class _Input:
    output: Published
    pieces: list[tuple[str, Piece]]  # each with its file's name in the output

    def rows(self) -> Iterator[tuple[Piece, Stored, str | None]]:
        texts = _Texts(self.output)
        for source, piece in self.pieces:
            position, rows = piece.first_row, read_stored(piece)
            while batch := list(islice(rows, _BATCH_ROWS)):
                numbered = sum(not row.hidden for row in batch)
                own = iter(texts.of(source, position, numbered).to_pylist())
                position += numbered
                yield from ((piece, row, None if row.hidden else next(own)) for row in batch)

    def tables(self) -> Iterator[tuple[Piece, pa.Table, pa.Array]]:
        """The same for Parquet, whose types Python's values would lose."""
        texts = _Texts(self.output)
        for source, piece in self.pieces:
            position = piece.first_row
            for table in parquet.stored_tables(piece):
                yield piece, table, texts.of(source, position, len(table))
                position += len(table)

    def column_for(self, names: Iterable[Key], overwrites: bool) -> str:
        """Where the texts go: into the input's own column, unless one of them would replace what it holds."""
        taken = [name for name in names if isinstance(name, str)]
        own = next(filter(None, (_own_column(piece, taken) for _, piece in self.pieces)), None)
        if own and not overwrites:
            return own
        trained = self.output.manifest["model"].get("text_column") or "text"
        free = chain([] if own else [trained], [BESIDE], (f"{BESIDE}_{number}" for number in count(2)))
        name = next(name for name in free if not find_column(taken, name))
        if own:
            _log.warning(
                "The column %r has texts of its own, so the new ones are in %r. "
                "To fill only its empty cells, generate with --only-missing.",
                own,
                name,
            )
        return name


def write_with_input(suffix: str, output: Published, path: Path) -> None:
    given = _find(output)
    pieces = [piece for _, piece in given.pieces]
    if suffix == ".parquet" and all(piece.format == parquet.PARQUET.name for piece in pieces):
        _write_tables(given, path)
        return
    delimiter = {".csv": pieces[0].delimiter.strip("\t") or ",", ".tsv": "\t"}.get(suffix, "")

    def is_copied(piece: Piece, row: Stored, text: str | None) -> bool:
        """A broken line goes as it is into a file of its own kind, since any split would be a guess."""
        is_alike = piece.delimiter == delimiter and (bool(delimiter) or suffix == ".jsonl")
        return bool(row.broken) and text is None and is_alike

    # A first pass, since any row may bring a new column, a new type, or a text that is in the way.
    kinds: dict[Key, set[type]] = defaultdict(set)
    overwrites, is_ascii = False, True
    for piece, row, text in given.rows():
        is_ascii = is_ascii and (text or "").isascii()
        if suffix == ".parquet":
            for name, cell in row.cells.items():
                kinds[name].add(type(cells.typed(cell)))
        elif not row.cells.keys() <= kinds.keys() and not (kinds and is_copied(piece, row, text)):
            kinds |= {name: set() for name in row.cells}
        if text is not None and not overwrites and (own := _own_column(piece, row.cells)):
            overwrites = has_text(cells.typed(row.cells[own]))
    column = given.column_for(kinds, overwrites)
    kinds[column].add(str)

    def filled() -> Iterator[Any]:
        """Each row's cells by column, or its line."""
        for piece, row, text in given.rows():
            if text is not None:
                name = (not overwrites and _own_column(piece, row.cells)) or column
                yield {**row.cells, name: _New(text)}
            else:
                yield (
                    row.broken
                    if is_copied(piece, row, text)
                    else {**row.cells, column: row.cells.get(column)}
                )

    def grid(convert: Callable[[object], Any]) -> Iterator[Any]:
        yield [convert(name if isinstance(name, str) else "") for name in kinds]
        for row in filled():
            yield row if isinstance(row, str) else [convert(row.get(name)) for name in kinds]

    if suffix == ".jsonl":
        write_json_lines((row if isinstance(row, str) else cells.json_object(row) for row in filled()), path)
    elif suffix == ".parquet":
        _write_parquet(filled(), kinds, path)
    elif suffix == ".xlsx":
        write_workbook(grid(cells.for_sheet), path, str(output.folder))
    else:
        _write_delimited(grid(cells.as_text), pieces, delimiter, is_ascii, path)


class _New(str):
    """A text of the output's, among the input's own cells."""


def _find(output: Published) -> _Input:
    if output.is_of_trees():
        raise UsageError(
            f"{output.folder} was written for trees, and --with-input is for tables. Leave it out."
        )
    pieces = []
    for entry in output.manifest["inputs"]:
        if not (found := find_inputs({**output.manifest, "inputs": [entry]})):
            raise DataError(
                f"{entry['path']} has changed or gone since {output.folder} was written, so its rows cannot "
                "be paired with their texts. Put it back, or run `dnlg generate` again."
            )
        pieces += [(entry["source"], piece) for piece in found]
    return _Input(output, pieces)


def _own_column(piece: Piece, names: Iterable[Key]) -> str | None:
    """The model's text column, or else a `description` that is none of its facts."""
    wanted = fold(piece.text_column or "description")
    if not piece.text_column and any(each.column == wanted for each in piece.types):
        return None
    return next((name for name in names if isinstance(name, str) and fold(name) == wanted), None)


def _write_delimited(
    grid: Iterator[Any], pieces: list[Piece], delimiter: str, is_ascii: bool, path: Path
) -> None:
    """A delimited file's cells go back as they came, and are no more of a risk than they were."""
    first = pieces[0]
    was_delimited = all(piece.delimiter for piece in pieces)
    formulas = 0

    def guards(cell: str) -> bool:
        nonlocal formulas
        if not is_formula(cell) or (cells.is_signed_figure(cell) and not isinstance(cell, _New)):
            return False
        stays = was_delimited and not isinstance(cell, _New)
        formulas += stays
        return not stays

    is_marked = not (
        was_delimited and (first.encoding == "utf-8" or (first.encoding == "ascii" and is_ascii))
    )
    write_delimited(grid, path, delimiter, guards, is_marked)
    if formulas:
        _log.warning(
            "Cells of the input that a spreadsheet would run as formulas were copied as they are: %s. "
            "An .xlsx file keeps them as text.",
            f"{formulas:,}",
        )


def _write_parquet(rows: Iterator[dict[Key, object]], kinds: dict[Key, set[type]], path: Path) -> None:
    schema = pa.schema((cells.name_of(name), cells.arrow_type(types)) for name, types in kinds.items())

    def table() -> pa.Table | None:
        batch = list(islice(rows, _BATCH_ROWS))
        columns = [
            [cells.for_arrow(row.get(name), field.type) for row in batch]
            for name, field in zip(kinds, schema, strict=True)
        ]
        return pa.table(columns, schema=schema) if batch else None

    _stream(iter(table, None), schema, path)


def _write_tables(given: _Input, path: Path) -> None:
    schemas, overwrites = {}, False
    for piece, table, texts in given.tables():
        schemas[piece.source] = table.schema
        if own := _own_column(piece, table.column_names):
            in_the_way = table[own].filter(texts.is_valid()).combine_chunks()
            overwrites |= pa.types.is_nested(in_the_way.type) or bool(have_texts(in_the_way).any())
    column = given.column_for((name for each in schemas.values() for name in each.names), overwrites)
    try:
        schema = pa.unify_schemas(
            [_with_text(each, column) for each in schemas.values()], promote_options="permissive"
        )
    except pa.ArrowException as error:
        raise DataError(
            f"The inputs give a column different types ({error}). Export to .jsonl or .csv."
        ) from None

    def filled(table: pa.Table, texts: pa.Array) -> pa.Table:
        columns = dict(zip(table.column_names, table.columns, strict=True))
        if (own := columns.get(column)) is not None:
            own = pc.if_else(own.is_null(nan_is_null=True), None, own.cast(pa.large_string()))
            texts = pc.coalesce(texts.cast(pa.large_string()), own)
        columns[column] = texts
        return pa.table(
            [columns.get(name, pa.nulls(len(table))) for name in schema.names], schema.names
        ).cast(schema)

    _stream((filled(table, texts) for _, table, texts in given.tables()), schema, path)


def _with_text(schema: pa.Schema, column: str) -> pa.Schema:
    """A data frame stores an empty column as numbers, and notes that in the file for when it is read."""
    at = schema.get_field_index(column)
    if at < 0:
        return schema.append(pa.field(column, pa.string()))
    if pa.types.is_string(schema.types[at]) or pa.types.is_large_string(schema.types[at]):
        return schema
    if frame := schema.pandas_metadata:
        frame["columns"] = [each for each in frame["columns"] if each["field_name"] != column]
        schema = schema.with_metadata({**schema.metadata, b"pandas": json.dumps(frame)})
    return schema.set(at, pa.field(column, pa.string()))


def _stream(tables: Iterator[Any], schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for group in row_groups(tables):
            writer.write_table(group)
