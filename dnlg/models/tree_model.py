"""A trained deep generator: texts for one tree, a table or a job's rows, with no engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack, cast

import pyarrow as pa

from dnlg.choices import Choices, Options, TableOptions, as_names, only_choices, refuse
from dnlg.deep_generation.deepening import Scheme
from dnlg.deep_generation.generator import Generator, load_generator
from dnlg.errors import RowError, UsageError
from dnlg.formats.records.columns import find_column
from dnlg.formats.trees import check_tree, parse_tree
from dnlg.models.folders import DEEP_GENERATION, files_of
from dnlg.models.frames import SOURCE, as_table
from dnlg.models.model import Model, Table
from dnlg.models.tables import SetAside, Written, kept_columns, set_aside
from dnlg.output.text_columns import Failures
from dnlg.output.texts_table import Rows, tabled, texts_schema
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg.treebank import Sentence, TreeRow
from dnlg.utils.garbage import collector_paused

_ROWS = 4_096  # of a table, that are held as Python objects at once


@dataclass(frozen=True, repr=False)
class TreeModel(Model):
    scheme: Scheme | None  # None if the deep trees were the user's own
    generator: Generator

    @staticmethod
    def read(files: Path, manifest: Mapping[str, Any], folder: Place) -> "TreeModel":
        scheme = manifest["settings"]["scheme"]
        return TreeModel(manifest["digest"], scheme, load_generator(files), folder=folder, manifest=manifest)

    def generate(
        self, record: Any, top: int = 1, *, id: str | None = None, **options: Unpack[Options]
    ) -> Text:
        choices = Choices.of(top, options, trees=True)
        (text,) = self.generator.generate([read_tree(record)], choices)
        if isinstance(text, RowError):
            raise text
        return text

    def write_each(self, rows: Iterable[TreeRow], choices: Choices) -> Iterator[Text | RowError]:
        """Each row's text, or why it has none."""
        return self.generator.generate((row.sentence for row in rows), choices)

    def write_table(
        self, rows: Rows, choices: Choices, keep: Sequence[str] = ()
    ) -> tuple[pa.Table, Failures]:
        """The table of texts, and the rows that can have none."""
        trees = cast(Sequence[TreeRow], rows)
        return tabled(trees, self.write_each(trees, choices), self.digest, keep, choices.explain, True)

    def _write_batches(self, table: Table, top: int, options: TableOptions) -> Written:
        choices = Choices.of(top, only_choices(options), trees=True)
        refuse(
            {name: options.get(name) for name in ("ignore", "text_column", "dates", "decimal")}, trees=True
        )
        trees, keep = as_table(table, options.get("id_column")), as_names(options.get("keep"))
        for name in filter(None, ("conll", options.get("id_column"), *keep) if trees.num_rows else ()):
            if not find_column(trees.column_names, name):
                advice = (
                    "Put each tree's lines there, as one string." if name == "conll" else "Check its name."
                )
                raise UsageError(f"The table has no column `{name}`. {advice}")

        @collector_paused()
        def write(start: int) -> tuple[pa.Table, list[SetAside]]:
            batch = trees.slice(start, _ROWS)
            rows, unread = _read_rows(batch, start, options.get("id_column") or "id")
            texts, failures = self.write_table(rows, choices)
            for name, cells in kept_columns(batch, keep).items():
                texts = texts.append_column(name, cells.take(texts["row"].to_numpy() - start))
            return texts, set_aside(failures) + unread

        schema = texts_schema(keep, choices.explain, True)
        return Written(trees, schema, map(write, range(0, trees.num_rows, _ROWS)))


def _read_rows(table: pa.Table, start: int, id_column: str) -> tuple[list[TreeRow], list[SetAside]]:
    named, trees = (find_column(table.column_names, name) for name in (id_column, "conll"))
    ids = kept_columns(table.select([named]), [named])[named].to_pylist() if named else [None] * len(table)
    rows, unread = [], []
    for row, (given, tree) in enumerate(zip(ids, table[trees].to_pylist(), strict=True), start):
        id = given or f"{SOURCE}:{row}"
        try:
            rows.append(TreeRow(id, SOURCE, row, read_tree(tree)))
        except RowError as error:
            unread.append(SetAside(row, id, error.code, error.message))
    return rows, unread


def read_tree(given: object) -> Sentence:
    if not isinstance(given, str | Sentence):
        raise RowError("not_a_tree", f"A {type(given).__name__} is not a tree. Give its lines as a string.")
    if isinstance(given, str):
        return parse_tree(given)
    check_tree(given.nodes)
    return given


def load_tree_model(folder: Place, why: str) -> TreeModel:
    with files_of(folder) as (files, manifest):
        if manifest["kind"] != DEEP_GENERATION:
            raise UsageError(f"{folder} is a data-to-text model, and {why}. Train one on a treebank.")
        return TreeModel.read(files, manifest, folder.absolute())
