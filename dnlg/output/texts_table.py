"""Rows and their texts as an Arrow table: the columns of an output's `texts`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dnlg.deep_generation.trees import unordered
from dnlg.errors import RowError, UsageError
from dnlg.formats.records.columnar import Ints, Mask, Records
from dnlg.output.content_hashes import content_hash, content_hashes
from dnlg.output.text_columns import Failures, text_columns
from dnlg.records import Row
from dnlg.texts import Text
from dnlg.treebank import TreeRow
from dnlg.utils.hashing import digest as hash_of

Rows = Records | Sequence[Row] | Sequence[TreeRow]


def texts_table(
    rows: Rows,
    texts: pa.Table,
    digest: str | pa.ChunkedArray,
    keep: Sequence[str] = (),
    hashes: pa.Array = None,
) -> pa.Table:
    """`texts` are `text_columns`. `digest` is the model's, or that of each text's own model."""
    given = dict(zip(texts.column_names, texts.columns, strict=True))
    later = {name: given.pop(name) for name in ("tokens", "conll", "spans") if name in given}
    model = pa.repeat(digest, len(rows)) if isinstance(digest, str) else digest
    hashes = hashes_of(rows) if hashes is None else hashes
    columns = places_of(rows) | given | {"model": model, "content_hash": hashes} | later
    for name in keep:
        if name in columns:
            raise UsageError(
                f"--keep {name}: the output has a column of that name already. Rename it in the input."
            )
        columns[name] = (
            rows.kept[name]
            if isinstance(rows, Records)
            else pa.array([dict(row.kept).get(name) for row in rows if isinstance(row, Row)], pa.string())
        )
    return pa.table(columns)


def tabled(
    rows: Sequence[Any],
    results: Iterable[Text | RowError],
    digest: str,
    keep: Sequence[str],
    explain: bool,
    trees: bool,
) -> tuple[pa.Table, Failures]:
    """For rows that were written one by one."""
    pairs = list(zip(rows, results, strict=True))
    texts = text_columns([text for _, text in pairs if isinstance(text, Text)], explain, trees)
    failures = [(row, error) for row, error in pairs if isinstance(error, RowError)]
    written = [row for row, text in pairs if isinstance(text, Text)]
    return texts_table(written, texts, digest, keep), failures


def texts_schema(keep: Sequence[str], explain: bool, trees: bool) -> pa.Schema:
    return tabled([], [], "", keep, explain, trees)[0].schema


def places_of(rows: Rows) -> dict[str, pa.Array]:
    if not isinstance(rows, Records):
        kinds = {"id": pa.string(), "source": pa.string(), "row": pa.int64()}
        return {name: pa.array([getattr(row, name) for row in rows], kind) for name, kind in kinds.items()}
    ids = rows.ids
    if ids.null_count:
        made = rows.made_ids()
        ids = made if ids.null_count == len(ids) else ids.fill_null(made)
    return {
        "id": ids,
        "source": pa.repeat(rows.source, len(rows)),
        "row": pa.array(rows.positions, pa.int64()),
    }


def hashes_of(rows: Rows) -> pa.Array:
    return content_hashes(rows) if isinstance(rows, Records) else pa.array(map(content_of, rows), pa.string())


def rows_at(rows: Rows, places: Ints) -> Any:
    """`places` rise."""
    if len(places) == len(rows):
        return rows
    return rows.take(places) if isinstance(rows, Records) else [rows[at] for at in places.tolist()]


def are_written(rows: Rows, failures: Failures) -> Mask:
    failed = {(row.source, row.row) for row, _ in failures}
    if isinstance(rows, Records):
        return ~np.isin(rows.positions, [position for _, position in failed])
    return np.array([(row.source, row.row) not in failed for row in rows], np.bool_)


def content_of(row: Row | TreeRow) -> str:
    """A hash of what a text is about. Stored outputs hold it, so it must not change."""
    if isinstance(row, TreeRow):
        nodes = unordered(row.sentence.nodes)
        return hash_of(
            [
                (node.lemma, node.upos, node.tag, node.feats, node.head, node.relation, node.lin)
                for node in nodes
            ]
        )
    return content_hash(row.record)
