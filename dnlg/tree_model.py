"""A trained deep generator, as programs use it: one tree or one Arrow table at a time, with no engine."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

import dnlg
from dnlg.deep_generation.batch.collector import collector_paused
from dnlg.deep_generation.deepening import Scheme
from dnlg.deep_generation.generator import Generator
from dnlg.deep_generation.linearisation.orders import BEAM
from dnlg.errors import RowError, UsageError
from dnlg.formats.trees import check_tree, parse_tree
from dnlg.model import as_list, check_search, check_table
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg.texts_table import texts_table
from dnlg.treebank import Sentence, TreeRow

_ROWS = 4_096  # of a table, that are held as Python objects at once


@dataclass(frozen=True)
class TreeModel:
    digest: str
    scheme: Scheme | None  # None if the deep trees were the user's own
    generator: Generator

    def generate(
        self,
        record: str | Sentence,
        top: int = 1,
        beam: int | None = None,
        explain: bool = False,
        baseline: bool = False,
        ban: Collection[str] = (),
    ) -> Text:
        """Write the best text for a deep or surface tree, in CoNLL-U or CoNLL-2009, and `top - 1` others."""
        check_search(top, beam)
        sentence = read_tree(record)
        return self.generator.generate(sentence, top, beam or BEAM, explain, baseline, as_list(ban))

    def generate_many(
        self,
        sentences: Iterable[Sentence],
        top: int = 1,
        beam: int | None = None,
        explain: bool = False,
        baseline: bool = False,
        ban: Collection[str] = (),
    ) -> Iterator[Text | RowError]:
        """For trees that a reader has checked: each one's text, or why it has none."""
        check_search(top, beam)
        return self.generator.generate_many(sentences, top, beam or BEAM, explain, baseline, as_list(ban))

    def generate_table(
        self,
        table: pa.Table,
        top: int = 1,
        beam: int | None = None,
        explain: bool = False,
        baseline: bool = False,
        ban: Collection[str] = (),
    ) -> pa.Table:
        """Write a text for the tree in each row's `conll`. One that can have none is an error."""
        check_table(table)
        if "conll" not in table.column_names:
            raise UsageError("The table has no column `conll`. Put each tree's lines there, as one string.")
        tables = []
        for start in range(0, max(table.num_rows, 1), _ROWS):
            with collector_paused():
                rows, unread = _read_rows(table.slice(start, _ROWS), start)
                texts = self.generate_many([row.sentence for row in rows], top, beam, explain, baseline, ban)
                pairs = [*zip(rows, _all_written([*texts, *unread], start), strict=True)]
                tables.append(texts_table(pairs, self.digest, explain=explain, trees=True))
        return pa.concat_tables(tables)


def _read_rows(table: pa.Table, start: int) -> tuple[list[TreeRow], list[RowError]]:
    """The rows up to the first that cannot be read, and that one's error."""
    ids = table["id"].to_pylist() if "id" in table.column_names else [None] * table.num_rows
    rows = []
    for row, (id, tree) in enumerate(zip(ids, table["conll"].to_pylist(), strict=True), start):
        try:
            rows.append(TreeRow(f"table:{row}" if id is None else str(id), "table", row, read_tree(tree)))
        except RowError as error:
            return rows, [error]
    return rows, []


def _all_written(texts: Iterable[Text | RowError], start: int) -> list[Text]:
    written = []
    for row, text in enumerate(texts, start):
        if isinstance(text, RowError):
            raise RowError(text.code, f"Row {row} of the table: {text.message}")
        written.append(text)
    return written


def read_tree(given: object) -> Sentence:
    if not isinstance(given, str | Sentence):
        raise RowError("not_a_tree", f"A {type(given).__name__} is not a tree. Give its lines as a string.")
    if isinstance(given, str):
        return parse_tree(given)
    check_tree(given.nodes)
    return given


def load_tree_model(folder: Place, why: str) -> TreeModel:
    model = dnlg.load(folder)
    if not isinstance(model, TreeModel):
        raise UsageError(f"{folder} is a data-to-text model, and {why}. Train one on a treebank.")
    return model
