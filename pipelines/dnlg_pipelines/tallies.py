"""The commonest kind of combine stage: counting things under keys."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from dnlg_pipelines.stages import Broadcast, Combine


def tally(
    name: str,
    items: Callable[[list[Any], Any], Iterable[tuple[str, Hashable]]],
    finish: Callable[[str, Counter[Any], Any], Iterable[Any]],
    output: Any,
    state: Broadcast,
    heavy: bool = False,
) -> Combine:
    return Combine(name, items, Counter, _add, _merge, finish, output, state, heavy)


def _add(counts: Counter[Hashable], item: Hashable) -> Counter[Hashable]:
    counts[item] += 1
    return counts


def _merge(counts: Counter[Hashable], more: Counter[Hashable]) -> Counter[Hashable]:
    counts.update(more)
    return counts
