"""Splits a long record into passages of the facts that the corpus says together.

A wide, patchy table has a new shape in nearly every row, but its rows share most of their passages.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from functools import cached_property
from itertools import combinations, groupby, product
from math import log2
from operator import itemgetter
from typing import TypeVar

from dnlg.data_to_text.grammar.clauses import MOST_TRIPLES
from dnlg.data_to_text.mr.graph import Triple

PLACES, PAIRS = "places", "pairs"
TOGETHER = 0.3  # two fields are of one topic if they share a sentence in this share of their texts
MOST_TOGETHER, MOST_MERGED = 6, 3  # facts in a topic, and in lone facts' passage
SHAPE_BITS = 11  # the entropy of a corpus's shapes, past which most rows of a large table are of rare ones
STEPS = 20  # in which a place in a text is counted
NEAR = 2  # steps

T = TypeVar("T")


def topic_events(sentences: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    """From the fields that each sentence of a text says."""
    said = {field: number for number, fields in enumerate(sentences) for field in fields}
    for place, field in enumerate(said if len(said) > 1 else ()):
        yield PLACES, f"{round(STEPS * (place + 0.5) / len(said))}\t{field}"
    for one, other in combinations(sorted(said), 2):
        yield PAIRS, f"{said[one] == said[other]:d}\t{one}\t{other}"


def is_patchy(given: Iterable[int], texts: int) -> bool:
    """Whether rows are long, and come in more shapes than any corpus would show.

    `given` has, for each field that is usually said, the number of texts whose row has it.
    """
    shares = [min(count / texts, 1.0) for count in given if texts]
    bits = -sum(share * log2(share) for each in shares for share in (each, 1 - each) if share)
    return sum(shares) > MOST_TRIPLES and bits > SHAPE_BITS


class Topics:
    """In a patchy corpus a passage is always one topic, so that a new shape needs no search of its own."""

    def __init__(self, places: Mapping[str, int], pairs: Mapping[str, int], is_patchy: bool) -> None:
        self.is_patchy, self.most = is_patchy, MOST_MERGED if is_patchy else MOST_TRIPLES  # facts, unsplit
        sums, counts = Counter[str](), Counter[str]()
        for key, count in places.items():
            place, _, field = key.partition("\t")
            sums[field] += int(place) * count
            counts[field] += count
        self._places, self._pairs = {field: sums[field] / counts[field] for field in counts}, pairs

    def place(self, field: str) -> float:
        """Where texts say it. Fields that the corpus never placed come last."""
        return self._places.get(field, STEPS)

    def runs(self, order: Sequence[Triple]) -> list[list[Triple]]:
        """`order` has each subject's triples together."""
        if len(order) <= self.most:
            return [list(order)]
        runs: list[list[Triple]] = []
        for _, triples in groupby(order, itemgetter(0)):
            for topic in self._topics(list(triples)):
                if runs and not self.is_patchy and _may_merge(runs[-1], topic):
                    runs[-1] += topic
                else:
                    runs.append(topic)
        return runs

    def _topics(self, triples: list[Triple]) -> Iterator[list[Triple]]:
        """In the corpus's order. Fields that it never placed go together."""
        for topic in self.grouped(triples, itemgetter(1)):
            yield from (topic[at : at + MOST_TOGETHER] for at in range(0, len(topic), MOST_TOGETHER))

    def grouped(self, facts: Iterable[T], field_of: Callable[[T], str]) -> list[list[T]]:
        topics: dict[str, list[T]] = defaultdict(list)
        for fact in sorted(facts, key=lambda fact: self.place(field_of(fact))):
            topics[self._heads.get(field_of(fact), "")].append(fact)
        return list(topics.values())

    @cached_property
    def _heads(self) -> dict[str, str]:
        """For each field, one that names its topic: average-link clustering, the closest fields first."""
        topics = {field: [field] for field in self._places}
        pairs = (tuple(key.split("\t")[1:]) for key in self._pairs if key[0] == "1")
        for one, other in sorted(pairs, key=lambda pair: (-self._share(*pair), pair)):
            first, second = topics[one], topics[other]
            if first is not second and len(first) + len(second) <= MOST_TOGETHER:
                shares = [self._share(*pair) for pair in product(first, second)]
                if sum(shares) >= TOGETHER * len(shares):
                    topics |= dict.fromkeys(first + second, first + second)
        for field in sorted(topics, key=lambda field: (self.place(field), field)) if self.is_patchy else ():
            hosts = (other for other in topics if other != field and _may_merge(topics[field], topics[other]))
            near = (
                [other for other in hosts if self._are_neighbours(field, other)]
                if len(topics[field]) == 1
                else []
            )
            if host := max(near, key=lambda other: (self._share(field, other), other), default=None):
                merged = [*topics[host], field]
                topics |= dict.fromkeys(merged, merged)
        return {field: topic[0] for field, topic in topics.items()}

    def _are_neighbours(self, *fields: str) -> bool:
        one, other = map(self.place, fields)
        return abs(one - other) <= NEAR and self._share(*fields) > 0

    def _share(self, *fields: str) -> float:
        together, apart = (self._pairs.get("\t".join((same, *sorted(fields))), 0) for same in "10")
        return together / (together + apart + 3)


def _may_merge(one: Sized, other: Sized) -> bool:
    return min(len(one), len(other)) == 1 and len(one) + len(other) <= MOST_MERGED
