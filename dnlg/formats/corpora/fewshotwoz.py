"""FewShotWOZ's JSON: RNNLG's layout with spaces in the acts, and texts that are used as they stand."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dnlg.errors import RowError
from dnlg.formats.files.opening import open_text
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.tabular.json_rows import array_elements

_OPENING = re.compile(r'\s*\[\s*\[\s*"\??[\w-]+ \(')


def _plan(piece: Piece) -> list[Piece]:
    return [] if next(_read(piece), None) is None else [replace(piece, columns=("mr", "text"))]


def _read(piece: Piece) -> Iterator[Entry]:
    with open_text(piece.source, piece.encoding) as file:
        for element, raw in array_elements(file, piece.source):
            yield Entry(_cells(element), raw)


def _cells(element: object) -> dict[str, object] | RowError:
    match element:
        case [str(mr), *texts]:
            return {"mr": mr, "text": texts[0] if texts else None}
    return RowError("not_a_record", 'The row is not a list of strings. Write it as ["act ( ... )", "text"].')


FEWSHOTWOZ = Format("fewshotwoz", (), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
