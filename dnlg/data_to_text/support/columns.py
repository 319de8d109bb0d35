"""The training records as columns, against which a word's dependence on the values is tested."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import keys_of
from dnlg.languages.relations import NUMBER, QUANTITY, YEAR
from dnlg.ragged import Floats

FEW_VALUES = 12  # a column with more is no category
COVERED = 0.95  # but for rare values, which this share of the records do without
COMPARED = 12  # numeric columns that are compared with each other

Mask = NDArray[np.bool_]


class Columns:
    def __init__(self, corpus: Sequence[Parsed]) -> None:
        self.size = len(corpus)
        cells: dict[str, dict[int, str]] = defaultdict(dict)
        forms: dict[str, Counter[bool]] = defaultdict(Counter)
        for number, text in enumerate(corpus):
            for field, key in keys_of(text.labels).items():
                cells[field][number] = key
            for label in text.labels:
                forms[label.field][label.form in (NUMBER, YEAR, QUANTITY)] += 1
        records: dict[object, int] = {}
        self.records = np.array([records.setdefault(text.labels, len(records)) for text in corpus])
        self.present: dict[str, Mask] = {}
        self.categories: dict[str, dict[str, Mask]] = {}
        self.numbers: dict[str, Floats] = {}
        for field, keys in sorted(cells.items()):
            if len(keys) < 0.05 * self.size:  # too few to explain the wording of any other
                continue
            self.present[field] = self.mask(keys)
            usual = dict(Counter(sorted(keys.values())).most_common(FEW_VALUES))
            if forms[field][True] > forms[field][False]:
                self.numbers[field] = np.full(self.size, np.nan)
                self.numbers[field][list(keys)] = list(map(_size, keys.values()))
            elif sum(usual.values()) >= COVERED * len(keys) and len(usual) < len(keys) / 3:
                self.categories[field] = {
                    v: self.mask(n for n, key in keys.items() if key == v) for v in usual
                }
        for one, other in combinations(list(self.numbers)[:COMPARED], 2):
            self.numbers[f"{one} - {other}"] = np.sign(self.numbers[one] - self.numbers[other])

    def mask(self, texts: Iterable[int]) -> Mask:
        found = np.zeros(self.size, np.bool_)
        found[list(texts)] = True
        return found

    def distinct(self, texts: Mask) -> int:
        """The texts of one record are one witness."""
        return len(np.unique(self.records[texts]))


def _size(key: str) -> float:
    found = re.search(r"[-−]?\d[\d,]*(?:\.\d+)?", key)
    return float(found[0].replace(",", "").replace("−", "-")) if found else np.nan
