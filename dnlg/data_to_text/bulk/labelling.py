"""A column's labels and traits. Values that are simply copied are sorted by Arrow, and one of each sort is
labelled; any other value is labelled by itself.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.deriving import derived_columns
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.layout.blocks import SPECIAL
from dnlg.data_to_text.mr.conditions import Condition, items_in, length_of, size_of
from dnlg.data_to_text.mr.fields import Field, copying
from dnlg.data_to_text.mr.labels import Label, keys_of
from dnlg.data_to_text.realisation.printing import (
    AS_IT_IS,
    CAPITAL,
    JUXTAPOSED,
    MINUSES,
    MONEY,
    NONE,
    ONE_DECIMAL,
    UNSIGNED,
    printed,
)
from dnlg.data_to_text.realisation.traits import Surroundings, traits
from dnlg.data_to_text.review.binding import worked_name
from dnlg.data_to_text.tokens import is_currency
from dnlg.data_to_text.writer import Writer
from dnlg.formats.records.columnar import Column, Ints, Mask, Records, as_mask, matches, patched, values_in
from dnlg.formats.records.grouping import Coded, Groups, coded, group
from dnlg.languages import Language
from dnlg.utils.ragged import Floats
from dnlg.wording.working import worked_out

Labels = tuple[Label, ...]

_CHANGING = {
    UNSIGNED: "^[-−]",
    MONEY: f"^[-−]|{ONE_DECIMAL}",
    CAPITAL: r"^\p{Ll}",
    NONE: "^$",
    JUXTAPOSED: "^$",
}


class Labelled:
    """Its distinct cells are numbered with the copied ones first."""

    def __init__(self, name: str, column: Column, writer: Writer, choices: Choices) -> None:
        self.name, self._writer, self._ontology = name, writer, writer.ontology
        self._inflector = writer.selector.inflector(choices.wording)
        self.field = self._ontology.fields.get(known := self._labels("x")[0].field) or Field(known)
        self._assumed = {field.only for field in self._ontology.fields.values() if field.only}
        self._assumed |= writer.telling(known)
        lower = pc.utf8_lower(column.values)
        copied = (
            np.zeros(len(lower), np.bool_)
            if writer.labeller.looks_at(self.field, choices.require)
            or (self._inflector and self._inflector.looks_at(known))
            else self._are_copied(column, lower)
        )
        self.are_copied: Mask = copied  # by distinct cell
        self._copied, self._lower = column.values.filter(copied), lower.filter(copied)
        self._others = [self._labels(cell) for cell in column.values.filter(~copied).to_pylist()]
        # Not `cache(method)`: that cycle would hold the batch until the collector next runs, which is seldom.
        self._variants: dict[str, tuple[pa.Array, Ints]] = {}
        self._traits: tuple[Surroundings, Coded[Hashable]] | None = None
        self.codes: Ints = (
            np.where(copied, copied.cumsum(), copied.sum() + (~copied).cumsum())[column.codes] - 1
        )

    def _labels(self, cell: str) -> Labels:
        labels = self._writer.labeller.cell_labels(self.name, *values_in(cell))
        return tuple(map(self._inflector.inflected, labels)) if self._inflector else labels

    def _are_copied(self, column: Column, lower: pa.Array) -> Mask:
        language = self._ontology.language
        if not (rule := copying(self.field, language)):
            return np.zeros(len(lower), np.bool_)
        pattern, keys = rule
        copied = column.plain & (
            _among(lower, {*keys, *self._assumed, "0", "1", *language.small_numbers[1:2]}) == 0
        )
        if self._ontology.style.markup:
            copied &= ~matches(column.values, SPECIAL)
        else:
            copied &= ~matches(column.values, r"&#?\w+;|\\,", needs=b"&\\")
        remarked = rf"^(?:{'|'.join(map(re.escape, language.no_value))})(?:[,;] | \()"
        copied &= ~matches(lower, remarked, needs=b",;(")
        return copied & matches(lower, pattern) if pattern else copied

    def labels(self, row: int) -> Labels:
        code, copied = int(self.codes[row]), len(self._copied)
        return self._labels(self._copied[code].as_py()) if code < copied else self._others[code - copied]

    @cached_property
    def kinds(self) -> Coded[str]:
        """By row, what its cell adds to the shape, and to what is selected and doubted."""
        first = [self._labels(cell) for cell in self._copied[:1].to_pylist()]
        kinds = map(self._kind, [*first, *self._others])
        return coded(kinds, np.maximum(self.codes - len(self._copied) + len(first), 0))

    def _kind(self, labels: Labels) -> str:
        return repr(
            [
                (
                    each.blanked(),
                    each.form,
                    each.article,
                    each.settled,
                    each.plural,
                    bool(each.items),
                    each.lexeme and each.lexeme.blanked(),
                    each.key in self._assumed and each.key,
                )
                for each in labels
            ]
        )

    def meets(self, test: Callable[[Label], bool]) -> Mask:
        """By row, whether any of its labels does. Each distinct cell is looked at."""
        cells = (*map(self._labels, self._copied.to_pylist()), *self._others)
        return np.array([any(map(test, labels)) for labels in cells], np.bool_)[self.codes]

    def sizes(self, key: str) -> Floats:
        """By row, the number that conditions see under this key of its field."""
        copied = map(size_of if key == self.field.name else length_of, self._lower.to_pylist())
        others = (keys_of(labels, self._ontology.language).get(key, "") for labels in self._others)
        return np.array([*copied, *map(size_of, others)], np.float64)[self.codes]

    def printed(self, variant: str) -> tuple[pa.Array, Ints]:
        """The labels' values, and by row the position of its first."""
        if variant not in self._variants:
            self._variants[variant] = self._print(variant)
        return self._variants[variant]

    def _print(self, variant: str) -> tuple[pa.Array, Ints]:
        values = self._copied
        if variant[0] != AS_IT_IS:  # few values differ in a variant, and only those are looked at
            changing = matches(values, _CHANGING.get(variant[0], ""))
            cells = values.filter(changing).to_pylist()
            values = patched(
                values, changing, [printed(Label("", "", "", c), variant, self._ontology) for c in cells]
            )
        others = pa.array(
            [printed(u, variant, self._ontology) for us in self._others for u in us], pa.string()
        )
        sizes = np.ones(len(self._copied) + len(self._others), np.int64)
        sizes[len(self._copied) :] = [len(labels) for labels in self._others]
        return pa.concat_arrays([values, others]), (sizes.cumsum() - sizes)[self.codes]

    def edge_words(self, side: int) -> pa.Array:
        """The values' first words for side 0, and their last for -1."""
        labels = [label for own in self._others for label in own]
        forms = (form for label in labels if label.lexeme for _, form in label.lexeme.forms)
        words = (value.lower().split() for value in (*(label.value for label in labels), *forms))
        return pa.concat_arrays([self._edges[side], pa.array([w[side] for w in words if w], pa.string())])

    @cached_property
    def _edges(self) -> tuple[pa.Array, pa.Array]:
        split = pc.split_pattern(self._lower, " ")
        offsets = split.offsets.to_numpy()
        return split.values.take(offsets[:-1]), split.values.take(offsets[1:] - 1)

    def traits(self, around: Surroundings) -> Coded[Hashable]:
        """Those for wider surroundings serve as well."""
        if not self._traits or any(words - self._traits[0][side] for side, words in around.items()):
            for side, words in self._traits[0].items() if self._traits else ():
                around[side] |= words
            self._traits = around, self._find_traits(around)
        return self._traits[1]

    def _find_traits(self, around: Surroundings) -> Coded[Hashable]:
        sorts = group(self._signs(around) if len(self._copied) else (), len(self._copied))
        examples = [self._labels(cell) for cell in self._copied.take(sorts.examples).to_pylist()]
        found = (
            tuple([traits(label, around, self._ontology) for label in labels])
            for labels in (*examples, *self._others)
        )
        places = np.concatenate([sorts.of, len(examples) + np.arange(len(self._others))])
        return coded(found, places[self.codes])

    def _signs(self, around: Surroundings) -> Iterable[Ints]:
        """Copied values that agree in all of these have the same traits."""
        values, lower, language = self._copied, self._lower, self._ontology.language
        first, last = self._edges
        yield (repeats := _among(first, around["before"]))
        yield _among(last, around["after"])
        yield self._own_signs
        if language.genitive in around["after"] | around["unit"]:
            yield Column.of(pc.utf8_slice_codeunits(lower, -2)).codes
        if language.inflects and around["after"]:
            numbers = matches(values, r"^\d")
            yield coded(
                ("", *map(language.category, values.filter(numbers).to_pylist())), numbers.cumsum() * numbers
            ).codes

        # The rest turns on more than the edges, so each such value is a sort of its own.
        heads = self._heads
        unsettled = np.array([not language.settles_sound(head) for head in heads.distinct])[heads.codes]
        priced = np.array([is_currency(head[0]) for head in heads.distinct])[heads.codes]
        alone = unsettled & (bool(around["adapting"] or language.inflects) | (repeats > 0) | priced)
        if around["adapting"] and language.plural_pattern:
            alone |= matches(values, language.plural_pattern)
        for unit in around["unit"]:
            alone |= as_mask(pc.ends_with(lower, unit))
        yield alone.cumsum() * alone

    @cached_property
    def _heads(self) -> Coded[str]:
        """The first two characters of each copied value."""
        heads = Column.of(pc.utf8_slice_codeunits(self._copied, 0, 2))
        return Coded(heads.values.to_pylist(), heads.codes)

    @cached_property
    def _own_signs(self) -> Ints:
        """Those that are the same in any surroundings."""
        language, (first, _) = self._ontology.language, self._edges
        openings = (
            (head[0].islower(), head[0] in MINUSES, is_currency(head[0]), language.sound(head))
            for head in self._heads.distinct
        )
        signs = (
            _flags(pc.equal(pc.binary_length(first), pc.binary_length(self._lower))),
            _among(first, set(language.articles)),
            matches(self._copied, r'[.!?]”?"?$', needs=b".!?").view(np.int8),
            coded(openings, self._heads.codes).codes,
        )
        return group(signs, len(self._copied)).of


def labelled(records: Records, writer: Writer, choices: Choices) -> list[Labelled]:
    columns = derived_columns(records, writer.ontology)
    if choices.wording:
        worked = worked_out(choices.wording, records.fields, len(records), choices.as_of)
        columns |= {worked_name(name): column for name, column in worked.items()}
    return [Labelled(name, column, writer, choices) for name, column in columns.items()]


def labels_at(columns: Sequence[Labelled], row: int) -> Labels:
    return sum((column.labels(row) for column in columns), ())


def content_at(
    columns: Sequence[Labelled], writer: Writer, choices: Choices, row: int, dropped: Collection[str] = ()
) -> Content:
    return writer.selector.content(labels_at(columns, row), choices, dropped=dropped)


def shapes_of(
    columns: Sequence[Labelled], tests: Sequence[Condition], as_of: str | None, rows: Ints
) -> tuple[Groups, list[tuple[str, ...]]]:
    """These rows by shape, and a key for each shape that holds from one batch to the next."""
    kinds = [*(column.kinds for column in columns), *outcomes(columns, tests, as_of)]
    shapes = group((each.codes[rows] for each in kinds), len(rows))
    return shapes, list(zip(*(each.at(rows[shapes.examples]) for each in kinds), strict=True))


def outcomes(
    columns: Sequence[Labelled], tests: Sequence[Condition], as_of: str | None
) -> Iterator[Coded[str]]:
    """By row, whether it meets each test of numbers. A cell's kind tells that of any other."""
    holders = {key: c for c in reversed(columns) for key in (c.field.name, items_in(c.field.name))}
    fixed = keys_of((), Language(), as_of or "")

    @cache
    def sizes(key: str) -> Floats:
        if key in holders:
            return holders[key].sizes(key)
        return np.full(len(columns[0].codes), size_of(fixed.get(key, "")))

    for test in (test for test in tests if test.is_numeric):
        yield Coded(["no", "yes"], test.is_met(sizes(test.field), sizes(test.against)).view(np.int8))


def _flags(flags: pa.Array) -> Ints:
    return as_mask(flags).view(np.int8)


def _among(values: pa.Array, words: set[str]) -> Ints:
    """A number from 1 for each of the words, and 0 for any other value."""
    if not words:
        return np.zeros(len(values), np.int32)
    found = pc.index_in(values, pa.array(list(words), pa.string()))
    numbers: Ints = found.fill_null(-1).to_numpy() + 1
    return numbers
