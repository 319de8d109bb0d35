"""The compiled loops over a family's orders: the beam search, and the features of a given order.

Member 0 is the head.
"""

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.linearisation.templates import Hashes
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints

Weights = NDArray[np.float32]
Described = NDArray[np.uint32]

_A, _B, _C, _SHARED = range(4)


@compiled
def _hashes(family: Described, terms: Ints, multipliers: Hashes, constants: Hashes) -> Hashes:
    """What each member adds to each template's hash in each role, and what the context adds on each side.

    The member after the last is the phrase's edge.
    """
    size = len(family) - 1
    hashes = np.zeros((4, size + 1, constants.shape[1]), np.uint64)
    for template in range(constants.shape[1]):
        hashes[_SHARED, 0, template] = constants[0, template]
        hashes[_SHARED, 1, template] = constants[1, template]
    for term in range(len(terms)):
        role, attribute, template = terms[term, 0], terms[term, 1], terms[term, 2]
        if role == _SHARED:
            for side in range(2):
                hashes[role, side, template] += multipliers[term] * family[size, attribute]
        else:
            hashes[role, size, template] += multipliers[term]
            for member in range(size):
                hashes[role, member, template] += multipliers[term] * family[member, attribute]
    return hashes


@compiled
def _pair_scores(
    hashes: Hashes, start: int, end: int, size: int, weights: Weights, shift: np.uint64
) -> Floats:
    """By side, first member and second member."""
    scores = np.zeros((2, size, size), np.float64)
    for a in range(size):
        for b in range(size):
            before = after = 0.0
            for template in range(start, end if a != b else start):
                pair = hashes[_A, a, template] + hashes[_B, b, template]
                before += weights[pair + hashes[_SHARED, 0, template] >> shift]
                after += weights[pair + hashes[_SHARED, 1, template] >> shift]
            scores[0, a, b], scores[1, a, b] = before, after
    return scores


@compiled
def _level(precedes: Floats, hints: Ints, forbidden: float) -> None:
    """Take off the best that each pair could score, so that orders with other members left are comparable.

    Going against a hint costs `forbidden`. The head's place among the hints is 0.
    """
    for a in range(precedes.shape[1]):
        for b in range(a):
            best = max(max(precedes[0, a, b], precedes[1, a, b]), max(precedes[0, b, a], precedes[1, b, a]))
            placed = hints[a] != 0 and (hints[b] != 0 or b == 0)
            for side in range(2):
                precedes[side, a, b] -= best + forbidden * (placed and hints[a] > hints[b])
                precedes[side, b, a] -= best + forbidden * (placed and hints[b] > hints[a])


@compiled
def search(
    described: Described,
    hints: Ints,
    starts: Ints,
    terms: Ints,
    multipliers: Hashes,
    constants: Hashes,
    kinds: Ints,
    shift: np.uint64,
    weights: Weights,
    forbidden: float,
    firsts: Ints,
    order_starts: Ints,
    orders: Ints,
    scores: Floats,
) -> None:
    """Fill in each family's best orders and their scores, from its entry in `firsts` up to the next one."""
    for family in range(len(starts) - 1):
        size, beam = starts[family + 1] - starts[family] - 1, firsts[family + 1] - firsts[family]
        hashes = _hashes(described[starts[family] : starts[family + 1]], terms, multipliers, constants)
        precedes = _pair_scores(hashes, kinds[0], kinds[1], size, weights, shift)
        follows = _pair_scores(hashes, kinds[1], kinds[2], size + 1, weights, shift)
        _level(precedes, hints[starts[family] :], forbidden)
        # A state lists the edge twice, the members said, those that are left, and the edge again.
        states, new = np.zeros((beam, size + 3), np.int64), np.zeros((beam, size + 3), np.int64)
        for place in range(size + 3):
            states[0, place] = place - 2 if place > 1 else size
        totals, gains, kept = np.zeros(beam, np.float64), np.zeros(beam, np.float64), np.zeros(beam, np.int64)
        count = 1
        for step in range(2, size + 3):
            found, end = 0, max(size + 2, step + 1)
            for state in range(count):
                a, b = states[state, step - 2], states[state, step - 1]
                side = int(states[state, step] != 0)  # while the head is left, it is the first of them
                for place in range(step, end):
                    c = states[state, place]
                    gain = totals[state] + follows[side, b, c]
                    for template in range(kinds[2], kinds[3]):
                        triple = hashes[_A, a, template] + hashes[_B, b, template] + hashes[_C, c, template]
                        gain += weights[triple + hashes[_SHARED, side, template] >> shift]
                    for later in range(step, size + 2):
                        gain += precedes[side, c, states[state, later]]
                    if found < beam or gain > gains[found - 1]:
                        found = min(found + 1, beam)
                        rank = found - 1
                        while rank and gains[rank - 1] < gain:
                            gains[rank], kept[rank] = gains[rank - 1], kept[rank - 1]
                            rank -= 1
                        gains[rank], kept[rank] = gain, state << 16 | place
            for rank in range(found):
                state, chosen = kept[rank] >> 16, kept[rank] & 0xFFFF
                for place in range(size + 3):
                    new[rank, place] = states[state, place - (step < place <= chosen)]
                new[rank, step], totals[rank] = states[state, chosen], gains[rank]
            states, new, count = new, states, found
        for rank in range(count):
            scores[firsts[family] + rank] = totals[rank]
            for place in range(size):
                orders[order_starts[firsts[family] + rank] + place] = states[rank, place + 2]


@compiled
def features(
    families: Described,
    family: Ints,
    orders: Ints,
    terms: Ints,
    multipliers: Hashes,
    constants: Hashes,
    kinds: Ints,
    shift: np.uint64,
    slots: NDArray[np.int32],
) -> None:
    """Fill in a row of slots for each order. `family` says whose each one is."""
    size = orders.shape[1]
    for row in range(len(orders)):
        hashes = _hashes(families[family[row]], terms, multipliers, constants)
        a, b, side, at = size, size, 0, 0
        for step in range(size + 1):
            c = orders[row, step] if step < size else size
            for later in range(step + 1, size):
                for template in range(kinds[0], kinds[1]):
                    pair = hashes[_A, c, template] + hashes[_B, orders[row, later], template]
                    slots[row, at] = pair + hashes[_SHARED, side, template] >> shift
                    at += 1
            for template in range(kinds[1], kinds[3]):
                if template < kinds[2]:
                    said = hashes[_A, b, template] + hashes[_B, c, template]
                else:
                    said = hashes[_A, a, template] + hashes[_B, b, template] + hashes[_C, c, template]
                slots[row, at] = said + hashes[_SHARED, side, template] >> shift
                at += 1
            a, b, side = b, c, side | (c == 0)
