"""What a wording file says."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from dnlg.errors import UsageError
from dnlg.languages.inflection import Lexeme

YES, NO, APPROVED = "yes", "no", "approved"  # an entry's `use`
GAP = "…"  # where other phrases stand among a listed one's words
SUBJECT = "subject"  # a slot for whatever the text is about

_PART = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]|[^{}]+")

Stretch = tuple[int, int]  # of the file's text


@dataclass(frozen=True)
class Expression:
    """SQL over one row."""

    sql: str
    columns: tuple[str, ...]
    textual: tuple[str, ...] = ()  # those that it compares with words
    line: int = field(default=0, compare=False, repr=False)


@dataclass(frozen=True)
class Entry:
    id: str
    say: str  # empty if a listed phrase is only named
    use: str = YES
    listed: bool = False  # it is one of the model's phrases, and not the user's own
    when: Expression | None = None
    always: bool = False
    line: int = field(default=0, compare=False, repr=False)
    places: dict[str, Stretch] = field(default_factory=dict, compare=False, repr=False)  # of its keys' values

    @cached_property
    def slots(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for _, name in parts_of(self.say) if name))

    def rewrites(self, listed: str) -> bool:
        """Whether the user has changed the `say` from this one."""
        return bool(self.say) and _letters(self.say) != _letters(listed)

    def approves(self, listed: str) -> bool:
        return self.use == APPROVED or (self.use == YES and self.rewrites(listed))


@dataclass(frozen=True)
class Wording:
    """Two files that differ only in their comments and counts are equal."""

    digest: str
    name: str = field(default="", compare=False, repr=False)
    text: str = field(default="", compare=False, repr=False)
    derive: dict[str, Expression] = field(default_factory=dict, compare=False, repr=False)
    entries: tuple[Entry, ...] = field(default=(), compare=False, repr=False)
    lexicon: dict[str, Lexeme] = field(default_factory=dict, compare=False, repr=False)  # by lower-case value

    @cached_property
    def listed(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries if entry.listed}

    @cached_property
    def banned(self) -> frozenset[str]:
        return frozenset(id for id, entry in self.listed.items() if entry.use == NO)

    @cached_property
    def own(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if not entry.listed and entry.use != NO)

    @cached_property
    def conditions(self) -> tuple[Expression, ...]:
        return tuple(dict.fromkeys(entry.when for entry in self.entries if entry.when and entry.use != NO))

    def unmet(self, met: Collection[Expression]) -> frozenset[str]:
        """The ids of the listed phrases whose `when` is not among these."""
        return frozenset(id for id, entry in self.listed.items() if entry.when and entry.when not in met)

    def names(self) -> Iterator[tuple[str, int, bool]]:
        """Each field that the file reads, with its line, and whether a listed phrase has it as a slot."""
        for expression in (*self.derive.values(), *self.conditions):
            yield from ((name, expression.line, False) for name in expression.columns)
        for entry in (entry for entry in self.entries if entry.use != NO):
            fields = (field_in(slot) for slot in entry.slots)
            yield from ((name, entry.line, entry.listed) for name in fields if name != SUBJECT)

    def mistake(self, line: int, problem: str) -> UsageError:
        return UsageError(f"{self.name}, line {line}: {problem}")


NO_WORDING = Wording("")


def parts_of(say: str) -> Iterator[tuple[str, str]]:
    """Words and slots in turn, as (words, "") and ("", name). Raises ValueError for a stray brace."""
    for part in _PART.finditer(say):
        if part[1] and part[1].strip():
            yield "", part[1].strip()
        elif part[0] in ("{{", "}}"):
            yield part[0][0], ""
        elif part[0][0] in "{}":
            raise ValueError(part[0])
        else:
            yield part[0], ""


@lru_cache(maxsize=1 << 14)
def _letters(say: str) -> str:
    """Fragments of one id may be spaced otherwise, and may open a sentence or not."""
    say = say.strip(f"{GAP} ")
    return "".join((say[:1].lower() + say[1:]).removesuffix(".").split())


def field_in(slot: str) -> str:
    return slot.removesuffix(place_in(slot)) or slot


def place_in(slot: str) -> str:
    """The end of `cast#2`, a field's second value, or of `price@2`, that of a second item."""
    return re.findall(r"(?:@\d+)?(?:#\d+)?$", slot)[0]
