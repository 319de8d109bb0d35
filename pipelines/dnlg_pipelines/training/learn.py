"""How a data-to-text model is trained, from top to bottom. The steps themselves are the generator's."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.training import Ontology, Parsed, counts, fitting, model, tables, texts, tuning
from dnlg.errors import DataError
from dnlg.models.integrity import checksums
from dnlg.parsers import ParserSpec, load_parser
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.dataflow.tallies import count_events, read_counts, summing
from dnlg_pipelines.inputs.parsing import with_parses
from dnlg_pipelines.training.stages import as_one, count, fit, in_order, parse, sampled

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
    return texts.blank_ontology(
        settings, read_counts(engine.run(count_events("count types", texts.types), rows))
    )


def pairs_of(engine: Engine, rows: Dataset | None, kind: str, blank: Ontology) -> Dataset | None:
    """In the parts in which they were read. Most of those outlast new rows, and so does the work on them."""
    pairs = rows and engine.run(Map("pairs", texts.pairs, texts.Pair, Broadcast.of((kind, blank))), rows)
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
        blank = fit(engine, "learn formulas", texts.with_rules, Ontology, sample, blank, heavy=False)
    if inflects:
        sample = in_order(engine, pairs, fitting.SAMPLE_ROWS)
        blank = fit(engine, "learn spellings", texts.with_spellings, Ontology, sample, blank)
    state = Broadcast.of(blank)
    observed = engine.run(Map("observe", texts.observe, texts.Observed, state), pairs)
    stage = summing("learn the ontology", _flat, texts.conclude, texts.Conclusion, state)
    ontology = texts.ontology_of(list(engine.run(stage, observed).read()), blank)

    # The trees, with a label where each value stood, and tags on what agrees with it.
    parsed, usage = parse(engine, pairs, ontology, parser), None
    if not (parsed.rows or is_paper):
        raise DataError(model.NOTHING_PARSED)
    if inflects:
        sample = sampled(engine, parsed, fitting.SAMPLE_ROWS)
        usage = _usage(engine, sample, ontology, model.morphology_in(folder))
        agreement = Map("learn agreement", fitting.with_agreement, Ontology, usage, heavy=True)
        [ontology] = engine.run(agreement, as_one(engine, sample)).read()
        parsed = engine.run(Map("tag agreement", fitting.tag_agreement, Parsed, usage), parsed)

    # Which words say which facts, and which words nothing supports.
    teacher, explained = fitting.Teacher(ontology), None
    if not is_paper:
        sample = sampled(engine, parsed, fitting.WORDING_ROWS)
        ontology = fit(engine, "learn conditions", fitting.learn_variation, Ontology, sample, ontology)
        if fitting.is_restated(ontology):
            parsed = engine.run(Map("restate", fitting.restate, Parsed, Broadcast.of(ontology)), parsed)
        sample = sampled(engine, parsed, fitting.SAMPLE_ROWS)
        cues = fit(engine, "learn cue words", fitting.learn_cues, fitting.Cues, sample, ontology)
        steps, state = (fitting.reader_examples, fitting.fit_question), Broadcast.of((ontology, cues))
        questions = ByKey(
            "fit the reader", *steps, fitting.Classifier, state, item=fitting.Example, slow=True
        )
        reader = fitting.reader_of(engine.run(questions, sample).read(), cues, ontology)
        known = ontology, reader
        lexicon, explained = fit(
            engine, "learn support", fitting.learn_support, fitting.Support, sample, known
        )
        teacher = fitting.teacher_of(ontology, reader, lexicon, parsed.rows)

    # The model is the counts of fragments, plans and n-grams.
    share = 0.0 if is_paper or dev else counts.held_out_share(parsed.rows)
    totals = count(engine, parsed, teacher, share)
    counted = [each for shard in totals.read() for each in shard]
    figures = model.write(folder, teacher, counted, explained)

    # The ranker is tuned with a trial model, which has not seen the texts that it is judged by.
    with tempfile.TemporaryDirectory(prefix="dnlg-") as trial:
        if is_paper or not (dev or share) or not model.write_trial(Path(trial), teacher, counted):
            return figures
        if dev:
            parsed, share = parse(engine, dev, ontology, parser), 1.0
        if dev and usage:
            parsed = engine.run(Map("tag agreement", fitting.tag_agreement, Parsed, usage), parsed)
        state = engine.share(
            Broadcast(tuning.load, (Path(trial), share), digest(totals.fingerprint, teacher, share))
        )
        trying = ByKey(
            "try held-out records", tuning.held_out, tuning.try_shapes, tuning.Trial, state, True, item=Parsed
        )
        trials = engine.run(trying, parsed)
    weights = fit(engine, "fit the ranker", tuning.fit_ranker, dict[str, float], trials, None, heavy=False)
    model.write_weights(folder, weights, has_dev=bool(dev))
    return figures


def _learn_tables(
    engine: Engine, pairs: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> Figures:
    """From tables of several records. Each fit is a task for each family of record types."""

    def by_family(name: str, items: Any, apply: Any, item: Any, output: Any, rows: Dataset) -> Iterator[Any]:
        stage = ByKey(name, items, apply, output, Broadcast.of(known), item=item, slow=True)
        return engine.run(stage, rows).read()

    counted = read_counts(engine.run(count_events("count record types", tables.types), pairs))
    known = tables.families_of(counted, settings)
    found = by_family(
        "fit the aligner", tables.aligner_sample, tables.fit_aligner, texts.Pair, tables.FamilyAligner, pairs
    )
    known = replace(known, aligners=dict(found))
    aligned = engine.run(
        Map("align tables", tables.align, tables.Unparsed, Broadcast.of(known), heavy=True), pairs
    )
    parsed = with_parses(
        engine, aligned, tables.Unparsed, attrgetter("inputs"), texts.parse_words, load_parser, parser
    )
    found = by_family(
        "learn support",
        tables.support_sample,
        tables.learn_support,
        tables.Labelled,
        tables.FamilySupports,
        parsed,
    )
    known = tables.with_dev(replace(known, supports=dict(found)), dev.read() if dev else ())
    fits = by_family(
        "fit selection and wording", tables.examples, tables.fit, tables.Example, tables.Fitted, parsed
    )
    return tables.write(folder, known, fits)


def _usage(engine: Engine, sample: Dataset, ontology: Ontology, morphology: Path | None) -> Broadcast:
    """Each worker learns it anew from one sample, which costs less than to store it."""
    fingerprint = digest(sample.fingerprint, ontology, morphology and checksums(morphology))
    usage = Broadcast(_learn_usage, (morphology, sample, ontology), fingerprint)
    return engine.share(usage) if morphology else usage


def _learn_usage(morphology: Path | None, sample: Dataset, ontology: Ontology) -> object:
    return fitting.learn_usage(list(sample.read()), ontology, morphology)


def _flat(observed: list[texts.Observed], _: Ontology) -> Iterator[Any]:
    return (each for part in observed for each in part)
