"""A published table: a folder of a few Parquet files, each of a bounded size."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dnlg import storage
from dnlg.errors import DnlgError
from dnlg.models import integrity
from dnlg.storage import Place, Remote
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.dataset import Dataset, Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Map

FILE_ROWS, FILE_BYTES = 1_000_000, 1 << 27
ENOUGH_ROWS = 20_000  # for a file of their own, which spares encoding them again
COUNTED = ("status", "model", "omitted")
_EASE = 100  # how many times faster than other stages' rows a file's are copied


@dataclass(frozen=True)
class Copied:
    name: str
    checksum: str
    counts: dict[str, dict[str, int]]  # of the values in the columns `COUNTED`
    ids: tuple[str, str] | None  # the first and the last, if they ascend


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


def copy_parts(engine: Engine, files: Dataset, staging: Place, schema: pa.Schema) -> list[Copied]:
    """Copy an output's texts into its staging folder."""
    folder = staging.absolute() / "texts"
    if files.parts:
        folder.mkdir(parents=True, exist_ok=True)
    else:
        write_parts(folder, schema, ())
    # A cluster's workers need to reach only the cache, so they write an output only beside that.
    is_reached = engine.local or (
        isinstance(folder, Remote)
        and isinstance(engine.cache, Remote)
        and folder.bucket == engine.cache.bucket
    )
    tasks = [[(part, _name(folder, number))] for number, part in enumerate(files.parts)]
    copies = engine.create("copies", tasks, weight=files.rows // _EASE * is_reached)
    return engine.run_once(Map("copy", _copy, Copied), copies)


def total(copied: Sequence[Copied], column: str) -> Counter[str]:
    return sum((Counter(each.counts[column]) for each in copied), Counter())


def ids_ascend(copied: Sequence[Copied]) -> bool:
    """As in a table that was exported in the order of its key. Then none can repeat."""
    ends = [each.ids for each in copied if each.ids]
    joints = (pa.array([one[1], other[0]]) for one, other in pairwise(ends))
    return len(ends) == len(copied) and all(map(_ascend, joints))


def _ascend(ids: pa.Array | pa.ChunkedArray) -> bool:
    """Shorter ones come first, so that numbers are in their own order."""
    growth = pc.subtract(pc.binary_length(ids[1:]), pc.binary_length(ids[:-1]))
    is_later = pc.if_else(pc.equal(growth, 0), pc.less(ids[:-1], ids[1:]), pc.greater(growth, 0))
    return bool(pc.all(is_later, min_count=0).as_py())


def _copy(copies: list[tuple[Part, Place]], _: None) -> Iterator[Copied]:
    ((part, target),) = copies
    with suppress(FileNotFoundError):
        storage.copy_file(part.path, target)
    try:
        content = replace(part, path=target).load()
    except DnlgError:
        raise encoding.damaged(part.path) from None
    if isinstance(target, Path):
        storage.sync(target)
    counts = {name: Counter[str]() for name in COUNTED}
    table = encoding.parse_table(content, ["status", "model"], [*COUNTED, "id"])
    for batch in table.to_batches():
        for name, found in counts.items():
            column = batch[name].flatten() if name == "omitted" else batch[name]
            found.update({entry["values"]: entry["counts"] for entry in column.value_counts().to_pylist()})
    ends = (ids[0].as_py(), ids[-1].as_py()) if _ascend(ids := table["id"]) else None
    yield Copied(f"texts/{target.name}", integrity.checksum([content]), dict(counts), ends)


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
        with storage.atomically(_name(folder, number)) as staging:
            encoding.write_tables(one_file(first), staging)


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
