"""Fills a draft's slots with one record's values, and settles what depends on them."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.realisation.agree import Piece, agree
from dnlg.data_to_text.sources import is_fragment_id
from dnlg.data_to_text.tokens import STOPS, is_mark, is_slot, label_of
from dnlg.texts import Span

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Filled:
    text: str
    spans: tuple[Span, ...]
    awkward: bool  # a value's own spelling spoils this wording, so another is better


def fill(draft: Draft, labels: Mapping[str, Label], survey: Survey, explain: bool = False) -> Filled:
    pieces, origins = [], draft.origins
    for position, token in enumerate(survey.style.join([draft.tokens])):
        if not is_mark(token):
            label = labels[label_of(token)] if is_slot(token) else None
            text = label.value if label else token.lstrip(" ")
            pieces.append(
                Piece(" " * (token[0] == " "), text, label, position in draft.plain, origins[position])
            )
    pieces, awkward = _without_repeats(pieces)
    language = survey.language
    awkward |= agree(pieces, survey)

    text, spans, starts_sentence = "", [], True
    for place, piece in enumerate(pieces):
        word = piece.text
        if not piece.label and (ahead := pieces[place + 1 : place + 3]):
            # A sign or a bracket may stand between an article and the value that it depends on.
            word = language.before(word, ahead[0].text + "".join(p.text for p in ahead[1:] if not p.space))
            awkward |= bool(ahead[0].label) and language.clashes(word, ahead[0].text)
            if word != piece.text and word[-1] == "'":
                ahead[0].space = ""
        if starts_sentence and survey.style.capitals and word[0].islower():
            if piece.label:
                awkward |= word.islower()  # a value is never changed, and `iPhone` needs no capital
            else:
                word = word[0].upper() + word[1:]
        starts_sentence = not piece.label and word in STOPS
        if starts_sentence and word == "." and not piece.space and text[-1:] in STOPS:
            continue  # the value before it brought its own stop
        text += piece.space if text else ""
        if explain:
            spans.append(_span(piece, len(text), len(text) + len(word)))
        text += word
    return Filled(text, _merged(spans), awkward)


def _without_repeats(pieces: list[Piece]) -> tuple[list[Piece], bool]:
    """Drop a learned word or sign that the value beside it also has, as in `the The Mill` or `££9`."""
    kept = pieces[:1]
    awkward = False
    for piece in pieces[1:]:
        previous = kept[-1]
        if (previous.label or piece.label) and _repeats(previous, piece):
            if not piece.label:
                continue
            if previous.label or piece.text.lower() == previous.text.lower():
                awkward = True
            else:
                piece.space = kept.pop().space
        kept.append(piece)
    return kept, awkward


def _repeats(left: Piece, right: Piece) -> bool:
    last, first = left.text.split()[-1].lower(), right.text.split()[0].lower()
    if right.space:
        return last == first and bool(_WORD.fullmatch(first))
    if right.label:
        return not left.label and _is_currency(last[-1]) and _is_currency(first[0])
    return first not in ".,;:!?)" and bool(re.search(rf"\d ?{re.escape(first)}$", left.text.lower()))


def _is_currency(char: str) -> bool:
    return unicodedata.category(char) == "Sc"


def _span(piece: Piece, start: int, end: int) -> Span:
    learned = is_fragment_id(piece.fragment)
    if piece.label:
        return Span(start, end, "value", piece.label.field, piece.fragment * learned)
    if piece.plain or not learned:
        return Span(start, end, "fallback" if piece.plain else "learned", piece.fragment * (not learned))
    return Span(start, end, "learned", fragment=piece.fragment)


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in spans:
        joins = (
            merged and span.origin != "value" and replace(merged[-1], start=span.start, end=span.end) == span
        )
        merged.append(replace(span, start=merged.pop().start) if joins else span)
    return tuple(merged)
