"""Makes the learned words round a value agree with it in number and gender."""

from dataclasses import dataclass
from itertools import takewhile

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.support.kinds import Support
from dnlg.languages import Language


@dataclass(slots=True)
class Piece:
    """A word, or the value of a label, on its way into a text."""

    space: str
    text: str
    label: Label | None
    plain: bool
    fragment: str
    support: Support | None = None
    position: int = 0  # of its token


def agree(pieces: list[Piece], survey: Survey) -> bool:
    """Change the words in place. Returns whether some still disagree."""
    language, awkward = survey.language, False
    for place, piece in enumerate(pieces):
        if not piece.label or piece.label.framed:  # a framed value has wording of its own
            continue
        field = survey.fields.get(piece.label.field) or _UNKNOWN
        if is_one(piece.text, language) and (piece.space or not place):  # `$1` counts nothing
            _make_singular(pieces, place, field, language)
        if len(piece.label.items) == 2:  # `A and B and C` reads as one broken list
            beside = (other.text for other in pieces[max(0, place - 1) : place + 2])
            awkward |= language.last_item.strip() in beside
        if place and not (article := pieces[place - 1]).label and language.gender_of(article.text):
            article.text = language.in_gender(article.text, gender(piece.text, field))
            awkward |= bool(piece.label.items)  # the other items would lack theirs
    return awkward


def is_one(value: str, language: Language) -> bool:
    return value in ("1", *language.small_numbers[1:2])


def gender(value: str, field: Field) -> str:
    return dict(field.genders).get(value.lower().partition(" ")[0], "")


_UNKNOWN = Field("")


def _make_singular(pieces: list[Piece], place: int, field: Field, language: Language) -> None:
    after = list(takewhile(lambda piece: piece.space and not piece.label, pieces[place + 1 : place + 5]))
    learned = {plural: single for single, plural in field.plurals}
    words = [
        learned.get(piece.text, word)
        for piece, word in zip(after, language.after_one([piece.text for piece in after]), strict=True)
    ]
    before = [piece for piece in pieces[max(0, place - 2) : place] if not piece.label]
    is_counted = any(piece.label and piece.space for piece in pieces[place + 1 : place + 2])
    if before and (is_counted or words != [piece.text for piece in after]):
        words, after = [*language.before_one([piece.text for piece in before]), *words], [*before, *after]
    for piece, word in zip(after, words, strict=True):
        piece.text = word
