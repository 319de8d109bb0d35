"""What a model is asked for each record or tree."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from typing import Any, TypedDict

from dnlg.errors import UsageError


class Options(TypedDict, total=False):
    """The keyword arguments of the Python API. Each is the flag of `dnlg generate` with the same name."""

    beam: int | None
    require: Collection[str]
    explain: bool
    baseline: bool
    ban: Collection[str]
    vary: bool
    as_of: str | date | None


@dataclass(frozen=True)
class Choices:
    top: int = 1
    beam: int | None = None
    require: tuple[str, ...] = ()
    explain: bool = False
    baseline: bool = False  # for deep trees: the paper's rules in place of the cascade
    ban: tuple[str, ...] = ()
    vary: bool = False
    as_of: str | None = None  # an ISO date, against which dates are past or still to come

    @staticmethod
    def of(top: int, options: Mapping[str, Any], trees: bool) -> "Choices":
        """From a program's arguments, for a model of trees or of records."""
        check_known(options, Options.__annotations__)
        lists = {key: as_names(options[key]) for key in ("require", "ban") if key in options}
        choices = Choices(top, **{**options, **lists, "as_of": as_day(options.get("as_of"))})
        choices.check(trees)
        return choices

    def check(self, trees: bool) -> None:
        numbers = self.top, 1 if self.beam is None else self.beam
        if not all(isinstance(number, Integral) and number > 0 for number in numbers):
            raise UsageError("`top` and `beam` must be whole numbers from 1.")
        of_records = {"require": self.require, "vary": self.vary, "as_of": self.as_of}
        refuse(of_records if trees else {"baseline": self.baseline}, trees)


def check_known(options: Collection[str], known: Collection[str]) -> None:
    for name in options:
        if name not in known:
            raise UsageError(f"There is no option `{name}`. Choose from {', '.join(known)}.")


def refuse(options: Mapping[str, object], trees: bool) -> None:
    """An option that did nothing would mislead."""
    for name, value in options.items():
        if value:
            learned = "trees" if trees else "records"
            raise UsageError(f"`{name}` does not apply to a model that learned from {learned}. Leave it out.")


def as_day(given: str | date | None) -> str | None:
    """`today` is settled here, once, so that every worker and the manifest have the same day."""
    if given is None:
        return None
    given = date.today() if given == "today" else given
    try:
        return date.fromisoformat(given.isoformat()[:10] if isinstance(given, date) else given).isoformat()
    except (ValueError, TypeError):
        raise UsageError(f"`as_of` is {given!r}. Give a date such as 2026-03-05, or today.") from None


def as_names(given: Collection[str] | None) -> tuple[str, ...]:
    """One string is one name, and not its letters."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given or ()))
