"""What a written date may mean, with the day first and with the month first."""

import datetime
import re
from functools import cache

DMY, MDY = "dmy", "mdy"

_LANGUAGES = ("en", "en_GB", "fr", "de", "es", "it", "pt", "nl")
_MIDNIGHT = re.compile(r"[T ](?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)$")
# `2024.1.2` is more often a version.
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/年]|\.(?=\d\d\.\d\d))(\d\d?)[-/.月](\d\d?)日?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(?P<year>\d{4}|\d\d)")
_WEEKDAY = r"(?:(?P<weekday>[^\W\d_][\w-]+)\.?,? )??"
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?", r"(?P<month>[^\W\d_]{3,10})\.?"
_GAP, _YEAR = r"(?:,? (?:de |of )?|[-/])", r"(?P<year>\d{4}|\d\d)"
_NAMED = [re.compile(_WEEKDAY + _GAP.join((*order, _YEAR))) for order in ((_DAY, _MONTH), (_MONTH, _DAY))]


def date_readings(value: str, short_years: bool = False) -> dict[str, str]:
    """By order, the ISO date. A year of two digits has no century, so it counts only with `short_years`."""
    if not 6 <= len(value) <= 50 or not (value[-1].isdigit() or value[-1] in "ZM日"):
        return {}
    value = _MIDNIGHT.sub("", " ".join(value.split()))
    if found := _YEAR_FIRST.fullmatch(value):
        return _valid(found[1], dict.fromkeys((DMY, MDY), (found[2], found[3])))
    found = _YEAR_LAST.fullmatch(value) or _NAMED[0].fullmatch(value) or _NAMED[1].fullmatch(value)
    if not found or (len(found["year"]) == 2 and not short_years):
        return {}
    if found.re is _YEAR_LAST:
        return _valid(found["year"], {DMY: (found[3], found[1]), MDY: (found[1], found[3])})
    months, weekdays = _names()
    month = months.get(found["month"].casefold())
    if not month or (found["weekday"] and found["weekday"].casefold() not in weekdays):
        return {}
    return _valid(found["year"], dict.fromkeys((DMY, MDY), (str(month), found["day"])))


def _valid(year: str, months_and_days: dict[str, tuple[str, str]]) -> dict[str, str]:
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 69 else 1900)  # POSIX's century
    readings = {}
    for order, (month, day) in months_and_days.items():
        try:
            readings[order] = datetime.date(full, int(month), int(day)).isoformat()
        except ValueError:
            continue
    return readings if 1000 <= full < 3000 else {}


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    """The months' numbers, and the days of the week."""
    from babel.dates import get_day_names, get_month_names

    months, weekdays = dict[str, int](), set()
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                months.setdefault(name.rstrip(".").casefold(), number)
            weekdays |= {
                name.rstrip(".").casefold() for name in get_day_names(width, locale=language).values()
            }
    return months, weekdays
