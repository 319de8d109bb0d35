"""A table that is in memory or in a database, as a Parquet file in the cache, which workers can read."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg import storage
from dnlg.storage import Place
from dnlg_pipelines.dataflow.cache import keep
from dnlg_pipelines.dataflow.dataset import holds, name_of

FOLDER = "snapshots"


def snapshot(batches: pa.RecordBatchReader, cache: Place) -> Place:
    """Streams the rows. The file is named by its content, so the work on an unchanged table is reused."""
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch, "table.parquet")
        with pq.ParquetWriter(written, batches.schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch)
        with written.open("rb") as file:
            content = name_of(file)
        target = cache / FOLDER / f"{content}.parquet"
        keep(target.parent, content, [target.name])
        if not holds(target, content):
            storage.copy_file(written, target)
    return target
