"""Adds and drops the words beside a value: its article, and a word or a sign that it has itself."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from dnlg.data_to_text.realisation.agree import Piece
from dnlg.data_to_text.support.kinds import GRAMMAR, Support
from dnlg.data_to_text.tokens import STOPS, is_currency
from dnlg.languages import Language

_WORD = re.compile(r"\w+")


def with_own_articles(pieces: list[Piece], language: Language) -> list[Piece]:
    """`in the Netherlands`, `in Italy` and `has long sleeves`, whichever the wording was learned from."""
    kept: list[Piece] = []
    for piece, after in zip(pieces, (*pieces[1:], None), strict=True):
        is_whole = not after or (not after.label and language.ends_phrase(after.text))
        if piece.label and piece.space and is_whole:
            words = [".", ".", *("" if each.label else each.text for each in kept[-2:])]
            had = words[-1] == language.article
            is_free = words[-1 - had] in language.prepositions or words[-1 - had] in STOPS
            if words[-1] == language.indefinite != "" and is_uncounted(piece.text, language):
                kept.pop()
            elif piece.label.settled and is_free and had != bool(piece.label.article):
                article = replace(piece, text=language.article, label=None, support=Support(GRAMMAR))
                kept = kept[:-1] if had else [*kept, article]
        elif len(kept) > 1 and kept[-1].label and not kept[-2].label and kept[-2].text == language.indefinite:
            is_last = not after or after.text in (*STOPS, ",", language.conjunction)
            if is_last and not piece.label and is_uncounted(piece.text, language):  # `a long sleeves`
                del kept[-2]
        kept.append(piece)
    return kept


def is_uncounted(value: str, language: Language) -> bool:
    return bool(
        language.plural_pattern and re.search(language.plural_pattern, value)
    ) and language.looks_plural(value)


def without_repeats(
    pieces: list[Piece], breaks: Collection[int], language: Language
) -> tuple[list[Piece], bool]:
    """Drop a learned word or sign that the value beside it also has, as in `a the Mill` or `££9`."""
    kept = pieces[:1]
    awkward = False
    for previous, piece in pairwise(pieces):
        if (
            piece.label
            and not previous.label
            and previous.text in language.articles
            and has_article(piece.text, language)
        ):
            piece.space = kept.pop().space if previous is kept[-1] else piece.space
        elif (
            (previous.label or piece.label)
            and previous is kept[-1]
            and piece.position not in breaks
            and _repeats(previous, piece)
        ):
            if not piece.label:
                continue
            if previous.label or piece.text.lower() == previous.text.lower().split()[-1]:
                awkward = True
            else:
                piece.space = kept.pop().space
        kept.append(piece)
    return kept, awkward


def has_article(value: str, language: Language) -> bool:
    """The `A` of `A major` is none."""
    first, space, _ = value.partition(" ")
    return bool(space) and (first if len(first) == 1 else first.lower()) in language.articles


def _repeats(left: Piece, right: Piece) -> bool:
    last, first = left.text.lower().split()[-1], right.text.lower().split()[0]
    if right.space:
        return last == first and bool(_WORD.fullmatch(first))
    if right.label:
        return not left.label and is_currency(last[-1]) and is_currency(first[0])
    return may_be_unit(first) and has_unit(left.text.lower(), first)


def may_be_unit(word: str) -> bool:
    return word not in ".,;:!?)"


def has_unit(value: str, unit: str) -> bool:
    return value.endswith(unit) and value.removesuffix(unit).removesuffix(" ")[-1:].isdecimal()
