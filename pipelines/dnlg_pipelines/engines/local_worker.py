"""A worker process of the local engine. It takes the driver's process id, and a pipe in each direction."""

import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

import cloudpickle

from dnlg.utils.garbage import collect_seldom
from dnlg_pipelines.dataflow.attempts import describe


def _follow(driver: int) -> None:
    """Left alone, a worker whose driver is killed goes on with its task."""
    while os.getppid() == driver:
        time.sleep(0.5)
    os._exit(1)


def _serve(requests: Connection, answers: Connection) -> None:
    while True:
        request = requests.recv_bytes()
        try:
            news, step, element = pickle.loads(request)
            if news:
                stage, attempt = pickle.loads(news)
            answer = cloudpickle.dumps((step(element, stage, attempt), None))
        except Exception as error:
            answer = pickle.dumps((None, describe(error)))
        answers.send_bytes(answer)


if __name__ == "__main__":
    driver, *pipes = map(int, sys.argv[1:])
    threading.Thread(target=_follow, args=(driver,), daemon=True).start()
    for pipe in pipes:  # or a program that a task starts would hide this process's death
        os.set_inheritable(pipe, False)
    collect_seldom()
    with suppress(EOFError):
        _serve(*map(Connection, pipes))
    os._exit(0)  # Python's shutdown can abort in a thread that is still inside Arrow
