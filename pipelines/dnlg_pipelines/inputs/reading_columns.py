"""Generation's first stage for records. A plain table's stay in columns, in Arrow files cut by position."""

import io
import json
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from dnlg import storage
from dnlg.formats import Piece, check_settled
from dnlg.formats.records.batches import read_batches
from dnlg.formats.records.columnar import Column, Records
from dnlg.formats.records.columns import is_plain_table
from dnlg.records import Rejected, Row
from dnlg.storage import Place
from dnlg.storage.marks import claim
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow import cache
from dnlg_pipelines.dataflow.dataset import File, Part, name_of, part_size, write_rows
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.inputs import reading

_EASE = 20  # how many times faster than rows, at the least, Arrow reads columns


@dataclass(frozen=True)
class _Stored:
    """What became of a batch."""

    files: tuple[File, ...]
    columns: bool  # or else they hold rows that did not fit any
    had_text: int
    variants: int


@dataclass(frozen=True)
class ColumnsPart(Part):
    def read(self) -> list[Records]:
        content = self.load()
        batch = pa.ipc.open_stream(
            content, options=pa.ipc.IpcReadOptions(use_threads=False)
        ).read_next_batch()
        source, fields, kept = json.loads(batch.schema.metadata[b"names"])
        positions, ids, *rest = batch.columns
        columns = (Column(each.dictionary, each.indices.to_numpy()) for each in rest[: len(fields)])
        named = dict(zip(fields, columns, strict=True)), dict(zip(kept, rest[len(fields) :], strict=True))
        return [Records(source, positions.to_numpy(), named[0], ids, named[1])]


@dataclass(frozen=True)
class _Reading:
    folder: Place = field(repr=False)
    limit: int | None
    again: str = ""


def read_counting(engine: Engine, pieces: Sequence[Piece], limit: int | None) -> tuple[Dataset, Counter[str]]:
    """With the counts of the rows that are left alone.

    A task may leave only one table, so the tasks store the parts themselves and list them.
    """
    check_settled(pieces)
    state, tasks = (
        _Reading(cache.locate(engine.cache, "columns"), limit),
        reading.plan_tasks(engine, pieces, limit),
    )
    if all(map(_is_quick, pieces)):
        tasks = replace(tasks, weight=tasks.weight // _EASE)
    for again in ("", uuid.uuid4().hex):  # once more if some of the parts are gone or damaged
        listed = engine.run(Map("read", _read, _Stored, Broadcast.of(replace(state, again=again))), tasks)
        batches = list(listed.read())
        parts = tuple(_part(state.folder, file, batch.columns) for batch in batches for file in batch.files)
        names = sorted({part.path.name for part in parts})
        work = engine.work[-1]
        if work.new_rows == work.rows or not cache.damaged(part.path for part in parts):
            break
    cache.keep(state.folder, listed.fingerprint, names)
    rows = replace(listed, parts=parts, fingerprint=digest(parts, listed.rejected_parts))
    left_alone = +Counter(
        had_text=sum(b.had_text for b in batches), variants=sum(b.variants for b in batches)
    )
    return rows if left_alone else reading.not_empty(rows, pieces), left_alone


def _is_quick(piece: Piece) -> bool:
    return (
        (piece.format == "parquet" or bool(piece.delimiter)) and is_plain_table(piece) and not piece.variants
    )


def rows_in(part: list[Any]) -> Any:
    """What a part holds: one batch of `Records`, or else rows."""
    return part[0] if part and isinstance(part[0], Records) else part


def _part(folder: Place, file: File, columns: bool) -> Part:
    if columns:
        return ColumnsPart(folder / f"{file.content}.arrow", file.content, file.rows, file.size, Records)
    return Part(folder / file.name, file.content, file.rows, file.size, Row)


def _read(pieces: list[Piece], state: _Reading) -> Iterator[_Stored | Rejected]:
    claim(state.folder)
    left = state.limit
    for piece in pieces:
        for batch in read_batches(piece, part_size, left) if left != 0 else ():
            left = left and left - len(batch)
            yield from batch.rejected
            if isinstance(rows := batch.accepted, Records):
                files = [_store(rows, state.folder)] if len(rows) else []
            else:
                files, _ = write_rows(state.folder, Row, rows, None)
            yield _Stored(tuple(files), isinstance(rows, Records), batch.had_text, batch.variants)


def _store(records: Records, folder: Place) -> File:
    fields = (pa.DictionaryArray.from_arrays(each.codes, each.values) for each in records.fields.values())
    arrays = [pa.array(records.positions), records.ids, *fields, *records.kept.values()]
    names = json.dumps([records.source, [*records.fields], [*records.kept]])
    batch = pa.record_batch(arrays, list(map(str, range(len(arrays)))), metadata={"names": names})
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
        writer.write_batch(batch)
    content = sink.getvalue().to_pybytes()
    file = File(name_of(io.BytesIO(content)), len(records), len(content))
    storage.write_file(folder / f"{file.content}.arrow", content)
    return file
