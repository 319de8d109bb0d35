import math

import pytest

from dnlg.data_to_text.paper.features import (
    DEPENDENCIES,
    FIRST,
    LATER,
    RARITY,
    ROOT,
    WORDS,
    Site,
    WordFeatures,
    dependency_features,
)

TEXTS = [
    "@name/N/1/subj sells/V/-1/root tea/N/1/obj",
    "@name/N/1/subj sells/V/-1/root tea/N/1/obj",
    "@name/N/1/subj brews/V/-1/root green/A/3/mod tea/N/1/obj",
    "@name/N/1/subj closes/V/-1/root | it/P/1/subj opens/V/-1/root",
]
VERB = Site("", "", FIRST, "", "V")


@pytest.fixture
def counts(parse, count):
    return count(map(parse, TEXTS))


def shares(features):
    return [([child.relation for child in f.children], math.exp(f.log_probability)) for f in features]


def test_equation_5(counts):
    features = dependency_features(counts[DEPENDENCIES])
    assert shares(features[VERB]) == [
        (["subj", "obj"], pytest.approx(3 / 4)),
        (["subj"], pytest.approx(1 / 4)),
    ]
    assert shares(features[Site("", "V", "obj", "", "N")]) == [
        ([], pytest.approx(2 / 3)),
        (["mod"], pytest.approx(1 / 3)),
    ]
    assert shares(features[Site("", "V", "subj", "name", "N")]) == [([], 1)]


def test_sentences_hang_under_one_root(counts):
    assert shares(dependency_features(counts[DEPENDENCIES])[ROOT]) == [
        ([FIRST], pytest.approx(3 / 4)),
        ([FIRST, LATER], pytest.approx(1 / 4)),
    ]


def test_only_the_rarer_features_of_a_site_are_charged_for_rarity(counts):
    common, rare = dependency_features(counts[DEPENDENCIES])[VERB]
    assert common.cost == pytest.approx(math.log(4 / 3))
    assert rare.cost == pytest.approx(math.log(4) + RARITY * (1 - 1 / math.sqrt(3)))


def test_word_features(counts):
    transitive = dependency_features(counts[DEPENDENCIES])[VERB][0]
    assert WordFeatures(counts[WORDS]).of(transitive) == [
        ("", " sells", (" ⟦name⟧", " tea"), pytest.approx(math.log(2 / 3))),
        ("", " brews", (" ⟦name⟧", " tea"), pytest.approx(math.log(1 / 3))),
    ]
