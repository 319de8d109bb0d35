"""The files of one family of record types."""

import io
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from dnlg.data_to_text.alignment.cells.aligner import CellStyle
from dnlg.data_to_text.ranking.features import TABLE_FEATURES, default_weights
from dnlg.data_to_text.search.neighbours.decision_trees import Trees
from dnlg.data_to_text.search.neighbours.features import Columns
from dnlg.data_to_text.search.neighbours.meanings import Conditions, Licences, Meanings
from dnlg.data_to_text.search.neighbours.neighbours import Forest
from dnlg.data_to_text.search.neighbours.patterns import Pattern
from dnlg.data_to_text.store import WEIGHTS, read_json, read_table

FAMILIES = "families.json"
_WORDING, _TREES, _PATTERNS, _EXAMPLES = "wording.json", "trees.npz", "patterns.parquet", "examples.parquet"
_TREE_ARRAYS = ("roots", "column", "threshold", "children")


@dataclass(frozen=True)
class FamilyModel:
    cell_style: CellStyle
    columns: Columns
    licences: Licences
    forest: Forest
    patterns: list[Pattern]
    # Each text's `patterns`; each slot's `text`, `value` and `error`; its table's `labels` and `values`.
    examples: pa.Table
    supports: tuple[str, ...] = ()  # from `encode_support`
    weights: dict[str, float] = field(default_factory=lambda: default_weights(TABLE_FEATURES))

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(self.licences.trees, self.licences.chances, self.columns.names)


def files_of(model: FamilyModel) -> dict[str, bytes]:
    wording = [asdict(part) for part in (model.cell_style, model.columns, model.licences.meanings)]
    arrays: dict[str, Any] = {
        "chances": model.licences.chances,
        "members": model.forest.members,
        "sizes": model.forest.sizes,
        "power": model.forest.power,
    }
    for owner, trees in (("words", model.licences.trees), ("forest", model.forest.trees)):
        arrays |= {f"{owner} {name}": getattr(trees, name) for name in _TREE_ARRAYS}
    files = {name: io.BytesIO() for name in (_TREES, _PATTERNS, _EXAMPLES)}
    np.savez_compressed(files[_TREES], **arrays)
    pq.write_table(
        pa.Table.from_pylist(list(map(asdict, model.patterns))), files[_PATTERNS], compression="zstd"
    )
    pq.write_table(model.examples, files[_EXAMPLES], compression="zstd")
    text = json.dumps([*wording, model.supports], ensure_ascii=False, sort_keys=True)
    weights = json.dumps(model.weights, sort_keys=True)
    return {_WORDING: text.encode(), WEIGHTS: weights.encode()} | {
        name: file.getvalue() for name, file in files.items()
    }


def read_model(folder: Path) -> FamilyModel:
    wording = TypeAdapter(tuple[CellStyle, Columns, Meanings, tuple[str, ...]])
    cell_style, columns, meanings, supports = wording.validate_json((folder / _WORDING).read_bytes())
    with np.load(folder / _TREES) as arrays:
        words, forest = (
            Trees(*(arrays[f"{o} {name}"] for name in _TREE_ARRAYS)) for o in ("words", "forest")
        )
        return FamilyModel(
            cell_style,
            columns,
            Licences(meanings, words, arrays["chances"]),
            Forest(forest, arrays["members"], arrays["sizes"], float(arrays["power"])),
            TypeAdapter(list[Pattern]).validate_python(read_table(folder / _PATTERNS).to_pylist()),
            read_table(folder / _EXAMPLES).combine_chunks(),
            supports,
            read_json(folder / WEIGHTS),
        )
