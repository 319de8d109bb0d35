"""The training stages that find what follows from a record's values. Each is one task, on a sample."""

from dataclasses import replace

from dnlg.data_to_text.alignment.observing import uncontracted
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.deriving.learn_rules import learn_rules
from dnlg.data_to_text.deriving.rules import Rules
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.layout.reading import plain_text
from dnlg.data_to_text.support.restating import is_restated, learn_variation, restated
from dnlg.errors import DataError
from dnlg.utils.hashing import is_sampled
from dnlg_pipelines.dataflow.dataset import Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.training.learn_texts import Corpus

RULE_ROWS, VARIATION_ROWS = 1_000, 4_000


def with_rules(engine: Engine, corpus: Corpus, blank: Ontology) -> Ontology:
    sample = corpus.in_order(engine, RULE_ROWS)
    [rules] = engine.run(
        Map("learn formulas", _rules, Rules, Broadcast.of(blank)), as_one(engine, sample)
    ).read()
    return replace(blank, rules=rules)


def _rules(parts: list[Part], blank: Ontology) -> list[Rules]:
    pairs = [
        (blank.as_learned(pair.record), plain_text(uncontracted(pair.text, pair.record, blank.language)))
        for part in parts
        for pair in part.read()
    ]
    return [learn_rules(pairs, blank.language)]


def with_variation(engine: Engine, parsed: Dataset, ontology: Ontology) -> tuple[Dataset, Ontology]:
    """The texts with their statements, and the ontology with those and its subject."""
    if not parsed.rows:
        raise DataError("No text has a sentence to learn from. Name the column of texts with --text-column.")
    stage = Map("learn conditions", _variation, Ontology, Broadcast.of(ontology), heavy=True)
    [ontology] = engine.run(stage, as_one(engine, sampled(engine, parsed, Parsed, VARIATION_ROWS))).read()
    if is_restated(ontology):
        parsed = engine.run(Map("restate", _restated, Parsed, Broadcast.of(ontology)), parsed)
    return parsed, ontology


def _variation(parts: list[Part], ontology: Ontology) -> list[Ontology]:
    return [learn_variation([text for part in parts for text in part.read()], ontology)]


def _restated(texts: list[Parsed], ontology: Ontology) -> list[Parsed]:
    return [restated(text, ontology) for text in texts]


def sampled(engine: Engine, rows: Dataset, kind: type, most: int) -> Dataset:
    """About so many, drawn by content."""
    if rows.rows <= most:
        return rows
    return engine.run(Map("sample", _sample, kind, Broadcast.of(most / rows.rows)), rows)


def _sample(rows: list[object], share: float) -> list[object]:
    return [row for row in rows if is_sampled(share, row)]


def as_one(engine: Engine, rows: Dataset) -> Dataset:
    """For a stage that is one task: it is given the rows' parts."""
    return engine.create("sample", [rows.parts], weight=rows.rows)
