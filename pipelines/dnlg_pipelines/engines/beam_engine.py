"""Runs stages on Apache Beam. It takes seconds to import, so only a stage that needs it does so."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from dnlg_pipelines.dataflow import tasks
from dnlg_pipelines.dataflow.engine import Backlog, Engine, Fail, cores
from dnlg_pipelines.dataflow.stages import ByKey, Stage
from dnlg_pipelines.engines.beam_processes import ONE_THREAD, Processes

# Starting worker processes takes about five seconds, which these many rows repay.
_HEAVY_ROWS = 1_000
_LIGHT_ROWS = 200_000
_LIGHT_ROWS_ONCE_STARTED = 30_000  # then a stage costs only its pipeline
LOCAL_RUNNERS = {"direct", "switchingdirect", "bundlebaseddirect", "fnapi"}


class BeamEngine(Engine):
    """With `workers=None`, large inputs use every core. `options` are Beam's pipeline options."""

    def configure(self) -> None:
        self.runner = "direct"
        self._processes = Processes()
        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
        if self.options:
            self._take_options()
        self.parallel = not self.local or (self.workers or cores()) > 1

    def _take_options(self) -> None:
        from dnlg_pipelines.engines import beam_pipeline

        parsed = beam_pipeline.checked_options(self.options)
        runner = beam_pipeline.named_runner(parsed) or self.runner
        self.runner = short_name(runner)
        self.local = self.runner in LOCAL_RUNNERS
        self.retries = not self.local
        if self.runner == "dask":  # Beam does not know this runner by its short name
            runner = "apache_beam.runners.dask.dask_runner.DaskRunner"
            self.options.append(f"--runner={runner}")
        if self.local:
            beam_pipeline.refuse_unknown(parsed)
            if any(option.startswith("--direct_num_workers") for option in self.options):
                self.workers = self.workers or beam_pipeline.named_workers(parsed)
        else:
            # A cluster's lines are worth reading; the local runner's are noise.
            logging.getLogger("apache_beam").setLevel(logging.WARNING)
            beam_pipeline.check_runner(runner)

    def processes(self, stage: Stage, tasks: int, rows: int) -> int:
        """How many local processes the work is worth."""
        asked = self.workers is not None
        if stage.heavy:
            least = 0 if asked else _HEAVY_ROWS
        else:
            least = _LIGHT_ROWS_ONCE_STARTED if asked or self._processes.idle else _LIGHT_ROWS
        most_tasks = rows if isinstance(stage, ByKey) else tasks  # its keys are not known beforehand
        return max(1, min(self.workers or cores(), most_tasks)) if rows >= least else 1

    @contextmanager
    def starting(self, backlog: Backlog, fail: Fail) -> Iterator[Callable[[], None]]:
        count = self.processes(backlog.stage, len(backlog.tasks), backlog.rows)
        if count == 1 and not self.options:
            with _on_one_thread():
                yield partial(
                    tasks.run_in_turn, backlog.stage, backlog.tasks, backlog.attempt, backlog.shards
                )
            return
        if self.local and count > 1:
            self._processes.start(count)  # first, so that they import Beam while the driver does
        from dnlg_pipelines.engines import beam_pipeline

        if self.local:
            pipeline = beam_pipeline.on_this_machine(backlog, self.options, self._processes, count, fail)
            with _on_one_thread(), pipeline as execute:
                yield execute
        else:
            with beam_pipeline.on_cluster(backlog, self._cluster_options()) as execute:
                yield execute

    def _cluster_options(self) -> list[str]:
        given = " ".join(self.options)
        if (
            "dask" in self.runner
            and "--dask_npartitions" not in given
            and "--dask_partition_size" not in given
        ):
            return [*self.options, "--dask_partition_size=1"]  # its default puts 128 tasks on one worker
        return self.options


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """For the libraries that a task is the first to import."""
    usual = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    try:
        yield
    finally:
        for name in ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(usual)


def short_name(runner: str) -> str:
    return runner.rpartition(".")[2].lower().removesuffix("runner")
