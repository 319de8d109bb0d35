"""Which classifiers are fitted, and on how much. Each is one task, so none may be very large."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

from dnlg.deep_generation import store
from dnlg.deep_generation.linearisation import fit as ordering
from dnlg.deep_generation.linearisation.lineariser import STEP as ORDER
from dnlg.deep_generation.svm import fit as labelling
from dnlg.deep_generation.svm.examples import POOLED, Example
from dnlg.deep_generation.svm.weights import Weights

__all__ = ["Weights"]

MOST_EXAMPLES = 100_000  # so that one fit stays within a worker's memory
MOST_POOLED = 5_000  # it answers only for unseen categories

Name = tuple[str, ...]  # a step and a category


def classifiers_of(example: Example) -> list[Name]:
    own = example.step, example.category
    return [own] if example.step == ORDER or example.category == POOLED else [own, (example.step, POOLED)]


def classifiers(examples: list[Example]) -> Iterator[Name]:
    """To be counted for `sampling_shares`."""
    return (name for example in examples for name in classifiers_of(example))


def sampling_shares(sizes: Mapping[Name, int]) -> dict[Name, float]:
    """The share of its examples that each classifier learns from."""
    per_step = Counter(step for step, _ in sizes)
    shares: dict[Name, float] = {}
    for (step, category), size in sorted(sizes.items()):
        most = MOST_POOLED if category == POOLED and per_step[step] > 1 else MOST_EXAMPLES
        shares[step, category] = min(most / size, 1.0)
    return shares


def sampled(examples: Sequence[Example], shares: Mapping[Name, float]) -> Iterator[tuple[Name, Example]]:
    """One sentence's examples, each with a classifier whose sample it is in. Only their content decides."""
    sentence = crc32(b"".join(example.features for example in examples))
    for example in examples:
        draw = crc32(example.features, sentence) / 2**32
        yield from ((name, example) for name in classifiers_of(example) if draw < shares.get(name, 0))


def fit(name: Name, examples: Iterable[Example]) -> Weights:
    step, category = name
    return (ordering.fit if step == ORDER else labelling.fit)(step, category, examples)


def by_classifier(rows: list[list[Example]], shares: Mapping[Name, float]) -> Iterator[tuple[str, Example]]:
    keys = {name: json.dumps(name) for name in shares}
    return ((keys[name], each) for examples in rows for name, each in sampled(examples, shares))


def fit_classifier(key: str, examples: list[Example], _: object) -> list[Weights]:
    return [fit(json.loads(key), examples)]


def write(folder: Path, counts: store.Counts, weights: list[Weights]) -> dict[str, Any]:
    """Returns figures about the model."""
    store.write_counts(folder, counts)
    store.write_weights(folder, weights)
    return {
        "classifiers": dict(sorted(Counter(each.step for each in weights).items())),
        "weights": sum(len(each.values) for each in weights) // 4,  # bytes of float32
    }
