"""Fits a small tree for each word, which tells how likely a table makes it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from math import log

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from dnlg.data_to_text.mr.cells import LOOSE, Cell
from dnlg.data_to_text.search.neighbours.decision_trees import Trees
from dnlg.data_to_text.search.neighbours.features import NUMBER, subject_of
from dnlg.data_to_text.search.neighbours.learn_mentions import learn_mentions
from dnlg.data_to_text.search.neighbours.meanings import Conditions, Licences, Meanings
from dnlg.data_to_text.search.neighbours.patterns import Example
from dnlg.data_to_text.tokens import is_slot, word_of

MOST_WORDS, MOST_LEAVES = 1_500, 12  # they bound the time: each word has a tree
EXPLAINED = 0.4  # tables explain a word if, where it is used, it is on average this likely
# An explained word is grounded if it is all but certain, or if nearly all its tables have a record or value
# that many others lack. A tree can learn by heart which tables had a word, and that is no ground.
CERTAIN, NEEDED, TELLING = 0.65, 0.95, 0.6
COVERED = 0.6  # so is one whose condition is met in this share of its uses
WITH_LOOSE = 0.7  # a noun is a unit that no table has if this share of its uses follow a loose number
LOOSE_FROM, LOOSE_REACH = 5, 3  # such uses, and how many words back the number may be
TWICE_FROM, THRICE_FROM = 40, 400  # texts, from which a word must be seen so often to get a tree
G_MARGIN = 3  # beyond the G statistic that the best of the columns would reach by chance


def learn_licences(
    examples: Sequence[Example],
    tables: Sequence[Mapping[str, Cell]],
    matrix: NDArray[np.float32],
    names: Sequence[str],
) -> Licences:
    texts = [
        {word_of(t) for p in example.patterns for t in p.tokens if not is_slot(t)} for example in examples
    ]
    counts = Counter(word for text in texts for word in sorted(text))
    least = 1 + (len(texts) >= TWICE_FROM) + (len(texts) >= THRICE_FROM)
    words = sorted({word for word, n in counts.most_common(MOST_WORDS) if n >= least} - _baseless(examples))
    # A split must pass a G test, the stricter the more columns there are to choose from.
    gain = (2 * log(matrix.shape[1] + 1) + G_MARGIN) / (2 * len(texts) * log(2))
    columns = np.asfortranarray(matrix)
    flags = matrix[:, [not name.startswith(NUMBER) for name in names]] > 0
    flags = flags[:, flags.mean(0) <= TELLING]
    grounded = set()
    fitted, chances, typical, first_tests = [], [np.zeros(0)], [], {}
    for word in words:
        used = np.array([word in text for text in texts])
        tree = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=MOST_LEAVES,
            min_samples_leaf=2,
            min_impurity_decrease=gain,
            random_state=0,
        ).fit(columns, used)
        fitted.append(tree.tree_)
        chances.append(tree.tree_.value[:, 0, -1])
        typical.append(round(float(chances[-1][tree.apply(matrix[used])].mean()), 4))
        first_tests[word] = [subject_of(names[column]) for column in tree.tree_.feature[:1] if column >= 0]
        if typical[-1] >= CERTAIN or (
            typical[-1] >= EXPLAINED and flags[used].mean(0).max(initial=0) >= NEEDED
        ):
            grounded.add(word)
    explained = tuple(word for word, chance in zip(words, typical, strict=True) if chance >= EXPLAINED)
    trees, by_node = Trees.of(fitted, range(matrix.shape[1])), np.concatenate(chances)
    conditions = Conditions(trees, by_node, names)
    covered = Counter(
        word
        for text, numbers in zip(texts, matrix, strict=True)
        for word in text.intersection(compress(words, conditions.met(numbers).tolist()))
    )
    grounded |= {word for word in explained if covered[word] >= COVERED * counts[word]}
    mentions, fields = learn_mentions(examples, tables, [text.intersection(words) for text in texts])
    subjects = {word: (*first_tests[word], *fields.get(word, ())) for word in sorted(grounded)}
    meanings = Meanings(tuple(words), tuple(typical), explained, tuple(sorted(grounded)), subjects, mentions)
    return Licences(meanings, trees, by_node)


def _baseless(examples: Sequence[Example]) -> set[str]:
    """The nouns that follow numbers which no cell gives: the units of a measure that the tables lack."""
    uses: Counter[str] = Counter()
    loose: Counter[str] = Counter()
    for pattern in (pattern for example in examples for pattern in example.patterns):
        for at in pattern.nouns:
            uses[noun := word_of(pattern.tokens[at])] += 1
            loose[noun] += any(
                is_slot(token) and LOOSE in token for token in pattern.tokens[max(0, at - LOOSE_REACH) : at]
            )
    return {noun for noun, count in loose.items() if count >= max(LOOSE_FROM, WITH_LOOSE * uses[noun])}
