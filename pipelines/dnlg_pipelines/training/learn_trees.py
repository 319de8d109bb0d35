"""The stages that train a deep generator: count, extract examples, and fit each classifier as a task."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dnlg.deep_generation import fitting, store, training
from dnlg.deep_generation.finishing.writing import Lexicon
from dnlg.deep_generation.svm.examples import Example
from dnlg.deep_generation.svm.weights import Weights
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.dataflow.tallies import count_events, read_counts
from dnlg_pipelines.inputs.tree_pairs import TreePairRow

Shares = dict[fitting.Name, float]


def learn(engine: Engine, pairs: Dataset, government: Dataset | None, folder: Path) -> dict[str, Any]:
    """Write the model's files into `folder`, and return figures for its manifest."""
    counted = engine.run(count_events("count words", _events, heavy=True), pairs)
    lexicon = Broadcast(_lexicon, (counted,), counted.fingerprint)
    examples = engine.run(Map("extract examples", _examples, list[Example], lexicon, heavy=True), pairs)
    sizes = read_counts(engine.run(count_events("count examples", _classifiers), examples))
    shares = fitting.sampling_shares({(step, category): size for (step, category), size in sizes.items()})
    stage = ByKey(
        "fit classifiers", _by_classifier, _fit, Weights, Broadcast.of(shares), heavy=True, item=Example
    )
    weights = list(engine.run(stage, examples).read())

    store.write_counts(folder, read_counts(counted) | (read_counts(government) if government else {}))
    store.write_weights(folder, weights)
    return {
        "classifiers": dict(sorted(Counter(each.step for each in weights).items())),
        "weights": sum(len(each.values) for each in weights) // 4,
    }


def _events(row: TreePairRow) -> Iterator[tuple[str, ...]]:
    return training.events(row.pair)


def _lexicon(counted: Dataset) -> Lexicon:
    return Lexicon.of(read_counts(counted))


def _examples(rows: list[TreePairRow], lexicon: Lexicon) -> Iterator[list[Example]]:
    """A row for each sentence, since a row for each example would be cut into very many files."""
    return training.examples([row.pair for row in rows], lexicon)


def _classifiers(examples: list[Example]) -> Iterator[tuple[str, ...]]:
    return (name for example in examples for name in fitting.classifiers_of(example))


def _by_classifier(rows: list[list[Example]], shares: Shares) -> Iterator[tuple[str, Example]]:
    keys = {name: json.dumps(name) for name in shares}
    return ((keys[name], each) for examples in rows for name, each in fitting.sampled(examples, shares))


def _fit(key: str, examples: list[Example], _: Shares) -> Iterator[Weights]:
    step, category = json.loads(key)
    yield fitting.fit((step, category), examples)
