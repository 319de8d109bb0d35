"""Raw text: a training corpus that a parser has yet to turn into trees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import IO

from dnlg.formats.cells.values import GARBLED, printable
from dnlg.formats.files.opening import open_text, read_opening
from dnlg.formats.limits import MAX_TEXT
from dnlg.formats.pieces import Format, Piece, no_records
from dnlg.records import Rejected

MAX_PASSAGE = 100_000  # characters
_WIDEST_WRAP = 120  # characters
_SENTENCE_END = re.compile(r"""[.!?…。！？।؟:]["'”’»)\]」]*$""")


@dataclass(frozen=True)
class Passage:
    """A line or a paragraph. No sentence reaches beyond it."""

    source: str
    row: int  # its first line, from 0
    text: str

    def rejected(self, stage: str, code: str, cause: str) -> Rejected:
        raw, message = printable(self.text, MAX_TEXT), f"Line {self.row + 1}: {cause}"
        return Rejected(f"{self.source}:{self.row}", self.source, self.row, raw, stage, code, message)


def read_passages(piece: Piece, unwrap: bool = True) -> Iterator[Passage | Rejected]:
    """Stream the lines that are not blank. With `unwrap`, those of a hard-wrapped file form paragraphs."""
    with open_text(piece.source, piece.encoding) as file:
        lines = (Passage(piece.source, row, line) for row, line in enumerate(_lines(file)))
        for passage in _paragraphs(lines) if unwrap and piece.wrapped else lines:
            if len(passage.text) > MAX_PASSAGE:
                cause = f"the line has more than {MAX_PASSAGE:,} characters. Break it between sentences."
                yield passage.rejected("read", "too_long", cause)
            elif GARBLED.search(passage.text):
                cause = "some bytes are not text. Retype them, and save as UTF-8."
                yield passage.rejected("read", "bad_encoding", cause)
            elif passage.text:
                yield passage


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-20:]))


def _lines(file: IO[str]) -> Iterator[str]:
    """Each line with its white space made plain. Of an overlong one, only the beginning is held."""
    while line := file.readline(MAX_PASSAGE + 1):
        if line.endswith("\n") or len(line) <= MAX_PASSAGE:
            yield " ".join(line.replace("\ufeff", "").split())
            continue
        yield line
        while line and not line.endswith("\n"):
            line = file.readline(MAX_PASSAGE)


def _paragraphs(lines: Iterator[Passage]) -> Iterator[Passage]:
    held = None
    for line in lines:
        if held and held.text and line.text and len(held.text) + len(line.text) < MAX_PASSAGE:
            held = replace(held, text=f"{held.text} {line.text}")
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _is_wrapped(opening: str) -> bool:
    """Whether most lines inside paragraphs stop near one margin, and in the middle of a sentence."""
    lines = [line.strip() for line in opening.splitlines()]
    inner = [line for line, following in pairwise(lines) if line and following]
    if not inner or not any(map(ends_sentence, lines)):
        return False
    margin = sorted(map(len, inner))[len(inner) * 9 // 10]
    broken = sum(len(line) > 0.75 * margin and not ends_sentence(line) for line in inner)
    return 40 <= margin <= _WIDEST_WRAP and 2 * broken > len(inner)


def _plan(piece: Piece) -> list[Piece]:
    return [replace(piece, wrapped=_is_wrapped(read_opening(piece.source)))]


# It lists no extension, since a `.txt` file may as well be a table or a licence.
TEXT = Format("text", (), lambda opening: False, _plan, no_records, trees=True)
