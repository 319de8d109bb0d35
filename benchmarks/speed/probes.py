"""What is timed inside a process, through dnlg's public interface."""

import random
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml

import dnlg
from benchmarks.speed import catalogue
from benchmarks.speed.timing import timed

SEARCHES = 20  # for each number of fields
_STEP = 100_000  # rows


def generate_table(
    model: str, path: str, options: dict[str, Any] | None = None, untimed: int = 0
) -> dict[str, Any]:
    """The model is loaded, and has written only the first `untimed` rows. So every other search is timed."""
    loaded, table = dnlg.load(model), pq.read_table(path)
    if untimed:
        loaded.generate_table(table[:untimed])
    with timed() as cost:
        texts = loaded.generate_table(table[untimed:], **options or {})
    return cost | checked([texts], table.num_rows - untimed)


def review(model: str, path: str, out: str) -> None:
    """A wording file with a ban, a rewritten phrase and a conditional sentence. The rest is approved."""
    own = {"say": "Its name has {letters} letters.", "when": "name < 'The M'"}
    entries: list[dict[str, Any]] = [own]
    for is_first in True, False:
        Path(out).write_text(yaml.safe_dump({"derive": {"letters": "length(name)"}, "wording": entries}))
        command = [sys.executable, "-m", "dnlg_jobs", "wording", path, "--model", model, "--out", out]
        subprocess.run([*command, "--workers", "1", "--cache", f"{out}.cache"], check=True, stdout=sys.stderr)
        entries = yaml.safe_load(Path(out).read_text())["wording"]
        if is_first:
            rewritten, banned = [e for e in entries if "id" in e and re.search(r"\w{4} \{", e["say"])][:2]
            rewritten["say"], banned["use"] = rewritten["say"].replace(" {", " just {", 1), False
    approved = [entry | {"use": "approved"} if entry.get("use") else entry for entry in entries]
    Path(out).write_text(yaml.safe_dump({"derive": {"letters": "length(name)"}, "wording": approved}))


def check_output(folder: str, rows: int) -> dict[str, Any]:
    """Of the Parquet files in `folder`, which hold the texts for so many rows."""
    files = map(pq.ParquetFile, sorted(Path(folder).glob("*.parquet")))
    batches = (batch for file in files for batch in file.iter_batches(columns=["text", "status"]))
    return checked(batches, rows)


def checked(tables: Any, rows: int) -> dict[str, Any]:
    """Fail unless every row has a text. The statuses show whether speed was bought with plain wording."""
    written, statuses = 0, Counter[str]()
    for table in tables:
        written += pc.sum(pc.greater(pc.binary_length(table["text"].cast(pa.string())), 0)).as_py() or 0
        if "status" in table.schema.names:
            counts = pc.value_counts(table["status"]).to_pylist()
            statuses.update({each["values"]: each["counts"] for each in counts})
    if written != rows:
        raise ValueError(f"{written:,} of {rows:,} rows got a text")
    return {"rows": rows, "statuses": dict(statuses)}


def rows_in(seconds: float, model: str, path: str) -> dict[str, Any]:
    """Write for a set time, so that two such processes overlap from start to end."""
    loaded, table = dnlg.load(model), pq.read_table(path)[:_STEP]
    loaded.generate_table(table)
    rows, end = 0, time.perf_counter() + seconds
    with timed() as cost:
        while time.perf_counter() < end:
            rows += loaded.generate_table(table).num_rows
    return cost | {"rows": rows}


def search_times(model: str, sizes: list[int]) -> dict[str, Any]:
    """For records of so many fields, each of a shape that the model has not searched."""
    loaded: Any = dnlg.load(model)
    rng = random.Random(0)
    loaded.generate(catalogue.record_of(4, rng))
    figures = {}
    for size in sizes:
        records = [catalogue.record_of(size, rng) for _ in range(SEARCHES)]
        times, fallbacks = [], 0
        for record in {catalogue.shape(record): record for record in records}.values():
            with timed() as cost:
                text = loaded.generate(record)
            if not text.text:
                raise ValueError(f"{record} got no text")
            times.append(cost["seconds"])
            fallbacks += text.status == "fallback"
        figures[size] = {"median": median(times), "most": max(times), "fallback": fallbacks / len(times)}
    return {"fields": figures}


def count_shapes(path: str) -> dict[str, Any]:
    return {"shapes": len(set(map(catalogue.shape, pq.read_table(path).to_pylist())))}


def warm_up(model: str, path: str) -> None:
    first = next(pq.ParquetFile(path).iter_batches(100))
    dnlg.load(model).generate_table(pa.Table.from_batches([first]))
