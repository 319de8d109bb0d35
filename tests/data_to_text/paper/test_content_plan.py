import math
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnlg.data_to_text.content_plan import BIGRAMS, LABELS, ContentPlanner
from dnlg.data_to_text.grammar.parsed import Node


@pytest.fixture(scope="session")
def planner(count):
    def planner(sequences):
        # One sentence for each label, so that every pair crosses a sentence boundary.
        counts = count([(Node(f" ⟦{x}⟧", x, "N", -1, "root"),) for x in labels] for labels in sequences)
        return ContentPlanner(counts.get(LABELS, {}), counts.get(BIGRAMS, {}))

    return planner


# 10 labels: a 4, b 3, c 3. Pairs: ab 2, ac 1, bc 1, cb 1, ca 1.
WORKED = ["abc", "ab", "acb", "ca"]


def sequence_probability(model, labels):
    """Equation 2."""
    return model.probability(labels[0]) * math.prod(model.transition(*pair) for pair in pairwise(labels))


def test_equation_1(planner):
    assert [planner(WORKED).probability(label) for label in "abcz"] == [4 / 10, 3 / 10, 3 / 10, 0]


@pytest.mark.parametrize(
    ("pair", "expected"), [("ab", 2 / 3), ("ac", 1 / 3), ("bc", 1), ("ca", 1 / 2), ("ba", 0), ("za", 0)]
)
def test_equation_3(planner, pair, expected):
    assert planner(WORKED).transition(*pair) == expected


def test_equation_2_chooses_the_plan(planner):
    model = planner(WORKED)
    assert sequence_probability(model, "abc") == pytest.approx(4 / 10 * 2 / 3 * 1)
    assert sequence_probability(model, "bca") == pytest.approx(3 / 10 * 1 * 1 / 2)
    assert sequence_probability(model, "bac") == 0
    assert model.plan("cba") == ("a", "b", "c")
    assert model.plan("ac") == ("c", "a")  # 3/10 * 1/2 against 4/10 * 1/3


def test_unseen_labels_leave_the_rest_in_order(planner):
    assert "abc" in "".join(planner(WORKED).plan("zcba"))


def test_thirty_labels(planner):
    labels = [f"field {i * 7 % 30}" for i in range(30)]
    assert planner([labels]).plan(sorted(labels)) == tuple(labels)


@given(st.lists(st.permutations("abcde"), min_size=1, max_size=6))
def test_no_order_is_likelier_than_the_plan(planner, sequences):
    model = planner(sequences)
    best = max(sequence_probability(model, order) for order in permutations("abcde"))
    assert sequence_probability(model, model.plan("abcde")) == pytest.approx(best)
