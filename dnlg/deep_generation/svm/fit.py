"""Fits one classifier. Examples are sorted first, since an SVM's weights move when its rows do."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from dnlg.deep_generation.svm.examples import Example, Label
from dnlg.deep_generation.svm.weights import Weights
from dnlg.utils.ragged import starts_of

COST = 0.1
RAREST = 1 / 50_000  # a part that fewer of the examples have is hardly ever chosen, and costs as much as any
MOST_PARTS = 300  # each is a binary SVM, so this bounds a task's time
SMALLEST_WEIGHT = 0.01  # dropping smaller ones costs no accuracy, and most of a model's size


def fit(step: str, category: str, examples: Iterable[Example]) -> Weights:
    counts = Counter((each.label, each.features) for each in examples)
    labels = _common_labels(counts)
    kept = set(labels)
    rows = sorted(row for row in counts if row[0] in kept)
    parts = sorted({part for label in labels for part in label} - set(labels[0]).intersection(*labels))
    features, matrix = _matrix([features for _, features in rows])
    numbers = {label: number for number, label in enumerate(labels)}
    answers = np.array([numbers[label] for label, _ in rows])
    repeats = np.array([counts[row] for row in rows], float)
    columns, biases = [sparse.csc_array((len(features), 0))], []
    for part in parts:
        svm = solve(
            matrix, np.array([part in label for label in labels])[answers], repeats, C=COST, max_iter=100
        )
        used = np.flatnonzero(abs(svm.coef_[0]) >= SMALLEST_WEIGHT)
        columns.append(sparse.csc_array((svm.coef_[0, used], used, [0, len(used)]), shape=(len(features), 1)))
        biases.append(svm.intercept_[0])
    return pack(step, category, labels, parts, features, sparse.hstack(columns, "csc").tocsr(), biases)


def solve(matrix: Any, answers: NDArray[Any], repeats: Any, **settings: float) -> LinearSVC:
    svm = LinearSVC(dual=True, tol=0.05, random_state=0, **settings)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the iterations are capped to bound the time
        return svm.fit(matrix, answers, repeats)


def pack(
    step: str,
    category: str,
    labels: Sequence[Label],
    parts: Sequence[str],
    features: NDArray[Any],
    weights: Any,
    biases: Sequence[float],
) -> Weights:
    lengths = np.diff(weights.indptr)
    return Weights(
        step,
        category,
        tuple(labels),
        tuple(parts),
        features[lengths > 0].astype("<u4").tobytes(),
        lengths[lengths > 0].astype("<u2").tobytes(),
        weights.indices.astype("<u2").tobytes(),
        weights.data.astype("<f4").tobytes(),
        np.array(biases, "<f4").tobytes(),
    )


def _common_labels(counts: Counter[tuple[Label, bytes]]) -> list[Label]:
    """The labels, commonest first, as far as their parts stay within the bounds."""
    totals: Counter[Label] = Counter()
    for (label, _), count in counts.items():
        totals[label] += count
    uses = Counter[str]()
    for label, count in totals.items():
        uses.update(dict.fromkeys(label, count))
    fewest = RAREST * totals.total()
    rare = {part for part, count in uses.items() if count < fewest}
    labels: list[Label] = []
    parts: set[str] = set()
    for label in sorted(totals, key=lambda label: (-totals[label], label)):
        if not labels or (rare.isdisjoint(label) and len(parts.union(label)) <= MOST_PARTS):
            labels.append(label)
            parts.update(label)
    return labels


def _matrix(rows: Sequence[bytes]) -> tuple[NDArray[np.uint32], Any]:
    """The features, and a column for each."""
    coded = pa.array(np.frombuffer(b"".join(rows), "<u4")).dictionary_encode()  # far quicker than sorting all
    features, ranks = np.unique(coded.dictionary.to_numpy(), return_inverse=True)
    columns = ranks.astype(np.int32)[coded.indices.to_numpy()]
    starts = starts_of([len(row) // 4 for row in rows]).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), len(features)))
    matrix.sum_duplicates()
    return features, matrix
