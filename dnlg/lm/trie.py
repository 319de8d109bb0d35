"""Numbers the n-grams of some texts, so that compiled loops can keep figures about them in arrays."""

from typing import NamedTuple

import numpy as np

from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import MIXER, Ints, Ragged

ABSENT = -1  # for a word or an n-gram that the texts do not have
_MEMO_BITS = 10  # a small memo, since it is cleared at every call


class Trie(NamedTuple):
    """A word is its own 1-gram. The n-grams that extend one are numbered in a row, by their last word."""

    longer: Ints  # for each n-gram, the first that extends it; and one more entry, for the end
    last_words: Ints


def build_trie(texts: Ragged, words: int, orders: int) -> Trie:
    """`words` is the size of the texts' vocabulary."""
    return Trie(*_build(texts, words, orders))


@compiled
def _build(texts: Ragged, words: int, orders: int) -> tuple[Ints, Ints]:
    starts, values = texts
    ending = values.copy()  # the n-gram that ends at each place, or `ABSENT`
    most = words + orders * len(values)
    longer, last_words = np.zeros(most + 1, np.int32), np.empty(most, np.int32)
    for word in range(words):
        last_words[word] = word
    by_word = _in_order(values, np.arange(len(values), dtype=np.int32), 0, words)
    first, count = 0, words  # the n-grams of the order before are numbered from `first`
    stems = np.empty(len(values), np.int32)
    for _ in range(1, orders):
        for text in range(len(starts) - 1):
            for place in range(starts[text], starts[text + 1]):
                stems[place] = ending[place - 1] if place > starts[text] else ABSENT
        ending[:] = ABSENT
        stem = word = ABSENT
        places, first = _in_order(stems, by_word, first, count), count
        for place in places:
            if stems[place] != stem or values[place] != word:
                stem, word = stems[place], values[place]
                last_words[count] = word
                longer[stem + 1] += 1
                count += 1
            ending[place] = count - 1
    longer[0] = words
    for gram in range(count):
        longer[gram + 1] += longer[gram]
    return longer[: count + 1].copy(), last_words[:count].copy()


@compiled
def _in_order(keys: Ints, places: Ints, least: int, limit: int) -> Ints:
    """A counting sort of the places by their keys, which keeps ties in order and drops the absent."""
    next_at = np.zeros(limit - least + 1, np.int32)
    for key in keys:
        if key != ABSENT:
            next_at[key - least + 1] += 1
    for key in range(limit - least):
        next_at[key + 1] += next_at[key]
    found = np.empty(next_at[-1], np.int32)
    for place in places:
        if keys[place] != ABSENT:
            found[next_at[keys[place] - least]] = place
            next_at[keys[place] - least] += 1
    return found


@compiled
def locate(trie: Trie, texts: Ragged, orders: int) -> Ints:
    """For each word of the texts, the 1-gram, the 2-gram and so on that end in it."""
    longer, last_words = trie
    starts, words = texts
    grams = np.empty((len(words), orders), np.int32)
    # Candidates are much alike, so a word has mostly come after the same n-gram before, and is copied.
    keys, met = np.zeros(1 << _MEMO_BITS, np.uint64), np.empty(1 << _MEMO_BITS, np.uint64)
    for text in range(len(starts) - 1):
        before = np.int32(ABSENT)  # the longest that can be extended; longer ones have higher numbers
        for place in range(np.uint64(starts[text]), np.uint64(starts[text + 1])):
            gram = word = words[place]
            key = np.uint64((before + 2 << 32) + word)
            slot = key * MIXER >> np.uint64(64 - _MEMO_BITS)
            if keys[slot] == key:
                for order in range(orders):
                    grams[place, order] = grams[met[slot], order]
            else:
                keys[slot], met[slot], grams[place, 0] = key, place, word
                for order in range(1, orders):
                    is_open = before != ABSENT and gram != ABSENT
                    stem = grams[np.int64(place) - 1, order - 1] if is_open else ABSENT
                    gram = ABSENT
                    if stem != ABSENT and longer[stem] < longer[stem + 1]:
                        low, size = longer[stem], longer[stem + 1] - longer[stem]
                        while size > 1:
                            half = size >> 1
                            low += half * (last_words[low + half] <= word)
                            size -= half
                        gram = low if last_words[low] == word else ABSENT
                    grams[place, order] = gram
            before = word
            for order in range(1, orders - 1):
                before = max(before, grams[place, order])
    return grams
