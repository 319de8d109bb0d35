"""What a worker does for each kind of stage. An engine only carries keyed results between these."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dnlg import storage
from dnlg.utils.hashing import bucket, digest
from dnlg_pipelines.dataflow import cache
from dnlg_pipelines.dataflow.attempts import Attempt
from dnlg_pipelines.dataflow.dataset import SMALLEST_PART, write_rows
from dnlg_pipelines.dataflow.shuffling import Group, Message, grouped, packed, unpacked
from dnlg_pipelines.dataflow.stages import ByKey, Combine, Map, Stage

T = TypeVar("T")

Task = tuple[int, Sequence[Any]]  # input parts, with their position; a map's task has one
Sent = list[tuple[str, Message]]
# Calls `step(element, stage, attempt)` for each element, and gives the results in any order.
Spread = Callable[[Callable[..., Any], Iterable[Any]], Iterable[Any]]

_RELAY = "\t"  # a key with no items, whose task calls up a stage's `keys`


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
        attempt.announce(
            str(task[0]), {_task_of(_shard(bucket(attempt.shards, key)), attempt) for key in totals}
        )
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


def send_part(task: Task, stage: ByKey, attempt: Attempt) -> Sent:
    def send(state: Any) -> Sent:
        return _send(_items(task, stage, state), stage, attempt, 0, str(task[0]), relays=not task[0])

    sent = _work(stage, attempt, send)
    attempt.tick("read", rows_of(task))
    return sent


def steps_by_key(stage: ByKey) -> list[Callable[[Group, ByKey, Attempt], Sent]]:
    """What follows `send_part`. Each takes what the one before sent, grouped by key."""
    return [*(partial(_regroup, level=level) for level in range(len(stage.then))), _apply_key]


def _regroup(group: Group, stage: ByKey, attempt: Attempt, level: int) -> Sent:
    key, messages = group[0], list(group[1])

    def send(state: Any) -> Sent:
        items = unpacked(messages, _kind(stage, level))
        keyed = stage.then[level].apply(key, items, state) if items else ()
        return _send(keyed, stage, attempt, level + 1, _sender(key, level), relays=key == _RELAY)

    return _work(stage, attempt, send)


def _send(
    keyed: Iterable[tuple[str, Any]], stage: ByKey, attempt: Attempt, level: int, sender: str, relays: bool
) -> Sent:
    is_last = level == len(stage.then)
    called = (stage.keys if is_last else [_RELAY]) if relays and stage.keys else ()
    groups: dict[str, list[Any]] = defaultdict(list, {key: [] for key in called})
    for key, item in keyed:
        groups[key].append(item)
    sent = [(key, (sender.zfill(7), packed(items, _kind(stage, level)))) for key, items in groups.items()]
    attempt.announce(sender, (_task_of(key, attempt) if is_last else _sender(key, level) for key in groups))
    if is_last:
        attempt.tick("sent", _size(message for _, message in sent))
    return sent


def _apply_key(group: Group, stage: ByKey, attempt: Attempt) -> Sent:
    key, messages = group[0], list(group[1])

    def apply(state: Any) -> None:
        items = unpacked(messages, _kind(stage, len(stage.then)))
        _write(stage, attempt, _task_of(key, attempt), key, stage.apply(key, items, state), None)

    if _task_of(key, attempt) not in attempt.done:
        _work(stage, attempt, apply)
    attempt.tick("applied", _size(messages))
    return []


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
        sent = spread(send_part, largest_first)
        for step in steps_by_key(stage):
            sent = spread(step, grouped(chain.from_iterable(sent)))
        list(sent)


def _kind(stage: ByKey, level: int) -> Any:
    return stage.then[level - 1].item if level else stage.item


def _size(messages: Iterable[Message]) -> int:
    return sum(len(content) + 1 for _, content in messages)


def _sender(key: str, level: int) -> str:
    return f"{level}-{digest(key)}"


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
