"""Parquet files and Arrow tables. Arrow is imported only when one is read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dnlg.errors import DataError, RowError
from dnlg.formats.files.opening import open_seekable
from dnlg.formats.pieces import Entry, Format, Piece, Stored
from dnlg.formats.records.columns import check_distinct, fold
from dnlg.formats.records.nesting import UNFLATTENED
from dnlg.storage import is_passing

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
    from numpy.typing import NDArray

BATCH_ROWS = 2_048
_FRAME_INDEX = re.compile(r"__index_level_\d+__")  # written by pandas, not by the user


def with_schema(piece: Piece, schema: pa.Schema) -> Piece:
    """The piece with its columns. A struct gives one for each of its fields."""
    found = [
        column
        for field in schema
        if not _FRAME_INDEX.fullmatch(field.name)
        for column in _columns(field.name.strip(), field.type)
    ]
    check_distinct(piece.source, (name for name, _ in found))
    return replace(
        piece,
        columns=tuple(name for name, nested in found if not nested),
        objects=tuple(name for name, nested in found if nested),
    )


def _columns(name: str, kind: pa.DataType) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is that of an object."""
    import pyarrow as pa

    while pa.types.is_list(kind) or pa.types.is_large_list(kind):
        kind = kind.value_type
    nested = fold(name) not in UNFLATTENED and (pa.types.is_struct(kind) or pa.types.is_map(kind))
    yield name, nested
    if nested and pa.types.is_struct(kind):
        for field in kind:
            yield from _columns(f"{name} {field.name}".strip(), field.type)


def user_columns(schema: pa.Schema) -> list[str]:
    return [name for name in schema.names if not _FRAME_INDEX.fullmatch(name)]


def table_entries(table: pa.Table) -> Iterator[Entry]:
    return (entry for batch in table.to_batches(BATCH_ROWS) for entry in batch_entries(batch))


def batch_entries(batch: pa.RecordBatch) -> Iterator[Entry]:
    names = user_columns(batch.schema)
    try:
        columns = [python_values(batch.column(name)) for name in names]
    except (ValueError, OverflowError) as error:  # such as a date past the year 9999
        if batch.num_rows == 1:
            yield Entry(RowError("bad_value", f"A value cannot be read ({error}). Store it as a string."), "")
        else:
            for row in range(batch.num_rows):
                yield from batch_entries(batch.slice(row, 1))
    else:
        yield from (Entry(dict(zip(names, cells, strict=True))) for cells in zip(*columns, strict=True))


def python_values(column: pa.Array) -> list[object]:
    import pyarrow as pa

    # Widened directly, a single-precision 0.1 would read 0.10000000149011612.
    as_text = _for_float32(column.type, pa.string())
    if as_text != _for_float32(column.type, pa.float32()):
        column = column.cast(as_text).cast(_for_float32(column.type, pa.float64()))
    return column.to_pylist()


def _for_float32(kind: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The type with `other` wherever it has single precision."""
    import pyarrow as pa

    if pa.types.is_dictionary(kind):
        return _for_float32(kind.value_type, other)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_for_float32(field.type, other)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _for_float32(kind.item_type, other))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(_for_float32(kind.value_type, other))
    return other if pa.types.is_float32(kind) else kind


@contextmanager
def _open(source: str, coded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_seekable(source) as file:
        try:
            with pq.ParquetFile(file, read_dictionary=coded) as parquet:
                yield parquet
        except (pa.ArrowException, OSError, UnicodeError) as error:
            if isinstance(error, OSError) and is_passing(error):
                raise
            raise DataError(f"{source} is damaged or is not Parquet ({error}). Export it again.") from error


def _plan(piece: Piece) -> list[Piece]:
    pieces = []
    first_row = start = 0
    deleted = _bits(piece.placement.deleted)
    with _open(piece.source) as parquet:
        piece = with_schema(piece, _renamed(parquet.schema_arrow.empty_table(), piece).schema)
        for group in range(parquet.num_row_groups):
            stored = parquet.metadata.row_group(group).num_rows
            gone = deleted[start : start + stored]
            if rows := stored - int(gone.sum()):
                placement = replace(piece.placement, deleted=_packed(gone))  # from the group's first row
                pieces.append(replace(piece, row_groups=(group,), first_row=first_row, placement=placement))
            first_row, start = first_row + rows, start + stored
    return pieces


def _read(piece: Piece) -> Iterator[Entry]:
    with _open(piece.source) as parquet:
        for batch in _batches(parquet, piece, BATCH_ROWS):
            yield from batch_entries(batch)


def stored_tables(piece: Piece) -> Iterator[pa.Table]:
    with _open(piece.source) as parquet:
        yield from (_placed(batch, piece) for batch in _batches(parquet, piece, 4 * BATCH_ROWS))


def _stored(piece: Piece) -> Iterator[Stored]:
    for table in stored_tables(piece):
        names = user_columns(table.schema)
        columns = [_values_or_strings(table[name]) for name in names]
        yield from (Stored(dict(zip(names, cells, strict=True))) for cells in zip(*columns, strict=True))


def _values_or_strings(column: pa.Array) -> list[object]:
    try:
        return python_values(column)
    except UnicodeError:
        return column.cast("binary").to_pylist()
    except (ValueError, OverflowError):  # such as a date past the year 9999
        return column.cast("string").to_pylist()


def _placed(batch: pa.RecordBatch, piece: Piece) -> pa.Table:
    """With the columns that the file's folders give it."""
    import pyarrow as pa

    table = pa.table(batch)
    for name, cell in piece.placement.cells:
        table = table.append_column(name, pa.repeat(cell, table.num_rows))
    return table


def read_tables(piece: Piece, most_rows: int, most_bytes: int) -> Iterator[pa.Table]:
    with _open(piece.source) as parquet:
        group = parquet.metadata.row_group(*piece.row_groups)
    rows = rows_within(group.num_rows, group.total_byte_size, most_rows, most_bytes)
    with _open(piece.source, _repetitive(group)) as parquet:
        yield from (_placed(batch, piece) for batch in _batches(parquet, piece, rows))


def _batches(parquet: pq.ParquetFile, piece: Piece, rows: int) -> Iterator[pa.RecordBatch]:
    """As the table that the file belongs to has them."""
    import numpy as np

    deleted = _bits(piece.placement.deleted)
    for batch in parquet.iter_batches(rows, row_groups=list(piece.row_groups) or None, use_threads=False):
        gone, deleted = deleted[: len(batch)], deleted[len(batch) :]
        live = batch.filter(~np.pad(gone, (0, len(batch) - len(gone)))) if gone.any() else batch
        yield _renamed(live, piece)


def _renamed(rows: pa.Table | pa.RecordBatch, piece: Piece) -> Any:
    if not piece.placement.names:
        return rows
    names = {stored: name for stored, name in piece.placement.names if stored in rows.column_names}
    return rows.select(list(names)).rename_columns(list(names.values()))


def _bits(packed: bytes) -> NDArray[np.bool_]:
    import numpy as np

    return np.unpackbits(np.frombuffer(packed, np.uint8)).astype(np.bool_)


def _packed(bits: NDArray[np.bool_]) -> bytes:
    import numpy as np

    return np.packbits(bits).tobytes().rstrip(b"\0")


def _repetitive(group: pq.RowGroupMetaData) -> list[str]:
    """Columns so small that they hold few strings, which are quicker to read as the codes that they are."""
    columns = map(group.column, range(group.num_columns))
    return [
        column.path_in_schema
        for column in columns
        if column.total_uncompressed_size < 2 * group.num_rows and "." not in column.path_in_schema
    ]


def rows_within(rows: int, size: int, most_rows: int, most_bytes: int) -> int:
    """How many of a table's rows to take at a time."""
    return max(min(most_rows, most_bytes * rows // max(size, 1)), 1)


PARQUET = Format(
    "parquet",
    (".parquet", ".pq"),
    lambda start: start.startswith("PAR1\x15"),
    _plan,
    _read,
    binary=True,
    stored=_stored,
)
