"""CIDEr-D (Vedantam et al., 2015): a clipped cosine of tf-idf vectors. A row's references are a document."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.metrics.metric import UNIT, Frequencies, Metric, fixed
from dnlg.metrics.tokens import Ngram, ngrams, tokenise, tokenise_references

_LONGEST, _SIGMA = 4, 6  # the paper's longest n-gram, and width of the length penalty


@dataclass(frozen=True)
class _Vector:
    weights: dict[Ngram, float]
    norms: list[float]  # by order
    bigrams: int  # the official scorer's measure of length


@dataclass(frozen=True)
class Cider(Metric):
    name = "cider"
    weighted = True

    def tally(self, references: Sequence[str]) -> Counter[Ngram]:
        found = (ngrams(tokens, _LONGEST) for tokens in tokenise_references(references, self.style))
        return Counter({()}.union(*found))  # the empty n-gram counts the documents

    def count(
        self, texts: Sequence[str], references: Sequence[str], frequencies: Frequencies
    ) -> Iterator[Mapping[str, int]]:
        wanted = [_vector(tokens, frequencies) for tokens in tokenise_references(references, self.style)]
        for text in texts:
            ours = _vector(tokenise(text, self.style), frequencies)
            similarity = math.fsum(_similarity(ours, theirs) for theirs in wanted) / len(wanted)
            yield {"cider": fixed(10 * similarity), "cider_rows": 1}

    def scores(self, counts: Counter[str]) -> dict[str, float | int]:
        return {"cider": counts["cider"] / UNIT / max(counts["cider_rows"], 1)}


def _vector(tokens: Ngram, frequencies: Frequencies) -> _Vector:
    found = ngrams(tokens, _LONGEST)
    documents, *holding = frequencies([(), *found])
    weights, squares = {}, [0.0] * _LONGEST
    for (ngram, times), held in zip(found.items(), holding, strict=True):
        weights[ngram] = weight = times * math.log((documents or 1) / (held or 1))
        squares[len(ngram) - 1] += weight * weight
    return _Vector(weights, [math.sqrt(square) for square in squares], max(len(tokens) - 1, 0))


def _similarity(ours: _Vector, theirs: _Vector) -> float:
    products = [0.0] * _LONGEST
    for ngram, weight in ours.weights.items():
        if other := theirs.weights.get(ngram):
            products[len(ngram) - 1] += min(weight, other) * other
    cosines = (product / (ours.norms[n] * theirs.norms[n]) for n, product in enumerate(products) if product)
    return sum(cosines) / _LONGEST * math.exp(-((ours.bigrams - theirs.bigrams) ** 2) / (2 * _SIGMA**2))
