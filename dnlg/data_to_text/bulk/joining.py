"""Joins templates and values into texts, by copying the bytes of their pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dnlg.formats.records.columnar import Ints, bytes_of
from dnlg.utils.compiling import compiled

Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class Template:
    """Words and slots take turns, with words first and last."""

    words: Sequence[str]
    columns: Sequence[int] = ()  # for each slot
    items: Sequence[int] = ()  # which of its cell's values


class Joiner:
    """All words and values lie in one pool. A piece of a template is found by adding its offset to one of its
    row's starts: a slot takes that of its column, and words take the last, which is 0.
    """

    def __init__(self, templates: Sequence[Template], columns: Sequence[tuple[pa.Array, Ints]]) -> None:
        """Each column has its values, and for each row the position of its first."""
        words = pa.array(list(chain.from_iterable(each.words for each in templates)), pa.string())
        arrays = [words, *(values for values, _ in columns)]
        self._strings = pa.concat_arrays(arrays)
        self._bounds, self._pool = bytes_of(self._strings)
        ends = np.cumsum([len(array) for array in arrays]).tolist()
        self._starts = np.zeros((len(columns) + 1, len(columns[0][1])), np.int32)
        for number, (_, firsts) in enumerate(columns):
            self._starts[number] = firsts + ends[number]
        sizes = np.array([2 * len(each.words) - 1 for each in templates], np.int64)
        self._firsts = np.concatenate([[0], sizes.cumsum()])
        is_slot = (np.arange(sizes.sum()) - self._firsts[:-1].repeat(sizes)) % 2 == 1
        self._columns = np.full(len(is_slot), len(columns))
        self._columns[is_slot] = list(chain.from_iterable(each.columns for each in templates))
        self._offsets = np.empty(len(is_slot), np.int32)
        self._offsets[is_slot] = list(chain.from_iterable(each.items for each in templates))
        self._offsets[~is_slot] = np.arange(len(words))

    def join(self, rows: Ints, templates: Ints) -> pa.Array:
        """The text of each row with its template."""
        layout = self._layout(rows, templates)
        bounds = np.concatenate([[0], _sizes(*layout, np.diff(self._bounds)).cumsum()]).astype(np.int32)
        content = pa.allocate_buffer(bounds[-1])  # Arrow's pool reuses memory, which spares page faults
        _copy(*layout, self._bounds, self._pool, np.frombuffer(content, np.uint8))
        return pa.StringArray.from_buffers(len(rows), pa.py_buffer(bounds), content)

    def lengths(self, rows: Ints, templates: Ints) -> Ints:
        """Of those texts, in characters."""
        return _sizes(*self._layout(rows, templates), self._lengths)

    def _layout(self, rows: Ints, templates: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
        return (
            rows.astype(np.int64, copy=False),
            templates.astype(np.int64, copy=False),
            self._firsts,
            self._columns,
            self._offsets,
            self._starts,
        )

    @cached_property
    def _lengths(self) -> Ints:
        return np.array(pc.utf8_length(self._strings))

    def starts(self, rows: Ints, templates: Ints) -> tuple[Ints, Ints]:
        """In characters, where each piece of these texts starts, all run together; and each text's first."""
        pieces, ends = _pieces(*self._layout(rows, templates))
        sizes = self._lengths[pieces]
        return sizes.cumsum(dtype=np.int64) - sizes, np.concatenate([[0], ends])[:-1]


@compiled
def _pieces(
    rows: Ints, templates: Ints, firsts: Ints, columns: Ints, offsets: Ints, starts: Ints
) -> tuple[Ints, Ints]:
    """The positions in the pool of every text's pieces, and where each text's end."""
    ends = (firsts[templates + 1] - firsts[templates]).cumsum()
    pieces, count = np.empty(ends[-1] if len(ends) else 0, np.int32), 0
    for text in range(len(rows)):
        for piece in range(firsts[templates[text]], firsts[templates[text] + 1]):
            pieces[count] = starts[columns[piece], rows[text]] + offsets[piece]
            count += 1
    return pieces, ends


@compiled
def _sizes(
    rows: Ints, templates: Ints, firsts: Ints, columns: Ints, offsets: Ints, starts: Ints, sizes: Ints
) -> Ints:
    """Of each text, from those of the pool's strings."""
    of_words = np.zeros(len(firsts) - 1, np.int64)
    for template in range(len(of_words)):
        for piece in range(firsts[template], firsts[template + 1], 2):
            of_words[template] += sizes[offsets[piece]]
    totals = np.empty(len(rows), np.int64)
    for text in range(len(rows)):
        template, row = templates[text], rows[text]
        total = of_words[template]
        for piece in range(firsts[template] + 1, firsts[template + 1], 2):
            total += sizes[starts[columns[piece], row] + offsets[piece]]
        totals[text] = total
    return totals


@compiled
def _copy(
    rows: Ints,
    templates: Ints,
    firsts: Ints,
    columns: Ints,
    offsets: Ints,
    starts: Ints,
    bounds: Ints,
    pool: Bytes,
    content: Bytes,
) -> None:
    end = np.uint64(0)  # unsigned, or every byte's index would be checked for a count from the end
    for text in range(len(rows)):
        for piece in range(firsts[templates[text]], firsts[templates[text] + 1]):
            string = starts[columns[piece], rows[text]] + offsets[piece]
            first, size = np.uint64(bounds[string]), np.uint64(bounds[string + 1] - bounds[string])
            for place in range(size):
                content[end + place] = pool[first + place]
            end += size
