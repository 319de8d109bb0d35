"""Lists as prose. A style is the mark between a cell's items, and what comes before the last in a text."""

import re
from collections.abc import Sequence
from functools import cache

from dnlg.languages import Language

_SURE = ";|"  # these part items in any list; a comma or a slash does only where the corpus used it so
_NUMBERED = re.compile(r"\(?\d+(?:$|[ )-]+(?:$|\d|\())")
_SEPARATORS = f"{_SURE},/"


def suits(value: str) -> bool:
    return any(mark in value for mark in _SEPARATORS)


@cache
def styles(language: Language) -> list[str]:
    words = [joint for joint in language.joints if joint != ", "]
    joints = [*words, *(f",{joint}" for joint in words), " & ", ", "]
    return [separator + joint for separator in _SEPARATORS for joint in joints]


def write(value: str, style: str, language: Language) -> str | None:
    found = items(value, style)
    by_commas = style[0] == "," and not any(mark in value for mark in _SURE)
    # As in `Everest, 1973, K2, 1979`, or `"Up," "Away"`, some commas may part no items.
    is_dated = 0 < sum(bool(_NUMBERED.match(item)) for item in found) < len(found)
    is_doubtful = by_commas and (is_dated or any(item.count('"') % 2 for item in found))
    return join(found, style) if len(found) > 1 and not is_doubtful else None


def items(value: str, style: str) -> list[str]:
    separator = next((mark for mark in _SURE if mark in value), style[0])
    # Not after a backslash, not inside brackets, and not inside a number.
    parts = re.split(rf"(?<!\\)(?:(?<!\d)|(?![,/]\d)){re.escape(separator)}(?![^(]*\))", value)
    return [part.strip().replace("\\,", ",") for part in parts if part.strip()]


def join(found: Sequence[str], style: str) -> str:
    last = style[1:] if len(found) > 2 or style[1:] == ", " else style[1:].lstrip(",")
    word = last.lstrip(",")
    is_short = len(found[-1].partition(word)[0].split()) <= 2 or f" {found[-1]}".startswith(word)
    if word.strip() and word in f" {found[-1]}" and style[0] == "," and is_short:
        return ", ".join(found)  # the cell has its own `and`
    return f"{', '.join(found[:-1])}{last}{found[-1]}"
