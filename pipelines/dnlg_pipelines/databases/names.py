"""Tables and columns: finding the one that a user means, and naming it in SQL."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from dnlg.formats.records.columns import find_column, fold

# Beside a table that texts were written to. It has each of them, which tells it from a person's.
LEDGER = "dnlg_written"

_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+|\d+")
_PART = r'"(?:[^"]|"")+"|[^."]+'
_QUALIFIED = re.compile(rf"(?:({_PART})\.)?({_PART})")


@dataclass(frozen=True)
class Table:
    schema: str  # none for the default one
    name: str
    is_default: bool = True  # whether its name alone finds it

    def __str__(self) -> str:
        return self.name if self.is_default else f"{self.schema}.{self.name}"

    @property
    def sql(self) -> str:
        return ".".join(map(quoted, filter(None, (self.schema, self.name))))


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    is_text: bool
    is_number: bool = False
    is_list: bool = False
    most_chars: int | None = None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"


def parse_table(written: str) -> Table:
    """`name` or `schema.name`, either of which may be in quotes."""
    found = _QUALIFIED.fullmatch(written)
    if not found:
        return Table("", written)
    schema, name = (
        part[1:-1].replace('""', '"') if part.startswith('"') else part for part in found.groups("")
    )
    return Table(schema, name, not schema)


def find_table(tables: Sequence[Table], written: str) -> Table | None:
    """As it is spelled, or else in other capitals."""
    for spell in str, str.casefold:
        for wanted in Table("", written), parse_table(written):
            for table in tables:
                placed = spell(table.schema) == spell(wanted.schema) if wanted.schema else table.is_default
                if placed and spell(table.name) == spell(wanted.name):
                    return table
    return None


def mistyped(name: str, known: Iterable[str]) -> str | None:
    """The name of which it may be a slip. One with a word more, or another word, is meant to be new."""

    def likeness(other: str) -> float:
        mine, theirs = ([word.casefold() for word in _WORD.findall(each)] for each in (name, other))
        if len(mine) != len(theirs) or not mine:
            return float(fold(name) == fold(other))
        return min(SequenceMatcher(None, *pair).ratio() for pair in zip(mine, theirs, strict=True))

    return max((each for each in known if likeness(each) >= 0.75), key=likeness, default=None)


def ledger_of(table: Table, tables: Sequence[Table]) -> Table | None:
    return next((each for each in tables if (each.schema, each.name) == (table.schema, LEDGER)), None)


def column_named(columns: Sequence[Column], name: str) -> Column | None:
    """As it is spelled, or else as an input's columns are matched."""
    named = {column.name: column for column in columns}
    return named.get(name) or named.get(find_column(named, name) or "")
