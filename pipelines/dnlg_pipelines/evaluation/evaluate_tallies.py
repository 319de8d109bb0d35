"""Scoring's first pass: n-grams and texts, tallied by 64-bit hash in shards, and looked up by the second."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dnlg.metrics import Item
from dnlg.metrics.diversity import TEXTS, TRAINING, whole
from dnlg.metrics.metric import Frequencies
from dnlg.metrics.scorer import Scorer
from dnlg.metrics.tokens import Ngram
from dnlg.records import Row
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset
from dnlg_pipelines.evaluation.matching import Reference

Lookups = dict[str, Frequencies]
_Array = NDArray[np.uint64]

_NUMBER = np.dtype("<u8")
_ROWS_A_SHARD, _MOST_SHARDS = 20_000, 256


@dataclass(frozen=True)
class _Slice:
    """Some of a tally's entries."""

    name: str
    hashes: bytes
    counts: bytes
    distinct: int = 0  # once summed: the shard's entries, with those that were dropped
    total: int = 0


def tally(engine: Engine, scorer: Scorer, groups: Dataset, training: Sequence[Dataset]) -> Dataset:
    rows = scorer.rows + sum(texts.rows for texts in training)
    state = Broadcast.of((scorer, min(rows // _ROWS_A_SHARD + 1, _MOST_SHARDS)))
    stage = ByKey("tally n-grams", _by_hash, _sum, _Slice, state, heavy=rows > _ROWS_A_SHARD, item=_Slice)
    return engine.run(stage, groups, *training)


def sizes(tallies: Dataset) -> tuple[Counter[str], Counter[str]]:
    """The number of entries in each tally, and their sum."""
    distinct: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for part in tallies.read():
        distinct[part.name] += part.distinct
        totals[part.name] += part.total
    return distinct, totals


def load(tallies: Dataset) -> Lookups:
    return {name: partial(_look_up, *table) for name, table in _tables(tallies.read()).items()}


def _by_hash(
    rows: list[list[Item] | Row | Reference], state: tuple[Scorer, int]
) -> Iterator[tuple[str, _Slice]]:
    scorer, shards = state
    tallies = scorer.tally(row for row in rows if isinstance(row, list))
    training = (row.row if isinstance(row, Reference) else row for row in rows if not isinstance(row, list))
    tallies[TRAINING] = Counter(whole(row.text) for row in training if row.text)
    for name, counted in tallies.items():
        hashes, counts = _hash(counted), np.fromiter(counted.values(), _NUMBER)
        places = hashes % shards
        for shard in range(shards):
            own = places == shard
            yield str(shard), _Slice(name, hashes[own].tobytes(), counts[own].tobytes())


def _sum(_: str, slices: list[_Slice], state: tuple[Scorer, int]) -> Iterator[_Slice]:
    """Keep only what the second pass looks up, since every worker holds all of it."""
    tables, weighted = _tables(slices), {metric.name for metric in state[0].metrics}
    for name, (hashes, counts) in sorted(tables.items()):
        needed = np.isin(hashes, tables[TEXTS][0]) if name == TRAINING else (counts > 1) & (name in weighted)
        yield _Slice(name, hashes[needed].tobytes(), counts[needed].tobytes(), len(hashes), int(counts.sum()))


def _tables(slices: Iterable[_Slice]) -> dict[str, tuple[_Array, _Array]]:
    """Each tally's distinct hashes in order, with their counts."""
    named = defaultdict(list)
    for part in slices:
        named[part.name].append(part)
    tables = {}
    for name, parts in named.items():
        hashes = np.frombuffer(b"".join(part.hashes for part in parts), _NUMBER)
        distinct, places = np.unique(hashes, return_inverse=True)
        counts = np.frombuffer(b"".join(part.counts for part in parts), _NUMBER)
        tables[name] = distinct, np.bincount(places, counts).astype(_NUMBER)
    return tables


def _look_up(hashes: _Array, counts: _Array, ngrams: Sequence[Ngram]) -> list[int]:
    if not len(hashes):
        return [0] * len(ngrams)
    wanted = _hash(ngrams)
    places = hashes.searchsorted(wanted) % len(hashes)
    return (counts[places] * (hashes[places] == wanted)).tolist()


def _hash(ngrams: Iterable[Ngram]) -> _Array:
    digests = [hashlib.blake2b(" ".join(ngram).encode(), digest_size=8).digest() for ngram in ngrams]
    return np.frombuffer(b"".join(digests), _NUMBER)
