"""Grows trees from fragments, in a chart that every shape shares and that is emptied when it is full."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.search.chart.chart import NONE, enlarged, fullness, new_chart
from dnlg.data_to_text.search.chart.choices import MOST_LABELS, WIDTHS
from dnlg.data_to_text.search.chart.derivations import Hashes, Trees, derive, revise, spell
from dnlg.data_to_text.search.chart.forest import forest_for, grow
from dnlg.data_to_text.search.chart.index import Index, Labels
from dnlg.data_to_text.search.chart.trace import traced
from dnlg.utils.ragged import Ints, Ragged

FULL = 0.9  # of the chart; one shape seldom needs more than the rest
CHART_SIZE = 1 << 22  # records of each kind; a full chart takes about 200 MB

_NO_HASHES: Hashes = np.zeros(0, np.uint64)


class Search:
    """A tree's derivation holds good until `tidy` is called."""

    def __init__(self, index: Index, beam: int) -> None:
        self.index, self.beam = index, beam
        self._frame = lru_cache(1 << 16)(index.frame)
        self._chart = new_chart(CHART_SIZE)
        gaps = int(np.diff(index.fragments.first_gaps).max(initial=0)) + 1
        tries = min(int(np.max(WIDTHS)) * beam + 2, len(index))
        # The most room that one step can take.
        self._margin = gaps * (tries + gaps + MOST_LABELS) + 2 * MOST_LABELS

    def tidy(self) -> None:
        if fullness(self._chart) > FULL * CHART_SIZE:
            self._chart = new_chart(CHART_SIZE)

    def trees(self, site: str, act: str, labels: Labels, most: int, known: Hashes = _NO_HASHES) -> Trees:
        """The likeliest subtrees that say exactly these labels at this site, but for the `known` ones."""
        index, forest = self.index, NONE
        numbers = np.array([index.labels.get(label, -1) for label in labels], np.int32)
        if site in index.sites and len(labels) <= MOST_LABELS and (numbers >= 0).all():
            share = (1 << len(labels)) - 1
            forest = forest_for(self._chart, index.sites[site], index.acts.get(act, -1), numbers, share, 0)
            self._grow(np.array([forest], np.int32), most)
        return spell(index.fragments, self._chart.items, derive(self._chart, forest, most), known)

    def revisions(self, derivations: Sequence[Ints], width: int, known: Hashes) -> Trees:
        """The new trees that differ from these in one subtree, which is among the likeliest for its gap."""
        trees = Ragged.of([nodes.tolist() for nodes in derivations])
        inner = np.delete(trees.values, trees.starts[:-1])
        self._grow(self._chart.items["forest"][inner[inner != NONE]], width)
        return spell(self.index.fragments, self._chart.items, revise(self._chart, trees, width), known)

    def candidate(self, trees: Trees, place: int) -> Candidate:
        return Candidate(self.index.tokens(trees.tokens.at(place)), float(trees.scores[place]))

    def candidates(self, site: str, act: str, labels: Labels, most: int) -> list[Candidate]:
        trees = self.trees(site, act, labels, most)
        return [
            self.traced(self.candidate(trees, n), trees.derivations.at(n)) for n in range(len(trees.scores))
        ]

    def traced(self, candidate: Candidate, derivation: Ints) -> Candidate:
        fragments = self._chart.items["fragment"][derivation].tolist()
        return traced(
            candidate, [self._frame(f) if n else None for n, f in zip(derivation, fragments, strict=True)]
        )

    def _grow(self, forests: Ints, wanted: int) -> None:
        while not grow(self.index.fragments, self._chart, forests, wanted, self.beam, self._margin):
            self._chart = enlarged(self._chart)
