import datetime
import gzip
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter
from table_rows import read_table

from dnlg.formats import Piece, ReadOptions, format_record, plan_pieces, read_piece


def test_typed_values_read_as_people_write_them():
    table = pa.table(
        {
            "a": [3.0],
            "b": pa.array([0.1], pa.float32()),
            "c": [Decimal("19.90")],
            "d": [True],
            "e": [datetime.datetime(2024, 3, 5)],
            "f": [float("nan")],
            "g": [[1, None, 2]],
            "h": [1e-7],
            "__index_level_0__": [9],
        }
    )
    [row] = read_table(table, ReadOptions())
    assert (
        format_record(row.record) == "a[3], b[0.1], c[19.90], d[yes], e[2024-03-05], g[1], g[2], h[0.0000001]"
    )
    assert row.id == "table:0"


def test_a_value_python_cannot_hold_costs_one_row():
    first, second = read_table(pa.table({"a": pa.array([2**30, 0], pa.date32())}), ReadOptions())
    assert (first.code, format_record(second.record)) == ("bad_value", "a[1970-01-01]")


def test_row_groups_are_pieces_that_survive_json(tmp_path, seen):
    table = pa.table({"a": range(5)})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    pq.write_table(table.slice(0, 0), tmp_path / "empty.parquet")
    pieces = plan_pieces([str(tmp_path)], ReadOptions())
    assert [[row.row for row in read_piece(piece)] for piece in pieces] == [[0, 1], [2, 3], [4]]
    adapter = TypeAdapter(list[Piece])
    assert repr(adapter.validate_json(adapter.dump_json(pieces))) == repr(pieces)
    assert seen("part", gzip.compress((tmp_path / "a.parquet").read_bytes())) == [f"a[{n}]" for n in range(5)]
