"""Finds the rows that can share templates, and makes those from one row of each group."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bans import Bans
from dnlg.data_to_text.bulk.joining import Template
from dnlg.data_to_text.bulk.labelling import Labelled, labels_at
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.explaining import explained
from dnlg.data_to_text.realisation.fill import GAP
from dnlg.data_to_text.realisation.traits import Contact, contacts, surroundings
from dnlg.data_to_text.sources import Sources
from dnlg.data_to_text.variety import good_places
from dnlg.data_to_text.writer import Writer
from dnlg.errors import RowError
from dnlg.formats.columnar import Ints
from dnlg.formats.grouping import Coded, Groups, group
from dnlg.texts import Text

TEMPLATES_KEPT = 50_000  # a shape's drafts count as several


@dataclass(frozen=True)
class Asked:
    choices: Choices  # whose `top` is the number of texts to search for
    bans: Bans
    most: int  # the texts to choose from


@dataclass(frozen=True)
class SharedTexts:
    """What the rows of a group get: the same texts but for their values, best first."""

    texts: Sequence[Text]
    templates: Sequence[Template]
    good: Sequence[int] = (0,)  # those that a lot may draw


@dataclass
class KeptShape:
    """What is kept for a shape. It has no drafts if there is nothing to say."""

    drafts: Sequence[Draft] = ()
    complete: bool = True  # or it has only the best draft, since the others cost as much again
    contacts: set[Contact] = field(default_factory=set)
    slotted: set[str] = field(default_factory=set)  # the fields that have slots
    shared: dict[Hashable, SharedTexts] = field(default_factory=dict)  # by the traits of those fields

    @property
    def size(self) -> int:
        return 1 + len(self.drafts) + sum(len(each.templates) for each in self.shared.values())


class Sharer:
    def __init__(self, writer: Writer, sources: Sources) -> None:
        self._writer, self._cited = writer, sources.cited
        self._kept_shapes: OrderedDict[Hashable, KeptShape] = OrderedDict()  # the least recently used first
        self._size = 0
        self.sources: dict[tuple[str, int], int] = {}  # numbers each variant of a column that a slot has had

    def share(
        self, columns: Sequence[Labelled], shapes: Groups, keys: Sequence[Hashable], asked: Asked
    ) -> tuple[Ints, list[SharedTexts]]:
        """For each row a position among the shared texts, or -1 if it is better written by itself."""
        table = (asked, *(column.name for column in columns))
        examples, counts = shapes.examples.tolist(), np.bincount(shapes.of).tolist()
        kept_shapes: dict[int, KeptShape] = {}
        for shape, key in enumerate(keys):
            if kept := self._take((table, key)):
                kept_shapes[shape] = kept
            elif counts[shape] > 1:
                kept_shapes[shape] = self._kept_shape(
                    columns, examples[shape], asked, complete=asked.most > 1
                )
        chosen, shared, spoiled = self._match(columns, shapes, kept_shapes, asked)
        if spoiled:
            kept_shapes |= {
                shape: self._kept_shape(columns, examples[shape], asked, complete=True) for shape in spoiled
            }
            chosen, shared, _ = self._match(columns, shapes, kept_shapes, asked)
        for shape, kept in kept_shapes.items():
            self._keep((table, keys[shape]), kept)
        return chosen, shared

    def _take(self, key: Hashable) -> KeptShape | None:
        if kept := self._kept_shapes.pop(key, None):
            self._size -= kept.size
        return kept

    def _keep(self, key: Hashable, kept: KeptShape) -> None:
        self._kept_shapes[key] = kept
        self._size += kept.size
        while self._size > TEMPLATES_KEPT:
            self._take(next(iter(self._kept_shapes)))

    def _match(
        self, columns: Sequence[Labelled], shapes: Groups, kept_shapes: Mapping[int, KeptShape], asked: Asked
    ) -> tuple[Ints, list[SharedTexts], set[int]]:
        """As `share`, with the shapes that need more drafts because some row's values spoil the best."""
        traits = _traits(columns, set().union(*(kept.contacts for kept in kept_shapes.values())))
        groups = group([shapes.of, *(each.codes for each in traits.values())], len(shapes.of))
        rows, places = groups.examples, np.full(len(groups.examples), -1)
        examples = zip(
            rows.tolist(), shapes.of[rows].tolist(), *(t.at(rows) for t in traits.values()), strict=True
        )
        shared: list[SharedTexts] = []
        spoiled = set()
        for number, (row, shape, *found) in enumerate(examples):
            if (kept := kept_shapes.get(shape)) and kept.drafts:
                key = tuple([each for name, each in zip(traits, found, strict=True) if name in kept.slotted])
                if not (own_texts := kept.shared.get(key)):
                    own_texts = kept.shared[key] = self._shared_texts(kept, columns, row, asked)
                if own_texts.texts[0].awkward and not kept.complete:
                    spoiled.add(shape)
                places[number] = len(shared)
                shared.append(own_texts)
        return places[groups.of], shared, spoiled

    def _kept_shape(self, columns: Sequence[Labelled], row: int, asked: Asked, complete: bool) -> KeptShape:
        try:
            content = self._writer.selector.content(labels_at(columns, row), asked.choices)
            drafts = list(
                islice(self._writer.drafts(content, asked.choices, asked.bans), None if complete else 1)
            )
        except RowError:
            return KeptShape()
        found = contacts(
            drafts, {u.name: u.field for u in (*content.said, *content.spare)}, self._writer.survey
        )
        return KeptShape(drafts, complete, found, {name for name, _, _ in found})

    def _shared_texts(
        self, kept: KeptShape, columns: Sequence[Labelled], row: int, asked: Asked
    ) -> SharedTexts:
        cells = [column.labels(row) for column in columns]
        slots = {label.name: (at, item) for at, own in enumerate(cells) for item, label in enumerate(own)}
        labels, choices = sum(cells, ()), asked.choices
        content = self._writer.selector.content(labels, choices)
        texts = list(islice(self._writer.filled(kept.drafts, content, choices, blank=True), asked.most))
        if choices.explain:
            texts = [
                self._cited(explained(text, labels, self._writer.survey, choices.wording)) for text in texts
            ]
        templates = []
        for parts in (text.text.split(GAP) for text in texts):
            places = [(variant, *slots[name]) for variant, name in zip(parts[1::3], parts[2::3], strict=True)]
            sources = [self.sources.setdefault(place[:2], len(self.sources)) for place in places]
            templates.append(Template(parts[::3], sources, [item for _, _, item in places]))
        return SharedTexts(texts, templates, good_places(texts))


def _traits(columns: Sequence[Labelled], found: set[Contact]) -> dict[str, Coded[Hashable]]:
    """By field, the traits of each row's values. Only fields with slots have any."""
    around = surroundings(found)
    slotted = {column.field.name: column for column in columns if column.field.name in around}
    for name, column in slotted.items():
        for other in around[name]["next"]:  # one value may end in the word that starts the next
            words = slotted[other].edge_words(0)
            repeated = words.filter(pc.is_in(words, column.edge_words(-1))).unique().to_pylist()
            around[name]["after"].update(repeated)
            around[other]["before"].update(repeated)
    return {name: column.traits(around[name]) for name, column in slotted.items()}
