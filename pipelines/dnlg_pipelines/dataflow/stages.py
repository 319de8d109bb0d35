"""The three kinds of stage that every job is written in. Nothing here knows which engine runs them.

A stage's result is cached under its name, its inputs' content, its state's fingerprint and the code that
it can run. So whatever else changes the result belongs in the state, not in a closure or a `partial`.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.dataset import Dataset
from dnlg_pipelines.dataflow.packing import unpacked

__all__ = ["Broadcast", "ByKey", "Combine", "Dataset", "Map", "Regroup", "Stage"]

_MOST_LOADED = 4  # a parser or a model can take hundreds of megabytes
_loaded: OrderedDict[str, Any] = OrderedDict()
_loading = threading.RLock()


@dataclass(frozen=True)
class Broadcast:
    """State that every task of a stage needs. `load(*args)` runs once per worker process."""

    load: Callable[..., Any]
    args: tuple[Any, ...]
    fingerprint: str  # names the content that `load` returns
    packed: Place | None = None  # a copy of the folder that is `args[0]`, for workers that cannot see it

    @staticmethod
    def of(value: Any) -> "Broadcast":
        """Wrap a small picklable value whose `repr` is stable."""
        return Broadcast(_itself, (value,), digest(value))

    def held(self) -> "Broadcast":
        """The same state, loaded now, for use in this process after its source has gone."""
        return Broadcast(_itself, (self.get(),), self.fingerprint)

    @property
    def key(self) -> str:
        """Two loaders may make different things of the same content."""
        return digest(
            getattr(self.load, "__module__", ""), getattr(self.load, "__qualname__", ""), self.fingerprint
        )

    def get(self) -> Any:
        """The state, loaded now unless this process already holds it."""
        if self.load is _itself:  # costs nothing, so it must not push a model out of the cache
            return self.args[0]
        key = self.key
        with _loading:
            if key not in _loaded:
                _loaded[key] = self._load()
                while len(_loaded) > _MOST_LOADED:
                    _loaded.popitem(last=False)
            _loaded.move_to_end(key)
            return _loaded[key]

    def _load(self) -> Any:
        if self.packed is None:
            return self.load(*self.args)
        with unpacked(self.packed) as folder:
            return self.load(folder, *self.args[1:])


def _itself(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Map:
    """`apply(rows, state)` is called once per part, and yields rows of type `output` or `Rejected`.

    The result keeps the order of the input. `output` is any type that pydantic can write as JSON and read
    back; or `pyarrow.Table`, and then `apply` yields tables, which are streamed into one part.
    """

    name: str
    apply: Callable[[list[Any], Any], Iterable[Any]]
    output: Any
    state: Broadcast | None = None
    heavy: bool = False  # a row takes milliseconds, not microseconds
    version: str = ""  # stands for the code's, where results are worth keeping through an upgrade


@dataclass(frozen=True)
class Combine:
    """`items(rows, state)` yields keyed items, to be folded per key for `finish(key, total, state)`.

    `merge` must be associative and commutative. `add` and `merge` may change their first argument.
    """

    name: str
    items: Callable[[list[Any], Any], Iterable[tuple[str, Any]]]
    empty: Callable[[], Any]
    add: Callable[[Any, Any], Any]
    merge: Callable[[Any, Any], Any]
    finish: Callable[[str, Any, Any], Iterable[Any]]
    output: Any
    state: Broadcast | None = None
    heavy: bool = False


@dataclass(frozen=True)
class Regroup:
    """A further shuffle: `apply(key, items, state)` yields keyed items, of type `item`, for the next step."""

    apply: Callable[[str, list[Any], Any], Iterable[tuple[str, Any]]]
    item: Any


@dataclass(frozen=True)
class ByKey:
    """`apply(key, items, state)` gets all the items of one key, in no set order, and its rows form one part.

    The parts come in the order of their keys.
    Each key costs a task and a file, so keys should be shards or classes, not single rows.
    """

    name: str
    items: Callable[[list[Any], Any], Iterable[tuple[str, Any]]]
    apply: Callable[[str, list[Any], Any], Iterable[Any]]
    output: Any
    state: Broadcast | None = None
    heavy: bool = False
    item: Any = field(kw_only=True)  # the items' type, as for `Map.output`
    then: tuple[Regroup, ...] = field(default=(), kw_only=True)  # between `items` and `apply`
    keys: tuple[str, ...] = field(default=(), kw_only=True)  # that are applied even if they get no item
    slow: bool = field(default=False, kw_only=True)  # one key takes long, though reading its rows does not


Stage = Map | Combine | ByKey


def shuffles_in(stage: Stage) -> int:
    return len(stage.then) + 1 if isinstance(stage, ByKey) else int(isinstance(stage, Combine))
