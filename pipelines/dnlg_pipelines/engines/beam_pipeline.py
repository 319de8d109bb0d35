"""A stage as one Beam pipeline, whose tasks write their own files."""

import io
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from functools import reduce
from typing import Any
from unittest.mock import patch

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads it once, on import
with patch.object(logging.root, "handlers", [logging.NullHandler()]):  # Beam warns of extras that it lacks
    import apache_beam as beam
    from apache_beam.options.pipeline_options import (
        DirectOptions,
        PipelineOptions,
        PortableOptions,
        StandardOptions,
    )
    from apache_beam.runners import create_runner

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.hashing import bucket
from dnlg_pipelines.dataflow import tasks
from dnlg_pipelines.dataflow.attempts import Attempt
from dnlg_pipelines.dataflow.engine import Backlog, Fail
from dnlg_pipelines.dataflow.stages import Combine, Map
from dnlg_pipelines.engines.beam_local import local_runner, on_loopback
from dnlg_pipelines.engines.beam_processes import Processes


@contextmanager
def on_this_machine(
    backlog: Backlog, options: list[str], processes: Processes, count: int, fail: Fail
) -> Iterator[Callable[[], None]]:
    # `in_memory` leaves our own choice of processes alone.
    parsed = _parse([*options, f"--direct_num_workers={count}", "--direct_running_mode=in_memory"])
    with local_runner(processes if count > 1 else None, fail) as runner:
        yield lambda: _start(backlog, runner, parsed, balanced(backlog.tasks, count)).wait_until_finish()


@contextmanager
def on_cluster(backlog: Backlog, options: list[str]) -> Iterator[Callable[[], None]]:
    parsed = _parse(options)
    unfinished: list[Any] = []

    def execute() -> None:
        try:
            unfinished.append(result := _start(backlog, None, parsed, [[task] for task in backlog.tasks]))
            state = result.wait_until_finish()
            unfinished.clear()
            _disconnect(result)
            if state != "DONE":  # a job that someone cancels returns like a finished one
                raise RuntimeError(f"its job ended as {state}")
        except Exception as error:
            cause = storage.scrub(str(error).strip().rpartition("\n")[2] or repr(error))[:500]
            raise DnlgError(
                f"The stage '{backlog.stage.name}' failed on Beam: {cause.rstrip('.')}. "
                "Run the command again; finished work is kept."
            ) from error

    # LOOPBACK's worker pool is reached as localhost, and need not listen any further.
    with on_loopback() if parsed.view_as(PortableOptions).environment_type == "LOOPBACK" else nullcontext():
        try:
            yield execute
        finally:
            for result in list(unfinished):
                with suppress(Exception):  # it may have failed already
                    result.cancel()
                _disconnect(result)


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
        shards = backlog.shards
        _ = (
            parts
            | beam.FlatMap(tasks.fold_part, stage, attempt)
            | beam.CombinePerKey(_Merge(stage, attempt))
            | "shard" >> beam.Map(lambda pair: (bucket(shards, pair[0]), pair))
            | beam.GroupByKey()
            | beam.Map(tasks.finish_shard, stage, attempt)
        )
    else:
        _ = (
            parts
            | beam.FlatMap(tasks.spill_part, stage, attempt)
            | beam.GroupByKey()
            | beam.Map(tasks.apply_key, stage, attempt)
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


def named_runner(options: PipelineOptions) -> str | None:
    return options.view_as(StandardOptions).runner


def named_workers(options: PipelineOptions) -> int | None:
    return options.view_as(DirectOptions).direct_num_workers or None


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
