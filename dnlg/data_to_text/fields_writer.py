"""Texts for a table row or a dialogue act: select facts, draft once per shape, and fill in the values."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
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
from dnlg.records import Record
from dnlg.texts import Text

WINDOW = 12  # drafts to choose the best text from, since a record's values may spoil some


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
        labels = said = self.survey.labels(record)
        if record.selective and self.selection.given:
            said = self.selection.select(labels, {*require, *self.survey.settings.require})
        if not said and (labels or not record.act):
            raise RowError("nothing_to_say", _nothing_to_say(labels, self.selection))
        # An act means nothing to a corpus without acts, and a record without one has the usual.
        act = record.act if record.act and (self._has_acts or not said) else self._usual_act
        names = {label.name for label in said}
        omitted = tuple(dict.fromkeys(label.field for label in labels if label.name not in names))
        shape = Shape.of(act, said)

        # The banned fragments are left out of a second search only, so that other rows keep their texts.
        for without in dict.fromkeys([(), ban]):
            drafts = self.drafter.drafts(shape, beam, WINDOW + most - 1, without, explain)
            allowed = filter(self.drafter.banned(ban).allows, drafts) if ban else drafts
            texts = (t for t in self._filled(allowed, said, omitted, explain) if not is_banned(t.text, ban))
            if best := next(texts, None):
                yield best
                yield from texts
                return

    def _filled(
        self, drafts: Iterable[Draft], said: Sequence[Label], omitted: tuple[str, ...], explain: bool
    ) -> Iterator[Text]:
        values, doubtful = {label.name: label for label in said}, self.survey.doubtful(said)
        seen: set[str] = set()
        spoiled: list[Text] = []  # these wait for the end
        for rank, draft in enumerate(drafts):
            if rank == WINDOW and len(spoiled) == len(seen):
                yield spoiled.pop(0)
            filled = fill(draft, values, self.survey, explain)
            if filled.text not in seen:
                seen.add(filled.text)
                tree = draft.tree if explain else ()
                text = Text(filled.text, (), draft.score, draft.status, omitted, filled.spans, tree=tree)
                if filled.awkward or is_banned(" ".join(words_of(draft.tokens)), doubtful):
                    spoiled.append(replace(text, awkward=True))
                else:
                    yield text
        yield from spoiled


def _nothing_to_say(labels: Collection[Label], selection: Selection) -> str:
    given = ", ".join(dict.fromkeys(label.field for label in labels)) or "none"
    known = ", ".join(sorted(topic for topic in selection.said if "\t" not in topic))
    return (
        f"The model's texts mention none of this record's fields ({given}); they mention {known}. "
        "Rename the columns to match, or force one with --require."
    )
