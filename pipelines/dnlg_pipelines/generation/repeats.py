"""Finds the ids that several of an output's texts share, which would spoil a join on them."""

import logging
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.formats.records.columns import listed
from dnlg.output.content_hashes import cell_hashes
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.dataset import Dataset, Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.shuffling import SHARD_ROWS, split_by
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey

_EXAMPLES, _BATCH_ROWS = 5, 1 << 16

_Found = tuple[int, int, list[str]]  # the repeated ids, their rows, and the first few

_log = logging.getLogger(__name__)


def report_repeats(engine: Engine, files: Dataset, inputs: str) -> dict[str, Any]:
    """Warn of them, and describe them for the manifest; empty if there are none."""
    planned = engine.create("files", [[part] for part in files.parts], weight=files.rows // 100)
    shards = Broadcast.of(files.rows // SHARD_ROWS + 1)
    found = list(
        engine.run(ByKey("compare ids", _ids, _repeats, _Found, shards, item=pa.Table), planned).read()
    )
    if not found:
        return {}
    ids, rows, some = zip(*found, strict=True)
    examples = sorted(chain.from_iterable(some))[:_EXAMPLES]
    _log.warning(
        "%s rows of %s share an id with another, such as %s. Each has its own text. "
        "Remove the outdated rows, or name a column that tells them apart with --id-column.",
        f"{sum(rows):,}",
        inputs,
        listed(examples),
    )
    return {"ids": sum(ids), "rows": sum(rows), "examples": examples}


def _ids(files: list[Part], shards: int) -> Iterator[tuple[str, pa.Table]]:
    for part in files:
        for batch in encoding.parse_table(part.load(), columns=["id"]).to_batches(_BATCH_ROWS):
            of = cell_hashes("", batch["id"]) % np.uint64(shards)
            yield from ((str(shard), some) for shard, some in split_by(pa.table(batch), of))


def _repeats(_: str, tables: list[pa.Table], __: int) -> Iterator[_Found]:
    counted = pa.concat_tables(tables)["id"].cast(pa.large_string()).value_counts()
    if len(repeated := counted.filter(pc.greater(counted.field("counts"), 1))):
        examples = repeated.field("values").sort()[:_EXAMPLES].to_pylist()
        yield len(repeated), pc.sum(repeated.field("counts")).as_py(), examples
