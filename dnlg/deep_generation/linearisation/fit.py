"""Fits the ordering SVM: the corpus's order must outscore each rival found.

It is a structural SVM, trained by cutting planes (Tsochantaridis et al., 2005).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dnlg.deep_generation.linearisation.constraints import renumber, subtract
from dnlg.deep_generation.linearisation.families import WIDTH
from dnlg.deep_generation.linearisation.orders import best_orders, of_orders
from dnlg.deep_generation.linearisation.templates import BITS
from dnlg.deep_generation.svm.examples import Example
from dnlg.deep_generation.svm.fit import pack, solve
from dnlg.deep_generation.svm.weights import Weights
from dnlg.utils.ragged import Ints

COST = 0.004
ROUNDS = 4
PASSES = 10  # of the SVM over its constraints, in a round; more gain under 0.1 BLEU on a dev set
_BEAM = 8
_RIVALS = 2  # of a family, in a round
_CLOSE = 0.7  # a rival beaten by less than this becomes a constraint
_SLACK = 1.3  # a rival beaten by more than this is dropped, which keeps the problem small
_SMALLEST_WEIGHT = 0.002
_MOST_CELLS = 60_000_000  # of the constraints; each takes 34 bytes while the SVM is fitted
_CELLS = 20_000  # pairs of members in a batch


@dataclass(frozen=True)
class _Batch:
    families: NDArray[np.uint32]
    orders: Ints  # the corpus's


def fit(step: str, category: str, examples: Iterable[Example]) -> Weights:
    batches = list(_batches(sorted(set(examples))))
    weights = np.zeros(1 << BITS, np.float32)
    constraints = sparse.csr_array((0, 1 << BITS), dtype=np.int16)
    for turn in range(ROUNDS):
        constraints = _bounded(
            chain([constraints[constraints @ weights < _SLACK]], _violated(batches, weights, turn))
        )
        weights = _solve(constraints)
    used = np.flatnonzero(abs(weights) >= _SMALLEST_WEIGHT)
    return pack(step, category, [], [], used, sparse.csr_array(weights[used, None]), [])


def _violated(batches: list[_Batch], weights: NDArray[np.float32], turn: int) -> Iterator[Any]:
    for number, batch in enumerate(batches):
        family, rivals = _best_rivals(batch, weights) if turn else _random_rivals(batch, number)
        if len(family):
            yield _differences(batch.families, family, batch.orders[family], rivals)


def _bounded(blocks: Iterable[Any]) -> Any:
    """Stack the rows. Whenever they outgrow the bound, every other one goes, and so it does from then on."""
    kept, step = [], 1
    for rows in blocks:
        kept.append(rows[::step])
        if sum(each.nnz for each in kept) > _MOST_CELLS:
            kept, step = [each[::2] for each in kept], step * 2
    return sparse.vstack(kept, "csr")


def _batches(examples: list[Example]) -> Iterator[_Batch]:
    by_size = defaultdict(list)
    for each in examples:
        by_size[len(each.label)].append(each)
    for size, alike in sorted(by_size.items()):
        most = max(_CELLS // (size + 1) ** 2, 1)
        for start in range(0, len(alike), most):
            some = alike[start : start + most]
            families = np.frombuffer(bytearray().join(each.features for each in some), "<u4")
            orders = np.array([each.label for each in some], np.int64)
            yield _Batch(families.reshape(len(some), size + 1, WIDTH), orders)


def _random_rivals(batch: _Batch, seed: int) -> tuple[Ints, Ints]:
    """Two neighbours exchanged."""
    family = np.arange(len(batch.orders))
    place = np.random.RandomState(seed).randint(batch.orders.shape[1] - 1, size=len(family))
    rivals = batch.orders.copy()
    rivals[family, place], rivals[family, place + 1] = rivals[family, place + 1], rivals[family, place]
    return family, rivals


def _best_rivals(batch: _Batch, weights: NDArray[np.float32]) -> tuple[Ints, Ints]:
    count, size = batch.orders.shape
    described, starts = batch.families.reshape(-1, WIDTH), np.arange(count + 1) * (size + 1)
    found = best_orders(described, starts, np.zeros(len(described), np.int64), weights, _BEAM)
    orders, scores = found.orders.values.reshape(count, -1, size), found.scores.reshape(count, -1)
    wrong = (orders != batch.orders[:, None]).any(2)
    # Outside the beam, it loses to every rival.
    right = np.where(wrong, -np.inf, scores).max(1, keepdims=True)
    family, rank = np.nonzero(wrong & (wrong.cumsum(1) <= _RIVALS) & (right - scores < _CLOSE))
    return family, orders[family, rank]


def _differences(
    families: NDArray[np.uint32],
    family: Ints,
    right: Ints,
    rivals: Ints,
) -> Any:
    ours, theirs = of_orders(families, family, right), of_orders(families, family, rivals)
    starts, columns = np.zeros(len(ours) + 1, np.int32), np.empty(2 * ours.size, np.int32)
    cells = np.empty(len(columns), np.int16)
    subtract(ours, theirs, starts, columns, cells)
    rows = sparse.csr_array(
        (cells[: starts[-1]], columns[: starts[-1]], starts), shape=(len(ours), 1 << BITS)
    )
    return rows[np.diff(rows.indptr) > 0]  # two members alike in every attribute cannot be told apart


def _solve(constraints: Any) -> NDArray[np.float32]:
    """LinearSVC needs two classes, so each constraint is given as it is or negated, by turns."""
    if constraints.shape[0] < 2:
        return np.asarray(constraints.sum(0) * COST, np.float32)
    numbers, columns = np.zeros(1 << BITS, np.int32), np.empty(constraints.nnz, np.int32)
    renumber(np.asarray(constraints.indices, np.int32), numbers, columns)
    signs = np.resize([1.0, -1.0], constraints.shape[0])
    cells = signs.repeat(np.diff(constraints.indptr))
    cells *= constraints.data
    matrix = sparse.csr_array((cells, columns, constraints.indptr.astype(np.int32)))
    svm = solve(matrix, signs, None, C=COST, max_iter=PASSES, fit_intercept=False)
    return np.asarray(svm.coef_[0], np.float32)[numbers]
