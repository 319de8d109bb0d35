"""How a deep generator is trained: count, extract examples, and fit each classifier as a task."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dnlg.deep_generation.training import examples, fitting
from dnlg.deep_generation.training.examples import Example, Lexicon
from dnlg.deep_generation.training.fitting import Weights
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.dataflow.tallies import count_events, read_counts
from dnlg_pipelines.inputs.tree_pairs import TreePairRow


def learn(engine: Engine, pairs: Dataset, government: Dataset | None, folder: Path) -> dict[str, Any]:
    """Write the model's files into `folder`, and return figures for its manifest."""
    counted = engine.run(count_events("count words", _events, heavy=True), pairs)
    lexicon = Broadcast(_lexicon, (counted,), counted.fingerprint)
    taught = engine.run(Map("extract examples", _examples, list[Example], lexicon, heavy=True), pairs)
    sizes = read_counts(engine.run(count_events("count examples", fitting.classifiers), taught))
    shares = Broadcast.of(fitting.sampling_shares(sizes))
    steps = fitting.by_classifier, fitting.fit_classifier
    fits = engine.run(ByKey("fit classifiers", *steps, Weights, shares, heavy=True, item=Example), taught)
    counts = read_counts(counted) | (read_counts(government) if government else {})
    return fitting.write(folder, counts, list(fits.read()))


def _events(row: TreePairRow) -> Iterator[tuple[str, ...]]:
    return examples.events(row.pair)


def _lexicon(counted: Dataset) -> Lexicon:
    return Lexicon.of(read_counts(counted))


def _examples(rows: list[TreePairRow], lexicon: Lexicon) -> Iterator[list[Example]]:
    """A row for each sentence, since a row for each example would be cut into very many files."""
    return examples.examples([row.pair for row in rows], lexicon)
