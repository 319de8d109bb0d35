"""Folders that are one table: Hive's partitions, and the lakes' formats."""

import json
import struct
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnlg.errors import DataError, UsageError
from dnlg.formats import ReadOptions, format_record, plan_pieces, read_piece
from dnlg.formats.records.batches import read_batches

TABLE = pa.table(
    {"name": ["Ash", "Bay", "Cove"], "town": ["Ely", "St. Ives/Hunts", None], "price": [1, 2, 3]}
)
ROWS = {"name[Ash], price[1], town[Ely]", "name[Bay], price[2], town[St. Ives/Hunts]", "name[Cove], price[3]"}


def records(*inputs, **options):
    """They must be the same by row and by column."""
    pieces = plan_pieces(list(map(str, inputs)), ReadOptions(**options))
    rows = [row for piece in pieces for row in read_piece(piece)]
    batches = (batch for piece in pieces for batch in read_batches(piece, lambda _: 2))
    assert [row for batch in batches for row in batch.accepted.rows()] == rows
    assert len({(row.source, row.row) for row in rows}) == len(rows)
    return {format_record(row.record) for row in rows}


def touch(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)


def test_folder_names_give_columns_however_the_table_is_named(tmp_path):
    pq.write_to_dataset(TABLE, tmp_path, partition_cols=["town"])
    pq.write_to_dataset(TABLE, tmp_path / "_staging")
    touch(tmp_path / "_SUCCESS")
    by_shell = [path for path in tmp_path.iterdir() if path.name != "_staging"]
    for inputs in [tmp_path], [tmp_path / "*"], [tmp_path / "**/*.parquet"], by_shell:
        assert records(*inputs) == ROWS
    assert len(records(tmp_path / "_staging")) == len(records(tmp_path / "_*")) == 3


def test_a_folder_in_the_name_itself_is_a_column_only_if_asked_for(tmp_path):
    touch(tmp_path / "day=5/_kind=tent/part-0.csv", "name,size\nAsh,2\n")
    touch(tmp_path / "day=5/_kind=tent/part-1.csv", "name,size\n")
    touch(tmp_path / "day=5/size=9/part-0.csv", "name,size\nBay,3\n")
    assert records(tmp_path / "day=5") == {"name[Ash], size[2], _kind[tent]", "name[Bay], size[3]"}
    assert records(tmp_path / "day=5/size=9", keep=("day",)) == {"name[Bay], size[3], day[5]"}


@pytest.mark.parametrize(
    ("mark", "name"),
    [(".hoodie/hoodie.properties", "Hudi"), ("metadata/00001-9f2c.metadata.json", "Iceberg")],
)
def test_other_lakes_are_refused_by_name(tmp_path, mark, name):
    touch(tmp_path / "lake/t" / mark, "{}")
    with pytest.raises(UsageError, match=f"Apache {name} table"):
        records(tmp_path / "lake/t")
    pq.write_to_dataset(TABLE, tmp_path / "lake/t/data", partition_cols=["town"])
    for named in "lake", "lake/t/data", "lake/*/data/*/*.parquet":
        with pytest.raises(UsageError, match=f"Apache {name} table"):
            records(tmp_path / named)


@pytest.fixture
def deltalake():
    return pytest.importorskip("deltalake")


@pytest.mark.parametrize("mapping", [{}, {"delta.columnMapping.mode": "name"}])
def test_a_delta_table_gives_only_its_current_rows(deltalake, tmp_path, mapping):
    table, stale = tmp_path / "a b", TABLE.set_column(2, "price", [[7, 8, 9]])
    deltalake.write_deltalake(table, stale, partition_by=["town"], configuration=mapping)
    old = list(table.glob("*/*.parquet"))
    deltalake.write_deltalake(table, TABLE, mode="overwrite")
    deltalake.DeltaTable(table).create_checkpoint()
    for inputs in [table], [tmp_path], [table / "*"], [table / "**/*.parquet"], table.iterdir():
        assert records(*inputs) == ROWS
    with pytest.raises(DataError, match="none of the current rows"):
        records(old[0])
    next(path for path in table.glob("*/part*") if path not in old).unlink()
    with pytest.raises(DataError, match="cannot be read"):
        records(table)


def z85(content):
    letters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    words = struct.unpack(f">{len(content) // 4}I", content)
    return "".join(letters[word // 85**power % 85] for word in words for power in range(4, -1, -1))


def test_rows_that_a_deletion_vector_names_are_gone(deltalake, tmp_path):
    """The library writes none, so the log is given one: a roaring bitmap of the rows 1 and 3."""
    table = pa.table({"name": list("ABCDE"), "price": range(5)})
    deltalake.write_deltalake(
        tmp_path,
        table,
        configuration={"delta.enableDeletionVectors": "true"},
        writer_properties=deltalake.WriterProperties(max_row_group_size=2),
    )
    log = tmp_path / "_delta_log"
    (add,) = [json.loads(line)["add"] for line in next(log.glob("*.json")).open() if '"add"' in line]
    bitmap = struct.pack("<IQIIIHHIHH", 1681511377, 1, 0, 12346, 1, 0, 1, 16, 1, 3)
    vector = {"storageType": "i", "pathOrInlineDv": z85(bitmap), "sizeInBytes": len(bitmap), "cardinality": 2}
    actions = {"remove": {"path": add["path"], "dataChange": True}}, {"add": add | {"deletionVector": vector}}
    touch(log / f"{1:020}.json", "\n".join(map(json.dumps, actions)))
    assert records(tmp_path) == {"name[A], price[0]", "name[C], price[2]", "name[E], price[4]"}


def test_a_delta_table_is_refused_without_the_extra(tmp_path, monkeypatch):
    pq.write_to_dataset(TABLE, tmp_path)
    touch(tmp_path / "_delta_log" / f"{0:020}.json", "damaged")
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(UsageError, match=r"is a Delta Lake table.*pip install.*deltalake"):
        records(tmp_path)


def test_a_damaged_log_is_named(deltalake, tmp_path):
    pq.write_to_dataset(TABLE, tmp_path)
    touch(tmp_path / "_delta_log" / f"{0:020}.json", "damaged")
    with pytest.raises(DataError, match=r"Delta Lake table .* cannot be read"):
        records(tmp_path)
