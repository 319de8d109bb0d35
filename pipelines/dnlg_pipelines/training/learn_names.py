"""Training on rows that have no texts. It needs no parser."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.untaught import from_names
from dnlg.errors import DataError
from dnlg.records import Record, Row
from dnlg.utils.hashing import is_sampled
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map

SAMPLE_ROWS = 20_000  # they show what the columns hold


def sample(engine: Engine, rows: Dataset) -> list[Record]:
    """By content, so that the order of the rows changes nothing."""
    stage = Map("sample", _sampled, Record, Broadcast.of(SAMPLE_ROWS / rows.rows))
    return sorted(engine.run(stage, rows).read())


def _sampled(rows: list[Row], share: float) -> Iterator[Record]:
    return (row.record for row in rows if is_sampled(share, row.record, row.own_id))


def learn_names(records: Sequence[Record], settings: Settings, folder: Path) -> dict[str, Any]:
    """Write a model's data files into `folder`, and return figures about it."""
    found = from_names(records, Ontology(settings, PROSE, {}))
    if prose := [name for name in found.prose if name not in settings.require]:
        raise DataError(
            f"The data has no column of texts by name, but {prose[0]!r} looks like one. Learn from it with "
            f"--text-column {prose[0]!r}, hide it with --ignore, or have it quoted with --require."
        )
    store.write_json(folder / store.ONTOLOGY, found.ontology)
    store.write_json(folder / store.LEXICON, found.lexicon)
    store.write_counts(folder, found.counts)
    return {"from_names": True, "unsaid": found.unsaid}
