"""Runs commands in the work folder: a few at a time, and each only once."""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# A command is meant to take one core for each worker.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class RunError(Exception):
    pass


class Bench:
    """Each figure has a thread of its own, which waits here for a core and for the models that it shares."""

    def __init__(self, work: Path, jobs: int = 1, workers: int = 1, meteor: bool = False) -> None:
        self.work, self.workers, self.meteor = work.absolute(), workers, meteor
        self.stopped = False
        self._slots = threading.Semaphore(jobs)
        self._results: dict[Hashable, Future[Any]] = {}

    def link(self, name: str, folder: Path) -> None:
        """The files in conf/ look for `corpora/` and `treebanks/` in the working directory."""
        link = self.work / name
        self.work.mkdir(parents=True, exist_ok=True)
        if link.resolve() != folder.resolve():
            if link.is_symlink():
                link.unlink()
            link.symlink_to(folder.resolve())

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A failure is remembered too, so a model that cannot be trained is tried only once."""
        mine: Future[T] = Future()
        if self._results.setdefault(key, mine) is mine:
            try:
                mine.set_result(compute())
            except BaseException as error:
                mine.set_exception(error)
        return self._results[key].result()

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Never wait for another result inside one: every slot could be taken by such a wait."""
        with self._slots:
            if self.stopped:
                raise RunError("interrupted")
            yield

    def dnlg(self, name: str, *arguments: str | Path) -> str:
        shared = "--cache", "cache", "--workers", str(self.workers)
        return self.python(name, "-m", "dnlg_jobs", *arguments, *shared)

    def python(self, name: str, *arguments: str | Path) -> str:
        """Return the command's stdout, and keep its stderr in `logs/NAME.log`."""
        return self.once(name, lambda: self._run(name, [sys.executable, *map(str, arguments)]))

    def _run(self, name: str, command: list[str]) -> str:
        log = self.work / "logs" / f"{name}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        with self.slot(), log.open("w") as errors:
            print(shlex.join(command), file=errors, flush=True)
            start = time.monotonic()
            done = subprocess.run(
                command,
                cwd=self.work,
                env=os.environ | ONE_THREAD,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        outcome = "FAILED" if done.returncode else "done"
        sys.stderr.write(f"{name}: {outcome} in {time.monotonic() - start:.0f} s\n")
        if done.returncode:
            last = log.read_text(errors="replace").strip().splitlines()[-1]
            raise RunError(f"exit code {done.returncode}: {last} (see {log.relative_to(self.work)})")
        return done.stdout
