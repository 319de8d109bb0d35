"""Runs a command pinned to its cores, and keeps each result, data file and model in the work folder."""

import fcntl
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from benchmarks.bench import ONE_THREAD, RunError

Figures = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Lab:
    """Several may share a work folder: whoever needs a thing first makes it, and the others wait."""

    work: Path
    cores: tuple[int, ...]  # the first is for the one-core measurements
    scale: float = 1.0
    environment: Mapping[str, str] = field(default_factory=dict)

    def sized(self, full: int, least: int = 1) -> int:
        return max(round(full * self.scale), least)

    def run(self, log_name: str, arguments: Sequence[object], cores: int = 1) -> tuple[Figures, str]:
        """What a fresh Python cost, and what it printed."""
        if cores > len(self.cores):
            raise RunError(f"it needs {cores} cores")
        command, pinned = [sys.executable, *map(str, arguments)], self.cores[:cores]
        log = self.work / "logs" / f"{log_name}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w") as errors, TemporaryFile("w+") as output:
            print(shlex.join(command), file=errors, flush=True)
            start, busy = time.perf_counter(), _busy_seconds(pinned)
            with _pinned(pinned):
                child = subprocess.Popen(
                    command,
                    cwd=self.work,
                    env=self._environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                )
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            cost = {
                "seconds": time.perf_counter() - start,
                "cpu": usage.ru_utime + usage.ru_stime,
                # This also counts Spark's processes, which nobody waits for, and any other load.
                "busy": _busy_seconds(pinned) - busy,
                "peak_mb": usage.ru_maxrss * 1024 / 1e6,  # of the largest process
            }
            output.seek(0)
            printed = output.read()
        if child.returncode:
            last = log.read_text(errors="replace").strip().splitlines()[-1]
            raise RunError(f"exit code {child.returncode}: {last} (see {log})")
        return cost, printed

    def call(self, function: str, *arguments: object) -> Figures:
        """Call `module.function` of this package in a fresh process. Its figures replace the process's."""
        written = json.dumps(arguments, default=str)
        log_name = f"{function}-core-{self.cores[0]}"
        cost, printed = self.run(log_name, ["-m", "benchmarks.speed.calling", function, written])
        return cost | (json.loads(printed.splitlines()[-1]) or {})

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """The file at `name`, which `make` writes unless it is there."""
        path = self.work / name
        with self._lock(name):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                make(candidate := path.with_name(f".{path.name}"))
                candidate.rename(path)
        return path

    def result(self, name: str, measure: Callable[[], Figures]) -> Figures:
        path = self.made(
            f"results/{name}.json", lambda candidate: candidate.write_text(json.dumps(measure()))
        )
        return json.loads(path.read_text())

    def results(self) -> dict[str, Figures]:
        paths = sorted((self.work / "results").glob("[!.]*.json"))
        return {path.stem: json.loads(path.read_text()) for path in paths}

    def forget(self, name: str) -> None:
        (self.work / "results" / f"{name}.json").unlink(missing_ok=True)

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """An empty folder, so that no stage cache or earlier output shortens a timed job."""
        folder = self.work / "scratch" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        (self.work / "locks").mkdir(parents=True, exist_ok=True)
        with (self.work / "locks" / name.replace("/", "-")).open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def _environment(self) -> dict[str, str]:
        path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(ROOT))))
        # An installed package has its bytecode, so a checkout must be allowed to keep its own.
        own = {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
        return {**os.environ, **ONE_THREAD, **own, **self.environment}


@contextmanager
def _pinned(cores: Sequence[int]) -> Iterator[None]:
    """Pins this thread, whose children inherit its cores."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def _busy_seconds(cores: Sequence[int]) -> float:
    lines = dict(line.split(maxsplit=1) for line in Path("/proc/stat").read_text().splitlines())
    ticks = sum(int(each) for core in cores for each in lines[f"cpu{core}"].split()[:3])  # user, nice, system
    return ticks / os.sysconf("SC_CLK_TCK")
