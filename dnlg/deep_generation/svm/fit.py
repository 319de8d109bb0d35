"""Fits one classifier. Examples are sorted first, since an SVM's weights move when its rows do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from dnlg.deep_generation.batch.ragged import starts_of
from dnlg.deep_generation.svm.descent import descend, squared_norms
from dnlg.deep_generation.svm.examples import Example, Label
from dnlg.deep_generation.svm.weights import Weights

COST = 0.1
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
    signs = (np.array([1.0 if part in label else -1.0 for label in labels])[answers] for part in parts)
    columns, biases = [sparse.csc_array((len(features), 0))], []
    for weights in solve(matrix, signs, COST * np.array([counts[row] for row in rows])):
        kept = np.flatnonzero(abs(weights[:-1]) >= SMALLEST_WEIGHT)
        columns.append(sparse.csc_array((weights[kept], kept, [0, len(kept)]), shape=(len(features), 1)))
        biases.append(weights[-1])
    return pack(step, category, labels, parts, features, sparse.hstack(columns, "csc").tocsr(), biases)


def solve(
    matrix: Any, problems: Iterable[NDArray[np.float64]], costs: NDArray[np.float64]
) -> Iterator[NDArray[np.float32]]:
    """The weights of an SVM over a sparse matrix of 16-bit counts, for each way to give its rows signs."""
    starts, columns = matrix.indptr.astype(np.uint64), np.asarray(matrix.indices, np.int32).view(np.uint32)
    norms = np.zeros(len(costs))
    squared_norms(starts, matrix.data, norms)
    for signs in problems:
        weights = np.zeros(matrix.shape[1], np.float32)
        descend(starts, columns, matrix.data, norms, signs, costs, weights)
        yield weights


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
    """The labels, commonest first, as far as their parts stay within the bound."""
    totals: Counter[Label] = Counter()
    for (label, _), count in counts.items():
        totals[label] += count
    labels: list[Label] = []
    parts: set[str] = set()
    for label in sorted(totals, key=lambda label: (-totals[label], label)):
        if not labels or len(parts) + len(set(label) - parts) <= MOST_PARTS:
            labels.append(label)
            parts.update(label)
    return labels


def _matrix(rows: Sequence[bytes]) -> tuple[NDArray[np.uint32], Any]:
    """The features, and a column for each. A last column of ones is the bias's."""
    coded = pa.array(np.frombuffer(b"".join(rows), "<u4")).dictionary_encode()  # far quicker than sorting all
    features, ranks = np.unique(coded.dictionary.to_numpy(), return_inverse=True)
    starts = starts_of([len(row) // 4 for row in rows])
    columns = np.insert(ranks.astype(np.int32)[coded.indices.to_numpy()], starts[1:], len(features))
    cells = np.ones(len(columns), np.int16), columns, (starts + np.arange(len(starts))).astype(np.int32)
    matrix = sparse.csr_array(cells, shape=(len(rows), len(features) + 1))
    matrix.sum_duplicates()
    return features, matrix
