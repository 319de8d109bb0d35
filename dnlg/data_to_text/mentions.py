"""Finds where a text quotes a value."""

import re
from collections.abc import Iterator, Sequence

Span = tuple[int, int]

_WORD = re.compile(r"\w+|[^\w\s]")
# A match must not start or end inside a word, a number, a range or a contraction.
_JOINED_LEFT = re.compile(r"(?:\w|\w[-'’])$")
_JOINED_RIGHT = re.compile(r"\w|(?<=\d)[-.,]\d")


def lowered(text: str) -> str:
    """The text in lower case, with every character in its place."""
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(char.lower()[0] for char in text)


def find_value(value: str, text: str, taken: Sequence[Span], endings: Sequence[str] = ()) -> Iterator[Span]:
    """The places in a lowered text, clear of `taken`, where the value stands whole or before an ending."""
    value = lowered(" ".join(value.split()))
    start = text.find(value) if value else -1
    while start >= 0:
        end = start + len(value)
        if (
            not _joined_left(text, start)
            and any(
                text.startswith(e, end) and not _JOINED_RIGHT.match(text, end + len(e))
                for e in ("", *endings)
            )
            and not any(start < stop and begin < end for begin, stop in taken)
        ):
            yield start, end
        start = text.find(value, start + 1)


def _joined_left(text: str, start: int) -> bool:
    before = text[max(0, start - 2) : start]
    if re.fullmatch(r"\d[.,]", before):
        return text[start].isdigit()
    return text[start].isalnum() and bool(_JOINED_LEFT.search(before))


def neighbours(text: str, span: Span) -> list[str]:
    """The two words on either side of a span, each named by its offset."""
    left = ["", "", *_WORD.findall(text[max(0, span[0] - 40) : span[0]])]
    right = [*_WORD.findall(text[span[1] : span[1] + 40]), "", ""]
    return [f"-2 {left[-2]}", f"-1 {left[-1]}", f"+1 {right[0]}", f"+2 {right[1]}"]
