"""Texts for a table row or a dialogue act: select facts, draft once per shape, and fill in the values."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from dnlg.bans import is_banned
from dnlg.data_to_text import store
from dnlg.data_to_text.counting import ACTS, GIVEN, SAID
from dnlg.data_to_text.drafter import Drafter
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.selection import Selection
from dnlg.data_to_text.tokens import words_of
from dnlg.errors import RowError
from dnlg.formats.columns import fold
from dnlg.records import Fact, Record
from dnlg.texts import Text

WINDOW = 12  # drafts to choose the best text from, since a record's values may spoil some
CELLS_KEPT = 50_000

Query = tuple[Shape, int, int]  # with the beam's width, and the number of texts wanted


@dataclass(frozen=True)
class Content:
    """What a text is to say."""

    shape: Shape
    said: tuple[Label, ...]
    omitted: tuple[str, ...]


class FieldsWriter:
    def __init__(self, folder: Path) -> None:
        self.survey = store.read_survey(folder)
        counts = store.read_counts(folder)
        self.selection = Selection(counts.get(GIVEN, {}), counts.get(SAID, {}))
        acts = counts.get(ACTS, {"": 0})
        self._has_acts = any(acts)
        self._usual_act = max(sorted(acts), key=acts.__getitem__)
        self.drafter = Drafter(folder, self.survey, counts, self._usual_act)
        self.writer = self.drafter.writer
        self.searched: Mapping[Query, Sequence[Draft]] = {}  # `leading` drafts that another process found
        self.cell_labels = lru_cache(CELLS_KEPT)(self._cell_labels)

    def texts(
        self,
        record: Record,
        beam: int,
        most: int,
        require: Collection[str],
        explain: bool,
        ban: tuple[str, ...] = (),
    ) -> Iterator[Text]:
        """Distinct texts, best first. The best comes from the same drafts, however many are asked for."""
        content = self.content(self._labels(record), require, record.act, record.selective)
        # The banned fragments are left out of a second search only, so that other rows keep their texts.
        for without in dict.fromkeys([(), ban]):
            drafts = self.drafts(content.shape, beam, most, without, explain)
            allowed = filter(self.drafter.banned(ban).allows, drafts) if ban else drafts
            texts = (t for t in self.filled(allowed, content, explain) if not is_banned(t.text, ban))
            if best := next(texts, None):
                yield best
                yield from texts
                return

    def content(
        self, labels: tuple[Label, ...], require: Collection[str], act: str = "", selective: bool = True
    ) -> Content:
        said = labels
        if selective and self.selection.given:
            said = self.selection.select(labels, {*require, *self.survey.settings.require})
        if not said and (labels or not act):
            raise RowError("nothing_to_say", _nothing_to_say(labels, self.selection))
        # An act means nothing to a corpus without acts, and a record without one has the usual.
        act = act if act and (self._has_acts or not said) else self._usual_act
        names = {label.name for label in said}
        omitted = tuple(dict.fromkeys(label.field for label in labels if label.name not in names))
        return Content(Shape(act, tuple(map(_blanked, said))), said, omitted)

    def drafts(
        self, shape: Shape, beam: int, most: int, ban: tuple[str, ...] = (), traced: bool = False
    ) -> Iterator[Draft]:
        """Best first. Those after the first cost as much again, so nothing is done until it is asked for."""
        known = self.searched.get((shape, beam, most), ()) if self.searched and not (ban or traced) else ()
        yield from known
        if most == 1 or not known:
            yield from islice(
                self.drafter.drafts(shape, beam, WINDOW + most - 1, ban, traced), len(known), None
            )

    def leading(self, shape: Shape, beam: int, most: int) -> list[Draft]:
        """The drafts that are sure to be needed: the best for one text, and all for more."""
        return list(islice(self.drafts(shape, beam, most), 1 if most == 1 else None))

    def filled(
        self, drafts: Iterable[Draft], content: Content, explain: bool = False, blank: bool = False
    ) -> Iterator[Text]:
        """Distinct texts, or with `blank` their templates."""
        seen: set[str] = set()
        for text in self._unspoiled_first(drafts, content, explain, blank):
            if text.text not in seen:
                seen.add(text.text)
                yield text

    def _unspoiled_first(
        self, drafts: Iterable[Draft], content: Content, explain: bool, blank: bool
    ) -> Iterator[Text]:
        values, doubtful = {label.name: label for label in content.said}, self.survey.doubtful(content.said)
        spoiled: list[Text] = []  # these wait for the end
        for rank, draft in enumerate(drafts):
            if rank == WINDOW == len(spoiled):
                yield spoiled.pop(0)
            filled = fill(draft, values, self.survey, explain, blank)
            tree = draft.tree if explain else ()
            text = Text(filled.text, (), draft.score, draft.status, content.omitted, filled.spans, tree=tree)
            if filled.awkward or (doubtful and is_banned(" ".join(words_of(draft.tokens)), doubtful)):
                spoiled.append(replace(text, awkward=True))
            else:
                yield text
        yield from spoiled

    def _labels(self, record: Record) -> tuple[Label, ...]:
        """A table's cells are labelled one by one, and most have been met before."""
        cells = [(name, tuple(facts)) for name, facts in groupby(record.facts, attrgetter("field"))]
        apart = len({fold(name) for name, _ in cells}) == len(cells)
        if not apart or any(fact.group or fact.kind or fact.subject for fact in record.facts):
            return self.survey.labels(record)
        labels: list[Label] = []
        for name, facts in cells:
            labels += self.cell_labels(name, *[fact.value for fact in facts])
        return tuple(labels)

    def _cell_labels(self, column: str, *values: str) -> tuple[Label, ...]:
        return self.survey.labels(Record(tuple(Fact(column, value) for value in values)))


@lru_cache(CELLS_KEPT)
def _blanked(label: Label) -> Label:
    """The label as a shape has it. The shapes that are kept share these."""
    return Shape.of("", [label]).labels[0]


def _nothing_to_say(labels: Collection[Label], selection: Selection) -> str:
    given = ", ".join(dict.fromkeys(label.field for label in labels)) or "none"
    known = ", ".join(sorted(topic for topic in selection.said if "\t" not in topic))
    return (
        f"The model's texts mention none of this record's fields ({given}); they mention {known}. "
        "Rename the columns to match, or force one with --require."
    )
