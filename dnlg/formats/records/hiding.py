"""A table without its ignored columns' values, that still reads as the same records."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from dnlg.formats.reading import SAMPLE_ROWS
from dnlg.formats.records.columns import fold
from dnlg.formats.records.variants import HANDLES, OPTION, TITLES, WOOCOMMERCE_COLUMNS, as_compared

_FILLED = "filled"


class Hider:
    """Empties the hidden columns, which stay since a model remembers to ignore only those that it met.

    A shop's variants are tied to their product by some. Those get stand-ins, which show only which cells are
    filled and which keys are equal.
    """

    def __init__(self, names: Sequence[str], hidden: Collection[str]) -> None:
        folded = set(map(fold, names))
        self._hidden = folded.intersection(hidden)
        self._is_woocommerce = folded.issuperset(WOOCOMMERCE_COLUMNS)
        self._keys = folded & {*HANDLES, *(("sku", "id") if self._is_woocommerce else ())}
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._seen = Counter[str]()
        is_shop = self._is_woocommerce or folded.intersection(HANDLES)
        # An option's values are gathered into a fact, as a stand-in would be.
        self.read = {n for n in self._hidden if n in TITLES or (is_shop and not OPTION.fullmatch(n))}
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
            if self._seen[name] == len(self._numbers[name]) == SAMPLE_ROWS:
                return _FILLED if name in TITLES else None  # and memory does not grow with the table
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
    return list(map(as_compared, cells.to_pylist()))
