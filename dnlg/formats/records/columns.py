"""Which column is the text, which the id, and whether the user's options name real ones."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from dnlg.errors import DataError, UsageError
from dnlg.formats.cells.values import printable
from dnlg.formats.limits import MAX_COLUMNS
from dnlg.formats.pieces import Piece
from dnlg.formats.records.examples import WRITTEN_BY

TEXT_COLUMNS = ("text", "ref", "reference", "target", "description")
WHOLE_RECORD_COLUMNS = ("mr", "triples")
KNOWN_COLUMNS = frozenset(("id", "act", *TEXT_COLUMNS, *WHOLE_RECORD_COLUMNS))

# Only between words: `_id` is not `id`, and `size 1.5` is not `size 15`.
_JOINT = re.compile(r"(?<=[^\W\d_])[\s_.-]+(?=[^\W_])|(?<=\d)[\s_.-]+(?=[^\W\d_])|[\s_]+(?=[(\[])")


@lru_cache(maxsize=4_096)
def fold(name: str) -> str:
    """The form in which names are compared, where `Pack Size`, `pack_size` and `packSize` meet."""
    return _JOINT.sub("", unicodedata.normalize("NFC", name.strip())).casefold()


MARK = fold(WRITTEN_BY)
NEVER_FACTS = ("id", MARK)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a slip or a longer or shorter form of, if any is close."""
    folded, wanted = {fold(each): each for each in sorted(known, reverse=True)}, fold(name)
    close = get_close_matches(wanted, folded, 1, cutoff=0.7)
    parts = [
        each for each in folded if min(len(each), len(wanted)) > 3 and (each in wanted or wanted in each)
    ]
    found = close or get_close_matches(wanted, parts, 1, cutoff=0)
    return folded[found[0]] if found else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to add to a message, with its leading space, if a known name is close."""
    return f" The nearest is {found!r}." if (found := nearest(name, known)) else ""


def find_column(columns: Iterable[str], name: str) -> str | None:
    return next((column for column in columns if fold(column) == fold(name)), None)


def check_distinct(source: str, columns: Iterable[str]) -> None:
    seen = set()
    for column in columns:
        if fold(column) in seen:
            raise DataError(f"{source} has two columns named {column.strip()!r}. Rename or remove one.")
        seen.add(fold(column))
        check_width(source, len(seen))


def check_width(source: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source} has more than {MAX_COLUMNS:,} columns, which is the limit. Export only those you need."
        )


def resolve_columns(piece: Piece) -> Piece:
    """Replace the text and id columns that the user asked for, if any, by those the file has."""
    id_column = find_column(piece.columns, piece.id_column or "id")
    if not piece.id_column and find_column(piece.ignore, "id"):  # its values must not reach the output
        id_column = None
    if piece.id_column and not id_column:
        raise _no_column("--id-column", piece.id_column, [piece])
    text_column = _text_column(piece)
    if set(map(fold, piece.columns)) <= {*NEVER_FACTS, fold(id_column or ""), fold(text_column or "")}:
        raise DataError(
            f"{piece.source} has no facts: its columns are {listed(piece.columns)}. "
            "Add one column per field, or an 'mr' column."
        )
    return replace(piece, text_column=text_column, id_column=id_column)


def is_plain_table(piece: Piece) -> bool:
    """Whether the columns are the fields."""
    whole = WHOLE_RECORD_COLUMNS if piece.flat else (*WHOLE_RECORD_COLUMNS, "records")
    return not any(fold(column) in whole for column in piece.columns)


def field_columns(pieces: Sequence[Piece]) -> list[str]:
    """The columns of plain tables that are read as fields."""
    found: dict[str, None] = {}
    for piece in filter(is_plain_table, pieces):
        hidden = {
            fold(name)
            for name in (*NEVER_FACTS, "act", piece.id_column, piece.text_column, *piece.ignore)
            if name
        }
        found |= {name.strip(): None for name in piece.columns if fold(name) not in {"", *hidden}}
    return list(found)


def check_named_columns(pieces: Sequence[Piece]) -> None:
    """A column to keep or ignore must be in at least one of the inputs."""
    present = {fold(column) for piece in pieces for column in (*piece.columns, *piece.objects)}
    for name in pieces[0].keep:
        if fold(name) not in present:
            raise _no_column("--keep", name, pieces)
    if all(map(is_plain_table, pieces)):  # otherwise the name may be that of a slot or a type
        for name in pieces[0].ignore:
            if fold(name) not in present:
                raise _no_column("--ignore", name, pieces)


def _text_column(piece: Piece) -> str | None:
    if piece.text_column:
        column = find_column(piece.columns, piece.text_column)
        if piece.texts and not column:
            raise _no_column("--text-column", piece.text_column, [piece])
        if column or not piece.only_missing:
            return column
    if not piece.texts:
        facts = tuple(each.column for each in piece.types)  # a model may have learned to say a `description`
        return find_text_column(replace(piece, ignore=piece.ignore + facts)) if piece.only_missing else None
    if not (found := find_text_column(piece)) and piece.needs_texts:
        raise DataError(
            f"{piece.source} has no text column: its columns are {listed(piece.columns)}. "
            f"Name one with --text-column, or call it one of {listed(TEXT_COLUMNS)}."
        )
    return found


def find_text_column(piece: Piece) -> str | None:
    """The one that has a usual name for it."""
    usual = set(TEXT_COLUMNS) - {fold(name) for name in (*piece.ignore, piece.id_column or "")}
    candidates = [column for column in piece.columns if fold(column) in usual]
    if len(candidates) > 1:
        raise UsageError(
            f"{piece.source} has several columns that could be the text: {listed(candidates)}. "
            "Choose one with --text-column."
        )
    return candidates[0] if candidates else None


def _no_column(option: str, name: str, pieces: Sequence[Piece]) -> UsageError:
    sources = {piece.source for piece in pieces}
    where = pieces[0].source if len(sources) == 1 else f"the {len(sources)} input files"
    columns = dict.fromkeys(column for piece in pieces for column in piece.columns)
    return UsageError(
        f"{option} {name!r} is not a column of {where}.{suggestion(name, columns)} "
        f"Choose from {listed(columns)}."
    )


def listed(names: Iterable[str]) -> str:
    return printable(", ".join(repr(name) for name in names), 1_000) or "none"
