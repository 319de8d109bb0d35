"""The data-to-text generator: a record's best texts that no ban rules out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from dnlg.choices import Choices
from dnlg.data_to_text import store
from dnlg.data_to_text.bans import Bans, bans_of
from dnlg.data_to_text.deriving.rules import cells_of
from dnlg.data_to_text.kinds import TABLES, as_row, kind_of, row_type
from dnlg.data_to_text.review.binding import worked_name
from dnlg.data_to_text.review.verdicts import Verdicts
from dnlg.data_to_text.sources import Sources
from dnlg.data_to_text.variety import texts_wanted, varied
from dnlg.data_to_text.writer import Writer
from dnlg.errors import RowError
from dnlg.formats.records.columns import fold
from dnlg.languages import Language
from dnlg.records import Fact, Record
from dnlg.texts import Text
from dnlg.wording.bans import SPARE_TEXTS, all_banned, is_banned
from dnlg.wording.entries import Wording
from dnlg.wording.working import columns_of, worked_out

if TYPE_CHECKING:  # it is slow to import, and most models do not need it
    from dnlg.data_to_text.search.neighbours.proposer import NeighbourProposer


class Generator:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self.writer = Writer(store.read(folder))
        self.ontology = self.writer.ontology
        self.tables = _open_tables(folder / TABLES) if (folder / TABLES).is_dir() else None
        self.sources = Sources(folder)
        self.searching = RLock()  # the search's forests grow as they are read
        self.bans = lru_cache(8)(self._bans)

    def generate_each(
        self, records: Sequence[Record], choices: Choices, lots: Sequence[str | None]
    ) -> Iterator[Text | RowError]:
        """Each record's text, or why it has none. A lot, if given, chooses among the good texts."""
        for record, lot, worked in zip(records, lots, self._worked_out(records, choices), strict=True):
            try:
                yield self._generate(record, choices, lot, worked)
            except RowError as error:
                yield error

    def searching_for(self, choices: Choices, varies: bool) -> tuple[Choices, Bans, int]:
        """The choices with a `top` that allows for bans; those bans; and how many texts to choose from."""
        ban, wanted = tuple(each.strip() for each in choices.ban), texts_wanted(choices.top, varies)
        if ban or wanted != choices.top:
            choices = replace(choices, top=wanted + SPARE_TEXTS * bool(ban), ban=ban)
        return choices, self.bans(ban, choices.wording), wanted

    def _generate(self, record: Record, choices: Choices, lot: str | None, worked: Sequence[Fact]) -> Text:
        first, bans, wanted = self.searching_for(choices, lot is not None)
        # The best texts are much alike, so one banned phrase can spoil a good many.
        for asked in (first, replace(first, top=wanted + 8 * SPARE_TEXTS)) if first.ban else (first,):
            with self.searching:
                allowed = list(islice(self._texts(record, asked, bans, worked), wanted))
            if allowed:
                allowed = allowed if lot is None else varied(allowed, lot)
                others = tuple(text.text for text in allowed[1 : choices.top])
                best = self.sources.cited(allowed[0]) if choices.explain else allowed[0]
                return replace(best, alternatives=others)
        raise all_banned()

    def _worked_out(self, records: Sequence[Record], choices: Choices) -> list[list[Fact]]:
        """For each record, the wording file's derived values and its conditions that hold, as facts."""
        found: list[list[Fact]] = [[] for _ in records]
        if (wording := choices.wording) and (wording.derive or wording.conditions):
            columns = columns_of(wording, [_cells(record, self.ontology.language) for record in records])
            for name, column in worked_out(wording, columns, len(records), choices.as_of).items():
                for facts, cell in zip(found, column.cells().to_pylist(), strict=True):
                    facts += [Fact(worked_name(name), cell)] if cell else []
        return found

    def _bans(self, ban: tuple[str, ...], wording: Wording | None = None) -> Bans:
        verdicts = Verdicts(wording, self.ontology.style.capitals) if wording else None
        return bans_of(ban, self.sources.wordings, self.ontology.language, verdicts)

    def _texts(self, record: Record, asked: Choices, bans: Bans, worked: Sequence[Fact]) -> Iterable[Text]:
        if kind := row_type(record, self.ontology.row_types):
            texts = self.writer.texts(as_row(record), _without_type(asked, record), bans, worked)
            return (_with_type(text, kind) for text in texts)
        if kind_of(record) == "tables" and self.ontology.settings.method != "paper":
            if self.tables:
                texts = self.tables.texts(record, asked, bans, worked)
                return (t for t in texts if not is_banned(t.text, asked.ban))
            record = replace(record, selective=False)  # nothing was learned of what to leave out
        return self.writer.texts(record, asked, bans, worked)


def _cells(record: Record, language: Language) -> Mapping[str, str]:
    """In a table of several records, a name with its type stands for the first that has it."""
    firsts = {name: fact.value for fact in reversed(record.facts) for name in (fact.field, fact.name)}
    return cells_of(record, language) or firsts


def _without_type(asked: Choices, record: Record) -> Choices:
    """`require` may name a record's type, a field, or both."""
    required = set(map(fold, asked.require))
    named = (f.field for f in record.facts if not required.isdisjoint(map(fold, (f.kind, f.field, f.name))))
    return replace(asked, require=tuple(dict.fromkeys(named)))


def _with_type(text: Text, kind: str) -> Text:
    spans = tuple(replace(span, field=f"{kind} {span.field}") if span.field else span for span in text.spans)
    return replace(text, omitted=tuple(f"{kind} {field}" for field in text.omitted), spans=spans)


def _open_tables(folder: Path) -> "NeighbourProposer":
    from dnlg.data_to_text.search.neighbours.proposer import NeighbourProposer

    return NeighbourProposer(folder)
