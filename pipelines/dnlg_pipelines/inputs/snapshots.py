"""A table that is in memory or in a database, as a Parquet file in the cache, which workers can read."""

import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg import storage
from dnlg.storage import Place
from dnlg_pipelines.dataflow.cache import keep
from dnlg_pipelines.dataflow.dataset import holds, name_of
from dnlg_pipelines.dataflow.encoding import row_groups

FOLDER = "snapshots"
_MOST_ROWS = 100_000  # in a row group, which is one worker's task


def snapshot(batches: pa.RecordBatchReader, cache: Place) -> Place:
    """Streams the rows. The file is named by its content, so the work on an unchanged table is reused."""
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch, "table.parquet")
        with pq.ParquetWriter(written, batches.schema, compression="zstd") as writer:
            for group in row_groups(map(pa.table, batches)):
                writer.write_table(group, _MOST_ROWS)
        with written.open("rb") as file:
            content = name_of(file)
        target = cache / FOLDER / f"{content}.parquet"
        keep(target.parent, content, [target.name])
        if not holds(target, content):
            with storage.atomically(target) as staging:  # another run may be reading it
                shutil.copyfile(written, staging)
    return target
