"""Looks keys up in a table that is too large to broadcast, keeping the rows in their order.

Each part asks for a key once, so a key that most rows share costs no more memory than any other.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from dnlg.hashing import bucket, digest
from dnlg_pipelines.dataflow.dataset import Dataset, Part
from dnlg_pipelines.dataflow.engine import Engine, gathered, spill_rows
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey

Entry = tuple[str, str]  # a key and its value
Keys = Callable[[Any], Iterable[str]]

# A key; the part that asks for it, or _TABLE; and its value if it is the table's.
_Item = tuple[str, int, str]
_TABLE = -1
_SHARD_ROWS = 2_000


@dataclass(frozen=True)
class _Asker:
    number: int
    part: Part


@dataclass(frozen=True)
class _Search:
    keys_of: Keys = field(repr=False)  # the stage's name stands for it
    shards: int


def missing(engine: Engine, name: str, rows: Dataset, keys_of: Keys, table: Dataset) -> Dataset:
    """The distinct keys that the rows ask for and the table of `Entry` lacks."""
    return _search(engine, name, _missing, str, rows, keys_of, table)


def look_up(engine: Engine, name: str, rows: Dataset, kind: Any, keys_of: Keys, table: Dataset) -> Dataset:
    """Each row, of type `kind`, with a dict of those of its keys that the table of `Entry` has."""
    found = _search(engine, f"find {name}", _found, _Item, rows, keys_of, table)
    state = Broadcast(_pair, (rows, keys_of), digest(rows))
    stage = ByKey(f"attach {name}", _by_part, _attach, tuple[kind, dict[str, str]], state, item=_Item)
    return engine.run(stage, _askers(engine, rows), found)


def _search(
    engine: Engine, name: str, apply: Any, output: Any, rows: Dataset, keys_of: Keys, table: Dataset
) -> Dataset:
    shards = 2 * (max(rows.rows, table.rows // 4) // (2 * _SHARD_ROWS) + 1)
    stage = ByKey(name, _by_key, apply, output, Broadcast.of(_Search(keys_of, shards)), item=_Item)
    return engine.run(stage, _askers(engine, rows), table)


def _askers(engine: Engine, rows: Dataset) -> Dataset:
    numbers = count()
    groups = gathered(rows.parts, spill_rows(rows.rows))
    askers = [[_Asker(next(numbers), part) for part in group] for group in groups]
    return engine.create("parts", askers, weight=rows.rows)


def _by_key(rows: list[_Asker | Entry], search: _Search) -> Iterator[tuple[str, _Item]]:
    items: set[_Item] = set()
    for row in rows:
        if isinstance(row, _Asker):
            items.update((key, row.number, "") for each in row.part.read() for key in search.keys_of(each))
        else:
            items.add((row[0], _TABLE, row[1]))
    return ((str(bucket(search.shards, item[0])), item) for item in sorted(items))


def _values(items: list[_Item]) -> dict[str, str]:
    """Of several values for one key, the least: any rule will do that order cannot affect."""
    return {key: value for key, asker, value in sorted(items, reverse=True) if asker == _TABLE}


def _missing(_shard: str, items: list[_Item], _: _Search) -> list[str]:
    return sorted({key for key, _, _ in items} - _values(items).keys())


def _found(_shard: str, items: list[_Item], _: _Search) -> list[_Item]:
    values = _values(items)
    return sorted((key, asker, values[key]) for key, asker, _ in items if asker != _TABLE and key in values)


def _pair(rows: Dataset, keys_of: Keys) -> tuple[Dataset, Keys]:
    return rows, keys_of


def _by_part(rows: list[_Asker | _Item], _: object) -> Iterator[tuple[str, _Item]]:
    for row in rows:
        # A part that found nothing needs a task too.
        item = ("", row.number, "") if isinstance(row, _Asker) else row
        yield f"{item[1]:07}", item


def _attach(
    number: str, items: list[_Item], state: tuple[Dataset, Keys]
) -> Iterator[tuple[Any, dict[str, str]]]:
    rows, keys_of = state
    values = {key: value for key, _, value in items if key}
    for row in rows.parts[int(number)].read():
        yield row, {key: values[key] for key in keys_of(row) if key in values}
