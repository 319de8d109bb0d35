"""Content selection for whole columns. In a long row, a cell is said or not whatever the other cells are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress

import numpy as np

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.labelling import Labelled, Labels, labels_at, outcomes
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.labels import keys_of
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.parts import binds_parts
from dnlg.data_to_text.writer import Writer
from dnlg.formats.records.columnar import Ints, Mask
from dnlg.formats.records.grouping import Coded, coded, group
from dnlg.languages import Language


@dataclass(frozen=True, eq=False)
class Selected:
    """What each row says of one field."""

    field: str
    column: int | None  # None for a statement
    kinds: Coded[str]
    counts: Ints  # of its labels that are said
    is_omitted: Mask
    binds: Mask  # as in `binds_parts`
    labels: Callable[[int], Labels]  # that a row says


class Holding:
    """The rows that meet each condition."""

    def __init__(self, columns: Sequence[Labelled], language: Language, as_of: str | None) -> None:
        self._columns, self._language, self._as_of = columns, language, as_of
        self._found: dict[Condition, Mask] = {}

    def of(self, condition: Condition) -> Mask:
        if condition not in self._found:
            self._found[condition] = self._find(condition)
        return self._found[condition]

    def _find(self, condition: Condition) -> Mask:
        if condition.also:
            return np.logical_and(*map(self.of, condition.tests))
        if condition.is_numeric:
            return next(outcomes(self._columns, [condition], self._as_of)).codes > 0
        own = [
            column for column in self._columns if column.field.name in (condition.field, condition.against)
        ]
        groups = group(
            (c.codes if condition.against else c.kinds.codes for c in own), len(self._columns[0].codes)
        )
        keys = (keys_of(labels_at(own, row), self._language) for row in groups.examples.tolist())
        return np.array(list(map(condition.holds, keys)))[groups.of]


def selected(
    columns: Sequence[Labelled], writer: Writer, choices: Choices, holding: Holding
) -> list[Selected]:
    """In the order of a row's labels."""
    ontology, count = writer.ontology, len(columns[0].codes)
    derived = [column for column in columns if is_derived(column.field.name)]
    tests = (*ontology.occasions.values(), *(statement.condition for statement in ontology.statements))
    # All else that selection turns on.
    occasions = group(
        [*(c.kinds.codes for c in derived), *(holding.of(t).view(np.int8) for t in tests)], count
    )

    @cache
    def setting(occasion: int) -> tuple[Labels, dict[str, str]]:
        row = int(occasions.examples[occasion])
        return labels_at(derived, row), keys_of(
            labels_at(columns, row), ontology.language, choices.as_of or ""
        )

    def verdicts(labels: Labels, occasion: int) -> tuple[list[bool], bool]:
        """Which of them are said, and whether any is omitted."""
        others, keys = setting(occasion)
        given, timely, required = writer.selector.eligible((*others, *labels), keys, choices.require)
        usual = writer.selection.usual(timely, required)
        said = [u in usual or (u.field == ontology.subject and u in timely) for u in labels]
        return said, any(u in given and not is_said for u, is_said in zip(labels, said, strict=True))

    def of(field: str, column: int | None, kinds: Coded[str], labels: Callable[[int], Labels]) -> Selected:
        groups = group([kinds.codes, occasions.of], count)
        cells = [labels(row) for row in groups.examples.tolist()]
        said, omitted = zip(*map(verdicts, cells, occasions.of[groups.examples].tolist()), strict=True)
        keys = (
            f"{kind} {own}" if any(own) else ""
            for kind, own in zip(kinds.at(groups.examples), said, strict=True)
        )
        counts = np.array(list(map(sum, said)))[groups.of]
        if field == ontology.head:  # its number is no part of its kind
            binds = columns[column or 0].meets(partial(binds_parts, ontology=ontology)) & (counts > 0)
        else:
            binds = np.array(
                [
                    any(binds_parts(u, ontology) for u in compress(*pair))
                    for pair in zip(cells, said, strict=True)
                ]
            )[groups.of]
        return Selected(
            field,
            column,
            coded(keys, groups.of),
            counts,
            np.array(omitted)[groups.of],
            binds,
            lambda row: tuple(compress(labels(row), said[groups.of[row]])),
        )

    def stated(name: str, row: int) -> Labels:
        return tuple(u for u in ontology.stated(setting(int(occasions.of[row]))[1], False) if u.field == name)

    one_kind = Coded([""], np.zeros(count, np.int8))
    return [
        *(of(column.field.name, at, column.kinds, column.labels) for at, column in enumerate(columns)),
        *(of(each.name, None, one_kind, partial(stated, each.name)) for each in ontology.statements),
    ]
