"""Producing dependency trees (section 3.3): algorithm 1, with a beam."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from dnlg.data_to_text.paper.features import FURTHER, LATER, ROOT, Feature, Site
from dnlg.data_to_text.paper.lookahead import Lookahead

# Line 19 wants both a likely feature and many labels. An unsaid label costs more than any sound way to say it.
UNSAID_COST = 10.0
# Features can nest for ever, so a tree may have this many nodes for each label, and as many again times four.
NODES_PER_LABEL = 15


class Tree(NamedTuple):
    """A node without its word, and everything below it."""

    feature: Feature
    children: tuple["Tree", ...]


@dataclass(frozen=True)
class Grown:
    """The trees of a text's sentences."""

    sentences: tuple[Tree, ...]
    score: float  # equation 6
    labels: frozenset[str]


class Grower:
    """Grows trees from a corpus's dependency features."""

    def __init__(self, features: Mapping[Site, Sequence[Feature]]) -> None:
        self._features = features
        self._lookahead = Lookahead(features)

    def grow(self, plan: Sequence[str], beam: int) -> list[Grown]:
        """Up to `beam` texts, those that say the most labels and then the likeliest first."""
        rests: dict[frozenset[str], Grown] = {}
        texts = []
        for text in self._search(ROOT, plan, beam):
            if text.labels not in rests:
                rests[text.labels] = self._further(
                    [label for label in plan if label not in text.labels], beam
                )
            texts.append(_joined(text, rests[text.labels]))
        return sorted(texts, key=lambda text: (-len(text.labels), -text.score))

    def _further(self, plan: Sequence[str], beam: int) -> Grown:
        """One sentence after another, for as long as they say something new."""
        text = Grown((), 0.0, frozenset())
        while found := self._search(FURTHER, [label for label in plan if label not in text.labels], beam):
            text = _joined(text, found[0])
        return text

    def _search(self, root: Site, plan: Sequence[str], beam: int) -> list[Grown]:
        sayable = [label for label in plan if root in self._lookahead.detours(label)]
        if not sayable and (plan or root == FURTHER):
            return []
        return _Search(self._features, self._lookahead, sayable, beam).run(root)


class _Open(NamedTuple):
    """A stack of unvisited sites, leftmost on top, with the lookahead for all of them."""

    site: Site
    rest: "_Open | None"
    closing: float
    detours: tuple[float, ...]  # for each label of the plan, the least over the sites


class _Candidate(NamedTuple):
    """A feature that fits the plan, with the lookahead for its children."""

    feature: Feature
    labels: int  # a bit for each position in the plan
    cost: float  # its own, and that of closing its children
    detours: tuple[float, ...]


class _Partial(NamedTuple):
    """A tree being grown."""

    features: tuple[Feature, ...]  # in the order of visiting
    score: float
    said: int
    open: _Open | None


class _Search:
    """Algorithm 1 for one plan. Every sort is stable and starts from the features' order, which settles ties."""

    def __init__(
        self, features: Mapping[Site, Sequence[Feature]], lookahead: Lookahead, plan: Sequence[str], beam: int
    ) -> None:
        self._features = features
        self._closing = lookahead.closing
        self._plan = plan
        self._beam = beam
        self._position = {label: i for i, label in enumerate(plan)}
        self._label_detours = [lookahead.detours(label) for label in plan]
        self._unsaid = (UNSAID_COST,) * len(plan)
        self._site_detours: dict[Site, tuple[float, ...]] = {}
        self._fitting: dict[Site, list[_Candidate]] = {}
        self._chosen: dict[tuple[Site, int], list[_Candidate]] = {}

    def run(self, root: Site) -> list[Grown]:
        if root not in self._features:
            return []
        partials = [_Partial((), 0.0, 0, self._push(root, None))]
        finished: list[tuple[float, _Partial]] = []
        for _ in range(NODES_PER_LABEL * (len(self._plan) + 4)):
            steps = [step for partial in partials for step in self._steps(partial)]
            partials = []
            for cost, partial, candidate in nsmallest(self._beam, steps, key=itemgetter(0)):
                if len(finished) == self._beam and cost >= finished[-1][0]:
                    break
                grown = self._attach(partial, candidate)
                if grown.open:
                    partials.append(grown)
                elif grown.said or not self._plan:
                    finished = sorted([*finished, (cost, grown)], key=itemgetter(0))[: self._beam]
            if not partials:
                break
        return [
            Grown(
                _tree(iter(partial.features)).children,
                partial.score,
                frozenset(label for feature in partial.features for label in feature.labels),
            )
            for _, partial in finished
        ]

    def _steps(self, partial: _Partial) -> Iterator[tuple[float, _Partial, _Candidate]]:
        """Each way to visit the next site, with the estimated cost of the finished tree."""
        assert partial.open
        site, rest = partial.open.site, partial.open.rest
        so_far = (rest.closing if rest else 0.0) - partial.score
        elsewhere = rest.detours if rest else self._unsaid
        elsewhere = tuple(cost for i, cost in enumerate(elsewhere) if not partial.said >> i & 1)
        for candidate in self._candidates(site, partial.said):
            detours = sum(map(min, elsewhere, candidate.detours))
            yield so_far + candidate.cost + detours, partial, candidate

    def _candidates(self, site: Site, said: int) -> list[_Candidate]:
        """The B likeliest features with no label said before, and the B that promise most for the rest."""
        if (site, said) not in self._chosen:
            left = [i for i in range(len(self._plan)) if not said >> i & 1]
            free = [candidate for candidate in self._fit(site) if not candidate.labels & said]
            if site.relation == LATER and self._plan and not said & 1:
                free = []  # line 6: the first label belongs to the first sentence
            promising = nsmallest(
                self._beam, free[self._beam :], key=lambda c: c.cost + sum([c.detours[i] for i in left])
            )
            self._chosen[site, said] = [
                _Candidate(c.feature, c.labels, c.cost, tuple([c.detours[i] for i in left]))
                for c in free[: self._beam] + promising
            ]
        return self._chosen[site, said]

    def _fit(self, site: Site) -> list[_Candidate]:
        """Lines 7 and 16: the site's features whose labels are in the plan, and in its order."""
        if site not in self._fitting:
            self._fitting[site] = []
            for feature in self._features[site]:
                positions = [self._position.get(label, -1) for label in feature.labels]
                if positions and not all(a < b for a, b in pairwise([-1, *positions])):
                    continue
                detours = [*map(min, self._unsaid, self._unsaid, *map(self._detours, feature.children))]
                for i in positions:
                    detours[i] = _SAID
                cost = sum([self._closing[child] for child in feature.children]) - feature.log_probability
                labels = sum(1 << i for i in positions)
                self._fitting[site].append(_Candidate(feature, labels, cost, tuple(detours)))
        return self._fitting[site]

    def _detours(self, site: Site) -> tuple[float, ...]:
        if site not in self._site_detours:
            costs = [R + min(d[site], A * d[site]) if site in d else UNSAID_COST for d in self._label_detours]
            if costs and site.relation == LATER:
                costs[0] = UNSAID_COST
            self._site_detours[site] = tuple(costs)
        return self._site_detours[site]

    def _attach(self, partial: _Partial, candidate: _Candidate) -> _Partial:
        assert partial.open
        feature, stack = candidate.feature, partial.open.rest
        for child in reversed(feature.children):
            stack = self._push(child, stack)
        score = partial.score + feature.log_probability
        return _Partial((*partial.features, feature), score, partial.said | candidate.labels, stack)

    def _push(self, site: Site, rest: _Open | None) -> _Open:
        closing, detours = (rest.closing, rest.detours) if rest else (0.0, self._unsaid)
        return _Open(site, rest, closing + self._closing[site], tuple(map(min, detours, self._detours(site))))


_SAID = 0.0
R = 5
A = 1


def _tree(features: Iterator[Feature]) -> Tree:
    feature = next(features)
    return Tree(feature, tuple([_tree(features) for _ in feature.children]))


def _joined(first: Grown, second: Grown) -> Grown:
    return Grown(first.sentences + second.sentences, first.score + second.score, first.labels | second.labels)
