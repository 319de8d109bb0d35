"""The Czech restaurant corpus's JSON: rows with an act in `da` and a `text`, and a template of each."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dnlg.errors import RowError
from dnlg.formats.json_rows import JSON
from dnlg.formats.pieces import Entry, Format, Piece

_OPENING = re.compile(r'\s*\[\s*\{(?=[^{}]*"delex_da"\s*:)[^{}]*"da"\s*:')
_QUOTED_OR_COMMA = re.compile(r"""(=\s*(['"]).*?\2)(?=\s*[,)])|,""")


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
    """Unlike in other MRs, a comma outside quotes always ends a slot: `area=Nusle,kids_allowed`."""
    if not isinstance(written, str):
        return written
    return _QUOTED_OR_COMMA.sub(lambda found: found[1] or ";", written)


CS_RESTAURANT = Format("cs-restaurant", (), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
