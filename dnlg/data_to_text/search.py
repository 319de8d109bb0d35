"""Grows trees from fragments: a k-best search over (site, labels to say), whose results every shape shares."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import log

from dnlg.data_to_text.fragments import SENTENCE_SITES, TEXT, WHOLE, Gap
from dnlg.data_to_text.index import Index, Parts
from dnlg.data_to_text.labels import group_of, role_of
from dnlg.data_to_text.tokens import Tokens, labels_in

DOUBT = 0.5  # added to a site's count, so that a choice seen once is not certain
MAX_STALLS = 3  # fragments in a row that say nothing themselves; more would let the search loop

Labels = tuple[str, ...]  # sorted
Tree = tuple[float, Tokens]  # a log probability, and the words in order


class Search:
    def __init__(self, index: Index, beam: int) -> None:
        self.index, self.beam = index, beam
        self.trees = lru_cache(maxsize=50_000)(self._trees)

    def _widths(self, site: str) -> tuple[int, int]:
        """How many fragments to try at a site, and how many trees to keep."""
        if site in (TEXT, WHOLE):
            return self.beam, 5 * self.beam
        if site in SENTENCE_SITES:
            return self.beam, 3 * self.beam
        return max(1, self.beam // 3), max(1, self.beam // 3)

    def _trees(self, site: str, act: str, labels: Labels, stalls: int = 0) -> list[Tree]:
        """The likeliest subtrees that say exactly these labels at this site."""
        tries, keep = self._widths(site)
        choices: dict[tuple[str | tuple[str, Labels], ...], float] = defaultdict(float)
        for row, weight in self.index.nearest(site, act, labels, 6 * tries):
            if parts := self._share_out(self.index.parts(row), labels):
                choices[parts] += weight
        total = sum(choices.values()) + DOUBT
        found: list[Tree] = []
        for parts, weight in sorted(choices.items(), key=lambda choice: -choice[1]):
            grown = self._grow(parts, log(weight / total), act, labels, stalls, keep)
            found += grown
            tries -= bool(grown)
            if not tries:
                break
        return best_trees(found, keep)

    def _grow(
        self,
        parts: Iterable[str | tuple[str, Labels]],
        score: float,
        act: str,
        labels: Labels,
        stalls: int,
        keep: int,
    ) -> list[Tree]:
        trees: list[Tree] = [(score, ())]
        words: Tokens = ()
        for part in parts:
            if isinstance(part, str):
                words += (part,)
                continue
            site, share = part
            stalled = stalls + 1 if share == labels else 0
            below = self.trees(site, act, share, stalled) if stalled <= MAX_STALLS else []
            if not below:
                return []
            trees, words = product(trees, below, keep, words), ()
        return [(score, tokens + words) for score, tokens in trees]

    def _share_out(self, parts: Parts, labels: Labels) -> tuple[str | tuple[str, Labels], ...] | None:
        """Give each label to the gap that held it in training, or else to the gap likeliest to hold it."""
        own = labels_in(part for part in parts if isinstance(part, str))
        rest = {role_of(label): label for label in labels if label not in own}
        gaps = {at: part for at, part in enumerate(parts) if isinstance(part, Gap)}
        shares = {at: [rest[role] for role in gap.roles if role in rest] for at, gap in gaps.items()}
        for role, label in rest.items():
            if any(role in gap.roles for gap in gaps.values()):
                continue
            fit, at = max(
                ((self._fit(gap, role, shares[at]), at) for at, gap in gaps.items()), default=(0, 0)
            )
            if not fit:
                return None
            shares[at].append(label)
        if any(not shares[at] and not gap.optional for at, gap in gaps.items()):
            return None
        filled: list[str | tuple[str, Labels]] = []
        for at, part in enumerate(parts):
            if isinstance(part, Gap):
                filled += [(part.site, tuple(sorted(shares[at])))] if shares[at] else []
            elif not (at - 1 in gaps and gaps[at - 1].site in SENTENCE_SITES and not shares[at - 1]):
                filled.append(part)  # an unused sentence takes its stop with it
        return tuple(filled)

    def _fit(self, gap: Gap, role: str, share: list[str]) -> float:
        if "@" in role + "".join(gap.roles) and all(group_of(role) != group_of(other) for other in gap.roles):
            return 0.0
        hosted = self.index.hosts.get(gap.site, {}).get(role, 0.0)
        return hosted / (1 + len(share)) if share else hosted * (4 if gap.optional else 1000)


def product(lefts: Sequence[Tree], rights: Sequence[Tree], keep: int, between: Tokens = ()) -> list[Tree]:
    """The best joins of two ranked lists. The pair at ranks i and j has i * j - 1 others above it."""
    joined = [
        (left_score + right_score, left + between + right)
        for rank, (left_score, left) in enumerate(lefts, 1)
        for right_score, right in rights[: keep // rank]
    ]
    return sorted(joined, key=lambda tree: -tree[0])[:keep]


def best_trees(trees: Iterable[Tree], keep: int) -> list[Tree]:
    distinct: dict[Tokens, float] = {}
    for score, tokens in sorted(trees, key=lambda tree: -tree[0]):
        distinct.setdefault(tokens, score)
    return [(score, tokens) for tokens, score in distinct.items()][:keep]
