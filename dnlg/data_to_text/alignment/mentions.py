"""Finds where a text quotes a value."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache

from dnlg.languages import Language

Mention = tuple[int, int]

_WORD = re.compile(r"\w+|[^\w\s]")
# A match must not start or end inside a word, a number, a range or a contraction.
_JOINED_LEFT = re.compile(r"(?:\w|\w[-'’])$")
_ELISION = re.compile(r"\w['’][aeiouhàâéèêîôû]\w\w")  # as in `d'Alsace`, where a word starts after all
_JOINED_RIGHT = re.compile(r"\w|(?<=\d)[-.,]\d")

_PAIR = re.compile(r"(?<![\w.,:/-])(\d+(?:\.\d+)?)[-x](\d+(?:\.\d+)?)(?![\d-]|[.,]\d)")

# As in `350g`; an ordinal's ending depends on its number.
_UNIT = re.compile(r"(?!(?:st|nd|rd|th)\b)[^\W\d_]{1,4}")
REACH = 40  # characters that are searched for a value's neighbours, which is enough for three words
AGREEING = 3  # words after a number that may agree with it, or be part of its wording


def lowered(text: str) -> str:
    """The text in lower case, with every character in its place."""
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(char.lower()[0] for char in text)


def find_value(
    value: str, text: str, taken: Sequence[Mention], endings: Sequence[str] = (), units: bool = True
) -> list[Mention]:
    """The places in a lowered text, clear of `taken`, where the value stands whole or before an ending."""
    spans = [span for form in _forms(value) if form in text for span in _find(form, text, endings, units)]
    return clear(spans, taken) if spans else []


def find_form(form: str, text: str, taken: Sequence[Mention]) -> list[Mention]:
    """As `find_value`, but letter for letter."""
    return clear(_find(lowered(" ".join(form.split())), text, (), True), taken)


def find_spelled(forms: Iterable[str], text: str, taken: Sequence[Mention]) -> list[Mention]:
    """Where a value is inflected or translated, the longest first."""
    spans = (span for form in forms if form in text for span in find_form(form, text, taken))
    return sorted(spans, key=lambda span: span[0] - span[1])


def find_counted(noun: str, text: str, taken: Sequence[Mention], language: Language) -> list[Mention]:
    """Where a common noun follows a number in its other form: `3 knives` for `knife`, `1 box` for `boxes`."""
    if not (noun.islower() and noun[0].isalpha() and re.search(rf"\d {re.escape(noun[:2])}", text)):
        return []
    forms = {language.counted(noun, is_one) for is_one in (True, False)} - {noun}
    spans = (span for form in sorted(forms) for span in find_form(form, text, taken))
    return [(start, end) for start, end in spans if text[: start - 1][-1:].isdigit()]


def find_pairs(values: Sequence[str], text: str) -> dict[str, list[Mention]]:
    """By value, where it is half of a token such as `122-114`, whose other half is another of the values."""
    found: dict[str, list[Mention]] = {}
    for pair in _PAIR.finditer(text):
        if all(values.count(half) >= pair.groups().count(half) for half in pair.groups()):
            for side in (1, 2):
                found.setdefault(pair[side], []).append(pair.span(side))
    return found


def in_own_case(spans: list[Mention], value: str, text: str) -> list[Mention]:
    """A code such as `A`, `IN` or `US` is a common word too, unless it keeps its capitals in mid-sentence."""
    if len(value) > 2 or not (value.isalpha() and value.isupper()) or text.islower():
        return spans
    opening = {found.end() for found in re.finditer(r"^|[.!?] ", text) if len(value) == 1}
    return [(start, end) for start, end in spans if text[start:end] == value and start not in opening]


def clear(spans: Iterable[Mention], taken: Sequence[Mention]) -> list[Mention]:
    return sorted((a, b) for a, b in spans if not any(a < stop and begin < b for begin, stop in taken))


@lru_cache(maxsize=1 << 14)
def _forms(value: str) -> Set[str]:
    """A text may group a number's thousands, or pad its decimals."""
    value = lowered(" ".join(value.split()))
    if not (number := re.fullmatch(r"([1-9]\d{0,14}|0)(\.\d+)?", value)):
        return {value} - {""}
    whole, decimals = number.group(1), number.group(2) or ""
    return {
        w + d
        for w in (whole, f"{int(whole):,}")
        for d in (decimals, decimals or ".0", (decimals or ".").ljust(3, "0"))
    }


def _find(form: str, text: str, endings: Sequence[str], units: bool) -> Iterator[Mention]:
    start = text.find(form)
    while start >= 0:
        end = start + len(form)
        unit = _UNIT.match(text, end) if units and form[-1].isdigit() else None
        stops = (
            (unit.end(),)
            if unit
            else (end + len(ending) for ending in ("", *endings) if text.startswith(ending, end))
        )
        if not is_joined_left(text, start) and not all(_JOINED_RIGHT.match(text, stop) for stop in stops):
            yield start, end
        start = text.find(form, start + 1)


def is_joined_left(text: str, start: int) -> bool:
    if not start or text[start - 1] in " \n":
        return False
    before = text[max(0, start - 2) : start]
    if re.fullmatch(r"\d[.,]", before):
        return text[start].isdigit()
    if _ELISION.fullmatch(text, max(0, start - 2), start + 3):
        return False
    return text[start].isalnum() and bool(_JOINED_LEFT.search(before))


def neighbours(text: str, span: Mention) -> list[str]:
    """The words on either side of a span, each named by its offset."""
    left = ["", "", *_WORD.findall(text[max(0, span[0] - REACH) : span[0]])]
    right = [*_WORD.findall(text[span[1] : span[1] + REACH]), "", "", ""]
    return [f"-2 {left[-2]}", f"-1 {left[-1]}", f"+1 {right[0]}", f"+2 {right[1]}", f"+3 {right[2]}"]
