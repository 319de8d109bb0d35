"""The counted fragments, with the names that their numbers stand for."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.data_to_text.grammar.fragment import pieces_of
from dnlg.data_to_text.search.chart.layout import GAP, read_layout
from dnlg.data_to_text.tokens import Tokens
from dnlg.utils.ragged import Ints, as_numpy

Labels = tuple[str, ...]  # sorted
Pieces = tuple[Tokens, ...]  # the words before, between and after the gaps


@dataclass(frozen=True)
class FragmentWords:
    """A fragment in words."""

    pieces: Pieces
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
        first, last = self.fragments.first_gaps[fragment:][:2]
        sites = tuple(self.names.sites[site] for site in self.fragments.gap_sites[first:last].tolist())
        return FragmentWords(self._pieces(self.fragments.parts.at(fragment).tolist()), sites)

    def _pieces(self, parts: Iterable[int]) -> Pieces:
        return pieces_of(None if part == GAP else self.names.tokens[part] for part in parts)

    def holding(self, is_wanted: Callable[[str], bool]) -> NDArray[np.bool_]:
        """The fragments that have such a token."""
        starts, parts = self.fragments.parts
        wanted = np.fromiter(map(is_wanted, self.names.tokens), bool)[parts] & (parts != GAP)
        return np.diff(np.append(0, wanted.cumsum())[starts]) > 0

    @cached_property
    def _wordings(self) -> tuple[Ints, Ints]:
        """A fragment of each distinct wording, and which each has: most differ only in their sites."""
        starts, parts = self.fragments.parts
        lists = pa.BinaryArray.from_buffers(
            pa.binary(), len(self), [None, *map(pa.py_buffer, (starts * parts.itemsize, parts))]
        )
        which = as_numpy(lists.dictionary_encode().indices)
        return np.unique(which, return_index=True)[1].astype(np.int32), which

    def without(self, is_unwanted: Callable[[Pieces], bool], suspects: NDArray[np.bool_]) -> "Index":
        """The same, but with no count for the suspects that are unwanted, so that no search finds them."""
        examples, which = self._wordings
        found = suspects[examples]
        found[found] = [
            is_unwanted(self._pieces(self.fragments.parts.at(at).tolist())) for at in examples[found].tolist()
        ]
        unwanted = found[which]
        counts = np.where(unwanted, 0, self.fragments.counts).astype(np.int32)
        counts.flags.writeable = False  # like the mapped arrays, or the loops would be compiled again
        rest = copy(self)
        rest.fragments = self.fragments._replace(counts=counts)
        return rest

    def rows_at(self, site: str) -> slice:
        if site not in self.sites:
            return slice(0, 0)
        return slice(*self.fragments.first_fragments[self.sites[site] :][:2].tolist())
