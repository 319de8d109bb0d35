"""Scores token sequences with an ARPA file, in natural logarithms."""

import os
from collections.abc import Iterable
from math import log
from pathlib import Path

import kenlm

from dnlg.errors import DataError
from dnlg.lm.vocabulary import escape

_LN_10 = log(10)


class LanguageModel:
    """A quiet kenlm model that takes any strings as tokens."""

    def __init__(self, path: Path) -> None:
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        try:
            self._model = kenlm.Model(os.fsencode(path), config)
        except OSError as error:
            raise DataError(
                f"Cannot load the language model {path}: the file is missing or damaged. "
                "Copy the model's folder again, or rebuild it with `dnlg train`."
            ) from error

    def score(self, tokens: Iterable[str], begin: bool = True, end: bool = True) -> float:
        """The log probability of `tokens`; `begin` and `end` say whether they open and close a text."""
        return self._model.score(" ".join(map(escape, tokens)), begin, end) * _LN_10

    def matches(self, tokens: Iterable[str]) -> list[tuple[float, int]]:
        """For each token and then `</s>`: its log probability, and the longest n-gram that ends in it.

        That length counts `<s>`, and is 0 for an unknown word.
        """
        scores = self._model.full_scores(" ".join(map(escape, tokens)))
        return [(score * _LN_10, 0 if unknown else length) for score, length, unknown in scores]
