"""Finds the lines of a delimited file that need no care, and has Arrow read those many at once."""

import csv
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dnlg.formats.files.opening import Lines
from dnlg.formats.pieces import Entry, Piece, Run
from dnlg.formats.records.columnar import bytes_of, matches
from dnlg.formats.tabular.grid import Grid

SHORTEST_RUN = 8  # lines
_ODD = re.compile(b"\xed[\xa0-\xbf].|\xef\xbb\xbf", re.DOTALL)  # a stray byte, or a byte-order mark


class Blocks:
    """A file's lines, which can be taken one by one, or as a run where the next few are plain."""

    def __init__(self, file: Lines, delimiter: str) -> None:
        self._file, self._delimiter = file, delimiter
        self._grid: Grid | None = None
        self._content, self._bounds, self._at = b"", [0], 0
        self._ends: list[int] = []  # for each line of the block, the next that is not plain
        self.overruns = 0  # how often a line was asked for after the last

    def __iter__(self) -> "Blocks":
        return self

    def __next__(self) -> str:
        if self._at + 1 == len(self._bounds):
            self._content, self._at, self._ends = self._file.block().encode(errors="surrogatepass"), 0, []
            breaks = np.flatnonzero(np.frombuffer(self._content, np.uint8)[:-1] == ord("\n")) + 1
            self._bounds = [0, *breaks.tolist(), len(self._content)] if self._content else [0]
        if not self._content:
            self.overruns += 1
            raise StopIteration
        self._at += 1
        return self._content[self._bounds[self._at - 1] : self._bounds[self._at]].decode(
            errors="surrogatepass"
        )

    def expect(self, grid: Grid) -> None:
        """There are no runs until the header is known, nor under one that leaves a column unnamed."""
        if len(grid.header) > 1 and all(grid.header[1:]) and self._delimiter in ",;|\t":
            self._grid = grid

    def run(self, number: int) -> Run | None:
        if not self._grid or self._at + SHORTEST_RUN >= len(self._bounds):
            return None
        if not self._ends:
            self._sort_lines(self._grid)
        start, stop = self._at, self._ends[self._at]
        if stop - start < SHORTEST_RUN:
            return None
        self._at = stop
        return Run(self._lines[start:stop], number, tuple(self._grid.header))

    def _sort_lines(self, grid: Grid) -> None:
        content, bounds = self._content, np.array(self._bounds, np.int32)
        if not content.isascii() and (b"\xed" in content or b"\xef\xbb\xbf" in content):
            content = _ODD.sub(b"\0\0\0", content)
        lines = self._lines = pa.StringArray.from_buffers(
            len(bounds) - 1, *map(pa.py_buffer, (bounds, content))
        )
        parting = f"[{self._delimiter}]"
        cell = rf'(?:"(?:[^"\x00]|"")*"|[^" \x00\n{self._delimiter}][^\x00\n{self._delimiter}]*|)'
        names = (".*" if '"' in name else f'"?{re.escape(name)}"?' for name in map(str, grid.heading.cells))  # type: ignore[arg-type]
        plain = matches(lines, f"^{parting.join([cell] * len(grid.header))}\n$")
        plain &= matches(lines, r"[\pL\pN]") & (np.diff(bounds) < csv.field_size_limit())
        plain &= ~matches(lines, f"^{parting.join(names)}\n$")
        plain[np.flatnonzero(plain)[-1:]] = False  # it may be the last row, and give totals
        places = np.where(plain, len(plain), np.arange(len(plain)))
        self._ends = np.minimum.accumulate(places[::-1])[::-1].tolist()


def one_by_one(entries: Sequence[Entry], piece: Piece) -> Iterator[Entry]:
    for entry in entries:
        if not (run := entry.run):
            yield entry
            continue
        for number, line in enumerate(run.lines.to_pylist(), run.number):
            named = zip(run.header, next(csv.reader([line], delimiter=piece.delimiter)), strict=True)
            cells = {name: cell for name, cell in named if name} | dict(piece.placement.cells)
            yield Entry(cells, line[:-1], f"line {number}")


def cut(entry: Entry, start: int, stop: int | None = None) -> Entry:
    """Some of its rows."""
    if not (run := entry.run):
        return entry
    return Entry({}, run=Run(run.lines[start:stop], run.number + start, run.header))


def table_of(entries: Sequence[Entry], piece: Piece) -> pa.Table:
    """There must be a run among them. A row that has no cells is left empty."""
    runs = [entry.run for entry in entries if entry.run]
    header = runs[0].header
    table = pyarrow.csv.read_csv(
        pa.BufferReader(b"".join(_content(run.lines) for run in runs)),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=1 << 30, column_names=header),
        pyarrow.csv.ParseOptions(delimiter=piece.delimiter),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(header, pa.string()),
            include_columns=list(filter(None, header)),
        ),
    )
    for name, cell in piece.placement.cells:
        table = table.append_column(name, pa.repeat(cell, table.num_rows))
    single = [entry.cells if isinstance(entry.cells, dict) else {} for entry in entries if not entry.run]
    is_single = np.repeat([not entry.run for entry in entries], [entry.rows for entry in entries])
    order = np.where(is_single, table.num_rows + is_single.cumsum(), (~is_single).cumsum()) - 1
    return pc.take(pa.concat_tables([table, pa.Table.from_pylist(single, table.schema)]), order)


def _content(lines: pa.Array) -> memoryview:
    bounds, content = bytes_of(lines)
    return content[bounds[0] : bounds[-1]].data
