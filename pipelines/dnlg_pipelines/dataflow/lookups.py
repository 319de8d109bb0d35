"""Looks keys up in a table that is too large to broadcast, keeping the rows in their order.

Each part asks for a key once, so a key that most rows share costs no more memory than any other.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from dnlg.utils.hashing import bucket
from dnlg_pipelines.dataflow.dataset import Dataset, Numbered
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Regroup

Entry = tuple[str, str]  # a key and its value
Keys = Callable[[Any], Iterable[str]]

# A key; the part that asks for it, or _TABLE; and its value if it is the table's.
_Item = tuple[str, int, str]
_TABLE = -1
_SHARD_ROWS = 2_000


@dataclass(frozen=True)
class _Search:
    rows: Dataset
    keys_of: Keys = field(repr=False)  # the stage's name stands for it
    shards: int


def missing(engine: Engine, name: str, rows: Dataset, keys_of: Keys, table: Dataset) -> Dataset:
    """The distinct keys that the rows ask for and the table of `Entry` lacks."""
    stage = ByKey(name, _by_key, _missing, str, _state(rows, keys_of, table), item=_Item)
    return engine.run(stage, rows.numbered(), table)


def look_up(engine: Engine, name: str, rows: Dataset, kind: Any, keys_of: Keys, table: Dataset) -> Dataset:
    """Each row, of type `kind`, with a dict of those of its keys that the table of `Entry` has."""
    output, state, then = tuple[kind, dict[str, str]], _state(rows, keys_of, table), (Regroup(_found, Entry),)
    stage = ByKey(f"attach {name}", _by_key, _attach, output, state, item=_Item, then=then, keys=rows.keys)
    return engine.run(stage, rows.numbered(), table)


def _state(rows: Dataset, keys_of: Keys, table: Dataset) -> Broadcast:
    return Broadcast.of(
        _Search(rows, keys_of, 2 * (max(rows.rows, table.rows // 4) // (2 * _SHARD_ROWS) + 1))
    )


def _by_key(rows: list[Numbered | Entry], search: _Search) -> Iterator[tuple[str, _Item]]:
    items: set[_Item] = set()
    for row in rows:
        if isinstance(row, Numbered):
            items.update((key, row.number, "") for each in row.rows for key in search.keys_of(each))
        else:
            items.add((row[0], _TABLE, row[1]))
    return ((str(bucket(search.shards, item[0])), item) for item in sorted(items))


def _values(items: list[_Item]) -> dict[str, str]:
    """Of several values for one key, the least: any rule will do that order cannot affect."""
    return {key: value for key, asker, value in sorted(items, reverse=True) if asker == _TABLE}


def _missing(_shard: str, items: list[_Item], _: _Search) -> list[str]:
    return sorted({key for key, _, _ in items} - _values(items).keys())


def _found(_shard: str, items: list[_Item], search: _Search) -> Iterator[tuple[str, Entry]]:
    values, parts = _values(items), search.rows.keys
    return (
        (parts[asker], (key, values[key])) for key, asker, _ in items if asker != _TABLE and key in values
    )


def _attach(number: str, entries: list[Entry], search: _Search) -> Iterator[tuple[Any, dict[str, str]]]:
    values = dict(entries)
    for row in search.rows.parts[int(number)].read():
        yield row, {key: values[key] for key in search.keys_of(row) if key in values}
