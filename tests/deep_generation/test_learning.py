"""The SVMs, the lineariser and the alignment, each on a problem whose answer is known."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from dnlg.deep_generation.alignment import align
from dnlg.deep_generation.cascade.accuracy import count_steps, step_scores
from dnlg.deep_generation.cascade.lexemes import Lexemes
from dnlg.deep_generation.deepening import Government, deepen
from dnlg.deep_generation.linearisation.families import WIDTH
from dnlg.deep_generation.linearisation.orders import best_orders, of_orders
from dnlg.deep_generation.linearisation.templates import BITS
from dnlg.deep_generation.pairs import Pair
from dnlg.deep_generation.store import read_classifiers, write_weights
from dnlg.deep_generation.svm.examples import POOLED, example
from dnlg.deep_generation.training import fitting
from dnlg.deep_generation.training.pairs import TreePair
from dnlg.errors import RowError
from dnlg.treebank import Node, Sentence

PARITY = [
    example("parity", "n", [f"last {n % 10}", f"all {n}"], ("odd" if n % 2 else "even",)) for n in range(200)
]


def test_a_classifier_ignores_the_order_of_its_examples_and_survives_storage(tmp_path):
    weights = fitting.fit(("parity", "n"), PARITY)
    assert fitting.fit(("parity", "n"), random.Random(0).sample(PARITY, len(PARITY))) == weights
    pooled = fitting.fit(("parity", POOLED), PARITY[:1])
    write_weights(tmp_path, [weights, pooled])
    classifiers = read_classifiers(tmp_path)
    assert classifiers.best("parity", "n", ["last 7", "all 997"]) == ("odd",)
    assert classifiers.best("parity", "n", ["last 4"]) == ("even",)
    assert classifiers.best("parity", "unseen", ["last 7"]) == ("even",)
    assert classifiers.best("other step", "n", []) is None


def test_a_large_classifier_learns_from_a_bounded_sample():
    shares = fitting.sampling_shares({("parity", "n"): 4 * fitting.MOST_EXAMPLES, ("parity", POOLED): 200})
    names = [name for each in PARITY for name, _ in fitting.sampled([each], shares)]
    assert names.count(("parity", POOLED)) == 200
    assert 30 < names.count(("parity", "n")) < 70


def test_a_part_that_is_too_rare_to_be_chosen_is_not_fitted():
    odd_one = example("parity", "n", ["all 0.5"], ("neither",))
    assert "neither" in fitting.fit(("parity", "n"), [*PARITY, odd_one]).parts
    assert fitting.fit(("parity", "n"), [*PARITY * 300, odd_one]).parts == ("even", "odd")


def test_copies_of_an_example_are_sampled_apart():
    drawn = [
        (name, each)
        for other in PARITY[1:]
        for name, each in fitting.sampled([PARITY[0], other], {("parity", "n"): 0.5})
    ]
    assert 70 < drawn.count((("parity", "n"), PARITY[0])) < 130


def test_a_wide_beam_ranks_orders_as_their_features_do():
    generator = np.random.default_rng(0)
    weights = generator.normal(size=1 << BITS).astype(np.float32)
    families = generator.integers(0, 1000, (3, 6, WIDTH)).astype(np.uint32)
    best = best_orders(families.reshape(-1, WIDTH), np.arange(0, 19, 6), np.zeros(18, int), weights, beam=120)
    found, scores = best.orders.values.reshape(3, 120, 5), best.scores.reshape(3, 120)
    for family in range(3):
        assert sorted(map(tuple, found[family])) == list(permutations(range(5)))
        exact = weights[of_orders(families, np.full(120, family), found[family])].sum(1)
        assert exact - exact[0] == pytest.approx(scores[family] - scores[family, 0], abs=1e-3)


def headed(animal, verb, food):
    """`the ANIMAL has VERBed on the FOOD`, with function words as heads, and a deep tree that names few."""
    words = [
        ("the", "DT", 2, "det"),
        (animal, "NN", 3, "subj"),
        ("have", "VH", 0, "ROOT"),
        (verb, "VV", 3, "analyt_perf"),
        ("on", "IN", 4, "obl_obj"),
        ("the", "DT", 7, "det"),
        (food, "NN", 5, "prepos"),
    ]
    forms = {"have": "has", verb: f"{verb}ed"}
    surface = Sentence(tuple(Node(*word, form=forms.get(word[0], word[0])) for word in words))
    deep = (
        Node(food, "NN", 3, "II", links=(7,)),
        Node(animal, "NN", 3, "I", links=(1, 2)),
        Node(verb, "VV", 0, "ROOT", links=(3, 4)),
        Node("pers3", "PP", 3, "III"),
    )
    return Sentence(deep), surface


def test_alignment_finds_each_node_s_own_word_and_adopts_the_unnamed():
    deep, surface = headed("goat", "chew", "straw")
    assert [node.links for node in align(deep, surface).deep] == [(7, 5, 6), (2, 1), (4, 3), ()]
    with pytest.raises(RowError, match="other words"):
        align(deep, headed("hen", "peck", "corn")[1])


def test_a_word_whose_id_is_lost_is_not_learned_as_a_function_word():
    deep, surface = headed("goat", "chew", "straw")
    lost = Sentence(tuple(replace(node, links=()) if node.lemma == "chew" else node for node in deep.nodes))
    assert align(lost, surface).deep[2].links == (4, 3)
    counts = {("inserted", "chew"): 1, ("lexemes", "chew", "VV", "chew"): 30, ("inserted", "the"): 1}
    assert Lexemes.of(counts).function_words == {"the"}


def test_deep_trees_may_have_the_surface_trees_relations(train_generator):
    def pair(noun):
        surface = Node("the", "DET", 2, "det", form="the"), Node(noun, "NOUN", 0, "root", form=noun)
        return TreePair(Sentence(surface), (Node(noun, "NOUN", 0, "root", "Definite=Def", links=(2, 1)),))

    generator = train_generator([pair("goat"), pair("hen")])
    assert generator.generate(Sentence(pair("yak").deep)).tokens == ("the", "yak")
    assert generator.generate(Sentence((Node("yak", "NOUN", 0, "root"),))).tokens == ("yak",)


def test_function_words_may_be_heads(train_generator):
    pairs = [
        headed(animal, verb, food)
        for animal in ("goat", "hen", "ox")
        for verb in ("chew", "feast", "munch")
        for food in ("straw", "corn")
    ]
    generator = train_generator([TreePair(surface, align(deep, surface).deep) for deep, surface in pairs])
    deep, surface = headed("yak", "snack", "moss")
    text = generator.generate(deep)
    assert text.tokens == tuple(node.form for node in surface.nodes)
    arcs = [tuple(line.split("\t")[6:8]) for line in text.conll.splitlines()[1:]]
    assert arcs == [(str(node.head), node.relation) for node in surface.nodes]

    # Gold trees that differ from all training in one lemma and one relation.
    odd = list(surface.nodes)
    odd[4] = Node("upon", "IN", 4, "adv")
    counts = count_steps(
        [Pair(align(deep, surface).deep, tuple(odd))],
        generator.generator.classifiers,
        generator.generator.lexemes,
    )
    assert step_scores(counts) == {
        "hypernode_accuracy": 100,
        "hypernode_decisions": 4,
        "lemma_accuracy": 75,
        "lemma_decisions": 4,
        "intra_hypernode_accuracy": 100,
        "intra_hypernode_decisions": 4,
        "inter_hypernode_accuracy": 50,
        "inter_hypernode_decisions": 2,
    }


def test_a_mood_that_was_seldom_met_keeps_its_auxiliary(train_generator):
    def pair(verb, *auxiliaries):
        feats = "Tense=Past|VerbForm=Part" if "be" in auxiliaries else "VerbForm=Inf"
        nodes = [Node("it", "PRON", len(auxiliaries) + 2, "nsubj", form="it")]
        for number, lemma in enumerate(auxiliaries):
            own = "Mood=Ind|Tense=Pres|VerbForm=Fin" if number == 0 else "VerbForm=Inf"
            relation = "aux:pass" if lemma == "be" else "aux"
            nodes.append(Node(lemma, "AUX", len(auxiliaries) + 2, relation, own, form=lemma))
        nodes.append(Node(verb, "VERB", 0, "root", feats, form=verb))
        return TreePair(Sentence(tuple(nodes)), deepen(tuple(nodes), Government.of({}), "dsynt").deep)

    common = [pair(verb, auxiliary) for verb in ("cut", "set", "hit") for auxiliary in ("be", "can")] * 20
    model = train_generator([*common, pair("put", "would"), pair("let", "would")])
    text = model.generate(Sentence(pair("cut", "would", "be").deep))
    assert sorted(word.lower() for word in text.tokens) == ["be", "cut", "it", "would"]
