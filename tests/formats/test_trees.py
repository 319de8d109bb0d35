"""Reading and writing single sentences. They are written here with spaces for tabs, and ~ for a space."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tree_files import format_conll09, format_sr19

from dnlg.errors import RowError
from dnlg.formats.trees import (
    MAX_DEPENDENTS,
    MAX_WORDS,
    format_conllu,
    is_deep,
    parse_tree,
)
from dnlg.treebank import Multiword, Node, Sentence


def rows(*lines):
    return "".join(
        (line if line[0] == "#" else line.replace(" ", "\t").replace("~", " ")) + "\n" for line in lines
    )


def shape(*heads):
    return rows(*(f"{id} w w X _ _ {head} dep _ _" for id, head in enumerate(heads, 1)))


UD = rows(
    "# sent_id = s1",
    "# text = Parle du 10 000_ en core",
    "0.1 tu tu PRON _ _ _ _ 1:nsubj _",
    "1 Parle parler VERB V Mood=Imp|Person=2 0 root 0:root _",
    "2-3 du _ _ _ _ _ _ _ Note=x",
    "2 de de ADP _ _ 4 case _ _",
    "3 le le DET _ _ 4 det _ _",
    "4 10~000 10~000 NUM _ Number=Plur|NumType=Card 1 obl _ Gloss=x|SpaceAfter=No|Translit=y",
    "4.1 parle parler VERB _ _ _ _ 1:conj _",
    "5 _ _ SYM _ _ 1 punct _ _",
    "6 en encore ADV _ _ 1 advmod _ _",
    "7 core _ X _ _ 6 goeswith _ _",
)


def test_conllu_round_trips():
    sentence = parse_tree(UD)
    assert format_conllu(sentence) == UD
    assert sentence.multiwords == (Multiword(2, 3, "du", misc="Note=x"),)
    assert [(node.form, node.lemma) for node in sentence.nodes[3:]] == [
        ("10 000", "10 000"),
        ("_", "_"),
        ("en", "encore"),
        ("core", ""),
    ]
    assert (sentence.nodes[3].space_after, sentence.nodes[3].misc) == (False, "Gloss=x|Translit=y")
    assert not sentence.ids


def test_sr19_input_has_lemmas_and_no_forms():
    text = rows("9 ! _ PUNCT _ lin=+1 4 punct _ _", "4 go _ VERB _ Tense=Past|Mood=Ind 0 root _ _")
    sentence = parse_tree(text)
    assert sentence == Sentence(
        (Node("go", "VERB", 0, "root", "Mood=Ind|Tense=Past"), Node("!", "PUNCT", 1, "punct", lin=1)),
        ids=(4, 9),
    )
    assert "original_id" not in format_sr19(sentence)


def test_sr19_training_rows_come_in_word_order():
    text = rows("1 go went VERB _ original_id=2 0 root _ _", "2 we We PRON _ original_id=1 1 nsubj _ _")
    sentence = parse_tree(text)
    assert [(node.lemma, node.form, node.head) for node in sentence.nodes] == [
        ("we", "We", 2),
        ("go", "went", 0),
    ]
    assert sentence.ids == (2, 1)
    assert format_sr19(sentence) == text
    assert parse_tree(format_conllu(sentence)) == replace(sentence, ids=())


def test_a_dropped_subject_goes_before_its_head_and_has_no_link():
    sentence = parse_tree(
        rows(
            "1 venir _ VERB _ id2=1|id1=3|original_id=3 0 ROOT _ _",
            "2 _ _ PRON _ id1=99887766|Person=3 1 A1 _ _",
            "3 hoy _ ADV _ id1=2|original_id=1 1 A1INV _ _",
        )
    )
    assert [(node.lemma, node.form, node.links) for node in sentence.nodes] == [
        ("hoy", "", (2,)),
        ("", "", ()),
        ("venir", "", (3, 1)),
    ]


@pytest.mark.parametrize(
    ("feats", "links"),
    [
        ("id0=4", (4,)),
        ("id0=4|id1=3|id2=4", (4, 3)),
        ("id0=9|id1=3|id2=4", (3, 4)),
        ("id0=36_prosubj|coref_id=2", ()),
        ("id0=7bis|id1=7", (7,)),
    ],
)
def test_correspondences(feats, links):
    sentence = parse_tree(rows(f"1 mar mar _ NN NN dpos=N|{feats} _ 0 _ ROOT ROOT _ _"))
    assert (sentence.nodes[0].links, sentence.nodes[0].feats) == (links, "dpos=N")
    assert parse_tree(format_conll09(sentence)) == sentence


def test_the_quirks_of_fourteen_columns():
    deep = parse_tree(
        rows("1 dar Oper1 _ VV VV id0=2 _ 0 _ ROOT ROOT _ _", "2 Ana él _ PP PP id0=1 _ 1 _ I I _ _")
    )
    assert [node.lemma for node in deep.nodes] == ["dar", "él"]
    surface = parse_tree(
        rows(
            "1 por_fin por_fin _ RB RB _ _ 3 _ adv adv _ _ _ A0",
            "2 _ _ _ _ _ _ _ 1 _ aux_phras aux_phras _ _ _ _",
            "3 llueve _ llover _ VV _ mood=IND _ 0 _ ROOT Y llover.01 _ _",
        )
    )
    assert surface.nodes[1:] == (
        Node("", "", 1, "aux_phras"),
        Node("llover", "VV", 0, "ROOT", "mood=IND", form="llueve"),
    )
    assert parse_tree(format_conll09(surface)) == surface


@pytest.mark.parametrize(
    ("words", "deep"),
    [
        ("NOUN/root", False),
        ("NN/ROOT", True),
        ("VV/ROOT NN/I", True),
        ("VERB/ROOT NOUN/A1 NOUN/A2 ADV/A1INVV", True),
        ("PROPN/ROOT PROPN/NAME", True),
        ("NOUN/ROOT NOUN/COORD", True),
        ("NNP/ROOT NNP/NAME", False),
        ("NNP/ROOT NNP/NAME NNP/NAME NN/DEP ./P", False),
        ("VV/ROOT NN/subj", False),
        ("VERB/root NOUN/nsubj", False),
    ],
)
def test_deep_or_surface(words, deep):
    pairs = (word.split("/") for word in words.split())
    nodes = [Node("w", upos, min(at, 1), relation) for at, (upos, relation) in enumerate(pairs)]
    assert is_deep(nodes) == is_deep(nodes[::-1]) == deep


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (shape(0, 3, 4, 3), "cycle", 3),
        (shape(0, 2), "cycle", 2),
        (shape(2, 1), "no_root", 1),
        (shape(0, 1, 0), "several_roots", 3),
        (shape(0, 5), "missing_head", 2),
        (shape(0, "_"), "missing_head", 2),
        (shape(0, -1), "missing_head", 2),
        (shape(0) + shape(0), "duplicate_id", 2),
        (shape(0) + rows("² w w X _ _ 1 dep _ _"), "bad_id", 2),
        (shape(0) + rows("0 w w X _ _ 1 dep _ _"), "bad_id", 2),
        (shape(0) + rows("2 w w X _ 1 dep _ _"), "wrong_columns", 2),
        (shape(0) + rows("2 w~w w X _ 1 dep _ _"), "wrong_columns", 2),
        (shape(0) + rows("2 w w X _ _ _ 1 dep _ _"), "wrong_columns", 2),
        (rows("1 a b a _ NN NN _ _ 0 _ ROOT ROOT _ _"), "wrong_columns", 1),
        (shape(0) + rows("2 w w X _ lin=left 1 dep _ _"), "bad_lin", 2),
        (shape(0) + rows("2 w w X _ original_id=1 1 dep _ _"), "bad_original_id", 1),
        (shape(0, 1) + rows("2-3 ww _ _ _ _ _ _ _ _"), "bad_multiword", 3),
        (shape(0) + rows("2 \udcff w X _ _ 1 dep _ _"), "bad_encoding", 2),
        (shape(0) + "\n" + shape(0), "several_trees", 3),
        ("\n# sent_id = 1\n", "no_words", 2),
        ("", "no_words", 1),
        (shape(*range(MAX_WORDS + 1)), "too_many_words", 1),
        (shape(0, *[1] * (MAX_DEPENDENTS + 1)), "too_many_dependents", 1),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_tree_names_its_line(text, code, line):
    with pytest.raises(RowError, match=rf"^Line {line}: .*\. [A-Z].*\.$") as error:
        parse_tree(text)
    assert error.value.code == code


def test_trees_at_the_limits():
    assert len(parse_tree(shape(*range(MAX_WORDS))).nodes) == MAX_WORDS
    assert len(parse_tree(shape(0, *[1] * MAX_DEPENDENTS)).nodes) == MAX_DEPENDENTS + 1


@st.composite
def sentences(draw):
    size = draw(st.integers(1, 6))
    order = draw(st.permutations(range(1, size + 1)))
    heads = {position: draw(st.sampled_from(order[:at] or [0])) for at, position in enumerate(order)}
    words = st.sampled_from(["a", "b c", "#", "é", "1", '"', "|"])
    node = st.builds(
        Node,
        words,
        st.just("X"),
        st.just(0),
        st.just("dep"),
        st.sampled_from(["", "a=1|B=2", "idiom=yes"]),
        form=draw(st.sampled_from([words, st.just("")])),
        lin=st.integers(-3, 3),
        links=st.lists(st.integers(1, 20), unique=True, max_size=3).map(tuple),
    )
    return Sentence(tuple(replace(draw(node), head=heads[position]) for position in range(1, size + 1)))


@given(sentences(), st.sampled_from([format_conllu, format_sr19, format_conll09]), st.data())
def test_any_tree_round_trips_whatever_its_ids_and_the_order_of_its_rows(sentence, write, data):
    assert parse_tree(write(sentence)) == sentence
    size = len(sentence.nodes)
    ids = data.draw(st.lists(st.integers(1, 10**9), min_size=size, max_size=size, unique=True))
    lines = data.draw(st.permutations(write(replace(sentence, ids=tuple(ids))).splitlines()))
    assert parse_tree("\n".join(lines)).nodes == sentence.nodes
