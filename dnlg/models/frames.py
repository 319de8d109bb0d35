"""A program's table as an Arrow table whose cells read as the same rows would in a file."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats.cells.values import GARBLED, write_value
from dnlg.formats.limits import MAX_DEPTH
from dnlg.formats.records.columns import check_distinct, find_column

SOURCE = "table"  # its name, where a file's would stand

_SEQUENCES = (list, tuple, np.ndarray)


def as_table(given: Any, id_column: str | None = None) -> pa.Table:
    """An Arrow table is not copied. Of a pandas index, only a level that is named as the id is read."""
    if _is_pandas(given):
        columns = _pandas_columns(given, id_column or "id")
    elif isinstance(given, list | tuple) and all(isinstance(row, Mapping) for row in given):
        columns = _columns_of(given, 0)
    else:
        table = given if isinstance(given, pa.Table) else _read_stream(given)
        check_distinct(SOURCE, table.column_names)
        schema = pa.schema([field.with_type(_without_views(field.type)) for field in table.schema])
        return table if schema == table.schema else table.cast(schema)
    if len(given) and not columns:
        raise DataError("The table has no columns. Give it one for each field.")
    check_distinct(SOURCE, (name for name, _ in columns))
    return pa.table(dict(columns))


def with_index_of(given: Any, table: pa.Table) -> pa.Table:
    """pandas assigns by index, so `table.to_pandas()` must have that of the frame which it answers."""
    if not _is_pandas(given) or given.index.equals(sys.modules["pandas"].RangeIndex(len(given))):
        return table
    unnamed = given.index.set_names([None] * given.index.nlevels)  # a name could be one of the table's
    empty = sys.modules["pandas"].DataFrame(index=unnamed, columns=[])
    try:
        index = pa.Table.from_pandas(empty, preserve_index=True)
    except pa.ArrowException:  # labels of mixed types, which as strings at least meet no other row
        index = pa.Table.from_pandas(empty.rename(index=str), preserve_index=True)
    for name in index.column_names:
        table = table.append_column(name, index[name])
    return table.replace_schema_metadata(index.schema.metadata)


def as_cells(record: Any) -> Any:
    """A row of a pandas frame as a dict. Any other record stays as it is."""
    if not _is_pandas(record, "Series"):
        return record
    return {_name(label): None if _is_missing(cell) else cell for label, cell in record.items()}


def _is_pandas(given: object, kind: str = "DataFrame") -> bool:
    return "pandas" in sys.modules and isinstance(given, getattr(sys.modules["pandas"], kind))


def _read_stream(given: Any) -> pa.Table:
    with suppress(TypeError, pa.ArrowInvalid):  # it has no stream, or is a single column
        given = pa.RecordBatchReader.from_stream(given)
    if not isinstance(given, pa.RecordBatchReader):
        raise UsageError(
            f"A {type(given).__name__} is not a table. "
            "Give a pandas or polars DataFrame, an Arrow table or stream, or a list of dicts."
        )
    return given.read_all()


def _without_views(kind: pa.DataType) -> pa.DataType:
    """polars has its strings as views, which few of Arrow's functions take."""
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        return pa.dictionary(pa.int32(), pa.string())
    if pa.types.is_large_list(kind):
        return pa.large_list(kind.value_field.with_type(_without_views(kind.value_type)))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    return pa.large_string() if pa.types.is_string_view(kind) else kind


def _pandas_columns(frame: Any, id_column: str) -> list[tuple[str, pa.Array]]:
    named = [(_name(label), column) for label, column in frame.items()]
    level = find_column((name for name in frame.index.names if isinstance(name, str)), id_column)
    if level and not find_column((name for name, _ in named), id_column):
        named.append((level, frame.index.get_level_values(level)))
    return [(name, _from_pandas(column)) for name, column in named]


def _name(label: object) -> str:
    """A column under several headers is named as a nested object's key is."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _from_pandas(column: Any) -> pa.Array:
    with suppress(pa.ArrowException, TypeError, UnicodeError):
        # Among objects, Arrow would take True for 1.0, and a number for a date.
        if column.dtype != object or sys.modules["pandas"].api.types.infer_dtype(column) == "string":
            cells = pa.array(column, from_pandas=True)
            # A period or an interval would be read as the integers that store it.
            if not isinstance(getattr(cells.type, "value_type", cells.type), pa.BaseExtensionType):
                return cells
    return _from_objects(column.tolist(), 0)


def _columns_of(rows: Sequence[Mapping[Any, object] | None], depth: int) -> list[tuple[str, pa.Array]]:
    keys = dict.fromkeys(key for row in rows for key in row or ())
    return [
        (_name(key), _from_objects((row.get(key) if row else None for row in rows), depth)) for key in keys
    ]


def _from_objects(given: Iterable[object], depth: int) -> pa.Array:
    """Values of several types become the strings that a CSV file would hold."""
    if depth > 2 * MAX_DEPTH:
        raise DataError(f"A cell of the table is nested more than {MAX_DEPTH} deep. Flatten it.")
    cells: list[Any] = [None if _is_missing(cell) else cell for cell in given]
    kinds, missing = (
        set(map(type, cells)) - {type(None)},
        pa.array([cell is None for cell in cells], pa.bool_()),
    )
    if any(issubclass(kind, _SEQUENCES) for kind in kinds):
        lists = [() if cell is None else cell if isinstance(cell, _SEQUENCES) else (cell,) for cell in cells]
        items = _from_objects((item for each in lists for item in each), depth + 1)
        return pa.LargeListArray.from_arrays(np.cumsum([0, *map(len, lists)]), items, mask=missing)
    if any(issubclass(kind, Mapping) for kind in kinds):
        if not all(issubclass(kind, Mapping) for kind in kinds):
            raise DataError("A column of the table holds both dicts and single values. Give it one kind.")
        if not (parts := dict(_columns_of(cells, depth + 1))):
            return pa.nulls(len(cells))
        return pa.StructArray.from_arrays(list(parts.values()), list(parts), mask=missing)
    if len(kinds) <= 1 and kinds <= {bool, int, float, date}:
        with suppress(OverflowError):
            return pa.array(cells)
    strings = [None if cell is None else _written(cell) for cell in cells]
    try:
        return pa.array(strings, pa.string())
    except UnicodeError:  # Arrow holds no stray byte, but it does hold a NUL, which also rejects its row
        return pa.array([each and GARBLED.sub("\0", each) for each in strings], pa.string())


def _is_missing(cell: object) -> bool:
    pandas = sys.modules.get("pandas")
    return (isinstance(cell, float) and cell != cell) or bool(
        pandas and (cell is pandas.NA or cell is pandas.NaT)
    )


def _written(cell: object) -> str:
    try:
        return write_value("", cell)
    except RowError:
        return str(cell)
