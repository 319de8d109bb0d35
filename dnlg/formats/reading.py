"""The ways in: plan the work on files and read each piece, or read a table or one record from memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING

from dnlg import storage
from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats.cells.column_types import Types, pooled_types
from dnlg.formats.cells.evidence import sample_spellings
from dnlg.formats.corpora.parallel import with_texts
from dnlg.formats.files.checksums import Scan, pin_all, scan_here
from dnlg.formats.files.finding import find_files, find_inputs
from dnlg.formats.files.opening import detect_encoding, is_binary, read_opening
from dnlg.formats.files.partitions import placements
from dnlg.formats.pieces import Entry, Format, Piece, Placement, ReadOptions
from dnlg.formats.records.columns import (
    check_named_columns,
    find_column,
    fold,
    is_plain_table,
    resolve_columns,
)
from dnlg.formats.records.mr import parse_mr
from dnlg.formats.records.rows import finish_record, index_cells, make_record, make_rows
from dnlg.formats.records.tables import holds_table
from dnlg.formats.records.variants import with_variants
from dnlg.formats.registry import detect_format, format_named, format_names, format_of, read_entries
from dnlg.formats.tabular.json_rows import parse_object
from dnlg.formats.tabular.parquet import table_entries, with_schema
from dnlg.records import Record, Rejected, Row
from dnlg.storage import Place

if TYPE_CHECKING:
    import pyarrow as pa

SAMPLE_ROWS = 1_000


def plan_pieces(inputs: Sequence[str], options: ReadOptions, scan: Scan = scan_here) -> list[Piece]:
    """Settle how each file will be read, so that a file which cannot be used stops the run at once.

    A column that could be read in two ways stays as written. `check_settled` stops at one, once the caller
    knows which columns it uses.
    """
    forced = format_named(options.format) if options.format else None
    files = find_inputs(inputs)
    placed, sources = placements(files, options), pin_all([str(file.path) for file in files], scan)
    pieces = [
        piece
        for file, source, placement in zip(files, sources, placed, strict=True)
        for piece in storage.retrying(partial(_plan_file, file.path, source, placement, forced, options))
    ]
    if not pieces:
        raise _no_rows(files[0].path)
    check_named_columns(pieces)
    return _as_one_table(pieces) if options.texts and not options.types else pieces


def _as_one_table(pieces: list[Piece]) -> list[Piece]:
    """A small file's values can mislead about a column's kind, so the others outvote it."""
    types = pooled_types(pieces)
    agreed = {(each.column, each.kind, each.unit) for each in types}
    files = [list(file) for _, file in groupby(pieces, lambda piece: piece.source)]
    for number, file in enumerate(files):
        if any((each.column, each.kind, each.unit) not in agreed for each in file[0].spellings or ()):
            files[number] = _with_spellings([replace(piece, types=types) for piece in file], _sample(file))
    return [piece for file in files for piece in file]


def names_trees(inputs: Sequence[str], format: str | None = None) -> bool:
    """Whether the first file is for the deep generator. Unlike planning, this reads only its opening."""
    return format_of(find_files(inputs)[0], format).trees


def holds_trees(pieces: Sequence[Piece]) -> bool:
    """Whether the pieces are for the deep generator: treebanks, or raw text to be parsed."""
    first = {format_named(piece.format).trees: piece for piece in reversed(pieces)}
    if len(first) > 1:
        held = "raw text" if first[True].format == "text" else "trees"
        raise UsageError(
            f"{first[True].source} holds {held} and {first[False].source} holds records, and one model "
            "cannot take both. Name only the files of one kind."
        )
    return True in first


def read_piece(piece: Piece) -> Iterator[Row | Rejected]:
    """Stream a piece's rows. A bad row is rejected; damage to the file itself is a DataError."""
    return make_rows(read_entries(piece), piece)


def plan_table(table: pa.Table, options: ReadOptions) -> Piece:
    """As `plan_pieces`, it leaves `check_settled` to the caller."""
    piece = with_schema(_new_piece("table", "parquet", options), table.schema)
    if not table.num_rows:
        return piece
    piece = resolve_columns(piece)
    check_named_columns([piece])
    if find_column(piece.columns, "records"):
        piece = replace(piece, flat=_is_flat(table_entries(table)))
    if is_plain_table(piece):
        piece = replace(piece, spellings=sample_spellings(table_entries(table), piece, SAMPLE_ROWS))
    return piece


def parse_record(
    value: str | Mapping[str, object] | Record,
    text_column: str | None = None,
    ignore: Sequence[str] = (),
    id_column: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    types: Types = (),
) -> Record:
    """Read one record: an MR, a JSON object, or a mapping like a table's row. Raises RowError."""
    if isinstance(value, str):
        if value.lstrip().startswith("{"):
            value = parse_object(value)
        else:
            value = parse_mr(value) if value.strip() else Record(())
    if isinstance(value, Record):
        return finish_record(value, ignore)
    if isinstance(value, Mapping):
        options = ReadOptions(
            None, text_column, id_column, tuple(ignore), dates=dates, decimal=decimal, types=types
        )
        return make_record(index_cells(value), _new_piece("", "", options))
    raise RowError("not_a_record", f"A {type(value).__name__} is not a record. Give an MR string or a dict.")


def _plan_file(
    path: Place, source: storage.Pinned, placement: Placement, forced: Format | None, options: ReadOptions
) -> list[Piece]:
    opening = read_opening(source)
    is_part = path.name.startswith("part-")  # engines leave parts with no rows among the others
    if not opening.strip():
        if is_part:
            return []
        raise _no_rows(path)
    format = forced or detect_format(path, opening)
    piece = replace(_new_piece(source, format.name, options), checksum=source.checksum, size=source.size)
    if not format.trees:
        piece = replace(piece, placement=placement)
    if not format.binary:
        if is_binary(opening):
            raise DataError(f"{source} is not a text file. Save the data as one of: {format_names()}.")
        piece = replace(piece, encoding=detect_encoding(source))
    pieces = format.plan(piece)
    if not pieces and not format.binary and not is_part:
        raise _no_rows(path)
    if format.parallel and options.texts:
        pieces = [with_texts(piece, _text_file(path, options)) for piece in pieces]
    if pieces and find_column(pieces[0].columns, "records") and _is_flat(format.read(pieces[0])):
        pieces = [replace(piece, flat=True) for piece in pieces]
    if format.trees:
        return pieces
    pieces = [resolve_columns(_with_partitions(piece)) for piece in pieces]
    if not pieces or not is_plain_table(pieces[0]):
        return pieces
    sample = _sample(pieces)
    head = list(islice(sample, SAMPLE_ROWS))
    if options.variants and (whole := with_variants(pieces[0], head)).variants:
        placed = replace(whole.placement, deleted=placement.deleted)  # which now counts from the file's start
        pieces = [replace(whole, row_groups=(), placement=placed)]
    return _with_spellings(pieces, chain(head, sample))


def _with_partitions(piece: Piece) -> Piece:
    """A column that the file has too is read from the file."""
    own = (*piece.columns, *piece.objects)
    cells = tuple((name, cell) for name, cell in piece.placement.cells if not find_column(own, name))
    columns = (*piece.columns, *(name for name, _ in cells))
    return replace(piece, columns=columns, placement=replace(piece.placement, cells=cells))


def _with_spellings(file: list[Piece], sample: Iterator[Entry]) -> list[Piece]:
    spellings = sample_spellings(sample, file[0], format_named(file[0].format).sample)
    return [replace(piece, spellings=spellings) for piece in file]


def _sample(pieces: list[Piece]) -> Iterator[Entry]:
    with suppress(DataError):  # damage further on is for the reading to report, if it gets that far
        for piece in pieces:
            yield from read_entries(replace(piece, variants=None))


def _text_file(path: Place, options: ReadOptions) -> str:
    found = {texts for data, texts in options.text_files if data == str(path.resolve())}
    if not found:
        raise UsageError(
            f"{path} holds records but no texts. Name the file that has one text for each of its lines with "
            "--texts FILE (--dev-texts for --dev, --training-texts for --training). For `dnlg run`, the "
            "keys are `texts`, `dev_texts` and `reference_texts`."
        )
    if len(found) > 1:
        raise UsageError(f"{path} is given two files of texts: {' and '.join(sorted(found))}. Keep one.")
    return found.pop()


def _is_flat(entries: Iterator[Entry]) -> bool:
    """Whether the first rows show `records` to be an ordinary column."""
    rows = (entry.cells for entry in islice(entries, SAMPLE_ROWS) if not isinstance(entry.cells, RowError))
    return not any(
        holds_table(cell) for cells in rows for name, cell in cells.items() if fold(name) == "records"
    )


def _new_piece(source: str, format: str, options: ReadOptions) -> Piece:
    return Piece(
        source,
        format,
        text_column=options.text_column,
        id_column=options.id_column,
        ignore=tuple(options.ignore),
        keep=tuple(options.keep),
        texts=options.texts,
        needs_texts=options.needs_texts,
        only_missing=options.only_missing and not options.texts,
        sheets=tuple(options.sheets) if format == "xlsx" else (),
        dates=options.dates or "",
        decimal=options.decimal or "",
        types=options.types,
    )


def _no_rows(path: Place) -> DataError:
    return DataError(f"{path} is empty: it has no rows of data. Check that it was exported in full.")
