"""How one Beam pipeline runs several stages, though the driver plans each from the results of the last.

The pipeline has steps for every stage that may follow its first. Each waits for the driver's order, which is
a file in the cache: the stage's tasks, or none.
"""

import hmac
import pickle
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import cloudpickle

from dnlg import storage
from dnlg.errors import DnlgError
from dnlg.storage import Place
from dnlg.storage.marks import claim
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.attempts import Attempt, attempting, clear_dead
from dnlg_pipelines.dataflow.cache import locate
from dnlg_pipelines.dataflow.engine import Backlog

PATIENCE = 300  # seconds; a pipeline whose driver was killed must not hold its machines for ever

Mark = Literal["order", "reached", "taken"]  # its steps are reached when the stages before have ended


@dataclass(frozen=True)
class Order:
    stage: str
    shuffles: int
    desk: Attempt  # its scratch folder holds the orders, for as long as the driver may give any
    secret: bytes = field(repr=False)  # signs them, or whoever can write to the cache could run code

    @property
    def pause(self) -> float:
        return 0.02 if isinstance(self.desk.scratch, Path) else 1

    def give(self, backlog: Backlog | None) -> None:
        """Credentials travel only in the pipeline, so they are left out."""
        if backlog:
            access = replace(backlog.attempt.access, connections={})
            backlog = replace(backlog, attempt=replace(backlog.attempt, access=access))
        content = cloudpickle.dumps(backlog)
        storage.write_file(self._file("order"), self._signature(content) + content, durable=False)

    def has(self, mark: Mark) -> bool:
        """Storage that fails for a moment is no reason to stop a job, and whoever asks will ask again."""
        with suppress(OSError, DnlgError), self.desk.access.granted():
            return self._file(mark).is_file()
        return False

    def wait(self) -> Backlog | None:
        deadline = time.monotonic() + PATIENCE
        with self.desk.access.granted():
            if storage.retrying(self.desk.is_running):
                storage.touch(self._file("reached"))
            while storage.retrying(self.desk.is_running) and time.monotonic() < deadline:
                if self.has("order"):
                    storage.touch(self._file("taken"))
                    return self.backlog
                time.sleep(self.pause)
            self.desk.stop()  # so that the later steps do not wait in their turn
        return None

    @cached_property
    def backlog(self) -> Backlog | None:
        with self.desk.access.granted():
            signed = storage.retrying(self._file("order").read_bytes)
        signature, content = signed[:32], signed[32:]
        if not hmac.compare_digest(signature, self._signature(content)):
            raise encoding.damaged(self._file("order"))
        backlog: Backlog | None = pickle.loads(content)
        return backlog and replace(backlog, attempt=replace(backlog.attempt, access=self.desk.access))

    def _file(self, mark: Mark) -> Place:
        return self.desk.scratch / f"{mark} {self.stage}".replace(" ", "-")

    def _signature(self, content: bytes) -> bytes:
        return hmac.digest(self.secret, content, "sha256")


@contextmanager
def ordering(cache: Place, stages: Mapping[str, int]) -> Iterator[list[Order]]:
    """An order for each stage, and one more that is never given, which shows when the last has ended."""
    if not stages:
        yield []
        return
    claim(folder := locate(cache, "orders"))
    clear_dead(folder, storage.listing(folder, recursive=False))
    with attempting(folder, "", frozenset(), 0, False) as desk:
        yield [Order(*each, desk, secrets.token_bytes()) for each in (*stages.items(), ("end", 0))]
