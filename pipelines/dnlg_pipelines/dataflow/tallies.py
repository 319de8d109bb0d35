"""The commonest kind of combine stage: counting things under keys."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any
from zlib import crc32

from dnlg_pipelines.dataflow.engine import MOST_SHARDS
from dnlg_pipelines.dataflow.stages import Broadcast, Combine, Dataset

Event = tuple[str, ...]

_SHARDS = tuple(map(str, range(MOST_SHARDS)))


def tally(
    name: str,
    items: Callable[[list[Any], Any], Iterable[tuple[str, Hashable]]],
    finish: Callable[[str, Counter[Any], Any], Iterable[Any]],
    output: Any,
    state: Broadcast | None,
    heavy: bool = False,
) -> Combine:
    return summing(name, partial(_counted, items), finish, output, state, heavy)


def summing(
    name: str,
    counts: Callable[[list[Any], Any], Iterable[tuple[str, tuple[Hashable, int]]]],
    finish: Callable[[str, Counter[Any], Any], Iterable[Any]],
    output: Any,
    state: Broadcast | None,
    heavy: bool = False,
) -> Combine:
    """A tally of items that come with their counts."""
    return Combine(name, counts, Counter, _add, _merge, finish, output, state, heavy)


def count_events(name: str, events: Callable[[Any], Iterable[Event]], heavy: bool = False) -> Combine:
    """Count the events of every row, for `read_counts`."""
    return tally(name, partial(_sharded, events), totals, tuple[Event, int], None, heavy)


def read_counts(counted: Dataset) -> dict[Event, int]:
    return dict(counted.read())


def shard_of(event: Event) -> str:
    """A key for each event would swamp the shuffle."""
    return _SHARDS[crc32("".join(event).encode(errors="surrogatepass")) % len(_SHARDS)]


def _sharded(
    events: Callable[[Any], Iterable[Event]], rows: list[Any], _: None
) -> Iterable[tuple[str, Event]]:
    return ((shard_of(event), event) for row in rows for event in events(row))


def totals(_key: str, counts: Counter[Any], _: object) -> list[tuple[Any, int]]:
    """The `finish` of a tally that keeps its counts as they are."""
    return sorted(counts.items())


def _counted(
    items: Callable[[list[Any], Any], Iterable[tuple[str, Hashable]]], rows: list[Any], state: Any
) -> Iterable[tuple[str, tuple[Hashable, int]]]:
    """A part's items are counted at once, which is far quicker than adding them one by one."""
    return ((key, (item, times)) for (key, item), times in Counter(items(rows, state)).items())


def _add(counts: Counter[Hashable], counted: tuple[Hashable, int]) -> Counter[Hashable]:
    item, times = counted
    counts[item] = counts.get(item, 0) + times
    return counts


def _merge(counts: Counter[Hashable], more: Counter[Hashable]) -> Counter[Hashable]:
    counts.update(more)
    return counts
