"""A partitioned folder and a Delta Lake table are read from a bucket as from a disk."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnlg import storage
from dnlg.formats import ReadOptions, format_record, plan_pieces, read_piece

TABLE = pa.table({"name": ["Ash", "Bay"], "town": ["Ely", "St. Ives/Hunts"]})


@pytest.mark.parametrize("delta", [False, True])
def test_tables_in_a_store(s3, tmp_path, delta):
    if delta:
        write = pytest.importorskip("deltalake").write_deltalake
        for rows in TABLE.set_column(0, "name", [["Old", "Older"]]), TABLE:
            write(tmp_path, rows, partition_by=["town"], mode="overwrite")
    else:
        pq.write_to_dataset(TABLE, tmp_path, partition_cols=["town"])
    for file in storage.listing(tmp_path):
        storage.copy_file(tmp_path / file, storage.place(s3.uri(f"lake/t/{file}")))
    for name in "lake", "lake/t/*/*.parquet":
        rows = (row for piece in plan_pieces([s3.uri(name)], ReadOptions()) for row in read_piece(piece))
        assert [format_record(row.record) for row in rows] == [
            "name[Ash], town[Ely]",
            "name[Bay], town[St. Ives/Hunts]",
        ]
