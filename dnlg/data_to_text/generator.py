"""Gives each record to the part of the model that learned its kind, and takes the best texts allowed."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from dnlg.bans import SPARE_TEXTS, all_banned, is_banned
from dnlg.choices import Choices
from dnlg.data_to_text.fields_writer import FieldsWriter
from dnlg.data_to_text.kinds import kind_of, part_of
from dnlg.data_to_text.sources import Sources, is_fragment_id
from dnlg.data_to_text.variety import texts_wanted, varied
from dnlg.records import Record
from dnlg.texts import Text

if TYPE_CHECKING:  # these are slow to import, and most models need neither
    from dnlg.data_to_text.tables.writer import TablesWriter
    from dnlg.data_to_text.triples.writer import TriplesWriter

BEAM = 20


class Generator:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self.fields = FieldsWriter(folder)
        self.survey = self.fields.survey
        triples, tables = part_of(folder, "triples"), part_of(folder, "tables")
        self._triples = _open_triples(triples) if triples.is_dir() else None
        self.tables = _open_tables(tables) if tables.is_dir() else None
        self.sources = Sources(folder)
        self.searching = RLock()  # the search's forests grow as they are read

    @cached_property
    def triples(self) -> "TriplesWriter":
        """A model that saw no triples has a language and a style, and words properties by name."""
        from dnlg.data_to_text.triples import store, writer

        return self._triples or writer.TriplesWriter(store.untrained(self.survey))

    def generate(self, record: Record, choices: Choices, lot: str | None = None) -> Text:
        """With a `lot`, that and not the ranking chooses among the good texts."""
        ban = tuple(each.strip() for each in choices.ban)
        fragments = set(filter(is_fragment_id, ban))
        wanted = texts_wanted(choices.top, lot is not None)
        traced = choices.explain or bool(fragments)
        # The best texts are much alike, so one banned phrase can spoil a good many.
        for spare in (SPARE_TEXTS, 8 * SPARE_TEXTS) if ban else (0,):
            asked = Choices(wanted + spare, choices.beam, choices.require, traced, ban=ban)
            with self.searching:
                texts = self._texts(record, asked)
                allowed = list(islice((text for text in texts if _is_allowed(text, ban, fragments)), wanted))
            if allowed:
                allowed = allowed if lot is None else varied(allowed, lot)
                others = tuple(text.text for text in allowed[1 : choices.top])
                if choices.explain:
                    return replace(self.sources.cited(allowed[0]), alternatives=others)
                return replace(allowed[0], alternatives=others, spans=(), tree=())
        raise all_banned()

    def _texts(self, record: Record, asked: Choices) -> Iterable[Text]:
        beam = asked.beam or BEAM
        kind = "fields" if self.survey.settings.method == "paper" else kind_of(record)
        if kind == "triples":
            return self.triples.texts(record, beam, asked.top, asked.explain, asked.ban)
        if kind == "tables":
            if self.tables:
                return self.tables.texts(record, beam, asked.top, asked.require, asked.explain, asked.ban)
            record = replace(record, selective=False)  # nothing was learned of what to leave out
        return self.fields.texts(record, beam, asked.top, asked.require, asked.explain, asked.ban)


def _open_triples(folder: Path) -> "TriplesWriter":
    from dnlg.data_to_text.triples import store, writer

    return writer.TriplesWriter(store.read(folder))


def _open_tables(folder: Path) -> "TablesWriter":
    from dnlg.data_to_text.tables.writer import TablesWriter

    return TablesWriter(folder)


def _is_allowed(text: Text, phrases: Collection[str], fragments: set[str]) -> bool:
    return not is_banned(text.text, phrases) and fragments.isdisjoint(span.fragment for span in text.spans)
