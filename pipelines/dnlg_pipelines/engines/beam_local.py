"""Beam's Python runner on this machine. `DirectRunner` would first download Prism."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import grpc
from apache_beam.runners.portability import local_job_service
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from dnlg.errors import DnlgError
from dnlg_pipelines.engines.beam_processes import Processes


@contextmanager
def local_runner(processes: Processes | None, fail: Callable[[Exception], None]) -> Iterator[FnApiRunner]:
    """A runner that works in `processes`, or without them in this one."""
    if processes is None:
        yield FnApiRunner()
        return

    def worker(_command: bytes, address: str, _provision: object, worker_id: str) -> SimpleNamespace:
        """In place of Beam's, which starts a new process for each pipeline."""

        def run() -> None:
            try:
                processes.serve(address, worker_id)
            except DnlgError as death:  # the runner would not notice, and wait for ever
                fail(death)

        return SimpleNamespace(run=run)

    _overlook_broken_connections()
    with on_loopback(), patch.object(local_job_service, "SubprocessSdkWorker", worker):
        yield FnApiRunner(SubprocessSDKEnvironment.from_command_string("dnlg"))


@contextmanager
def on_loopback() -> Iterator[None]:
    """The runner's unauthenticated servers would listen on every interface, and it has no option for that."""
    make_server = grpc.server

    def make_local_server(*args: Any, **kwargs: Any) -> Any:
        server = make_server(*args, **kwargs)
        listen = server.add_insecure_port
        server.add_insecure_port = lambda address: listen(address.replace("[::]", "localhost"))
        return server

    with patch.object(grpc, "server", make_local_server):
        yield


@cache
def _overlook_broken_connections() -> None:
    """A dead worker's connections break, perhaps only after its stage has ended, and that is no news."""
    usual = threading.excepthook

    def notice(event: threading.ExceptHookArgs) -> None:
        if not isinstance(event.exc_value, grpc.RpcError):
            usual(event)

    threading.excepthook = notice
