"""Training on table rows and dialogue acts: survey, align, parse, learn the reader, count and tune."""

import logging
import tempfile
from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.counting import FRAGMENTS, GIVEN, SAID
from dnlg.data_to_text.meaning.reader import Reader
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS
from dnlg.data_to_text.selection import Selection
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.sources import write_sources
from dnlg.errors import DataError
from dnlg.parsers import ParserSpec
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset
from dnlg_pipelines.training.learn_counts import Totals, count, held_out_share
from dnlg_pipelines.training.learn_meaning import learn_reader, tune_weights
from dnlg_pipelines.training.learn_texts import parse_corpus, survey_corpus

_log = logging.getLogger(__name__)


def learn_fields(
    engine: Engine, pairs: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> dict[str, Any]:
    """Write a model's data files into `folder`, and return figures about it."""
    survey = survey_corpus(engine, pairs, settings)
    parsed = parse_corpus(engine, pairs, survey, parser)
    reader = learn_reader(engine, parsed, survey) if settings.method != "paper" else None
    share = held_out_share(parsed.rows) if reader and not dev else 0.0
    totals = count(engine, parsed, survey, reader, share)
    counts = totals.tables(with_held_out=True)
    if survey.fields and not counts.get(SAID):
        raise DataError(
            "No text mentions any value of its record, so there is nothing to learn from. "
            "Check that each text describes its own row, and name the right column with --text-column."
        )
    if unsaid := Selection(counts.get(GIVEN, {}), counts.get(SAID, {})).unsaid():
        _log.warning(
            "Few texts mention these fields as they are written, so a table's texts will leave them out: %s. "
            "Say one with --require.",
            ", ".join(map(repr, unsaid)),
        )
    _write(folder, survey, reader, counts, totals, with_held_out=True)
    write_sources(folder, totals.uses())

    if reader and (dev or share) and (seen := totals.tables(with_held_out=False)):
        # The ranker is tuned on a model that has not seen the texts it is judged by.
        with tempfile.TemporaryDirectory(prefix="dnlg-") as trial:
            _write(Path(trial), survey, reader, seen, totals, with_held_out=False)
            judges = parse_corpus(engine, dev, survey, parser) if dev else parsed
            weights = tune_weights(engine, judges, share or 1.0, Path(trial), totals.fingerprint)
        if dev and weights == DEFAULT_WEIGHTS:
            _log.warning("--dev has too few different records to tune on, so the ranker keeps its defaults.")
        store.write_json(folder / store.WEIGHTS, weights)
    return {
        "fragments": len(counts.get(FRAGMENTS, ())),
        "unsaid": unsaid,
        "fields": {
            name: {"worded": len(field.worded), "framed": len(field.framed), "open": field.open}
            for name, field in survey.fields.items()
        },
    }


def _write(
    folder: Path,
    survey: Survey,
    reader: Reader | None,
    counts: store.Counts,
    totals: Totals,
    with_held_out: bool,
) -> None:
    store.write_json(folder / store.SURVEY, survey)
    store.write_counts(folder, counts)
    totals.write_language_model(folder / store.NGRAMS, with_held_out)
    if reader:
        store.write_reader(folder, reader)
        store.write_json(folder / store.WEIGHTS, DEFAULT_WEIGHTS)
