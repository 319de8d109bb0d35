"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dnlg.lm.counting import Ngram
from dnlg.lm.vocabulary import UNKNOWN

Discounts = tuple[float, float, float]  # for n-grams seen once, twice, and more often
FIXED_DISCOUNTS: Discounts = (0.5, 1.0, 1.5)


@dataclass(frozen=True)
class Smoothed:
    probability: dict[Ngram, float]  # of an n-gram's last word, given the others
    backoff: dict[Ngram, float]  # the share that a context leaves to the next shorter one


def smooth(counts: Mapping[Ngram, int], order: int) -> Smoothed:
    """Estimate every order. Only integers are summed, so the order of `counts` cannot move a digit."""
    levels = adjusted_counts(counts, order)
    uniform = 1 / (len(levels[0]) + 1)  # over the words seen, and <unk>
    probability: dict[Ngram, float] = {}
    backoff: dict[Ngram, float] = {}
    for level in levels:
        once, twice, more = discount = discounts(level.values())
        # For each context: its total count, and how many words follow it once, twice and more often.
        contexts: defaultdict[Ngram, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for ngram, count in level.items():
            followers = contexts[ngram[:-1]]
            followers[0] += count
            followers[count if count < 3 else 3] += 1
        for context, (total, n1, n2, n3) in contexts.items():
            backoff[context] = (once * n1 + twice * n2 + more * n3) / total
        for ngram, count in level.items():
            context = ngram[:-1]
            shorter = probability[ngram[1:]] if context else uniform
            kept = count - (discount[count - 1] if count < 3 else more)
            probability[ngram] = kept / contexts[context][0] + backoff[context] * shorter
    probability[(UNKNOWN,)] = backoff.pop(()) * uniform
    return Smoothed(probability, backoff)


def adjusted_counts(counts: Mapping[Ngram, int], order: int) -> list[Counter[Ngram]]:
    """Count each order, unigrams first.

    The longest n-grams, and those that open a text, keep their counts. Any other counts once for each
    distinct word seen before it.
    """
    levels: list[Counter[Ngram]] = [Counter() for _ in range(order)]
    for ngram, count in counts.items():
        kept = ngram[-order:]
        level = levels[len(kept) - 1]
        level[kept] = level.get(kept, 0) + count
    for length in range(order - 1, 0, -1):
        levels[length - 1].update(ngram[1:] for ngram in levels[length])
    return levels


def discounts(counts: Iterable[int]) -> Discounts:
    """Estimate one order's discounts. Small or repetitive corpora break the estimate, and get fixed ones."""
    seen = Counter(counts)
    if not all(seen[times] for times in (1, 2, 3, 4)):
        return FIXED_DISCOUNTS
    y = seen[1] / (seen[1] + 2 * seen[2])
    once, twice, more = (times - (times + 1) * y * seen[times + 1] / seen[times] for times in (1, 2, 3))
    return (once, twice, more) if min(once, twice, more) > 0 else FIXED_DISCOUNTS
