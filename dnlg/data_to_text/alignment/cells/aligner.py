"""How a corpus writes values, and the alignment of a text to its table."""

import re
from dataclasses import dataclass
from functools import cached_property

from dnlg.data_to_text.alignment.align import Aligned
from dnlg.data_to_text.alignment.cells.alignment_model import AlignmentModel
from dnlg.data_to_text.alignment.cells.quotes import find_quotes
from dnlg.data_to_text.alignment.concluding import ANY_NAME, ANY_NUMBER
from dnlg.data_to_text.alignment.mentions import lowered
from dnlg.data_to_text.alignment.observing import delexicalise
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import Style, split_sentences
from dnlg.data_to_text.layout.reading import plain_text
from dnlg.data_to_text.mr.cells import LOOSE, NAME, Cell, cells_of, key_of, label_cells
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.settings import Settings
from dnlg.languages.numerals import CLOCK, DIGITS, numerals
from dnlg.records import Record


@dataclass(frozen=True)
class CellStyle:
    """What generating needs."""

    settings: Settings
    style: Style
    keys: dict[str, tuple[str, ...]]  # by type, the fields that tell its records apart
    written: dict[str, str]  # by `entry`, how texts usually write a value
    coded: tuple[str, ...]  # the topics whose codes texts quote, though other topics spell them out
    layouts: dict[str, str]  # by form, a numeral whose layout new ones follow
    stand_ins: dict[str, str]  # by topic, the word that the parser sees for a name

    @cached_property
    def ontology(self) -> Ontology:
        """The same in the terms of the shared steps, which parse and fill."""
        stand_ins = self.stand_ins | {DIGITS: ANY_NUMBER, NAME: ANY_NAME}
        return Ontology(
            self.settings, self.style, {t: Field(t, stand_in=word) for t, word in stand_ins.items()}
        )

    def labelled(self, record: Record) -> dict[str, Cell]:
        return label_cells(cells_of(record), self.keys)

    def is_key(self, cell: Cell) -> bool:
        return cell.field in self.keys.get(cell.kind, ())

    def write(self, cell: Cell, form: str) -> str | None:
        """The cell's own value in this form, if it has that form."""
        if not cell.value:
            return None
        elsewhere = cell.topic not in self.coded and self.written.get(entry(cell, form, anywhere=True))
        if usual := self.written.get(entry(cell, form)) or elsewhere:
            return usual
        if form == NAME:
            return re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", cell.value)
        if form == DIGITS:
            return None if cell.number is None else cell.value
        number = cell.minutes if form == CLOCK else cell.number
        if number is None or number != int(number) or _is_code(cell.value, form):
            return None
        return numerals(self.settings.lang).write(form, int(number), self.layouts.get(form, ""))


def _is_code(value: str, form: str) -> bool:
    """`007` is neither seven nor a time, though `07` is a day and `0905` a time."""
    return value[0] == "0" and value.isdigit() and len(value) > 2 and (form, len(value)) != (CLOCK, 4)


def entry(cell: Cell, form: str, anywhere: bool = False) -> str:
    return "\t".join(("" if anywhere else cell.topic, form, cell.value))


@dataclass(frozen=True)
class Said:
    """What stood where a training text now has a slot."""

    text: str
    value: str  # the cell's; empty if there was none
    error: float


@dataclass(frozen=True)
class Aligner:
    cell_style: CellStyle
    spellings: dict[str, str]
    known: dict[str, str]  # the keys of names that say a value wherever they stand, each with that value's
    ties: AlignmentModel

    def align(self, record: Record, text: str) -> tuple[Aligned, tuple[Said, ...]]:
        text, ontology = plain_text(text), self.cell_style.ontology
        labelled = self.cell_style.labelled(record)
        names, cells = list(labelled), list(labelled.values())
        quotes = find_quotes(lowered(text), cells, self.spellings, self.known, ontology.settings.lang)
        tied = self.ties.tie(quotes, cells)
        slots, labels, said = {}, [], []
        for number, quote in enumerate(quotes):
            written = text[quote.start : quote.end]
            cell = cells[tied[number]] if number in tied else None
            if not cell and quote.form == NAME and key_of(written) not in self.known:
                continue  # an ordinary word, which a value happens to equal
            name = (names[tied[number]] if cell else LOOSE) + quote.form
            like = DIGITS if quote.form != NAME else cell.topic if cell else NAME
            slots[quote.start, quote.end] = name
            labels.append(Label(name, like if like in ontology.fields else NAME, "", ""))
            said.append(
                Said(written.lower(), cell.value, quote.error(cell) or 0.0) if cell else Said("?", "", 0)
            )
        sentences = split_sentences(
            delexicalise(text, slots, ontology.language), ontology.style, ontology.language
        )
        return Aligned("", tuple(labels), tuple(sentences)), tuple(said)
