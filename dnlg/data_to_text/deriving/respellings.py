"""Cells that texts write otherwise: `Home > Lamps` as `Lamps`, `in_stock` as `in stock`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import capwords

from dnlg.data_to_text.deriving.formulas import amount
from dnlg.data_to_text.mr.names import name_words
from dnlg.formats.records.columnar import BETWEEN, values_in
from dnlg.languages import Language

LAST_STEP, SURNAME, NUMBER_ALONE = "last step", "surname", "number alone"
STEPS = re.compile(r"\s*(?:[>›»→/]|::)\s*")
NAME_WORDS = 4  # more are seldom a person's name

_SUFFIX = re.compile(r",? (?:[JS]r\.?|I{2,3}|IV)$")
_PAIRS = re.compile(r"(?:^|[,;|&]\s*)([^\W\d][\w -]*?)\s*=\s*")


def _last_step(value: str) -> str:
    """Of each path, where a cell lists several."""
    if "://" in value and not re.search(r"/[A-Z]\w+$", value):  # an address, and no term of a vocabulary
        return value
    paths = re.split(r"(?<!\\)(, |; ?|\|)", value)
    paths = paths if all(map(STEPS.search, paths[::2])) else [value]
    return "".join(STEPS.split(path)[-1] or path for path in paths)


def surname(value: str) -> str:
    """With its particles: `van Gogh`."""
    words = _SUFFIX.sub("", value).split()
    if (
        not (2 <= len(words) <= NAME_WORDS and words[0][0].isupper() and words[-1][0].isupper())
        or "," in value[: -len(", Jr.")]
    ):
        return value
    return " ".join(words[next((at for at, word in enumerate(words) if word.islower()), -1) :])


def _code_in_words(value: str) -> str:
    is_code = re.fullmatch(r"[^\W_]+(?:[_-][^\W_]+)+|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+", value)
    return " ".join(name_words(value)).lower() if is_code or value.isupper() else value


WAYS: dict[str, Callable[[str], str]] = {
    LAST_STEP: _last_step,
    SURNAME: surname,
    "name turned round": lambda value: re.sub(r"^([^,\d]+), ([^,\d]+)$", r"\2 \1", value),
    "code in words": _code_in_words,
    "capitals as a name": lambda value: capwords(value) if value.isupper() else value,
}


@dataclass(frozen=True)
class Respelling:
    field: str
    way: str
    unit: str = ""  # the one that `NUMBER_ALONE` drops; a value with another keeps it

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.field,)

    names = sources

    def derive(self, cells: Sequence[str], language: Language) -> dict[str, str]:
        values = (v if v.lower() in language.no_value else self.respell(v) for v in values_in(cells[0]))
        return {self.field: BETWEEN.join(values)}

    def respell(self, value: str) -> str:
        if self.way != NUMBER_ALONE:
            return WAYS[self.way](value) or value
        number, unit = amount(value)
        return f"{number:f}" if number is not None and unit == self.unit else value


@dataclass(frozen=True)
class Unpacking:
    """A cell of `key=value` pairs gives way to a field for each key."""

    field: str
    keys: tuple[tuple[str, str], ...]  # each key, with its field

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.field,)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.field, *(name for _, name in self.keys))

    def derive(self, cells: Sequence[str], language: Language) -> dict[str, str]:
        if not (pairs := pairs_in(cells[0])):
            return {}
        return {self.field: "", **{name: pairs[key] for key, name in self.keys if key in pairs}}


def pairs_in(cell: str) -> dict[str, str]:
    """By key, in lower case. Empty unless the cell holds nothing else."""
    before, *parts = _PAIRS.split(cell.replace(BETWEEN, ";"))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {} if before else {key.lower(): value.strip().strip('"').strip() for key, value in pairs}


@dataclass(frozen=True)
class Trimming:
    """A title that strings other cells together. What is left of it tells what kind of thing it is."""

    field: str
    cut: tuple[str, ...]  # the fields whose values open it, in order
    inside: tuple[str, ...]  # those whose values the rest often holds, and then says
    kind: str  # the field that it gives

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.field, *self.cut, *self.inside)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.kind, *self.inside)

    def derive(self, cells: Sequence[str], language: Language) -> dict[str, str]:
        rest = trimmed(cells[0], cells[1 : 1 + len(self.cut)])
        others = zip(self.inside, cells[1 + len(self.cut) :], strict=True)
        return {self.kind: rest, **{name: "" for name, cell in others if holds(rest, cell)}} if rest else {}


def trimmed(title: str, openings: Sequence[str]) -> str:
    rest = " ".join(title.split())
    for opening in filter(None, openings):
        rest = rest[len(opening) + 1 :] if rest.lower().startswith(f"{opening.lower()} ") else rest
    return rest


def holds(title: str, value: str) -> bool:
    return bool(value and re.search(rf"(?<!\w){re.escape(value.lower())}(?!\w)", title.lower()))
