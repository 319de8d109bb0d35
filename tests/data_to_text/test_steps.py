"""The steps of the method, each on a worked example."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.align import align
from dnlg.data_to_text.alignment.mentions import find_value
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import PROSE, Style
from dnlg.data_to_text.grammar.fragment import Fragment, Gap, encode_fragment
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.mr.names import spell_out
from dnlg.data_to_text.ranking.mbr import MbrScorer, encode_example, examples_table
from dnlg.data_to_text.ranking.ngrams import clipped_matches, corpus_of
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS, FEATURES
from dnlg.data_to_text.ranking.tune import Trial, fit_weights
from dnlg.data_to_text.search.chart.index import Index
from dnlg.data_to_text.search.chart.layout import index_table
from dnlg.data_to_text.search.chart.search import Search
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.writer import Writer
from dnlg.formats import parse_record
from dnlg.languages import language
from dnlg.metrics import bleu
from dnlg.utils.ragged import Ragged


def ontology(*fields):
    return Ontology(Settings(), Style(True, True, (), {}), {field.name: field for field in fields})


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("5", "rated 5, not 3.5 or 5.5 or 15 or 5-6", ["5"]),
        ("s", "it's size s", ["s"]),
        ("1299", "$1,299.00 or 12990", ["1,299.00"]),
        ("Red  Oak", "in red oak.", ["red oak"]),
        ("red", "infrared, blue-red, reddish", []),
    ],
)
def test_a_value_is_found_only_whole(value, text, found):
    assert [text[start:end] for start, end in find_value(value, text, [])] == found


def test_a_shared_value_goes_to_the_field_whose_words_are_around_it():
    fields = Field("cost", contexts=(("+1 price", 0.8),)), Field("score", contexts=(("+1 rating", 0.8),))
    aligned = align(parse_record("cost[high], score[high]"), "An high rating. High price", ontology(*fields))
    assert aligned.sentences == ((" a", " ⟦score⟧", " rating", "."), (" ⟦cost⟧", " price", "."))


@pytest.mark.parametrize(
    ("value", "label"), [("£40-50", "cost~£5-9"), ("steep", "cost~low"), ("LOW", "cost~low")]
)
def test_a_new_value_borrows_the_frame_of_the_one_most_like_it(value, label):
    cost = Field("cost", framed=(("low", "low"), ("£5-9", "£5-9")), open=False)
    [found] = ontology(cost).labels(parse_record({"cost": value}))
    assert (found.name, found.borrowed) == (label, value != "LOW")
    assert found.value == (value if found.borrowed else "low")


def test_search_recombines_fragments_and_leaves_out_an_optional_gap():
    counts = {
        Fragment("top", "", (" ⟦a⟧", " sits", Gap("below", ("b",), optional=True))): 3,
        Fragment("below", "", (" on", " ⟦b⟧")): 3,
        Fragment("below", "", (" at", " ⟦b⟧")): 1,
        Fragment("below", "", (" by", " ⟦c⟧")): 1,
    }
    search = Search(Index(index_table({encode_fragment(f): n for f, n in counts.items()})), beam=20)

    def trees(*labels):
        return [
            ("".join(tree.tokens), np.exp(tree.score)) for tree in search.candidates("top", "", labels, 9)
        ]

    # Each site's total count has half added to it.
    assert trees("a", "b") == [
        (" ⟦a⟧ sits on ⟦b⟧", pytest.approx(3 / 3.5 * 3 / 4.5)),
        (" ⟦a⟧ sits at ⟦b⟧", pytest.approx(3 / 3.5 * 1 / 4.5)),
    ]
    assert [text for text, _ in trees("a", "c")] == [" ⟦a⟧ sits by ⟦c⟧"]
    assert [text for text, _ in trees("a")] == [" ⟦a⟧ sits"]
    assert trees("b") == trees("a", "b", "c") == trees("a", "d") == []


def test_mbr_gives_the_expected_share_of_n_grams_that_a_reference_has():
    corpus = Counter({("⟦a⟧", "is", "red"): 3, ("⟦a⟧", "was", "red"): 1})
    mbr = MbrScorer(examples_table({encode_example("", ["a"], words): n for words, n in corpus.items()}))
    shape = Shape("", (Label("a", "a", "", ""),))
    common, odd = mbr.features(shape, [("⟦a⟧", "is", "red"), ("red", "is", "new")]) * 1.05
    assert common[[0, 2, 4]] == pytest.approx([(1 + 0.75 + 1) / 3, 0.75, 0.75])
    assert odd[[0, 2, 4]] == pytest.approx([(1 + 0.75) / 3, 0, 0])


def test_a_repeated_word_agrees_only_as_often_as_the_neighbours_repeat_it():
    counts = {encode_example("", ["a"], ("x", "x")): 1, encode_example("", ["a"], ("x", "y")): 3}
    shape = Shape("", (Label("a", "a", "", ""),))
    [found] = MbrScorer(examples_table(counts)).features(shape, [("x", "x", "x")]) * 1.05
    assert found[0] == pytest.approx((1 + 0.25 + 0) / 3)


def test_tuning_turns_to_the_feature_that_predicts_overlap():
    def row(value):
        return tuple(value * (name == "sentences") for name in FEATURES)

    trial = Trial((row(1.0), row(2.0)), ((9, 8, 7, 6, 10, 9, 8, 7, 10), (5, 3, 2, 1, 10, 9, 8, 7, 10)), 1)
    assert fit_weights([trial] * 100)["sentences"] < -1
    assert fit_weights([trial] * 3) == DEFAULT_WEIGHTS


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("maxLoad", "max load"),
        ("USB_ports", "USB ports"),
        ("haspetdoors", "has pet doors"),
        ("carpet", "carpet"),
    ],
)
def test_names_are_spelled_out(name, words):
    assert spell_out(name, {"has", "pet", "door", "car"}, ("s",)) == words


@pytest.mark.parametrize(
    ("article", "words"),
    [
        (
            "an",
            "Indian, 8 GB, 11 inch, 18, £80, HDMI, hour, A+, l2, Émile, umbrella, unimportant, SUV",
        ),
        (
            "a",
            "European, one-star, USB, 110, 1,800, unique, useful, house, NASA, McDonald, b, red, (UK)",
        ),
        ("an", "1800s, LED"),
        ("a", "RAW, Oaxacan"),
    ],
)
def test_a_or_an(article, words):
    assert {word: language("en").before("a", word) for word in words.split(", ")} == dict.fromkeys(
        words.split(", "), article
    )


@pytest.mark.parametrize(
    ("mr", "words"),
    [
        ("pets_allowed=no", "Pets are not allowed."),
        ("accepts_cash=no", "It does not accept cash."),
        ("pets_allowed", "Are pets allowed?"),
        ("washable=yes", "It is washable."),
        ("garden=no", "It has no garden."),
        ("has_lift=dontcare", "It does not matter whether it has a lift."),
        ("ports=4;battery=yes", "It has 4 ports and a battery."),
    ],
)
def test_plain_wording(mr, words):
    writer = Writer(Learned.untrained(Ontology(Settings(), PROSE, {})))
    record = replace(parse_record(f"inform({mr})"), act="")
    assert next(writer.texts(record, Choices())).text == words


_TEXTS = st.lists(st.lists(st.integers(0, 3), max_size=9), min_size=1, max_size=4)


@given(_TEXTS, _TEXTS)
def test_tuning_counts_matches_as_bleu_does(references, candidates):
    pooled = bleu.pool([list(map(str, each)) for each in references], shorter_wins=True)
    counts = [bleu.count_bleu(list(map(str, each)), pooled) for each in candidates]
    found = clipped_matches(corpus_of(Ragged.of(references), 4), Ragged.of(candidates))
    assert found.tolist() == [[each[f"matches_{n}"] for n in range(1, 5)] for each in counts]
