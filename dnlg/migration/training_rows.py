"""The corpus that a format-1 model stores, as today's readers would have read it."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq

from dnlg.errors import RowError
from dnlg.formats import parse_record
from dnlg.records import Fact, Record, Row

TRAINING_ROWS = "training_rows.parquet"

_NEXT_ACT = re.compile(r"\)\s*@")


def training_rows(model: Path, ignore: Collection[str]) -> Iterator[Row]:
    with pq.ParquetFile(model / TRAINING_ROWS) as file:
        for batch in file.iter_batches(1_000):
            for cells in batch.to_pylist():
                facts, act, selective = json.loads(cells["record"])
                record = Record(tuple(Fact(*fact) for fact in facts), act, selective)
                yield Row(cells["id"], cells["source"], cells["row"], _reread(record, ignore), cells["text"])


def _reread(record: Record, ignore: Collection[str]) -> Record:
    """Format 1 took an MR's `?`, `dont_care`, `none = none` and `) @ act (` for values or their parts."""
    if record.selective or any(f.subject for f in record.facts) or not any(map(_is_syntax, record.facts)):
        return record
    slots = (f"{f.field}={f.value}" if _is_syntax(f) else f"{f.field}='{f.value}'" for f in record.facts)
    mr = f"{record.act}({';'.join(slots)})" if record.act else ";".join(slots)
    with suppress(RowError):  # then they were values after all
        return parse_record(mr, ignore=tuple(ignore))
    return record


def _is_syntax(fact: Fact) -> bool:
    return (
        fact.value in ("?", "dont_care")
        or fact.field == fact.value == "none"
        or bool(_NEXT_ACT.search(fact.value))
    )
