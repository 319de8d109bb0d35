"""The counted fragments, with the names that their numbers stand for."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.data_to_text.fragments.choices import OTHER_ACT, PER_MISSING
from dnlg.data_to_text.fragments.encoding import pieces_of
from dnlg.data_to_text.fragments.layout import GAP, Masks, read_layout
from dnlg.data_to_text.labels import role_of
from dnlg.data_to_text.tokens import Tokens
from dnlg.ragged import Ints

Labels = tuple[str, ...]  # sorted


@dataclass(frozen=True)
class FragmentWords:
    """A fragment in words."""

    pieces: tuple[Tokens, ...]  # the words before, between and after the gaps
    sites: tuple[str, ...]  # of the gaps


class Index:
    def __init__(self, table: pa.Table) -> None:
        self.fragments, self.names = read_layout(table)
        self.labels, self.sites, self.acts = ({u: n for n, u in enumerate(each)} for each in self.names[1:])

    def __len__(self) -> int:
        return len(self.fragments.counts)

    def tokens(self, numbers: Ints) -> Tokens:
        return tuple(map(self.names.tokens.__getitem__, numbers.tolist()))

    def frame(self, fragment: int) -> FragmentWords:
        parts, (first, last) = self.fragments.parts.at(fragment), self.fragments.first_gaps[fragment:][:2]
        pieces = pieces_of(None if part == GAP else self.names.tokens[part] for part in parts.tolist())
        return FragmentWords(
            pieces, tuple(self.names.sites[s] for s in self.fragments.gap_sites[first:last].tolist())
        )

    def without(self, unwanted: Sequence[bool]) -> "Index":
        """The same, but with no count for the unwanted fragments, so that no search finds them."""
        counts = np.where(unwanted, 0, self.fragments.counts).astype(np.int32)
        counts.flags.writeable = False  # like the mapped arrays, or the loops would be compiled again
        rest = copy(self)
        rest.fragments = self.fragments._replace(counts=counts)
        return rest

    def rows_at(self, site: str) -> slice:
        if site not in self.sites:
            return slice(0, 0)
        return slice(*self.fragments.first_fragments[self.sites[site] :][:2].tolist())

    def subsets(self, site: str, act: str, labels: Labels, most: int) -> list[Labels]:
        """The parts of `labels` that this site has said together, the large and the common first."""
        index, roles, rows = self.fragments, self._mask(map(role_of, labels)), self.rows_at(site)
        own = index.acts[rows] == self.acts.get(act, -1)
        weights = index.counts[rows] * np.where(own, 1.0, OTHER_ACT * index.portable[rows])
        fits = np.flatnonzero((_size(index.needs[rows] & ~self._mask(labels)) == 0) & (weights > 0))
        fits = fits[_size(index.under[rows][fits] & roles) > 0]
        under = index.under[rows][fits]
        totals: dict[tuple[int, ...], float] = {}
        weights = weights[fits] * PER_MISSING ** _size(under & ~roles) * 4.0 ** _size(under & roles)
        for shared, weight in zip(map(tuple, (under & roles).tolist()), weights.tolist(), strict=True):
            totals[shared] = totals.get(shared, 0.0) + weight
        bits = [(label, self.labels[role_of(label)]) for label in labels if role_of(label) in self.labels]
        return [
            tuple(label for label, bit in bits if shared[bit >> 6] >> (bit & 63) & 1)
            for shared in sorted(totals, key=lambda shared: (-totals[shared], shared))[:most]
        ]

    def _mask(self, names: Iterable[str]) -> Masks:
        bits = sum(1 << self.labels[name] for name in names if name in self.labels)
        return np.frombuffer(bits.to_bytes(8 * self.fragments.needs.shape[1], "little"), "<u8")


def _size(masks: Masks) -> NDArray[np.int64]:
    counts = np.bitwise_count(masks).T  # adding the few columns is much quicker than `sum(1)`
    return sum(counts[1:], counts[0].astype(np.int64))
