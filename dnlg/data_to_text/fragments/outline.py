"""Which fields share a sentence in the corpus, and how early in a text each comes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import log

import numpy as np

from dnlg.data_to_text.fragments.choices import PER_MISSING
from dnlg.data_to_text.fragments.index import Index
from dnlg.data_to_text.fragments.sites import FIRST, LATER, TEXT
from dnlg.data_to_text.tokens import field_of

Fields = frozenset[str]

FAMILIAR = 3  # training texts with just these fields
MOST_DROPPED = 2  # fields that a sentence may do without
MOST_TOPICS = 5_000
PER_SENTENCE = 5.0  # favours short sentences, which are surer and which more rows share
PER_ECHO = 0.05  # naming the subject again reads worse than a pronoun


class Outliner:
    def __init__(self, index: Index, subject: str) -> None:
        fields = [field_of(label) for label in index.names.labels]
        self._familiar = {each for each, count in _said_at(index, TEXT, fields).items() if count >= FAMILIAR}
        self.places = _places(index, fields)
        self._openings = _best_first(_said_at(index, FIRST, fields), "")
        self._later: dict[str, list[Fields]] = defaultdict(list)
        for topic in _best_first(_said_at(index, LATER, fields), subject):
            for field in topic:
                self._later[field].append(topic)

    def is_familiar(self, fields: Fields) -> bool:
        return fields in self._familiar

    def openings(self, fields: Fields) -> Iterator[Fields]:
        """What the first sentence might say of these, best first."""
        return filter(fields.issuperset, self._openings)

    def topics(self, lead: str, fields: Fields) -> Iterator[Fields]:
        """What a later sentence about `lead` might say of these, best first."""
        return filter(fields.issuperset, self._later.get(lead, ()))


def _said_at(index: Index, site: str, fields: list[str]) -> Counter[Fields]:
    rows, said = index.rows_at(site), Counter[Fields]()
    masks, which = np.unique(index.fragments.under[rows], axis=0, return_inverse=True)
    counts = np.bincount(which.ravel(), index.fragments.counts[rows])
    for mask, count in zip(masks, counts.tolist(), strict=True):
        roles = np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little"))
        said[frozenset(fields[role] for role in roles.tolist())] += int(count)
    return +said


def _best_first(said: Counter[Fields], repeated: str) -> list[Fields]:
    """The topics and their larger parts, by how likely they are for each field that they get said."""
    weights: dict[Fields, float] = defaultdict(float)
    for topic, count in said.most_common(MOST_TOPICS):
        for part in _parts(topic):
            weights[part] += count * PER_MISSING ** (len(topic) - len(part)) * PER_ECHO ** (repeated in part)
    total = sum(weights.values()) / PER_SENTENCE
    costs = {t: -log(w / total) / size for t, w in weights.items() if (size := len(t - {repeated}))}
    return sorted(costs, key=lambda topic: (costs[topic], sorted(topic)))


def _parts(topic: Fields) -> Iterable[Fields]:
    dropped = (each for size in range(MOST_DROPPED + 1) for each in combinations(sorted(topic), size))
    return {*map(topic.difference, dropped), *(frozenset([field]) for field in topic)}


def _places(index: Index, fields: list[str]) -> dict[str, float]:
    """For each field, the mean place of its sentence: near 0 if first, and near 1 if last."""
    fragments, rows = index.fragments, index.rows_at(TEXT)
    firsts = fragments.first_gaps[rows.start : rows.stop + 1]
    sizes, gaps = np.diff(firsts), np.arange(firsts[0], firsts[-1])
    places = (gaps - firsts[:-1].repeat(sizes) + 0.5) / sizes.repeat(sizes)
    starts, roles = fragments.gap_roles
    held = np.diff(starts)[gaps]
    names, numbers = np.unique(fields, return_inverse=True)
    which = numbers[roles[starts[firsts[0]] : starts[firsts[-1]]]]
    weights = fragments.counts[rows].repeat(sizes).repeat(held)
    totals, counts = np.bincount(which, weights * places.repeat(held)), np.bincount(which, weights)
    return {str(names[n]): float(totals[n] / counts[n]) for n in np.flatnonzero(counts)}
