"""A worker process of the local runner: Beam's own harness, run once for each pipeline.

It takes the driver's process id. A line on stdin names a runner to serve, and one on stdout says it is done.
"""

import io
import logging
import os
import sys
import threading
import time
from typing import Any

from dnlg.garbage import collect_seldom


class _Log(io.FileIO):
    """Beam prints a task's error first, and never tells the driver if a full disk stops the printing."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def _follow(driver: int) -> None:
    """Left alone, a worker whose driver is killed goes on with its task, or waits to be given one."""
    while os.getppid() == driver:
        time.sleep(0.5)
    os._exit(1)


def _serve() -> None:
    requests, answers = os.fdopen(os.dup(0)), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # tasks must neither read nor print the driver's lines
    os.dup2(2, 1)
    log = _Log(2, "w", closefd=False)
    sys.stdout = sys.stderr = io.TextIOWrapper(log, errors="backslashreplace", write_through=True)
    collect_seldom()
    logging.root.addHandler(logging.NullHandler())  # Beam warns of extras that it lacks
    from apache_beam.runners.worker.sdk_worker import SdkHarness

    for address, worker_id in map(str.split, requests):
        SdkHarness(address, worker_id=worker_id).run()
        os.write(answers, b"\n")


if __name__ == "__main__":
    threading.Thread(target=_follow, args=(int(sys.argv.pop()),), daemon=True).start()
    _serve()
    os._exit(0)  # Python's shutdown can abort in a thread that is still inside Arrow
