"""A hash of what a record says, by which a later run knows it again. Outputs hold it, so it must not change.

It is the sum of its cells' hashes, so the order of a table's columns says nothing, and a table hashes each
distinct cell once. A cell's hash weighs its bytes by their places, which whole columns can do at once.
"""

from collections import defaultdict
from functools import cache, lru_cache
from operator import mul
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.formats.records.columnar import BETWEEN, Records, bytes_of
from dnlg.records import Record
from dnlg.utils.hashing import digest

Hashes = NDArray[np.uint64]

_BITS = (1 << 64) - 1
_CELLS_AT_ONCE = 1 << 12  # few enough for the processor's cache


def content_hash(record: Record) -> str:
    cells: dict[str, list[str]] = defaultdict(list)
    for fact in record.as_written or record.facts:
        plain = fact.value and not (fact.group or fact.kind or fact.subject)
        cells[fact.field].append(fact.value if plain else f"{BETWEEN}{[*vars(fact).values()]}")
    total = _seed(record.act)
    for field, values in cells.items():
        cell = BETWEEN.join(values).encode(errors="surrogatepass")
        total += _mixed(_seed(field) + sum(map(mul, cell, _weights(len(cell).bit_length()))) & _BITS)
    return f"{total & _BITS:016x}"


def content_hashes(records: Records) -> pa.Array:
    """The `content_hash` of each record."""
    totals = np.full(len(records), _seed(""), np.uint64)
    for field, column in records.fields.items():
        starts = range(0, len(column.values), _CELLS_AT_ONCE)
        hashes = [cell_hashes(field, column.values.slice(start, _CELLS_AT_ONCE)) for start in starts]
        totals += np.concatenate(hashes).take(column.codes)
    digits = pa.py_buffer(totals.astype(">u8").tobytes().hex().encode())
    return pa.Array.from_buffers(pa.binary(16), len(totals), [None, digits]).cast(pa.string())


def cell_hashes(field: str, cells: pa.Array) -> Hashes:
    """An empty cell holds no fact, and has 0."""
    bounds, content = bytes_of(cells)
    if not (sizes := np.diff(bounds)).any():
        return np.zeros(len(cells), np.uint64)
    places = np.arange(bounds[0], bounds[-1]) - bounds[:-1].repeat(sizes)
    weighed = np.array(_weights(int(sizes.max()).bit_length()), np.uint64).take(places)
    weighed *= content[bounds[0] : bounds[-1]]
    hashes = np.zeros(len(cells), np.uint64)
    hashes[sizes > 0] = _mixed(np.add.reduceat(weighed, bounds[:-1][sizes > 0] - bounds[0]) + _seed(field))
    return hashes


@lru_cache(maxsize=4096)
def _seed(name: str) -> int:
    return int(digest(name), 16)


@cache
def _weights(bits: int) -> list[int]:
    return [_mixed(place + 1) for place in range(1 << bits)]


def _mixed(number: Any) -> Any:
    """SplitMix64's last step, for an integer or an array: every bit comes to depend on every other."""
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9 & _BITS
    number = (number ^ number >> 27) * 0x94D049BB133111EB & _BITS
    return number ^ number >> 31
