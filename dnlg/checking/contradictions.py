"""Pairs whose text says something other than their record does. A doubtful case is passed over."""

from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.checking.rewordings import find_rewordings
from dnlg.checking.substitutes import Substitutes, pair_of
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.meaning.reader import Reader
from dnlg.formats.columns import fold
from dnlg.records import Row


@dataclass(frozen=True)
class Contradiction:
    id: str
    source: str
    row: int
    field: str
    value: str  # the record's
    said: str  # what the text has in its place
    text: str


def find_contradictions(rows: Sequence[Row], survey: Survey, reader: Reader | None) -> list[Contradiction]:
    """`rows` are table rows or dialogue acts with texts. Each is judged by the habits of all."""
    pairs = [pair_of(row.record, row.text or "", survey) for row in rows]
    found = list(Substitutes(pairs, survey).find())
    if reader:
        found += find_rewordings(pairs, reader.cues, survey.language)
    return [
        Contradiction(row.id, row.source, row.row, label.field, _given(row, label), said, row.text or "")
        for number, label, said in sorted(found, key=lambda each: each[0])
        for row in [rows[number]]
    ]


def _given(row: Row, label: Label) -> str:
    values = (fact.value for fact in row.record.facts if fold(fact.field) == fold(label.field))
    return ", ".join(values) or label.value
