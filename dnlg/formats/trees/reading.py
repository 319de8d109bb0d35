"""Cuts a treebank into sentences, so that a bad one costs only itself."""

import io
import re
from collections.abc import Iterator
from typing import IO

from dnlg.errors import DataError, RowError
from dnlg.formats.cells.values import printable
from dnlg.formats.files.opening import open_text
from dnlg.formats.limits import MAX_TEXT, MAX_VALUE
from dnlg.formats.pieces import Piece
from dnlg.formats.trees.detection import likeliest_columns
from dnlg.formats.trees.lines import CONLL09_COLUMNS, CONLLU_COLUMNS, problem
from dnlg.formats.trees.parsing import MAX_CHARACTERS, parse_sentence
from dnlg.records import Rejected
from dnlg.treebank import Sentence, TreeRow

_CHUNK = 1 << 18
_COLUMNS = {"conllu": CONLLU_COLUMNS, "conll09": CONLL09_COLUMNS}
_GAP = re.compile(r"\n\s*\n")
SENT_ID = re.compile(r"^[ \ufeff]*#[ \t]*sent_id(?:[ \t]*+=| )[ \t]*+([^\s=].*)", re.MULTILINE)
# A row, or a comment that announces a sentence. Other comments may stand alone, as a file's heading does.
_SENTENCE = re.compile(r"^[ \t\ufeff]*+(?:[^#\s]|#[ \t]*(?:sent_id|text)[ \t]*=)", re.MULTILINE)


def read_trees(piece: Piece) -> Iterator[TreeRow | Rejected]:
    """Stream a treebank's sentences. A bad tree is rejected; damage to the file itself is a DataError."""
    if piece.format not in _COLUMNS:
        held = "raw text" if piece.format == "text" else f"records ({piece.format})"
        raise DataError(f"{piece.source} holds {held}, not trees. Give a CoNLL-U or CoNLL-2009 file.")
    return _read(piece)


def parse_tree(text: str) -> Sentence:
    """Read one sentence in either format. Raises RowError."""
    blocks = _sentences(io.StringIO(text, newline=None))
    start, lines = next(blocks, (1, ""))
    if second := next(blocks, None):
        raise problem("several_trees", second[0], "a second sentence starts here", "Give one at a time")
    return parse_sentence(lines, start, likeliest_columns(lines))


def _read(piece: Piece) -> Iterator[TreeRow | Rejected]:
    columns = piece.columns or _COLUMNS[piece.format]
    with open_text(piece.source, piece.encoding or "utf-8") as file:
        for position, (start, lines) in enumerate(_sentences(file)):
            named = SENT_ID.search(lines)
            id = printable(named[1].strip(), MAX_VALUE) if named else f"{piece.source}:{position}"
            try:
                sentence = parse_sentence(lines, start, columns, piece.lemmas)
            except RowError as error:
                raw = printable(lines, MAX_TEXT)
                yield Rejected(id, piece.source, position, raw, "read", error.code, error.message)
            else:
                yield TreeRow(id, piece.source, position, sentence)


def _sentences(file: IO[str]) -> Iterator[tuple[int, str]]:
    for start, block in _blocks(file):
        if _SENTENCE.search(block) or (len(block) > MAX_CHARACTERS and not block.isspace()):
            lines = block.lstrip()
            yield start + block.count("\n", 0, len(block) - len(lines)), lines


def _blocks(file: IO[str]) -> Iterator[tuple[int, str]]:
    """What stands between blank lines, with its line number. Of an overlong block, only the beginning."""
    number, buffer, skipping = 1, "", False
    while True:
        chunk = file.read(_CHUNK)
        buffer += chunk or "\n\n"
        at = 0
        for gap in _GAP.finditer(buffer):
            if not skipping:
                yield number, buffer[at : gap.start()]
            number += buffer.count("\n", at, gap.end())
            at, skipping = gap.end(), False
        if not chunk:
            return
        buffer = buffer[at:]
        if skipping or len(buffer) > MAX_CHARACTERS:
            if not skipping:
                yield number, buffer
            _, newline, last = buffer.rpartition("\n")
            kept = "" if last.strip() else newline  # the start of a gap that the chunk may have cut
            number += buffer.count("\n") - len(kept)
            buffer, skipping = kept, True
