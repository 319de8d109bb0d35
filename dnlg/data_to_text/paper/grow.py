"""Producing dependency trees (section 3.3): algorithm 1, with a beam."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nsmallest
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from dnlg.data_to_text.paper.features import FURTHER, LATER, ROOT, UNLABELLED_ROOT, Feature, Site
from dnlg.data_to_text.paper.lookahead import Lookahead

# Line 19 wants both a likely feature and many labels, so a tree pays for each label that it leaves unsaid:
UNSAID_COST = 10.0  # about what a further sentence costs
INSISTENT_COST = 200.0  # for a label that no further sentence could say
TRIES = 3  # at growing a tree, before a plan is given up
MAX_FEATURES = 100  # weighed at a site on the first try, so that time does not grow with the corpus
MAX_NODES = 120  # features can nest for ever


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


_NOTHING = Grown((), 0.0, frozenset())


class Grower:
    """Grows trees from a corpus's dependency features."""

    def __init__(self, features: Mapping[Site, Sequence[Feature]]) -> None:
        self._features = features
        self._lookahead = Lookahead(features)

    def grow(self, plan: Sequence[str], beam: int) -> list[Grown]:
        """Up to `beam` texts, those that say the most labels and then the likeliest first."""
        if not plan:
            return self._search(UNLABELLED_ROOT, plan, beam)
        plan = [label for label in plan if ROOT in self._lookahead.detours(label)]
        texts: list[Grown] = []
        insist: frozenset[str] = frozenset()
        # A label may be known only beside another that the first try used up, or in another order.
        for _ in range(TRIES if plan else 0):
            texts += self._complete(self._search(ROOT, plan, beam, insist), plan, beam)
            missing = frozenset(plan) - max((text.labels for text in texts), key=len)
            if missing <= insist:
                break
            insist |= missing
        distinct = dict.fromkeys(text for text in texts if text.labels)
        return sorted(distinct, key=lambda text: (-len(text.labels), -text.score))[:beam]

    def _complete(self, texts: Sequence[Grown], plan: Sequence[str], beam: int) -> list[Grown]:
        """Each text followed by further sentences, for as long as those say something new."""

        @cache
        def further(said: frozenset[str]) -> Grown:
            left = [label for label in plan if label not in said]
            found = self._search(FURTHER, left, beam) if left else []
            for label in left:
                found = found or alone(label)
            return found[0] if found else _NOTHING

        @cache
        def alone(label: str) -> list[Grown]:
            return self._search(FURTHER, [label], beam, frozenset([label]))

        completed = []
        for text in texts or [_NOTHING]:
            while (more := further(text.labels)).labels:
                text = Grown(
                    text.sentences + more.sentences, text.score + more.score, text.labels | more.labels
                )
            completed.append(text)
        return completed

    def _search(
        self, root: Site, plan: Sequence[str], beam: int, insist: frozenset[str] = frozenset()
    ) -> list[Grown]:
        if root not in self._features:
            return []
        return _Search(self._features, self._lookahead, root, plan, beam, insist).run()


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
    cost: float
    said: int
    open: _Open | None


class _Search:
    """Algorithm 1 for one plan, depth first. Insisting on a label gives up the plan's order.

    Every sort is stable and starts from the features' order, so ties are settled by content.
    """

    def __init__(
        self,
        features: Mapping[Site, Sequence[Feature]],
        lookahead: Lookahead,
        root: Site,
        plan: Sequence[str],
        beam: int,
        insist: frozenset[str],
    ) -> None:
        self._features = features
        self._closing = lookahead.closing
        self._root = root
        self._plan = plan
        self._strict = not insist
        # Line 6: the first label belongs to the first sentence.
        self._opens_with_first = root == ROOT and self._strict
        self._beam = beam
        self._position = {label: i for i, label in enumerate(plan)}
        self._label_detours = [lookahead.detours(label) for label in plan]
        self._unsaid = tuple(INSISTENT_COST if label in insist else UNSAID_COST for label in plan)
        self._site_detours: dict[Site, tuple[float, ...]] = {}
        self._fitting: dict[Site, list[_Candidate]] = {}
        self._chosen: dict[tuple[Site, int], list[_Candidate]] = {}

    def run(self) -> list[Grown]:
        partials = [_Partial((), 0.0, 0, self._push(self._root, None))]
        finished: list[tuple[float, _Partial]] = []
        for _ in range(MAX_NODES):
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
                sum(feature.log_probability for feature in partial.features),
                frozenset(label for feature in partial.features for label in feature.labels),
            )
            for _, partial in finished
        ]

    def _steps(self, partial: _Partial) -> Iterator[tuple[float, _Partial, _Candidate]]:
        """Each way to visit the next site, with the estimated cost of the finished tree."""
        assert partial.open
        site, rest = partial.open.site, partial.open.rest
        so_far = (rest.closing if rest else 0.0) + partial.cost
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
            if site.relation == LATER and self._opens_with_first and not said & 1:
                free = []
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
                if positions and not self._allows(positions):
                    continue
                detours = [*map(min, self._unsaid, self._unsaid, *map(self._detours, feature.children))]
                for i in positions:
                    detours[i] = 0.0
                cost = sum([self._closing[child] for child in feature.children]) + feature.cost
                labels = sum(1 << i for i in positions)
                self._fitting[site].append(_Candidate(feature, labels, cost, tuple(detours)))
                if self._strict and len(self._fitting[site]) == max(MAX_FEATURES, self._beam):
                    break
        return self._fitting[site]

    def _allows(self, positions: list[int]) -> bool:
        return all(a < b for a, b in pairwise([-1, *(positions if self._strict else sorted(positions))]))

    def _detours(self, site: Site) -> tuple[float, ...]:
        if site not in self._site_detours:
            costs = [detours.get(site, INSISTENT_COST) for detours in self._label_detours]
            if site.relation == LATER and self._opens_with_first:
                costs[0] = INSISTENT_COST
            self._site_detours[site] = tuple(costs)
        return self._site_detours[site]

    def _attach(self, partial: _Partial, candidate: _Candidate) -> _Partial:
        assert partial.open
        feature, stack = candidate.feature, partial.open.rest
        for child in reversed(feature.children):
            stack = self._push(child, stack)
        score = partial.cost + feature.cost
        return _Partial((*partial.features, feature), score, partial.said | candidate.labels, stack)

    def _push(self, site: Site, rest: _Open | None) -> _Open:
        closing, detours = (rest.closing, rest.detours) if rest else (0.0, self._unsaid)
        return _Open(site, rest, closing + self._closing[site], tuple(map(min, detours, self._detours(site))))


def _tree(features: Iterator[Feature]) -> Tree:
    feature = next(features)
    return Tree(feature, tuple([_tree(features) for _ in feature.children]))
