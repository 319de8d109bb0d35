"""A text's structure, whichever markup it was written in."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

HTML, MARKDOWN = "html", "markdown"
ROW = "| "
# Characters that some markup reads as its own. A value without any is printed as it is.
SPECIAL = r"[\\`*_\[\]<>&~|#+\n]|^-|^\d+[.)] "

_IN_MARKDOWN = re.compile(
    r"[\\`*\[\]<>~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+-](?=#* )|(?<=^\d)[.)](?= )"
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")


class Frame(NamedTuple):
    """What stands round a block, or round several."""

    opening: str
    closing: str
    joint: str  # comes before it, unless it is the first in the frame that holds it


class Emphasis(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str


@dataclass(frozen=True)
class Look:
    path: tuple[Frame, ...] = (Frame("", "", " "),)  # the outermost first
    is_line: bool = False  # a bullet, a heading or a table's row, and not prose
    capital: bool = True
    # What opens and closes the words before a line's value; then its colon, if that is outside.
    label: tuple[str, ...] = ()
    rest: tuple[str, ...] = ()  # likewise for the rest of a table's row

    @property
    def site(self) -> str:
        """Of a fragment that is a whole line: a heading's words do not suit a bullet."""
        return f"line {self.path[self.item_depth].opening.strip()}"

    @property
    def is_row(self) -> bool:
        """Of a table in Markdown. Its cells' bar is one of its tokens."""
        return bool(self.path) and self.path[-1].opening == ROW

    @property
    def item_depth(self) -> int:
        """The frames that two such lines in a row share."""
        return max(at for at, frame in enumerate(self.path) if frame.opening or not at)


@dataclass(frozen=True)
class Block:
    text: str
    look: Look = Look()
    shared: int = 0  # the frames of its path that the block before it is in too
    emphases: tuple[Emphasis, ...] = ()
    is_heading: bool = False
    items_of: str = ""  # the field whose list it stands for, which had a line for each item


@dataclass(frozen=True)
class Laid:
    """A block of an aligned text."""

    look: Look
    shared: int
    tokens: tuple[str, ...]  # of a line, as they were written
    emphases: tuple[tuple[str, str, str], ...]  # a label, and what opens and closes round its value
    is_heading: bool


def between(before: Sequence[Frame], after: Sequence[Frame], shared: int) -> str:
    """The markup from the end of one block to the start of the next. Either path may be empty."""
    closings = (frame.closing for frame in reversed(before[shared:]))
    joint = after[shared].joint if before and after else ""
    return "".join((*closings, joint, *(frame.opening for frame in after[shared:])))


def escaped(text: str, markup: str) -> str:
    """So that it stays text."""
    if markup == HTML:
        return html.escape(text, quote=False)
    return _IN_MARKDOWN.sub(r"\\\g<0>", " ".join(text.split())) if markup == MARKDOWN else text


def unescaped(text: str) -> str:
    """Only an entity with its semicolon counts, so `R&D` and `?a=1&copy=2` stay."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
