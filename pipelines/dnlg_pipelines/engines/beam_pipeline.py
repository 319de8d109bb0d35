"""A stage as one Beam pipeline, whose tasks write their own files."""

import io
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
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
from dnlg_pipelines.dataflow.stages import Combine, Map


def on_this_machine(backlog: Backlog, options: list[str], width: int) -> None:
    """By the direct runner's Python implementation. `DirectRunner` would download Prism, which listens."""
    parsed = _parse([*options, f"--direct_num_workers={width}"])
    shares = balanced(backlog.tasks, min(width, len(backlog.tasks)))
    _start(backlog, FnApiRunner(), parsed, shares).wait_until_finish()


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


@contextmanager
def on_cluster(backlog: Backlog, runner: Any, options: list[str]) -> Iterator[Callable[[], None]]:
    unfinished: list[Any] = []

    def execute() -> None:
        try:
            result = _start(backlog, runner, _parse(options), [[task] for task in backlog.tasks])
            unfinished.append(result)
            state = result.wait_until_finish()
            unfinished.clear()
            _disconnect(result)
            if state != "DONE":  # a job that someone cancels returns like a finished one
                raise RuntimeError(f"its job ended as {state}")
        except Exception as error:
            raise DnlgError(
                f"The stage '{backlog.stage.name}' failed on Beam: {_gist(error)}. "
                "Run the command again; finished work is kept."
            ) from error

    try:
        yield execute
    finally:
        for result in list(unfinished):
            with suppress(Exception):  # it may have failed already
                result.cancel()
            _disconnect(result)


def _gist(error: Exception) -> str:
    return storage.scrub(str(error).strip().rpartition("\n")[2] or repr(error))[:500].rstrip(".")


def _disconnect(result: Any) -> None:
    if client := getattr(result, "client", None):  # Dask's, which the runner leaves open
        with suppress(Exception):
            client.close()


def balanced(work: list[tasks.Task], count: int) -> list[list[tasks.Task]]:
    """One share for each worker. The local runner deals out elements once, and blind to their size."""
    shares: list[list[tasks.Task]] = [[] for _ in range(count)]
    rows = [0] * count
    for task in sorted(work, key=tasks.rows_of, reverse=True):
        lightest = rows.index(min(rows))
        shares[lightest].append(task)
        rows[lightest] += tasks.rows_of(task)
    return shares


def _start(backlog: Backlog, runner: Any, options: PipelineOptions, shares: list[list[tasks.Task]]) -> Any:
    pipeline = beam.Pipeline(runner, options)
    _expand(
        pipeline | beam.Create(shares, reshuffle=len(shares) > 1) | "tasks" >> beam.FlatMap(list), backlog
    )
    return pipeline.run()


def _expand(parts: Any, backlog: Backlog) -> None:
    """Each pipeline ends in one sink, since some runners silently run only the last of several."""
    stage, attempt = backlog.stage, backlog.attempt
    if isinstance(stage, Map):
        _ = parts | beam.Map(tasks.map_part, stage, attempt)
    elif isinstance(stage, Combine):
        shards = attempt.shards
        _ = (
            parts
            | beam.FlatMap(tasks.fold_part, stage, attempt)
            | beam.CombinePerKey(_Merge(stage, attempt))
            | "shard" >> beam.Map(lambda pair: (bucket(shards, pair[0]), pair))
            | beam.GroupByKey()
            | beam.Map(tasks.finish_shard, stage, attempt)
        )
    else:
        sent = parts | beam.FlatMap(tasks.send_part, stage, attempt)
        for level, step in enumerate(tasks.steps_by_key(stage)):
            groups = sent | f"shuffle {level}" >> beam.GroupByKey()
            sent = groups | f"step {level}" >> beam.FlatMap(_call, step, stage, attempt)


def _call(group: Any, step: Callable[..., Any], *arguments: Any) -> Any:
    return step(group, *arguments)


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
