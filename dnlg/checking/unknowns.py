"""The fields and values of an input that the model's corpus did not have."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.bulk.labelling import Labelled
from dnlg.data_to_text.mr.selection import SELDOM, Selection
from dnlg.data_to_text.writer import Writer
from dnlg.formats.records.columnar import Records, as_mask, values_in
from dnlg.formats.records.columns import fold, nearest
from dnlg.records import Fact, Record, Row

LEXICON = "lexicon: "  # opens a reason, before what to add to it
MOST_VALUES = 100  # listed for one field


@dataclass(frozen=True)
class UnknownField:
    field: str
    rows: int
    nearest: str | None


@dataclass(frozen=True)
class UnknownValues:
    field: str
    reason: str  # `new` to a field whose values have their own wording, unfit for its `unit`, or `LEXICON`
    rows: int
    values: dict[str, int]


def _is_said(field: str, selection: Selection) -> bool:
    return selection.said.get(field, 0) >= SELDOM * selection.given.get(field, 0)


class Unknowns:
    """Counts them as the rows go by."""

    def __init__(self, writer: Writer, ontology: Ontology, corpus: Iterable[Row], choices: Choices) -> None:
        self._writer, self._choices, selector = writer, choices, writer.selector
        self._ontology, self._inflector = ontology, selector.inflector(choices.wording)
        selection, require = selector.selection, choices.require
        facts = Counter(fact for row in corpus for fact in row.record.facts)
        self._known = {*ontology.fields, *(fact.name for fact in facts)}
        self._folded = set(map(fold, self._known))
        worded = Counter[str]()  # how far worded values outnumber copied ones
        for fact, count in facts.items():
            for label in ontology.labels(Record((fact,))):
                worded[label.field] += count if label.worded else -count
        self._closed = set(+worded)
        self._sources = {fold(name) for rule in ontology.rules.in_order for name in rule.sources}
        self._fields = Counter[str]()
        self._rows = Counter[tuple[str, str]]()
        self._values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._reason = lru_cache(50_000)(self._find_reason)
        required = set(map(fold, (*require, *ontology.settings.require)))
        seldom = (name for name in ontology.fields if not _is_said(name, selection))
        self._unsaid = set(map(fold, [*selection.unsaid(), *seldom])) - required

    def add(self, record: Record) -> None:
        names = dict.fromkeys(fact.name for fact in record.facts)
        self._fields.update(name for name in names if fold(name) not in self._folded)
        found: dict[tuple[str, str], None] = {}
        for fact in record.facts:
            if fact.kind or fact.subject or (record.selective and fold(fact.field) in self._unsaid):
                continue
            if reason := self._reason(fact.field, fact.value):
                found[fact.field, reason] = None
                self._note(fact.field, reason, fact.value, 1)
        self._rows.update(found.keys())

    def add_columns(self, records: Records) -> None:
        """As `add` for each. It looks at each distinct cell once, and at none that is simply copied."""
        for name, column in records.fields.items():
            counts = np.bincount(column.codes) * as_mask(pc.not_equal(column.values, ""))
            if fold(name) not in self._folded and counts.any():
                self._fields[name] += int(counts.sum())
            if fold(name) in self._unsaid:
                continue
            if not (
                self._inflector
                or self._ontology.field(name).name in self._closed
                or fold(name) in self._sources
            ):
                counts *= ~Labelled(name, column, self._writer, self._choices).are_copied
            for cell, count in zip(
                column.values.filter(counts > 0).to_pylist(), counts[counts > 0].tolist(), strict=True
            ):
                reasons = {
                    value: reason for value in values_in(cell) if (reason := self._reason(name, value))
                }
                for value, reason in reasons.items():
                    self._note(name, reason, value, count)
                self._rows.update({(name, reason): count for reason in reasons.values()})

    def _note(self, name: str, reason: str, value: str, count: int) -> None:
        values = self._values[name, reason]
        if value in values or len(values) < MOST_VALUES:
            values[value] += count

    def fields(self) -> list[UnknownField]:
        return [UnknownField(name, n, nearest(name, self._known)) for name, n in self._fields.most_common()]

    def values(self) -> list[UnknownValues]:
        return [
            UnknownValues(*key, rows, dict(self._values[key].most_common()))
            for key, rows in self._rows.most_common()
        ]

    def _find_reason(self, name: str, value: str) -> str:
        for label in self._ontology.labels(Record((Fact(name, value),))):
            field = self._ontology.fields.get(label.field)
            if self._inflector and (lacking := self._inflector.lacking(label)):
                return f"{LEXICON}{lacking}"
            if not field or label.key in field.worded:
                continue
            if label.odd:
                return "unit"
            if label.worded or label.borrowed or (field.name in self._closed and not label.framed):
                return "new"
        return ""
