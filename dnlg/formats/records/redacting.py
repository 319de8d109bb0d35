"""A rejected row as it may be stored and shown: without the values of the columns that are ignored."""

import json
from collections.abc import Mapping

from dnlg.errors import RowError
from dnlg.formats.cells.values import printable
from dnlg.formats.limits import MAX_TEXT, MAX_VALUE
from dnlg.formats.pieces import Entry, Piece
from dnlg.formats.records.columns import fold, is_plain_table
from dnlg.formats.records.nesting import UNFLATTENED, field_cells, index_cells

_WITHHELD = "not shown, as it may hold an ignored value"
# In place of the messages that quote a stretch of the row which has not been split into fields.
_UNQUOTED = {
    "bad_mr": "The MR is malformed. Close its brackets and quotes, and name each field.",
    "not_an_mr": "The row has prose or a bare value where an MR belongs.",
    "bad_triple": "A triple is malformed. Give each a subject, a property and an object.",
    "bad_record": "A record has no type, or is not in the format's syntax.",
}


def shown(entry: Entry, error: RowError, piece: Piece) -> tuple[str, str]:
    """The row and the message, for `rejected/`."""
    raw, message = entry.raw, error.message
    if hidden := _hidden(piece):
        raw = _without(entry, hidden)
        message = _UNQUOTED.get(error.code, message)
        if error.code == "bad_value" and error is entry.cells:  # a library's words, about any of the cells
            message = "A value cannot be read. Store it as a string."
    return printable(as_json(entry.cells) if raw is None else raw, MAX_TEXT), printable(message, MAX_VALUE)


def as_json(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, default=str)


def _hidden(piece: Piece) -> set[str]:
    hidden = set(map(fold, piece.ignore)) - set(map(fold, piece.keep))
    # A header names every column, whereas any row of JSON may bring a new one.
    return hidden & set(map(fold, piece.columns)) if piece.delimiter and is_plain_table(piece) else hidden


def _without(entry: Entry, hidden: set[str]) -> str:
    try:
        if isinstance(entry.cells, RowError):  # there is no telling which value is whose
            raise entry.cells
        cells = index_cells(entry.cells)
    except RowError:
        return f"({entry.place or 'the row'} is {_WITHHELD})"
    left = field_cells(cells, hidden)
    if "id" in cells and "id" not in hidden:
        left = {"id": cells["id"], **left}
    return as_json({name: _single(key, cell) for key, (name, cell) in left.items()})


def _single(key: str, cell: object) -> object:
    """An MR's slots can be ignored too, and so can the keys of an object that was not flattened."""
    items = cell if isinstance(cell, list | tuple) else (cell,)
    whole = key in UNFLATTENED or any(isinstance(item, Mapping | list | tuple) for item in items)
    return f"({_WITHHELD})" if whole else cell
