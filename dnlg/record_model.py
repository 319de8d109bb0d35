"""A trained data-to-text model: texts for one record, a table or a job's rows, with no engine."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from dnlg.choices import Choices, Options
from dnlg.content_hashes import content_hash, content_hashes
from dnlg.data_to_text.generator import Generator
from dnlg.errors import RowError
from dnlg.formats import ReadOptions, parse_record
from dnlg.formats.batches import table_batches
from dnlg.formats.column_types import Types, read_types
from dnlg.formats.columnar import Records
from dnlg.formats.columns import find_column, fold
from dnlg.formats.reading import plan_table
from dnlg.formats.spellings import AS_WRITTEN
from dnlg.records import Record, Row
from dnlg.texts import Text
from dnlg.texts_table import check_table, records_table, texts_table

if TYPE_CHECKING:
    from dnlg.data_to_text.bulk.writer import BulkWriter


@dataclass(frozen=True)
class Columns:
    """The training table's columns that were not facts, and how its cells were read."""

    text: str | None
    id: str | None
    ignore: tuple[str, ...]
    # A model that learned values as written needs them so. Another file's order of days is no guide.
    dates: str | None = None
    decimal: str | None = None
    types: Types = ()


@dataclass(frozen=True)
class RecordModel:
    digest: str
    columns: Columns
    generator: Generator

    @staticmethod
    def read(folder: Path, manifest: Mapping[str, Any]) -> "RecordModel":
        named = manifest["columns"]
        dates, decimal = (
            AS_WRITTEN if any(entry.get(key) == AS_WRITTEN for entry in manifest["inputs"]) else None
            for key in ("dates", "decimal")
        )
        types = read_types(named.get("types", {}))
        columns = Columns(named["text"], named["id"], tuple(named["ignore"]), dates, decimal, types)
        return RecordModel(manifest["digest"], columns, Generator(folder))

    def unseen(self, columns: Iterable[str]) -> list[str]:
        """Those of a table's columns that the corpus did not have, which go unsaid unless required."""
        known = set(map(fold, (*self.generator.survey.fields, *self.generator.survey.columns)))
        return [column for column in columns if fold(column) not in known]

    def generate(
        self, record: Any, top: int = 1, *, id: str | None = None, **options: Unpack[Options]
    ) -> Text:
        choices = Choices.of(top, options, trees=False)
        return self.write(self.parse(record), choices, id or self.id_in(record))

    def write(self, record: Record, choices: Choices, id: str | None = None) -> Text:
        lot = (id or content_hash(record)) if choices.vary else None
        return self.generator.generate(record, choices, lot)

    def write_each(self, rows: Iterable[Row], choices: Choices) -> Iterator[Text | RowError]:
        """Each row's text, or why it has none."""
        for row in rows:
            try:
                yield self.write(row.record, choices, row.own_id)
            except RowError as error:
                yield error

    def parse(self, record: str | Mapping[str, Any] | Record, ignore: Collection[str] = ()) -> Record:
        """Read a record as the training data was read."""
        columns = self.columns
        hidden = (*columns.ignore, *ignore)
        return parse_record(
            record, columns.text, hidden, columns.id, columns.dates, columns.decimal, columns.types
        )

    def id_in(self, record: str | Mapping[str, Any] | Record) -> str | None:
        if isinstance(record, str) and record.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):  # which `parse_record` will report
                record = json.loads(record)
        cells = record.items() if isinstance(record, Mapping) else ()
        named = fold(self.columns.id or "id")
        return next(
            (str(cell) for name, cell in cells if fold(str(name)) == named and cell is not None), None
        )

    def generate_table(self, table: pa.Table, top: int = 1, **options: Unpack[Options]) -> pa.Table:
        check_table(table)
        choices = Choices.of(top, options, trees=False)
        named = self.columns.id and find_column(table.column_names, self.columns.id)
        ignore = tuple(name for name in self.columns.ignore if find_column(table.column_names, name))
        reading = ReadOptions(None, self.columns.text, named, ignore, types=self.columns.types)
        piece = plan_table(table, replace(reading, dates=self.columns.dates, decimal=self.columns.decimal))
        piece = replace(piece, ignore=self.columns.ignore)  # the others may be types or slots
        tables = []
        for batch in table_batches(table, piece):
            texts, failures = self.write_table(batch.accepted, choices)
            errors = [(row.row, error.code, error.message) for row, error in failures]
            if errors := errors + [(row.row, row.code, row.message) for row in batch.rejected]:
                row, code, message = min(errors)
                raise RowError(code, f"Row {row} of the table: {message}")
            tables.append(texts)
        return pa.concat_tables(tables) if tables else texts_table([], self.digest, explain=choices.explain)

    def write_table(
        self, rows: Records | Sequence[Row], choices: Choices, keep: Sequence[str] = ()
    ) -> tuple[pa.Table, list[tuple[Row, RowError]]]:
        """The table of texts for rows that have been read, and the rows that can have none."""
        # Spans and bans turn on a text's every character, so that rows can share nothing.
        if isinstance(rows, Records) and len(rows) and not choices.explain and not choices.ban:
            hashes = content_hashes(rows)
            lots = rows.own_ids().fill_null(hashes) if choices.vary else None
            written = self._bulk.write(rows, choices, lots)
            if written.failures:
                rows, hashes = rows.take(written.rows), hashes.take(written.rows)
            return records_table(rows, written.texts, hashes, self.digest), written.failures
        rows = list(rows.rows()) if isinstance(rows, Records) else rows
        results = list(zip(rows, self.write_each(rows, choices), strict=True))
        pairs = [(row, text) for row, text in results if isinstance(text, Text)]
        failures = [(row, error) for row, error in results if isinstance(error, RowError)]
        return texts_table(pairs, self.digest, keep, choices.explain), failures

    @cached_property
    def _bulk(self) -> "BulkWriter":
        from dnlg.data_to_text.bulk.writer import BulkWriter

        return BulkWriter(self.generator)
