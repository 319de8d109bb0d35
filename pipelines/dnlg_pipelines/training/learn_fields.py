"""Training: ontology, align, parse, learn support, count and tune."""

import logging
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.content import selection_of
from dnlg.data_to_text.counting import CLAUSE_CUTS, FRAGMENTS, GIVEN, SAID, Teacher
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS
from dnlg.data_to_text.sources import write_sources
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.support.findings import findings
from dnlg.errors import DataError
from dnlg.parsers import ParserSpec
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.training.learn_counts import Totals, count, held_out_share
from dnlg_pipelines.training.learn_inflection import learn_usage, with_spellings, with_tags
from dnlg_pipelines.training.learn_meaning import learn_support, tune_weights
from dnlg_pipelines.training.learn_texts import Corpus, learn_ontology, parse_corpus
from dnlg_pipelines.training.learn_values import with_rules, with_variation

NAMED = 10  # properties in a warning

_log = logging.getLogger(__name__)


def learn_fields(
    engine: Engine, pairs: Corpus, dev: Corpus | None, parser: ParserSpec, blank: Ontology, folder: Path
) -> dict[str, Any]:
    """Write a model's data files into `folder`, and return figures about it."""
    is_paper = blank.settings.method == "paper"
    inflects, usage = blank.language.inflects and not is_paper, None
    blank = blank if is_paper else with_rules(engine, pairs, blank)
    ontology = learn_ontology(engine, pairs, with_spellings(engine, pairs, blank) if inflects else blank)
    parsed = parse_corpus(engine, pairs, ontology, parser)
    if inflects and parsed.rows:
        usage, ontology = learn_usage(engine, parsed, ontology, folder / store.MORPHOLOGY)
        parsed = with_tags(engine, parsed, usage)
    teacher, explained = Teacher(ontology), None
    if not is_paper:
        parsed, ontology = with_variation(engine, parsed, ontology)
        teacher, explained = learn_support(engine, parsed, ontology)
    ontology, reader = teacher.ontology, teacher.reader
    share = held_out_share(parsed.rows) if reader and not dev else 0.0
    totals = count(engine, parsed, teacher, share)
    counts = totals.tables(with_held_out=True)
    if ontology.fields and not counts.get(SAID):
        raise DataError(
            "No text mentions any value of its record, so there is nothing to learn from. "
            "Check that each text describes its own row, and name the right column with --text-column."
        )
    _write(folder, teacher, counts, totals, with_held_out=True)
    model = store.read(folder)
    _warn_unworded(model)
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
    write_sources(folder, totals.uses())

    if reader and (dev or share) and (seen := totals.tables(with_held_out=False)):
        # The ranker is tuned on a model that has not seen the texts it is judged by.
        with tempfile.TemporaryDirectory(prefix="dnlg-") as trial:
            _write(Path(trial), teacher, seen, totals, with_held_out=False)
            judges = parse_corpus(engine, dev, ontology, parser) if dev else parsed
            judges = with_tags(engine, judges, usage) if dev and usage else judges
            weights = tune_weights(engine, judges, share or 1.0, Path(trial), totals.fingerprint)
        if dev and weights == DEFAULT_WEIGHTS:
            _log.warning("--dev has too few different records to tune on, so the ranker keeps its defaults.")
        store.write_json(folder / store.WEIGHTS, weights)
    return {
        "fragments": len(counts.get(FRAGMENTS, ())),
        "clauses": len(counts.get(CLAUSE_CUTS, ())),
        "explained": explained and asdict(explained),
        "unsaid": unsaid,
        "found": asdict(findings(ontology, teacher.lexicon)),
        "fields": {
            name: {"worded": len(field.worded), "framed": len(field.framed), "open": field.open}
            for name, field in ontology.fields.items()
            if not is_derived(name)
        },
    }


def _warn_unworded(model: Learned) -> None:
    given = model.counts.get(GIVEN, {})
    fields = (
        field.name
        for field in model.ontology.fields.values()
        if field.entity and field.name != TOPIC and not is_derived(field.name)
    )
    names = sorted(
        (name for name in fields if name not in model.bank.properties), key=lambda n: -given.get(n, 0)
    )
    if names and not model.paper:
        _log.warning(
            "No wording was learned for these properties, so they will be worded from their names: %s%s. "
            "Add short texts that say each of them alone.",
            ", ".join(map(repr, names[:NAMED])),
            f" and {len(names) - NAMED:,} more" if len(names) > NAMED else "",
        )


def _write(folder: Path, teacher: Teacher, counts: store.Counts, totals: Totals, with_held_out: bool) -> None:
    ontology, reader = teacher.ontology, teacher.reader
    store.write_json(folder / store.ONTOLOGY, ontology)
    store.write_counts(folder, counts, not reader or reader.cues.closed)
    totals.write_language_model(folder / store.NGRAMS, with_held_out)
    if reader:
        store.write_reader(folder, reader)
        store.write_entities(folder, counts, ontology.language)
        store.write_json(folder / store.LEXICON, teacher.lexicon)
        store.write_json(folder / store.WEIGHTS, DEFAULT_WEIGHTS)
