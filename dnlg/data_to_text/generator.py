"""A record's way to a text: select facts, draft once per shape, and fill in the values."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from pathlib import Path

from dnlg.data_to_text import store
from dnlg.data_to_text.consensus import Consensus
from dnlg.data_to_text.counting import ACTS, GIVEN, SAID
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fallback import Fallback
from dnlg.data_to_text.fill import Filled, fill
from dnlg.data_to_text.fragment_writer import FragmentWriter
from dnlg.data_to_text.index import Index
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.paper import Paper
from dnlg.data_to_text.paper.content_plan import BIGRAMS, LABELS, ContentPlanner
from dnlg.data_to_text.paper_writer import PaperWriter
from dnlg.data_to_text.rank import Ranker
from dnlg.data_to_text.selection import Selection
from dnlg.errors import RowError
from dnlg.lm import LanguageModel
from dnlg.records import Record
from dnlg.texts import Text

BEAM = 20
SPARE = 7  # drafts beyond those asked for, since a record's values may spoil some or make two alike


class Generator:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self.survey = store.read_survey(folder)
        counts = store.read_counts(folder)
        self.selection = Selection(counts.get(GIVEN, {}), counts.get(SAID, {}))
        self._acts = counts[ACTS]
        lm = LanguageModel(folder / store.NGRAMS)
        if self.survey.settings.method == "paper":
            paper = Paper(counts, lm)
            self.writer = lru_cache(4)(lambda beam: PaperWriter(Fallback(self.survey), paper, beam))
        else:
            index = Index(store.read_table(folder / store.FRAGMENT_INDEX))
            reader = store.read_reader(folder, self.survey)
            consensus = Consensus(store.read_table(folder / store.EXAMPLE_TEXTS))
            planner = ContentPlanner(counts.get(LABELS, {}), counts.get(BIGRAMS, {}))
            ranker = Ranker(
                consensus, planner, lm, self.survey.style, store.read_json(folder / store.WEIGHTS)
            )
            self.writer = lru_cache(4)(
                lambda beam: FragmentWriter(self.survey, index, reader, ranker, self._usual_act, beam)
            )
        self._drafts = lru_cache(20_000)(self._draft)

    @cached_property
    def _usual_act(self) -> str:
        return max(sorted(self._acts), key=self._acts.__getitem__)

    def generate(self, record: Record, top: int, beam: int, require: Collection[str], explain: bool) -> Text:
        labels = self.survey.labels(record)
        said = self.selected(labels, require) if record.selective else list(labels)
        if not said and (labels or not record.act):
            raise RowError("nothing_to_say", _nothing_to_say(labels, self.selection))
        # An act means nothing to a corpus without acts, and a record without one has the usual.
        act = record.act if record.act and (any(self._acts) or not said) else self._usual_act
        values = {label.name: label for label in said}

        texts: dict[str, tuple[Filled, Draft]] = {}
        for draft in self._drafts(Shape.of(act, said), beam, top + SPARE):
            filled = fill(draft, values, self.survey, explain)
            texts.setdefault(filled.text, (filled, draft))
            if sum(not filled.awkward for filled, _ in texts.values()) == top:
                break
        (best, draft), *others = sorted(texts.values(), key=lambda pair: pair[0].awkward)[:top]
        omitted = tuple(dict.fromkeys(label.field for label in labels if label.name not in values))
        return Text(
            best.text,
            tuple(other.text for other, _ in others),
            draft.score,
            draft.status,
            omitted,
            best.spans,
        )

    def selected(self, labels: Collection[Label], require: Collection[str] = ()) -> list[Label]:
        return self.selection.select(list(labels), {*require, *self.survey.settings.require})

    def _draft(self, shape: Shape, beam: int, most: int) -> list[Draft]:
        return self.writer(beam).drafts(shape, most)


def _nothing_to_say(labels: Collection[Label], selection: Selection) -> str:
    given = ", ".join(dict.fromkeys(label.field for label in labels)) or "none"
    known = ", ".join(sorted(topic for topic in selection.said if "\t" not in topic))
    return (
        f"The model's texts mention none of this record's fields ({given}); they mention {known}. "
        "Rename the columns to match, or force one with --require."
    )
