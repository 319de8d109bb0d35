"""Opens the writer that a model of fields was trained for, and remembers its drafts for each shape."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fragment_writer import FragmentWriter
from dnlg.data_to_text.fragments.banned import Banned
from dnlg.data_to_text.fragments.index import Index, index_table
from dnlg.data_to_text.paper import Paper
from dnlg.data_to_text.paper.content_plan import BIGRAMS, LABELS, ContentPlanner
from dnlg.data_to_text.paper_writer import PaperWriter
from dnlg.data_to_text.ranking.consensus import Consensus
from dnlg.data_to_text.ranking.rank import Ranker
from dnlg.data_to_text.realisation.fallback import Fallback
from dnlg.lm import LanguageModel

SHAPES_KEPT = 20_000

Writer = FragmentWriter | PaperWriter | Fallback
_OpenWriter = Callable[[pa.Table, int], Writer]  # from an index and a beam width


class Drafter:
    def __init__(self, folder: Path, survey: Survey, counts: store.Counts, usual_act: str) -> None:
        self._index, self._writer = _read_writer(folder, survey, counts, usual_act)
        self.writer = lru_cache(4)(self._open_writer)
        self.banned = lru_cache(4)(lambda ban: Banned(self._index, ban))
        self.drafts = lru_cache(SHAPES_KEPT)(self._drafts)

    def _open_writer(self, beam: int, ban: tuple[str, ...] = ()) -> Writer:
        return self._writer(self.banned(ban).rest() if ban else self._index, beam)

    def _drafts(self, shape: Shape, beam: int, most: int, ban: tuple[str, ...], traced: bool) -> list[Draft]:
        """Best first, with no fragment that `ban` rules out. Only `traced` drafts need know their fragments."""
        return self.writer(beam, ban).drafts(shape, most)


def _read_writer(
    folder: Path, survey: Survey, counts: store.Counts, usual_act: str
) -> tuple[pa.Table, _OpenWriter]:
    if not counts:  # the corpus had only other kinds of record
        return index_table({}), lambda index, beam: Fallback(survey)
    lm = LanguageModel(folder / store.NGRAMS)
    if survey.settings.method == "paper":
        paper = Paper(counts, lm)
        return index_table({}), lambda index, beam: PaperWriter(Fallback(survey), paper, beam)
    ranker = Ranker(
        Consensus(store.read_table(folder / store.EXAMPLE_TEXTS)),
        ContentPlanner(counts.get(LABELS, {}), counts.get(BIGRAMS, {})),
        lm,
        survey,
        store.read_json(folder / store.WEIGHTS),
    )
    reader = store.read_reader(folder, survey)
    return store.read_table(folder / store.FRAGMENT_INDEX), lambda index, beam: FragmentWriter(
        survey, Index(index), reader, ranker, usual_act, beam
    )
