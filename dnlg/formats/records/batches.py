"""Reads many rows at a time: by column if they are a plain table's, and otherwise one by one."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, chain, islice

import pyarrow as pa

from dnlg.errors import RowError
from dnlg.formats.pieces import Entry, Piece, Run
from dnlg.formats.records.columnar import Cells, Column, Ints, Records, read_columns
from dnlg.formats.records.nesting import is_nested
from dnlg.formats.records.rows import make_rows
from dnlg.formats.registry import read_entries
from dnlg.formats.tabular import delimited, parquet
from dnlg.records import Rejected, Row

_BATCH_ROWS, _BATCH_CELLS, _BATCH_BYTES = 100_000, 1_000_000, 1 << 26
_ENTRY_CELLS = 250_000  # fewer, since these are Python's objects


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one file."""

    accepted: Records | list[Row]
    rejected: list[Rejected]
    had_text: int = 0  # like the next, rows that are left alone
    variants: int = 0

    def __len__(self) -> int:
        return len(self.accepted) + len(self.rejected) + self.had_text + self.variants


def read_batches(piece: Piece, size_at: Callable[[int], int], limit: int | None = None) -> Iterator[Batch]:
    """`size_at` gives the most rows in the batch that starts at a position."""
    position, end = piece.first_row, None if limit is None else piece.first_row + limit
    width = max(len(piece.columns), 1)

    def size(cells: int) -> int:
        most = min(size_at(position), max(cells // width, 1))
        return most if end is None else min(most, end - position)

    if piece.format == parquet.PARQUET.name and not piece.variants:
        for table in parquet.read_tables(piece, _most_rows(width), _BATCH_BYTES):
            while table.num_rows and (count := size(_BATCH_CELLS)):
                taken, table = table[:count], table[count:]
                batch = read_arrow(taken, replace(piece, first_row=position))
                yield replace(batch, had_text=len(taken) - len(batch))
                position += len(taken)
            if position == end:
                return
    else:
        entries = read_entries(replace(piece, in_runs=piece.spellings is not None and not piece.variants))
        rest: list[Entry] = []
        while taken := _take(chain(rest[:], entries), size(_BATCH_CELLS), size(_ENTRY_CELLS), rest):
            count = sum(entry.rows for entry in taken)
            batch = batch_of(taken, replace(piece, first_row=position))
            variants = sum(entry.is_variant for entry in taken)
            yield replace(batch, variants=variants, had_text=count - variants - len(batch))
            position += count


def _take(entries: Iterator[Entry], rows: int, most: int, rest: list[Entry]) -> list[Entry]:
    """Up to so many rows, in `most` entries. What is left of the last becomes `rest`."""
    taken: list[Entry] = []
    rest.clear()
    size = 0
    for entry in islice(entries, most):
        taken.append(_cut(entry, 0, rows))
        rows, size = rows - entry.rows, size + (entry.run.lines.nbytes if entry.run else 0)
        if rows <= 0 or size > _BATCH_BYTES:
            rest += [_cut(entry, entry.rows + rows)] if rows < 0 else []
            break
    return taken


def _cut(entry: Entry, start: int, stop: int | None = None) -> Entry:
    """Some of its rows."""
    if not (run := entry.run):
        return entry
    return Entry({}, run=Run(run.lines[start:stop], run.number + start, run.header))


def table_batches(table: pa.Table, piece: Piece) -> Iterator[Batch]:
    step = parquet.rows_within(table.num_rows, table.nbytes, _most_rows(table.num_columns), _BATCH_BYTES)
    for start in range(0, table.num_rows, step):
        yield read_arrow(table.slice(start, step), replace(piece, first_row=piece.first_row + start))


def _most_rows(width: int) -> int:
    return min(_BATCH_CELLS // max(width, 1), _BATCH_ROWS)


def read_arrow(table: pa.Table, piece: Piece) -> Batch:
    def entries(rows: pa.Table) -> Iterator[Entry]:
        return (e for batch in rows.to_batches(parquet.BATCH_ROWS) for e in parquet.batch_entries(batch))

    found = None if piece.spellings is None else arrow_records(table, piece)
    if not found:
        return by_row(make_rows(entries(table), piece))
    records, bad = found
    return Batch(records, [_rejected(next(entries(table.slice(at, 1))), piece, at) for at in bad.tolist()])


def arrow_records(table: pa.Table, piece: Piece) -> tuple[Records, Ints] | None:
    """As `read_columns`. It gives up at a cell that Python cannot hold, or a type that Arrow cannot group."""
    with suppress(ValueError, OverflowError, pa.ArrowException):
        return read_columns(
            [(name, _flat(table[name])) for name in parquet.user_columns(table.schema)], piece
        )
    return None


def _flat(column: pa.ChunkedArray) -> pa.Array:
    """One array whose cells are single values or lists of them. Raises ValueError if there can be none."""
    cells = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_large_string(cells.type) or pa.types.is_string_view(cells.type):
        cells = cells.cast(pa.string())
    kind = getattr(cells.type, "value_type", cells.type)
    if pa.types.is_nested(kind) or pa.types.is_map(cells.type):
        raise ValueError("The column holds objects.")
    if pa.types.is_string(kind):
        cells.validate(full=True)  # Parquet's strings need not be UTF-8
    elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind)):
        parquet.python_values(cells if pa.types.is_nested(cells.type) else Column.of(cells).values)
    return cells


def batch_of(entries: Sequence[Entry], piece: Piece) -> Batch:
    if any(entry.run for entry in entries):
        return _with_runs(entries, piece)
    rows = [{} if isinstance(entry.cells, RowError) or entry.is_variant else entry.cells for entry in entries]
    is_plain = piece.spellings is not None and not any(entry.given for entry in entries)
    if not is_plain or not (found := read_columns(transposed(rows), piece)):
        return by_row(make_rows(entries, piece))
    records, bad = found
    return Batch(
        records, [_rejected(entries[at], piece, at) for at in bad.tolist() if not entries[at].is_variant]
    )


def _with_runs(entries: Sequence[Entry], piece: Piece) -> Batch:
    found = None
    with suppress(UnicodeError):  # a stray byte, which Arrow cannot hold
        found = arrow_records(delimited.table_of(entries, piece), piece)
    if not found:
        return batch_of(list(delimited.one_by_one(entries, piece)), piece)
    starts = list(accumulate((entry.rows for entry in entries), initial=0))

    def entry_at(place: int) -> Entry:
        at = bisect(starts, place) - 1
        return next(
            delimited.one_by_one([_cut(entries[at], place - starts[at], place - starts[at] + 1)], piece)
        )

    return Batch(found[0], [_rejected(entry_at(place), piece, place) for place in found[1].tolist()])


def transposed(rows: Sequence[Mapping[str, object]]) -> list[tuple[str, Cells]]:
    """No columns if a cell holds an object, or if rows disagree on the order, which can show in a text."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for names in dict.fromkeys(map(tuple, rows)):
        for place, name in enumerate(names):
            order.add(name, *names[:place][-1:])
    try:
        columns = [(name, [row.get(name) for row in rows]) for name in order.static_order()]
    except CycleError:
        return []
    found: list[tuple[str, Cells]] = []
    for name, cells in columns:
        if set(map(type, cells)) <= {str, type(None)}:
            with suppress(UnicodeError):
                found.append((name, pa.array(cells, pa.string())))
                continue
        if any(map(is_nested, cells)):
            return []
        found.append((name, cells))
    return found


def _rejected(entry: Entry, piece: Piece, place: int) -> Rejected:
    """The reader of single rows words the reason."""
    row = next(make_rows([entry], replace(piece, first_row=piece.first_row + place)))
    assert isinstance(row, Rejected)
    return row


def by_row(stream: Iterable[Row | Rejected]) -> Batch:
    rows = list(stream)
    return Batch(
        [row for row in rows if not isinstance(row, Rejected)], [r for r in rows if isinstance(r, Rejected)]
    )
