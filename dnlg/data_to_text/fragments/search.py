"""Grows trees from fragments: a lazy k-best search over (site, labels to say), shared by every shape."""

from collections import defaultdict
from functools import lru_cache
from math import log

from dnlg.data_to_text.fragments.cut import Gap
from dnlg.data_to_text.fragments.forest import Forest, Labels, Tree
from dnlg.data_to_text.fragments.index import Frame, Index
from dnlg.data_to_text.fragments.sites import SENTENCE_SITES, TEXT, WHOLE
from dnlg.data_to_text.labels import group_of, role_of

DOUBT = 0.5  # added to a site's count, so that a choice seen once is not certain

# As multiples of the beam width: the fragments to look up at a site, and the distinct choices to keep.
_INNER = 1.5, 0.5
_WIDTHS = dict.fromkeys((TEXT, *SENTENCE_SITES), (2, 0.6)) | {WHOLE: (5, 5)}
FEW = 5  # a sentence with fewer labels has fewer ways to fill its gaps, so it can try more fragments

Choice = tuple[int, tuple[Labels, ...]]  # a frame's number, and the labels that go to each of its gaps


class Search:
    def __init__(self, index: Index, beam: int) -> None:
        self.index, self.beam = index, beam
        self.forest = lru_cache(maxsize=100_000)(self._forest)

    def trees(self, site: str, act: str, labels: Labels, most: int) -> list[Tree]:
        """The likeliest subtrees that say exactly these labels at this site."""
        return self.forest(site, act, labels, 0).best(most)

    def _forest(self, site: str, act: str, labels: Labels, stalls: int) -> Forest:
        width = self.beam * (max(1, FEW - len(labels)) if site in SENTENCE_SITES else 1)
        rows, tries = (max(2, round(width * share)) for share in _WIDTHS.get(site, _INNER))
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
        return Forest(self.forest, act, labels, stalls, choices[:tries])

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
