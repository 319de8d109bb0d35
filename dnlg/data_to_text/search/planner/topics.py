"""Splits a long record into passages of the facts that the corpus says together.

A wide, patchy table has a new shape in nearly every row, but its rows share most of their passages.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, groupby, product
from operator import itemgetter

from dnlg.data_to_text.grammar.clauses import MOST_TRIPLES
from dnlg.data_to_text.mr.graph import Triple

PLACES, PAIRS = "places", "pairs"
TOGETHER = 0.3  # two fields are of one topic if they share a sentence in this share of their texts
MOST_TOGETHER, MOST_MERGED = 6, 3  # facts in a topic, and in lone facts' passage
STEPS = 20  # in which a place in a text is counted


def topic_events(sentences: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    """From the fields that each sentence of a text says."""
    said = {field: number for number, fields in enumerate(sentences) for field in fields}
    for place, field in enumerate(said if len(said) > 1 else ()):
        yield PLACES, f"{round(STEPS * (place + 0.5) / len(said))}\t{field}"
    for one, other in combinations(sorted(said), 2):
        yield PAIRS, f"{said[one] == said[other]:d}\t{one}\t{other}"


class Topics:
    def __init__(self, places: Mapping[str, int], pairs: Mapping[str, int]) -> None:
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
        if len(order) <= MOST_TRIPLES:
            return [list(order)]
        runs: list[list[Triple]] = []
        for _, triples in groupby(order, itemgetter(0)):
            for topic in self._topics(list(triples)):
                if runs and min(len(runs[-1]), len(topic)) == 1 and len(runs[-1]) + len(topic) <= MOST_MERGED:
                    runs[-1] += topic
                else:
                    runs.append(topic)
        return runs

    def _topics(self, triples: list[Triple]) -> Iterator[list[Triple]]:
        """In the corpus's order. Fields that it never placed go together."""
        topics: dict[str, list[Triple]] = defaultdict(list)
        for triple in sorted(triples, key=lambda triple: self.place(triple[1])):
            topics[self._heads.get(triple[1], "")].append(triple)
        for topic in topics.values():
            yield from (topic[at : at + MOST_TOGETHER] for at in range(0, len(topic), MOST_TOGETHER))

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
        return {field: topic[0] for field, topic in topics.items()}

    def _share(self, *fields: str) -> float:
        together, apart = (self._pairs.get("\t".join((same, *sorted(fields))), 0) for same in "10")
        return together / (together + apart + 3)
