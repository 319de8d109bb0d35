"""Tokens are strings that keep their leading space, so joining them restores the text.

Two kinds stand for facts: a slot, ` ⟦label⟧`, where a value is copied, and a mark, `⟪label⟫`, which prints
nothing and shows where a fact is worded. A token that ends in `⟬...⟭` tells how to inflect: see
`inflection/tags.py`. The tokeniser splits these brackets off, so no text can forge one.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby, pairwise
from operator import eq, itemgetter
from urllib.parse import unquote

from dnlg.languages import Language
from dnlg.wording.entries import parts_of

Tokens = tuple[str, ...]

STOPS = frozenset(".!?")
_PAIRED = (("(", ")"), ("[", "]"), ("{", "}"), ("“", "”"))
_PAUSES = frozenset(",;:")
_BRACKETS = frozenset('()[]{}“”"')
_TOKENS_KEPT = 1 << 17  # a look-up in a cache is quicker than any call
_ENDING = re.compile(r"-[^\W\d_]+")


def tokenise(text: str, language: Language) -> list[str]:
    return _pattern(language.clitics).findall(text)


@cache
def _pattern(clitics: str) -> re.Pattern[str]:
    return re.compile(rf" ?(?:{clitics}|\d+(?:[.,]\d+)+\w*|-?[^\W\d_]\w*(?:-\w+)*|\w+(?:-\w+)*|\S)")


@lru_cache(maxsize=1 << 12)
def tokens_of(say: str, language: Language) -> Tokens:
    """With names in their slots. A stop that ends no sentence, as in `e.g.`, stays in its word."""
    split: list[str] = []
    space = " "
    for name, parts in groupby(parts_of(say), itemgetter(1)):
        words = "".join(words for words, _ in parts)
        split += [slot(name, space)] if name else tokenise(words if split else f" {words}", language)
        space = " " * words.endswith(" ")
    tokens: list[str] = []
    for token, after in zip(split, (*split[1:], " A"), strict=False):
        ends = after[0] == " " and not after[1].islower()
        is_inner = token in STOPS and not ends
        continues = token[0] != " " and bool(tokens) and len(tokens[-1]) > 1 and tokens[-1][-1] in STOPS
        if tokens and not is_slot(token) and not is_slot(tokens[-1]) and (is_inner or continues):
            tokens[-1] += token
        else:
            tokens.append(token)
    return tuple(tokens)


def slot(label: str, space: str = " ") -> str:
    return f"{space}⟦{label}⟧"


def mark(label: str) -> str:
    return f"⟪{label}⟫"


@lru_cache(_TOKENS_KEPT)
def is_slot(token: str) -> bool:
    return token[-1] == "⟧" and len(token) > 2


def is_mark(token: str) -> bool:
    return token[-1] == "⟫" and len(token) > 2


def is_tagged(token: str) -> bool:
    return token[-1:] == "⟭" and "⟬" in token


def untagged(token: str) -> str:
    """As a reader sees it. A tag that stands alone leaves nothing."""
    return token.partition("⟬")[0].rstrip(" ") if is_tagged(token) else token


@lru_cache(_TOKENS_KEPT)
def label_of(token: str) -> str:
    """The label of a slot or a mark; empty for any other token."""
    return token.lstrip(" ")[1:-1] if token[-1] in "⟧⟫" else ""


def field_of(label: str) -> str:
    return unquote(re.split(r"[@#=~[]", label)[0])


def labels_in(tokens: Iterable[str]) -> list[str]:
    return list(filter(None, map(label_of, tokens)))


def is_ending(token: str, previous: str) -> bool:
    """Whether the token continues the word before it: `-inch`, a split-off ` -s`, or `ly` after a slot."""
    return bool(_ENDING.fullmatch(token.lstrip(" "))) or (is_slot(previous) and token[0].isalpha())


@lru_cache(_TOKENS_KEPT)
def word_of(token: str) -> str:
    """The token as counts know it: no space, and no capitals outside a label."""
    return token.lstrip(" ") if token[-1] in "⟧⟫" else token.lstrip(" ").lower()


def shown(tokens: Iterable[str]) -> str:
    """The tokens as a person reads them, with `[field]` for a slot."""
    text = "".join(untagged(token) for token in tokens if not is_mark(token)).strip()
    return re.sub(r"⟦([^~⟧]*)[^⟧]*⟧", lambda found: f"[{field_of(found.group(1))}]", text)


def words_of(tokens: Iterable[str]) -> Tokens:
    return tuple(filter(None, map(_printed_word, tokens)))


def sentences_of(words: Tokens) -> list[Tokens]:
    """Each with its stop."""
    ends = [end for end, word in enumerate(words[:-1], 1) if word in STOPS]
    return [words[start:end] for start, end in pairwise([0, *ends, None])]


@lru_cache(_TOKENS_KEPT)
def _printed_word(token: str) -> str:
    return "" if is_mark(token) else word_of(token)


def is_currency(word: str) -> bool:
    return len(word) == 1 and unicodedata.category(word) == "Sc"


def is_well_formed(words: Tokens) -> bool:
    if any(map(eq, words, words[1:])):
        return False
    if not _PAUSES.isdisjoint(words) and any(
        after in STOPS or after in _PAUSES for word, after in pairwise(words) if word in _PAUSES
    ):
        return False
    return _BRACKETS.isdisjoint(words) or (
        words.count('"') % 2 == 0 and all(words.count(left) == words.count(right) for left, right in _PAIRED)
    )
