"""Numbers as texts write them: digits in any language; words, ordinals and clock times in English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

DIGITS, WORDS, ORDINAL, NTH, CLOCK, FRACTION = "digits", "words", "ordinal", "nth", "clock", "fraction"
DAY = 24 * 60

_NUMBER = r"(?:(?<![^\s(])[-−])?(?<![^\W_])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:[.,]\d+)?"
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_RANKS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PART = "(?:third|quarter|fourth|fifth|eighth|tenth)"
_VAGUE = (
    rf"(?<=\ba )half|half(?= an? | of )|{_PART}s|(?<=\ba )quarter|quarter(?= of an? )"
    rf"|(?<=\ba ){_PART}(?= of | and | to )|(?:dozen|hundred|thousand|[mb]illion)s?"
)
_HOURS = {"noon": DAY // 2, "midday": DAY // 2, "midnight": 0}


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    form: str
    number: float  # of a clock time, the minutes since midnight


class Numerals:
    """Digits, and the 24-hour clock."""

    pattern = re.compile(rf"(?P<clock>\b(?:[01]?\d|2[0-4]):[0-5]\d\b)|(?P<digits>{_NUMBER})")

    def find(self, text: str) -> Iterator[Numeral]:
        """The numerals of a text in lower case."""
        for found in self.pattern.finditer(text):
            form = str(found.lastgroup)
            yield Numeral(*found.span(), form, self._read(form, found.group()))

    def _read(self, form: str, text: str) -> float:
        if form == CLOCK:
            hours, minutes = text.split(":")
            return (60 * int(hours) + int(minutes)) % DAY
        return float(re.sub(r",(?=\d{3}(?!\d))", "", text).replace(",", ".").replace("−", "-"))

    def write(self, form: str, number: int, like: str = "") -> str | None:
        """A whole number in this form, if it has one. A clock time is laid out `like` another."""
        return f"{number // 60}:{number % 60:02}" if form == CLOCK else None


def _spelled(units: str, tens_ending: str) -> list[str]:
    small = units.split()
    return small + [
        f"{tens} {small[unit]}" if unit else tens[:-1] + tens_ending
        for tens in _TENS.split()
        for unit in range(10)
    ]


_NAMES = {WORDS: _spelled(_UNITS, "y"), ORDINAL: _spelled(_RANKS, "ieth")}
_BY_LENGTH = {form: sorted(names, key=len, reverse=True) for form, names in _NAMES.items()}


class EnglishNumerals(Numerals):
    pattern = re.compile(
        r"(?P<clock>\b(?:1[0-2]|0?[1-9])(?::?[0-5]\d)?(?: o'clock)? ?[ap](?:m\b|\.m\.)"
        r"|\b(?:12 (?:o'clock )?)?(?:noon|midday|midnight)\b|\b(?:[01]?\d|2[0-4]):[0-5]\d\b)"
        rf"|(?P<nth>\b\d+(?:st|nd|rd|th)\b)|(?P<digits>{_NUMBER})|\b(?P<fraction>{_VAGUE})\b"
        + "".join(
            rf"|\b(?P<{form}>{'|'.join(_BY_LENGTH[form]).replace(' ', '[ -]')})\b"
            for form in (ORDINAL, WORDS)
        )
    )

    def _read(self, form: str, text: str) -> float:
        if form in _NAMES:
            return _NAMES[form].index(text.replace("-", " "))
        if form == FRACTION:
            return 0.0
        if form == CLOCK and text.split()[-1] in _HOURS:
            return _HOURS[text.split()[-1]]
        if form == CLOCK and "m" in text:
            digits = re.sub(r"\D", "", text)
            hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
            return 60 * (hours % 12 + (12 if "p" in text else 0)) + minutes
        return super()._read(form, text[:-2] if form == NTH else text)

    def write(self, form: str, number: int, like: str = "") -> str | None:
        if form in _NAMES and 0 <= number < len(_NAMES[form]):
            return _NAMES[form][number].replace(" ", " " if " " in like else "-")
        if form in (NTH, ORDINAL) and number >= 0:
            ending = (
                "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
            )
            return f"{number}{ending}"
        if form != CLOCK or (like and "m" not in like.lower()):
            return super().write(form, number)
        hours, minutes = divmod(number, 60)
        colon = "" if re.match(r"\d{3}", like) else ":"
        half = ("p" if hours >= 12 else "a") + (".m." if "." in like else "m")
        space = " " if " " in like else ""
        time = f"{hours % 12 or 12}{f'{colon}{minutes:02}' if minutes else ''}{space}{half}"
        return time.upper() if like.isupper() else time


def numerals(code: str) -> Numerals:
    return EnglishNumerals() if code == "en" else Numerals()
