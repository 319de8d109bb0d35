"""A trained deep generator: texts for one tree, a table or a job's rows, with no engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack, cast

import pyarrow as pa

from dnlg.choices import Choices, Options
from dnlg.deep_generation.deepening import Scheme
from dnlg.deep_generation.generator import Generator, load_generator
from dnlg.errors import RowError, UsageError
from dnlg.formats.trees import check_tree, parse_tree
from dnlg.models.loading import load_model
from dnlg.output.text_columns import Failures
from dnlg.output.texts_table import Rows, check_table, tabled
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg.treebank import Sentence, TreeRow
from dnlg.utils.garbage import collector_paused

_ROWS = 4_096  # of a table, that are held as Python objects at once


@dataclass(frozen=True)
class TreeModel:
    digest: str
    scheme: Scheme | None  # None if the deep trees were the user's own
    generator: Generator

    @staticmethod
    def read(folder: Path, manifest: Mapping[str, Any]) -> "TreeModel":
        return TreeModel(manifest["digest"], manifest["settings"]["scheme"], load_generator(folder))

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

    def generate_table(self, table: pa.Table, top: int = 1, **options: Unpack[Options]) -> pa.Table:
        check_table(table)
        choices = Choices.of(top, options, trees=True)
        if "conll" not in table.column_names:
            raise UsageError("The table has no column `conll`. Put each tree's lines there, as one string.")
        tables = []
        for start in range(0, max(table.num_rows, 1), _ROWS):
            with collector_paused():
                rows, unread = _read_rows(table.slice(start, _ROWS), start)
                texts, failures = self.write_table(rows, choices)
            for row, error in (*((row.row, error) for row, error in failures), *unread):
                raise RowError(error.code, f"Row {row} of the table: {error.message}")
            tables.append(texts)
        return pa.concat_tables(tables)


def _read_rows(table: pa.Table, start: int) -> tuple[list[TreeRow], list[tuple[int, RowError]]]:
    """The rows up to the first that cannot be read, and that one's error."""
    ids = table["id"].to_pylist() if "id" in table.column_names else [None] * table.num_rows
    rows = []
    for row, (id, tree) in enumerate(zip(ids, table["conll"].to_pylist(), strict=True), start):
        try:
            rows.append(TreeRow(f"table:{row}" if id is None else str(id), "table", row, read_tree(tree)))
        except RowError as error:
            return rows, [(row, error)]
    return rows, []


def read_tree(given: object) -> Sentence:
    if not isinstance(given, str | Sentence):
        raise RowError("not_a_tree", f"A {type(given).__name__} is not a tree. Give its lines as a string.")
    if isinstance(given, str):
        return parse_tree(given)
    check_tree(given.nodes)
    return given


def load_tree_model(folder: Place, why: str) -> TreeModel:
    model = load_model(folder)
    if not isinstance(model, TreeModel):
        raise UsageError(f"{folder} is a data-to-text model, and {why}. Train one on a treebank.")
    return model
