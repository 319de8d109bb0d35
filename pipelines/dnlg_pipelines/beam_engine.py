"""Runs stages on Apache Beam: one pipeline a stage, whose tasks write their own files."""

import io
import logging
import os
import queue
import threading
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, redirect_stderr, suppress
from functools import reduce
from pathlib import Path
from typing import Any
from unittest.mock import patch

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads it once, on import
with patch.object(logging.root, "handlers", [logging.NullHandler()]):  # Beam warns of extras that it lacks
    import apache_beam as beam
    from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions
    from apache_beam.runners import create_runner

from dnlg.errors import UsageError
from dnlg.hashing import bucket
from dnlg_pipelines import dataset, tasks
from dnlg_pipelines.beam_local import local_runner
from dnlg_pipelines.progress import Progress, Update, log_lines
from dnlg_pipelines.stages import ByKey, Combine, Dataset, Map, Stage

# Starting worker processes takes about five seconds, which these many rows repay.
_HEAVY_ROWS = 1_000
_LIGHT_ROWS = 200_000
_MOST_SHARDS = 64
_LOCAL_RUNNERS = {"direct", "switchingdirect", "bundlebaseddirect", "fnapi"}


class BeamEngine:
    """With `workers=None`, large inputs use every core. `options` are Beam's pipeline options."""

    def __init__(
        self,
        cache: Path,
        workers: int | None = None,
        options: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> None:
        self.cache = cache.absolute()
        self.options = list(options)
        self.progress = progress or log_lines
        beam_log = logging.getLogger("apache_beam")
        beam_log.setLevel(logging.CRITICAL)
        parsed = _checked(self.options)
        runner = parsed.view_as(StandardOptions).runner or "direct"
        self.local = runner.rpartition(".")[2].lower().removesuffix("runner") in _LOCAL_RUNNERS
        self.workers = workers
        if self.local:
            _refuse_unknown(parsed)
            if any(option.startswith("--direct_num_workers") for option in self.options):
                self.workers = workers or parsed.view_as(DirectOptions).direct_num_workers or None
        else:
            beam_log.setLevel(logging.WARNING)  # a cluster's are worth reading; the local runner's are noise
            try:
                create_runner(runner)
            except (ValueError, ImportError, AttributeError) as error:
                raise UsageError(f"Beam cannot use --runner={runner}: {error}") from None

    def create(self, name: str, parts: Sequence[Sequence[Any]], output: Any, weight: int = 0) -> Dataset:
        return dataset.create(self.cache, name, parts, output, weight)

    def run(self, stage: Stage, *inputs: Dataset) -> Dataset:
        causes = [source.fingerprint for source in inputs], stage.state and stage.state.key
        place = dataset.locate(self.cache, stage.name, stage.output, *causes)
        if whole := dataset.reopen(place):
            return whole
        with tasks.attempting(place, retried=not self.local) as attempt, self.progress(stage.name) as update:
            if parts := [part for source in inputs for part in source.parts]:
                self._execute(stage, parts, attempt, self.processes(stage, *inputs), update)
        return dataset.seal(place)

    def processes(self, stage: Stage, *inputs: Dataset) -> int:
        """How many local processes the stage is worth."""
        parts = sum(len(source.files) for source in inputs)
        rows = sum(source.weight or source.rows for source in inputs)
        asked = stage.heavy and self.workers is not None
        if not asked and rows < (_HEAVY_ROWS if stage.heavy else _LIGHT_ROWS):
            return 1
        most_tasks = rows if isinstance(stage, ByKey) else parts  # its keys are not known beforehand
        return max(1, min(self.workers or _cores(), most_tasks))

    def _execute(
        self, stage: Stage, parts: list[dataset.Part], attempt: tasks.Attempt, processes: int, update: Update
    ) -> None:
        options = _parse(self.options)
        endings: queue.Queue[BaseException | None] = queue.Queue()
        if self.local:
            options.view_as(DirectOptions).direct_num_workers = processes
            options.view_as(DirectOptions).direct_running_mode = "in_memory"  # leaves our own choice alone

        def drive(runner: Any) -> None:
            try:
                with beam.Pipeline(runner, options) as pipeline:
                    spread = processes > 1 or not self.local
                    _expand(
                        pipeline | beam.Create(list(enumerate(parts)), spread), stage, attempt, len(parts)
                    )
                endings.put(None)
            except BaseException as error:
                endings.put(error)

        log = attempt.scratch / "workers.log"
        with local_runner(processes, log, endings.put) if self.local else nullcontext() as runner:
            # The runner blocks, so it gets a thread: this one shows progress, and can give up on it.
            threading.Thread(target=drive, args=(runner,), daemon=True).start()
            rows = sum(part.rows for part in parts)
            while True:
                with suppress(queue.Empty):
                    ending = endings.get(timeout=0.25)
                    break
                update(attempt.share_done(stage, rows))
        if error := attempt.failure() or ending:
            raise error


def _expand(parts: Any, stage: Stage, attempt: tasks.Attempt, count: int) -> None:
    """Each pipeline ends in one sink, since some runners silently run only the last of several."""
    if isinstance(stage, Map):
        _ = parts | beam.Map(tasks.map_part, stage, attempt)
    elif isinstance(stage, Combine):
        shards = min(count, _MOST_SHARDS)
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

    def __init__(self, stage: Combine, attempt: tasks.Attempt) -> None:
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


def _checked(options: list[str]) -> PipelineOptions:
    """On a bad value argparse would print all of Beam's options and exit."""
    parsed = _parse(options)
    with redirect_stderr(io.StringIO()) as complaint:
        try:
            parsed.get_all_options()
        except SystemExit:
            problem = complaint.getvalue().rpartition("error: ")[2].strip()
            raise UsageError(f"Beam cannot use the options after `--`: {problem}") from None
    return parsed


def _refuse_unknown(options: PipelineOptions) -> None:
    """Beam drops what it does not know, and a mistyped `--runner` would then run everything here."""
    given = options.get_all_options(retain_unknown_options=True)
    if unknown := sorted(given.keys() - options.get_all_options().keys()):
        raise UsageError(
            f"Beam's local runner has no option --{unknown[0]}. Check its spelling; "
            "dnlg's own flags go before the `--`."
        )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
