"""Numbers the n-grams of some texts, so that compiled loops can keep figures about them in arrays."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dnlg.compiling import compiled
from dnlg.ragged import Ints, Ragged

ABSENT = -1  # for a word or an n-gram that the texts do not have


class Trie(NamedTuple):
    """A word is its own 1-gram. The n-grams that extend one are numbered in a row, by their last word."""

    longer: Ints  # for each n-gram, the first that extends it; and one more entry, for the end
    last_words: Ints


def build_trie(texts: Ragged, words: int, orders: int) -> Trie:
    """`words` is the size of the texts' vocabulary."""
    places = np.arange(len(texts.values)) - np.repeat(texts.starts[:-1], texts.lengths)
    ending = texts.values.astype(np.int64)  # the n-gram that ends at each place
    keys = [np.arange(words, dtype=np.int64) - words]  # each n-gram's stem and last word, as one number
    for order in range(1, orders):
        inside = np.flatnonzero(places >= order)
        encoded = pa.array(ending[inside - 1] * words + texts.values[inside]).dictionary_encode()
        distinct, ranks = np.unique(encoded.dictionary.to_numpy(), return_inverse=True)
        ending[inside] = sum(map(len, keys)) + ranks[encoded.indices.to_numpy()]
        keys.append(distinct)
    stems, last_words = np.divmod(np.concatenate(keys), max(words, 1))
    longer = np.searchsorted(stems, np.arange(len(stems) + 1))
    return Trie(longer.astype(np.int32), last_words.astype(np.int32))


@compiled
def locate(trie: Trie, texts: Ragged, orders: int) -> Ints:
    """For each word of the texts, the 1-gram, the 2-gram and so on that end in it."""
    longer, last_words = trie
    starts, words = texts
    grams = np.empty((len(words), orders), np.int32)
    for text in range(len(starts) - 1):
        for place in range(starts[text], starts[text + 1]):
            gram = word = grams[place, 0] = words[place]
            for order in range(1, orders):
                stem = grams[place - 1, order - 1] if place > starts[text] and gram != ABSENT else ABSENT
                gram = ABSENT
                if stem != ABSENT and longer[stem] < longer[stem + 1]:
                    low, size = longer[stem], longer[stem + 1] - longer[stem]
                    while size > 1:
                        half = size >> 1
                        low += half * (last_words[low + half] <= word)
                        size -= half
                    gram = low if last_words[low] == word else ABSENT
                grams[place, order] = gram
    return grams
