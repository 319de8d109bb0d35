"""A published table: a folder of a few Parquet files, each of a bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import pyarrow as pa

from dnlg import storage
from dnlg.hashing import digest
from dnlg.storage import Place
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.dataset import Dataset, Part, holds
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Map

FILE_ROWS, FILE_BYTES = 1_000_000, 1 << 27
ENOUGH_ROWS = 20_000  # for a file of their own, which spares encoding them again


def gather(engine: Engine, tables: Dataset) -> Dataset:
    """The files to publish. The workers join a stage's small tables, and large ones stay as they are."""
    groups: list[list[Part]] = []
    rows = size = 0
    for part in tables.parts:
        rows, size = rows + part.rows, size + part.size
        if (
            not groups
            or rows > FILE_ROWS
            or size > FILE_BYTES
            or max(part.rows, groups[-1][0].rows) >= ENOUGH_ROWS
        ):
            groups.append([])
            rows, size = part.rows, part.size
        groups[-1].append(part)
    small = [group for group in groups if len(group) > 1]
    weight = sum(part.rows for group in small for part in group) // 10  # a table's rows are quick to copy
    joined = iter(
        engine.run(Map("write", _tables, pa.Table), engine.create("files", small, weight=weight)).parts
    )
    files = tuple(next(joined) if len(group) > 1 else group[0] for group in groups)
    return Dataset(tables.folder, digest(files), files)


def _tables(parts: list[Part], _: None) -> Iterator[pa.Table]:
    return (part.table() for part in parts)


def copy_parts(files: Dataset, folder: Place, schema: pa.Schema) -> None:
    for number, part in enumerate(files.parts):
        with suppress(FileNotFoundError):
            storage.copy_file(part.path, _name(folder, number))
        if not holds(_name(folder, number), part.content):
            raise encoding.damaged(part.path)
    if not files.parts:
        write_parts(folder, schema, ())


def write_parts(folder: Place, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """Stream tables, in order, into few files. No rows still give one file, so that readers find a schema."""
    folder.mkdir(parents=True, exist_ok=True)
    rest = iter(tables)

    def one_file(first: pa.Table) -> Iterator[pa.Table]:
        rows = size = 0
        for table in chain([first], rest):
            yield table
            rows, size = rows + table.num_rows, size + table.nbytes
            if rows >= FILE_ROWS or size >= FILE_BYTES:
                return

    for number, first in enumerate(chain([next(rest, schema.empty_table())], rest)):
        with storage.atomically(_name(folder, number)) as draft:
            encoding.write_tables(one_file(first), draft)


def list_parts(folder: Place) -> list[Place]:
    names = storage.listing(folder)
    return [folder / name for name in names if name.startswith("part-") and name.endswith(".parquet")]


def count_rows(folder: Place) -> int:
    rows = 0
    for path in list_parts(folder):
        with encoding.open_table(path) as file:
            rows += file.metadata.num_rows
    return rows


def read_parts(folder: Place, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    for path in list_parts(folder):
        with encoding.open_table(path) as file:
            for batch in file.iter_batches(columns=columns, use_threads=False):
                yield from batch.to_pylist()


def _name(folder: Place, number: int) -> Place:
    return folder / f"part-{number:05}.parquet"
