"""What a worker does for each kind of stage. An engine only carries keys and file names between these."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dnlg import storage
from dnlg.hashing import bucket, digest
from dnlg_pipelines.dataflow import cache, encoding
from dnlg_pipelines.dataflow.attempts import Attempt
from dnlg_pipelines.dataflow.dataset import SMALLEST_PART, write_rows
from dnlg_pipelines.dataflow.stages import ByKey, Combine, Map, Stage

T = TypeVar("T")

Task = tuple[int, Sequence[Any]]  # input parts, with their position; a map's task has one
Stretch = tuple[str, int, int, int]  # a spill file's name, a first row, a count and those rows' checksum
# Calls `step(element, stage, attempt)` for each element, and gives the results in any order.
Spread = Callable[[Callable[..., Any], Iterable[Any]], Iterable[Any]]


def rows_of(task: Task) -> int:
    return sum(part.rows for part in task[1])


def map_part(task: Task, stage: Map, attempt: Attempt) -> None:
    _, (part,) = task
    smallest = max(part.rows, SMALLEST_PART)
    _work(
        stage,
        attempt,
        lambda state: _write(stage, attempt, part.content, "", stage.apply(part.read(), state), smallest),
    )
    attempt.tick("read", part.rows)


def fold_part(task: Task, stage: Combine, attempt: Attempt) -> list[tuple[str, Any]]:
    def fold(state: Any) -> list[tuple[str, Any]]:
        totals: dict[str, Any] = defaultdict(stage.empty)
        for key, item in _items(task, stage, state):
            totals[key] = stage.add(totals[key], item)
        attempt.announce(task[0], {_task_of(_shard(bucket(attempt.shards, key)), attempt) for key in totals})
        return list(totals.items())

    totals = _work(stage, attempt, fold)
    attempt.tick("read", rows_of(task))
    return totals


def finish_shard(shard: tuple[int, Iterable[tuple[str, Any]]], stage: Combine, attempt: Attempt) -> None:
    """Finish many keys in one task, since a file for each would be too many."""
    key, totals = _shard(shard[0]), sorted(shard[1], key=lambda pair: pair[0])

    def finish(state: Any) -> None:
        rows = (row for name, total in totals for row in stage.finish(name, total, state))
        _write(stage, attempt, _task_of(key, attempt), key, rows, SMALLEST_PART)

    _work(stage, attempt, finish)


def spill_part(task: Task, stage: ByKey, attempt: Attempt) -> list[tuple[str, Stretch]]:
    """Write the parts' items to one file, key after key, and return where each key's are."""
    name = f"spill-{task[0]:07}.parquet"

    def spill(state: Any) -> list[tuple[str, Stretch]]:
        groups: dict[str, list[Any]] = defaultdict(list)
        for key, item in _items(task, stage, state):
            groups[key].append(item)
        keys = sorted(groups)  # a task that runs twice must write the same file
        table = encoding.encode([item for key in keys for item in groups[key]], stage.item)
        stretches, start = [], 0
        for key in keys:
            count = len(groups[key])
            stretches.append((key, (name, start, count, encoding.checksum(table.slice(start, count)))))
            start += count
        encoding.write_spill(table, attempt.scratch / name)
        attempt.announce(task[0], (_task_of(key, attempt) for key in keys))
        return stretches

    stretches = _work(stage, attempt, spill)
    attempt.tick("read", rows_of(task))
    attempt.tick("spilled", _count(stretch for _, stretch in stretches))
    return stretches


def apply_key(group: tuple[str, Iterable[Stretch]], stage: ByKey, attempt: Attempt) -> None:
    key, stretches = group[0], sorted(group[1])

    def apply(state: Any) -> None:
        items = []
        for file, start, count, checksum in stretches:
            table = encoding.read_stretch(attempt.scratch / file, start, count)
            if encoding.checksum(table) != checksum:
                raise encoding.damaged(attempt.scratch / file)
            items += encoding.decode(table, stage.item)
        _write(stage, attempt, _task_of(key, attempt), key, stage.apply(key, items, state), None)

    if _task_of(key, attempt) not in attempt.done:
        _work(stage, attempt, apply)
    attempt.tick("applied", _count(stretches))


def run_all(stage: Stage, tasks: Sequence[Task], shards: int, spread: Spread) -> None:
    """All of a stage's tasks, with the shuffle in this process, which needs no runner."""
    groups: dict[Any, list[Any]] = defaultdict(list)
    largest_first = sorted(tasks, key=rows_of, reverse=True)  # so that workers end together
    if isinstance(stage, Map):
        list(spread(map_part, largest_first))
    elif isinstance(stage, Combine):
        totals: dict[str, Any] = {}
        for key, total in chain.from_iterable(spread(fold_part, largest_first)):
            totals[key] = stage.merge(totals[key], total) if key in totals else total
        for key, total in totals.items():
            groups[bucket(shards, key)].append((key, total))
        list(spread(finish_shard, groups.items()))
    else:
        for key, stretch in chain.from_iterable(spread(spill_part, largest_first)):
            groups[key].append(stretch)
        by_size = sorted(groups.items(), key=lambda group: -_count(group[1]))
        list(spread(apply_key, by_size))


def _count(stretches: Iterable[Stretch]) -> int:
    return sum(stretch[2] for stretch in stretches)


def _shard(number: int) -> str:
    return f"{number:07}"


def _task_of(key: str, attempt: Attempt) -> str:
    return f"{attempt.run}-{digest(key)}"


def _items(task: Task, stage: Combine | ByKey, state: Any) -> Iterator[tuple[str, Any]]:
    return (item for part in task[1] for item in stage.items(part.read(), state))


def _write(
    stage: Stage, attempt: Attempt, task: str, key: str, results: Iterable[Any], smallest: int | None
) -> None:
    parts, rejected = write_rows(attempt.folder, stage.output, results, smallest)
    cache.write_receipt(attempt.folder, cache.Receipt(task, key, parts, rejected))


def _work(stage: Stage, attempt: Attempt, action: Callable[[Any], T]) -> T:
    def act() -> T:
        state = stage.state.get() if stage.state else None
        # Sums must not depend on the machine's cores, which workers already fill.
        with _thread_pools(len(sys.modules)).limit(limits=1):
            return action(state)

    with attempt.working(stage.name):
        return storage.retrying(act)


@lru_cache(maxsize=1)
def _thread_pools(_modules: int) -> ThreadpoolController:
    """Finding them is slow, and only an import can bring a new one."""
    return ThreadpoolController()
