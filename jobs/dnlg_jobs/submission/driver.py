"""What `dnlg submit` starts: `dnlg run`, with its keys as `KEY=VALUE` arguments in place of a file."""

import io
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from typing import TextIO

from dnlg import storage
from dnlg.storage import Place
from dnlg_jobs import batch, config, runs, terminal
from dnlg_jobs.submission.plan import decode_keys

SUBMITTER = "DNLG_SUBMITTER"  # the process that reads this one's output
# spark-submit merges a driver's stderr into its stdout, so the lines that are not logs get a mark.
RESULT, STARTED = "\x1eresult ", "\x1edriver "
OUTCOME, EAGER = "outcome", "start_spark"  # keys for a driver in the cluster


class _Marked(io.TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._rest = stream, ""

    def write(self, text: str) -> int:
        *lines, self._rest = (self._rest + text).split("\n")
        for line in lines:
            self._stream.write(f"{RESULT}{line}\n")
            self._stream.flush()
        return len(text)


class _Copied(io.StringIO):
    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text)
        self._stream.flush()
        return super().write(text)


def main(arguments: Sequence[str]) -> None:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    keys = decode_keys(arguments[:cut])
    name, eager = keys.pop(OUTCOME, None), keys.pop(EAGER, None)
    terminal.set_up()
    with terminal.exit_codes():
        settings = config.from_keys(keys, arguments[cut + 1 :])
    outcome = name and outcome_file(batch.cache_of(settings), name)
    with _recording(outcome) if outcome else _relayed(), terminal.exit_codes():
        if eager:  # YARN fails a driver that is slow to start Spark, or that finds nothing to do
            from dnlg_pipelines.engines.spark_engine import SparkEngine

            _ = SparkEngine(batch.cache_of(settings)).context
        runs.run(settings)


def outcome_file(cache: Place, name: str) -> Place:
    return cache / f"outcome-{name}.json"


@contextmanager
def _recording(outcome: Place) -> Iterator[None]:
    """In cluster mode spark-submit passes on neither the output nor, from Kubernetes, even a failure."""
    out, err, code = _Copied(sys.stdout), _Copied(sys.stderr), 1
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
        code = 0
    except SystemExit as end:
        code = int(end.code or 0)
        raise
    finally:
        outcome.parent.mkdir(parents=True, exist_ok=True)
        storage.write_file(outcome, json.dumps([code, out.getvalue(), err.getvalue()]).encode())


@contextmanager
def _relayed() -> Iterator[None]:
    if submitter := os.environ.pop(SUBMITTER, None):
        print(f"{STARTED}{os.getpid()}", flush=True)
        threading.Thread(target=_end_with, args=(int(submitter),), daemon=True).start()
    with redirect_stdout(_Marked(sys.stdout)) if submitter else nullcontext():
        yield


def _end_with(submitter: int) -> None:
    """After `kill -9` of the command, its job must not go on unseen and hold the output's lock."""
    with suppress(ProcessLookupError):
        while True:
            os.kill(submitter, 0)
            time.sleep(1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
