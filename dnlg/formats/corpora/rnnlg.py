"""The RNNLG toolkit's JSON: comment lines, then an array of [act, human sentence, baseline's sentence]."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dnlg import storage
from dnlg.errors import RowError
from dnlg.formats.corpora.rnnlg_text import find_resource, normalise, read_mapping
from dnlg.formats.files.opening import open_text
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.tabular.json_rows import array_elements

_OPENING = re.compile(r'(?:\s*#.*\n)+\s*\[|\s*\[\s*\[\s*"\??[\w-]+\(')
_STRAY_QUOTE = re.compile(r"(=[^'=;]+)'(?=[;)])")  # closes a value that no quote opened; the toolkit drops it


def _plan(piece: Piece) -> list[Piece]:
    if next(_read(piece), None) is None:
        return []
    found = find_resource(storage.place(piece.source), "mapping.pair") if piece.texts else None
    return [replace(piece, columns=("mr", "text"), mapping=read_mapping(found) if found else ())]


def _read(piece: Piece) -> Iterator[Entry]:
    with open_text(piece.source, piece.encoding) as file:
        start = next((line for line in file if line.strip() and not line.lstrip().startswith("#")), "")
        for element, raw in array_elements(file, piece.source, start):
            yield Entry(_cells(element, piece), raw)


def _cells(element: object, piece: Piece) -> dict[str, object] | RowError:
    match element:
        case [str(mr), str(text), *_]:
            mr = _STRAY_QUOTE.sub(r"\1", mr)
            # The toolkit's scorer expects output in its normal form, so a model must learn from that form.
            return {"mr": mr, "text": normalise(text, piece.mapping) if piece.texts else text}
        case [str(mr)]:
            return {"mr": mr}
    return RowError("not_a_record", 'The row is not a list of strings. Write it as ["act(...)", "sentence"].')


RNNLG = Format("rnnlg", (), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
