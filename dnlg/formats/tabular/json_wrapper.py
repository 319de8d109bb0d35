"""A JSON file that is one object: a single record, or a wrapper such as `{"products": [...]}`."""

from collections.abc import Iterator

from dnlg.errors import DataError
from dnlg.formats.records.columns import KNOWN_COLUMNS, fold, listed
from dnlg.formats.tabular.json_stream import JsonStream

Path = tuple[str, ...]

_DEEPEST = 3
_USUAL = {"data", "entries", "items", "products", "results", "rows", "value"}
_OF_A_RECORD = KNOWN_COLUMNS - {"description"}
_OF_EITHER = {"description", "name", "title", "sku"}  # a feed may have these too


def find_rows(stream: JsonStream, source: str) -> Path:
    """The keys that lead to the array of rows, or none if the object is itself a record."""
    names: set[str] = set()  # the outermost keys
    arrays: list[Path] = []
    shapes: dict[str, set[str]] = {}  # the keys of each object that the outermost holds
    for path, content, listing in _walk(stream, ()):
        names.add(fold(path[0]))
        if len(path) > 1:
            shapes.setdefault(path[0], set()).add(path[1])
        if listing and isinstance(content, dict) and path not in arrays:
            if fold(path[-1]) == "records" and "type" in map(fold, content):
                return ()
            if fold(path[-1]) in _USUAL and names.isdisjoint(_OF_A_RECORD):
                return path  # without reading what may be a very long file
            arrays.append(path)
    if not names.isdisjoint(_OF_A_RECORD | _OF_EITHER):
        return ()
    if len(shapes) == len(names) > 1 and set.intersection(*shapes.values()):
        raise DataError(
            f"{source} has an object under each of the keys {listed(list(shapes)[:3])}, which could be rows "
            'or columns. Export it as an array of rows: [{"field": "value"}, ...].'
        )
    if len(arrays) > 1:
        raise DataError(
            f"{source} has several lists that could be the rows: {listed(map('.'.join, arrays))}. "
            "Export the one you mean as a file of its own."
        )
    return arrays[0] if arrays else ()


def wrapped_rows(stream: JsonStream, path: Path) -> Iterator[tuple[object, str]]:
    for key in stream.names():
        if key == path[0] and stream.peek() == ("{" if path[1:] else "["):
            yield from wrapped_rows(stream, path[1:]) if path[1:] else stream.elements()
        else:
            for _ in _walk_value(stream, (key,)):
                pass


def _walk(stream: JsonStream, path: Path) -> Iterator[tuple[Path, object, bool]]:
    """Each value with its keys, and whether it is an element of an array."""
    for key in stream.names():
        yield from _walk_value(stream, (*path, key))


def _walk_value(stream: JsonStream, path: Path) -> Iterator[tuple[Path, object, bool]]:
    if stream.peek() == "[":
        yield from ((path, element, True) for element, _ in stream.elements())
    elif stream.peek() == "{" and len(path) < _DEEPEST:
        yield from _walk(stream, path)
    else:
        yield path, stream.value()[0], False
