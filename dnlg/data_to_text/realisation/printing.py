"""A value as it goes into the text: escaped, and in the variant that its place asks for."""

import re

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.deriving.respellings import surname
from dnlg.data_to_text.layout.blocks import escaped
from dnlg.data_to_text.mr.labels import Label

VARIANTS = AS_IT_IS, CAPITAL, UNSIGNED, SHORT = (
    "=",
    "^",
    "-",
    "<",
)  # one character each, since templates hold them
MINUSES = ("-", "−")

_MARKS_IN_WORDS = re.compile(r"[-'’,]")


def printed(label: Label, variant: str, survey: Survey) -> str:
    value, markup = label.value, survey.style.markup
    if label.items and (bullet := survey.field(label.field).bullet):
        joint, capitals = bullet
        return joint.join(
            escaped(with_capital(item) if capitals == "True" else item, markup) for item in label.items
        )
    if variant == UNSIGNED:
        value = value.lstrip("".join(MINUSES))
    value = surname(value) if variant == SHORT else value
    return escaped(with_capital(value) if variant in (CAPITAL, SHORT) else value, markup)


def takes_capital(value: str) -> bool:
    """`oak` does to open a sentence. `iPhone`, `h2o` and `example.com` do not."""
    first = value.partition(" ")[0]
    return first[:1].islower() and first.islower() and _MARKS_IN_WORDS.sub("", first).isalpha()


def with_capital(value: str) -> str:
    return value[0].title() + value[1:] if takes_capital(value) else value
