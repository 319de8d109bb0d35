"""Pairs whose text says something other than their record does. A doubtful case is passed over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.checking.rewordings import find_rewordings
from dnlg.checking.substitutes import Substitutes, pair_of
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.support.reader import Reader
from dnlg.formats.records.columns import fold
from dnlg.records import Row


@dataclass(frozen=True)
class Contradiction:
    id: str
    source: str
    row: int
    field: str
    value: str  # the record's
    said: str  # what the text has in its place, as it is written there
    text: str
    means: str  # the value that other texts word so, if those words are not a value themselves


def find_contradictions(rows: Sequence[Row], ontology: Ontology, reader: Reader) -> list[Contradiction]:
    """`rows` are table rows or dialogue acts with texts. Each is judged by how all of them are worded."""
    pairs = [pair_of(row.record, row.text or "", ontology) for row in rows]
    found = [(*each, "") for each in Substitutes(pairs, ontology).find()]
    found += find_rewordings(pairs, reader.cues, ontology.language)
    return [
        Contradiction(
            row.id, row.source, row.row, label.field, _given(row, label), quoted, row.text or "", means
        )
        for number, label, said, means in sorted(found, key=lambda each: each[0])
        for row in [rows[number]]
        if (quoted := _as_written(said, row.text or ""))
    ]


def _as_written(words: str, text: str) -> str:
    """Tokens are in lower case and spaced apart. Empty if the text does not have them."""
    spaced = r"\s*".join(map(re.escape, words.split()))
    found = re.search(rf"(?<!\w){spaced}(?!\w)", text, re.IGNORECASE)
    return found[0] if found else ""


def _given(row: Row, label: Label) -> str:
    values = (fact.value for fact in row.record.facts if fold(fact.field) == fold(label.field))
    return ", ".join(values) or label.value
