"""Gives each record to the part of the model that learned its kind, and takes the best texts allowed."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from threading import Lock

from dnlg.bans import SPARE_TEXTS, all_banned, is_banned
from dnlg.data_to_text.fields_writer import FieldsWriter
from dnlg.data_to_text.kinds import kind_of, part_of
from dnlg.data_to_text.sources import Sources, is_fragment_id
from dnlg.data_to_text.tables.writer import TablesWriter
from dnlg.data_to_text.triples.writer import TriplesWriter
from dnlg.data_to_text.variety import VARIED, varied
from dnlg.records import Record
from dnlg.texts import Text

BEAM = 20


class Generator:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self.fields = FieldsWriter(folder)
        self.survey = self.fields.survey
        triples, tables = part_of(folder, "triples"), part_of(folder, "tables")
        self.triples = TriplesWriter(triples) if triples.is_dir() else TriplesWriter.untrained(self.survey)
        self.tables = TablesWriter(tables) if tables.is_dir() else None
        self.sources = Sources(folder)
        self._searching = Lock()  # the search's forests grow as they are read

    def generate(
        self,
        record: Record,
        top: int,
        beam: int,
        require: Collection[str],
        explain: bool,
        ban: Collection[str] = (),
        lot: str | None = None,
    ) -> Text:
        """With a `lot`, that and not the ranking chooses among the good texts."""
        ban = tuple(each.strip() for each in ban)
        fragments = set(filter(is_fragment_id, ban))
        wanted = top if lot is None else max(top, VARIED)
        # The best texts are much alike, so one banned phrase can spoil a good many.
        for spare in (SPARE_TEXTS, 8 * SPARE_TEXTS) if ban else (0,):
            with self._searching:
                texts = self._texts(record, beam, wanted + spare, require, explain or bool(fragments), ban)
                allowed = list(islice((text for text in texts if _is_allowed(text, ban, fragments)), wanted))
            if allowed:
                allowed = allowed if lot is None else varied(allowed, lot)
                best = self.sources.cited(allowed[0]) if explain else replace(allowed[0], spans=(), tree=())
                return replace(best, alternatives=tuple(text.text for text in allowed[1:top]))
        raise all_banned()

    def _texts(
        self,
        record: Record,
        beam: int,
        most: int,
        require: Collection[str],
        explain: bool,
        ban: tuple[str, ...],
    ) -> Iterable[Text]:
        kind = "fields" if self.survey.settings.method == "paper" else kind_of(record)
        if kind == "triples":
            return self.triples.texts(record, beam, most, explain, ban)
        if kind == "tables":
            if self.tables:
                return self.tables.texts(record, beam, most, require, explain, ban)
            record = replace(record, selective=False)  # nothing was learned of what to leave out
        return self.fields.texts(record, beam, most, require, explain, ban)


def _is_allowed(text: Text, phrases: Collection[str], fragments: set[str]) -> bool:
    return not is_banned(text.text, phrases) and fragments.isdisjoint(span.fragment for span in text.spans)
