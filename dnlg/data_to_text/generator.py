"""The data-to-text generator: a record's best texts that no ban rules out."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from dnlg.bans import SPARE_TEXTS, all_banned, is_banned
from dnlg.choices import Choices
from dnlg.data_to_text import store
from dnlg.data_to_text.bans import Bans, bans_of
from dnlg.data_to_text.kinds import TABLES, as_row, kind_of, row_type
from dnlg.data_to_text.sources import Sources
from dnlg.data_to_text.variety import texts_wanted, varied
from dnlg.data_to_text.writer import Writer
from dnlg.formats.columns import fold
from dnlg.records import Record
from dnlg.texts import Text

if TYPE_CHECKING:  # it is slow to import, and most models do not need it
    from dnlg.data_to_text.search.neighbours.proposer import NeighbourProposer


class Generator:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self.writer = Writer(store.read(folder))
        self.survey = self.writer.survey
        self.tables = _open_tables(folder / TABLES) if (folder / TABLES).is_dir() else None
        self.sources = Sources(folder)
        self.searching = RLock()  # the search's forests grow as they are read
        self.bans = lru_cache(8)(self._bans)

    def generate(self, record: Record, choices: Choices, lot: str | None = None) -> Text:
        """With a `lot`, that and not the ranking chooses among the good texts."""
        ban = tuple(each.strip() for each in choices.ban)
        bans, wanted = self.bans(ban), texts_wanted(choices.top, lot is not None)
        # The best texts are much alike, so one banned phrase can spoil a good many.
        for spare in (SPARE_TEXTS, 8 * SPARE_TEXTS) if ban else (0,):
            asked = Choices(
                wanted + spare,
                choices.beam,
                choices.require,
                choices.explain or bool(bans.ids),
                ban=ban,
                as_of=choices.as_of,
            )
            with self.searching:
                allowed = list(islice(self._texts(record, asked, bans), wanted))
            if allowed:
                allowed = allowed if lot is None else varied(allowed, lot)
                others = tuple(text.text for text in allowed[1 : choices.top])
                if choices.explain:
                    return replace(self.sources.cited(allowed[0]), alternatives=others)
                return replace(allowed[0], alternatives=others, spans=(), tree=())
        raise all_banned()

    def _bans(self, ban: tuple[str, ...]) -> Bans:
        return bans_of(ban, self.sources.wordings, self.survey.language)

    def _texts(self, record: Record, asked: Choices, bans: Bans) -> Iterable[Text]:
        if kind := row_type(record, self.survey.row_types):
            texts = self.writer.texts(as_row(record), _without_type(asked, record), bans)
            return (_with_type(text, kind) for text in texts)
        if kind_of(record) == "tables" and self.survey.settings.method != "paper":
            if self.tables:
                texts = self.tables.texts(record, asked, bans)
                return (t for t in texts if not is_banned(t.text, asked.ban))
            record = replace(record, selective=False)  # nothing was learned of what to leave out
        return self.writer.texts(record, asked, bans)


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
