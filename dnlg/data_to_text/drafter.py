"""Opens the writer that a model of fields was trained for, and remembers its drafts for each shape."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.content_plan import BIGRAMS, LABELS, ContentPlanner
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fragment_writer import FragmentWriter
from dnlg.data_to_text.fragments.banned import Banned
from dnlg.data_to_text.fragments.index import Index
from dnlg.data_to_text.fragments.layout import index_table
from dnlg.data_to_text.paper import Paper
from dnlg.data_to_text.paper_writer import PaperWriter
from dnlg.data_to_text.ranking.consensus import Consensus
from dnlg.data_to_text.ranking.rank import Ranker
from dnlg.data_to_text.realisation.fallback import Fallback
from dnlg.lm import LanguageModel
from dnlg.lm.batches import BatchModel
from dnlg.lm.user import UserModel

SHAPES_KEPT = 20_000

Writer = FragmentWriter | PaperWriter | Fallback
_OpenWriter = Callable[[Index, int], Writer]  # from an index and a beam width


class Drafter:
    def __init__(self, folder: Path, survey: Survey, counts: store.Counts, usual_act: str) -> None:
        self._index, self._writer = _read_writer(folder, survey, counts, usual_act)
        self.writer = lru_cache(4)(self._open_writer)
        self.banned = lru_cache(4)(lambda ban: Banned(self._index, ban))
        self.drafts = lru_cache(SHAPES_KEPT)(self._drafts)

    def _open_writer(self, beam: int, ban: tuple[str, ...] = ()) -> Writer:
        return self._writer(self.banned(ban).rest() if ban else self._index, beam)

    def _drafts(
        self, shape: Shape, beam: int, most: int, ban: tuple[str, ...], traced: bool
    ) -> Sequence[Draft]:
        """Best first, with nothing that `ban` rules out. Only `traced` drafts need know their fragments."""
        writer = self.writer(beam, ban)
        if isinstance(writer, FragmentWriter):
            return _Shortlist(partial(writer.drafts, shape, traced=traced), most)
        return writer.drafts(shape, most)


class _Shortlist(Sequence[Draft]):
    """The best draft nearly always serves, so the others are not read back until someone asks."""

    def __init__(self, find: Callable[[int], list[Draft]], most: int) -> None:
        self._find, self._most = find, most
        [self._best] = find(1)

    def __iter__(self) -> Iterator[Draft]:
        yield self._best
        yield from self._all[1:]

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]

    def __len__(self) -> int:
        return len(self._all)

    @cached_property
    def _all(self) -> list[Draft]:
        return self._find(self._most)


def _read_writer(
    folder: Path, survey: Survey, counts: store.Counts, usual_act: str
) -> tuple[Index, _OpenWriter]:
    if not counts:  # the corpus had only other kinds of record
        return Index(index_table({})), lambda index, beam: Fallback(survey)
    if survey.settings.method == "paper":
        paper = Paper(counts, LanguageModel(folder / store.NGRAMS))
        return Index(index_table({})), lambda index, beam: PaperWriter(Fallback(survey), paper, beam)
    ranker = Ranker(
        Consensus(store.read_table(folder / store.EXAMPLE_TEXTS)),
        ContentPlanner(counts.get(LABELS, {}), counts.get(BIGRAMS, {})),
        BatchModel(folder / store.NGRAMS),
        survey,
        store.read_json(folder / store.WEIGHTS),
        UserModel.of(folder),
    )
    reader = store.read_reader(folder, survey)
    return Index(store.map_index(folder)), lambda index, beam: FragmentWriter(
        survey, index, reader, ranker, usual_act, beam
    )
