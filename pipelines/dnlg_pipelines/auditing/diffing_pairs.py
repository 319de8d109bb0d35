"""Pairs the rows of two outputs, a bounded share of them at a time."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.errors import RowError
from dnlg.formats import parse_record
from dnlg.models.tree_model import read_tree
from dnlg.output.texts_table import content_of
from dnlg.records import Row
from dnlg.treebank import TreeRow
from dnlg.utils.hashing import digest
from dnlg_pipelines.results.published import Published

SHARD_ROWS, MOST_SHARDS = 100_000, 200  # each shard is an open file
COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)

_STRINGS = ("key", "id", "source", "content_hash", "text", "status", "model", "stage", "code", "message")
_SIDE = pa.schema(dict.fromkeys(_STRINGS, pa.string()) | dict.fromkeys(("file", "row"), pa.int64()))
# Rows that share a key are paired with their likes first, so that their order does not matter.
_ROUNDS = (("key", "content_hash", "text"), ("key", "content_hash"), ("key", "text"), ("key",))

Unnamed = Literal["content", "position"]  # what matches the rows that have no id


def pair_rows(old: Published, new: Published, scratch: Path) -> Iterator[pa.Table]:
    """Tables with the columns `old_text`, `new_text` and so on, which are null where a side lacks the row."""
    most = max(output.manifest["counts"]["read"] for output in (old, new))
    shards = min(MOST_SHARDS, most // SHARD_ROWS + 1)
    # An id column on one side only can match nothing.
    ids = len({any(entry["id_column"] for entry in each.manifest["inputs"]) for each in (old, new)}) == 1
    unnamed: Unnamed = "position" if _input(old) == _input(new) else "content"
    paths = [[scratch / f"{side}-{shard}" for shard in range(shards)] for side in ("old", "new")]
    for output, files in zip((old, new), paths, strict=True):
        _spread((_keyed(table, ids, unnamed) for table in _tables(output)), files)
    for before, after in zip(*paths, strict=True):
        yield _paired(_take(before), _take(after))


def _input(output: Published) -> object:
    """Where this is the same, so is every position, even if `--ignore` has changed every record's hash."""
    return [(entry["checksum"], entry["format"], entry.get("sheets")) for entry in output.manifest["inputs"]]


def _tables(output: Published) -> Iterator[pa.Table]:
    """Texts and rejected rows, in the same columns."""
    sources = pa.array([entry["source"] for entry in output.manifest["inputs"]], pa.string())
    trees = output.is_of_trees()

    def table(batch: pa.RecordBatch, **more: Any) -> pa.Table:
        given = dict(zip(batch.column_names, batch.columns, strict=True)) | more
        given["file"] = pc.index_in(batch["source"], sources)
        return pa.table([given.get(name, pa.nulls(len(batch))) for name in _SIDE.names], schema=_SIDE)

    for batch in output.batches("texts", ["id", "source", "row", "content_hash", "text", "status", "model"]):
        yield table(batch)
    for batch in output.batches("rejected"):
        rows = zip(batch["raw"].to_pylist(), batch["stage"].to_pylist(), strict=True)
        yield table(batch, content_hash=pa.array([_content(*row, trees) for row in rows], pa.string()))


def _content(raw: str, stage: str, trees: bool) -> str:
    """The hash that a rejected row would have had, if its record can be read back."""
    if stage == "generate":
        with suppress(RowError):
            return content_of(
                TreeRow("", "", 0, read_tree(raw)) if trees else Row("", "", 0, parse_record(raw))
            )
    return digest(raw)


def _keyed(table: pa.Table, ids: bool, unnamed: Unnamed) -> pa.Table:
    def joined(*parts: Any) -> Any:
        return pc.binary_join_element_wise(*parts, ":")

    file, row = (pc.cast(table[name], pa.string()) for name in ("file", "row"))
    key = joined("at", file, row) if unnamed == "position" else table["content_hash"]
    if ids:
        key = pc.if_else(pc.equal(table["id"], joined(table["source"], row)), key, joined("id", table["id"]))
    return table.set_column(0, "key", key)


def _spread(tables: Iterator[pa.Table], paths: list[Path]) -> None:
    with ExitStack() as files:
        writers = [files.enter_context(pa.ipc.new_stream(path, _SIDE, options=COMPRESSED)) for path in paths]
        for table in tables:
            keys = table["key"].cast(pa.binary()).to_pylist()
            shards = np.fromiter(map(zlib.crc32, keys), np.uint32) % len(paths)
            for shard, writer in enumerate(writers):
                writer.write_table(table.take(np.flatnonzero(shards == shard)))


def _take(path: Path) -> pa.Table:
    with pa.OSFile(str(path)) as file:
        table = pa.ipc.open_stream(file).read_all()
    path.unlink()
    return table


def _paired(old: pa.Table, new: pa.Table) -> pa.Table:
    partner = np.full(len(old), -1)  # for each old row, its place among the new
    free = np.ones(len(new), bool)
    for columns in _ROUNDS:
        left = _numbered(old, np.flatnonzero(partner < 0), columns, "old")
        right = _numbered(new, np.flatnonzero(free), columns, "new")
        found = left.join(right, ["match", "nth"], join_type="inner", use_threads=False)
        partner[found["old"].to_numpy()] = found["new"].to_numpy()
        free[found["new"].to_numpy()] = False
    added = np.flatnonzero(free)
    places = {
        "old": np.concatenate([np.arange(len(old)), np.full(len(added), -1)]),
        "new": np.concatenate([partner, added]),
    }
    return pa.table(
        {
            f"{side}_{name}": table[name].take(pa.array(places[side], mask=places[side] < 0))
            for side, table in (("old", old), ("new", new))
            for name in _SIDE.names[1:]
        }
    )


def _numbered(table: pa.Table, places: Any, columns: tuple[str, ...], side: str) -> pa.Table:
    """Counts the repeats of each value, so that a join pairs them one to one."""
    cells = (table[name].take(places) for name in columns)
    match = pc.binary_join_element_wise(*cells, "\t", null_handling="replace").combine_chunks()
    codes = match.dictionary_encode().indices.to_numpy()
    order = np.argsort(codes, kind="stable")
    nth = np.empty(len(codes), np.int64)
    nth[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return pa.table({"match": match, "nth": nth, side: places})
