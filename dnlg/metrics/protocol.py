"""A scoring protocol: rows are grouped by key, each group is counted, and the sums give the scores."""

import json
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, Literal

from dnlg.metrics.items import Case, Item
from dnlg.metrics.metric import Metric
from dnlg.metrics.tokens import Style
from dnlg.records import Record

View = Literal["text", "forms", "lemmas"]  # what a protocol compares of a tree


class Protocol(ABC):
    """A way of scoring. Each is a frozen dataclass, so it pickles and its repr can go into a fingerprint.

    It counts BLEU and its check of the facts itself. The slower metrics are its `metrics`.
    """

    name: ClassVar[str]
    one_per_key: ClassVar[bool] = False  # a key counts once, however many rows it has
    scores_records: ClassVar[bool] = True
    tree_view: ClassVar[View | None] = None  # None if it cannot score against a treebank
    metrics: ClassVar[tuple[Metric, ...]] = ()
    meteor_style: ClassVar[Style] = "spaces"
    subsets: ClassVar[tuple[str, ...]] = ()  # parts of the corpus that are also scored on their own

    @property
    @abstractmethod
    def signature(self) -> str:
        """The settings that two scores must share to be comparable."""

    def key(self, record: Record) -> str:
        """Rows with the same key may share their references. By default the key is the exact record."""
        facts = [(fact.field, fact.value, fact.group, fact.kind, fact.subject) for fact in record.facts]
        return json.dumps([record.act, facts], ensure_ascii=False)

    @abstractmethod
    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        """Which of the items of one key are scored, and against what."""

    @abstractmethod
    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        """The counts of each of the case's rows."""

    @abstractmethod
    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        """The scores, from counts summed over keys."""

    def split(self, counts: Mapping[str, int]) -> Iterator[tuple[str, Counter[str]]]:
        """The counts of the whole and of each subset that has rows, with the suffix of its scores' names."""
        yield "", Counter(counts)
        for subset in self.subsets:
            prefix = f"{subset}/"
            if counts.get(f"{prefix}rows"):
                own = {name.removeprefix(prefix): n for name, n in counts.items() if name.startswith(prefix)}
                yield f"_{subset}", Counter(own)


def group_by_key(protocol: Protocol, items: Iterable[Item]) -> list[list[Item]]:
    groups: defaultdict[str, list[Item]] = defaultdict(list)
    for item in sorted(items, key=lambda item: item.position):
        groups[protocol.key(item.record)].append(item)
    return list(groups.values())


def count_row(texts: int, references: int) -> Counter[str]:
    """The counts that every protocol keeps of a scored row."""
    return Counter(
        rows=1, texts=texts, rows_without_text=int(not texts), rows_without_reference=int(not references)
    )


def row_scores(counts: Counter[str]) -> dict[str, float | int]:
    return {
        "rows": counts["rows"],
        "rows_without_text": counts["rows_without_text"],
        "rows_without_reference": counts["rows_without_reference"],
        "texts_per_row": counts["texts"] / max(counts["rows"], 1),
    }


def percent(part: int, whole: int) -> float:
    """Errors against no facts at all are rated as if there were one, so that they never read as 0%."""
    return 100 * part / max(whole, 1)
