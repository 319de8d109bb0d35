"""A metric that any protocol can carry: integer counts for each text, and a score from their sums."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dnlg.metrics.tokens import Ngram, Style

# Fractions are counted in these units, since only integers sum to the same total in any order.
UNIT = 1 << 24

Frequencies = Callable[[Sequence[Ngram]], Sequence[int]]  # looks n-grams up in the sum of a metric's tallies


@dataclass(frozen=True)
class Metric(ABC):
    style: Style
    most_rows: int | None = None  # of a larger corpus, it scores a sample of about this many

    name: ClassVar[str]
    weighted: ClassVar[bool] = False  # it needs a prior pass over the references

    @property
    def signature(self) -> str:
        return f"{self.name}:{self.style}" + (f",sample-{self.most_rows}" if self.most_rows else "")

    def tally(self, references: Sequence[str]) -> Counter[Ngram]:
        """What one scored row adds in the prior pass. A total of one may be looked up as zero."""
        return Counter()

    @abstractmethod
    def count(
        self, texts: Sequence[str], references: Sequence[str], frequencies: Frequencies
    ) -> Iterator[Mapping[str, int]]:
        """The counts of each text against the same references, of which there is at least one."""

    @abstractmethod
    def scores(self, counts: Counter[str]) -> dict[str, float | int]:
        """The scores, from counts summed over rows."""


def fixed(value: float) -> int:
    return round(value * UNIT)


def look_up_in(table: Mapping[Ngram, int]) -> Frequencies:
    return lambda ngrams: [table.get(ngram, 0) for ngram in ngrams]
