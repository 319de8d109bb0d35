"""A combine stage that counts things, and keeps for each a few of the training examples that show it."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from dnlg.data_to_text.sources import CITED
from dnlg_pipelines.dataflow.stages import Broadcast, Combine

Seen = tuple[Hashable, str]  # what was seen, and the `example_key` of the pair that it was seen in
Cited = dict[Any, tuple[int, tuple[str, ...]]]


def cited_tally(
    name: str,
    items: Callable[[list[Any], Any], Iterable[tuple[str, Seen]]],
    counted: Any,
    state: Broadcast | None,
    heavy: bool = False,
) -> Combine:
    """Its rows are (what was seen, how often, in which examples). `counted` is the type of the first."""
    return Combine(name, items, dict, _add, _merge, _rows, tuple[counted, int, tuple[str, ...]], state, heavy)


def _add(totals: Cited, seen: Seen) -> Cited:
    key, example = seen
    count, examples = totals.get(key, (0, ()))
    if example not in examples and (len(examples) < CITED or example < examples[-1]):
        examples = tuple(sorted((*examples, example))[:CITED])
    totals[key] = count + 1, examples
    return totals


def _merge(totals: Cited, more: Cited) -> Cited:
    for key, (count, examples) in more.items():
        if known := totals.get(key):
            # The smallest hashes, so that the order of the rows does not matter.
            count, examples = count + known[0], tuple(sorted({*examples, *known[1]})[:CITED])
        totals[key] = count, examples
    return totals


def _rows(_key: str, totals: Cited, _: object) -> list[tuple[Any, int, tuple[str, ...]]]:
    return [(key, *totals[key]) for key in sorted(totals)]
