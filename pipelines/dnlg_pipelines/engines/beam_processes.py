"""The local runner's worker processes. They serve stage after stage, and keep what they have loaded."""

import os
import subprocess
import sys
import weakref
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

from dnlg.errors import DnlgError
from dnlg.storage import scrub

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NO_PROXY = {"no_grpc_proxy": "localhost"}  # or gRPC would try to reach the driver through `http_proxy`


class _Process:
    """It prints only to a log, and ends when nothing refers to it any more."""

    def __init__(self) -> None:
        self._log = TemporaryFile("a+", errors="replace")  # noqa: SIM115  (`_end` closes it)
        self._child = subprocess.Popen(
            # -P, or it would import from the working directory.
            [sys.executable, "-P", "-m", "dnlg_pipelines.engines.beam_worker", str(os.getpid())],
            env=os.environ | ONE_THREAD | _NO_PROXY,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
        )
        weakref.finalize(self, _end, self._child, self._log)

    def serve(self, address: str, worker_id: str) -> None:
        assert self._child.stdin and self._child.stdout
        with suppress(BrokenPipeError):
            self._child.stdin.write(f"{address} {worker_id}\n".encode())
        if not self._child.stdout.readline():
            problem = (
                f"A worker process died (exit code {self._child.wait()}), most likely for lack of memory. "
                "Run the command again with fewer --workers; finished work is kept."
            )
            self._log.seek(0)
            raise DnlgError(scrub("\n".join([problem, *self._log.read().splitlines()[-5:]])))


def _end(child: "subprocess.Popen[bytes]", log: IO[str]) -> None:
    with child, log:
        child.kill()


class Processes:
    def __init__(self) -> None:
        self.idle: list[_Process] = []

    def start(self, count: int) -> None:
        self.idle += [_Process() for _ in range(count - len(self.idle))]

    def serve(self, address: str, worker_id: str) -> None:
        """Lend a process to the runner at `address`, until its pipeline ends."""
        process = self.idle.pop()
        process.serve(address, worker_id)
        self.idle.append(process)
