"""What all engines do alike: find the work that the cache lacks, watch it run, and gather the result."""

import logging
import os
import queue
import threading
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from dnlg import storage
from dnlg.errors import DnlgError
from dnlg.storage import Place
from dnlg.storage.marks import claim
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow import cache as caching
from dnlg_pipelines.dataflow import dataset
from dnlg_pipelines.dataflow.attempts import Attempt, attempting, clear_dead
from dnlg_pipelines.dataflow.dataset import SMALLEST_PART, Dataset
from dnlg_pipelines.dataflow.packing import pack
from dnlg_pipelines.dataflow.progress import Progress, log_lines
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Map, Stage, shuffles_in
from dnlg_pipelines.dataflow.tasks import Task, run_all
from dnlg_pipelines.versions import version_of

MOST_SHARDS = 64  # tasks that finish a combine stage
_SENDERS, _MOST_SENT = 32, 20_000  # the first tasks of a keyed stage, and the rows of one
LEAST_ROWS_NEARBY = 30_000  # that repay a light stage on workers that need not be started for it

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work:
    """What a stage was given, and how much of that the cache did not cover."""

    stage: str
    rows: int
    new_rows: int


class DryRunOver(Exception):
    """A dry run has come to something costly or lasting."""


@dataclass(frozen=True)
class Backlog:
    """A stage's missing work."""

    stage: Stage
    tasks: list[Task]
    attempt: Attempt
    rows: int  # that the tasks stand for, which is more than they hold if they name files


class Engine(ABC):
    """Runs stages somewhere, and keeps their results in `cache`, which the workers must be able to reach."""

    local = True  # the workers see this machine's files
    parallel = True  # there may be more than one of them
    retries = False  # a failed task is run again
    least_rows = 200_000  # that repay starting a light stage on it

    def __init__(
        self,
        cache: Place | str,
        workers: int | None = None,
        options: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> None:
        """`workers` counts local processes, and None leaves that to the engine. `options` follow `--`."""
        self.cache = storage.place(cache).absolute()
        self.workers, self.options = workers, list(options)
        self.progress = progress or log_lines
        self.dry_run = False
        self.work: list[Work] = []
        self._is_tried = False
        self.configure()

    @abstractmethod
    def configure(self) -> None:
        """Check `options`, and settle `local`, `parallel` and `retries`. It starts nothing."""

    @abstractmethod
    def starting(self, backlog: Backlog) -> AbstractContextManager[Callable[[], None]]:
        """Give a function that runs the tasks to their end. An error in the block stops any that remain."""

    def together(self, stages: Mapping[str, int]) -> AbstractContextManager[None]:
        """Name, in order and with their shuffles, the stages that may run in the block.

        It is for an engine that would otherwise start its workers afresh for each.
        """
        return nullcontext()

    def shares(self, stage: Stage, tasks: int, rows: int) -> bool:
        """Whether work is worth giving to workers. If not, the driver does it.

        The first heavy stage always is, so that a small trial shows whether a cluster works.
        """
        if stage.heavy and not self._is_tried:
            return True
        is_slow = stage.heavy or (isinstance(stage, ByKey) and stage.slow)
        is_divisible = tasks > 1 or isinstance(stage, ByKey)
        return is_divisible and rows > (SMALLEST_PART if is_slow else self.least_rows)

    def create(self, name: str, parts: Sequence[Sequence[Any]], *, weight: int = 0) -> Dataset:
        """A few values from the driver. `weight` is the rows they stand for, if they name files."""
        return dataset.create(self.cache, name, parts, weight)

    def run(self, stage: Stage, *inputs: Dataset) -> Dataset:
        """Feed the parts of all `inputs` to `stage`. A map skips each part that it has met before."""
        folder, run = self._folder(stage), digest([source.fingerprint for source in inputs])
        parts = [part for source in inputs for part in source.parts]
        rows, present = sum(part.rows for part in parts), storage.listing(folder, recursive=False)
        clear_dead(folder, present)
        if (receipts := caching.reopen(folder, present, run)) is None:
            names = (
                [part.content for part in parts]
                if isinstance(stage, Map)
                else caching.tasks_among(present, run)
            )
            done = self._reusable(stage, folder, caching.read_receipts(folder, present, names).values())
        elif len(done := self._reusable(stage, folder, receipts)) == len({each.task for each in receipts}):
            self.work.append(Work(stage.name, rows, 0))
            return caching.seal(folder, run, stage.output, receipts)
        if isinstance(stage, Map):
            groups = [
                [part] for part in {part.content: part for part in parts if part.content not in done}.values()
            ]
        else:
            is_quick = isinstance(stage, ByKey) and not stage.heavy
            groups = list(_gathered(parts, min(rows // _SENDERS, _MOST_SENT) * is_quick))
        work = Work(stage.name, rows, sum(part.rows for group in groups for part in group))
        self.work.append(work)
        if groups:
            if self.dry_run and (stage.heavy or (isinstance(stage, ByKey) and stage.slow)):
                raise DryRunOver
            weight = sum(source.weight or source.rows for source in inputs) * work.new_rows // rows
            is_shared = self.shares(stage, len(groups), weight)
            self._is_tried |= is_shared
            claim(folder)
            with attempting(
                folder, run, frozenset(done), min(len(groups), MOST_SHARDS), self.retries and is_shared
            ) as attempt:
                backlog = Backlog(stage, list(enumerate(groups)), attempt, weight)
                self._watch(backlog, work, self.starting if is_shared else _in_the_driver)
                due = (
                    {part.content for (part,) in groups}
                    if isinstance(stage, Map)
                    else attempt.announced(len(groups), shuffles_in(stage))
                )
            done |= caching.read_receipts(folder, storage.listing(folder, recursive=False), due - done.keys())
            if not due <= done.keys():
                raise DnlgError(
                    f"The stage '{stage.name}' ended, but results are missing from {folder}. "
                    "Run the command again."
                )
        if isinstance(stage, Map):
            return caching.seal(folder, run, stage.output, [done[part.content] for part in parts])
        return caching.seal(folder, run, stage.output, sorted(done.values(), key=lambda each: each.key))

    def run_once(self, stage: Map, source: Dataset) -> list[Any]:
        """The results of work on files outside the cache, which therefore keeps nothing of it."""
        if not self.shares(stage, len(source.parts), source.weight):
            state = stage.state and stage.state.get()

            def apply(part: Any) -> list[Any]:
                return list(stage.apply(part.read(), state))

            return [result for part in source.parts for result in storage.retrying(partial(apply, part))]
        stage = replace(stage, version=uuid.uuid4().hex)
        try:
            return list(self.run(stage, source).read())
        finally:
            storage.remove_tree(self._folder(stage))

    def unmet(self, stage: Map, source: Dataset) -> list[Any]:
        """The parts of which the cache shows no sign that this stage has met them."""
        met = set(caching.tasks_among(storage.listing(self._folder(stage), recursive=False)))
        return [part for part in source.parts if part.content not in met]

    def history(self, stage: Map) -> Dataset:
        """Every row that this stage has ever written with this state, and that is still in the cache."""
        folder = self._folder(stage)
        present = storage.listing(folder, recursive=False)
        receipts = caching.read_receipts(folder, present, caching.tasks_among(present))
        sound = self._reusable(stage, folder, receipts.values())
        return caching.seal(folder, "history", stage.output, list(sound.values()))

    def share(self, state: Broadcast, names: Iterable[str] | None = None) -> Broadcast:
        """Send workers the folder that is `state`'s first argument, or its files `names`."""
        if self.local or self.dry_run:
            return state
        folder = caching.locate(self.cache, "shared", state.key)
        packed = folder / caching.PACKED
        caching.keep(folder, "use", [packed.name])
        with storage.atomically(packed) as staging:  # each time, since checking an earlier copy costs as much
            pack(state.args[0], staging, names)
        return replace(state, packed=packed)

    def _folder(self, stage: Stage) -> Place:
        version = (isinstance(stage, Map) and stage.version) or version_of(stage, run_all)
        return caching.locate(self.cache, stage.name, stage.state and stage.state.key, version)

    def _reusable(
        self, stage: Stage, folder: Place, receipts: Collection[caching.Receipt]
    ) -> dict[str, caching.Receipt]:
        if len(sound := caching.intact(folder, receipts)) < len(receipts):
            _log.info("%s: some results in %s are damaged, and are not used", stage.name, folder)
        return {receipt.task: receipt for receipt in sound}

    def _watch(self, backlog: Backlog, work: Work, starting: Callable[[Backlog], Any]) -> None:
        if work.new_rows < work.rows:
            _log.info("%s: %s of %s rows are new", work.stage, f"{work.new_rows:,}", f"{work.rows:,}")
        endings: queue.Queue[BaseException | None] = queue.Queue()

        def drive(execute: Callable[[], None]) -> None:
            try:
                execute()
                endings.put(None)
            except BaseException as error:
                endings.put(error)

        pause, ticks = 0.25 if isinstance(self.cache, Path) else 2, Counter[str]()
        with self.progress(work.stage) as update, starting(backlog) as execute:
            # The runner blocks, so it gets a thread: this one shows progress, and can give up on it.
            threading.Thread(target=drive, args=(execute,), daemon=True).start()
            while True:
                with suppress(queue.Empty):
                    ending = endings.get(timeout=pause)
                    break
                if backlog.attempt.retried and (ending := backlog.attempt.failure()):
                    break
                ticks += backlog.attempt.take_ticks()
                read = min(ticks["read"] / max(work.new_rows, 1), 1.0)
                applied = min(ticks["applied"] / max(ticks["sent"], 1), 1.0)
                update(0.2 * read + 0.8 * applied if isinstance(backlog.stage, ByKey) else read)
            if error := backlog.attempt.failure() or ending:
                raise error


@contextmanager
def _in_the_driver(backlog: Backlog) -> Iterator[Callable[[], None]]:
    stage, attempt = backlog.stage, backlog.attempt

    def spread(step: Callable[..., Any], elements: Iterable[Any]) -> Iterator[Any]:
        return (step(each, stage, attempt) for each in elements)

    with on_one_thread():
        yield partial(run_all, stage, backlog.tasks, attempt.shards, spread)


def _gathered(parts: Sequence[Any], rows: int) -> Iterator[list[Any]]:
    """Small files share a task. Values from the driver name work of their own, and do not."""
    group: list[Any] = []
    for part in parts:
        group.append(part)
        if isinstance(part, dataset.Values) or sum(each.rows for each in group) >= max(rows, SMALLEST_PART):
            yield group
            group = []
    if group:
        yield group


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For the libraries that a task in the driver is the first to import."""
    usual = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    try:
        yield
    finally:
        for name in ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(usual)
