"""Tells a treebank by its rows, and settles how it will be read."""

import re
from dataclasses import replace
from itertools import islice

from dnlg.errors import DataError
from dnlg.formats.files.opening import read_opening
from dnlg.formats.pieces import Format, Piece, no_records
from dnlg.formats.trees.lines import CONLL09_COLUMNS, CONLLU_COLUMNS, DECLARATION, split_cells, split_lines

_SAMPLE_ROWS = 500
_ID = re.compile(r"[0-9]+(?:[-.][0-9]+)?[ \t]")
_NEEDED = ("ID", "FORM", "HEAD", "DEPREL")


def evident_columns(opening: str) -> tuple[str, ...]:
    """The columns that the text declares, or that most of its rows have; none if it is not a treebank."""
    if declared := _declared(opening):
        return declared
    rows = _rows(opening)
    if rows and _ID.match(rows[0]):  # a table would begin with its header
        for columns in (CONLLU_COLUMNS, CONLL09_COLUMNS):
            fitting = (row for row in rows if _fits(row, columns))
            if any(islice(fitting, len(rows) // 2, None)):  # more than half
                return columns
    return ()


def likeliest_columns(text: str) -> tuple[str, ...]:
    """The columns of what is known to be a tree, however damaged."""
    if evident := evident_columns(text):
        return evident
    wide = [len(split_cells(row, len(CONLLU_COLUMNS))) > 12 for row in _rows(text)]
    return CONLL09_COLUMNS if 2 * sum(wide) > len(wide) else CONLLU_COLUMNS


def _lines(opening: str) -> list[str]:
    return [line for line in split_lines(opening.replace("\r", "\n")) if line.strip()]


def _rows(opening: str) -> list[str]:
    return list(islice((line for line in _lines(opening) if not line.startswith("#")), _SAMPLE_ROWS))


def _declared(opening: str) -> tuple[str, ...]:
    declaration = DECLARATION.match(opening.lstrip())
    return tuple(declaration[1].split("\r")[0].upper().split()) if declaration else ()


def _fits(row: str, columns: tuple[str, ...]) -> bool:
    cells = split_cells(row, len(columns))
    if not _ID.match(row) or len(cells) < len(columns):
        return False
    head = cells[columns.index("HEAD")]
    return (head.isdigit() or head == "_") and (columns == CONLL09_COLUMNS or len(cells) == len(columns))


def _plan(piece: Piece) -> list[Piece]:
    opening = read_opening(piece.source)
    columns = CONLL09_COLUMNS if piece.format == "conll09" else _declared(opening) or CONLLU_COLUMNS
    if missing := [name for name in _NEEDED if name not in columns]:
        raise DataError(
            f"{piece.source} holds no trees: its global.columns line has no {', '.join(missing)}. "
            "Give a treebank with dependencies, or correct that line."
        )
    lemma = [at for at, name in enumerate(columns) if name in ("LEMMA", "PLEMMA")]
    rows = [split_cells(row, len(columns)) for row in _rows(opening) if _fits(row, columns)]
    filled = [any(cells[at] not in ("", "_") for at in lemma) for cells in rows]
    return [replace(piece, columns=columns, lemmas=2 * sum(filled) > len(filled))]


CONLLU = Format(
    "conllu",
    (".conllu", ".conllup"),
    lambda opening: evident_columns(opening) not in ((), CONLL09_COLUMNS),
    _plan,
    no_records,
    trees=True,
)
CONLL09 = Format(
    "conll09",
    (".conll09", ".conll2009", ".conll"),
    lambda opening: evident_columns(opening) == CONLL09_COLUMNS,
    _plan,
    no_records,
    trees=True,
)
