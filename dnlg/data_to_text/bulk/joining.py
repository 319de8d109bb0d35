"""Joins templates and values into texts, with one `take` over all their pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from dnlg.formats.columnar import Ints

_PIECES_AT_ONCE = 1 << 16  # few enough for the processor's cache


@dataclass(frozen=True)
class Template:
    """Words and slots take turns, with words first and last."""

    words: Sequence[str]
    columns: Sequence[int] = ()  # for each slot
    items: Sequence[int] = ()  # which of its cell's values


class Joiner:
    def __init__(self, templates: Sequence[Template], columns: Sequence[tuple[pa.Array, Ints]]) -> None:
        """Each column has its values, and for each row the position of its first."""
        words = pa.array(list(chain.from_iterable(each.words for each in templates)), pa.string())
        arrays = [words, *(values for values, _ in columns)]
        self._pool = pa.concat_arrays(arrays)
        ends = np.cumsum([len(array) for array in arrays])
        # A piece is found by adding its offset to one of its row's starts. Words start from the last, 0.
        self._starts = np.zeros((len(columns[0][1]), len(columns) + 1), np.int32)
        for number, (_, firsts) in enumerate(columns):
            self._starts[:, number] = firsts + ends[number]
        self._sizes = np.array([2 * len(each.words) - 1 for each in templates], np.int64)
        self._firsts = self._sizes.cumsum() - self._sizes
        is_slot = (np.arange(self._sizes.sum()) - self._firsts.repeat(self._sizes)) % 2 == 1
        self._column = np.full(len(is_slot), len(columns))
        self._column[is_slot] = list(chain.from_iterable(each.columns for each in templates))
        self._offset = np.empty(len(is_slot), np.int32)
        self._offset[is_slot] = list(chain.from_iterable(each.items for each in templates))
        self._offset[~is_slot] = np.arange(len(words))

    def join(self, rows: Ints, templates: Ints) -> pa.Array:
        """The text of each row with its template."""
        step = max(_PIECES_AT_ONCE // int(self._sizes.max(initial=1)), 1)
        chunks = [
            self._join(rows[at : at + step], templates[at : at + step]) for at in range(0, len(rows), step)
        ]
        return pa.concat_arrays(chunks) if chunks else pa.array([], pa.string())

    def _join(self, rows: Ints, templates: Ints) -> pa.Array:
        sizes = self._sizes[templates]
        bounds = np.concatenate([[0], sizes.cumsum()])
        pieces = (self._firsts[templates] - bounds[:-1]).repeat(sizes) + np.arange(bounds[-1])
        starts = self._starts.take((rows * self._starts.shape[1]).repeat(sizes) + self._column[pieces])
        # The pieces now lie end to end, so the texts are the same bytes with fewer offsets.
        _, offsets, content = self._pool.take(starts + self._offset[pieces]).buffers()
        fewer = np.frombuffer(offsets, np.int32)[bounds]
        return pa.StringArray.from_buffers(len(rows), pa.py_buffer(fewer), content)
