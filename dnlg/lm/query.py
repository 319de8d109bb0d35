"""Scores one sequence of tokens at a time, in natural logarithms."""

from collections.abc import Iterable

import numpy as np

from dnlg.lm.batches import BatchModel, walk
from dnlg.utils.ragged import Floats, Ints, Ragged


class LanguageModel(BatchModel):
    """It takes any strings as tokens."""

    def score(self, tokens: Iterable[str], begin: bool = True, end: bool = True) -> float:
        """The log probability of `tokens`; `begin` and `end` say whether they open and close a text."""
        return sum(self._walk(tokens, begin, end)[0].tolist()[1 if begin else 0 :], 0.0)

    def matches(self, tokens: Iterable[str]) -> list[tuple[float, int]]:
        """For each token and then `</s>`: its log probability, and the longest n-gram that ends in it.

        That length counts `<s>`, and is 0 for an unknown word.
        """
        scores, lengths = self._walk(tokens, True, True)
        return list(zip(scores.tolist(), lengths.tolist(), strict=True))[1:]

    def _walk(self, tokens: Iterable[str], begin: bool, end: bool) -> tuple[Floats, Ints]:
        ngrams = self._parsed[0]
        first, last = [ngrams.begin] if begin else [], [ngrams.end] if end else []
        words = [*first, *map(self.number, tokens), *last]
        return walk(ngrams, Ragged(np.array((0, len(words)), np.int32), np.array(words, np.int32)))
