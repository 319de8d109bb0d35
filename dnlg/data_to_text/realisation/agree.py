"""Makes the learned words round a value agree with it in number."""

from dataclasses import dataclass
from itertools import takewhile

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.support.kinds import Support
from dnlg.languages import Language
from dnlg.languages.neutral import ONE, OTHER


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
    cell: str = ""  # that a value is in
    inflected: bool = False  # a tag chose its form
    headless: bool = False  # a value's article is in the contraction before it


def agree(pieces: list[Piece], ontology: Ontology) -> bool:
    """Change the words in place. Returns whether some still disagree."""
    language, awkward = ontology.language, False
    for place, piece in enumerate(pieces):
        if not piece.label or piece.label.framed:  # a framed value has wording of its own
            continue
        field = ontology.fields.get(piece.label.field) or _UNKNOWN
        if (category := language.category(piece.text)) != OTHER and (piece.space or not place):  # not `$1`
            _count(pieces, place, category, field, language)
        if len(piece.label.items) == 2:  # `A and B and C` reads as one broken list
            beside = (other.text for other in pieces[max(0, place - 1) : place + 2])
            awkward |= language.last_item.strip() in beside
    return awkward


_UNKNOWN = Field("")


def _count(pieces: list[Piece], place: int, category: str, field: Field, language: Language) -> None:
    after = list(takewhile(lambda piece: piece.space and not piece.label, pieces[place + 1 : place + 5]))
    learned = {plural: single for kind, single, plural in field.plurals if kind == category}
    learned |= {
        plural.capitalize(): single.capitalize() for plural, single in learned.items() if language.inflects
    }
    words = [piece.text for piece in after]
    ruled = language.after_one(words) if category == ONE else words
    words = [learned.get(word, other) for word, other in zip(words, ruled, strict=True)]
    before = [piece for piece in pieces[max(0, place - 2) : place] if not piece.label]
    is_counted = any(piece.label and piece.space for piece in pieces[place + 1 : place + 2])
    if before and (is_counted or words != [piece.text for piece in after]):
        words, after = [*language.before_one([piece.text for piece in before]), *words], [*before, *after]
    for piece, word in zip(after, words, strict=True):
        piece.text = word
