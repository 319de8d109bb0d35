"""The search's memory: records in four arrays, which point to each other by position."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.utils.ragged import Ints

NONE = 0  # no record is at position 0

# The trees for one site and set of labels.
_FOREST = np.dtype(
    [
        ("key", "u8"),
        ("next", "i4"),  # in its bucket
        *[(name, "i4") for name in ("site", "act", "first_label", "labels")],
        ("stalls", "i4"),  # how many fragments in a row above it said nothing themselves
        ("opened", "i4"),  # its choices have been looked up
        ("agenda", "i4"),  # the first of the items that may yet become its trees
        *[(name, "i4") for name in ("first", "last", "size")],  # of its trees so far
    ],
    align=True,
)
# A fragment with a slot for each gap. It is a tree once `settled`, when each slot has its subtree.
_ITEM = np.dtype(
    [
        ("score", "f8"),  # a guess until it is settled
        ("own", "f8"),  # the fragment's part of the score
        ("hash", "u8"),  # of its tokens
        ("power", "u8"),  # by which a hash is multiplied when these tokens follow
        ("next", "i4"),  # on the agenda, or among the trees
        *[(name, "i4") for name in ("forest", "fragment", "first_slot", "slots", "settled")],
    ],
    align=True,
)
# What fills a gap: the tree of that rank in the forest for that share of the labels.
_SLOT = np.dtype([("share", "i8"), ("forest", "i4"), ("rank", "i4"), ("tree", "i4")], align=True)
_USED = np.dtype([(name, "i8") for name in ("forests", "items", "slots", "labels")])

Records = NDArray[np.void]


class Chart(NamedTuple):
    forests: Records
    items: Records
    slots: Records
    labels: Ints
    used: Records  # one record, of how much of each is taken
    buckets: Ints  # the forests, by key


def new_chart(size: int) -> Chart:
    """Pages that are never written take no memory."""
    pools = (np.zeros(size, kind) for kind in (_FOREST, _ITEM, _SLOT))
    return Chart(*pools, np.zeros(size, np.int32), np.ones(1, _USED), np.zeros(1 << 18, np.int32))  # type: ignore[call-arg,arg-type]


def enlarged(chart: Chart) -> Chart:
    """With twice the room, and each record where it was."""
    larger = new_chart(2 * len(chart.items))
    for old, new, used in zip(chart, larger, chart.used[0], strict=False):
        new[:used] = old[:used]
    return larger._replace(used=chart.used, buckets=chart.buckets)


def fullness(chart: Chart) -> int:
    return int(max(chart.used.item()))
