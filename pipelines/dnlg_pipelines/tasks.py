"""What a worker does for each kind of stage. An engine only carries keys and file names between these."""

import os
import pickle
import shutil
import traceback
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from dnlg.errors import DnlgError
from dnlg.hashing import digest
from dnlg_pipelines import encoding
from dnlg_pipelines.dataset import SMALLEST_PART, Dataset, Part, is_written, write_task
from dnlg_pipelines.stages import ByKey, Combine, Map, Stage

Task = tuple[int, Part]  # an input part with its position
Stretch = tuple[str, int, int]  # a spill file's name, a first row and a count


@dataclass(frozen=True)
class Attempt:
    """One run of one stage: where its result goes, and a scratch folder for spills, progress and failure."""

    place: Dataset
    scratch: Path
    retried: bool  # the engine runs a failed task again, so only a DnlgError ends the attempt

    def tick(self, counter: str, amount: int) -> None:
        """Report progress in a file's name, which works on runners that have no metrics."""
        (self.scratch / "progress" / f"{counter}.{amount}.{uuid.uuid4().hex}").touch()

    def share_done(self, stage: Stage, rows: int) -> float:
        counts: Counter[str] = Counter()
        for name in os.listdir(self.scratch / "progress"):
            counter, amount, _ = name.split(".")
            counts[counter] += int(amount)
        read = min(counts["read"] / max(rows, 1), 1.0)
        if isinstance(stage, ByKey):
            return 0.2 * read + 0.8 * min(counts["applied"] / max(counts["spilled"], 1), 1.0)
        return read

    def is_over(self) -> bool:
        return (self.scratch / "failure").exists() or not self.scratch.exists()

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Leave an error where the driver finds it as it was raised; runners pass on only its traceback."""
        try:
            yield
        except Exception as error:
            if (isinstance(error, DnlgError) or not self.retried) and not self.is_over():
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                # An error that cannot be pickled still reaches the driver in the runner's own way.
                with suppress(Exception), encoding.atomically(self.scratch / "failure") as draft:
                    draft.write_bytes(pickle.dumps(error))
            raise

    def failure(self) -> Exception | None:
        with suppress(Exception):
            return pickle.loads((self.scratch / "failure").read_bytes())
        return None


@contextmanager
def attempting(place: Dataset, retried: bool) -> Iterator[Attempt]:
    """Removing the scratch folder at the end also tells any tasks that are left to stop."""
    attempt = Attempt(place, place.folder / f"scratch-{uuid.uuid4().hex}", retried)
    (attempt.scratch / "progress").mkdir(parents=True)
    try:
        yield attempt
    finally:
        shutil.rmtree(attempt.scratch, ignore_errors=True)


@contextmanager
def _working(stage: Stage, attempt: Attempt) -> Iterator[Any]:
    if attempt.is_over():
        raise DnlgError(
            f"The stage '{stage.name}' was stopped, or a worker cannot see {attempt.place.folder}. "
            "On a cluster, give --cache a folder that the workers share."
        )
    with attempt.reporting_errors():
        state = stage.state.get() if stage.state else None
        with threadpool_limits(
            1
        ):  # sums must not depend on the machine's cores, and workers already fill them
            yield state


def map_part(task: Task, stage: Map, attempt: Attempt) -> None:
    position, part = task
    name = f"{position:07}"
    if not is_written(attempt.place, name):
        with _working(stage, attempt) as state:
            write_task(attempt.place, name, stage.apply(part.read(), state), max(part.rows, SMALLEST_PART))
    attempt.tick("read", part.rows)


def fold_part(task: Task, stage: Combine, attempt: Attempt) -> list[tuple[str, Any]]:
    _, part = task
    totals: dict[str, Any] = defaultdict(stage.empty)
    with _working(stage, attempt) as state:
        for key, item in stage.items(part.read(), state):
            totals[key] = stage.add(totals[key], item)
    attempt.tick("read", part.rows)
    return list(totals.items())


def finish_shard(shard: tuple[int, Iterable[tuple[str, Any]]], stage: Combine, attempt: Attempt) -> None:
    """Finish many keys in one task, since a file for each would be too many."""
    number, totals = shard
    with _working(stage, attempt) as state:
        ordered = sorted(totals, key=lambda pair: pair[0])
        rows = (row for key, total in ordered for row in stage.finish(key, total, state))
        write_task(attempt.place, f"{number:07}", rows)


def spill_part(task: Task, stage: ByKey, attempt: Attempt) -> list[tuple[str, Stretch]]:
    """Write a part's items to one file, key after key, and return where each key's are."""
    position, part = task
    name = f"spill-{position:07}.parquet"
    groups: dict[str, list[Any]] = defaultdict(list)
    spilled: list[Any] = []
    stretches = []
    with _working(stage, attempt) as state:
        for key, item in stage.items(part.read(), state):
            groups[key].append(item)
        for key, items in groups.items():
            stretches.append((key, (name, len(spilled), len(items))))
            spilled += items
        encoding.write_table(encoding.encode(spilled, stage.item), attempt.scratch / name)
    attempt.tick("read", part.rows)
    attempt.tick("spilled", len(spilled))
    return stretches


def apply_key(group: tuple[str, Iterable[Stretch]], stage: ByKey, attempt: Attempt) -> None:
    key, stretches = group[0], sorted(group[1])
    name = digest(key)
    if not is_written(attempt.place, name):
        with _working(stage, attempt) as state:
            tables = (encoding.read_stretch(attempt.scratch / file, *rows) for file, *rows in stretches)
            items = [item for table in tables for item in encoding.decode(table, stage.item)]
            write_task(attempt.place, name, stage.apply(key, items, state), smallest=None)
    attempt.tick("applied", sum(count for _, _, count in stretches))
