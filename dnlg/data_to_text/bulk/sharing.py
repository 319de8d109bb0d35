"""Finds the rows that can share templates, and makes those from one row of each group."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from dnlg.data_to_text.bulk.grouping import Coded, Groups, group
from dnlg.data_to_text.bulk.joining import Template
from dnlg.data_to_text.bulk.labelling import Labelled, labels_at
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.fields_writer import FieldsWriter
from dnlg.data_to_text.realisation.fill import GAP
from dnlg.data_to_text.realisation.traits import Contact, contacts, surroundings
from dnlg.data_to_text.variety import good_places
from dnlg.errors import RowError
from dnlg.formats.columnar import Ints
from dnlg.texts import Text

TEMPLATES_KEPT = 50_000  # a shape's drafts count as several


@dataclass(frozen=True)
class Asked:
    top: int
    most: int  # texts to choose them from
    beam: int
    require: tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    """What the rows of a group get: the same texts but for their values, best first."""

    texts: Sequence[Text]
    templates: Sequence[Template]
    good: Sequence[int] = (0,)  # those that a lot may draw


@dataclass
class Frame:
    """What is kept for a shape. It has no drafts if there is nothing to say."""

    drafts: Sequence[Draft] = ()
    complete: bool = True  # or it has only the best draft, since the others cost as much again
    contacts: set[Contact] = field(default_factory=set)
    slotted: set[str] = field(default_factory=set)  # the fields that have slots
    wordings: dict[Hashable, Wording] = field(default_factory=dict)  # by the traits of those fields

    @property
    def size(self) -> int:
        return 1 + len(self.drafts) + sum(len(each.templates) for each in self.wordings.values())


class Sharer:
    def __init__(self, writer: FieldsWriter) -> None:
        self._writer = writer
        self._frames: OrderedDict[Hashable, Frame] = OrderedDict()  # the least recently used first
        self._size = 0

    def share(
        self, columns: Sequence[Labelled], shapes: Groups, keys: Sequence[Hashable], asked: Asked
    ) -> tuple[Ints, list[Wording]]:
        """For each row a position among the wordings, or -1 if it is better written by itself."""
        table = (asked, *(column.name for column in columns))
        examples, counts = shapes.examples.tolist(), np.bincount(shapes.of).tolist()
        frames: dict[int, Frame] = {}
        for shape, key in enumerate(keys):
            if frame := self._take((table, key)):
                frames[shape] = frame
            elif counts[shape] > 1:
                frames[shape] = self._frame(columns, examples[shape], asked, complete=asked.most > 1)
        chosen, wordings, spoiled = self._match(columns, shapes, frames, asked)
        if spoiled:
            frames |= {
                shape: self._frame(columns, examples[shape], asked, complete=True) for shape in spoiled
            }
            chosen, wordings, _ = self._match(columns, shapes, frames, asked)
        for shape, frame in frames.items():
            self._keep((table, keys[shape]), frame)
        return chosen, wordings

    def _take(self, key: Hashable) -> Frame | None:
        if frame := self._frames.pop(key, None):
            self._size -= frame.size
        return frame

    def _keep(self, key: Hashable, frame: Frame) -> None:
        self._frames[key] = frame
        self._size += frame.size
        while self._size > TEMPLATES_KEPT:
            self._take(next(iter(self._frames)))

    def _match(
        self, columns: Sequence[Labelled], shapes: Groups, frames: Mapping[int, Frame], asked: Asked
    ) -> tuple[Ints, list[Wording], set[int]]:
        """As `share`, with the shapes that need more drafts because some row's values spoil the best."""
        traits = _traits(columns, set().union(*(frame.contacts for frame in frames.values())))
        groups = group([shapes.of, *(each.codes for each in traits.values())], len(shapes.of))
        rows, places = groups.examples, np.full(len(groups.examples), -1)
        examples = zip(
            rows.tolist(), shapes.of[rows].tolist(), *(t.at(rows) for t in traits.values()), strict=True
        )
        wordings: list[Wording] = []
        spoiled = set()
        for number, (row, shape, *found) in enumerate(examples):
            if (frame := frames.get(shape)) and frame.drafts:
                key = tuple([each for name, each in zip(traits, found, strict=True) if name in frame.slotted])
                if not (wording := frame.wordings.get(key)):
                    wording = frame.wordings[key] = self._wording(frame, columns, row, asked)
                if wording.texts[0].awkward and not frame.complete:
                    spoiled.add(shape)
                places[number] = len(wordings)
                wordings.append(wording)
        return places[groups.of], wordings, spoiled

    def _frame(self, columns: Sequence[Labelled], row: int, asked: Asked, complete: bool) -> Frame:
        try:
            content = self._writer.content(labels_at(columns, row), asked.require)
        except RowError:
            return Frame()
        query = content.shape, asked.beam, asked.most
        drafts = list(self._writer.drafts(*query)) if complete else self._writer.leading(*query)
        found = contacts(drafts, {each.name: each.field for each in content.said}, self._writer.survey)
        return Frame(drafts, complete, found, {name for name, _, _ in found})

    def _wording(self, frame: Frame, columns: Sequence[Labelled], row: int, asked: Asked) -> Wording:
        cells = [column.labels(row) for column in columns]
        slots = {
            label.name: (at, item) for at, labels in enumerate(cells) for item, label in enumerate(labels)
        }
        content = self._writer.content(sum(cells, ()), asked.require)
        texts = list(islice(self._writer.filled(frame.drafts, content, blank=True), asked.most))
        templates = []
        for parts in (text.text.split(GAP) for text in texts):
            places = [slots[name] for name in parts[1::2]]
            templates.append(Template(parts[::2], [at for at, _ in places], [item for _, item in places]))
        return Wording(texts, templates, good_places(texts))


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
