"""A value as it goes into the text: escaped, and in the variant that its place asks for."""

import re
from collections.abc import Sequence

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.deriving.respellings import surname
from dnlg.data_to_text.layout.blocks import MARKDOWN, escaped
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.phrases import USER
from dnlg.data_to_text.realisation.agree import Piece
from dnlg.data_to_text.tokens import is_currency
from dnlg.languages import Language
from dnlg.languages.neutral import ONE
from dnlg.languages.relations import NUMBER

# A variant is one of these characters, and then the name of the value's cell, if it inflects.
AS_IT_IS, CAPITAL, UNSIGNED, SHORT, JUXTAPOSED, NONE, SINGULAR, PLURAL, MONEY, HEADLESS = tuple("=^-<+012$>")
MINUSES = ("-", "−")
ONE_DECIMAL = r"[0-9]\.[0-9]$"

_MARKS_IN_WORDS = re.compile(r"[-'’,]")


def printed(label: Label, variant: str, ontology: Ontology) -> str:
    value, variant, markup = in_cell(label, variant[1:]), variant[0], ontology.style.markup
    if label.items and (bullet := ontology.field(label.field).bullet):
        joint, capitals = bullet
        return joint.join(
            escaped(with_capital(item) if capitals == "True" else item, markup) for item in label.items
        )
    if variant == NONE:
        return ontology.language.none
    if variant == JUXTAPOSED and label.items:
        value = _side_by_side(label.items, ontology.field(label.field).juxtaposed, ontology.language)
    if variant in (UNSIGNED, MONEY):
        value = value.lstrip("".join(MINUSES))
    if variant == MONEY and re.search(ONE_DECIMAL, value):
        value += "0"
    value = surname(value) if variant == SHORT else value.partition(" ")[2] if variant == HEADLESS else value
    if variant in (SINGULAR, PLURAL):
        value = ontology.language.counted(value, variant == SINGULAR)
    value = escaped(with_capital(value) if variant in (CAPITAL, SHORT) else value, markup)
    return value.replace("|", "\\|") if markup == MARKDOWN else value


def in_cell(label: Label, cell: str) -> str:
    """A translation that lacks the cell is still better than the word of another language."""
    forms = dict(label.lexeme.forms) if label.lexeme else {}
    return forms.get(cell, min(forms.values(), key=len, default="")) or label.value


def _side_by_side(items: Sequence[str], order: Sequence[str], language: Language) -> str:
    """`war drama`, in the corpus's order, and with one of `sport` and `sports`."""
    distinct = {language.stem(item.lower()): item for item in sorted(items, key=len)}
    places = {item: place for place, item in enumerate(order)}
    return " ".join(
        sorted(
            (i for i in dict.fromkeys(items) if i in distinct.values()),
            key=lambda i: places.get(i.lower(), -1),
        )
    )


def takes_capital(value: str) -> bool:
    """`oak` does to open a sentence. `iPhone`, `h2o` and `example.com` do not."""
    first = value.partition(" ")[0]
    return first[:1].islower() and first.islower() and _MARKS_IN_WORDS.sub("", first).isalpha()


def with_capital(value: str) -> str:
    return value[0].title() + value[1:] if takes_capital(value) else value


def variant_of(
    pieces: Sequence[Piece], place: int, needs_capital: bool, ontology: Ontology, continued: bool
) -> str:
    label, language = pieces[place].label, ontology.language
    assert label
    field = ontology.field(label.field)
    if place and pieces[place].fragment.startswith(USER) and _is_priced(pieces[place - 1], pieces[place]):
        return MONEY  # no corpus shows how it is written
    if pieces[place].headless:
        return HEADLESS
    if place and is_debt(pieces[place - 1], pieces[place]):
        return UNSIGNED
    is_named = continued and label.field == ontology.subject
    if field.surnamed and (is_named or any(piece.label is label for piece in pieces[:place])):
        return SHORT
    if needs_capital:
        return CAPITAL
    if field.counted and place and (count := pieces[place - 1]).label and count.label.form == NUMBER:
        return SINGULAR if language.category(count.text) == ONE else PLURAL
    nouns = [
        p
        for p in pieces[place + 1 : place + 2]
        if not (p.label or language.ends_phrase(p.text)) and p.text.isalpha()
    ]
    if nouns and label.items and field.juxtaposed:
        return JUXTAPOSED
    is_count = (
        nouns
        and nouns[0].plain
        and language.looks_plural(nouns[0].text)
        and nouns[0].text not in language.units
    )
    return NONE if is_count and label.value == "0" and language.none else AS_IT_IS


def is_debt(sign: Piece, value: Piece) -> bool:
    """The minus of an amount comes before its currency: `-$12.50`."""
    return _is_priced(sign, value) and value.text.startswith(MINUSES)


def _is_priced(sign: Piece, value: Piece) -> bool:
    return bool(value.label) and not value.space and is_currency(sign.text)
