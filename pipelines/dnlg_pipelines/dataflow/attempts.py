"""One run of one stage, as its workers see it: where results go, and how progress and errors get back."""

import json
import os
import re
import traceback
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from dnlg import storage
from dnlg.errors import DataError, DnlgError, RowError, UsageError
from dnlg.integrity import source_version
from dnlg.storage import Access, Place
from dnlg.storage.retries import NO_ROOM
from dnlg_pipelines import locks

_SCRATCH, _RUNNING, _FAILURE = "scratch-", "running", "failure"
_ERRORS: dict[str, type[Exception]] = {
    kind.__name__: kind
    for kind in (RowError, DataError, UsageError, DnlgError, OSError, MemoryError, RuntimeError)
}


@dataclass(frozen=True)
class Attempt:
    folder: Place
    scratch: Place  # for spills, progress and failure
    run: str  # names the inputs
    done: frozenset[str]  # tasks that an interrupted attempt finished
    retried: bool  # the engine runs a failed task again, so only a DnlgError ends the attempt
    access: Access
    source: str

    def tick(self, counter: str, amount: int) -> None:
        """Report progress in a file's name, which works on runners that have no metrics."""
        with suppress(OSError, DnlgError), self.access.granted():
            storage.write_file(self.scratch / "progress" / f"{counter}.{amount}.{uuid.uuid4().hex}", b"")

    def share_done(self, rows: int, keyed: bool) -> float:
        counts: Counter[str] = Counter()
        for name in storage.listing(self.scratch / "progress"):
            counter, amount, _ = name.split(".")
            counts[counter] += int(amount) if counter else 0  # else it is being written
        read = min(counts["read"] / max(rows, 1), 1.0)
        return 0.2 * read + 0.8 * min(counts["applied"] / max(counts["spilled"], 1), 1.0) if keyed else read

    @contextmanager
    def working(self, stage: str) -> Iterator[None]:
        with self.access.granted():
            if not (self.scratch / _RUNNING).is_file() or (self.scratch / _FAILURE).is_file():
                raise DnlgError(
                    f"The stage '{stage}' was stopped, or a worker cannot see {self.folder}. "
                    "On a cluster, give --cache a folder or a bucket that the workers share."
                )
            with self.reporting_errors():
                if source_version() != self.source:
                    raise UsageError(
                        "A worker has another version of dnlg than the driver. Install the same on both."
                    )
                yield

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Leave an error where the driver finds it as it was raised; runners pass on only its traceback."""
        try:
            yield
        except Exception as error:
            if isinstance(error, DnlgError) or not self.retried:
                # An error that cannot be written still reaches the driver in the runner's own way.
                with suppress(Exception), self.access.granted():
                    if not (self.scratch / _FAILURE).is_file():
                        storage.write_file(self.scratch / _FAILURE, describe(error))
            raise

    def failure(self) -> Exception | None:
        try:
            return revive((self.scratch / _FAILURE).read_bytes())
        except (OSError, ValueError, DnlgError):
            return None


def revive(description: bytes) -> Exception:
    name, arguments, trace = json.loads(description)
    error = _ERRORS[name](*arguments)
    error.add_note(f"In a worker:\n{trace}")
    return error


def describe(error: Exception) -> bytes:
    """As JSON: with pickle, whoever can write to a shared cache could run code in the driver."""
    name = next((kind.__name__ for kind in type(error).__mro__ if kind in _ERRORS.values()), "")
    arguments = error.args if name == "RowError" else [storage.scrub(str(error) if name else repr(error))]
    return json.dumps([name or "RuntimeError", arguments, storage.scrub(traceback.format_exc())]).encode()


def clear_dead(folder: Place, names: Iterable[str]) -> None:
    """Remove the scratch folders, among a stage's files `names`, that killed runs have left."""
    for name in names:
        if name.startswith(_SCRATCH) and locks.has_died(folder / name / _RUNNING):
            storage.remove_tree(folder / name)


@contextmanager
def attempting(folder: Place, run: str, done: frozenset[str], retried: bool) -> Iterator[Attempt]:
    """Removing the scratch folder at the end also tells any tasks that are left to stop."""
    scratch = folder / f"{_SCRATCH}{uuid.uuid4().hex}"
    try:
        (scratch / "progress").mkdir(parents=True)
        storage.write_file(scratch / _RUNNING, locks.this_process())
        yield Attempt(folder, scratch, run, done, retried, Access.here(), source_version())
    except Exception as error:
        if isinstance(error, DnlgError) or not (cause := _unwritten(error, folder)):
            raise
        raise cause from error
    finally:
        with suppress(DnlgError, OSError):
            (scratch / _RUNNING).unlink(missing_ok=True)
            storage.remove_tree(scratch)


def _unwritten(error: Exception, folder: Place) -> Exception | None:
    """When storage is what failed, a worker cannot leave its error, and only the runner's text tells it."""
    text = re.sub(r" \[while running .*", "", str(error))
    if ours := re.findall(r"(?m)^dnlg\.errors\.(DnlgError|UsageError): (.*)", text):
        return _ERRORS[ours[-1][0]](ours[-1][1])
    for number, path in re.findall(r"(?m)\[Errno (\d+)\](?:[^'\n]*: '([^'\n]*)')?", text)[-1:]:
        if int(number) in NO_ROOM:
            return OSError(int(number), os.strerror(int(number)), path or str(folder))
    return None
