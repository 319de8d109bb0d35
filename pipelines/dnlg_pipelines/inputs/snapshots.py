"""A table that is in memory or in a database, as a Parquet file in the cache, which workers can read."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg import storage
from dnlg.storage import Place
from dnlg_pipelines.dataflow.cache import keep
from dnlg_pipelines.dataflow.dataset import holds, name_of

FOLDER = "snapshots"
_GROUP_ROWS, _GROUP_BYTES = 100_000, 1 << 24


def snapshot(batches: pa.RecordBatchReader, cache: Place) -> Place:
    """Streams the rows. The file is named by its content, so the work on an unchanged table is reused."""
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch, "table.parquet")
        with pq.ParquetWriter(written, batches.schema, compression="zstd") as writer:
            for group in _groups(batches):
                writer.write_table(group)
        with written.open("rb") as file:
            content = name_of(file)
        target = cache / FOLDER / f"{content}.parquet"
        keep(target.parent, content, [target.name])
        if not holds(target, content):
            with storage.atomically(target) as staging:  # another run may be reading it
                shutil.copyfile(written, staging)
    return target


def _groups(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """A row group is a worker's task, so it should be neither tiny nor huge, however the rows arrive."""
    group: list[pa.RecordBatch] = []
    rows = size = 0
    for batch in batches:
        for start in range(0, len(batch), _GROUP_ROWS):
            group.append(batch.slice(start, _GROUP_ROWS))
            rows, size = rows + len(group[-1]), size + group[-1].nbytes
            if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
                yield pa.Table.from_batches(group)
                group, rows, size = [], 0, 0
    if group:
        yield pa.Table.from_batches(group)
