"""A data-to-text model's files."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.counting import EXAMPLES, FRAGMENTS
from dnlg.data_to_text.fields import Field
from dnlg.data_to_text.fragments.layout import index_table
from dnlg.data_to_text.meaning.cues import Cues
from dnlg.data_to_text.meaning.reader import Classifier, Reader
from dnlg.data_to_text.ranking.consensus import examples_table
from dnlg.data_to_text.settings import Settings

SURVEY, READER, WEIGHTS = "survey.json", "reader.json", "weights.json"
COUNTS, FRAGMENT_INDEX, EXAMPLE_TEXTS, NGRAMS = (
    "counts.parquet",
    "fragments.arrow",
    "examples.parquet",
    "lm.arpa",
)

Counts = Mapping[str, Mapping[str, int]]  # by table, then key


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, sort_keys=True, default=asdict), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_table(path: Path) -> pa.Table:
    return pq.ParquetFile(path).read()  # `read_table` would import Arrow's slow dataset layer


def write_counts(folder: Path, counts: Counts) -> None:
    rows = sorted((t, key, n) for t in counts.keys() - {FRAGMENTS, EXAMPLES} for key, n in counts[t].items())
    tables = {COUNTS: pa.table(list(zip(*rows, strict=True)) or [()] * 3, names=["table", "key", "count"])}
    if EXAMPLES in counts:
        index = index_table(counts.get(FRAGMENTS, {}))
        with pa.ipc.new_file(str(folder / FRAGMENT_INDEX), index.schema) as file:
            file.write_table(index)
        tables[EXAMPLE_TEXTS] = examples_table(counts[EXAMPLES])
    for name, table in tables.items():
        pq.write_table(table, folder / name, compression="zstd")


def map_index(folder: Path) -> pa.Table:
    """The map outlives the file's name, so a model that is replaced on disk stays whole in memory."""
    return pa.ipc.open_file(pa.memory_map(str(folder / FRAGMENT_INDEX))).read_all()


def read_counts(folder: Path) -> Counts:
    counts: dict[str, dict[str, int]] = {}
    for table, key, count in zip(*read_table(folder / COUNTS).to_pydict().values(), strict=True):
        counts.setdefault(table, {})[key] = count
    return counts


def read_survey(folder: Path) -> Survey:
    saved = read_json(folder / SURVEY)
    fields = {name: Field(**_frozen(field)) for name, field in saved["fields"].items()}
    return Survey(Settings(**_frozen(saved["settings"])), Style(**_frozen(saved["style"])), fields)


def write_reader(folder: Path, reader: Reader) -> None:
    write_json(folder / READER, {"cues": reader.cues, "classifiers": reader.classifiers})


def read_reader(folder: Path, survey: Survey) -> Reader:
    saved = read_json(folder / READER)
    classifiers = {question: Classifier(**_frozen(c)) for question, c in saved["classifiers"].items()}
    return Reader(classifiers, Cues(**_frozen(saved["cues"])), survey.language)


def _frozen(value: Any) -> Any:
    """JSON has lists where the dataclasses have tuples."""
    if isinstance(value, dict):
        return {key: _frozen(member) for key, member in value.items()}
    if not isinstance(value, list):
        return value
    return tuple(value if {*map(type, value)}.isdisjoint((list, dict)) else map(_frozen, value))
