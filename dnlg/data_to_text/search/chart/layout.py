"""Lays the counted fragments out as integer arrays: one Arrow row, which loads by memory map."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.data_to_text.grammar.fragment import Fragment, Gap, decode_fragment
from dnlg.data_to_text.grammar.sites import SENTENCE_SITES, TEXT, WHOLE
from dnlg.data_to_text.mr.labels import group_of, role_of
from dnlg.data_to_text.tokens import labels_in
from dnlg.utils.ragged import Floats, Ints, Ragged, as_numpy

GAP = -1  # among a fragment's tokens
AT_INNER, AT_SENTENCE, AT_TEXT, AT_WHOLE = range(4)  # the kinds of site

Masks = NDArray[np.uint64]  # a row of 64-bit words for each set of labels


class Fragments(NamedTuple):
    """Tokens, labels, sites and acts are numbered by the lists of their names. Roles count as labels."""

    # By site
    first_fragments: Ints
    kinds: Ints
    hosted: Ragged  # the roles that its fragments say
    host_shares: Floats  # beside each of those, the share of its fragments that do
    # By fragment
    acts: Ints
    portable: Ints
    counts: Ints
    frames: Ints  # the same for fragments that differ only in what fell under their gaps
    needs: Masks  # the labels that it must be asked for
    under: Masks  # the roles that it and its gaps said
    reach: Masks  # and those that its gaps' sites could
    parts: Ragged
    first_gaps: Ints
    # By gap
    gap_sites: Ints
    optional: Ints
    gap_roles: Ragged
    # By label
    roles: Ints
    groups: Ints


class Names(NamedTuple):
    tokens: list[str]
    labels: list[str]
    sites: list[str]
    acts: list[str]


@dataclass(frozen=True)
class _Entry:
    fragment: Fragment
    count: int
    gaps: list[Gap]
    needs: set[str]
    under: set[str]


def index_table(counts: Mapping[str, int]) -> pa.Table:
    """From the counts of encoded fragments."""
    entries = [_entry(decode_fragment(key), count) for key, count in sorted(counts.items())]
    entries.sort(key=lambda entry: entry.fragment.site)
    names = Names(
        sorted({part for entry in entries for part in entry.fragment.parts if isinstance(part, str)}),
        sorted({name for entry in entries for label in entry.needs | entry.under for name in _both(label)}),
        sorted(
            {entry.fragment.site for entry in entries} | {g.site for entry in entries for g in entry.gaps}
        ),
        sorted({entry.fragment.act for entry in entries}),
    )
    columns = {name: _as_arrow(array) for name, array in _lay_out(entries, names)._asdict().items()}
    columns |= {f"names of {kind}": pa.array(each, pa.string()) for kind, each in names._asdict().items()}
    return pa.table({name: pa.ListArray.from_arrays([0, len(c)], c) for name, c in columns.items()})


def read_layout(table: pa.Table) -> tuple[Fragments, Names]:
    """The arrays share the table's memory."""
    columns = {name: table[name].chunk(0).values for name in table.column_names}
    names = Names(*(columns[f"names of {kind}"].to_pylist() for kind in Names._fields))
    return Fragments(*(_view(columns[name]) for name in Fragments._fields)), names


def _entry(fragment: Fragment, count: int) -> _Entry:
    gaps = [part for part in fragment.parts if isinstance(part, Gap)]
    own = labels_in(part for part in fragment.parts if isinstance(part, str))
    under = {*map(role_of, own), *(role for gap in gaps for role in gap.roles)}
    return _Entry(fragment, count, gaps, {*own, *(gap.head for gap in gaps if gap.head)}, under)


def _both(label: str) -> tuple[str, str]:
    return label, role_of(label)


def _lay_out(entries: Sequence[_Entry], names: Names) -> Fragments:
    tokens, labels, sites, acts = ({name: n for n, name in enumerate(each)} for each in names)
    hosts, words = _hosts(entries), len(labels) // 64 + 1
    gaps = [gap for entry in entries for gap in entry.gaps]
    frames: dict[tuple[object, ...], int] = {}

    def bits(members: Iterable[str]) -> int:
        return sum(1 << labels[name] for name in members)

    def masks(sets: Iterable[int]) -> Masks:
        return np.frombuffer(b"".join(s.to_bytes(8 * words, "little") for s in sets), "<u8").reshape(
            -1, words
        )

    def ints(numbers: Iterable[int]) -> Ints:
        return np.fromiter(numbers, np.int32)

    hosted = {site: bits(hosts[site]) for site in sites}
    return Fragments(
        ints(np.searchsorted([sites[e.fragment.site] for e in entries], range(len(sites) + 1))),
        ints(map(_kind, sites)),
        Ragged.of([[labels[role] for role in hosts[site]] for site in sites]),
        np.array([share for site in sites for share in hosts[site].values()], float),
        ints(acts[entry.fragment.act] for entry in entries),
        ints(entry.fragment.portable for entry in entries),
        ints(entry.count for entry in entries),
        ints(frames.setdefault(_frame(entry.fragment), len(frames)) for entry in entries),
        masks(bits(entry.needs) for entry in entries),
        masks(bits(entry.under) for entry in entries),
        masks(reduce(or_, (hosted[gap.site] for gap in e.gaps), bits(e.under)) for e in entries),
        Ragged.of([[tokens[p] if isinstance(p, str) else GAP for p in e.fragment.parts] for e in entries]),
        ints(accumulate((len(entry.gaps) for entry in entries), initial=0)),
        ints(sites[gap.site] for gap in gaps),
        ints(gap.optional for gap in gaps),
        Ragged.of([[labels[role] for role in gap.roles] for gap in gaps]),
        ints(labels[role_of(label)] for label in labels),
        ints(group_of(role_of(label)) for label in labels),
    )


def _hosts(entries: Iterable[_Entry]) -> dict[str, dict[str, float]]:
    """By site, the share of its fragments that say each role."""
    said: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for entry in entries:
        totals[entry.fragment.site] += entry.count
        for role in sorted(entry.under):
            said[entry.fragment.site][role] += entry.count
    return defaultdict(dict, {s: {r: round(n / totals[s], 5) for r, n in said[s].items()} for s in said})


def _frame(fragment: Fragment) -> tuple[object, ...]:
    return tuple(part if isinstance(part, str) else (part.site,) for part in fragment.parts)


def _kind(site: str) -> int:
    return AT_SENTENCE if site in SENTENCE_SITES else {TEXT: AT_TEXT, WHOLE: AT_WHOLE}.get(site, AT_INNER)


def _as_arrow(array: Ragged | NDArray[Any]) -> pa.Array:
    if isinstance(array, Ragged):
        return pa.ListArray.from_arrays(*array)
    flat = pa.array(array.ravel())
    return pa.FixedSizeListArray.from_arrays(flat, array.shape[1]) if array.ndim == 2 else flat


def _view(array: pa.Array) -> Any:
    if isinstance(array, pa.ListArray):
        return Ragged(_view(array.offsets), _view(array.values))
    if isinstance(array, pa.FixedSizeListArray):
        return _view(array.values).reshape(-1, array.type.list_size)
    return as_numpy(array)
