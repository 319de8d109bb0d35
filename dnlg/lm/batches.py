"""Scores many texts in one compiled call. Asking for each from Python costs more than a whole search."""

from functools import cached_property
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dnlg.errors import DataError
from dnlg.lm.trie import ABSENT, Trie, build_trie, locate
from dnlg.lm.vocabulary import BEGIN, END, UNKNOWN, escape
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints, Ragged, numbered


class _Ngrams(NamedTuple):
    trie: Trie
    scores: Floats
    backoffs: Floats
    orders: int
    begin: int
    end: int
    unknown: int


class BatchModel:
    """The language model of an ARPA file that `write_arpa` wrote."""

    def __init__(self, path: Path) -> None:
        self._arpa = path.read_bytes()  # parsed at the first search
        if not self._arpa.endswith(b"\\end\\\n"):
            raise DataError(
                f"The language model {path} is damaged. "
                "Copy the model's folder again, or rebuild it with `dnlg train`."
            )

    def number(self, word: str) -> int:
        ngrams, numbers = self._parsed
        return numbers.get(escape(word), ngrams.unknown)

    def measure(self, texts: Ragged) -> Floats:
        """For each text, `</s>` included: its mean log probability, and its unseen 2-grams and 3-grams."""
        return _measure(self._parsed[0], texts)

    @cached_property
    def _parsed(self) -> tuple[_Ngrams, dict[str, int]]:
        import pyarrow.compute as pc

        lines = pc.split_pattern(pa.array([self._arpa.decode()], pa.large_string()), "\n").flatten()
        entries = lines.filter(pc.match_substring(lines, "\t")).cast(pa.string())
        cells = pc.split_pattern(pc.binary_join_element_wise(entries, "0", "\t"), "\t")  # no backoff is 0
        grams, numbers = numbered(pc.split_pattern(pc.list_element(cells, 1), " "))
        orders = int(grams.lengths.max())
        trie = build_trie(grams, len(numbers), orders)
        own = locate(trie, grams, orders)[grams.starts[1:] - 1, grams.lengths - 1]
        scores, backoffs = np.zeros((2, len(trie.last_words)))
        for column, figures in (0, scores), (2, backoffs):
            figures[own] = pc.list_element(cells, column).cast(pa.float64()).to_numpy() * log(10)
        markers = (numbers[marker] for marker in (BEGIN, END, UNKNOWN))
        return _Ngrams(trie, scores, backoffs, orders, *markers), numbers


@compiled
def walk(model: _Ngrams, texts: Ragged) -> tuple[Floats, Ints]:
    """Each word's log probability after those before it, and the longest n-gram that ends in it, or 0."""
    grams = locate(model.trie, texts, model.orders)
    scores, backoffs, (starts, words) = model.scores, model.backoffs, texts
    found, lengths = np.zeros(len(words)), np.empty(len(words), np.int32)
    for text in range(len(starts) - 1):
        for place in range(starts[text], starts[text + 1]):
            length = min(model.orders, place - starts[text] + 1)
            while grams[place, length - 1] == ABSENT:
                length -= 1
                if grams[place - 1, length - 1] != ABSENT:
                    found[place] += backoffs[grams[place - 1, length - 1]]
            found[place] += scores[grams[place, length - 1]]
            lengths[place] = 0 if words[place] == model.unknown else length
    return found, lengths


@compiled
def _measure(model: _Ngrams, texts: Ragged) -> Floats:
    closed = _closed(texts, model.begin, model.end)
    scores, lengths = walk(model, closed)
    starts = closed.starts
    found = np.zeros((len(starts) - 1, 3))
    for text in range(len(found)):
        for place in range(starts[text] + 1, starts[text + 1]):
            found[text, 0] += scores[place]
            found[text, 1] += lengths[place] < 2
            found[text, 2] += lengths[place] < 3 and place > starts[text] + 1
        found[text, 0] /= starts[text + 1] - starts[text] - 1
    return found


@compiled
def _closed(texts: Ragged, begin: int, end: int) -> Ragged:
    old_starts, old_words = texts
    starts = np.zeros(len(old_starts), np.int32)
    words: Ints = np.empty(len(old_words) + 2 * len(starts) - 2, np.int32)
    for text in range(len(starts) - 1):
        starts[text + 1] = old_starts[text + 1] + 2 * text + 2
        words[starts[text]], words[starts[text + 1] - 1] = begin, end
        for place in range(old_starts[text], old_starts[text + 1]):
            words[place + 2 * text + 1] = old_words[place]
    return Ragged(starts, words)
