"""Consensus on finished words: the BLEU that a draft can expect if a neighbour's text is the reference."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import exp, log

from dnlg.data_to_text.tokens import Tokens

ORDERS = 4
REST = 2.0  # a draft is scored as one text among this many more of average agreement
SOFT = 0.03  # rounds the corner of the brevity penalty, since the length is only expected
LENGTH = 1.15  # drafts lose what no table says, so they aim a little longer than the neighbours


class Consensus:
    def __init__(self, references: Mapping[Tokens, float], length: float) -> None:
        """The references' weights add up to 1."""
        self._length = max(length, 1.0) * LENGTH
        self._chances: list[dict[object, float]] = [defaultdict(float) for _ in range(ORDERS)]
        for words, weight in references.items():
            for chances, grams in zip(self._chances, _grams(words), strict=True):
                for gram in grams:
                    chances[gram] += weight
        self._usual = [REST * sum(p * p for p in chances.values()) + 0.1 for chances in self._chances]

    def score(self, words: Tokens) -> float:
        rest = REST * self._length
        total = 0.0
        for order, grams in enumerate(_grams(words)):
            matches = sum(filter(None, map(self._chances[order].get, grams)))
            total += log((matches + self._usual[order]) / (len(grams) + max(rest - REST * order, 1.0)))
        shortfall = (self._length + rest) / (len(words) + rest) - 1
        brevity = max(shortfall, 0) + SOFT * log(1 + exp(-abs(shortfall) / SOFT))
        return (REST + 1) * (total / ORDERS - brevity)


def _grams(words: Tokens) -> list[list[object]]:
    """The n-grams of each order. A repeat is numbered, so that it matches only another repeat."""
    orders: list[list[object]] = []
    shifted: list[Tokens] = []
    repeats = True
    for order in range(ORDERS):
        shifted.append(words[order:])
        grams: list[object] = list(zip(*shifted, strict=False)) if order else list(words)
        if repeats := repeats and len(set(grams)) < len(grams):
            grams = [(gram, n) if n else gram for gram, count in Counter(grams).items() for n in range(count)]
        orders.append(grams)
    return orders
