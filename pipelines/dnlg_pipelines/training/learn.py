"""How a data-to-text model is trained, from top to bottom. The steps themselves are the generator's."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any

from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.training import Ontology, counts, fitting, model, tables, texts, tuning
from dnlg.errors import DataError
from dnlg.models.integrity import checksums
from dnlg.parsers import ParserSpec, load_parser
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset
from dnlg_pipelines.dataflow.tallies import count_events, read_counts, summing
from dnlg_pipelines.inputs.parsing import with_parses
from dnlg_pipelines.training.stages import by_key, count, each, fit, in_order, parse, sampled

Figures = dict[str, Any]


def learn(
    engine: Engine, rows: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> Figures:
    """Write a model's data files into `folder`, and return figures about it."""
    blank, figures = blank_ontology(engine, rows, settings), {}
    if pairs := pairs_of(engine, rows, "fields", blank):
        figures = _learn_fields(engine, pairs, pairs_of(engine, dev, "fields", blank), parser, blank, folder)
    else:
        model.write_blank(folder, blank)
    if pairs := pairs_of(engine, rows, "tables", blank):
        held_out = pairs_of(engine, dev, "tables", blank)
        figures |= _learn_tables(engine, in_order(engine, pairs), held_out, parser, settings, folder)
    return figures


def blank_ontology(engine: Engine, rows: Dataset, settings: Settings) -> Ontology:
    if settings.method == "paper":
        return texts.blank_ontology(settings)
    counted = read_counts(engine.run(count_events("count types", texts.types), rows))
    return texts.blank_ontology(settings, counted)


def pairs_of(engine: Engine, rows: Dataset | None, kind: str, blank: Ontology) -> Dataset | None:
    """In the parts in which they were read. Most of those outlast new rows, and so does the work on them."""
    pairs = rows and each(engine, "pairs", texts.pairs, rows, (kind, blank))
    return pairs if pairs and pairs.rows else None


def _learn_fields(
    engine: Engine, pairs: Dataset, dev: Dataset | None, parser: ParserSpec, blank: Ontology, folder: Path
) -> Figures:
    """From rows, dialogue acts and triples."""
    is_paper = blank.settings.method == "paper"
    inflects = blank.language.inflects and not is_paper

    # The ontology: what follows from a record's values, and how texts write each field.
    if not is_paper:
        sample = in_order(engine, pairs, texts.RULE_ROWS)
        blank = fit(engine, "learn formulas", texts.with_rules, sample, blank, heavy=False)
    if inflects:
        sample = in_order(engine, pairs, fitting.SAMPLE_ROWS)
        blank = fit(engine, "learn spellings", texts.with_spellings, sample, blank)
    observed = each(engine, "observe", texts.observe, pairs, blank)
    stage = summing("learn the ontology", _flat, texts.conclude, texts.Conclusion, Broadcast.of(blank))
    ontology = texts.ontology_of(list(engine.run(stage, observed).read()), blank)

    # The trees, with a label where each value stood, and tags on what agrees with it.
    parsed, usage = parse(engine, pairs, ontology, parser), None
    if not (parsed.rows or is_paper):
        raise DataError(model.NOTHING_PARSED)
    if inflects:
        sample = sampled(engine, parsed, fitting.SAMPLE_ROWS)
        usage = _usage(engine, sample, ontology, model.morphology_in(folder))
        ontology = fit(engine, "learn agreement", fitting.with_agreement, sample, usage)
        parsed = each(engine, "tag agreement", fitting.tag_agreement, parsed, usage)

    # Which words say which facts, and which words nothing supports.
    teacher, explained = fitting.Teacher(ontology), None
    if not is_paper:
        sample = sampled(engine, parsed, fitting.WORDING_ROWS)
        ontology = fit(engine, "learn conditions", fitting.learn_variation, sample, ontology)
        if fitting.is_restated(ontology):
            parsed = each(engine, "restate", fitting.restate, parsed, ontology)
        sample = sampled(engine, parsed, fitting.SAMPLE_ROWS)
        cues = fit(engine, "learn cue words", fitting.learn_cues, sample, ontology)
        known = ontology, cues
        found = by_key(engine, "fit the reader", fitting.reader_examples, fitting.fit_question, sample, known)
        reader = fitting.reader_of(found.read(), cues, ontology)
        lexicon, explained = fit(engine, "learn support", fitting.learn_support, sample, (ontology, reader))
        teacher = fitting.teacher_of(ontology, reader, lexicon, parsed.rows)

    # The model is the counts of fragments, plans and n-grams.
    share = 0.0 if is_paper or dev else counts.held_out_share(parsed.rows)
    counted = list(chain.from_iterable(count(engine, parsed, teacher, share).read()))
    figures = model.write(folder, teacher, counted, explained)

    # The ranker is tuned with a trial model, which has not seen the texts that it is judged by.
    with tempfile.TemporaryDirectory(prefix="dnlg-") as trial:
        if is_paper or not (dev or share) or not model.write_trial(Path(trial), teacher, counted):
            return figures
        if dev:
            parsed, share = parse(engine, dev, ontology, parser), 1.0
        if dev and usage:
            parsed = each(engine, "tag agreement", fitting.tag_agreement, parsed, usage)
        fingerprint = digest(checksums(Path(trial)), share)
        state = engine.share(Broadcast(tuning.load, (Path(trial), share), fingerprint))
        trials = by_key(
            engine, "try held-out records", tuning.held_out, tuning.tried, parsed, state, heavy=True
        )
    weights = fit(engine, "fit the ranker", tuning.fit_ranker, trials, None, heavy=False)
    model.write_weights(folder, weights, has_dev=bool(dev))
    return figures


def _learn_tables(
    engine: Engine, pairs: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> Figures:
    """From tables of several records. Each fit is a task for each family of record types."""

    counted = read_counts(engine.run(count_events("count record types", tables.types), pairs))
    known = tables.families_of(counted, settings)
    found = by_key(engine, "fit the aligner", tables.aligner_sample, tables.fit_aligner, pairs, known)
    known = replace(known, aligners=dict(found.read()))
    aligned = each(engine, "align tables", tables.align, pairs, known, heavy=True)
    inputs = attrgetter("inputs")
    parsed = with_parses(engine, aligned, tables.Unparsed, inputs, texts.parse_words, load_parser, parser)
    found = by_key(engine, "learn support", tables.support_sample, tables.learn_support, parsed, known)
    known = tables.with_dev(replace(known, supports=dict(found.read())), dev.read() if dev else ())
    found = by_key(engine, "fit selection and wording", tables.examples, tables.fit, parsed, known)
    return tables.write(folder, known, found.read())


def _usage(engine: Engine, sample: Dataset, ontology: Ontology, morphology: Path | None) -> Broadcast:
    """Each worker learns it anew from one sample, which costs less than to store it."""
    fingerprint = digest(sample.fingerprint, ontology, morphology and checksums(morphology))
    usage = Broadcast(_learn_usage, (morphology, sample, ontology), fingerprint)
    return engine.share(usage) if morphology else usage


def _learn_usage(morphology: Path | None, sample: Dataset, ontology: Ontology) -> object:
    return fitting.learn_usage(list(sample.read()), ontology, morphology)


def _flat(observed: list[texts.Observed], _: Ontology) -> Iterator[Any]:
    return chain.from_iterable(observed)
