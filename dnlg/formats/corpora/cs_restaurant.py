"""The Czech restaurant corpus's JSON: rows with an act in `da` and a `text`, and a template of each."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dnlg.errors import RowError
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.tabular.json_rows import JSON

_OPENING = re.compile(r'\s*\[\s*\{(?=[^{}]*"delex_da"\s*:)[^{}]*"da"\s*:')
_QUOTED_OR_COMMA = re.compile(r"""(=\s*(['"]).*?\2)(?=\s*[,)])|,""")
_CHOICE = re.compile(r"(\w+)='([^']+?) or ([^']+)'")
_RANGE = re.compile(r"(\w+)='between (\d+) and ([^']+)'")


def _plan(piece: Piece) -> list[Piece]:
    return [replace(planned, columns=("mr", "text")) for planned in JSON.plan(piece)]


def _read(piece: Piece) -> Iterator[Entry]:
    """The templates are left out: they are annotation, which a user's corpus would not have."""
    for entry in JSON.read(piece):
        if isinstance(entry.cells, RowError):
            yield entry
        else:
            yield replace(entry, cells={"mr": _act(entry.cells.get("da")), "text": entry.cells.get("text")})


def _act(written: object) -> object:
    """Unlike in other MRs, a comma outside quotes always ends a slot: `area=Nusle,kids_allowed`.

    A choice or a range is written in English as one value, and is read as its two.
    """
    if not isinstance(written, str):
        return written
    slots = _QUOTED_OR_COMMA.sub(lambda found: found[1] or ";", written)
    return _CHOICE.sub(r"\1='\2';\1='\3'", _RANGE.sub(r"\1_from=\2;\1_to='\3'", slots))


CS_RESTAURANT = Format("cs-restaurant", (), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
