"""Tokens are strings that keep their leading space, so joining them restores the text.

Two kinds stand for facts: a slot, ` ⟦label⟧`, where a value is copied, and a mark, `⟪label⟫`, which prints
nothing and shows where a fact is worded. The tokeniser splits these brackets off, so no text can forge one.
"""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from dnlg.languages import Language

Tokens = tuple[str, ...]

STOPS = frozenset(".!?")
_ENDING = re.compile(r"-[^\W\d_]+")


def tokenise(text: str, language: Language) -> list[str]:
    return _pattern(language.clitics).findall(text)


@cache
def _pattern(clitics: str) -> re.Pattern[str]:
    return re.compile(rf" ?(?:{clitics}|\d+(?:[.,]\d+)+\w*|-?[^\W\d_]\w*(?:-\w+)*|\w+(?:-\w+)*|\S)")


def slot(label: str, space: str = " ") -> str:
    return f"{space}⟦{label}⟧"


def mark(label: str) -> str:
    return f"⟪{label}⟫"


def is_slot(token: str) -> bool:
    return token[-1] == "⟧" and len(token) > 2


def is_mark(token: str) -> bool:
    return token[-1] == "⟫" and len(token) > 2


def label_of(token: str) -> str:
    """The label of a slot or a mark; empty for any other token."""
    return token.lstrip(" ")[1:-1] if token[-1] in "⟧⟫" else ""


def labels_in(tokens: Iterable[str]) -> list[str]:
    return [label for token in tokens if (label := label_of(token))]


def is_ending(token: str, previous: str) -> bool:
    """Whether the token continues the word before it: `-inch`, a split-off ` -s`, or `ly` after a slot."""
    return bool(_ENDING.fullmatch(token.lstrip(" "))) or (is_slot(previous) and token[0].isalpha())


def word_of(token: str) -> str:
    """The token as counts know it: no space, and no capitals outside a label."""
    return token.lstrip(" ") if token[-1] == "⟧" else token.lstrip(" ").lower()


def shown(tokens: Iterable[str]) -> str:
    """The tokens as a person reads them, with `[field]` for a slot."""
    text = "".join(token for token in tokens if not is_mark(token)).strip()
    return re.sub(r"⟦([^~⟧]*)[^⟧]*⟧", lambda found: f"[{unquote(found.group(1))}]", text)


def words_of(tokens: Iterable[str]) -> Tokens:
    return tuple(word_of(token) for token in tokens if not is_mark(token))
