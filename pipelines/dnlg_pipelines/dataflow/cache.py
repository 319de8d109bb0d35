"""The cache has a folder for each stage with its state. There, a task leaves a receipt, and a run an index.

A receipt names the parts that one task wrote, and is named by what that task read. An index gathers the
receipts of one run, and is written again whenever it is reused, which is what keeps its parts from pruning.
Nothing is trusted: a part is named by its bytes, and a receipt or an index carries a checksum.
"""

import json
import re
import time
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from dnlg import storage
from dnlg.storage import Place
from dnlg.storage.marks import claim, is_claimed, mark_of
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.dataset import Dataset, File, holds

INDEX, RECEIPT = ".index", ".done"
SCRATCH, PACKED = "scratch-", "folder.zip"
_OUR_FILES = re.compile(
    rf"[0-9a-f]{{32}}\.(parquet|arrow)|[\w-]+(\{INDEX}|\{RECEIPT})|{SCRATCH}[0-9a-f]{{32}}/.*|{PACKED}"
    r"|part-\d+\.parquet"  # rejected rows
    r"|lock|model/.*|\.model\..*"  # an old model's copy
)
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
    return cache / f"{label}-{digest(name, causes)}"


def write_receipt(folder: Place, receipt: Receipt) -> None:
    """Its parts are on the disk by now."""
    write_note(folder / (receipt.task + RECEIPT), vars(receipt))


def read_receipts(folder: Place, present: Collection[str], tasks: Iterable[str]) -> dict[str, Receipt]:
    """Those of `tasks` that are done, and have all their parts among the files that are `present`."""
    names = [task + RECEIPT for task in dict.fromkeys(tasks) if task + RECEIPT in present]
    receipts = map(_receipt, read_notes(folder, names).values())
    return {receipt.task: receipt for receipt in receipts if all(name in present for name in receipt.names)}


def intact(folder: Place, receipts: Collection[Receipt]) -> list[Receipt]:
    """Those whose parts are still as they were written."""
    bad = damaged(folder / file.name for receipt in receipts for file in (*receipt.parts, *receipt.rejected))
    return [receipt for receipt in receipts if bad.isdisjoint(receipt.names)]


def damaged(parts: Iterable[Place]) -> set[str]:
    """The names of those files that are missing, or do not hold the bytes that they are named by."""
    paths = list(dict.fromkeys(parts))
    with ThreadPoolExecutor(_READERS) as pool:
        sound = pool.map(lambda path: holds(path, path.name.partition(".")[0]), paths)
        return {path.name for path, is_sound in zip(paths, sound, strict=True) if not is_sound}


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
    claim(folder)
    write_note(folder / (run + INDEX), {"names": names, "receipts": receipts})


def reopen(folder: Place, present: Collection[str], run: str) -> list[Receipt] | None:
    """The receipts of a finished run, unless any of its files has been cleaned away."""
    index = _read_note(folder / (run + INDEX)) if run + INDEX in present else None
    if index is None or not all(name in present for name in index["names"]):
        return None
    return list(map(_receipt, index["receipts"]))


def prune(cache: Place, days: float, dry_run: bool = False) -> tuple[int, int]:
    """Remove dnlg's own files that no run has used for `days`. Returns how many files and bytes that is."""
    cutoff, files, size = time.time() - days * 86_400, 0, 0
    labels = (name for name in storage.listing(cache, recursive=False) if name.endswith("/"))
    for folder in (cache / label.rstrip("/") for label in labels):
        if not is_claimed(folder):
            continue
        present = storage.listing(folder)
        used = {name for name, info in present.items() if info.modified > cutoff}
        for index in read_notes(folder, [name for name in used if name.endswith(INDEX)]).values():
            used.update(index["names"])
        ours = (name for name in present if _OUR_FILES.fullmatch(name) or storage.is_temporary(name))
        unused = [name for name in ours if name not in used]
        files, size = files + len(unused), size + sum(present[name].size for name in unused)
        if dry_run:
            continue
        if not used and present.keys() <= {*unused, mark_of(folder).name}:
            storage.remove_tree(folder)
            continue
        for name in unused:
            (folder / name).unlink(missing_ok=True)
    return files, size


def write_note(path: Place, value: Any) -> None:
    """One that a power cut spoils only costs its task again, so it is not waited for."""
    text = json.dumps(value).encode()
    storage.write_file(path, _checksum(path, text) + b"\n" + text, durable=False)


def read_notes(folder: Place, names: Sequence[str]) -> dict[str, Any]:
    """Leaves out any that is missing or damaged."""
    with ThreadPoolExecutor(_READERS) as pool:
        notes = pool.map(lambda name: _read_note(folder / name), names)
        return {name: note for name, note in zip(names, notes, strict=True) if note is not None}


def _read_note(path: Place) -> Any:
    try:
        checksum, _, text = storage.retrying(path.read_bytes).partition(b"\n")
    except FileNotFoundError:
        return None
    return json.loads(text) if checksum == _checksum(path, text) else None


def _checksum(path: Place, text: bytes) -> bytes:
    """With its place, so that another task's note cannot stand in for it."""
    return digest(path.parent.name, path.name, text).encode()


def _receipt(entry: dict[str, Any]) -> Receipt:
    parts, rejected = ([File(*file) for file in entry[name]] for name in ("parts", "rejected"))
    return Receipt(entry["task"], entry["key"], parts, rejected)
