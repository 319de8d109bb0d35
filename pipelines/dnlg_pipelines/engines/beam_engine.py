"""Runs stages on Apache Beam. It takes seconds to import, so only a stage that has work does so."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property, partial
from itertools import dropwhile
from typing import Any

from dnlg_pipelines.dataflow.engine import LEAST_ROWS_NEARBY, Backlog, Engine, cores, on_one_thread
from dnlg_pipelines.engines.beam_orders import ordering

LOCAL_RUNNERS = {"direct", "switchingdirect", "bundlebaseddirect", "fnapi"}

_log = logging.getLogger(__name__)


class BeamEngine(Engine):
    """`options` are Beam's pipeline options. With none, its direct runner works inside the driver."""

    def configure(self) -> None:
        self.runner, self._width, self._apart = "direct", 1, False
        self._stages: Mapping[str, int] = {}
        self._run: Any = None  # the pipeline that is running
        self._desk = ExitStack()  # holds its orders
        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
        if self.options:
            self._take_options()
        self.parallel = not self.local or self._width > 1
        self.least_rows = LEAST_ROWS_NEARBY if self.local else self.least_rows
        if self.local and not self._apart and (self.workers or 1) > 1:
            _log.warning(
                "Beam's direct runner works in one process, whatever --workers says. "
                "For several, use the engine `local`, with no options after `--`."
            )

    def _take_options(self) -> None:
        from dnlg_pipelines.engines import beam_pipeline

        parsed = beam_pipeline.checked_options(self.options)
        given = parsed.get_all_options()
        runner = given["runner"] or self.runner
        self.runner = short_name(runner)
        self.local = self.runner in LOCAL_RUNNERS
        self.retries = not self.local
        if self.runner == "dask":  # Beam does not know this runner by its short name
            runner = "apache_beam.runners.dask.dask_runner.DaskRunner"
            self.options.append(f"--runner={runner}")
            if not any(
                each.startswith(("--dask_npartitions", "--dask_partition_size")) for each in self.options
            ):
                self.options.append("--dask_partition_size=1")  # its default puts 128 tasks on one worker
        if not self.local:
            # A cluster's lines are worth reading; the local runner's are noise.
            logging.getLogger("apache_beam").setLevel(logging.WARNING)
            beam_pipeline.check_runner(runner)
            return
        beam_pipeline.refuse_unknown(parsed)
        self._apart = given["direct_running_mode"] != "in_memory"
        self._width = (self._apart and self.workers) or given["direct_num_workers"] or cores()
        if self._apart:
            _log.warning(
                "With --direct_running_mode=%s, Beam listens on every network interface, and asks nobody "
                "for a password. The engine `local` runs several processes with no port.",
                given["direct_running_mode"],
            )

    @cached_property
    def _cluster_runner(self) -> Any:
        from dnlg_pipelines.engines import beam_pipeline

        return beam_pipeline.start_runner(self.options)

    @contextmanager
    def together(self, stages: Mapping[str, int]) -> Iterator[None]:
        # Dask's workers outlive a pipeline anyway, and it divides all of one as it does the first stage.
        self._stages = {} if self.runner == "dask" else stages
        try:
            yield
            self._end()
        finally:
            self._stages = {}
            self._end(cancel=True)

    @contextmanager
    def starting(self, backlog: Backlog) -> Iterator[Callable[[], None]]:
        from dnlg_pipelines.engines import beam_pipeline

        runner, name = None if self.local else self._cluster_runner, backlog.stage.name
        try:
            with on_one_thread() if self.local else nullcontext():
                if not (self._run and self._run.take(backlog)):
                    self._end()
                    later = dict(list(dropwhile(lambda each: each[0] != name, self._stages.items()))[1:])
                    orders = self._desk.enter_context(ordering(self.cache, later))
                    self._run = beam_pipeline.Run(backlog, orders, runner, self.options, self._width)
                yield partial(self._run.wait, name)
            if not self._stages:
                self._end()
        except BaseException:
            self._end(cancel=True)
            raise

    def _end(self, cancel: bool = False) -> None:
        self._desk.close()
        if self._run:
            self._run.end(cancel)
        self._run = None


def short_name(runner: str) -> str:
    return runner.rpartition(".")[2].lower().removesuffix("runner")
