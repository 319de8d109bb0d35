"""The table in a grid of cells, as a CSV file or a sheet holds it: under its title, and above its totals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from dnlg.errors import DataError, RowError
from dnlg.formats.cells.numbers import is_numeral
from dnlg.formats.cells.values import Shown
from dnlg.formats.pieces import Entry, Key, Run
from dnlg.formats.records.columns import KNOWN_COLUMNS, fold

HEAD_ROWS = 50
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|totale|totaal|totaux|sum|summe|gesamt)\s*:?", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"[(\[]?[^\d\s]{1,6}[)\]]?")


@dataclass(frozen=True)
class Line:
    """A row of the grid that is not blank."""

    cells: Sequence[object] | RowError
    place: str
    raw: str | None = None
    run: Run | None = None  # many rows, in place of that
    hidden: bool = False


@dataclass(frozen=True)
class Grid:
    header: list[str]  # a column with no name has ""
    heading: Line
    titled: bool  # whether anything stood above the header
    width: int  # the number of cells that most rows have
    rows: Iterator[Line]


def find_table(lines: Iterator[Line], source: str) -> Grid | None:
    head = list(islice(lines, HEAD_ROWS))
    if not head:
        return None
    rows = [_texts(line) for line in head]
    at = next((at for at in range(1, len(rows) - 1) if _is_under_a_title(rows, at, head[at].raw or "")), 0)
    if isinstance(problem := head[at].cells, RowError):
        raise DataError(f"{source} has no usable header. {problem.message}")
    header = [" ".join(cell.split()) for cell in rows[at]]
    widths = Counter(map(len, rows[at + 1 :] or [header]))
    return Grid(header, head[at], at > 0, widths.most_common(1)[0][0], chain(head[at + 1 :], lines))


def entries(grid: Grid, ragged: bool = False, first: bool = True, last: bool = True) -> Iterator[Entry]:
    """`ragged` says that a row may end at its last value, as in a sheet.

    `first` and `last` say that the rows include the table's first and last.
    """
    named = [at for at, name in enumerate(grid.header) if name]
    lines = body(grid)
    line = next(lines, None)
    while line:
        following = next(lines, None)
        problem = _units(line, following) if first and following else None
        problem = problem or (None if following or first or not last else _totals(line))
        cells = {} if line.run else problem or _name_cells(grid, named, line, ragged)
        yield Entry(cells, line.raw, line.place, line.run)
        line, first = following, False


def body(grid: Grid) -> Iterator[Line]:
    """Joined files repeat their header."""
    heading = grid.heading.cells if sum(map(bool, grid.header)) > 1 else None
    return (line for line in grid.rows if line.cells != heading)


def keyed(header: Sequence[str], cells: Sequence[object]) -> dict[Key, object]:
    """Every column's cell, and any that lie beyond the last."""
    pairs = enumerate(zip_longest(header, cells))
    return {
        name if name and name.strip() else at: cell for at, (name, cell) in pairs if name or cell is not None
    }


def _texts(line: Line) -> list[str]:
    if isinstance(line.cells, RowError):
        return [line.raw or ""]
    return ["" if c is None else c.number if isinstance(c, Shown) else str(c).strip() for c in line.cells]


def _is_under_a_title(rows: list[list[str]], at: int, raw: str) -> bool:
    """Whether this row names the columns of those below, and all above it are too sparse to do so."""
    above, header, below = rows[:at], rows[at], rows[at + 1 :]
    names = [cell for cell in header if cell]
    figures = sum(is_numeral(name) and not _YEAR.fullmatch(name) for name in names)
    if len(names) < 2 or 2 * figures >= len(names) or any(map(_is_sentence, names)):
        return False
    if 2 * sum(_extent(row) <= _extent(header) <= len(row) for row in below) < len(below):
        return False
    sure = _has_known(names) or _names_figures(header, below)
    if not sure and ", " in raw:  # more likely a value whose quotes were forgotten
        return False
    for row in above:
        filled, known = sum(map(bool, row)), _has_known(row)
        sparse = 2 * filled <= len(names)
        if not ((sparse and (sure or not known)) or (sure and not known and filled < len(names))):
            return False
    return True


def _names_figures(header: list[str], below: list[list[str]]) -> bool:
    """Whether a word stands over a column of numbers, as it would not in a row of data."""
    for at, name in enumerate(header):
        cells = [row[at] for row in below if any(row[at : at + 1])]
        if name[:1].isalpha() and len(cells) > 1 and all(map(is_numeral, cells)):
            return True
    return False


def _extent(row: list[str]) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell), default=0)


def _has_known(names: list[str]) -> bool:
    return any(fold(name) in KNOWN_COLUMNS for name in names)


def _is_sentence(cell: str) -> bool:
    return len(cell) > 100 or (cell.endswith((".", "!")) and len(cell.split()) > 3)


def _units(line: Line, following: Line) -> RowError | None:
    cells = _texts(line)
    filled = [(cell, below) for cell, below in zip(cells, _texts(following), strict=False) if cell]
    if (
        cells[0]
        or not filled
        or not all(_UNIT.fullmatch(cell) and is_numeral(below) for cell, below in filled)
    ):
        return None
    return RowError("not_a_record", "The row gives the columns' units, and is not a record. Remove it.")


def _totals(line: Line) -> RowError | None:
    label, *figures = dict.fromkeys(filter(None, _texts(line))) or [""]  # a merged label repeats
    if (
        not _TOTAL.fullmatch(label)
        or not figures
        or not all(is_numeral(cell.strip("$£€% ")) for cell in figures)
    ):
        return None
    return RowError("not_a_record", "The last row gives totals, and is not a record. Remove it.")


def is_bare_mr(grid: Grid, line: Line) -> bool:
    """A list of MRs, one a line, needs no quotes."""
    return len(grid.header) == 1 and fold(grid.header[0]) == "mr" and (line.raw or '"')[0] != '"'


def _name_cells(grid: Grid, named: list[int], line: Line, ragged: bool) -> dict[str, object] | RowError:
    header, cells = grid.header, line.cells
    if isinstance(cells, RowError):
        return cells
    if is_bare_mr(grid, line):
        cells = [line.raw]
    # Empty columns at the end may be in the header alone, or in every row alone.
    padded = len(cells) == grid.width > max(named, default=0) and not any(cells[len(header) :])
    if len(cells) != len(header) and not padded and not ragged:
        return RowError(
            "ragged_row",
            f"The row has {len(cells)} cells and the header has {len(header)}. "
            "Give each column one cell, and put double quotes round a value that holds the delimiter.",
        )
    if len(cells) != len(named) or len(named) != len(header):
        for at in range(1, len(cells)):  # a first column with no name is a data frame's index
            if not any(header[at : at + 1]) and cells[at] is not None and str(cells[at]).strip():
                return RowError("unnamed_field", f"Column {at + 1} has a value but no name. Give it one.")
    return {header[at]: cells[at] for at in named if at < len(cells)}
