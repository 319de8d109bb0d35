"""What a corpus must show of a table, going by its rows alone, and some rows that show each such thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from dnlg.checking.covering import Gaps
from dnlg.formats.cells.numbers import is_numeral
from dnlg.records import Fact, Record, Row

CLOSED = 12  # a column with no more values than this may need wording for each

_MOST_GAPS, _ROWS_A_GAP = 5_000, 5  # which bound the memory
_PAIRED, _COMMON = 30, 0.02  # the commonest gaps are paired, and a pair counts from this share of the rows
_LIST = re.compile(r";|,(?!\d)")


class Census:
    def __init__(self) -> None:
        self.rows = 0
        self._counts: Counter[str] = Counter()
        self._values: dict[str, set[str]] = defaultdict(set)
        self._showing: dict[str, dict[Record, Row]] = defaultdict(dict)

    def add(self, row: Row) -> None:
        self.rows += 1
        for fact in row.record.facts:
            if (name := fact.name) in self._counts or len(self._counts) < _MOST_GAPS:
                self._counts[name] += 1
                if len(self._values[name]) <= CLOSED:
                    self._values[name].add(fact.value)
        for gap in self.gaps(row.record):
            has_room = gap in self._showing or len(self._showing) < _MOST_GAPS
            if has_room and len(self._showing[gap]) < _ROWS_A_GAP:
                self._showing[gap].setdefault(row.record, row)

    def showing(self) -> Iterator[Row]:
        """Rows for every gap, which a sample may miss."""
        return (row for rows in self._showing.values() for row in rows.values())

    def gaps(self, record: Record) -> Gaps:
        """Its fields, its values in closed ones, and the cells that change a sentence's form."""
        gaps: dict[str, None] = {}
        for fact in record.facts:
            name, value = fact.name, fact.value
            if name in gaps or _LIST.search(value):
                gaps[f"{name} as a list"] = None
            gaps[name] = None
            if value in ("0", "1") or self._is_closed(name, fact):
                gaps[f"{name}={value}"] = None
        if record.selective:
            lacking = (name for name, n in self._counts.items() if name not in gaps and 2 * n > self.rows)
            gaps |= dict.fromkeys(f"{name} missing" for name in lacking)
        return (f"{record.act}()", *(f"{record.act}({gap})" for gap in gaps)) if record.act else tuple(gaps)

    def values(self, record: Record) -> list[str]:
        """An open value has no field here, since two fields with one value are hard to tell apart."""
        return [f"{f.name}={f.value}" if self._is_closed(f.name, f) else f.value for f in record.facts]

    def _is_closed(self, name: str, fact: Fact) -> bool:
        """Numbers and a graph's nodes are copied, however few."""
        is_small = 0 < len(self._values.get(name, ())) <= CLOSED
        return is_small and not fact.subject and not is_numeral(fact.value)


def common_pairs(gaps: Sequence[Gaps]) -> dict[tuple[str, str], str]:
    """Each with its name. What every row has makes no pair."""
    counts = Counter(chain(*gaps))
    paired = set([gap for gap, count in counts.most_common() if count < len(gaps)][:_PAIRED])
    pairs = Counter(pair for own in gaps for pair in combinations(sorted(paired.intersection(own)), 2))
    return {pair: " + ".join(pair) for pair, count in pairs.items() if count >= _COMMON * len(gaps)}
