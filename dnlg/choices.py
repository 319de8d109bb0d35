"""What a model is asked for each record or tree."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import date
from numbers import Integral
from os import PathLike
from typing import Any, Literal, TypedDict

from dnlg.errors import DnlgError, RowError, UsageError
from dnlg.wording.entries import Wording


class Options(TypedDict, total=False):
    """The keyword arguments of the Python API. Each is the flag of `dnlg generate` with the same name."""

    beam: int | None
    require: Collection[str]
    explain: bool
    baseline: bool
    ban: Collection[str]
    vary: bool
    as_of: str | date | None
    wording: str | PathLike[str] | None
    approved_only: bool
    max_chars: int | None


class TableOptions(Options, total=False):
    """Those of `generate_table`, which also say how the columns are read."""

    keep: Collection[str]
    ignore: Collection[str]
    id_column: str | None
    text_column: str | None
    dates: Literal["dmy", "mdy", "as-written"] | None
    decimal: Literal["point", "comma", "as-written"] | None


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
    wording: Wording | None = None
    approved_only: bool = False
    max_chars: int | None = None
    listing: bool = False  # each text tells which phrases it is made from

    @staticmethod
    def of(top: int, options: Mapping[str, Any], trees: bool | None = None) -> "Choices":
        """From a program's arguments, and checked if it is known whether the model is one of trees."""
        check_known(options, Options.__annotations__)
        read: dict[str, Any] = {key: as_names(options[key]) for key in ("require", "ban") if key in options}
        if options.get("wording") is not None:
            from dnlg.wording.reading import read_wording  # `import dnlg` must stay quick

            read["wording"] = read_wording(options["wording"])
        choices = Choices(top, **{**options, **read, "as_of": as_day(options.get("as_of"))})
        if trees is not None:
            choices.check(trees)
        return choices

    def check(self, trees: bool) -> None:
        numbers = self.top, *(number for number in (self.beam, self.max_chars) if number is not None)
        if not all(isinstance(number, Integral) and number > 0 for number in numbers):
            raise UsageError("`top`, `beam` and `max_chars` must be whole numbers from 1.")
        of_records = ("require", "vary", "as_of", "wording", "approved_only", "max_chars")
        refuse({name: getattr(self, name) for name in (of_records if trees else ("baseline",))}, trees)
        self.check_approval()

    def check_approval(self) -> None:
        if self.approved_only and not self.wording:
            raise UsageError("`approved_only` needs the file that has the approvals. Give `wording` too.")

    @property
    def asked_for(self) -> list[str]:
        """The fields that shape a text, whatever the corpus did with them."""
        return [*self.require, *(name for name, _, _ in (self.wording.names() if self.wording else ()))]

    def described(self) -> dict[str, Any]:
        """As an output's manifest has them."""
        own = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "listing"}
        return own | {"wording": self.wording and self.wording.digest}


def only_choices(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in Options.__annotations__}


def as_arguments(message: str, names: Collection[str]) -> str:
    """The message with `--text-column` as `text_column`, for those flags that a function takes."""

    def argument(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        return f"`{name}`" if name in names else flag[0]

    return re.sub(r"(?<![^\s(])--([a-z][a-z-]*)", argument, message)


@contextmanager
def naming_arguments(names: Collection[str]) -> Iterator[None]:
    """Errors speak of a function's arguments, and of the input `table` as the table."""
    try:
        yield
    except DnlgError as error:
        message = re.sub(r"^table\b", "The table", as_arguments(str(error), names))
        message = re.sub(r"\b(of|in|at|but) table\b(?!:\d)", r"\1 the table", message)
        error.args = (*error.args[:-1], message)
        if isinstance(error, RowError):
            error.message = message
        raise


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
    if given is None:
        return ()
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(map(str, given)))
