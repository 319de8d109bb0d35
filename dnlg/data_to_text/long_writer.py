"""Drafts for a long record, a sentence at a time.

A wide, patchy table has a new shape in nearly every row, but its rows share most of their sentences. So each
sentence is searched, ranked and read back once.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import islice, product

from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fragments.compose import Composer
from dnlg.data_to_text.fragments.outline import Fields, Outliner
from dnlg.data_to_text.fragments.sites import FIRST, LATER
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS, Ranker, as_vector
from dnlg.data_to_text.variety import VARIED

LONG = 10  # facts; a record with no more is searched whole
TRIES = 6  # topics for one sentence
SENTENCES_KEPT = 10_000
# The tuned weights suit whole texts, in which the means over words vary less.
WEIGHTS = as_vector(DEFAULT_WEIGHTS | {"tree": 0.6})

_Wordings = tuple[Draft, ...]  # best first


class LongWriter:
    def __init__(self, composer: Composer, ranker: Ranker) -> None:
        self._composer, self._ranker, self._subject = composer, ranker, composer.survey.subject
        self._wordings = lru_cache(SENTENCES_KEPT)(self._find_wordings)

    def drafts(self, shape: Shape, most: int, traced: bool) -> list[Draft]:
        """Best first. There are none for a shape that is better searched whole."""
        composer = self._composer
        if len(shape.labels) <= LONG or shape.act != composer.usual_act or composer.lacks_subject(shape):
            return []
        facts: dict[str, tuple[Label, ...]] = defaultdict(tuple)
        for label in shape.labels:
            facts[label.field] += (label,)
        if any(label.group for label in shape.labels) or self._outliner.is_familiar(frozenset(facts)):
            return []
        sentences = self._sentences(facts, traced)
        if not sentences:
            return []
        drafts: list[_Wordings] = [()]
        for wordings in sentences:
            longer = ((*start, each) for start, each in product(drafts, wordings[:most]))
            drafts = nlargest(most, longer, key=lambda parts: sum([part.score for part in parts]))
        return list(map(Draft.joined, drafts))

    @cached_property
    def _outliner(self) -> Outliner:
        return Outliner(self._composer.search.index, self._subject)

    def _sentences(self, facts: dict[str, tuple[Label, ...]], traced: bool) -> list[_Wordings]:
        """Each takes the likeliest topic that holds the earliest field still unsaid."""
        outliner, left, subject = self._outliner, frozenset(facts), {self._subject} & facts.keys()

        def said(site: str, topics: Iterable[Fields]) -> tuple[Fields, _Wordings]:
            for topic in islice(topics, TRIES):
                labels = tuple([label for field in sorted(topic) for label in facts[field]])
                if wordings := self._wordings(site, labels, traced):
                    return topic, wordings
            return frozenset(), ()

        order = sorted(left - subject, key=lambda field: (outliner.places.get(field, 1.0), field))
        for needed in subject.union(order[:1]), subject:
            topic, opening = said(FIRST, filter(needed.issubset, outliner.openings(left)))
            if opening:
                break
        else:
            return []
        sentences, left = [opening], left - topic
        plain: list[Label] = []
        for lead in order:
            if lead in left:
                topic, wordings = said(LATER, outliner.topics(lead, left | subject))
                if not wordings:
                    topic, wordings = said(LATER, [frozenset([lead])])
                if wordings:
                    sentences.append(wordings)
                elif all(label.name in self._composer.search.index.labels for label in facts[lead]):
                    return []  # a whole tree may yet have a place for it
                else:
                    plain += facts[lead]
                left -= topic | {lead}
        return sentences + [(self._composer.fallback.facts(plain),)] * bool(plain)

    def _find_wordings(self, site: str, labels: tuple[Label, ...], traced: bool) -> _Wordings:
        shape = Shape(self._composer.usual_act, labels)
        self._composer.search.tidy()
        found = self._composer.sentences(site, shape, self._composer.search.beam)
        ranked = self._ranker.ranked(shape, found, WEIGHTS)[:VARIED]
        return tuple(draft if traced else replace(draft, fragments=(), tree=()) for draft in ranked)
