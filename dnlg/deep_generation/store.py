"""A deep generator's files: counted events as Parquet, and weights and trigrams as arrays to map."""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dnlg.deep_generation.levels import DEEP, SURFACE
from dnlg.deep_generation.linearisation import fluency
from dnlg.deep_generation.linearisation.lineariser import STEP as ORDER
from dnlg.deep_generation.linearisation.lineariser import Lineariser, OrderWeights
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.weights import Tables, Weights, tabulate

COUNTS, CLASSIFIERS = "counts.parquet", "classifiers.json"
_WEIGHTS, _TRIGRAMS = "weights", "trigrams"

Counts = Mapping[tuple[str, ...], int]
Arrays = TypeVar("Arrays", bound=NamedTuple)


def write_counts(folder: Path, counts: Counts) -> None:
    _write_arrays(folder, _TRIGRAMS, fluency.trigrams_of(counts))
    events = sorted(event for event in counts if event[0] != fluency.TABLE)
    columns = {
        "event": pa.array(events, pa.list_(pa.string())),
        "count": pa.array([counts[event] for event in events], pa.int64()),
    }
    pq.write_table(pa.table(columns), folder / COUNTS, compression="zstd")


def read_counts(folder: Path) -> Counts:
    return counts_in(open_counts(folder))


def open_counts(folder: Path) -> pa.Table:
    return pq.ParquetFile(folder / COUNTS).read(use_threads=False)


def counts_in(table: pa.Table) -> Counts:
    events = table["event"].combine_chunks()
    coded = events.values.dictionary_encode()  # so that equal strings are one object
    words = [*map(coded.dictionary.to_pylist().__getitem__, coded.indices.to_numpy().tolist())]
    listed = (tuple(words[start:end]) for start, end in pairwise(events.offsets.to_numpy().tolist()))
    return dict(zip(listed, table["count"].to_numpy().tolist(), strict=True))


def write_weights(folder: Path, weights: Iterable[Weights]) -> None:
    ordered = sorted(weights, key=lambda each: (each.step, each.category))
    labelling = [each for each in ordered if each.step != ORDER]
    listing = [(each.step, each.category, each.labels) for each in labelling]
    (folder / CLASSIFIERS).write_text(json.dumps(listing, ensure_ascii=False), encoding="utf-8")
    _write_arrays(folder, _WEIGHTS, tabulate(labelling))
    orders = {each.category: (each.features, each.values) for each in ordered if each.step == ORDER}
    for level in DEEP, SURFACE:
        slots, values = orders.get(level, (b"", b""))
        sparse = OrderWeights(np.frombuffer(slots, "<u4"), np.frombuffer(values, "<f4"))
        _write_arrays(folder, f"{level}-order", sparse)


def read_classifiers(folder: Path) -> Classifiers:
    entries = json.loads((folder / CLASSIFIERS).read_text(encoding="utf-8"))
    listing = [(step, category, [*map(tuple, labels)]) for step, category, labels in entries]
    return Classifiers(listing, _map_arrays(folder, _WEIGHTS, Tables))


def copy_forms(model: Path, folder: Path, tables: Collection[str]) -> None:
    """The counts of some tables, and the classifiers."""
    folder.mkdir()
    counts = open_counts(model)
    wanted = [event[0] in tables for event in counts["event"].to_pylist()]
    pq.write_table(counts.filter(wanted), folder / COUNTS, compression="zstd")
    for file in model / CLASSIFIERS, *model.glob(f"{_WEIGHTS}.*.npy"):
        shutil.copyfile(file, folder / file.name)


def read_linearisers(folder: Path) -> dict[str, Lineariser]:
    trigrams = _map_arrays(folder, _TRIGRAMS, fluency.Trigrams)
    return {
        level: Lineariser(_map_arrays(folder, f"{level}-order", OrderWeights), trigrams, say)
        for level, say in fluency.SAYS.items()
    }


def _write_arrays(folder: Path, name: str, arrays: NamedTuple) -> None:
    for field, array in arrays._asdict().items():
        np.save(folder / f"{name}.{field}.npy", array, allow_pickle=False)


def _map_arrays(folder: Path, name: str, kind: type[Arrays]) -> Arrays:
    """Copy-on-write, since numba would compile each loop again for arrays that are read-only."""
    files = (folder / f"{name}.{field}.npy" for field in kind._fields)
    return kind._make(np.asarray(np.load(file, mmap_mode="c")) for file in files)
