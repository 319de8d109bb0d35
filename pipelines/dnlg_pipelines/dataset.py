"""A stage's result: a folder of Parquet parts in the cache, named by a fingerprint of what made it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from dnlg.hashing import digest
from dnlg.records import Rejected
from dnlg_pipelines import encoding
from dnlg_pipelines.versions import code_version

SMALLEST_PART = 250
LARGEST_PART = 100_000
_INDEX = "index.json"  # written last, so a folder that has it is whole
_RECEIPT = ".done"

Files = tuple[tuple[str, int], ...]  # names with their row counts


@dataclass(frozen=True)
class Part:
    """One file of rows: the unit of work."""

    path: Path
    rows: int
    kind: Any

    def read(self) -> list[Any]:
        return encoding.decode(encoding.read_table(self.path), self.kind)


@dataclass(frozen=True)
class Dataset:
    """A handle on a stage's result. It holds no rows, so it is cheap to send to workers."""

    folder: Path = field(repr=False)
    fingerprint: str
    kind: Any = field(repr=False)
    files: Files = field(default=(), repr=False)
    rejected_files: Files = field(default=(), repr=False)
    weight: int = field(default=0, repr=False)  # the rows that it stands for, where its own rows name files

    @property
    def rows(self) -> int:
        return sum(rows for _, rows in self.files)

    @property
    def rejected(self) -> int:
        """How many rows this stage rejected; earlier stages keep their own."""
        return sum(rows for _, rows in self.rejected_files)

    @property
    def parts(self) -> list[Part]:
        return [Part(self.folder / name, rows, self.kind) for name, rows in self.files]

    def read(self) -> Iterator[Any]:
        """The rows in order, holding one part at a time."""
        for part in self.parts:
            yield from part.read()

    def read_rejected(self) -> Iterator[Rejected]:
        for name, _ in self.rejected_files:
            yield from (Rejected(**row) for row in encoding.read_table(self.folder / name).to_pylist())


def locate(cache: Path, name: str, kind: Any, *causes: object) -> Dataset:
    """Name the dataset that `causes` determine. It has no parts until it is written and sealed."""
    fingerprint = digest(name, causes, code_version())
    label = "".join(letter if letter.isalnum() else "-" for letter in name)
    return Dataset(cache / f"{label}-{fingerprint}", fingerprint, kind)


def reopen(place: Dataset) -> Dataset | None:
    """The dataset at `place`, if it is whole."""
    listed = _listed(place.folder / _INDEX)
    return replace(place, files=listed[0], rejected_files=listed[1]) if listed else None


def is_written(place: Dataset, task: str) -> bool:
    return _listed(place.folder / f"{task}{_RECEIPT}") is not None


def write_task(
    place: Dataset, task: str, results: Iterable[Any], smallest: int | None = SMALLEST_PART
) -> None:
    """Write one task's results, then a receipt with their counts. With no `smallest` size they form one part.

    Parts grow with the rows before them, so that 2,000 slow rows and millions of fast ones both spread well.
    The cuts never depend on the number of workers.
    """
    files: list[tuple[str, int]] = []
    rejected_files: list[tuple[str, int]] = []
    rows: list[Any] = []
    rejected: list[Rejected] = []

    def flush(table: pa.Table, written: list[tuple[str, int]], prefix: str) -> None:
        name = f"{prefix}-{task}-{len(written):05}.parquet"
        encoding.write_table(table, place.folder / name)
        written.append((name, table.num_rows))

    size = smallest
    for count, result in enumerate(results):
        (rejected if isinstance(result, Rejected) else rows).append(result)
        if smallest and len(rows) == size:
            flush(encoding.encode(rows, place.kind), files, "part")
            rows.clear()
            size = max(smallest, min(count // 16, LARGEST_PART))
        if len(rejected) == LARGEST_PART:
            flush(encoding.encode_rejected(rejected), rejected_files, "rejected")
            rejected.clear()
    if rows:
        flush(encoding.encode(rows, place.kind), files, "part")
    if rejected:
        flush(encoding.encode_rejected(rejected), rejected_files, "rejected")
    _list(place.folder / f"{task}{_RECEIPT}", files, rejected_files)


def seal(place: Dataset) -> Dataset:
    """Gather the tasks' receipts, in the order of their names, into the index."""
    receipts = [json.loads(path.read_bytes()) for path in sorted(place.folder.glob(f"*{_RECEIPT}"))]
    files, rejected_files = (
        tuple((name, rows) for receipt in receipts for name, rows in receipt[key])
        for key in ("parts", "rejected")
    )
    _list(place.folder / _INDEX, files, rejected_files)
    return replace(place, files=files, rejected_files=rejected_files)


def create(cache: Path, name: str, parts: Sequence[Sequence[Any]], kind: Any, weight: int = 0) -> Dataset:
    """Store values from the driver, cut as given. Their `repr` must be stable."""
    place = replace(locate(cache, name, kind, [tuple(part) for part in parts]), weight=weight)
    if whole := reopen(place):
        return whole
    place.folder.mkdir(parents=True, exist_ok=True)
    for number, rows in enumerate(parts):
        write_task(place, f"{number:07}", rows, smallest=None)
    return seal(place)


def _list(path: Path, files: Sequence[tuple[str, int]], rejected: Sequence[tuple[str, int]]) -> None:
    with encoding.atomically(path) as draft:
        draft.write_text(json.dumps({"parts": files, "rejected": rejected}))


def _listed(path: Path) -> tuple[Files, Files] | None:
    """The files that a receipt or an index lists, unless it or any of them has been cleaned away."""
    try:
        listing = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    files, rejected = (tuple((name, rows) for name, rows in listing[key]) for key in ("parts", "rejected"))
    return (files, rejected) if all(path.with_name(name).exists() for name, _ in files + rejected) else None
