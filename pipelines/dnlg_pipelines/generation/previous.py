"""Carries published texts over to a new run, so that retraining does not reword an unchanged record.

Rows and published texts are joined by key. Only keys and places are shuffled to find the pairs. Then each of
the output's row groups is read once, and its texts go straight to the parts that asked for them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.errors import DataError, UsageError
from dnlg.formats.records.columnar import Ints, Records, as_mask, bytes_of
from dnlg.output.content_hashes import Hashes, cell_hashes
from dnlg.output.span_lists import SPAN
from dnlg.output.text_columns import text_columns
from dnlg.output.texts_table import Rows, hashes_of, places_of
from dnlg.storage import Place
from dnlg.texts import Span
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.dataset import Numbered, Values
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.shuffling import SHARD_ROWS, split_by
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Regroup
from dnlg_pipelines.inputs.reading_columns import rows_in
from dnlg_pipelines.results import publishing
from dnlg_pipelines.results.published import KIND, open_published

SHUFFLES = 3  # of keys by shard, of pairs by row group, and of texts by part

_Keyed = Iterator[tuple[str, pa.Table]]


@dataclass(frozen=True)
class Published:
    """What an earlier output holds for a part's rows."""

    places: Ints  # of the rows that have a text
    texts: pa.Table  # theirs: the `text_columns`, with spans, and `model`
    hashes: pa.Array  # the `content_hash` of every row


Apply = Callable[[Rows, Published, Any], Iterable[Any]]  # the last is the request


@dataclass(frozen=True)
class _Join:
    rows: Dataset
    request: Any
    publication: tuple[str, str]
    folder: Place = field(repr=False)
    manifest: publishing.Manifest = field(repr=False)
    groups: list[tuple[str, int]] = field(repr=False)  # each row group's file and number
    trees: bool
    apply: Apply = field(repr=False)  # the stage's name stands for it

    def read(self, group: int, columns: Iterable[str]) -> pa.Table:
        """Those of the columns that the output has of its own."""
        name, number = self.groups[group]
        with publishing.reading(self.folder, self.manifest), encoding.open_table(self.folder / name) as file:
            own = set(file.schema_arrow.names) - set(self.manifest["settings"]["keep"])
            return file.read_row_group(number, [each for each in columns if each in own], use_threads=False)


def check_previous(previous: Place, out: Place) -> publishing.Manifest:
    """Its manifest; or an empty one if it is the output itself, and this is the first run."""
    if not publishing.read_manifest(previous) and previous.resolve() == out.resolve():
        return {}
    try:
        return open_published(previous).manifest
    except (DataError, UsageError) as error:
        raise type(error)(f"--previous {error}") from None


def check_limit(out: Place, previous: Place | None, limit: int | None) -> None:
    """A trial on a few rows must not replace texts that are carried over: their models may be gone."""
    manifest = publishing.read_manifest(out) if limit else {}
    if not limit or manifest.get("kind") != KIND or not (previous or manifest["settings"]["previous"]):
        return
    if limit < (rows := manifest["counts"]["read"] + sum(manifest.get("left_alone", {}).values())):
        raise UsageError(
            f"--limit {limit:,} would replace the published texts of {rows:,} rows in {out}, and the rest "
            "could not be kept. Give the trial another --out, or leave --limit out."
        )


def publication(manifest: publishing.Manifest) -> tuple[str, str]:
    return manifest["fingerprint"], manifest["created"]


def joining(
    engine: Engine, rows: Dataset, previous: Place, manifest: publishing.Manifest, trees: bool
) -> Callable[[str, Apply, Any, Any], Dataset]:
    """Gives a function that runs a stage, by its name, its step for each part, its output and its request."""
    groups = []
    for name in sorted(name for name in manifest["files"] if name.startswith("texts/")):
        with publishing.reading(previous, manifest), encoding.open_table(previous / name) as file:
            groups += [(name, number) for number in range(file.num_row_groups)]
    offers = tuple(Values((number,), "", rows=0) for number in range(len(groups)))
    published = Dataset(rows.folder, "", offers, weight=manifest["counts"]["written"])

    def run(name: str, apply: Apply, output: Any, request: Any) -> Dataset:
        join = _Join(
            rows, request, publication(manifest), previous.absolute(), manifest, groups, trees, apply
        )
        stage = ByKey(name, _keys, _apply, output, Broadcast.of(join), True, item=pa.Table, keys=rows.keys)
        stage = replace(stage, then=(Regroup(_pairs, pa.Table), Regroup(_texts, pa.Table)))
        return engine.run(stage, rows.numbered(), published)

    return run


def _contents(hashes: pa.Array) -> Hashes:
    bounds, digits = bytes_of(hashes)
    return np.frombuffer(bytes.fromhex(digits[bounds[0] : bounds[-1]].tobytes().decode()), np.uint64)


def _own_ids(id: pa.Array, source: pa.Array, row: pa.Array) -> pa.Array:
    """An id that was made from the position moves when rows are inserted, so it is no part of the key."""
    return pc.if_else(pc.equal(id, pc.binary_join_element_wise(source, row.cast(pa.string()), ":")), "", id)


def _keys_of(rows: Rows, hashes: pa.Array) -> Hashes:
    if isinstance(rows, Records) and rows.ids.null_count == len(rows):
        return _contents(hashes)
    return _contents(hashes) + cell_hashes("", _own_ids(**places_of(rows)))


def _keys(inputs: list[Numbered | int], join: _Join) -> _Keyed:
    """Each key once: of a part, which asks, or of a row group, which has it at some place."""
    (given,) = inputs
    if isinstance(given, Numbered):
        rows = rows_in(given.rows)
        keys, holder = _keys_of(rows, hashes_of(rows)), given.number
    else:
        table = join.read(given, ["id", "source", "row", "content_hash"])
        *places, hashes = (column.combine_chunks() for column in table.columns)
        keys, holder = _contents(hashes) + cell_hashes("", _own_ids(*places)), ~given
    highest = np.maximum.accumulate(pa.array(keys).dictionary_encode().indices.to_numpy())
    firsts = np.flatnonzero(np.diff(highest, prepend=-1)).astype(np.int32)  # keys are numbered as they appear
    table = pa.table({"key": keys[firsts], "holder": np.full(len(firsts), holder, np.int32), "place": firsts})
    shards = max(join.rows.rows, join.manifest["counts"]["written"]) // SHARD_ROWS + 1
    return ((str(shard), some) for shard, some in split_by(table, keys[firsts] % np.uint64(shards)))


def _pairs(_shard: str, tables: list[pa.Table], _: _Join) -> _Keyed:
    """By row group, the keys that are asked of it. Of several texts for one key, the first counts."""
    every = pa.concat_tables(tables)
    asked, held = (every.filter(test(every["holder"], 0)) for test in (pc.greater_equal, pc.less))
    found = pc.index_in(asked["key"], held["key"].combine_chunks())
    asked, held = asked.filter(found.is_valid()), held.take(found.drop_null())
    pairs = pa.table({"key": asked["key"], "part": asked["holder"], "place": held["place"]})
    return ((str(number), some) for number, some in split_by(pairs, ~held["holder"].to_numpy()))


def _texts(number: str, tables: list[pa.Table], join: _Join) -> _Keyed:
    pairs = pa.concat_tables(tables).sort_by([("part", "ascending"), ("place", "ascending")])
    texts = join.read(int(number), [*_schema(join).names, "content_hash"])
    contents = _contents(texts["content_hash"].combine_chunks())
    texts = texts.drop_columns("content_hash").append_column("content", pa.array(contents))
    texts = _taken(texts, pairs["place"].to_numpy()).append_column("key", pairs["key"])
    return ((join.rows.keys[part], some) for part, some in split_by(texts, pairs["part"].to_numpy()))


def _apply(number: str, tables: list[pa.Table], join: _Join) -> Iterable[Any]:
    rows, schema = rows_in(join.rows.parts[int(number)].read()), _schema(join)
    hashes = hashes_of(rows)
    if not tables:
        return join.apply(rows, Published(np.arange(0), schema.empty_table(), hashes), join.request)
    texts = pa.concat_tables(tables)
    found = pc.index_in(pa.array(_keys_of(rows, hashes)), texts["key"].combine_chunks())
    # A key has only 64 bits, which among so many rows may match by chance.
    places = np.flatnonzero(
        as_mask(pc.equal(texts["content"].combine_chunks().take(found), _contents(hashes)))
    )
    texts = _taken(texts, found.take(places).to_numpy())
    columns = [_spans(texts) if name == "spans" else texts[name] for name in schema.names]
    return join.apply(rows, Published(places, pa.table(columns, schema=schema), hashes), join.request)


def _schema(join: _Join) -> pa.Schema:
    return text_columns([], True, join.trees).schema.append(pa.field("model", pa.string()))


def _taken(table: pa.Table, places: Ints) -> pa.Table:
    """Rows that are in their old order need no copying."""
    return table if np.array_equal(places, np.arange(len(table))) else table.take(places)


def _spans(texts: pa.Table) -> pa.Array:
    """An output may have none, and the first release's have fewer fields."""
    if "spans" not in texts.column_names:
        return pa.ListArray.from_arrays(np.zeros(len(texts) + 1, np.int32), pa.array([], SPAN))
    if (spans := texts["spans"]).type.value_type == SPAN:
        return spans
    return pa.array([[vars(Span(**span)) for span in own] for own in spans.to_pylist()], pa.list_(SPAN))
