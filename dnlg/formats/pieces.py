"""What the readers share: the user's options, a unit of work, and the contract that a format meets."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dnlg.errors import DataError, RowError

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Placement:
    """What the table that a file is a part of says about it."""

    cells: tuple[tuple[str, str], ...] = ()  # the columns that partition the table, with the file's values
    names: tuple[tuple[str, str], ...] = ()  # if any, the only columns: as stored, and as the user knows them
    deleted: bytes = b""  # a bit for each row, set if it is no longer in the table


@dataclass(frozen=True)
class ReadOptions:
    """How to read the inputs. Column names match as `columns.fold` has it."""

    format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    texts: bool = False  # whether every row must have a text; otherwise no row is given one
    needs_texts: bool = True  # or else, with `texts`, a file may have no column for them
    only_missing: bool = False  # whether to leave alone the rows that have a text
    text_files: tuple[tuple[str, str], ...] = ()  # data files with their files of texts, from `pair_texts`
    sheets: tuple[str, ...] = ()  # of a workbook
    dates: str | None = None  # dmy or mdy, for columns that could be either; as-written to change none
    decimal: str | None = None  # likewise point, comma or as-written
    types: tuple["Spelling", ...] = ()  # of the columns whose kind is known, as from a model
    variants: bool = True  # whether to look for rows that only add a variant to a product
    partitions: tuple[str, ...] | None = None  # the folders' keys that are columns, if that is settled


@dataclass(frozen=True)
class Spelling:
    """How a table's column writes its numbers, dates or answers, or that it holds text."""

    column: str  # folded
    kind: str
    style: str = ""  # its decimal mark, or the order of day and month; none if each value must show it
    doubt: str = ""  # where and why the column could be read in two ways
    short_years: bool = False
    places: int | None = None  # the decimals that the corpus's numbers all had, and that zeros are fitted to
    unit: str = ""  # a workbook's number that is shown with this one is read without it


@dataclass(frozen=True)
class TextFile:
    """The texts of a file that has none of its own, one a line."""

    source: str
    checksum: str
    encoding: str
    quoted: bool  # whether every line is wrapped in single quotes


@dataclass(frozen=True)
class Variants:
    """How a shop's export ties the rows of variants and images to their product's."""

    layout: str
    key: str  # the column that names the product
    title: str  # one that only the product's own row fills


@dataclass(frozen=True)
class Stretch:
    """Whole rows of a text file, by their bytes."""

    start: int
    stop: int
    lines: int = 0  # before it


@dataclass(frozen=True)
class Run:
    """Consecutive lines of a delimited file, each a row that Arrow reads as Python would."""

    lines: "pa.Array"
    number: int  # of the first
    header: tuple[str, ...]


@dataclass(frozen=True)
class Piece:
    """A file, or a stretch of one, with all that a worker needs to read it."""

    source: str
    format: str
    checksum: str = ""  # of the whole file's bytes
    size: int = 0  # of the whole file
    columns: tuple[str, ...] = ()
    text_column: str | None = None
    id_column: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    texts: bool = False
    needs_texts: bool = True
    only_missing: bool = False
    variants: Variants | None = None  # and then the piece is the whole file
    encoding: str = ""
    delimiter: str = ""
    row_groups: tuple[int, ...] = ()
    stretch: Stretch | None = None
    first_row: int = 0
    in_runs: bool = False  # whether an entry may stand for many rows
    mapping: tuple[tuple[str, str], ...] = ()  # replacements that normalise RNNLG sentences
    lemmas: bool = False  # whether a treebank fills column 3
    wrapped: bool = False  # whether raw text breaks its lines at a margin
    text_file: TextFile | None = None
    flat: bool = False  # whether its column `records` is an ordinary field
    sheets: tuple[str, ...] = ()
    path: tuple[str, ...] = ()  # the keys under which a JSON file has its rows
    objects: tuple[str, ...] = ()  # the nested objects whose parts are among `columns`
    dates: str = ""
    decimal: str = ""
    types: tuple[Spelling, ...] = ()
    placement: Placement = Placement()
    spellings: tuple[Spelling, ...] | None = None  # with None, each row is read by itself


@dataclass(frozen=True)
class Entry:
    """One row as its format sees it: cells by column, or the reason why it has none."""

    cells: Mapping[str, object] | RowError
    raw: str | None = None  # the row as written, where the format has it at hand
    place: str = ""  # where a person would look for it, such as `line 12`
    run: Run | None = None  # in place of all that
    is_variant: bool = False  # whether it only adds to a product that has a row of its own
    given: Mapping[str, object] | None = None  # the input's cells, if a kept one is not among `cells`

    @property
    def rows(self) -> int:
        return len(self.run.lines) if self.run else 1


Key = str | int  # a column's name, or the place of one that has none


@dataclass(frozen=True)
class Stored:
    """One row as its file holds it, for a copy of the table."""

    cells: Mapping[Key, object]
    hidden: bool = False  # in a workbook; such a row is not read, and has no position
    broken: str = ""  # the line itself, if it does not split into the table's columns


@dataclass(frozen=True)
class Format:
    """A file format. It splits a file into cells; what the cells mean is the same in every format."""

    name: str
    extensions: tuple[str, ...]
    recognise: Callable[[str], bool]  # whether a file's opening leaves no doubt, whatever its name
    plan: Callable[[Piece], list[Piece]]  # fills in `columns` and its own settings; no pieces if no rows
    read: Callable[[Piece], Iterator[Entry]]
    binary: bool = False
    trees: bool = False  # whether it holds sentences for the deep generator, and so no cells
    parallel: bool = False  # whether its texts are in a second file
    stored: Callable[[Piece], Iterator[Stored]] | None = None  # where `read` tidies or refuses any cells
    sample: int = 1_000  # the rows from which a table's spellings are settled
    # If a file can be cut between lines: whether some lines look as if they open with a row,
    opens_row: Callable[[Piece, list[str]], bool] | None = None
    # and a stretch's rows and lines; or None if its last row goes on beyond it.
    count: Callable[[Piece], tuple[int, int] | None] | None = None


def no_records(piece: Piece) -> Iterator[Entry]:
    """The `read` of a format that holds sentences."""
    held = "looks like prose" if piece.format == "text" else f"holds trees ({piece.format})"
    raise DataError(
        f"{piece.source} {held}, not records. Give a table with a header line, "
        "or use this file for deep generation."
    )
