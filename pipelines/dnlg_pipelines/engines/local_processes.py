"""The local engine's worker processes. They serve stage after stage, and keep what they have loaded.

They are reached through unnamed pipes, which no other user can open.
"""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import wait
from tempfile import TemporaryFile
from typing import IO, Any

import cloudpickle

from dnlg.errors import DnlgError
from dnlg.storage import scrub
from dnlg_pipelines.dataflow.attempts import Attempt, revive
from dnlg_pipelines.dataflow.engine import ONE_THREAD
from dnlg_pipelines.dataflow.stages import Stage
from dnlg_pipelines.dataflow.tasks import Spread


class _Process:
    """It prints only to a log, and ends when nothing refers to it any more."""

    def __init__(self) -> None:
        self._log = TemporaryFile("a+", errors="replace")  # noqa: SIM115  (`_end` closes it)
        (their_requests, self._requests), (self.answers, their_answers) = Pipe(False), Pipe(False)
        with their_requests, their_answers:
            pipes = their_requests.fileno(), their_answers.fileno()
            # -P, or it would import from the working directory.
            program = [sys.executable, "-P", "-m", "dnlg_pipelines.engines.local_worker"]
            self._child = subprocess.Popen(
                [*program, *map(str, (os.getpid(), *pipes))],
                env=os.environ | ONE_THREAD,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=pipes,
            )
        weakref.finalize(self, _end, self._child, self._log)
        self._setting = b""

    def ask(self, setting: bytes, step: Callable[..., Any], element: Any) -> None:
        """`setting` is the pickled stage and attempt, which may be large, so it is sent once."""
        news, self._setting = setting is not self._setting and setting, setting
        with suppress(BrokenPipeError):  # `answer` tells why
            self._requests.send_bytes(cloudpickle.dumps((news, step, element)))

    def answer(self) -> Any:
        try:
            result, failure = pickle.loads(self.answers.recv_bytes())
        except (EOFError, OSError):
            problem = (
                f"A worker process died (exit code {self._child.wait()}), most likely for lack of memory. "
                "Run the command again with fewer --workers; finished work is kept."
            )
            self._log.seek(0)
            raise DnlgError(scrub("\n".join([problem, *self._log.read().splitlines()[-5:]]))) from None
        if failure:
            raise revive(failure)
        return result

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()


def _end(child: "subprocess.Popen[bytes]", log: IO[str]) -> None:
    with child, log:
        child.kill()


class Processes:
    def __init__(self) -> None:
        self.started: list[_Process] = []

    @contextmanager
    def serving(self, stage: Stage, attempt: Attempt, count: int) -> Iterator[Spread]:
        """Lend `count` processes to a stage. If it fails or is stopped, they end with their tasks."""
        self.started += [_Process() for _ in range(count - len(self.started))]
        try:
            yield partial(_spread, self.started[:count], cloudpickle.dumps((stage, attempt)))
        except BaseException:
            while self.started:
                self.started.pop().kill()
            raise


def _spread(
    processes: Sequence[_Process], setting: bytes, step: Callable[..., Any], elements: Iterable[Any]
) -> Iterator[Any]:
    """Whichever process is free takes the next element, so a slow one holds up no other."""
    waiting, busy = iter(elements), dict[Any, _Process]()

    def occupy(process: _Process) -> None:
        if (element := next(waiting, None)) is not None:
            process.ask(setting, step, element)
            busy[process.answers] = process

    for process in processes:
        occupy(process)
    while busy:
        for answers in wait(list(busy)):
            process = busy.pop(answers)
            result = process.answer()
            occupy(process)
            yield result
