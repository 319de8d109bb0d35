"""Finds the rows that can share templates, and makes those from one row of each group."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bans import Bans
from dnlg.data_to_text.bulk.joining import Template
from dnlg.data_to_text.bulk.labelling import Labelled
from dnlg.data_to_text.bulk.templates import AllShared, SharedTexts
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.explaining import explained
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.parts import parts_of
from dnlg.data_to_text.realisation.fill import GAP
from dnlg.data_to_text.realisation.traits import Contact, contacts, surroundings
from dnlg.data_to_text.sources import Sources
from dnlg.data_to_text.variety import good_places
from dnlg.data_to_text.writer import WINDOW, Writer
from dnlg.errors import RowError
from dnlg.formats.records.columnar import Ints
from dnlg.formats.records.grouping import Coded, Groups, group

TEMPLATES_KEPT = 100_000  # a shape's candidates count as several


@dataclass(frozen=True)
class Asked:
    choices: Choices  # whose `top` is the number of texts to search for
    bans: Bans
    most: int  # the texts to choose from
    fewest: int = 2  # rows that make a new shape worth its templates

    @staticmethod
    def of(generator: Generator, choices: Choices) -> "Asked":
        searched, bans, wanted = generator.searching_for(choices, choices.vary)
        return Asked(replace(searched, max_chars=None), bans, wanted)


@dataclass(frozen=True)
class Cases:
    """Some of a batch's rows, grouped by what they are to say."""

    rows: Ints
    shapes: Groups  # of those rows
    keys: Sequence[Hashable]  # for each shape; they hold from one batch to the next
    columns: Sequence[int]  # that their slots may name
    content: Callable[[int], Content]  # of a row

    def at(self, places: Ints) -> "Cases":
        shapes = group([self.shapes.of[places]], len(places))
        keys = [self.keys[shape] for shape in self.shapes.of[places][shapes.examples].tolist()]
        return replace(self, rows=self.rows[places], shapes=shapes, keys=keys)


@dataclass
class KeptShape:
    """What is kept for a shape. It has no candidates if there is nothing to say."""

    candidates: Sequence[Candidate] = ()
    complete: bool = True  # or it has only the best candidate, since the others cost as much again
    contacts: set[Contact] = field(default_factory=set)
    slotted: set[str] = field(default_factory=set)  # the fields that have slots
    shared: dict[Hashable, SharedTexts] = field(default_factory=dict)  # by the traits of those fields

    @property
    def size(self) -> int:
        return 1 + len(self.candidates) + sum(len(each.templates) for each in self.shared.values())


class Sharer:
    def __init__(self, writer: Writer, sources: Sources) -> None:
        self._writer, self._cited = writer, sources.cited
        self._kept_shapes: OrderedDict[Hashable, KeptShape] = OrderedDict()  # the least recently used first
        self._size = 0
        self._table = lru_cache(8)(lambda *_: object())  # which is quick to look up
        self._sources: dict[tuple[str, int], int] = {}  # numbers each variant of a column that a slot has had

    def share(
        self, columns: Sequence[Labelled], cases: Sequence[Cases], asked: Asked
    ) -> tuple[list[Ints], AllShared]:
        """For each row of each, a position among the shared texts, or -1 if it is better written alone."""
        table = self._table(asked, *(column.name for column in columns))
        kept_shapes: list[dict[int, KeptShape]] = []
        for some in cases:
            examples, counts = some.rows[some.shapes.examples].tolist(), np.bincount(some.shapes.of).tolist()
            kept_shapes.append({})
            # Shapes with the same labels come together, since they are ranked by the same texts.
            for shape in sorted(range(len(some.keys)), key=lambda shape: str(some.keys[shape])):
                if kept := self._take((table, some.keys[shape])):
                    kept_shapes[-1][shape] = kept
                elif counts[shape] >= asked.fewest:
                    kept_shapes[-1][shape] = self._kept_shape(some, examples[shape], asked, asked.most > 1)
        while True:
            traits = _traits(columns, set().union(*(k.contacts for own in kept_shapes for k in own.values())))
            shared: list[SharedTexts] = []
            found = [
                self._match(columns, *pair, traits, asked, shared)
                for pair in zip(cases, kept_shapes, strict=True)
            ]
            if not any(spoiled for _, spoiled in found):
                break
            for some, own, (_, spoiled) in zip(cases, kept_shapes, found, strict=True):
                own |= {shape: self._kept_shape(some, row, asked, True) for shape, row in spoiled.items()}
        for some, own in zip(cases, kept_shapes, strict=True):
            for shape, kept in own.items():
                self._keep((table, some.keys[shape]), kept)
        return [chosen for chosen, _ in found], self.with_values(columns, shared)

    def with_values(self, columns: Sequence[Labelled], shared: Sequence[SharedTexts]) -> AllShared:
        """The texts, with the values of each source up to the last that some template has a slot for."""
        used = {at for each in shared for template in each.templates for at in template.columns}
        unused = pa.array([], pa.string()), columns[0].codes
        found = [
            columns[at].printed(variant) if number in used else unused
            for (variant, at), number in self._sources.items()
        ]
        return AllShared(shared, found[: max(used, default=0) + 1] or [unused])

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
        self,
        columns: Sequence[Labelled],
        cases: Cases,
        kept_shapes: Mapping[int, KeptShape],
        all_traits: Mapping[str, Coded[Hashable]],
        asked: Asked,
        shared: list[SharedTexts],
    ) -> tuple[Ints, dict[int, int]]:
        """Adds to `shared`. Returns the shapes that need more candidates, with a row that spoils the best."""
        slotted, shapes = set().union(*(kept.slotted for kept in kept_shapes.values())), cases.shapes
        traits = {name: each for name, each in all_traits.items() if name in slotted}
        groups = group([shapes.of, *(each.codes[cases.rows] for each in traits.values())], len(shapes.of))
        rows, places = cases.rows[groups.examples], np.full(len(groups.examples), -1)
        examples = zip(
            rows.tolist(),
            shapes.of[groups.examples].tolist(),
            *(t.at(rows) for t in traits.values()),
            strict=True,
        )
        spoiled, numbers = {}, dict[int, int]()
        for number, (row, shape, *found) in enumerate(examples):
            if (kept := kept_shapes.get(shape)) and kept.candidates:
                key = tuple([each for name, each in zip(traits, found, strict=True) if name in kept.slotted])
                if not (own_texts := kept.shared.get(key)):
                    own_texts = kept.shared[key] = self._shared_texts(kept, columns, cases, row, asked)
                if own_texts.texts[0].awkward and not kept.complete:
                    spoiled[shape] = row
                places[number] = place = numbers.setdefault(id(own_texts), len(shared))
                if place == len(shared):
                    shared.append(own_texts)
        return places[groups.of], spoiled

    def _kept_shape(self, cases: Cases, row: int, asked: Asked, complete: bool) -> KeptShape:
        try:
            content = cases.content(row)
            if parts_of(content, self._writer.proposer.planner.topics, self._writer.ontology):
                return KeptShape()
            most = WINDOW if asked.most == 1 else None  # the best text is from those
            candidates = list(
                islice(self._writer.candidates(content, asked.choices, asked.bans), most if complete else 1)
            )
        except RowError:
            return KeptShape()
        found = contacts(
            candidates, {u.name: u.field for u in (*content.said, *content.spare)}, self._writer.ontology
        )
        return KeptShape(candidates, complete, found, {name for name, _, _ in found})

    def _shared_texts(
        self, kept: KeptShape, columns: Sequence[Labelled], cases: Cases, row: int, asked: Asked
    ) -> SharedTexts:
        cells = {at: columns[at].labels(row) for at in cases.columns}
        slots = {label.name: (at, item) for at, own in cells.items() for item, label in enumerate(own)}
        choices = asked.choices
        texts = list(
            islice(self._writer.filled(kept.candidates, cases.content(row), choices, blank=True), asked.most)
        )
        if choices.explain:
            labels = sum(cells.values(), ())
            texts = [
                self._cited(explained(text, labels, self._writer.ontology, choices.wording)) for text in texts
            ]
        templates = []
        for parts in (text.text.split(GAP) for text in texts):
            places = [(variant, *slots[name]) for variant, name in zip(parts[1::3], parts[2::3], strict=True)]
            sources = [self._sources.setdefault(place[:2], len(self._sources)) for place in places]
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
