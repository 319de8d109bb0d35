"""Finds the rows that can share templates, and makes those from one row of each group."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from dnlg.data_to_text.bulk.grouping import Groups, group
from dnlg.data_to_text.bulk.joining import Template
from dnlg.data_to_text.bulk.labelling import Labelled
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.fields_writer import Content, FieldsWriter
from dnlg.data_to_text.realisation.fill import GAP
from dnlg.data_to_text.realisation.traits import Contact, contacts, surroundings
from dnlg.data_to_text.variety import good_places
from dnlg.errors import RowError
from dnlg.formats.columnar import Ints
from dnlg.texts import Text

TEMPLATES_KEPT = 50_000  # a shape's drafts count as several


@dataclass(frozen=True)
class Asked:
    beam: int
    most: int
    require: tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    """What the rows of a group get: the same texts but for their values, best first."""

    texts: Sequence[Text]
    templates: Sequence[Template]
    good: Sequence[int] = (0,)  # those that a lot may draw


@dataclass(frozen=True)
class Frame:
    """What is kept for a shape. It has no drafts if there is nothing to say."""

    drafts: Sequence[Draft]
    contacts: set[Contact]
    slotted: set[str]  # the fields that have slots
    wordings: dict[Hashable, Wording] = field(default_factory=dict)  # by the traits of those fields


def shapes_of(columns: Sequence[Labelled]) -> tuple[Groups, list[tuple[str, ...]]]:
    """The rows by shape, and a key for each shape that holds from one batch to the next."""
    kinds = [column.kinds() for column in columns]
    shapes = group((each.codes for each in kinds), len(columns[0].codes))
    return shapes, list(zip(*(each.at(shapes.examples) for each in kinds), strict=True))


class Sharer:
    def __init__(self, writer: FieldsWriter) -> None:
        self._writer = writer
        self._frames: OrderedDict[Hashable, Frame] = OrderedDict()
        self._size = 0

    def share(
        self, columns: Sequence[Labelled], shapes: Groups, keys: Sequence[Hashable], asked: Asked
    ) -> tuple[Ints, list[Wording]]:
        """For each row a position among the wordings, or -1 if it is better written by itself."""
        table = (asked.beam, asked.most, asked.require, *(column.name for column in columns))
        counts = np.bincount(shapes.of).tolist()
        frames = [
            self._frame((table, key), columns, row, asked) if count > 1 else self._frames.get((table, key))
            for key, row, count in zip(keys, shapes.examples.tolist(), counts, strict=True)
        ]
        around = surroundings(set().union(*(frame.contacts for frame in frames if frame)))
        slotted = {column.field.name: column for column in columns if column.field.name in around}
        for name, column in slotted.items():
            for other in around[name]["next"]:  # one value may end in the word that starts the next
                words = slotted[other].edge_words(0)
                repeated = words.filter(pc.is_in(words, column.edge_words(-1))).unique().to_pylist()
                around[name]["after"].update(repeated)
                around[other]["before"].update(repeated)
        traits = [column.traits(around[name]) for name, column in slotted.items()]
        groups = group([shapes.of, *(each.codes for each in traits)], len(shapes.of))

        wordings: list[Wording] = []
        places = []
        rows = groups.examples
        for row, shape, *found in zip(
            rows.tolist(), shapes.of[rows].tolist(), *(each.at(rows) for each in traits), strict=True
        ):
            if (frame := frames[shape]) and frame.drafts:
                key = tuple([each for name, each in zip(slotted, found, strict=True) if name in frame.slotted])
                if not (wording := frame.wordings.get(key)):
                    wording = frame.wordings[key] = self._wording(frame, columns, row, asked)
                    self._size += len(wording.templates)
                wordings.append(wording)
            places.append(len(wordings) - 1 if frame and frame.drafts else -1)
        while self._size > TEMPLATES_KEPT:
            _, oldest = self._frames.popitem(last=False)
            self._size -= 1 + len(oldest.drafts) + sum(len(w.templates) for w in oldest.wordings.values())
        return np.array(places)[groups.of], wordings

    def _content(self, columns: Sequence[Labelled], row: int, asked: Asked) -> tuple[Content, dict[str, tuple[int, int]]]:
        """The row's content, and by label the column and the item that hold its value."""
        cells = [column.labels(row) for column in columns]
        slots = {label.name: (at, item) for at, labels in enumerate(cells) for item, label in enumerate(labels)}
        return self._writer.content(sum(cells, ()), asked.require), slots

    def _frame(self, key: Hashable, columns: Sequence[Labelled], row: int, asked: Asked) -> Frame:
        if key not in self._frames:
            try:
                content, _ = self._content(columns, row, asked)
                drafts = self._writer.drafts(content, asked.beam, asked.most)
                found = contacts(drafts, {each.name: each.field for each in content.said}, self._writer.survey)
            except RowError:
                drafts, found = (), set()
            self._frames[key] = Frame(drafts, found, {name for name, _, _ in found})
            self._size += 1 + len(drafts)
        self._frames.move_to_end(key)
        return self._frames[key]

    def _wording(self, frame: Frame, columns: Sequence[Labelled], row: int, asked: Asked) -> Wording:
        content, slots = self._content(columns, row, asked)
        texts = list(islice(self._writer.filled(frame.drafts, content, blank=True), asked.most))
        templates = []
        for parts in (text.text.split(GAP) for text in texts):
            places = [slots[name] for name in parts[1::2]]
            templates.append(Template(parts[::2], [at for at, _ in places], [item for _, item in places]))
        return Wording(texts, templates, good_places(texts))
