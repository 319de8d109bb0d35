"""A trained data-to-text model: texts for one record, a table or a job's rows, with no engine."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices, Options, TableOptions, as_names, only_choices
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.mr.fields import is_graph
from dnlg.data_to_text.review.checking import check_names, fields_of_words, names_in
from dnlg.errors import RowError
from dnlg.formats import Piece, ReadOptions, parse_record
from dnlg.formats.cells.column_types import Types, read_types
from dnlg.formats.cells.evidence import check_settled, without_doubts
from dnlg.formats.cells.spellings import AS_WRITTEN
from dnlg.formats.reading import plan_table
from dnlg.formats.records.columnar import Column, Mask, Records
from dnlg.formats.records.columns import (
    field_columns,
    find_column,
    fold,
    is_plain_table,
)
from dnlg.models.frames import as_cells, as_table
from dnlg.models.model import Model, Table
from dnlg.models.tables import SetAside, Written, read_records, set_aside
from dnlg.output.content_hashes import content_hash, content_hashes
from dnlg.output.text_columns import Failures
from dnlg.output.texts_table import Rows, tabled, texts_schema, texts_table
from dnlg.records import Record, Row
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg.wording.entries import NO_WORDING
from dnlg.wording.listing import Listed, merged

if TYPE_CHECKING:
    from dnlg.data_to_text.bulk.graphs import GraphWriter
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


@dataclass(frozen=True, repr=False)
class RecordModel(Model):
    columns: Columns
    generator: Generator

    @staticmethod
    def read(files: Path, manifest: Mapping[str, Any], folder: Place) -> "RecordModel":
        named = manifest["columns"]
        dates, decimal = (
            AS_WRITTEN if any(entry.get(key) == AS_WRITTEN for entry in manifest["inputs"]) else None
            for key in ("dates", "decimal")
        )
        types = read_types(named.get("types", {}))
        columns = Columns(named["text"], named["id"], tuple(named["ignore"]), dates, decimal, types)
        return RecordModel(manifest["digest"], columns, Generator(files), folder=folder, manifest=manifest)

    def unseen(self, columns: Iterable[str]) -> list[str]:
        """Those of a table's columns that the corpus did not have, which go unsaid unless required."""
        known = set(map(fold, (*self.generator.ontology.fields, *self.generator.ontology.columns)))
        return [column for column in columns if fold(column) not in known]

    def unsaid(self, columns: Iterable[str], asked_for: Collection[str]) -> set[str]:
        """The columns, folded, that have no part in any text, so that it cannot matter how they are read."""
        writer = self.generator.writer
        seldom = set(writer.selection.unsaid()) - set(self.generator.ontology.settings.require)
        return set(map(fold, (*self.unseen(columns), *seldom))) - set(
            map(fold, (*asked_for, *writer.consulted))
        )

    def generate(
        self, record: Any, top: int = 1, *, id: str | None = None, **options: Unpack[Options]
    ) -> Text:
        choices, record = Choices.of(top, options, trees=False), as_cells(record)
        parsed = self.parse(record)
        self.check_wording(choices, names_in(parsed), is_all=False)
        return self.write(parsed, choices, id or self.id_in(record))

    def check_wording(self, choices: Choices, given: Iterable[str], is_all: bool) -> None:
        """`given` are the input's fields: all of them, or those of one record."""
        if choices.wording:
            check_names(choices, self.generator.ontology, tuple(given), is_all, self._fields_of_words)

    @cached_property
    def _fields_of_words(self) -> frozenset[str]:
        return fields_of_words(self.generator.ontology, self.generator.sources.training_rows())

    def write(self, record: Record, choices: Choices, id: str | None = None) -> Text:
        (text,) = self.generator.generate_each([record], choices, [_lot(record, choices, id)])
        if isinstance(text, RowError):
            raise text
        return text

    def write_each(self, rows: Iterable[Row], choices: Choices) -> Iterator[Text | RowError]:
        """Each row's text, or why it has none."""
        rows = list(rows)
        if len(rows) > 1 and not choices.vary and all(is_graph(row.record) for row in rows):
            return self._graphs.write_each([row.record for row in rows], choices)
        lots = [_lot(row.record, choices, row.own_id) for row in rows]
        return self.generator.generate_each([row.record for row in rows], choices, lots)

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

    def _write_batches(self, table: Table, top: int, options: TableOptions) -> Written:
        choices = Choices.of(top, only_choices(options), trees=False)
        rows = as_table(table, options.get("id_column") or self.columns.id)
        piece = self._plan(rows, options, choices)
        if rows.num_rows:
            self.check_wording(choices, field_columns([piece]), is_all=is_plain_table(piece))

        def write(records: Rows, unread: list[SetAside]) -> tuple[pa.Table, list[SetAside]]:
            texts, failures = self.write_table(records, choices, piece.keep)
            return texts, set_aside(failures) + unread

        schema = texts_schema(piece.keep, choices.explain, False)
        return Written(rows, schema, starmap(write, read_records(rows, piece) if rows.num_rows else ()))

    def _plan(self, table: pa.Table, options: TableOptions, choices: Choices) -> Piece:
        """Read the table as the training data was read, except where the user says otherwise."""
        known, names, ignore = self.columns, table.column_names, as_names(options.get("ignore"))
        reading = ReadOptions(
            text_column=options.get("text_column") or known.text,
            id_column=options.get("id_column") or (known.id and find_column(names, known.id)),
            ignore=(*ignore, *(name for name in known.ignore if find_column(names, name))),
            keep=as_names(options.get("keep")),
            dates=options.get("dates") or known.dates,
            decimal=options.get("decimal") or known.decimal,
            types=known.types,
        )
        piece = without_doubts(plan_table(table, reading), self.unsaid(names, choices.asked_for))
        check_settled([piece])
        return replace(piece, ignore=(*ignore, *known.ignore))  # those that are no columns may be slots

    def write_table(
        self, rows: Rows, choices: Choices, keep: Sequence[str] = ()
    ) -> tuple[pa.Table, Failures]:
        """The table of texts for rows that have been read, and the rows that can have none."""
        if isinstance(rows, Records) and self._can_share(rows, choices):
            hashes = content_hashes(rows)
            written = self._bulk.write(rows, choices, _lots(rows, hashes) if choices.vary else None)
            if written.failures:
                rows, hashes = rows.take(written.rows), hashes.take(written.rows)
            return texts_table(rows, written.texts, self.digest, keep, hashes), written.failures
        each: list[Any] = list(rows.rows() if isinstance(rows, Records) else rows)
        return tabled(each, self.write_each(each, choices), self.digest, keep, choices.explain, False)

    def are_retimed(self, rows: Rows, then: str | None, now: str | None) -> Mask:
        """The rows with a date whose tense differs on the two days."""
        writer, changed = self.generator.writer, np.zeros(len(rows), np.bool_)
        if then == now or not writer.times:
            return changed
        if isinstance(rows, Records):
            return self._bulk.are_retimed(rows, then, now)
        records = (row.record for row in rows if isinstance(row, Row))
        return changed | [writer.tenses(record, then) != writer.tenses(record, now) for record in records]

    def list_phrases(self, rows: Records | Sequence[Row], choices: Choices) -> tuple[list[Listed], int]:
        """The phrases that the rows' texts would use, approved or not, and how many texts there are."""
        choices = replace(choices, wording=choices.wording or NO_WORDING, approved_only=False, listing=True)
        if not (isinstance(rows, Records) and self._can_share(rows, choices)):
            rows = list(rows.rows()) if isinstance(rows, Records) else rows
            texts = [text for text in self.write_each(rows, choices) if isinstance(text, Text)]
            found = (Listed(u.id, u.say, (u.condition,), 1, u.example) for text in texts for u in text.uses)
            return merged(found), len(texts)
        written = self._bulk.write(rows, choices, _lots(rows, content_hashes(rows)) if choices.vary else None)
        uses = written.texts["uses"].combine_chunks()
        coded = Column.of(uses.flatten())
        _, firsts, counts = np.unique(coded.codes, return_index=True, return_counts=True)
        places = written.rows[pc.list_parent_indices(uses).to_numpy()[firsts]]
        shown = (
            self.list_phrases(list(rows.take(np.unique(places)).rows()), choices)[0] if len(places) else []
        )
        examples = {each.id: each.example for each in shown}
        counted = zip(map(json.loads, coded.values.to_pylist()), counts.tolist(), strict=True)
        found = (
            Listed(id, say, (condition,), count, examples[id]) for (id, say, condition), count in counted
        )
        return merged(found), len(written.rows)

    def _can_share(self, records: Records, choices: Choices) -> bool:
        """Spans tell which of two columns came first, which a shape does not."""
        return len(records) > 0 and not (choices.explain and self.generator.ontology.rules.rankings)

    @cached_property
    def _graphs(self) -> "GraphWriter":
        from dnlg.data_to_text.bulk.graphs import GraphWriter

        return GraphWriter(self.generator)

    @cached_property
    def _bulk(self) -> "BulkWriter":
        from dnlg.data_to_text.bulk.writer import BulkWriter

        return BulkWriter(self.generator)


def _lot(record: Record, choices: Choices, id: str | None) -> str | None:
    return (id or content_hash(record)) if choices.vary else None


def _lots(records: Records, hashes: pa.Array) -> pa.Array:
    return records.own_ids().fill_null(hashes)
