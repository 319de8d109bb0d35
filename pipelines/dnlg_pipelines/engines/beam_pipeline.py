"""Stages as one Beam pipeline, whose tasks write their own files."""

import io
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, redirect_stderr, suppress
from dataclasses import replace
from functools import reduce
from typing import Any

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads it once, on import
with ExitStack() as _importing:
    _importing.callback(logging.disable, logging.root.manager.disable)
    logging.disable(logging.WARNING)  # Beam warns of extras that it lacks
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions, PortableOptions, StandardOptions
    from apache_beam.runners import create_runner
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner
    from apache_beam.runners.portability.job_server import StopOnExitJobServer
    from apache_beam.runners.portability.portable_runner import PortableRunner

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.utils.hashing import bucket
from dnlg_pipelines.dataflow import tasks
from dnlg_pipelines.dataflow.attempts import Attempt
from dnlg_pipelines.dataflow.engine import Backlog
from dnlg_pipelines.dataflow.stages import ByKey, Combine, Map, shuffles_in
from dnlg_pipelines.engines.beam_orders import Mark, Order


class Run:
    """A pipeline, which starts with one stage and then takes `orders` for others."""

    def __init__(self, backlog: Backlog, orders: list[Order], runner: Any, options: list[str], width: int):
        """With no `runner`, it is the direct runner's Python implementation, on `width` workers.

        `DirectRunner` itself would download Prism, which listens.
        """
        self._orders, self._is_local = orders, runner is None
        self._result: Any = None
        self._is_cancelled = False
        self._ended: Future[None] = Future()
        options = [*options, f"--direct_num_workers={width}"] if self._is_local else options
        arguments = backlog, tuple(orders), runner or FnApiRunner(), options, width * self._is_local
        threading.Thread(target=self._run, args=arguments, daemon=True).start()

    def _run(
        self, backlog: Backlog, orders: Sequence[Order], runner: Any, options: list[str], width: int
    ) -> None:
        try:
            self._result = _start(backlog, orders, runner, _parse(options), width)
            if self._is_cancelled:  # while it was being submitted
                self.end(cancel=True)
            if (state := self._result.wait_until_finish()) != "DONE":  # a cancelled job returns too
                raise RuntimeError(f"its job ended as {state}")
            self._ended.set_result(None)
        except BaseException as error:
            self._ended.set_exception(error)

    def take(self, backlog: Backlog) -> bool:
        """Give it a stage, unless it has no steps left for that or has given up waiting."""
        stage, orders = backlog.stage, self._orders
        fits = [(order.stage, order.shuffles) == (stage.name, shuffles_in(stage)) for order in orders]
        if self._ended.done() or not any(fits) or orders[0].desk.access != backlog.attempt.access:
            return False
        *passed, own = orders[: (later := fits.index(True) + 1)]
        self._orders = orders[later:]
        own.give(backlog)
        for order in passed:
            order.give(None)
        return self._comes_to(own, "taken")

    def _comes_to(self, order: Order, mark: Mark) -> bool:
        while not wait([self._ended], order.pause).done:
            if order.has(mark):
                return True
        return order.has(mark)

    def wait(self, stage: str) -> None:
        """Until the latest stage has ended."""
        if self._orders and self._comes_to(self._orders[0], "reached"):
            return
        try:
            self._ended.result()
        except Exception as error:
            if self._is_local:
                raise
            raise DnlgError(
                f"The stage '{stage}' failed on Beam: {_gist(error)}. "
                "Run the command again; finished work is kept."
            ) from error

    def end(self, cancel: bool) -> None:
        """The orders' folder is gone by now, so the remaining steps have nothing to do."""
        self._is_cancelled |= cancel
        if not cancel:
            wait([self._ended])
        elif not self._ended.done():
            with suppress(Exception):  # it may have failed already, or not yet begun
                self._result.cancel()
        if client := getattr(self._result, "client", None):  # Dask's, which the runner leaves open
            with suppress(Exception):
                client.close()


def start_runner(options: list[str]) -> Any:
    """A cluster's runner, for all of a job's stages. Only the main thread may call this.

    The runners for Flink, Spark and Prism would each start a job server for every pipeline. That sets a
    signal handler, which the thread that runs a stage cannot. So one starts here, and ends with the process.
    """
    parsed = _parse(options)
    runner = create_runner(parsed.view_as(StandardOptions).runner)
    if not isinstance(runner, PortableRunner) or parsed.view_as(PortableOptions).job_endpoint:
        return runner
    try:
        if not isinstance(server := runner.default_job_server(parsed), StopOnExitJobServer):
            return runner
        server.start()
    except Exception as error:
        raise DnlgError(
            f"Beam's job server did not start: {_gist(error)}. Check Java and the options after `--`."
        ) from error
    return type(type(runner).__name__, (type(runner),), {"default_job_server": lambda *_: server})()


def _gist(error: Exception) -> str:
    return storage.scrub(str(error).strip().rpartition("\n")[2] or repr(error))[:500].rstrip(".")


def _shares(backlog: Backlog, width: int) -> list[list[tasks.Task]]:
    """One for each of `width` workers, since the local runner deals out elements once, blind to their size.

    With no width, one for each task.
    """
    if not width:
        return [[task] for task in backlog.tasks]
    shares: list[list[tasks.Task]] = [[] for _ in range(min(width, len(backlog.tasks)))]
    rows = [0] * len(shares)
    for task in sorted(backlog.tasks, key=tasks.rows_of, reverse=True):
        lightest = rows.index(min(rows))
        shares[lightest].append(task)
        rows[lightest] += tasks.rows_of(task)
    return shares


def _start(
    backlog: Backlog, orders: Sequence[Order], runner: Any, options: PipelineOptions, width: int
) -> Any:
    """Each pipeline ends in one sink, since some runners silently run only the last of several."""
    pipeline, name, shares = beam.Pipeline(runner, options), backlog.stage.name, _shares(backlog, width)
    given = pipeline | beam.Create(shares, reshuffle=len(shares) > 1)
    if isinstance(backlog.stage, Combine):
        _combine(given, backlog.stage, backlog.attempt)
    else:
        ended = _expand(given, name, shuffles_in(backlog.stage), replace(backlog, tasks=[]), orders[:1])
        for number, order in enumerate(orders, 1):
            name = order.stage
            given = (
                pipeline
                | f"{name}: start" >> beam.Impulse()
                | f"{name}: wait" >> beam.FlatMap(_ordered, order, width, beam.pvalue.AsIter(ended))
                | f"{name}: spread" >> beam.Reshuffle()
            )
            ended = _expand(given, name, order.shuffles, order, orders[number:][:1])
    return pipeline.run()


def _ordered(_start: bytes, order: Order, width: int, _ended: Any) -> list[list[tasks.Task]]:
    """`_ended` is empty. As a side input, it holds this step back until the stage before has ended."""
    return _shares(backlog, width) if (backlog := order.wait()) else []


def _expand(shares: Any, name: str, shuffles: int, work: Backlog | Order, after: Sequence[Order]) -> Any:
    sent = shares | f"{name}: tasks" >> beam.FlatMap(list) | name >> beam.FlatMap(_step, 0, work, after)
    for level in range(1, shuffles + 1):
        groups = sent | f"{name}: shuffle {level}" >> beam.GroupByKey()
        sent = groups | f"{name}: step {level}" >> beam.FlatMap(_step, level, work, after)
    return sent


def _step(element: Any, level: int, work: Backlog | Order, after: Sequence[Order]) -> tasks.Sent:
    if any(order.has("reached") for order in after):  # a runner that loses a worker may redo earlier stages
        return []
    backlog = work.backlog if isinstance(work, Order) else work
    assert backlog
    if isinstance(stage := backlog.stage, ByKey):
        return [tasks.send_part, *tasks.steps_by_key(stage)][level](element, stage, backlog.attempt)
    assert isinstance(stage, Map)
    tasks.map_part(element, stage, backlog.attempt)
    return []


def _combine(shares: Any, stage: Combine, attempt: Attempt) -> None:
    _ = (
        shares
        | "tasks" >> beam.FlatMap(list)
        | beam.FlatMap(tasks.fold_part, stage, attempt)
        | beam.CombinePerKey(_Merge(stage, attempt))
        | "shard" >> beam.Map(lambda pair: (bucket(attempt.shards, pair[0]), pair))
        | beam.GroupByKey()
        | beam.Map(tasks.finish_shard, stage, attempt)
    )


class _Merge(beam.CombineFn):
    """Its inputs are accumulators already, since each part is folded before it gets here."""

    def __init__(self, stage: Combine, attempt: Attempt) -> None:
        self.stage = stage
        self.attempt = attempt

    def create_accumulator(self) -> Any:
        return self.stage.empty()

    def add_input(self, total: Any, other: Any) -> Any:
        return self.merge_accumulators((total, other))

    def merge_accumulators(self, totals: Iterable[Any]) -> Any:
        with self.attempt.reporting_errors():
            return reduce(self.stage.merge, totals)

    def extract_output(self, total: Any) -> Any:
        return total


def _parse(options: list[str]) -> PipelineOptions:
    # Beam would take the annotations of the tasks for type hints, and cannot check them.
    return PipelineOptions(options, pipeline_type_check=False)


def checked_options(options: list[str]) -> PipelineOptions:
    """On a bad value argparse would print all of Beam's options and exit."""
    parsed = _parse(options)
    with redirect_stderr(io.StringIO()) as complaint:
        try:
            parsed.get_all_options()
        except SystemExit:
            problem = complaint.getvalue().rpartition("error: ")[2].strip()
            raise UsageError(f"Beam cannot use the options after `--`: {problem}") from None
    return parsed


def check_runner(runner: str) -> None:
    try:
        create_runner(runner)
    except (ValueError, ImportError, AttributeError) as error:
        raise UsageError(f"Beam cannot use --runner={runner}: {error}") from None


def refuse_unknown(options: PipelineOptions) -> None:
    """Beam drops what it does not know, and a mistyped `--runner` would then run everything here."""
    given = options.get_all_options(retain_unknown_options=True)
    if unknown := sorted(given.keys() - options.get_all_options().keys()):
        raise UsageError(
            f"Beam's local runner has no option --{unknown[0]}. Check its spelling; "
            "dnlg's own flags go before the `--`."
        )
