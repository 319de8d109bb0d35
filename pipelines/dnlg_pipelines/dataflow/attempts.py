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
from dnlg.models.integrity import source_version
from dnlg.storage import Access, Place
from dnlg.storage.retries import NO_ROOM
from dnlg_pipelines import locks
from dnlg_pipelines.dataflow import cache, encoding

_RUNNING, _FAILURE = "running", "failure"
_TICK = re.compile(r"([a-z]+)\.(\d+)\.[0-9a-f]{32}")
_ERRORS: dict[str, type[Exception]] = {
    kind.__name__: kind
    for kind in (RowError, DataError, UsageError, DnlgError, OSError, MemoryError, RuntimeError)
}


@dataclass(frozen=True)
class Attempt:
    folder: Place
    scratch: Place  # for progress and failure
    run: str  # names the inputs
    done: frozenset[str]  # tasks that an interrupted attempt finished
    shards: int  # tasks that finish a combine stage
    retried: bool  # the engine runs a failed task again, so only a DnlgError ends the attempt
    access: Access
    source: str

    def tick(self, counter: str, amount: int) -> None:
        """Report progress in a file's name, which works on runners that have no metrics."""
        with suppress(OSError, DnlgError), self.access.granted():
            storage.touch(self.scratch / "progress" / f"{counter}.{amount}.{uuid.uuid4().hex}")

    def take_ticks(self) -> Counter[str]:
        """Those since the last call. They are removed, or each look would cost more than the one before."""
        counts: Counter[str] = Counter()
        with suppress(OSError, DnlgError):
            for name in storage.listing(self.scratch / "progress"):
                if tick := _TICK.fullmatch(name):  # a file system may show files of its own
                    (self.scratch / "progress" / name).unlink(missing_ok=True)
                    counts[tick[1]] += int(tick[2])
        return counts

    def announce(self, task: str, later: Iterable[str]) -> None:
        """Name the tasks that will take this one's keys. Only so can the driver miss a result."""
        cache.write_note(self.scratch / f"later-{task}", sorted(later))

    def announced(self, tasks: int, shuffles: int) -> set[str]:
        """The tasks after the last shuffle."""
        later = set(map(str, range(tasks)))
        for _ in range(shuffles):
            notes = cache.read_notes(self.scratch, names := [f"later-{task}" for task in sorted(later)])
            if lost := [name for name in names if name not in notes]:
                raise encoding.damaged(self.scratch / lost[0])
            later = set().union(*notes.values())
        return later

    def is_running(self) -> bool:
        return (self.scratch / _RUNNING).is_file()

    def stop(self) -> None:
        (self.scratch / _RUNNING).unlink(missing_ok=True)

    @contextmanager
    def working(self, stage: str) -> Iterator[None]:
        with self.access.granted():
            if not self.is_running() or (self.scratch / _FAILURE).is_file():
                raise DnlgError(
                    f"The stage '{stage}' was stopped, or a worker cannot see {self.folder}. "
                    "Run the command again. "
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
                        storage.write_file(self.scratch / _FAILURE, describe(error), durable=False)
            raise

    def failure(self) -> Exception | None:
        try:
            return revive((self.scratch / _FAILURE).read_bytes())
        except (OSError, ValueError, KeyError, DnlgError):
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
        if name.startswith(cache.SCRATCH) and locks.has_died(folder / name / _RUNNING):
            storage.remove_tree(folder / name)


@contextmanager
def attempting(
    folder: Place, run: str, done: frozenset[str], shards: int, retried: bool
) -> Iterator[Attempt]:
    """Removing the scratch folder at the end also tells any tasks that are left to stop."""
    scratch = folder / f"{cache.SCRATCH}{uuid.uuid4().hex}"
    attempt = Attempt(folder, scratch, run, done, shards, retried, Access.here(), source_version())
    try:
        (scratch / "progress").mkdir(parents=True)
        storage.write_file(scratch / _RUNNING, locks.this_process(), durable=False)
        yield attempt
    except Exception as error:
        if isinstance(error, DnlgError) or not (cause := _unwritten(error, folder)):
            raise
        raise cause from error
    finally:
        with suppress(DnlgError, OSError):
            attempt.stop()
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
