"""Writes a model's files, and tells the user what training could not learn."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.content import selection_of
from dnlg.data_to_text.counting import CLAUSE_CUTS, FRAGMENTS, GIVEN, NGRAMS, SAID, Teacher, lm_order
from dnlg.data_to_text.inflection import treebank
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS
from dnlg.data_to_text.sources import write_sources, write_training_rows
from dnlg.data_to_text.store import Counts, Learned
from dnlg.data_to_text.support.findings import findings
from dnlg.data_to_text.support.unexplained import Explained
from dnlg.data_to_text.training.counts import Counted, by_table, uses
from dnlg.data_to_text.untaught import from_names
from dnlg.errors import DataError
from dnlg.lm import write_arpa
from dnlg.records import Record

__all__ = ["write_training_rows"]

UNTAUGHT_ROWS = 20_000  # with no texts, these many show what the columns hold
NAMED = 10  # in a warning
NOTHING_PARSED = "No text has a sentence to learn from. Name the column of texts with --text-column."

_log = logging.getLogger(__name__)


def write(
    folder: Path, teacher: Teacher, counted: list[Counted], explained: Explained | None
) -> dict[str, Any]:
    """Returns figures about the model. Its ranker has the default weights."""
    ontology, counts = teacher.ontology, by_table(counted, with_held_out=True)
    if ontology.fields and not counts.get(SAID):
        raise DataError(
            "No text mentions any value of its record, so there is nothing to learn from. "
            "Check that each text describes its own row, and name the right column with --text-column."
        )
    _write(folder, teacher, counts)
    write_sources(folder, uses(counted))
    model = store.read(folder)
    _warn_unworded(model)
    return {
        "fragments": len(counts.get(FRAGMENTS, ())),
        "clauses": len(counts.get(CLAUSE_CUTS, ())),
        "explained": explained and asdict(explained),
        "unsaid": _warn_unsaid(model),
        "found": asdict(findings(ontology, teacher.lexicon)),
        "fields": {
            name: {"worded": len(field.worded), "framed": len(field.framed), "open": field.open}
            for name, field in ontology.fields.items()
            if not is_derived(name)
        },
    }


def write_trial(folder: Path, teacher: Teacher, counted: list[Counted]) -> bool:
    """The model without the held-out texts, if any others are left."""
    if counts := by_table(counted, with_held_out=False):
        _write(folder, teacher, counts)
    return bool(counts)


def write_weights(folder: Path, weights: dict[str, float], has_dev: bool) -> None:
    if has_dev and weights == DEFAULT_WEIGHTS:
        _log.warning("--dev has too few different records to tune on, so the ranker keeps its defaults.")
    store.write_json(folder / store.WEIGHTS, weights)


def write_blank(folder: Path, blank: Ontology) -> None:
    """It gives any record plain wording."""
    store.write_json(folder / store.ONTOLOGY, blank)
    store.write_counts(folder, {})


def write_untaught(folder: Path, records: Sequence[Record], blank: Ontology) -> dict[str, Any]:
    """From rows that have no texts. Returns figures about the model."""
    found = from_names(records, blank)
    if prose := [name for name in found.prose if name not in blank.settings.require]:
        raise DataError(
            f"The data has no column of texts by name, but {prose[0]!r} looks like one. Learn from it with "
            f"--text-column {prose[0]!r}, hide it with --ignore, or have it quoted with --require."
        )
    store.write_json(folder / store.ONTOLOGY, found.ontology)
    store.write_json(folder / store.LEXICON, found.lexicon)
    store.write_counts(folder, found.counts)
    return {"from_names": True, "unsaid": found.unsaid}


def write_morphology(folder: Path, deep_generator: Path) -> None:
    treebank.adopt(deep_generator, folder / store.MORPHOLOGY)


def morphology_in(folder: Path) -> Path | None:
    return folder / store.MORPHOLOGY if (folder / store.MORPHOLOGY).is_dir() else None


def listed(names: Sequence[str], most: int = NAMED) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def _write(folder: Path, teacher: Teacher, counts: Counts) -> None:
    ontology, reader = teacher.ontology, teacher.reader
    store.write_json(folder / store.ONTOLOGY, ontology)
    store.write_counts(folder, counts, not reader or reader.cues.closed)
    ngrams = {tuple(ngram.split(" ")): count for ngram, count in counts.get(NGRAMS, {}).items()}
    write_arpa(ngrams, lm_order(ontology), folder / store.LANGUAGE_MODEL)
    if reader:
        store.write_reader(folder, reader)
        store.write_entities(folder, counts, ontology.language)
        store.write_json(folder / store.LEXICON, teacher.lexicon)
        store.write_json(folder / store.WEIGHTS, DEFAULT_WEIGHTS)


def _warn_unworded(model: Learned) -> None:
    given = model.counts.get(GIVEN, {})
    names = [
        name
        for name, field in model.ontology.fields.items()
        if field.entity and name != TOPIC and not is_derived(name) and name not in model.bank.properties
    ]
    if names and not model.paper:
        _log.warning(
            "No wording was learned for these properties, so they will be worded from their names: %s. "
            "Add short texts that say each of them alone.",
            listed(sorted(names, key=lambda name: -given.get(name, 0))),
        )


def _warn_unsaid(model: Learned) -> list[str]:
    ontology = model.ontology
    used = {*ontology.occasions, *(name for formula in ontology.rules.formulas for name in formula.sources)}
    unsaid = [
        name for name in selection_of(model).unsaid() if not (ontology.fields[name].entity or name in used)
    ]
    if unsaid:
        _log.warning(
            "Few texts mention these fields as they are written, so a table's texts will leave them out: %s. "
            "Say one with --require.",
            ", ".join(map(repr, unsaid)),
        )
    return unsaid
