"""ISO dates as a language writes them. A style is a CLDR pattern, in which `o` is the day as an ordinal."""

import re
from datetime import date
from functools import cache, lru_cache

from dnlg.languages import Language

_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_NAMED = ("d M y", "M d, y", "o M y", "M o, y", "M d y", "d M, y", "o 'of' M y", "EEEE d M y", "EEEE, M d, y")
_SHORTER = ("MMMM y", "MMM y", "d MMMM", "MMMM d", "y")  # these say less, and nothing false
_DIGITS = ("dd/MM/y", "MM/dd/y", "d/M/y", "M/d/y", "dd.MM.y", "d.M.y", "dd-MM-y", "y/MM/dd", "dd/MM/yy")


def suits(value: str) -> bool:
    return bool(_ISO.fullmatch(value))


@cache
def styles(language: Language) -> list[str]:
    from babel.dates import get_date_format  # slow to import, and few corpora have dates

    named = [pattern.replace("M", month) for month in ("MMMM", "MMM") for pattern in _NAMED]
    own = [get_date_format(width, language.locale).pattern for width in ("long", "medium")]
    return list(dict.fromkeys([*named, *(" ".join(pattern.split()) for pattern in own), *_DIGITS, *_SHORTER]))


@lru_cache(maxsize=1 << 16)
def write(value: str, style: str, language: Language) -> str | None:
    from babel.dates import format_date

    try:
        day = date.fromisoformat(value) if suits(value) else None
    except ValueError:  # such as 31 February
        return None
    if not day:
        return None
    return format_date(day, re.sub(r"\bo\b", f"'{language.day(day.day)}'", style), language.locale)
