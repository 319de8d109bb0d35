"""A table's cells as plain wording and users know them."""

from dnlg.data_to_text.alignment.cells.aligner import CellStyle
from dnlg.data_to_text.mr.cells import NAME, Cell, key_of
from dnlg.data_to_text.mr.fields import label_name
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.terms import form_of
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import PHRASE, TRUTH


def names_of(cell: Cell) -> tuple[str, ...]:
    """What a user may call a cell; the last is what `omitted` does."""
    return cell.kind, cell.field, f"{cell.kind} {cell.field}".strip()


def plain_label(number: int, cell: Cell, cell_style: CellStyle) -> Label:
    field = cell.field if key_of(cell.field).startswith(key_of(cell.kind)) else names_of(cell)[-1]
    name, language = label_name(field or "record", 0, number + 2), cell_style.ontology.language
    code = language.codes.get(cell.value.lower()) if cell.value else YES
    if code in (YES, NO):  # a record with no fields says only that there is one
        return Label(f"{name}={code}", field or "record", code, code, cell.group, form=TRUTH)
    value = cell_style.write(cell, NAME) or cell.value
    # With its type before it, a name no longer shows what a number counts: `player minutes`.
    form = form_of(value, language) if field == cell.field else PHRASE
    return Label(name, field or "value", "", value, cell.group, form=form)
