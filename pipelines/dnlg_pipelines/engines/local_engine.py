"""Runs stages on this machine: in the driver, or in worker processes where that pays. It opens no port."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from dnlg_pipelines.dataflow import tasks
from dnlg_pipelines.dataflow.engine import LEAST_ROWS_NEARBY, Backlog, Engine, cores
from dnlg_pipelines.dataflow.stages import ByKey, Stage
from dnlg_pipelines.engines.local_processes import Processes

# A worker process must import its libraries and load its model, which these many rows repay.
_HEAVY_ROWS = 1_000


class LocalEngine(Engine):
    """With `workers=None`, large inputs use every core."""

    def configure(self) -> None:
        self._processes = Processes()
        self.parallel = (self.workers or cores()) > 1

    def processes(self, stage: Stage, tasks: int, rows: int) -> int:
        """How many processes the work is worth."""
        asked = self.workers is not None
        if stage.heavy:
            least = 0 if asked else _HEAVY_ROWS
        else:
            least = LEAST_ROWS_NEARBY if asked or self._processes.started else self.least_rows
        most_tasks = rows if isinstance(stage, ByKey) else tasks  # its keys are not known beforehand
        return max(1, min(self.workers or cores(), most_tasks)) if rows >= least else 1

    def shares(self, stage: Stage, tasks: int, rows: int) -> bool:
        return self.processes(stage, tasks, rows) > 1

    @contextmanager
    def starting(self, backlog: Backlog) -> Iterator[Callable[[], None]]:
        stage, attempt = backlog.stage, backlog.attempt
        count = self.processes(stage, len(backlog.tasks), backlog.rows)
        with self._processes.serving(stage, attempt, count) as spread:
            yield partial(tasks.run_all, stage, backlog.tasks, attempt.shards, spread)
