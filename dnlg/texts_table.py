"""Rows and their texts as an Arrow table: the columns of an output's `texts`."""

from collections.abc import Sequence

import pyarrow as pa

from dnlg.content_hashes import content_hash
from dnlg.deep_generation.trees import unordered
from dnlg.errors import UsageError
from dnlg.formats.columnar import Records
from dnlg.hashing import digest as hash_of
from dnlg.records import Row
from dnlg.span_lists import span_lists
from dnlg.texts import Text
from dnlg.treebank import TreeRow

_STRINGS = pa.list_(pa.string())


def texts_table(
    pairs: Sequence[tuple[Row | TreeRow, Text]],
    digest: str | Sequence[str],
    keep: Sequence[str] = (),
    explain: bool = False,
    trees: bool = False,
) -> pa.Table:
    """`digest` is the model's, or that of each text's own model."""
    rows, texts = [row for row, _ in pairs], [text for _, text in pairs]
    columns = {
        "id": pa.array([row.id for row in rows], pa.string()),
        "source": pa.array([row.source for row in rows], pa.string()),
        "row": pa.array([row.row for row in rows], pa.int64()),
        "text": pa.array([text.text for text in texts], pa.string()),
        "alternatives": pa.array([text.alternatives for text in texts], _STRINGS),
        "score": pa.array([text.score for text in texts], pa.float64()),
        "status": pa.array([text.status for text in texts], pa.string()),
        "omitted": pa.array([text.omitted for text in texts], _STRINGS),
        "model": pa.array([digest] * len(pairs) if isinstance(digest, str) else digest, pa.string()),
        "content_hash": pa.array(map(content_of, rows), pa.string()),
    }
    if trees:
        columns["tokens"] = pa.array([text.tokens for text in texts], _STRINGS)
        columns["conll"] = pa.array([text.conll for text in texts], pa.string())
    if explain:
        columns["spans"] = span_lists(texts)
    for name in keep:
        if name in columns:
            raise UsageError(
                f"--keep {name}: the output has a column of that name already. Rename it in the input."
            )
        columns[name] = pa.array(
            [dict(row.kept).get(name) for row in rows if isinstance(row, Row)], pa.string()
        )
    return pa.table(columns)


def records_table(records: Records, texts: pa.Table, hashes: pa.Array, digest: str) -> pa.Table:
    """The same columns, for records that were written in bulk."""
    rows = pa.array(records.positions, pa.int64())
    ids = records.ids
    if ids.null_count:
        made = records.made_ids()
        ids = made if ids.null_count == len(ids) else ids.fill_null(made)
    columns = {"id": ids, "source": pa.repeat(records.source, len(rows)), "row": rows}
    columns |= {name: texts[name] for name in texts.column_names if name != "spans"}
    columns |= {"model": pa.repeat(digest, len(rows)), "content_hash": hashes}
    spans = {"spans": texts["spans"]} if "spans" in texts.column_names else {}
    return pa.table(columns | spans | records.kept)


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


def check_table(table: pa.Table) -> None:
    if not isinstance(table, pa.Table):
        raise UsageError("`generate_table` takes an Arrow table. Make one with `pyarrow.table(...)`.")
