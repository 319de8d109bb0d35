"""Fitted classifiers as a few flat arrays, which load by memory map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.svm.examples import Label
from dnlg.utils.ragged import Ints, Ragged, starts_of

_EMPTY = 0xFFFFFFFF


@dataclass(frozen=True)
class Weights:
    """One classifier, as a sparse matrix with a row for each feature and a column for each part."""

    step: str
    category: str
    labels: tuple[Label, ...]  # the commonest first, which settles ties
    parts: tuple[str, ...]
    features: bytes  # uint32, sorted
    lengths: bytes  # uint16: how many weights each feature has
    columns: bytes  # uint16
    values: bytes  # float32
    biases: bytes  # float32


class Tables(NamedTuple):
    """Each array runs through all the classifiers."""

    bounds: Ints  # for each, its first slot, part and label, and how many slots its hashes are spread over
    slots: NDArray[np.uint32]  # a feature, and where its weights start; they end where the next slot's do
    columns: NDArray[np.uint16]
    values: NDArray[np.float32]
    biases: NDArray[np.float32]
    label_starts: Ints  # into `label_parts`
    label_parts: Ints


def spread(hashes: Ints) -> tuple[Ints, int, int]:
    """Slots in a hash table for sorted 32-bit hashes, the table's width, and its length.

    A hash belongs at `hash * width >> 32`, or else in the next free slot. The order is kept and empty slots
    hold the largest value, so a search ends at the first slot that holds no less than it looks for.
    """
    width, ranks = len(hashes) * 3 // 2, np.arange(len(hashes))
    places = np.maximum.accumulate((hashes * width >> 32) - ranks) + ranks
    return places, width, int(places.max(initial=width)) + 2


def tabulate(weights: Sequence[Weights]) -> Tables:
    """One more classifier ends the tables. It has no labels, and answers for a step that has none."""
    weights = [*weights, Weights("", "", (), (), b"", b"", b"", b"", b"")]
    slots, widths, label_parts, cells = [], [], [], 0
    for each in weights:
        features = np.frombuffer(each.features, "<u4").astype(np.int64)
        places, width, size = spread(features)
        hashes, lengths = np.full(size, _EMPTY), np.zeros(size, np.int64)
        hashes[places], lengths[places] = features, np.frombuffer(each.lengths, "<u2")
        slots.append(np.column_stack([hashes, cells + starts_of(lengths)[:-1]]).astype(np.uint32))
        widths.append(width)
        cells += int(lengths.sum())
        column = {part: number for number, part in enumerate(each.parts)}
        label_parts += [sorted({column[part] for part in label if part in column}) for label in each.labels]
    sizes = slots, [each.parts for each in weights], [each.labels for each in weights]
    labels = Ragged.of(label_parts, np.int64)
    return Tables(
        np.column_stack([*(starts_of([*map(len, some)]) for some in sizes), [*widths, 0]]),
        np.concatenate(slots),
        np.frombuffer(bytearray().join(each.columns for each in weights), "<u2"),
        np.frombuffer(bytearray().join(each.values for each in weights), "<f4"),
        np.frombuffer(bytearray().join(each.biases for each in weights), "<f4"),
        labels.starts,
        labels.values,
    )
