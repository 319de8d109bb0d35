"""A row's cells by name. A nested object adds one for each of its keys: `size width` for `size.width`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from dnlg.errors import RowError
from dnlg.formats.limits import MAX_DEPTH
from dnlg.formats.records.columns import MARK, NEVER_FACTS, WHOLE_RECORD_COLUMNS, fold
from dnlg.formats.records.examples import from_cell, unguarded

Cells = dict[str, tuple[str, object]]  # by folded name: the name as written, and the content

UNFLATTENED = (*WHOLE_RECORD_COLUMNS, "records")
_SINGLE = frozenset((str, int, float, bool, type(None)))


@dataclass(frozen=True)
class Nested:
    """A cell that holds an object, or a list of them. Its content is in the cells named by `parts`."""

    content: object
    parts: tuple[str, ...]


def index_cells(cells: Mapping[str, object]) -> Cells:
    indexed: Cells = {}
    for key, cell in cells.items():
        name = str(key).strip()
        plain = type(cell) in _SINGLE or fold(name) in UNFLATTENED
        for part, content in ((name, cell),) if plain else _flatten(name, cell, 1):
            if (folded := fold(part)) in indexed:
                raise repeated_field(part)
            indexed[folded] = (part, content)
    if MARK in indexed:
        return {fold(unguarded(name)): (unguarded(name), from_cell(cell)) for name, cell in indexed.values()}
    return indexed


def field_cells(cells: Cells, hide: Iterable[str | None]) -> Cells:
    """Those that may be facts. Hiding an object hides all that is in it."""
    hidden = {*_hidden(tuple(hide))}
    for key, (_, cell) in cells.items():
        if isinstance(cell, Nested):
            hidden.update(cell.parts if key in hidden else (key,))
    return {key: cell for key, cell in cells.items() if key not in hidden}


@lru_cache(maxsize=8)
def _hidden(names: tuple[str | None, ...]) -> frozenset[str]:
    return frozenset((*NEVER_FACTS, *(fold(name) for name in names if name)))


def is_nested(cell: object) -> bool:
    return type(cell) not in _SINGLE and _members(cell) is not None


def repeated_field(name: str) -> RowError:
    return RowError("repeated_field", f"The row gives {name!r} twice. Give it once, with a list of values.")


def too_deep() -> RowError:
    return RowError(
        "too_deep", f"The row is nested more than {MAX_DEPTH} deep, which is the limit. Flatten it."
    )


def _flatten(name: str, cell: object, depth: int) -> Iterator[tuple[str, object]]:
    members = _members(cell)
    if members is None:
        yield name, cell
        return
    if depth >= MAX_DEPTH:
        raise too_deep()
    parts = [
        part for key, inner in members.items() for part in _flatten(f"{name} {key}".strip(), inner, depth + 1)
    ]
    yield from parts
    yield name, Nested(cell, tuple(fold(part) for part, _ in parts))


def _members(cell: object) -> Mapping[object, object] | None:
    """An object's keys with their content. In a list of objects, each key has a list of values."""
    if isinstance(cell, Mapping):
        return cell
    if not isinstance(cell, list | tuple) or not cell:
        return None
    if all(isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str) for pair in cell):
        return dict(cell)  # Arrow's map
    objects = [item for item in cell if item is not None]
    if not objects or not all(isinstance(item, Mapping) for item in objects):
        return None
    members: dict[object, list[object]] = {}
    for item in objects:
        for key, inner in item.items():
            members.setdefault(key, []).extend(inner if isinstance(inner, list) else [inner])
    return members
