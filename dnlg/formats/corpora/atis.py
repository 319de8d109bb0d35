"""The record form of ATIS: a line `Example_N`, the text, a line for each record, and an alignment."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from dnlg.errors import DataError, RowError
from dnlg.formats.files.opening import open_text
from dnlg.formats.pieces import Entry, Format, Piece
from dnlg.formats.records.tables import Typed, bad_record, make_table

_HEADING = re.compile(r"Example_\S+")
_RECORD = re.compile(r"\.(?:id|type):")
_OPENING = re.compile(r"\s*Example_\S+\s*[\r\n](?s:.*?)(?<!\S)\.type:")
_ALIGNMENT = re.compile(r"[\d\s]+")
_BETWEEN_ITEMS = re.compile(r"\t| (?=[.@#$][\w-]+:)")  # an editor may have turned tabs into spaces
_ITEM = re.compile(r"([.@#$:])([^:]+):(.*)")
_FORM = "`.id:0`, `.type:flight` and `@field:value` items, separated by tabs"
_EMPTY = "--"


def _plan(piece: Piece) -> list[Piece]:
    with open_text(piece.source, piece.encoding) as file:
        if not any(_HEADING.fullmatch(line.strip()) for line in file):
            raise DataError(
                f"{piece.source} is not in the ATIS record form: no line such as Example_1 opens an example. "
                "Check --format."
            )
    return [replace(piece, columns=("records", "text", "example"))]


def _read(piece: Piece) -> Iterator[Entry]:
    lines: list[str] = []
    with open_text(piece.source, piece.encoding) as file:
        for line in filter(None, map(str.strip, file)):
            if lines and _HEADING.fullmatch(line):
                yield _entry(lines)
                lines = []
            lines.append(line)
    if lines:
        yield _entry(lines)


def _entry(lines: list[str]) -> Entry:
    heading, *rest = lines
    text = list(takewhile(lambda line: not _RECORD.match(line), rest))
    try:
        if not _HEADING.fullmatch(heading):
            raise RowError("bad_record", "These lines belong to no example. Put `Example_N` above them.")
        table = make_table(_typed(line) for line in rest[len(text) :] if not _ALIGNMENT.fullmatch(line))
    except RowError as error:
        return Entry(error, "\n".join(lines))
    return Entry({"records": table, "text": " ".join(text), "example": heading}, "\n".join(lines))


def _typed(line: str) -> Typed:
    kinds, fields = set(), []
    for written in filter(None, map(str.strip, _BETWEEN_ITEMS.split(line))):
        if not (item := _ITEM.fullmatch(written)):
            raise bad_record(written, "is not part of a record", _FORM)
        mark, name, value = item[1], item[2].strip(), item[3].strip()
        if mark != ".":
            fields.append((name, "" if value == _EMPTY else value))
        elif name == "type" and value:
            kinds.add(value)
    if len(kinds) != 1:
        raise bad_record(line, "needs one type", _FORM)
    return kinds.pop(), fields


ATIS = Format("atis", (), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
