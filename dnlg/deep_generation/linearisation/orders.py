"""A family's best orders under some weights, and an order's features: what training and generation share."""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.linearisation.search import features, search
from dnlg.deep_generation.linearisation.templates import TEMPLATES
from dnlg.utils.ragged import Ints, Ragged, starts_of

BEAM = 30
FORBIDDEN = 1e6  # the cost of going against a hint
_ORDERS = np.array([factorial(size) for size in range(21)])  # as far as 64 bits go


class Candidates(NamedTuple):
    firsts: Ints  # where each family's begin; they run from the best down
    orders: Ragged  # of the members' numbers
    scores: NDArray[np.float64]


def best_orders(
    described: NDArray[np.uint32], starts: Ints, hints: Ints, weights: NDArray[np.float32], beam: int
) -> Candidates:
    """`starts` divides `described` into families, and `hints` has an entry for each of its rows."""
    sizes = np.diff(starts) - 1
    counts = np.minimum(_ORDERS.take(sizes, mode="clip"), min(beam, _ORDERS[-1]))
    firsts, order_starts = starts_of(counts), starts_of(sizes.repeat(counts))
    orders, scores = np.zeros(order_starts[-1], np.int64), np.zeros(firsts[-1])
    search(described, hints, starts, *TEMPLATES, weights, FORBIDDEN, firsts, order_starts, orders, scores)
    return Candidates(firsts, Ragged(order_starts, orders), scores)


def of_orders(families: NDArray[np.uint32], family: Ints, orders: Ints) -> NDArray[np.int32]:
    """Where the weights of each order's features are. `families` stacks descriptions of one size."""
    count, size = orders.shape
    _, pairs, _, total = TEMPLATES.kinds
    slots = np.zeros((count, size * (size - 1) // 2 * pairs + (size + 1) * (total - pairs)), np.int32)
    features(families, np.ascontiguousarray(family), orders, *TEMPLATES, slots)
    return slots
