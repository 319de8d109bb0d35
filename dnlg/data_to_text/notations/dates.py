"""Dates as a language writes them. A style is a CLDR pattern, in which `o` is the day as an ordinal."""

import re
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache

from dnlg.languages import Language

# A timestamp is read as its day, for a corpus whose texts give only that.
_ISO = re.compile(r"(?i)\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[-+]\d\d(?::?\d\d)?)?)?")
_SPELLED = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|er|\.)? )?([^\W\d]+)\.? (?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{4})"
)
_NAMED = ("d M y", "M d, y", "o M y", "M o, y", "M d y", "d M, y", "o 'of' M y", "EEEE d M y", "EEEE, M d, y")
_SHORTER = ("MMMM y", "MMM y", "d MMMM", "MMMM d", "y")  # these say less, and nothing false
_DIGITS = ("dd/MM/y", "MM/dd/y", "d/M/y", "M/d/y", "dd.MM.y", "d.M.y", "dd-MM-y", "y/MM/dd", "dd/MM/yy")


def suits(value: str) -> bool:
    return bool(_ISO.fullmatch(value) or _SPELLED.fullmatch(value))


def read(value: str, language: Language) -> date | None:
    """An ISO date, or one that names its month. Any other order of digits is ambiguous."""
    with suppress(ValueError, KeyError):  # such as 31 February
        if _ISO.fullmatch(value):
            return date.fromisoformat(value[:10])
        if (found := _SPELLED.fullmatch(value)) and bool(found[1]) != bool(found[3]):
            return date(int(found[4]), _months(language)[found[2].lower()], int(found[1] or found[3]))
    return None


def says_less(notation: str) -> bool:
    return notation.removeprefix("date ") in _SHORTER


@cache
def _months(language: Language) -> dict[str, int]:
    from babel.dates import get_month_names

    names = (get_month_names(width, locale=language.locale) for width in ("wide", "abbreviated"))
    return {name.lower().rstrip("."): number for each in names for number, name in each.items()}


@cache
def styles(language: Language) -> list[str]:
    from babel.dates import get_date_format  # slow to import, and few corpora have dates

    named = [pattern.replace("M", month) for month in ("MMMM", "MMM") for pattern in _NAMED]
    own = [get_date_format(width, language.locale).pattern for width in ("long", "medium")]
    return list(dict.fromkeys([*named, *(" ".join(pattern.split()) for pattern in own), *_DIGITS, *_SHORTER]))


@lru_cache(maxsize=1 << 16)
def write(value: str, style: str, language: Language) -> str | None:
    from babel.dates import format_date

    if not (day := read(value, language)):
        return None
    written = format_date(day, re.sub(r"\bo\b", f"'{language.day(day.day)}'", style), language.locale)
    return written.lower() if value.islower() else written
