"""The training stages that learn how values inflect, and what agrees with them. English has none."""

from dataclasses import replace
from pathlib import Path

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.inflection.learned import Inflections
from dnlg.data_to_text.inflection.teaching import Usage
from dnlg.data_to_text.inflection.translations import learn_spellings
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.data_to_text.layout.reading import plain_text
from dnlg.models.integrity import checksums
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.dataset import Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.training.learn_texts import Corpus
from dnlg_pipelines.training.learn_values import as_one, sampled

SAMPLE_ROWS = 25_000


def with_spellings(engine: Engine, corpus: Corpus, blank: Ontology) -> Ontology:
    stage = Map("learn spellings", _spellings, Inflections, Broadcast.of(blank), heavy=True)
    [found] = engine.run(stage, as_one(engine, corpus.in_order(engine, SAMPLE_ROWS))).read()
    return replace(blank, inflections=found)


def _spellings(parts: list[Part], blank: Ontology) -> list[Inflections]:
    pairs = ((blank.as_learned(pair.record), plain_text(pair.text)) for part in parts for pair in part.read())
    return [Inflections(learn_spellings(pairs, blank.language))]


def learn_usage(
    engine: Engine, parsed: Dataset, ontology: Ontology, morphology: Path
) -> tuple[Broadcast, Ontology]:
    """Each worker learns it anew from one sample, which costs less than to store it."""
    sample = sampled(engine, parsed, Parsed, SAMPLE_ROWS)
    fingerprint = digest(sample.fingerprint, ontology, morphology.is_dir() and checksums(morphology))
    usage = Broadcast(
        _usage, (morphology if morphology.is_dir() else None, sample.parts, ontology), fingerprint
    )
    usage = engine.share(usage) if morphology.is_dir() else usage
    [ontology] = engine.run(
        Map("learn agreement", _ontology, Ontology, usage, heavy=True), as_one(engine, sample)
    ).read()
    return usage, ontology


def _usage(morphology: Path | None, parts: list[Part], ontology: Ontology) -> Usage:
    corpus = [text for part in parts for text in part.read()]
    return Usage(corpus, ontology, Treebank(morphology) if morphology else None)


def _ontology(parts: list[Part], usage: Usage) -> list[Ontology]:
    return [usage.ontology]


def with_tags(engine: Engine, parsed: Dataset, usage: Broadcast) -> Dataset:
    return engine.run(Map("tag agreement", _tagged, Parsed, usage), parsed)


def _tagged(texts: list[Parsed], usage: Usage) -> list[Parsed]:
    return list(map(usage.tagged, texts))
