"""Fills a draft's slots with one record's values, and settles what depends on them.

A rule that looks at a value needs a trait in `traits.py`, or a table's rows would share wording wrongly.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import BREAK, CLOSING, LOWER_BREAK, OPENING, Draft
from dnlg.data_to_text.layout.blocks import escaped
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.realisation.agree import Piece, agree
from dnlg.data_to_text.realisation.number import in_plural
from dnlg.data_to_text.realisation.printing import AS_IT_IS, CAPITAL, MINUSES, SHORT, UNSIGNED, printed
from dnlg.data_to_text.sources import is_fragment_id
from dnlg.data_to_text.support.kinds import CONDITION, GRAMMAR, VALUE, WORDING, Support
from dnlg.data_to_text.tokens import STOPS, is_currency, is_mark, is_slot, label_of
from dnlg.languages import Language
from dnlg.texts import Span

GAP = "\0"  # no value or text holds it

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Filled:
    text: str
    spans: tuple[Span, ...]
    awkward: bool  # a value's own spelling spoils this wording, so another is better


def fill(
    draft: Draft,
    labels: Mapping[str, Label],
    survey: Survey,
    supports: Sequence[Support | None] | None = None,
    blank: bool = False,
) -> Filled:
    """With each token's support, the text has spans.

    With `blank`, the text is a template: each value gives way to its variant and its label's name, between
    two `GAP`s.
    """
    pieces = _with_own_articles(_pieces(draft, labels, survey, supports), survey.language)
    pieces, awkward = _without_repeats(
        in_plural(pieces, survey), {each.position for each in draft.markup}, survey.language
    )
    language, markup = survey.language, list(reversed(draft.markup))
    awkward |= agree(pieces, survey)

    text, last, spans, starts_sentence = "", "", [], True
    for place, piece in enumerate(pieces):
        space = piece.space if last else ""
        while markup and markup[-1].position <= piece.position:
            _, written, kind = markup.pop()
            text += space + written if kind == OPENING else written
            space = space if kind == CLOSING else ""
            starts_sentence = kind == BREAK if kind in (BREAK, LOWER_BREAK) else starts_sentence
        needs_capital, ahead = starts_sentence and survey.style.capitals, pieces[place + 1 : place + 3]
        if piece.label:
            variant = _variant(pieces, place, needs_capital, survey)
            word = (
                f"{GAP}{variant}{piece.label.name}{GAP}" if blank else printed(piece.label, variant, survey)
            )
            starts_sentence = False
        else:
            word = piece.text
            if language.adapts(word) and ahead:
                word = language.before(word, _following(*ahead))
                awkward |= bool(ahead[0].label) and language.clashes(word, ahead[0].text)
                if word != piece.text and word[-1] == "'":
                    ahead[0].space = ""
            elif word.replace("’", "'") == language.genitive and place and pieces[place - 1].label:
                word = language.genitive_after(last, word)
            word = word[0].upper() + word[1:] if needs_capital and word[:1].islower() else word
            word = f"-{word}" if ahead and _is_debt(piece, ahead[0]) else word
            is_short = word == "." and last.lower() in language.never_last and not pieces[place - 1].label
            starts_sentence = word in STOPS and not is_short
            if not word or (word == "." and not piece.space and last[-1:] in STOPS):
                continue  # the value before it brought its own
            word = escaped(word, survey.style.markup)
        text += space
        if supports is not None:
            spans.append(_span(piece, len(text), len(text) + len(word)))
        text, last = text + word, piece.text
    return Filled(text + "".join(each.text for each in reversed(markup)), _merged(spans), awkward)


def _variant(pieces: Sequence[Piece], place: int, needs_capital: bool, survey: Survey) -> str:
    label = pieces[place].label
    if place and _is_debt(pieces[place - 1], pieces[place]):
        return UNSIGNED
    if label and survey.field(label.field).surnamed and any(piece.label is label for piece in pieces[:place]):
        return SHORT
    return CAPITAL if needs_capital else AS_IT_IS


def _is_debt(sign: Piece, value: Piece) -> bool:
    """The minus of an amount comes before its currency: `-$12.50`."""
    return bool(value.label) and not value.space and is_currency(sign.text) and value.text.startswith(MINUSES)


def _with_own_articles(pieces: list[Piece], language: Language) -> list[Piece]:
    """`in the Netherlands` and `in Italy`, whichever the wording was learned from."""
    kept: list[Piece] = []
    for piece, after in zip(pieces, (*pieces[1:], None), strict=True):
        if piece.label and piece.label.settled and piece.space:
            had = bool(kept) and not kept[-1].label and kept[-1].text == language.article
            before = kept[-1 - had].text if len(kept) > had else "."
            is_whole = not after or (not after.label and language.ends_phrase(after.text))
            if (
                is_whole
                and (before in language.prepositions or before in STOPS)
                and had != piece.label.article
            ):
                kept[len(kept) - had :] = (
                    []
                    if had
                    else [replace(piece, text=language.article, label=None, support=Support(GRAMMAR))]
                )
        kept.append(piece)
    return kept


@lru_cache(maxsize=1 << 14)
def read_token(token: str) -> tuple[str, str, str]:
    """Its space, its word and its slot's label. A slot has no word, and a mark has neither."""
    word = "" if is_slot(token) or is_mark(token) else token.lstrip(" ")
    return " " * (token[0] == " "), word, label_of(token) if is_slot(token) else ""


def _pieces(
    draft: Draft, labels: Mapping[str, Label], survey: Survey, supports: Sequence[Support | None] | None
) -> list[Piece]:
    pieces, origins, plain = [], draft.origins, set(draft.plain)
    # A corpus of labels and lists may do without a last stop, but a plain sentence needs it.
    is_prose = survey.style.capitals and len(draft.tokens) - 2 in plain
    tokens = draft.tokens if is_prose else survey.style.join([draft.tokens])
    for position, (space, word, name) in enumerate(map(read_token, tokens)):
        if word or name:
            label, support = labels[name] if name else None, supports[position] if supports else None
            text = label.value if label else word
            pieces.append(Piece(space, text, label, position in plain, origins[position], support, position))
    return pieces


def _following(first: Piece, second: Piece | None = None) -> str:
    """A sign or a bracket may stand between an article and the value that it depends on."""
    if second and not second.space and not first.label and is_sign(first.text):
        return first.text + second.text
    return first.text


def is_sign(word: str) -> bool:
    return not any(map(str.isalnum, word))


def _without_repeats(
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


def _span(piece: Piece, start: int, end: int) -> Span:
    learned = is_fragment_id(piece.fragment)
    if piece.label:
        return Span(start, end, "value", piece.label.field, piece.fragment * learned, support=VALUE)
    field, fragment = (
        ("", piece.fragment) if learned and not piece.plain else (piece.fragment * (not learned), "")
    )
    kind, about = piece.support or ("", "")
    because = (about or field) if kind in (WORDING, CONDITION) else about
    support = f"{kind}: {'because ' * (kind == CONDITION)}{because}" if because else kind
    return Span(start, end, "fallback" if piece.plain else "learned", field, fragment, support=support)


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in spans:
        joins = (
            merged and span.origin != "value" and replace(merged[-1], start=span.start, end=span.end) == span
        )
        merged.append(replace(span, start=merged.pop().start) if joins else span)
    return tuple(merged)
