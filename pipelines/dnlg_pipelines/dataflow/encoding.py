"""Typed rows in Parquet files: one column of JSON, so that any dataclass can pass between stages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ConfigDict, TypeAdapter

from dnlg.errors import DnlgError
from dnlg.records import Rejected
from dnlg.storage import Place

REJECTED = pa.schema(
    (name, pa.int64() if name == "row" else pa.string()) for name in Rejected.__dataclass_fields__
)
_GROUP_ROWS, _GROUP_BYTES = 50_000, 1 << 26
_REPEATED = ["source", "score", "status", "model"]  # in other columns a dictionary seldom repays its time
_LOSSLESS = ConfigDict(ser_json_inf_nan="constants", ser_json_bytes="base64", val_json_bytes="base64")


@cache
def _adapter(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind], config=_LOSSLESS)


def encode(rows: Sequence[Any], kind: Any) -> pa.Table:
    dump = _adapter(kind).serializer.to_json
    return pa.table({"json": pa.array([dump([row])[1:-1] for row in rows], pa.large_binary())})


def decode(table: pa.Table, kind: Any) -> list[Any]:
    if kind is pa.Table:
        return table.to_pylist()
    return _adapter(kind).validate_json(b"[" + b",".join(table["json"].to_pylist()) + b"]")


def encode_rejected(rows: Sequence[Rejected]) -> pa.Table:
    return pa.Table.from_pylist([vars(row) for row in rows], REJECTED)


def write_tables(tables: Iterable[pa.Table], target: Path | IO[bytes]) -> int:
    """Stream at least one table into a file, and return how many rows there were."""
    rest = iter(tables)
    first, rows = next(rest), 0
    with pq.ParquetWriter(
        target, first.schema, compression="zstd", use_dictionary=_REPEATED, write_statistics=["row"]
    ) as writer:
        for group in row_groups(chain([first], rest)):
            writer.write_table(group, _GROUP_ROWS * 2)
            rows += group.num_rows
    return rows


def row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting, rows, size = [], 0, 0
    for table in tables:
        waiting.append(table)
        rows, size = rows + table.num_rows, size + table.nbytes
        if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, rows, size = [], 0, 0
    if rows:
        yield pa.concat_tables(waiting)


@contextmanager
def open_table(path: Place) -> Iterator[pq.ParquetFile]:
    with (
        nullcontext(path) if isinstance(path, Path) else path.open("rb") as source,
        pq.ParquetFile(source) as file,
    ):
        yield file


def parse_table(content: bytes, coded: Sequence[str] = (), columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content), read_dictionary=coded).read(columns, use_threads=False)


def damaged(path: Place) -> DnlgError:
    return DnlgError(
        f"{path} was damaged or removed while this run was using it. "
        "Run the command again, which redoes that work and keeps the rest."
    )
