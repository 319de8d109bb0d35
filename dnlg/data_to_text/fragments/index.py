"""The counted fragments, and the lookup of those that best suit a site and a set of labels."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.data_to_text.fragments.cut import Fragment, Gap
from dnlg.data_to_text.labels import role_of
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import Tokens, labels_in, words_of

# A fragment seen over other labels than those asked for counts for less: these are the factors.
PER_EXTRA = 0.12
PER_MISSING = 0.3
OTHER_ACT = 0.45

Parts = tuple[str | Gap, ...]
Masks = NDArray[np.uint64]


@dataclass(frozen=True)
class Frame:
    """A fragment laid out for the search."""

    number: int  # the same for fragments that differ only in what fell under their gaps
    pieces: tuple[Tokens, ...]  # the words before, between and after the gaps
    gaps: tuple[Gap, ...]
    under: frozenset[str]


def encode_fragment(fragment: Fragment) -> str:
    parts = [part if isinstance(part, str) else astuple(part) for part in fragment.parts]
    return json.dumps([fragment.site, fragment.act, fragment.portable, parts], ensure_ascii=False)


def pieces_of(parts: Parts) -> tuple[Tokens, ...]:
    """The words before, between and after the gaps."""
    pieces: list[Tokens] = [()]
    for part in parts:
        if isinstance(part, Gap):
            pieces.append(())
        else:
            pieces[-1] += (part,)
    return tuple(pieces)


def wording_of(pieces: Iterable[Tokens]) -> tuple[Tokens, ...]:
    """What a reader sees of a fragment, and so what its id is made from."""
    return tuple(filter(None, map(words_of, pieces)))


def id_of_encoded(key: str) -> str:
    return fragment_id(*wording_of(pieces_of(_decode_parts(json.loads(key)[3]))))


def _decode_parts(parts: list[str | list]) -> Parts:  # type: ignore[type-arg]
    return tuple(p if isinstance(p, str) else Gap(p[0], tuple(p[1]), p[2], p[3]) for p in parts)


def index_table(counts: Mapping[str, int]) -> pa.Table:
    """Lay out encoded fragments by site, with their label sets as bit masks."""
    rows = []
    hosts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for key, count in sorted(counts.items()):
        site, act, portable, encoded = json.loads(key)
        parts = _decode_parts(encoded)
        gaps = [part for part in parts if isinstance(part, Gap)]
        own = labels_in(part for part in parts if isinstance(part, str))
        needs = {*own, *(gap.head for gap in gaps if gap.head)}
        under = {*map(role_of, own), *(role for gap in gaps for role in gap.roles)}
        hosts[site].update(dict.fromkeys(sorted(under), count))
        totals[site] += count
        rows.append((site, act, portable, count, json.dumps(encoded, ensure_ascii=False), needs, under, gaps))

    names = sorted({name for row in rows for name in (*row[5], *row[6])})
    bits = {name: 1 << position for position, name in enumerate(names)}
    width = len(names) // 64 * 8 + 8

    def packed(members: Iterable[str]) -> bytes:
        return sum(bits[name] for name in set(members)).to_bytes(width, "little")

    columns = {
        name: [row[i] for row in rows] for i, name in enumerate(["site", "act", "portable", "count", "parts"])
    }
    masks = {
        "needs": [packed(row[5]) for row in rows],
        "under": [packed(row[6]) for row in rows],
        "reach": [packed(row[6].union(*(hosts.get(gap.site, ()) for gap in row[7]))) for row in rows],
    }
    shares = {
        site: {role: round(n / totals[site], 5) for role, n in roles.items()} for site, roles in hosts.items()
    }
    types = [pa.string(), pa.string(), pa.bool_(), pa.int64(), pa.string(), *[pa.binary(width)] * 3]
    schema = pa.schema(zip([*columns, *masks], types, strict=True))
    return pa.table(
        columns | masks, schema.with_metadata({"labels": json.dumps(names), "hosts": json.dumps(shares)})
    )


def wordings(table: pa.Table) -> list[tuple[Tokens, ...]]:
    """That of each row of an index."""
    return [wording_of(pieces_of(_decode_parts(json.loads(parts)))) for parts in table["parts"].to_pylist()]


class Index:
    def __init__(self, table: pa.Table) -> None:
        table = table.combine_chunks()
        names = json.loads(table.schema.metadata[b"labels"])
        self.hosts: dict[str, dict[str, float]] = json.loads(table.schema.metadata[b"hosts"])
        self._bits = {name: 1 << position for position, name in enumerate(names)}
        self._width = table.schema.field("needs").type.byte_width
        self._needs, self._under, self._reach = (
            self._masks(table[name]) for name in ("needs", "under", "reach")
        )
        self._counts = table["count"].to_numpy()
        self._portable = table["portable"].to_numpy()
        self._encoded = table["parts"]
        sites, acts = (table[name].combine_chunks().dictionary_encode() for name in ("site", "act"))
        starts = np.searchsorted(sites.indices.to_numpy(), np.arange(len(sites.dictionary) + 1)).tolist()
        self._rows = dict(zip(sites.dictionary.to_pylist(), map(slice, starts, starts[1:]), strict=True))
        self._acts = acts.indices.to_numpy()
        self._act_ids = {act: number for number, act in enumerate(acts.dictionary.to_pylist())}
        self._numbers: dict[tuple[object, ...], int] = {}
        self._frame = cache(self._read_frame)
        self._weights = cache(self._act_weights)

    def _masks(self, column: pa.ChunkedArray) -> Masks:
        data = column.combine_chunks().buffers()[1] or b""
        return np.frombuffer(data, "<u8", len(column) * self._width // 8).reshape(-1, self._width // 8)

    def _mask(self, names: Iterable[str]) -> Masks:
        return np.frombuffer(
            sum(self._bits.get(name, 0) for name in names).to_bytes(self._width, "little"), "<u8"
        )

    def _read_frame(self, row: int) -> Frame:
        parts = _decode_parts(json.loads(self._encoded[row].as_py()))
        pieces, gaps = pieces_of(parts), [part for part in parts if isinstance(part, Gap)]
        number = self._numbers.setdefault((*pieces, *(gap.site for gap in gaps)), len(self._numbers))
        own = (role_of(label) for piece in pieces for label in labels_in(piece))
        return Frame(number, pieces, tuple(gaps), frozenset(own).union(*(gap.roles for gap in gaps)))

    def _act_weights(self, site: str, act: str) -> NDArray[np.float64]:
        rows = self._rows[site]
        own = self._acts[rows] == self._act_ids.get(act, -1)
        return self._counts[rows] * np.where(own, 1.0, OTHER_ACT * self._portable[rows])

    def nearest(self, site: str, act: str, labels: tuple[str, ...], most: int) -> list[tuple[Frame, float]]:
        """The fragments that might say exactly these labels here, with counts scaled by their nearness."""
        if site not in self._rows or not all(label in self._bits for label in labels):
            return []
        rows, roles = self._rows[site], self._mask(map(role_of, labels))
        unfit = (self._needs[rows] & ~self._mask(labels)) | (roles & ~self._reach[rows])
        fits = np.flatnonzero(_size(unfit) == 0)
        under = self._under[rows][fits]
        nearness = PER_EXTRA ** _size(roles & ~under) * PER_MISSING ** _size(under & ~roles)
        weights = self._weights(site, act)[fits] * nearness
        best = np.argsort(-weights, kind="stable")[:most]
        found = zip((fits[best] + rows.start).tolist(), weights[best].tolist(), strict=True)
        return [(self._frame(row), weight) for row, weight in found if weight]

    def subsets(self, site: str, act: str, labels: tuple[str, ...], most: int) -> list[tuple[str, ...]]:
        """The parts of `labels` that this site has said together, the large and the common first."""
        if site not in self._rows:
            return []
        rows, roles = self._rows[site], self._mask(map(role_of, labels))
        under = self._under[rows]
        fits = ~(self._needs[rows] & ~self._mask(labels)).any(1) & (under & roles).any(1)
        fits &= self._weights(site, act) > 0
        weights = self._weights(site, act)[fits] * PER_MISSING ** _size(under[fits] & ~roles)
        shared, which = np.unique(under[fits] & roles, axis=0, return_inverse=True)
        totals = np.bincount(which.ravel(), weights, len(shared)) * 4.0 ** _size(shared)
        chosen = (
            int.from_bytes(shared[i].tobytes(), "little") for i in np.argsort(-totals, kind="stable")[:most]
        )
        return [
            tuple(label for label in labels if mask & self._bits.get(role_of(label), 0)) for mask in chosen
        ]


def _size(masks: Masks) -> NDArray[np.int64]:
    counts = np.bitwise_count(masks).T  # adding the few columns is much quicker than `sum(1)`
    return sum(counts[1:], counts[0].astype(np.int64))
