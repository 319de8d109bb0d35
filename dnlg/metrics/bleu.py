"""BLEU-4 (Papineni et al., 2002) as counts, since sacrebleu has no public way to count item by item."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.metrics.tokens import Ngram, ngrams

ORDERS = (1, 2, 3, 4)


@dataclass(frozen=True)
class References:
    """All that BLEU needs of an item's references."""

    ceilings: dict[Ngram, int]  # each n-gram's largest count in any one reference
    lengths: tuple[int, ...]  # of two equally close to a text's length, the earlier counts


def pool(references: Sequence[Sequence[str]], *, shorter_wins: bool, longest: int = 4) -> References:
    """Pool tokenised references. A tie in length goes to the shorter one, or else to the first."""
    ceilings: dict[Ngram, int] = {}
    for tokens in dict.fromkeys(map(tuple, references)):
        for ngram, times in ngrams(tokens, longest).items():
            if times > ceilings.get(ngram, 0):
                ceilings[ngram] = times
    lengths = list(dict.fromkeys(map(len, references)))
    return References(ceilings, tuple(sorted(lengths) if shorter_wins else lengths))


def count_bleu(tokens: Sequence[str], references: References) -> Counter[str]:
    """The counts of one text. With no reference there is nothing to compare, and nothing is counted."""
    if not references.lengths:
        return Counter()
    closest = min(references.lengths, key=lambda length: abs(length - len(tokens)))
    matches = dict.fromkeys(ORDERS, 0)
    for ngram, times in ngrams(tokens).items():
        matches[len(ngram)] += min(times, references.ceilings.get(ngram, 0))
    counts = Counter(length=len(tokens), reference_length=closest)
    for n in ORDERS[: len(tokens)]:
        counts[f"ngrams_{n}"], counts[f"matches_{n}"] = len(tokens) - n + 1, matches[n]
    return counts


def count_nltk_bleu(tokens: Sequence[str], reference: Sequence[str]) -> Counter[str]:
    """NLTK counts one unmatched n-gram in a text too short to have any."""
    counts = count_bleu(tokens, pool([reference], shorter_wins=True))
    counts.update(f"ngrams_{n}" for n in ORDERS if len(tokens) < n)
    return counts


def bleu_score(counts: Counter[str], matches: str = "matches", *, add_one: bool = False) -> float:
    """Corpus BLEU, unsmoothed as in Moses and NLTK, or with one added to all but single words."""
    if not counts[f"{matches}_1"]:
        return 0.0
    precisions = [
        (counts[f"{matches}_{n}"] + (add_one and n > 1)) / max(counts[f"ngrams_{n}"] + (add_one and n > 1), 1)
        for n in ORDERS
    ]
    brevity = math.exp(min(0.0, 1 - counts["reference_length"] / counts["length"]))
    return 100 * brevity * math.prod(precisions) ** (1 / len(ORDERS))


def sacrebleu_score(counts: Counter[str]) -> float:
    """Corpus BLEU with mteval-v13a's smoothing, which is also sacrebleu's default."""
    from sacrebleu.metrics.bleu import BLEU  # slow to import, and the rnnlg protocol does without

    matches = [counts[f"matches_{n}"] for n in ORDERS]
    totals = [counts[f"ngrams_{n}"] for n in ORDERS]
    bleu = BLEU.compute_bleu(matches, totals, counts["length"], counts["reference_length"], "exp")
    return min(bleu.score, 100.0)  # rounding takes a perfect score just over
