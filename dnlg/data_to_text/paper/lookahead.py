"""Estimates of what the open sites of a partial tree will cost, by which the beam compares unfinished trees.

Without them the beam fills with trees that close early and leave labels unsaid: a feature shows only the
labels just below it, and most lie deeper.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush

from dnlg.data_to_text.paper.features import Feature, Site

# Charged for each label that a subtree relies on, since the plan may not have it to spare.
LABEL_COST = 5.0


class Lookahead:
    """The cheapest subtrees under each site: of any kind, and holding a given label."""

    def __init__(self, features: Mapping[Site, Sequence[Feature]]) -> None:
        self._parents: defaultdict[Site, list[Feature]] = defaultdict(list)
        self._holding: defaultdict[str, list[Feature]] = defaultdict(list)
        for options in features.values():
            for feature in options:
                for child in feature.children:
                    self._parents[child].append(feature)
                for label in feature.labels:
                    self._holding[label].append(feature)
        self.closing: dict[Site, float] = {}  # the cost of the cheapest subtree under a site
        self._cheapest = {f: LABEL_COST * len(f.labels) + f.cost for o in features.values() for f in o}
        self._close()
        self._detours: dict[str, dict[Site, float]] = {}

    def _close(self) -> None:
        """Knuth's generalisation of Dijkstra's algorithm: a feature is priced once all its children are."""
        waiting = {feature: len(feature.children) for feature in self._cheapest}
        queue = [(cost, feature.site) for feature, cost in self._cheapest.items() if not feature.children]
        heapify(queue)
        while queue:
            cost, site = heappop(queue)
            if site in self.closing:
                continue
            self.closing[site] = cost
            for feature in self._parents[site]:
                self._cheapest[feature] += cost
                waiting[feature] -= 1
                if not waiting[feature] and feature.site not in self.closing:
                    heappush(queue, (self._cheapest[feature], feature.site))

    def detours(self, label: str) -> Mapping[Site, float]:
        """For each site that can have the label below it, what that adds to the cost of closing the site."""
        if label not in self._detours:
            found: dict[Site, float] = {}
            queue = [(self._excess(feature), feature.site) for feature in self._holding[label]]
            heapify(queue)
            while queue:
                cost, site = heappop(queue)
                if site not in found:
                    found[site] = cost
                    for feature in self._parents[site]:
                        if feature.site not in found:
                            heappush(queue, (cost + self._excess(feature), feature.site))
            self._detours[label] = found
        return self._detours[label]

    def _excess(self, feature: Feature) -> float:
        return self._cheapest[feature] - self.closing[feature.site]
