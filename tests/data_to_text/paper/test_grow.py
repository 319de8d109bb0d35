import math

import pytest

from dnlg.data_to_text.paper.features import DEPENDENCIES, dependency_features
from dnlg.data_to_text.paper.grow import Grower

SELLS = "@name/N/1/subj sells/V/-1/root @item/N/1/obj"
SELLS_GOOD = "@name/N/1/subj sells/V/-1/root good/A/3/mod @item/N/1/obj"
IS_IN = "@name/N/1/subj is/V/-1/root in/P/1/prep @town/N/2/pobj"
SELLS_FROM = "@name/N/1/subj sells/V/-1/root @item/N/1/obj from/P/2/prep @town/N/3/pobj"
# The verb takes a name and an item 6 times in 8, else a name and a preposition.
# An item takes nothing 3 times in 6, an adjective twice and a preposition once. All else is certain.
WORKED = [SELLS] * 3 + [SELLS_GOOD] * 2 + [SELLS_FROM] + [IS_IN] * 2


def shape(tree):
    site = tree.feature.site
    return (site.label or site.tag) + (f"({' '.join(map(shape, tree.children))})" if tree.children else "")


@pytest.fixture
def grow(parse, count):
    def grow(corpus, plan, beam=20):
        grower = Grower(dependency_features(count(map(parse, corpus))[DEPENDENCIES]))
        return [
            (" ".join(map(shape, g.sentences)), math.exp(g.score)) for g in grower.grow(plan.split(), beam)
        ]

    return grow


def test_algorithm_1_scores_trees_by_equation_6(grow):
    assert grow(WORKED, "name item") == [
        ("V(name item)", pytest.approx(6 / 8 * 3 / 6)),
        ("V(name item(A))", pytest.approx(6 / 8 * 2 / 6)),
    ]


def test_a_beam_of_one_gives_the_likeliest_tree(grow):
    assert grow(WORKED, "name item", beam=1) == [("V(name item)", pytest.approx(6 / 8 * 3 / 6))]


def test_a_feature_with_a_label_outside_the_plan_is_passed_over(grow):
    assert grow(WORKED, "name town") == [("V(name P(town))", pytest.approx(2 / 8))]


def test_more_labels_beat_a_likelier_feature(grow):
    assert grow(WORKED, "name item town")[0] == ("V(name item(P(town)))", pytest.approx(6 / 8 * 1 / 6))


def test_features_follow_the_planned_order(grow):
    corpus = [SELLS] * 3 + ["@item/N/1/subj suits/V/-1/root @name/N/1/obj"]
    assert grow(corpus, "item name") == [("V(item name)", pytest.approx(1 / 4))]


def test_the_order_gives_way_before_a_label_does(grow):
    assert grow([SELLS], "item name") == [("V(name item)", 1)]


def test_the_first_label_is_in_the_first_sentence(grow):
    corpus = ["@a/N/1/subj is/V/-1/root | @b/N/1/subj is/V/-1/root"] * 3
    corpus += ["@b/N/1/subj is/V/-1/root | @a/N/1/subj is/V/-1/root"]
    assert grow(corpus, "b a") == [("V(b) V(a)", pytest.approx(1 / 4 * 1 / 4))]


def test_labels_left_over_get_a_further_tree(grow):
    corpus = [SELLS, "in/P/-1/root @town/N/0/pobj"]
    assert grow(corpus, "name item town")[0] == ("V(name item) P(town)", pytest.approx(1 / 2 * 1 / 2))


def test_a_rare_label_is_said_however_unlikely(grow):
    assert grow([SELLS] * 2000 + [SELLS_FROM], "name item town")[0][0] == "V(name item(P(town)))"


def test_no_tree_without_a_label_that_every_feature_needs(grow):
    assert grow(WORKED, "item") == []


def test_nesting_features_end(grow):
    nested = "@name/N/-1/root " + " ".join(f"very/A/{i}/mod" for i in range(500))
    assert grow([nested], "name")[0][0] == "name(A(A))"
