"""The numbers and clock times in a text, and whether its table has each. The generator has no part in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dnlg.metrics.numbers import MONTHS, canonical, in_figures
from dnlg.records import Record

_MONTH = "|".join(MONTHS)
# Number words that count nothing: "one way", "the cheapest one", and "first" or "second" outside a date.
_IDIOMS = re.compile(
    r"\bone[- ](?:way|of\b)"
    r"|\b(?:the|which|that|this|each|any|no|another|first|last|\w+est) one\b(?! (?:stop|hundred))"
    rf"|(?P<date>\b(?:(?:{_MONTH})(?: the)?|twenty|thirty)[- ](?:first|second)\b(?![- ]class)"
    rf"|\b(?:first|second) of (?:{_MONTH})\b)|\b(?:first|second)\b"
)
_FRACTIONS = {"three quarters": "0.75", "quarter": "0.25", "half": "0.5", "a tenth": "0.1"}
_FRACTION = re.compile(rf"\b(?:{'|'.join(_FRACTIONS)})\b")
_NUMBER = r"(?:(?<![\w.])-)?\d+(?:\.\d+)?"
_MENTION = re.compile(
    r"(?P<hour>\d\d??)(?:[:. ]?(?P<minute>[0-5]\d))? ?(?:o'clock ?)?(?P<half>[ap])\.?m\b"
    r"|(?P<bare_hour>\d\d??)(?::(?P<bare_minute>[0-5]\d)\b| o'clock)"
    rf"|\b(?:12 )?(?P<named>noon|midnight)\b|{_NUMBER}"
)
_DAY = 24 * 60


@dataclass(frozen=True)
class Mention:
    kind: str  # "number" or "name"
    words: str
    supported: bool


def without_idioms(text: str) -> str:
    return _IDIOMS.sub(lambda match: match["date"] or " ", text)


def check_numbers(record: Record, text: str) -> Iterator[Mention]:
    numbers, times = numbers_and_times(record)
    text = without_idioms(text.lower())
    text = in_figures(_FRACTION.sub(lambda match: _FRACTIONS[match[0]], text))
    for match in _MENTION.finditer(text):
        if match["named"]:
            supported = (_DAY // 2 if match["named"] == "noon" else 0) in times
        elif match["half"]:
            hour = int(match["hour"]) % 12 + 12 * (match["half"] == "p")
            supported = int(match["hour"]) <= 12 and 60 * hour + int(match["minute"] or 0) in times
        elif match["bare_hour"]:
            supported = _on_either_half(int(match["bare_hour"]), int(match["bare_minute"] or 0), times)
        else:
            supported = canonical(match[0]) in numbers or _is_bare_time(match, times)
        yield Mention("number", match[0], supported)


def numbers_and_times(record: Record) -> tuple[set[str], set[int]]:
    """The record's numbers, and its times in minutes after midnight."""
    numbers, times = set(), set()
    timed = {fact.group for fact in record.facts if fact.value.endswith("time")}  # as in a comparison
    for fact in record.facts:
        is_time = fact.field == "time" or fact.group in timed
        if is_time and (hours := re.fullmatch(r"(\d\d?)-(\d\d?)", fact.value)):
            times |= {60 * int(hour) % _DAY for hour in hours.groups()}
            continue  # an hour is no source for a temperature
        if is_time and (clock := re.match(r"\d{1,4}(?!\d)", fact.value)):
            hour, minute = divmod(int(clock[0]), 100)
            times.add((60 * hour + minute) % _DAY)
        numbers |= set(map(canonical, re.findall(_NUMBER, fact.value)))
    return numbers, times


def _on_either_half(hour: int, minute: int, times: set[int]) -> bool:
    hours = [hour] if hour > 12 else [hour % 12, hour % 12 + 12]
    return any((60 * each + minute) % _DAY in times for each in hours)


def _is_bare_time(match: re.Match[str], times: set[int]) -> bool:
    """As in "before 9" and "between 5 and 7pm", but not "between 6 and 9 mph"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_placed = re.search(r"\b(?:before|after|by|until|at) $", before) and not re.match(r" ?(?:%|mph)", after)
    if not re.fullmatch(r"\d{1,4}", match[0]):
        return False
    if not (
        is_placed or re.match(r" (?:(?:and|or|to) [\d:]+ ?(?:[ap]m|o'clock|in the)|in the|at night)", after)
    ):
        return False
    number = int(match[0])
    return _on_either_half(*(divmod(number, 100) if number >= 100 else (number, 0)), times)
