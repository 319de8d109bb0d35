"""Fits the forest: extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

Each predicts its own random projection of the texts' n-grams.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.tree import ExtraTreeRegressor

from dnlg.data_to_text.mr.cells import split_slot
from dnlg.data_to_text.search.neighbours.decision_trees import Trees
from dnlg.data_to_text.search.neighbours.neighbours import Forest
from dnlg.data_to_text.search.neighbours.patterns import Example
from dnlg.data_to_text.tokens import is_slot, label_of, word_of

TREES, OUTPUTS, TRIED = 80, 24, 0.3  # a projection's size, and the share of the columns tried at a split
# The fewest tables in a leaf, by turns: small leaves suit formulaic texts, and large ones free texts.
LEAVES = 1, 3, 10, 40
POWERS = 0.5, 1.0, 1.5  # of a neighbour's weight, from flat to sharp
CLEARLY = 1.15  # flat weights carry over better to new writers, so sharp ones must do this much better
HELD_OUT, FEWEST_JUDGES = 300, 10  # examples; with fewer judges, a choice of power would be noise
HELD_OUT_ONE_IN = 20  # so that a small corpus loses little
NEIGHBOURS = 200  # that predict a held-out text; the rest weigh next to nothing


def held_out_of(examples: int) -> int:
    """The first few examples shape no tree, so that they can judge the forest's weights and the ranker's."""
    return min(HELD_OUT, examples // HELD_OUT_ONE_IN)


def learn_forest(examples: Sequence[Example], matrix: NDArray[np.float32], columns: Sequence[int]) -> Forest:
    grams, held_out = _grams(examples), held_out_of(len(examples))
    numbers = np.ascontiguousarray(matrix[:, columns])
    by_column = np.asfortranarray(numbers[held_out:])
    fitted, members, sizes = [], [], []
    for seed in range(TREES):
        signs = np.random.RandomState(seed).randint(2, size=(grams.shape[1], OUTPUTS)) * 2.0 - 1
        tree = ExtraTreeRegressor(
            min_samples_leaf=LEAVES[seed % len(LEAVES)], max_features=TRIED, random_state=seed
        )
        leaves = tree.fit(by_column, grams[held_out:] @ signs).apply(numbers)
        fitted.append(tree.tree_)
        members.append(np.argsort(leaves, kind="stable"))
        sizes.append(np.bincount(leaves, minlength=tree.tree_.node_count))
    forest = Forest(
        Trees.of(fitted, columns),
        np.concatenate(members).astype(np.int32),
        np.concatenate(sizes).astype(np.int32),
        1.0,
    )
    if held_out < FEWEST_JUDGES:
        return forest
    errors = [_error(replace(forest, power=power), matrix[:held_out], grams) for power in POWERS]
    good = (power for power, error in zip(POWERS, errors, strict=True) if error <= CLEARLY * min(errors))
    return replace(forest, power=next(good))


def _error(forest: Forest, tables: NDArray[np.float32], grams: csr_matrix) -> float:
    """The squared error of the n-grams that neighbours predict, for the first examples."""
    total = 0.0
    for row, numbers in enumerate(tables):
        others, weights = zip(*forest.neighbours(numbers, NEIGHBOURS, but=row), strict=True)
        total += float(np.square(np.array(weights) @ grams[list(others)] - grams[row].toarray()).sum())
    return round(total, 4)


def _grams(examples: Sequence[Example]) -> csr_matrix:
    """Which words and word pairs each text holds."""
    numbers: dict[object, int] = {}
    cells = []
    for row, example in enumerate(examples):
        words = [
            split_slot(label_of(token))[0] if is_slot(token) else word_of(token)
            for pattern in example.patterns
            for token in pattern.tokens
        ]
        grams = dict.fromkeys([*words, *pairwise(words)])
        cells += [(row, numbers.setdefault(gram, len(numbers))) for gram in grams]
    return csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True))), (len(examples), len(numbers)))
