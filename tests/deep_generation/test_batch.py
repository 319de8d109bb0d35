"""The arrays and compiled loops, each against the plain computation that it stands for."""

import gc
import math
import random
from collections import Counter
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnlg.deep_generation.batch.forest import Forest
from dnlg.deep_generation.batch.keys import collect, fill, join, key
from dnlg.deep_generation.linearisation.constraints import subtract
from dnlg.deep_generation.linearisation.fluency import count_ngrams, trigrams_of
from dnlg.deep_generation.linearisation.phrases import log_probability
from dnlg.lm.kneser_ney import smooth
from dnlg.lm.vocabulary import BEGIN, END, UNKNOWN
from dnlg.treebank import Node
from dnlg.utils.garbage import collector_paused
from dnlg.utils.ragged import Ragged

words = st.text(max_size=50)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=4))
def test_keys_join_as_their_strings_do(pairs):
    left, right = (np.array([*map(key, column)]) for column in zip(*pairs, strict=True))
    assert fill("é {a}:{b}", "{b}{a}.", a=left, b=right).tolist() == [
        [key(f"é {a}:{b}") for a, b in pairs],
        [key(f"{b}{a}.") for a, b in pairs],
    ]
    assert join(Ragged.of([[*map(key, pair)] for pair in pairs], np.int64)).tolist() == [
        key(" ".join(pair)) for pair in pairs
    ]


def test_a_row_has_each_feature_once():
    names = [f"feature {number % 1500}" for number in range(4000)]
    owners = np.arange(len(names)) % 2 * 2
    found = collect(3, [(owners, np.array([[*map(key, names)]]))]).tolist()
    even, odd = ([crc32(name.encode()) for name in dict.fromkeys(names[first::2])] for first in (0, 1))
    assert found == [even, [], odd]


def test_a_forest_measures_each_tree_apart():
    forest = Forest(
        [tuple(Node("x", "X", head, "dep") for head in heads) for heads in ([2, 0, 4, 2], [0, 1])]
    )
    assert {name: column[1:].tolist() for name, column in forest.measures._asdict().items()} == {
        "depth": [2, 1, 3, 2, 1, 2],
        "height": [0, 2, 0, 1, 1, 0],
        "size": [1, 4, 1, 2, 2, 1],
        "first": [1, 1, 3, 3, 5, 6],
        "last": [1, 4, 3, 4, 6, 6],
    }


def test_a_constraint_is_the_difference_of_two_orders_counts():
    right, rivals = np.random.default_rng(0).integers(0, 12, (2, 50, 9), np.int32) * 61
    starts, slots, cells = np.zeros(51, np.int32), np.zeros(900, np.int32), np.zeros(900, np.int16)
    subtract(right, rivals, starts, slots, cells)
    for row in range(50):
        difference, own = Counter(right[row]), slice(starts[row], starts[row + 1])
        difference.subtract(rivals[row])
        assert sorted(zip(slots[own], cells[own], strict=True)) == sorted(
            (slot, count) for slot, count in difference.items() if count
        )


def test_the_trigram_table_backs_off_as_the_smoothed_model_does():
    rng = random.Random(0)
    corpus = [[Node(lemma, "X", 0, "") for lemma in rng.choices("abcdef", k=4)] for _ in range(20)]
    counts = Counter(event for nodes in corpus for event in count_ngrams(nodes))
    table, model = trigrams_of(counts), smooth({event[1:]: count for event, count in counts.items()}, 3)

    def probability(ngram):
        if len(ngram) == 1:
            return model.probability.get(ngram, model.probability[(UNKNOWN,)])
        return model.probability.get(ngram) or model.backoff.get(ngram[:-1], 1) * probability(ngram[1:])

    for _ in range(100):
        said = (BEGIN, *rng.choices("abcdefz", k=5), END)
        expected = sum(math.log(probability(said[max(end - 3, 0) : end])) for end in range(2, 8))
        found = log_probability(np.array([*map(key, said)], np.uint64), 1, 7, table)
        assert found == pytest.approx(expected, abs=1e-4)


def test_the_collector_is_left_as_it_was():
    with pytest.raises(ValueError, match="inside"), collector_paused():
        with collector_paused():
            pass
        assert not gc.isenabled()
        raise ValueError("inside")
    assert gc.isenabled()
