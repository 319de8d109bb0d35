import math

import pytest

from dnlg.data_to_text.paper.features import DEPENDENCIES, WORDS, WordFeatures, dependency_features
from dnlg.data_to_text.paper.grow import Grower
from dnlg.data_to_text.paper.lexicalise import MISMATCH, Lexicaliser


def words(node):
    return [node.word.strip(), *(word for child in node.children for word in words(child))]


@pytest.fixture
def lexicalise(parse, count):
    def lexicalise(corpus, plan):
        counts = count(map(parse, corpus))
        best = Grower(dependency_features(counts[DEPENDENCIES])).grow(plan.split(), 20)[0]
        score, root = Lexicaliser(WordFeatures(counts[WORDS])).lexicalise(best.sentences[0])
        return score, " ".join(words(root))

    return lexicalise


def test_the_likeliest_words(lexicalise):
    corpus = ["@name/N/1/subj opens/V/-1/root"] * 2 + ["@name/N/1/subj shuts/V/-1/root"]
    # 2/3 for the verb's word feature, and 2/3 for that of the label under it.
    assert lexicalise(corpus, "name") == (pytest.approx(math.log(2 / 3 * 2 / 3)), "opens ⟦name⟧")


def test_words_agree_with_labels_further_down(lexicalise):
    corpus = ["lies/V/-1/root in/P/0/prep @town/N/1/pobj"] * 3
    corpus += ["opens/V/-1/root at/P/0/prep @hour/N/1/pobj"]
    assert lexicalise(corpus, "hour") == (pytest.approx(math.log(1 / 4)), "opens at ⟦hour⟧")


def test_words_never_seen_together_are_used_at_a_price(lexicalise):
    corpus = [
        "@name/N/1/subj lies/V/-1/root in/P/1/prep @town/N/2/pobj",
        "opens/V/-1/root at/P/0/prep @hour/N/1/pobj",
    ]
    # Neither word fits the preposition's feature, and the preposition does not fit the label's.
    assert lexicalise(corpus, "name hour") == (pytest.approx(3 * MISMATCH), "lies ⟦name⟧ in ⟦hour⟧")
