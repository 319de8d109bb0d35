"""What a model is asked for each record or tree."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Choices:
    top: int = 1
    beam: int | None = None
    require: tuple[str, ...] = ()
    explain: bool = False
    baseline: bool = False  # for deep trees: the paper's rules in place of the cascade
    ban: tuple[str, ...] = ()
    vary: bool = False

    @staticmethod
    def of(top: int, options: Mapping[str, Any], trees: bool) -> "Choices":
        """From a program's arguments, for a model of trees or of records."""
        check_known(options, Options.__annotations__)
        lists = {key: as_names(options[key]) for key in ("require", "ban") if key in options}
        choices = Choices(top, **{**options, **lists})
        choices.check(trees)
        return choices

    def check(self, trees: bool) -> None:
        numbers = self.top, 1 if self.beam is None else self.beam
        if not all(isinstance(number, Integral) and number > 0 for number in numbers):
            raise UsageError("`top` and `beam` must be whole numbers from 1.")
        refuse({"require": self.require, "vary": self.vary} if trees else {"baseline": self.baseline}, trees)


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


def as_names(given: Collection[str] | None) -> tuple[str, ...]:
    """One string is one name, and not its letters."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given or ()))
