"""What one site can start a tree with: the nearest fragments, and the labels for each of their gaps."""

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.search.chart.layout import AT_SENTENCE, Fragments, Masks
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints

# A fragment seen over other labels than those asked for counts for less: these are the factors.
PER_EXTRA = 0.12
PER_MISSING = 0.3
OTHER_ACT = 0.45
DOUBT = 0.5  # added to a site's count, so that a choice seen once is not certain

# By kind of site, as multiples of the beam width: the fragments to look up, and the distinct choices to keep.
WIDTHS = ((1.5, 0.5), (2.0, 0.6), (2.0, 0.6), (5.0, 5.0))
FEW = 5  # a sentence with fewer labels has fewer ways to fill its gaps, so it can try more fragments

MOST_LABELS = 63  # a share of the labels is a number, with a bit for each

Shares = NDArray[np.int64]


@compiled
def choices(index: Fragments, site: int, act: int, labels: Ints, beam: int) -> tuple[Ints, Floats, Shares]:
    """The likeliest first: their fragments, their log probabilities, and a row of shares for each."""
    kind, frames, first_gaps = index.kinds[site], index.frames, index.first_gaps
    width = beam * (max(1, FEW - len(labels)) if kind == AT_SENTENCE else 1)
    looked_up, kept = max(2, round(width * WIDTHS[kind][0])), max(2, round(width * WIDTHS[kind][1]))
    near, weights = _nearest(index, site, act, labels, looked_up)
    shares = _share_out(index, near, weights, labels)

    total = DOUBT
    for later in range(len(near)):
        total += weights[later]
        for earlier in range(later if weights[later] else 0):  # the same choice, by another fragment
            if weights[earlier] and frames[near[earlier]] == frames[near[later]]:
                same = True
                for gap in range(first_gaps[near[later] + 1] - first_gaps[near[later]]):
                    same &= shares[earlier, gap] == shares[later, gap]
                if same:
                    weights[earlier], weights[later] = weights[earlier] + weights[later], 0.0
                    break

    order, scores, found = np.empty(kept, np.int32), np.empty(kept), 0
    for place in range(len(near)):
        found = _rank(order, scores, found, place, weights[place])
    fragments, ordered = np.empty(found, np.int32), np.empty((found, shares.shape[1]), np.int64)
    for place in range(found):
        fragments[place], scores[place] = near[order[place]], np.log(scores[place] / total)
        for gap in range(shares.shape[1]):
            ordered[place, gap] = shares[order[place], gap]
    return fragments, scores[:found], ordered


@compiled
def _nearest(index: Fragments, site: int, act: int, labels: Ints, most: int) -> tuple[Ints, Floats]:
    """The fragments that might say exactly these labels here, with counts scaled by their nearness."""
    needs, under, reach = index.needs, index.under, index.reach
    acts, portable, counts = index.acts, index.portable, index.counts
    asked: Masks = np.zeros((2, needs.shape[1]), np.uint64)  # the labels, and their roles
    for label in labels:
        for row, bit in enumerate((label, index.roles[label])):
            asked[row, bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)
    near, weights, found = np.empty(most, np.int32), np.empty(most), 0
    for fragment in range(index.first_fragments[site], index.first_fragments[site + 1]):
        unfit = np.uint64(0)
        for word in range(needs.shape[1]):
            unfit |= (needs[fragment, word] & ~asked[0, word]) | (asked[1, word] & ~reach[fragment, word])
        if unfit:
            continue
        extra = missing = 0
        for word in range(needs.shape[1]):
            extra += _size(asked[1, word] & ~under[fragment, word])
            missing += _size(under[fragment, word] & ~asked[1, word])
        weight = counts[fragment] * (1.0 if acts[fragment] == act else OTHER_ACT * portable[fragment])
        weight *= PER_EXTRA**extra * PER_MISSING**missing
        if found < most or weight > weights[-1]:
            found = _rank(near, weights, found, fragment, weight)
    return near[:found], weights[:found]


@compiled
def _share_out(index: Fragments, near: Ints, weights: Floats, labels: Ints) -> Shares:
    """Give each label to the gap that held it in training, or else to the gap likeliest to hold it.

    A fragment loses its weight if that leaves a label without a gap, or a needed gap without a label.
    """
    first_gaps, optional, roles, groups = index.first_gaps, index.optional, index.roles, index.groups
    (first_roles, gap_roles), (first_hosted, hosted) = index.gap_roles, index.hosted
    gaps = 0
    for fragment in near:
        gaps = max(gaps, first_gaps[fragment + 1] - first_gaps[fragment])
    shares = np.zeros((len(near), gaps), np.int64)
    for place, fragment in enumerate(near):
        first, last = first_gaps[fragment], first_gaps[fragment + 1]
        for gap in range(first, last):
            for held in range(first_roles[gap], first_roles[gap + 1]):
                for bit, label in enumerate(labels):
                    shares[place, gap - first] |= (roles[label] == gap_roles[held]) << bit
        for bit, label in enumerate(labels):
            role = roles[label]
            if index.under[fragment, role >> 6] >> np.uint64(role & 63) & np.uint64(1):
                continue
            best, best_fit = 0, 0.0
            for gap in range(first, last):
                site, fit, kin = index.gap_sites[gap], 0.0, False
                for held in range(first_roles[gap], first_roles[gap + 1]):
                    kin |= groups[gap_roles[held]] == groups[role]
                for host in range(first_hosted[site], first_hosted[site + 1]):
                    fit = index.host_shares[host] if kin and hosted[host] == role else fit
                size = _size(np.uint64(shares[place, gap - first]))
                fit = fit / (1 + size) if size else fit * (4 if optional[gap] else 1000)
                if fit > best_fit:
                    best, best_fit = gap - first, fit
            if not best_fit:
                weights[place] = 0.0
                break
            shares[place, best] |= 1 << bit
        for gap in range(first, last):
            if not (shares[place, gap - first] or optional[gap]):
                weights[place] = 0.0
    return shares


@compiled
def _rank(items: Ints, weights: Floats, size: int, item: int, weight: float) -> int:
    """Put an item among the heaviest, after its equals. Returns how many there are then."""
    if not weight or (size == len(items) and weight <= weights[-1]):
        return size
    place = min(size, len(items) - 1)
    while place and weights[place - 1] < weight:
        items[place], weights[place] = items[place - 1], weights[place - 1]
        place -= 1
    items[place], weights[place] = item, weight
    return min(size + 1, len(items))


@compiled
def _size(bits: np.uint64) -> int:
    size = 0
    while bits:
        bits &= bits - np.uint64(1)
        size += 1
    return size
