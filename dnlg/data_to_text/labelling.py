"""Gives a record's facts their labels, with all that wording may need to know of each value."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.selection import SOMETIMES, Selection
from dnlg.data_to_text.referring.names import column_article, with_article
from dnlg.data_to_text.referring.referents import Entities
from dnlg.data_to_text.support.sorts import with_sort
from dnlg.formats.records.columns import fold
from dnlg.languages.relations import NAME
from dnlg.records import Fact, Record

CELLS_KEPT = 50_000


class Labeller:
    def __init__(self, ontology: Ontology, entities: Entities, selection: Selection) -> None:
        self.ontology, self._entities, self._selection = ontology, entities, selection
        # Where texts never name their subject, only its name can tell its number.
        said, given = (counts.get(ontology.subject, 0) for counts in (selection.said, selection.given))
        self._unquoted = ontology.subject if said < SOMETIMES * given else None
        self.cell_labels = lru_cache(CELLS_KEPT)(self._cell_labels)

    def labels(self, record: Record) -> tuple[Label, ...]:
        """A table's cells are labelled one by one, and most have been met before."""
        record = self.ontology.as_learned(record)
        cells = [(name, tuple(facts)) for name, facts in groupby(record.facts, attrgetter("field"))]
        apart = len({fold(name) for name, _ in cells}) == len(cells)
        if not apart or any(fact.group or fact.kind or fact.subject for fact in record.facts):
            return self._with_articles(record)
        labels: list[Label] = []
        for name, facts in cells:
            labels += self.cell_labels(name, *[fact.value for fact in facts])
        return tuple(labels)

    def _cell_labels(self, column: str, *values: str) -> tuple[Label, ...]:
        return self._with_articles(Record(tuple(Fact(column, value) for value in values)))

    def _with_articles(self, record: Record) -> tuple[Label, ...]:
        labels = self.ontology.label(record)
        return tuple(label if label.entity else self._described(label) for label in labels)

    def _described(self, label: Label) -> Label:
        if label.field == self._unquoted and self.ontology.language.looks_plural(label.value):
            label = replace(label, plural=True)
        if label.field == self.ontology.head and label.form == NAME:
            label = replace(label, value=self.ontology.language.with_inner_articles(label.value))
        return with_article(with_sort(label, self.ontology), self.ontology, self._entities)

    def looks_at(self, field: Field, require: Collection[str]) -> bool:
        """Whether more than `copying` knows of decides a label for this field's values."""
        if not field.form:  # a new column is worded by the form of each value
            return (
                fold(field.name) in map(fold, (*require, *self.ontology.settings.require))
                or not self._selection.given
            )
        return field.name in (self._unquoted, self.ontology.head) or (
            field.form == NAME and column_article(field.name, self._entities) is None
        )
