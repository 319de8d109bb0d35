"""Keeps the values of ignored columns out of the copy that is made of a frame or a database's table."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from dnlg.formats import ReadOptions
from dnlg.formats.reading import _SAMPLE_ROWS
from dnlg.formats.records.columns import TEXT_COLUMNS, fold
from dnlg.formats.records.variants import _TITLES

_FILLED = "filled"
_HANDLES, _WOOCOMMERCE = {"handle", "urlhandle"}, {"type", "parent", "regularprice"}
_OPTION = re.compile(r"option\dvalue")  # its values are gathered into a fact, as a stand-in would be


@dataclass(frozen=True)
class Uses:
    """What a job does with a table's columns, by their folded names."""

    ignored: frozenset[str]
    used: frozenset[str]  # as the id or the text, or kept
    text: str
    seeks_text: bool  # by its usual names, if the table has no `text`

    @property
    def hidden(self) -> frozenset[str]:
        return self.ignored - self.used


def uses_of(options: ReadOptions, model: Mapping[str, Any], output: Mapping[str, Any]) -> Uses:
    """`model` is the `columns` of the one at hand, and `output` the manifest of one that is to be scored."""

    def folded(*names: str | None) -> frozenset[str]:
        return frozenset(fold(name) for name in names if name)

    ignored = folded(*options.ignore)
    id = folded(options.id_column) or folded(model.get("id")) - ignored
    id |= folded(*(entry.get("id_column") for entry in output.get("inputs", ())))
    text = options.text_column or model.get("text") or output.get("model", {}).get("text_column") or ""
    ignored |= folded(*model.get("ignore", ()))
    ignored |= folded(*output.get("settings", {}).get("ignore", ())) - {*TEXT_COLUMNS}
    seeks_text = options.texts or options.only_missing or not text
    return Uses(ignored, id | folded(text, *options.keep), fold(text), seeks_text)


class Hider:
    """Empties the hidden columns, which stay since a model remembers to ignore only those that it met.

    A shop's variants are tied to their product by some. Those get stand-ins, which show only which cells are
    filled and which keys are equal.
    """

    def __init__(self, names: Sequence[str], hidden: Collection[str]) -> None:
        folded = set(map(fold, names))
        self._hidden = folded.intersection(hidden)
        self._is_woocommerce = folded >= _WOOCOMMERCE
        self._keys = folded & (_HANDLES | ({"sku", "id"} if self._is_woocommerce else set()))
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._seen = Counter[str]()
        is_shop = self._is_woocommerce or folded & _HANDLES
        self.read = {n for n in self._hidden if n in _TITLES or (is_shop and not _OPTION.fullmatch(n))}
        # Elsewhere these are keys only if their first values repeat.
        self._likely = set() if self._is_woocommerce else {"id", *map(fold, names[:1])} - self._keys
        self.read |= self._likely & self._hidden
        if self._is_woocommerce and self._hidden & {"sku", "id"}:
            self.read.add("parent")  # which repeats them
        self.changed = self._hidden | self.read

    def hide(self, rows: pa.Table) -> pa.Table:
        cells = {fold(name): rows[name] for name in rows.column_names}
        kinds = _written(cells["type"]) if self._is_woocommerce and self.read else [""] * len(rows)

        def column(name: str) -> Any:
            if name not in self.read:
                return pa.nulls(len(rows), pa.string()) if name in self._hidden else cells[name]
            pairs = zip(_written(cells[name]), kinds, strict=True)
            return pa.array([self._stand_in(name, *pair) if pair[0] else None for pair in pairs], pa.string())

        return pa.table(list(map(column, cells)), names=rows.column_names)

    def _stand_in(self, name: str, value: str, kind: str) -> str | None:
        if name in self._likely:
            if self._seen[name] == len(self._numbers[name]) == _SAMPLE_ROWS:
                return _FILLED if name in _TITLES else None  # and memory does not grow with the table
            self._seen[name] += 1
        if name in self._keys or name in self._likely:
            return f"key-{self._numbers[name].setdefault(value, len(self._numbers[name]))}"
        if self._is_woocommerce and name == "type":
            return next((word for word in ("variation", "variable") if word in value), _FILLED)
        if name == "parent" and "variation" in kind:  # it is spelled as the column that it points to
            column, prefix = ("id", "id:") if value.startswith("id:") else ("sku", "")
            if column not in self._hidden:
                return value
            return f"{prefix}{self._stand_in(column, value.removeprefix(prefix), kind)}"
        return _FILLED if name in self._hidden else value


def _written(cells: pa.ChunkedArray) -> list[str]:
    return ["" if cell is None or cell != cell else str(cell).strip() for cell in cells.to_pylist()]
