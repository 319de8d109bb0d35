"""What a generator returns for one record or tree."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["learned", "composed", "fallback"]


@dataclass(frozen=True)
class Span:
    """Where `text[start:end]` came from."""

    start: int
    end: int
    origin: Literal["value", "learned", "fallback", "user"]
    field: str = ""  # the field whose value was copied, or which plain wording names
    fragment: str = ""  # the id of the learned fragment, or of the wording file's entry, that it belongs to
    rows: tuple[str, ...] = ()  # the ids of a few training rows that show that fragment
    support: str = ""  # why a record's text may have these words: `value`, `wording: price`, `grammar`, ...


@dataclass(frozen=True)
class Branch:
    """A fragment's place in the tree from which a text was assembled."""

    fragment: str  # its id; empty for plain wording
    words: str  # with `[field]` for a value, and `…` where another branch hangs
    parent: int = -1  # a position in the tree, or -1 for a sentence's root
    relation: str = ""  # to the parent


class Use(NamedTuple):
    """A phrase in a text, as a wording file lists it."""

    id: str
    say: str
    condition: str
    example: str = ""


@dataclass(frozen=True)
class Text:
    """The best text for a record, and the next best."""

    text: str
    alternatives: tuple[str, ...]
    score: float
    status: Status
    omitted: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    tokens: tuple[str, ...] = ()  # of a tree: the inflected words, with punctuation
    conll: str = ""  # of a tree: the ordered surface tree
    tree: tuple[Branch, ...] = ()  # of a record, with `explain`: parents come before their children
    awkward: bool = field(default=False, repr=False, compare=False)  # its values suit its wording badly
    uses: tuple[Use, ...] = field(default=(), repr=False, compare=False)  # with `Choices.listing`

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from dnlg.output.notebooks import text_html

        return text_html(self)
