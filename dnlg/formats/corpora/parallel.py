"""Parallel files: a table on each line of one, and its text on the same line of the other."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import repeat

from dnlg.errors import DataError, RowError
from dnlg.formats.files.checksums import pinned
from dnlg.formats.files.opening import detect_encoding, is_binary, open_text, read_opening
from dnlg.formats.pieces import Entry, Format, Piece, TextFile
from dnlg.records import Record

_SAMPLE_LINES = 20


def line_format(
    name: str, extensions: tuple[str, ...], parse: Callable[[str], Record], is_typical: Callable[[str], bool]
) -> Format:
    """The format whose lines `parse` reads. A file is recognised if most of its first lines are typical."""

    def recognise(opening: str) -> bool:
        lines = [line.strip() for line in opening.splitlines() if line.strip()][:_SAMPLE_LINES]
        return 2 * sum(map(is_typical, lines)) > len(lines)

    return Format(name, extensions, recognise, _plan, lambda piece: _read(piece, parse), parallel=True)


def with_texts(piece: Piece, name: str) -> Piece:
    """Give the piece its file of texts, which must have a line for each of its own."""
    source = pinned(name)
    if is_binary(read_opening(source)):
        raise DataError(f"{source} is not a text file. Give a file with one text a line.")
    encoding = detect_encoding(source)
    texts, quoted = 0, True
    for line in _lines(source, encoding):
        texts += 1
        quoted &= not line or (len(line) > 1 and line[0] == line[-1] == "'")
    if texts != (tables := sum(1 for _ in _lines(piece.source, piece.encoding))):
        raise DataError(
            f"{piece.source} has {tables:,} lines, but its texts in {source} have {texts:,}. "
            "Give one text for each line, and name several files of texts in the order of their data."
        )
    return replace(piece, text_file=TextFile(source, source.checksum, encoding, quoted))


def _plan(piece: Piece) -> list[Piece]:
    return [replace(piece, columns=("records", "text"))]


def _read(piece: Piece, parse: Callable[[str], Record]) -> Iterator[Entry]:
    texts = _texts(piece.text_file) if piece.text_file else repeat("")
    for line in _lines(piece.source, piece.encoding):
        text = next(texts, "")
        try:
            yield Entry({"records": parse(line), "text": text}, line)
        except RowError as error:
            yield Entry(error, line)


def _texts(file: TextFile) -> Iterator[str]:
    return (line[1:-1] if file.quoted else line for line in _lines(file.source, file.encoding))


def _lines(source: str, encoding: str) -> Iterator[str]:
    """A blank line counts, or the files would slip against each other. Those at the end do not."""
    blank = 0
    with open_text(source, encoding) as file:
        for line in map(str.strip, file):
            if line:
                yield from repeat("", blank)
                yield line
            blank = 0 if line else blank + 1
