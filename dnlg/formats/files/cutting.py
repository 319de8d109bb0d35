"""Cuts a large text file into stretches that read just as they do within the whole.

Each cut is a guess. Counting a stretch's rows shows whether it ends between two; if not, it joins the next.
"""

import codecs
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from dnlg.errors import DataError
from dnlg.formats.files.opening import open_bytes
from dnlg.formats.pieces import Piece, Stretch
from dnlg.formats.registry import format_named
from dnlg.formats.tabular.grid import HEAD_ROWS

STRETCH = 1 << 24  # bytes, roughly
_WINDOW = 64  # a cut is looked for in this part of a stretch
_LINES_TRIED, _ROUNDS = 200, 4

Counted = tuple[int, int, int, int] | None  # a stretch's start and stop, its rows and its lines


@dataclass(frozen=True)
class Between:
    """The stretch between the cuts that follow two bytes."""

    piece: Piece
    start: int
    stop: int


def cut_large(pieces: Sequence[Piece], count: Callable[[list[Between]], list[Counted]]) -> list[Piece]:
    """`count` is `count_rows`, wherever that is run."""
    edges = {
        at: [*range(0, piece.size - STRETCH + 1, STRETCH), piece.size]
        for at, piece in enumerate(pieces)
        if _can_be_cut(piece)
    }
    counted: dict[tuple[int, int, int], Counted] = {}
    for rounds_left in reversed(range(_ROUNDS)):
        new = [(at, *pair) for at in edges for pair in pairwise(edges[at]) if (at, *pair) not in counted]
        if not new:
            break
        counted |= zip(new, count([Between(pieces[at], start, stop) for at, start, stop in new]), strict=True)
        for at, own in edges.items():
            unsound = [(start, stop) for start, stop in pairwise(own) if not counted[at, start, stop]]
            gone = {start if stop == own[-1] else stop for start, stop in unsound}
            own[1:-1] = [edge for edge in own[1:-1] if edge not in gone and (rounds_left or not gone)]
        edges = {at: own for at, own in edges.items() if len(own) > 2}
    cut = []
    for at, piece in enumerate(pieces):
        row = line = 0
        for start, stop, rows, lines in filter(None, (counted[at, *e] for e in pairwise(edges.get(at, ())))):
            cut.append(replace(piece, stretch=Stretch(start, stop, line), first_row=row))
            row, line = row + rows, line + lines
        cut += [] if at in edges else [piece]
    return cut


def count_rows(wanted: list[Between], _: None = None) -> list[Counted]:
    return list(map(_count, wanted))


def _count(between: Between) -> Counted:
    """None also for a stretch too short to be sure of holding a table's head or its last row."""
    piece, count = between.piece, format_named(between.piece.format).count
    start, stop = (_cut_after(piece, edge) for edge in (between.start, between.stop))
    with suppress(DataError):  # reading reports it, with its line
        if count and start is not None and stop is not None:
            found = count(replace(piece, stretch=Stretch(start, stop)))
            return (start, stop, *found) if found and found[0] > HEAD_ROWS else None
    return None


def _can_be_cut(piece: Piece) -> bool:
    if piece.size < 2 * STRETCH or piece.variants or not format_named(piece.format).count:
        return False
    with open_bytes(piece.source) as file:
        return file.seekable() and not codecs.lookup(piece.encoding).name.startswith(
            ("utf-16", "utf-32", "iso2022")
        )


def _cut_after(piece: Piece, edge: int) -> int | None:
    """The lines' content picks one, so an edit that shifts the bytes a little moves no later cut."""
    if edge in (0, piece.size):
        return edge
    with open_bytes(piece.source) as file:
        file.seek(edge)
        broken, *lines = file.read(STRETCH // _WINDOW).split(b"\n")[:-1] or [b""]
    starts = list(accumulate((len(line) + 1 for line in lines), initial=edge + len(broken) + 1))
    texts = [line.decode(piece.encoding, "replace").rstrip("\r") + "\n" for line in lines]
    opens_row = format_named(piece.format).opens_row
    assert opens_row
    order = sorted(range(len(lines)), key=lambda at: zlib.crc32(lines[at]))[:_LINES_TRIED]
    return next((starts[at] for at in order if opens_row(piece, texts[at:])), starts[0] if lines else None)
