"""CSV and TSV: a header, then one row a line, or several lines where a quoted value holds line breaks.

Python splits the lines that need care. Arrow reads the runs of plain ones between them, many at once.
"""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dnlg.errors import DataError, RowError
from dnlg.formats.cells.values import printable
from dnlg.formats.files.opening import Lines, open_text
from dnlg.formats.limits import MAX_LINE
from dnlg.formats.pieces import Entry, Format, Piece, Run, Stored, Stretch
from dnlg.formats.records.columnar import bytes_of, matches
from dnlg.formats.records.columns import KNOWN_COLUMNS, WHOLE_RECORD_COLUMNS, check_distinct, fold
from dnlg.formats.tabular.grid import HEAD_ROWS, Grid, Line, body, entries, find_table, is_bare_mr, keyed
from dnlg.formats.trees.raw_text import ends_sentence

_TRIED_ROWS = 3
_DELIMITERS = ",\t;|"
_SAMPLE_LINES = 50
_SAMPLE_WIDTH = 100_000
_DECLARATION = re.compile(r'"?sep=([^\w"\n])"?[,;\t]*$', re.IGNORECASE)  # Excel's
_MR = re.compile(r"\??[\w-]+\(.*=.*\)|[\w ]+\[[^\]]*\](, [\w ]+\[[^\]]*\])+")
_SHORTEST_RUN = 8  # lines
_ODD = re.compile(b"\xed[\xa0-\xbf].|\xef\xbb\xbf", re.DOTALL)  # a stray byte, or a byte-order mark

_log = logging.getLogger(__name__)


def looks_like_table(opening: str) -> bool:
    """Whether a file that could be raw text is better taken for a table, if only to say what it lacks."""
    lines = [line.strip() for line in opening.splitlines() if line.strip(_DELIMITERS + " ")][:_SAMPLE_LINES]
    if not lines or _DECLARATION.match(lines[0]):
        return True
    delimiter = _choose_delimiter(lines[0], "csv")
    header, *rows = (_split(iter([line]), delimiter) or line.split(delimiter) for line in lines)
    if _names_known_columns(header) or _holds_mr(lines[0], header) or lines[0][0] == "<":
        return True
    # What Excel saves as text, title and all.
    if 2 * sum(line.count("\t") > 1 for line in lines) > len(lines):
        return True
    if _is_prose(lines[0], header) or ends_sentence(lines[0]):
        return False
    if len(header) > 1:
        return 2 * sum(len(row) == len(header) for row in rows) >= len(rows)
    # One short line may be a column's name or a title, and only what follows can tell.
    return 4 * sum(ends_sentence(line) or len(line.split()) > 5 for line in lines) < len(lines)


def _names_known_columns(names: list[str]) -> bool:
    """By itself, `Description` is as likely a title."""
    known = KNOWN_COLUMNS if len(names) > 1 else {"act", *WHOLE_RECORD_COLUMNS}
    return any(fold(name) in known for name in names)


def _plan(piece: Piece) -> list[Piece]:
    with open_text(piece.source, piece.encoding) as file:
        filled = (line[:_SAMPLE_WIDTH] for line in file if line.strip(_DELIMITERS + " \n"))
        head = list(islice(filled, HEAD_ROWS))
    if not head:
        return []
    piece = replace(piece, delimiter=_find_delimiter(head, piece.format))
    with open_text(piece.source, piece.encoding) as file:
        grid = find_table(_split_rows(file, piece.delimiter, set()), piece.source)
        if grid is None:
            return []
        _check_is_header(piece.source, (grid.heading.raw or "").strip().partition("\n")[0], grid.header)
        if next(grid.rows, None) is None:
            return []
    columns = tuple(name for name in grid.header if name)
    check_distinct(piece.source, columns)
    if grid.titled and KNOWN_COLUMNS.isdisjoint(map(fold, columns)):
        _log.warning("%s: %s is taken for the header, under a title.", piece.source, grid.heading.place)
    return [replace(piece, columns=columns)]


def _read(piece: Piece) -> Iterator[Entry]:
    with _opened(piece) as (rows, _, _):
        yield from rows


def _stored(piece: Piece) -> Iterator[Stored]:
    with open_text(piece.source, piece.encoding, newline="") as file:
        if grid := find_table(_split_rows(file, piece.delimiter, set()), piece.source):
            header = _as_written(grid.heading, piece.delimiter)
            for line in body(grid):
                raw = line.raw or ""
                cells = [raw] if is_bare_mr(grid, line) else _as_written(line, piece.delimiter)
                is_broken = isinstance(line.cells, RowError) or len(cells) != len(header)
                yield Stored(keyed(header, cells), broken=raw if is_broken else "")


def _as_written(line: Line, delimiter: str) -> list[str]:
    """With the spaces that open a cell, unless they only stand before its quotes."""
    raw = line.raw or ""
    if isinstance(line.cells, RowError):
        return raw.split(delimiter)
    cells = cast(list[str], line.cells)
    if raw.startswith(" ") or raw.count(spaced := f"{delimiter} ") > "\n".join(cells).count(spaced):
        with suppress(csv.Error):
            exact = next(csv.reader([raw], delimiter=delimiter))
            if [cell.lstrip(" ") for cell in exact] == [cell.lstrip(" ") for cell in cells]:
                return exact
    return cells


def _count(piece: Piece) -> tuple[int, int] | None:
    with _opened(replace(piece, in_runs=True)) as (rows, file, blocks):
        assert blocks and piece.stretch
        count = sum(entry.rows for entry in rows)
        # One look past the end finds that it is the end. Any other was for the rest of a quoted value.
        return (count, file.number) if blocks.overruns <= 1 or piece.stretch.stop == piece.size else None


def _opens_row(piece: Piece, lines: list[str]) -> bool:
    rows = iter(lines)
    widths = {len(_split(rows, piece.delimiter) or ()) for _ in range(_TRIED_ROWS)}
    return len(widths) == 1 and min(widths) >= len(piece.columns) - len(piece.placement.cells)


@contextmanager
def _opened(piece: Piece) -> Iterator[tuple[Iterator[Entry], Lines, "_Blocks | None"]]:
    stretch, widths = piece.stretch or Stretch(0, piece.size), set[int]()
    with open_text(piece.source, piece.encoding, piece.stretch) as file:
        blocks = _Blocks(file, piece.delimiter) if piece.in_runs else None
        if stretch.start:
            with open_text(piece.source, piece.encoding) as head:
                grid = find_table(_split_rows(head, piece.delimiter, widths), piece.source)
            rows = _split_rows(blocks or file, piece.delimiter, widths, stretch.lines + 1, blocks)
            grid = grid and replace(grid, rows=rows)
        else:
            grid = find_table(_split_rows(blocks or file, piece.delimiter, widths, 1, blocks), piece.source)
        if grid and blocks:
            blocks.expect(grid)
        found = entries(grid, first=not stretch.start, last=stretch.stop == piece.size) if grid else iter(())
        yield found, file, blocks


def _find_delimiter(lines: list[str], format: str) -> str:
    """Take that of the first line which has as many cells as most below it, since a title may come first."""
    if declared := _DECLARATION.match(lines[0]):
        return declared[1]
    for at, line in enumerate(lines):
        delimiter = _choose_delimiter(line, format)
        names = _split(iter([line]), delimiter) or []
        if _names_known_columns(names):
            return delimiter
        below = [row.cells for row in _split_rows(iter(lines[at + 1 :]), delimiter, set())]
        alike = sum(not isinstance(cells, RowError) and len(cells) == len(names) for cells in below)
        if len(names) > 1 and 2 * alike > len(below) and not _is_prose(line.strip(), names):
            return delimiter
    return _choose_delimiter(lines[0], format)


def _choose_delimiter(header: str, format: str) -> str:
    """Go by the header alone: texts are full of commas, which mislead `csv.Sniffer`."""
    unquoted = re.sub(r'"[^"]*"', "", header)
    if "\t" in unquoted.strip() or (format == "tsv" and not re.search("[,;|]", unquoted)):
        return "\t"
    # A semicolon wins a tie, since a name may hold a comma: "price, net".
    return max(";,|", key=unquoted.count) if re.search("[,;|]", unquoted) else ","


def _check_is_header(source: str, line: str, header: list[str]) -> None:
    if any(fold(name) in KNOWN_COLUMNS for name in header):
        return
    if _holds_mr(line, header):
        problem = "has MRs but no header. Add a first line that names the columns, such as mr,text"
    elif line.startswith("<"):
        problem = "looks like XML or HTML, and is not WebNLG's. Export the data as CSV or JSONL"
    elif _is_prose(line, header):
        problem = "looks like prose, not data. Give a table with a header line"
    else:
        return
    raise DataError(f"{source} {problem}. It begins {printable(line, 60)!r}.")


def _holds_mr(line: str, cells: list[str]) -> bool:
    return any(map(_MR.fullmatch, [line.strip('"'), *cells]))


def _is_prose(line: str, cells: list[str]) -> bool:
    words = len(line.split())
    spaced = not re.search(r"[,;]\S|[\t|]", line)  # prose has a space after each comma
    return spaced and (words > 3 * len(cells) or (words > 1 and line.endswith((".", "!", "?"))))


def _split_rows(
    file: Iterator[str], delimiter: str, widths: set[int], number: int = 1, blocks: "_Blocks | None" = None
) -> Iterator[Line]:
    """Yield each row that is not blank. `widths` gathers those of the first rows, a title's and the header's.

    An unclosed quote takes in the lines after it. Its own line is rejected and they are read again.
    """
    again: deque[str] = deque()
    taken: list[str] = []
    size, is_head = 0, not widths

    def take() -> str:
        nonlocal size
        line = "" if size > MAX_LINE else again.popleft() if again else next(file, "")
        if line := line.removeprefix("\ufeff"):  # joined files keep their byte-order marks
            taken.append(line)
            size += len(line)
        return line

    while True:
        number, size = number + len(taken), 0
        taken.clear()
        if blocks and not again and (run := blocks.run(number)):
            yield Line((), "", run=run)
            number += len(run.lines)
        cells: list[str] | RowError | None = _split(iter(take, ""), delimiter)
        if not taken:
            return
        if not isinstance(cells, list) or (len(taken) > 1 and _swallowed(taken, cells, widths, delimiter)):
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _split_leniently(taken[0], delimiter)
        raw = "".join(taken).rstrip("\r\n")
        if isinstance(cells, RowError):
            yield Line(cells, f"line {number}", raw)
        elif any(map(str.strip, cells)) and not (number == 1 and _DECLARATION.match(raw)):
            if (number <= HEAD_ROWS and is_head) or not widths:
                widths.add(len(cells))
            yield Line(cells, f"line {number}", raw)


def _split(lines: Iterator[str], delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return None


def _swallowed(lines: list[str], cells: list[str], widths: set[int], delimiter: str) -> bool:
    """Whether lines that parsed as one row are really several, joined by two stray quotes."""
    if not widths or (max(widths) < len(cells) and not KNOWN_COLUMNS.isdisjoint(map(fold, cells))):
        return False  # the header
    if (width := len(cells)) not in widths:
        return True
    bare = re.compile(re.escape(delimiter) + "(?! )")
    return width > 1 and all(len(bare.findall(line)) >= width - 1 for line in lines if line.strip())


def _split_leniently(line: str, delimiter: str) -> list[str] | RowError:
    if delimiter == "\t":  # many programs write TSV with no quoting, so a quote is part of its value
        return line.rstrip("\r\n").split("\t")
    if len(line) > csv.field_size_limit():
        return RowError("too_long", f"The line has {len(line):,} characters. Shorten its longest value.")
    tightened = re.sub(rf'" +(?={re.escape(delimiter)}|\r?$)', '"', line)
    return _split(iter([tightened]), delimiter) or RowError(
        "bad_quote",
        'A quoted value is not closed, or goes on after its quotes. Write a quote inside a value as "".',
    )


class _Blocks:
    """A file's lines, which can be taken one by one, or as a run where the next few are plain."""

    def __init__(self, file: Lines, delimiter: str) -> None:
        self._file, self._delimiter = file, delimiter
        self._grid: Grid | None = None
        self._content, self._bounds, self._at = b"", [0], 0
        self._ends: list[int] = []  # for each line of the block, the next that is not plain
        self.overruns = 0  # how often a line was asked for after the last

    def __iter__(self) -> "_Blocks":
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
        if not self._grid or self._at + _SHORTEST_RUN >= len(self._bounds):
            return None
        if not self._ends:
            self._sort_lines(self._grid)
        start, stop = self._at, self._ends[self._at]
        if stop - start < _SHORTEST_RUN:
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


CSV = Format(
    "csv",
    (".csv",),
    lambda opening: False,
    _plan,
    _read,
    stored=_stored,
    sample=10_000,
    opens_row=_opens_row,
    count=_count,
)
TSV = replace(CSV, name="tsv", extensions=(".tsv", ".tab"))
