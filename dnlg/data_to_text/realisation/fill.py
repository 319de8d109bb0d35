"""Fills a candidate's slots with one record's values, and settles what depends on them.

A rule that looks at a value needs a trait in `traits.py`, or a table's rows would share wording wrongly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.candidates import BREAK, CLOSING, LOWER_BREAK, OPENING, Candidate
from dnlg.data_to_text.inflection.realising import inflected
from dnlg.data_to_text.layout.blocks import escaped
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.phrases import USER
from dnlg.data_to_text.realisation.agree import Piece, agree
from dnlg.data_to_text.realisation.beside import with_own_articles, without_repeats
from dnlg.data_to_text.realisation.number import in_plural
from dnlg.data_to_text.realisation.printing import (
    is_debt,
    printed,
    variant_of,
)
from dnlg.data_to_text.sources import is_fragment_id
from dnlg.data_to_text.support.kinds import CONDITION, OF_USER, VALUE, WORDING, Support
from dnlg.data_to_text.tokens import STOPS, is_mark, is_slot, label_of, untagged
from dnlg.texts import Span

GAP = "\0"  # no value or text holds it


@dataclass(frozen=True)
class Filled:
    text: str
    spans: tuple[Span, ...]
    awkward: bool  # a value's own spelling spoils this wording, so another is better


def fill(
    candidate: Candidate,
    labels: Mapping[str, Label],
    ontology: Ontology,
    supports: Sequence[Support | None] | None = None,
    blank: bool = False,
    gender: str = "",
    continued: bool = False,
    goes_on: bool = False,
) -> Filled:
    """With each token's support, the text has spans. `gender` is the subject's. A part of a text may be
    `continued` from one that names the subject, and may be one that `goes_on`.

    With `blank`, the text is a template: each value gives way to its variant and its label's name, each
    between two `GAP`s.
    """
    pieces = _pieces(candidate, labels, ontology, supports, goes_on)
    if ontology.language.inflects:
        pieces = inflected(pieces, candidate.tokens, labels, gender, ontology)
    else:
        pieces = with_own_articles(in_plural(pieces, ontology), ontology.language)
    pieces, awkward = without_repeats(pieces, {each.position for each in candidate.markup}, ontology.language)
    language, markup = ontology.language, list(reversed(candidate.markup))
    awkward |= agree(pieces, ontology)

    text, last, spans, starts_sentence = "", "", [], True
    for place, piece in enumerate(pieces):
        space = piece.space if last else ""
        while markup and markup[-1].position <= piece.position:
            _, written, kind, _ = markup.pop()
            text += space + written if kind == OPENING else written
            space = space if kind == CLOSING else ""
            starts_sentence = kind == BREAK if kind in (BREAK, LOWER_BREAK) else starts_sentence
        needs_capital, ahead = starts_sentence and ontology.style.capitals, pieces[place + 1 : place + 3]
        if piece.label:
            variant = variant_of(pieces, place, needs_capital, ontology, continued) + piece.cell
            word = (
                f"{GAP}{variant}{GAP}{piece.label.name}{GAP}"
                if blank
                else printed(piece.label, variant, ontology)
            )
            starts_sentence = False
        else:
            word = piece.text
            if language.adapts(word) and ahead:
                word = language.before(word, _following(*ahead))
                if word != piece.text and word[-1] == "'":
                    ahead[0].space = ""
            elif word.replace("’", "'") == language.genitive and place and pieces[place - 1].label:
                word = language.genitive_after(last, word)
            word = word[0].upper() + word[1:] if needs_capital and word[:1].islower() else word
            word = f"-{word}" if ahead and is_debt(piece, ahead[0]) else word
            is_short = word == "." and last.lower() in language.never_last and not pieces[place - 1].label
            starts_sentence = word in STOPS and not is_short
            if not word or (word == "." and not piece.space and ends_sentence(last)):
                continue  # the value before it brought its own
            word = escaped(word, ontology.style.markup)
        text += space
        if supports is not None:
            spans.append(_span(piece, len(text), len(text) + len(word)))
        text, last = text + word, piece.text
    return Filled(text + "".join(each.text for each in reversed(markup)), _merged(spans), awkward)


@lru_cache(maxsize=1 << 14)
def read_token(token: str) -> tuple[str, str, str]:
    """Its space, its word and its slot's label. A slot has no word, and a mark has neither."""
    word = "" if is_slot(token) or is_mark(token) else untagged(token).lstrip(" ")
    return " " * (token[0] == " "), word, label_of(token) if is_slot(token) else ""


def _pieces(
    candidate: Candidate,
    labels: Mapping[str, Label],
    ontology: Ontology,
    supports: Sequence[Support | None] | None,
    goes_on: bool,
) -> list[Piece]:
    pieces, origins, plain = [], candidate.origins, set(candidate.plain)
    # A corpus of labels and lists may do without a last stop, but a plain sentence needs it.
    is_prose = ontology.style.capitals and len(candidate.tokens) - 2 in plain
    is_prose |= len(origins) > 1 and origins[-1].startswith(USER) and ontology.style.capitals
    tokens = candidate.tokens if is_prose or goes_on else ontology.style.join([candidate.tokens])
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


def ends_sentence(value: str) -> bool:
    return value.removesuffix('"').removesuffix("”")[-1:] in STOPS


def is_sign(word: str) -> bool:
    return not any(map(str.isalnum, word))


def _span(piece: Piece, start: int, end: int) -> Span:
    if piece.fragment.startswith(USER):
        id, field = piece.fragment.removeprefix(USER), piece.label.field if piece.label else ""
        return Span(start, end, "value" if field else "user", field, id, support=VALUE if field else OF_USER)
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
