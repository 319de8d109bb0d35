"""A trained model, as programs use it: one record or one Arrow table at a time, with no engine."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import pyarrow as pa

from dnlg import integrity, storage
from dnlg.content_hashes import content_hash, content_hashes
from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats import ReadOptions, parse_record
from dnlg.formats.batches import table_batches
from dnlg.formats.columnar import Records
from dnlg.formats.columns import find_column, fold
from dnlg.formats.reading import plan_table
from dnlg.formats.spellings import AS_WRITTEN
from dnlg.records import Record, Row
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg.texts_table import records_table, texts_table

if TYPE_CHECKING:  # each is imported where it is used, so that a model loads without the others
    from dnlg.data_to_text.bulk.writer import BulkWriter
    from dnlg.data_to_text.generator import Generator
    from dnlg.tree_model import TreeModel

FORMAT_VERSION = 1
DATA_TO_TEXT, DEEP_GENERATION = "data-to-text", "deep-generation"  # a model's kind


@dataclass(frozen=True)
class Columns:
    """The training table's columns that were not facts, and how its cells were read."""

    text: str | None
    id: str | None
    ignore: tuple[str, ...]
    # A model that learned values as written needs them so. Another file's order of days is no guide.
    dates: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Model:
    digest: str
    columns: Columns
    generator: "Generator"

    def unseen(self, columns: Iterable[str]) -> list[str]:
        """Those of a table's columns that the corpus did not have, which go unsaid unless required."""
        known = set(map(fold, self.generator.survey.fields))
        return [column for column in columns if fold(column) not in known]

    def generate(
        self,
        record: str | Mapping[str, Any] | Record,
        top: int = 1,
        beam: int | None = None,
        require: Collection[str] = (),
        explain: bool = False,
        ban: Collection[str] = (),
        vary: bool = False,
        id: str | None = None,
    ) -> Text:
        """Write the best text for an MR string, a JSON string, a dict or a Record, and `top - 1` others.

        With `vary`, the row's `id` chooses among the good texts, or without one the record's content does.
        """
        check_search(top, beam)
        require = as_list(require)
        if not isinstance(record, Record):
            id = id or self.id_in(record)
            record = self.parse(record)
        lot = (id or content_hash(record)) if vary else None
        return self.generator.generate(record, top, beam, require, explain, as_list(ban), lot)

    def parse(self, record: str | Mapping[str, Any], ignore: Collection[str] = ()) -> Record:
        """Read a record as the training data was read."""
        columns = self.columns
        hidden = (*columns.ignore, *ignore)
        return parse_record(record, columns.text, hidden, columns.id, columns.dates, columns.decimal)

    def id_in(self, record: str | Mapping[str, Any]) -> str | None:
        if isinstance(record, str) and record.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):  # which `parse_record` will report
                record = json.loads(record)
        cells = record.items() if isinstance(record, Mapping) else ()
        named = fold(self.columns.id or "id")
        return next(
            (str(cell) for name, cell in cells if fold(str(name)) == named and cell is not None), None
        )

    def generate_table(
        self,
        table: pa.Table,
        top: int = 1,
        beam: int | None = None,
        require: Collection[str] = (),
        explain: bool = False,
        ban: Collection[str] = (),
        vary: bool = False,
    ) -> pa.Table:
        """Write a text for every row. One that can have none is an error, so that no row vanishes."""
        check_table(table)
        check_search(top, beam)
        named = self.columns.id if self.columns.id in table.column_names else None
        ignore = tuple(name for name in self.columns.ignore if find_column(table.column_names, name))
        options = ReadOptions(None, self.columns.text, named, ignore)
        piece = plan_table(table, replace(options, dates=self.columns.dates, decimal=self.columns.decimal))
        piece = replace(piece, ignore=self.columns.ignore)  # the others may be types or slots
        tables = []
        for batch in table_batches(table, piece):
            texts, failures = self.generate_rows(batch.accepted, top, beam, require, explain, ban, vary)
            errors = [(row.row, error.code, error.message) for row, error in failures]
            if errors := errors + [(row.row, row.code, row.message) for row in batch.rejected]:
                row, code, message = min(errors)
                raise RowError(code, f"Row {row} of the table: {message}")
            tables.append(texts)
        return pa.concat_tables(tables) if tables else texts_table([], self.digest, explain=explain)

    def generate_rows(
        self,
        rows: Records | Sequence[Row],
        top: int = 1,
        beam: int | None = None,
        require: Collection[str] = (),
        explain: bool = False,
        ban: Collection[str] = (),
        vary: bool = False,
        keep: Sequence[str] = (),
    ) -> tuple[pa.Table, list[tuple[Row, RowError]]]:
        """The table of texts for rows that have been read, and the rows that can have none."""
        # Spans and bans turn on a text's every character, so that rows can share nothing.
        if isinstance(rows, Records) and len(rows) and not explain and not ban:
            hashes = content_hashes(rows)
            lots = rows.own_ids().fill_null(hashes) if vary else None
            written = self._bulk.write(rows, top, beam, as_list(require), lots)
            if written.failures:
                rows, hashes = rows.take(written.rows), hashes.take(written.rows)
            return records_table(rows, written.texts, hashes, self.digest), written.failures
        pairs, failures = [], []
        for row in rows.rows() if isinstance(rows, Records) else rows:
            try:
                pairs.append(
                    (row, self.generate(row.record, top, beam, require, explain, ban, vary, row.own_id))
                )
            except RowError as error:
                failures.append((row, error))
        return texts_table(pairs, self.digest, keep, explain), failures

    @cached_property
    def _bulk(self) -> "BulkWriter":
        from dnlg.data_to_text.bulk.writer import BulkWriter

        return BulkWriter(self.generator)


def as_list(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def check_search(top: int, beam: int | None) -> None:
    if not all(isinstance(number, Integral) and number > 0 for number in (top, 1 if beam is None else beam)):
        raise UsageError("`top` and `beam` must be whole numbers from 1.")


def check_table(table: pa.Table) -> None:
    if not isinstance(table, pa.Table):
        raise UsageError("`generate_table` takes an Arrow table. Make one with `pyarrow.table(...)`.")


def load_model(folder: str | PathLike[str] | Place) -> "Model | TreeModel":
    path = storage.place(folder)
    if not path.is_dir():
        raise UsageError(f"There is no model at {path}. Make one with `dnlg train DATA --model {path}`.")
    finished = (path / "_SUCCESS").exists()
    try:
        manifest = json.loads((path / "manifest.json").read_text(encoding="utf-8"))
        version, kind = manifest["format_version"], manifest["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        if finished and (path / "rejected").is_dir():
            raise DataError(_damaged(path, "manifest.json cannot be read")) from None
        version = kind = None
    if kind not in (DATA_TO_TEXT, DEEP_GENERATION) or not finished:
        raise UsageError(
            f"{path} is not a finished dnlg model. Give the folder that `dnlg train --model` wrote."
        )
    if version != FORMAT_VERSION:
        raise UsageError(
            f"{path} has model format {version}, but this dnlg reads {FORMAT_VERSION}. Upgrade dnlg."
        )
    try:
        with storage.local_copy(path) as local:
            if fault := integrity.damage(local, manifest.get("checksums", {})):
                raise ValueError(fault)
            return _open(local, manifest)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        if isinstance(error, OSError) and storage.is_passing(error):
            raise
        raise DataError(_damaged(path, str(error))) from error


def _damaged(path: Place, fault: str) -> str:
    return f"The model at {path} is damaged ({fault}). Restore it, or train it again."


def _open(folder: Path, manifest: dict[str, Any]) -> "Model | TreeModel":
    if manifest["kind"] == DEEP_GENERATION:
        from dnlg.deep_generation.generator import load_generator
        from dnlg.tree_model import TreeModel

        return TreeModel(manifest["digest"], manifest["settings"]["scheme"], load_generator(folder))
    from dnlg.data_to_text.generator import Generator

    columns = manifest["columns"]
    dates, decimal = (
        AS_WRITTEN if any(entry.get(key) == AS_WRITTEN for entry in manifest["inputs"]) else None
        for key in ("dates", "decimal")
    )
    return Model(
        manifest["digest"],
        Columns(columns["text"], columns["id"], tuple(columns["ignore"]), dates, decimal),
        Generator(folder),
    )
