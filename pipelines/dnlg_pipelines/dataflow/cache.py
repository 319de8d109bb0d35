"""The cache has a folder for each stage with its state. There, a task leaves a receipt, and a run an index.

A receipt names the parts that one task wrote, and is named by what that task read. An index gathers the
receipts of one run, and is written again whenever it is reused, which is what keeps its parts from pruning.
"""

import json
import re
import time
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from dnlg import storage
from dnlg.hashing import digest
from dnlg.storage import Place
from dnlg_pipelines.dataflow.dataset import Dataset, File
from dnlg_pipelines.versions import code_version

INDEX, RECEIPT = ".index", ".done"
_OURS = re.compile(r"[\w-]+-[0-9a-f]{16}/")
_READERS = 16  # a store answers many small requests at once in the time of one


@dataclass(frozen=True)
class Receipt:
    task: str
    key: str  # which puts keyed results in order
    parts: Sequence[File]
    rejected: Sequence[File]

    @property
    def names(self) -> list[str]:
        return [self.task + RECEIPT, *(file.name for file in (*self.parts, *self.rejected))]


def locate(cache: Place, name: str, *causes: object) -> Place:
    label = re.sub(r"\W", "-", name, flags=re.ASCII)
    return cache / f"{label}-{digest(name, causes, code_version())}"


def write_receipt(folder: Place, receipt: Receipt) -> None:
    storage.write_file(folder / (receipt.task + RECEIPT), json.dumps(vars(receipt)).encode())


def read_receipts(folder: Place, present: Collection[str], tasks: Iterable[str]) -> dict[str, Receipt]:
    """Those of `tasks` that are done, and have all their parts among the files that are `present`."""
    names = [task + RECEIPT for task in dict.fromkeys(tasks) if task + RECEIPT in present]
    with ThreadPoolExecutor(_READERS) as pool:
        receipts = [_receipt(entry) for entry in pool.map(lambda name: _read(folder / name), names) if entry]
    return {receipt.task: receipt for receipt in receipts if all(name in present for name in receipt.names)}


def tasks_among(present: Iterable[str], prefix: str = "") -> list[str]:
    return [
        name.removesuffix(RECEIPT) for name in present if name.startswith(prefix) and name.endswith(RECEIPT)
    ]


def seal(folder: Place, run: str, kind: Any, receipts: Sequence[Receipt]) -> Dataset:
    names = sorted({name for receipt in receipts for name in receipt.names})
    keep(folder, run, names, [vars(receipt) for receipt in receipts])
    parts = [file for receipt in receipts for file in receipt.parts]
    return Dataset.of(folder, kind, parts, [file for receipt in receipts for file in receipt.rejected])


def keep(folder: Place, run: str, names: Sequence[str], receipts: Sequence[Any] = ()) -> None:
    """Mark the files `names` as used now."""
    folder.mkdir(parents=True, exist_ok=True)
    storage.write_file(folder / (run + INDEX), json.dumps({"names": names, "receipts": receipts}).encode())


def reopen(folder: Place, present: Collection[str], run: str) -> list[Receipt] | None:
    """The receipts of a finished run, unless any of its files has been cleaned away."""
    index = _read(folder / (run + INDEX)) if run + INDEX in present else None
    if index is None or not all(name in present for name in index["names"]):
        return None
    return list(map(_receipt, index["receipts"]))


def prune(cache: Place, days: float, dry_run: bool = False) -> tuple[int, int]:
    """Remove what no run has used for `days`. Returns how many files and bytes that is."""
    cutoff, files, size = time.time() - days * 86_400, 0, 0
    for label in filter(_OURS.fullmatch, storage.listing(cache, recursive=False)):
        folder = cache / label.rstrip("/")
        present = storage.listing(folder)
        used = {name for name, info in present.items() if info.modified > cutoff}
        for index in [name for name in used if name.endswith(INDEX)]:
            used.update((_read(folder / index) or {"names": ()})["names"])
        unused = [name for name in present if name not in used]
        files, size = files + len(unused), size + sum(present[name].size for name in unused)
        if dry_run:
            continue
        if not used:
            storage.remove_tree(folder)
        for name in unused if used else ():
            (folder / name).unlink(missing_ok=True)
    return files, size


def _read(path: Place) -> Any:
    try:
        return json.loads(storage.retrying(path.read_bytes))
    except (FileNotFoundError, ValueError):
        return None


def _receipt(entry: dict[str, Any]) -> Receipt:
    parts, rejected = ([File(*file) for file in entry[name]] for name in ("parts", "rejected"))
    return Receipt(entry["task"], entry["key"], parts, rejected)
