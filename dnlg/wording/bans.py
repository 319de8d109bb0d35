"""Phrases that no text may hold. They match whole words, in any letter case and spacing."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa

from dnlg.errors import RowError
from dnlg.formats.records.columnar import Mask, matches

SPARE_TEXTS = 50  # further texts to look among, where phrases are banned


def is_banned(text: str, phrases: Collection[str]) -> bool:
    return bool(phrases) and bool(_pattern(tuple(phrases)).search(text.casefold()))


def are_banned(texts: pa.Array, phrases: Collection[str]) -> Mask:
    found = matches(texts, _suspect_pattern(phrases)) if phrases else np.zeros(len(texts), np.bool_)
    found[found] = [is_banned(text, phrases) for text in texts.filter(found).to_pylist()]
    return found


def _suspect_pattern(phrases: Collection[str]) -> str:
    """For Arrow: it matches every text that `is_banned`, and few others."""
    spelled = (r"\W+".join(map(re.escape, phrase.casefold().split())) for phrase in phrases if phrase.strip())
    return f"(?i){'|'.join((*spelled, f'[{_folding_apart()}]'))}"


@cache
def _folding_apart() -> str:
    """The letters that fold to several, such as `ß`, which Arrow's patterns cannot follow."""
    return "".join(letter for letter in map(chr, range(1 << 16)) if len(letter.casefold()) > 1)


def all_banned() -> RowError:
    return RowError(
        "banned", "Every text found for this row holds a banned phrase. Ban less, or train on more wordings."
    )


@lru_cache(maxsize=8)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    spelled = [r"\s+".join(map(re.escape, phrase.casefold().split())) for phrase in phrases if phrase.strip()]
    # A word's edge is needed only where the phrase itself has a letter, so "!" can be banned too.
    edge = r"(?:(?<!\w)|(?!\w))"
    return re.compile(f"{edge}(?:{'|'.join(spelled) or '(?!)'}){edge}")
