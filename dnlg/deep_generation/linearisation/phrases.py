"""The compiled loop that picks each family's order and links its words.

A phrase is a chain: `edges` holds its first two and last two rows, and `following` each row's successor.
"""

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.linearisation.fluency import Say, Trigrams
from dnlg.deep_generation.linearisation.templates import Hashes
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints

_BEGIN, _END, _UNKNOWN, _MIX, _WIDTH = range(5)
_HALF = np.uint64(32)


@compiled
def _find(ngram: np.uint64, constants: Hashes, ngrams: Hashes) -> int:
    """Its slot, or -1. The last slot is empty, and so has no backoff."""
    slot = np.int64((ngram >> _HALF) * constants[_WIDTH] >> _HALF)
    while ngrams[slot] < ngram:
        slot += 1
    return int(slot) if ngrams[slot] == ngram else -1


@compiled
def log_probability(words: Hashes, start: int, end: int, trigrams: Trigrams) -> float:
    """Of `words[start:end]`, with the words before them as a context."""
    constants, ngrams, logs = trigrams
    total, mix = 0.0, constants[_MIX]
    last_unigram = last_bigram = -1
    for at in range(end):
        hashed = words[at] * mix
        unigram, bigram, trigram = _find(hashed, constants, ngrams), -1, -1
        if unigram < 0:
            unigram = _find(constants[_UNKNOWN] * mix, constants, ngrams)
        elif at:
            hashed = (hashed + words[at - 1]) * mix
            bigram = _find(hashed, constants, ngrams)
            if bigram >= 0 and last_bigram >= 0:
                trigram = _find((hashed + words[at - 2]) * mix, constants, ngrams)
        if at >= start:
            total += logs[trigram, 0] if trigram >= 0 else logs[last_bigram, 1]
            if trigram < 0:
                total += logs[bigram, 0] if bigram >= 0 else logs[last_unigram, 1]
                total += 0.0 if bigram >= 0 else logs[unigram, 0]
        last_unigram, last_bigram = unigram, bigram
    return total


@compiled
def settle(
    members: Ints,
    starts: Ints,
    roots: NDArray[np.bool_],
    firsts: Ints,
    order_starts: Ints,
    orders: Ints,
    scores: Floats,
    lemmas: Hashes,
    trigrams: Trigrams,
    say: Say,
    edges: Ints,
    following: Ints,
    totals: Floats,
) -> None:
    """Add fluency to the scores that are close to a family's best, and then make its best order a phrase."""
    words = np.zeros(len(lemmas) + 2, np.uint64)
    words[0] = trigrams.constants[_BEGIN]
    for family in range(len(roots)):
        best = first = close = firsts[family]
        while close < firsts[family + 1] and scores[first] - scores[close] < say.within:
            close += 1
        whole, usual = int(roots[family]), 0.0
        for candidate in range(first, close if close > first + 1 else first):
            count = 1
            for at in range(order_starts[candidate], order_starts[candidate + 1]):
                row = edges[members[starts[family] + orders[at]], 0]
                while row:
                    words[count], row = lemmas[row], following[row]
                    count += 1
            words[count] = trigrams.constants[_END]
            said = words[1 - whole :]
            gain = say.weight * log_probability(said, whole, count - 1 + 2 * whole, trigrams)
            usual = gain if candidate == first else usual
            scores[candidate] = scores[candidate] + gain - usual
            best = candidate if scores[candidate] > scores[best] else best

        opening = second = penultimate = last = 0
        for at in range(order_starts[best], order_starts[best + 1]):
            member = members[starts[family] + orders[at]]
            if last:
                following[last], second = edges[member, 0], second or edges[member, 0]
            else:
                opening, second = edges[member, 0], edges[member, 1]
            penultimate, last = edges[member, 2] or last, edges[member, 3]
        head = members[starts[family]]
        edges[head, 0], edges[head, 1], edges[head, 2], edges[head, 3] = opening, second, penultimate, last
        totals[head] = scores[best]
