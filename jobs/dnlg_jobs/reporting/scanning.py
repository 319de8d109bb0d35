"""One pass over an output's tables, a batch at a time, which keeps a bounded number of their rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.records import NOT_APPROVED
from dnlg.storage import Place
from dnlg.utils.ragged import MIXER
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.evaluation import outputs_trees
from dnlg_pipelines.results import parts
from dnlg_pipelines.results.publishing import Manifest

Stored = dict[str, Any]  # a row of `texts` or of `rejected`

SAMPLES, SURVEYED, REASONS, EXAMPLES = 60, 5_000, 12, 3
LISTED, UNAPPROVED = 2_000, 500  # the texts and the rejected rows whose phrases are listed
_BATCH_ROWS = 8_192
_NAMES = 2_000  # of omitted fields; past that, only the commonest are counted on
_TREE_REACH = 10_000  # a tree is found again only by parsing all before it, so the first are preferred
# Multiples of the golden ratio fall evenly, so the rows of lowest rank are spread over the whole output.


@dataclass(frozen=True)
class Scan:
    samples: list[Stored]  # the statuses take turns, so any first few have them all
    surveyed: list[Stored]  # drawn without regard to status; any first few are spread evenly
    omitted: Counter[str]


def scan_texts(out: Place, manifest: Manifest) -> Scan:
    trees = outputs_trees.is_of_trees(manifest)
    light = ["id", "source", "row", "omitted"]
    columns = [*light, "text", "alternatives", "status", "model"]
    columns += ["spans"] * manifest["settings"]["explain"] + ["conll"] * trees
    samples: dict[str, pa.Table] = {}
    surveyed, omitted, start = None, Counter[str](), 0
    for batch in _batches(out / "texts", columns):
        table = _ranked(batch, start, trees)
        start += batch.num_rows
        for status in table["status"].unique().to_pylist():
            matching = table.filter(pc.field("status") == status)
            samples[status] = _lowest(samples.get(status), matching, SAMPLES)
        surveyed = _lowest(surveyed, table.select([*light, "rank"]), SURVEYED)
        counts = batch["omitted"].flatten().value_counts()
        omitted.update({entry["values"]: entry["counts"] for entry in counts.to_pylist()})
        if len(omitted) > _NAMES:
            omitted = Counter(dict(omitted.most_common(_NAMES)))
    turns = zip_longest(*(samples[status].to_pylist() for status in sorted(samples)))
    chosen = [row for turn in turns for row in turn if row][:SAMPLES]
    return Scan(chosen, [] if surveyed is None else surveyed.to_pylist(), omitted)


def scan_rejected(out: Place, manifest: Manifest) -> dict[str, list[Stored]]:
    """The first few rows of each of the commonest reasons."""
    reasons = Counter[str](manifest["reasons"])
    wanted = {code: min(count, EXAMPLES) for code, count in reasons.most_common(REASONS)}
    examples: dict[str, list[Stored]] = {code: [] for code in wanted}
    for batch in _batches(out / "rejected", encoding.REJECTED.names):
        for code, rows in examples.items():
            if lacking := wanted[code] - len(rows):
                rows += batch.filter(pc.equal(batch["code"], code))[:lacking].to_pylist()
        if sum(map(len, examples.values())) == sum(wanted.values()):
            break
    return examples


def scan_unapproved(out: Place, manifest: Manifest) -> list[Stored]:
    """An even sample of the rows that were rejected for want of approval."""
    if not manifest["reasons"].get(NOT_APPROVED):
        return []
    kept, start = None, 0
    for batch in _batches(out / "rejected", ["id", "source", "row", "code"]):
        matching = batch.filter(pc.equal(batch["code"], NOT_APPROVED))
        kept = _lowest(kept, _ranked(matching, start, trees=False), UNAPPROVED)
        start += matching.num_rows
    return [] if kept is None else kept.to_pylist()


def _batches(folder: Place, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    for path in parts.list_parts(folder):
        with encoding.open_table(path) as file:
            for group in range(file.num_row_groups):  # singly, or Arrow holds on to all that it has read
                yield from file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)


def _ranked(batch: pa.RecordBatch, start: int, trees: bool) -> pa.Table:
    positions = np.arange(start, start + batch.num_rows, dtype=np.uint64)
    ranks = positions * MIXER / 2.0**64
    if trees:
        ranks += positions // _TREE_REACH
    return pa.table(batch).append_column("position", [positions]).append_column("rank", [ranks])


def _lowest(kept: pa.Table | None, table: pa.Table, count: int) -> pa.Table:
    if kept is not None:
        if kept.num_rows == count:
            table = table.filter(pc.field("rank") < kept["rank"][-1])
        table = pa.concat_tables([kept, table])
    return table.take(pc.sort_indices(table["rank"])[:count])
