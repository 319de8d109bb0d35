"""Rel2Text's JSON: rows whose `in` is `<head> subject <rel> property <tail> object`, and `out` its text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dnlg.errors import RowError
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.tabular.json_rows import JSON

_OPENING = re.compile(r'\s*\{\s*"data"\s*:\s*\[\s*\{\s*"in"\s*:\s*"<head> ')
_TRIPLE = re.compile(r"<head>(.*?)<rel>(.*?)<tail>(.*)", re.DOTALL)


def _plan(piece: Piece) -> list[Piece]:
    return [replace(planned, columns=("triples", "text")) for planned in JSON.plan(piece)]


def _read(piece: Piece) -> Iterator[Entry]:
    for entry in JSON.read(piece):
        if isinstance(entry.cells, RowError):
            yield entry
        elif triple := _TRIPLE.fullmatch(str(entry.cells.get("in"))):
            parts = [part.strip() for part in triple.groups()]
            yield Entry({"triples": [parts], "text": entry.cells.get("out")}, entry.raw)
        else:
            message = "`in` is not a triple. Write it as `<head> subject <rel> property <tail> object`."
            yield Entry(RowError("bad_triple", message), entry.raw)


REL2TEXT = Format("rel2text", (), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
