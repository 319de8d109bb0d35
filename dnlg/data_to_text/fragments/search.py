"""Grows trees from fragments: a lazy k-best search over (site, labels to say), shared by every shape."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import count
from math import log

from dnlg.data_to_text.fragments.cut import Gap
from dnlg.data_to_text.fragments.index import Frame, Index
from dnlg.data_to_text.fragments.sites import SENTENCE_SITES, TEXT, WHOLE
from dnlg.data_to_text.labels import group_of, role_of
from dnlg.data_to_text.tokens import Tokens

DOUBT = 0.5  # added to a site's count, so that a choice seen once is not certain
PER_LABEL = -1.0  # a hopeful guess at what saying one more label will cost, to order the work
MAX_STALLS = 3  # fragments in a row that say nothing themselves; more would let the search loop

# As multiples of the beam width: the fragments to look up at a site, and the distinct choices to keep.
_INNER = 0.75, 0.25
_WIDTHS = dict.fromkeys((TEXT, *SENTENCE_SITES), (2, 0.6)) | {WHOLE: (1, 1)}

Labels = tuple[str, ...]  # sorted
Derivation = tuple[float, Tokens]  # a log probability, and the words in order
Choice = tuple[int, tuple[Labels, ...]]  # a frame's number, and the labels that go to each of its gaps


class Search:
    def __init__(self, index: Index, beam: int) -> None:
        self.index, self.beam = index, beam
        self.forest = lru_cache(maxsize=100_000)(self._forest)

    def trees(self, site: str, act: str, labels: Labels, most: int) -> list[Derivation]:
        """The likeliest subtrees that say exactly these labels at this site."""
        forest = self.forest(site, act, labels, 0)
        return [tree for rank in range(most) if (tree := forest.tree(rank))]

    def _forest(self, site: str, act: str, labels: Labels, stalls: int) -> "_Forest":
        rows, tries = (max(2, round(self.beam * share)) for share in _WIDTHS.get(site, _INNER))
        roles = {role_of(label): label for label in labels}
        weights: dict[Choice, float] = defaultdict(float)
        frames = {}
        for frame, weight in self.index.nearest(site, act, labels, rows):
            if (shares := self._share_out(frame, roles)) is not None:
                frames[frame.number] = frame
                weights[frame.number, shares] += weight
        total = sum(weights.values()) + DOUBT
        choices = [
            (log(weight / total), frames[number], shares) for (number, shares), weight in weights.items()
        ]
        choices.sort(key=lambda choice: -choice[0])
        return _Forest(self, act, labels, stalls, choices[:tries])

    def _share_out(self, frame: Frame, roles: dict[str, str]) -> tuple[Labels, ...] | None:
        """Give each label to the gap that held it in training, or else to the gap likeliest to hold it."""
        shares = [[roles[role] for role in gap.roles if role in roles] for gap in frame.gaps]
        for role, label in roles.items():
            if role not in frame.under:
                fits = [self._fit(gap, role, share) for gap, share in zip(frame.gaps, shares, strict=True)]
                if not any(fits):
                    return None
                shares[fits.index(max(fits))].append(label)
        for gap, share in zip(frame.gaps, shares, strict=True):
            if not (share or gap.optional):
                return None
        return tuple([tuple(sorted(share)) for share in shares])

    def _fit(self, gap: Gap, role: str, share: list[str]) -> float:
        hosted = self.index.hosts.get(gap.site, {}).get(role, 0.0)
        if not hosted or group_of(role) not in map(group_of, gap.roles):
            return 0.0
        return hosted / (1 + len(share)) if share else hosted * (4 if gap.optional else 1000)


class _Forest:
    """The trees for one site and set of labels, found best first and only as far as someone asks."""

    __slots__ = ("_act", "_agenda", "_labels", "_search", "_seen", "_stalls", "_ticket", "_trees")

    def __init__(
        self,
        search: Search,
        act: str,
        labels: Labels,
        stalls: int,
        choices: Sequence[tuple[float, Frame, tuple[Labels, ...]]],
    ) -> None:
        self._trees: list[Derivation] = []
        self._search, self._act, self._labels, self._stalls = search, act, labels, stalls
        self._seen: set[Tokens] = set()
        self._ticket = count()  # settles ties in order of arrival
        # An entry is a choice not yet opened, or an opened one with a rank in each gap's own forest.
        self._agenda: list[tuple[float, int, float, Frame, tuple[Labels, ...], tuple[int, ...] | None]] = [
            (-score - PER_LABEL * sum(map(len, shares)), next(self._ticket), score, frame, shares, None)
            for score, frame, shares in choices
        ]
        heapify(self._agenda)

    def tree(self, rank: int) -> Derivation | None:
        while len(self._trees) <= rank and self._agenda:
            cost, _, score, frame, shares, ranks = heappop(self._agenda)
            below = self._below(frame, shares)
            if ranks is None:
                self._offer(score, frame, shares, below, (0,) * len(shares))
                continue
            tokens = frame.pieces[0]
            for gap, forest, at, piece in zip(frame.gaps, below, ranks, frame.pieces[1:], strict=True):
                # A sentence that is left out takes its stop with it.
                tree = forest and forest.tree(at)
                tokens += tree[1] + piece if tree else piece[gap.site in SENTENCE_SITES :]
            if tokens not in self._seen:
                self._seen.add(tokens)
                self._trees.append((-cost, tokens))
            for gap_number, forest in enumerate(below):
                if forest:
                    later = (*ranks[:gap_number], ranks[gap_number] + 1, *ranks[gap_number + 1 :])
                    self._offer(score, frame, shares, below, later)
                if ranks[gap_number]:  # so each combination of ranks has one predecessor
                    break
        return self._trees[rank] if rank < len(self._trees) else None

    def _below(self, frame: Frame, shares: tuple[Labels, ...]) -> list["_Forest | None"]:
        below: list[_Forest | None] = []
        for gap, share in zip(frame.gaps, shares, strict=True):
            stalls = self._stalls + 1 if share == self._labels else 0
            site = gap.site if stalls <= MAX_STALLS else ""
            below.append(self._search.forest(site, self._act, share, stalls) if share else None)
        return below

    def _offer(
        self,
        score: float,
        frame: Frame,
        shares: tuple[Labels, ...],
        below: list["_Forest | None"],
        ranks: tuple[int, ...],
    ) -> None:
        total = score
        for forest, rank in zip(below, ranks, strict=True):
            if forest:
                if not (tree := forest.tree(rank)):
                    return
                total += tree[0]
        heappush(self._agenda, (-total, next(self._ticket), score, frame, shares, ranks))
