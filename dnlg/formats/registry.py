"""The formats, and which one a file is in. A new format is one module and one line here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from dnlg.errors import RowError, UsageError
from dnlg.formats.files.opening import is_binary, read_opening
from dnlg.formats.pieces import Entry, Format, Key, Piece, Stored
from dnlg.formats.records.variants import as_products
from dnlg.formats.trees import raw_text
from dnlg.storage import Place


@cache
def _formats() -> tuple[Format, ...]:
    """Imported here, since a program that only loads a model reads no file."""
    from dnlg.formats.corpora import (
        atis,
        cs_restaurant,
        fewshotwoz,
        rel2text,
        rnnlg,
        robocup,
        weathergov,
        webnlg,
    )
    from dnlg.formats.tabular import delimited, json_rows, parquet, xlsx
    from dnlg.formats.trees.detection import CONLL09, CONLLU

    # A format that is a special case of another stands before it.
    return (
        parquet.PARQUET,
        xlsx.XLSX,
        CONLLU,
        CONLL09,
        rnnlg.RNNLG,
        fewshotwoz.FEWSHOTWOZ,
        rel2text.REL2TEXT,
        cs_restaurant.CS_RESTAURANT,
        json_rows.JSONL,
        json_rows.JSON,
        webnlg.WEBNLG,
        atis.ATIS,
        weathergov.WEATHERGOV,
        robocup.ROBOCUP,
        delimited.CSV,
        delimited.TSV,
        raw_text.TEXT,
    )


def format_named(name: str) -> Format:
    for format in _formats():
        if format.name == name.lower():
            return format
    raise UsageError(f"There is no format {name!r}. Give --format one of: {format_names()}.")


def read_entries(piece: Piece) -> Iterator[Entry]:
    """The piece's rows, with the cells that its folders give them, and a product's as its variants agree."""
    return as_products(partial(_placed_entries, piece), piece) if piece.variants else _placed_entries(piece)


def _placed_entries(piece: Piece) -> Iterator[Entry]:
    entries, cells = format_named(piece.format).read(piece), dict(piece.placement.cells)
    if not cells:
        return entries
    return (e if isinstance(e.cells, RowError) else replace(e, cells={**e.cells, **cells}) for e in entries)


def read_stored(piece: Piece) -> Iterator[Stored]:
    """The same rows as they are written, whether or not they can be used."""
    format = format_named(piece.format)
    rows = format.stored(piece) if format.stored else map(_as_stored, format.read(piece))
    cells: dict[Key, object] = dict(piece.placement.cells)
    return (replace(row, cells={**row.cells, **cells}) for row in rows) if cells else rows


def _as_stored(entry: Entry) -> Stored:
    return Stored({0: entry.raw} if isinstance(entry.cells, RowError) else dict(entry.cells.items()))


def format_names() -> str:
    return ", ".join(sorted(format.name for format in _formats()))


def format_by_extension(path: Place) -> Format | None:
    name = path.name.lower().removesuffix(".gz")
    return next((format for format in _formats() if name.endswith(format.extensions)), None)


def is_named_text(path: Place) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".txt")


def detect_format(path: Place, opening: str) -> Format:
    """Trust the content, then the name. A delimited table has no mark of its own, so it is the last guess."""
    from dnlg.formats.tabular import delimited

    recognised = next((format for format in _formats() if format.recognise(opening)), None)
    if not recognised and is_named_text(path) and not delimited.looks_like_table(opening):
        return raw_text.TEXT
    named = format_by_extension(path)
    # Many programs export text under Excel's extension.
    if named is format_named("xlsx") and not is_binary(opening):
        named = None
    return recognised or named or delimited.CSV


def format_of(path: Place, forced: str | None) -> Format:
    return format_named(forced) if forced else detect_format(path, read_opening(str(path)))


def is_another_format(name: str, path: Place) -> bool:
    """Whether a file is plainly not in the format `name`."""
    named, opening = format_named(name), read_opening(str(path))
    if named.recognise(opening):
        return False
    # A `.csv` file may well be TSV, but a corpus's own syntax does not go by another format's extension.
    by_name = (named.parallel or named.name == "atis") and format_by_extension(path) not in (None, named)
    return by_name or any(format.recognise(opening) for format in _formats())
