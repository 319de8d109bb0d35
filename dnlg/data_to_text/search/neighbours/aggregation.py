"""Which records the corpus lets share a sentence, so that no value lands in a sentence about another."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from dnlg.data_to_text.mr.cells import LOOSE, Cell, is_end, is_of, record_of, split_slot, topic_of
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of

PROSE = 0.1  # the least share of texts with several sentences, for sentences to divide a table among them
MIXED = 0.1  # fewer of a type's sentences than this hold two of its records only where equal values misled


class AggregationConstraints:
    def __init__(self, sentences: Sequence[Tokens], texts: Sequence[Sequence[int]]) -> None:
        self.is_prose = sum(len(text) > 1 for text in texts) >= PROSE * len(texts)
        self._quoted: Counter[frozenset[str]] = Counter()
        for number, count in Counter(number for text in texts for number in text).items():
            labels = (split_slot(label_of(token))[0] for token in sentences[number] if is_slot(token))
            self._quoted[frozenset(labels) - {LOOSE}] += count
        self._meet, self._mixes = cache(self._meet_in_corpus), cache(self._mixes_in_corpus)

    def allows(self, labels: Collection[str], table: Mapping[str, Cell]) -> bool:
        """Whether one sentence may quote these cells. Where a text is one sentence, it must take any."""
        if not self.is_prose:
            return True
        records: dict[str, set[int]] = {}
        for cell in map(table.__getitem__, labels):
            if not cell.part:  # the end of a range may be any record's
                records.setdefault(cell.kind, set()).add(cell.group)
        return all(
            (len(groups) == 1 or self._mixes(kind))
            and (len(records) == 1 or any(self._meet(kind, other) for other in records if other != kind))
            for kind, groups in records.items()
        )

    def _meet_in_corpus(self, kind: str, other: str) -> bool:
        return any(_records(labels, kind) and _records(labels, other) for labels in self._quoted)

    def _mixes_in_corpus(self, kind: str) -> bool:
        sizes: Counter[int] = Counter()
        for labels, count in self._quoted.items():
            sizes[min(2, len(_records(labels, kind)))] += count
        return sizes[2] > MIXED * (sizes[1] + sizes[2])


def _records(labels: Iterable[str], kind: str) -> set[str]:
    return {record_of(label) for label in labels if is_of(label, kind) and not is_end(topic_of(label))}
