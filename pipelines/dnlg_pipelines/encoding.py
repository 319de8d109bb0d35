"""Typed rows in Parquet files: one column of JSON, so that any dataclass can pass between stages."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ConfigDict, TypeAdapter

from dnlg.records import Rejected

REJECTED = pa.schema(
    (name, pa.int64() if name == "row" else pa.string()) for name in Rejected.__dataclass_fields__
)
_ROW_GROUP = 2048  # small, since a key reads only its own stretch of a spill file
_LOSSLESS = ConfigDict(ser_json_inf_nan="constants", ser_json_bytes="base64", val_json_bytes="base64")


@cache
def _adapter(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind], config=_LOSSLESS)


def encode(rows: Sequence[Any], kind: Any) -> pa.Table:
    if kind is pa.Table:
        return pa.concat_tables(rows)
    dump = _adapter(kind).dump_json
    return pa.table({"json": pa.array([dump([row])[1:-1] for row in rows], pa.large_binary())})


def decode(table: pa.Table, kind: Any) -> list[Any]:
    if kind is pa.Table:
        return table.to_pylist()
    return _adapter(kind).validate_json(b"[" + b",".join(table["json"].to_pylist()) + b"]")


def encode_rejected(rows: Sequence[Rejected]) -> pa.Table:
    return pa.Table.from_pylist([vars(row) for row in rows], REJECTED)


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Give a path to write to, which then becomes `path`: a task that dies leaves no half file."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(table: pa.Table, path: Path) -> None:
    with atomically(path) as draft:
        pq.write_table(table, draft, compression="zstd", row_group_size=_ROW_GROUP, write_statistics=False)


def read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(use_threads=False)


def read_stretch(path: Path, start: int, count: int) -> pa.Table:
    """Read `count` rows from `start`, and as little else as possible."""
    first, last = start // _ROW_GROUP, (start + count - 1) // _ROW_GROUP
    with pq.ParquetFile(path) as file:
        table = file.read_row_groups(range(first, last + 1), use_threads=False)
    return table.slice(start - first * _ROW_GROUP, count)
