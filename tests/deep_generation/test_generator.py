"""What holds for any tree, with the model that the demo trains."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dnlg
from dnlg.choices import Choices
from dnlg.deep_generation.alignment import whole_words
from dnlg.deep_generation.deepening import Government, deepen
from dnlg.deep_generation.trees import rearranged
from dnlg.errors import RowError
from dnlg.formats.trees import MAX_DEPENDENTS, MAX_WORDS, format_conllu, parse_tree
from dnlg.treebank import Node, Sentence

WORDS = [
    ("baker", "NOUN", "Definite=Def|Number=Sing"),
    ("plum", "NOUN", "Definite=Ind|Number=Plur"),
    ("Oslo", "PROPN", "Number=Sing"),
    ("paint", "VERB", "Aspect=Prog|Tense=Past|VerbForm=Fin"),
    ("be", "AUX", "Tense=Pres|VerbForm=Fin"),
    ("old", "ADJ", "Degree=Pos"),
    ("near", "ADP", ""),
    ("and", "CCONJ", ""),
    ("zorble", "INTJ", "Odd=Yes"),
    ("=SUM(1; 2)", "SYM", ""),
]
RELATIONS = {
    "ROOT": ["I", "II", "III", "ATTR", "COORD", "APPEND"],
    "root": ["nsubj", "obj", "obl", "amod", "conj", "case", "reparandum"],
}


@pytest.fixture(scope="module")
def generator(tree_model):
    return dnlg.load(tree_model)


@st.composite
def trees(draw):
    root, nodes = draw(st.sampled_from(sorted(RELATIONS))), []
    for position in range(draw(st.integers(1, 12))):
        lemma, upos, feats = draw(st.sampled_from(WORDS))
        head = draw(st.integers(1, position)) if position else 0
        nodes.append(Node(lemma, upos, head, draw(st.sampled_from(RELATIONS[root])) if head else root, feats))
    return tuple(nodes)


def given_lemmas(text):
    """Parsing also checks that the output is one tree."""
    return Counter(node.lemma for node in parse_tree(text.conll).nodes if not node.misc)


@given(trees(), st.randoms(use_true_random=False))
def test_rows_and_ids_change_nothing_and_each_word_is_said_once(generator, nodes, random):
    ids = [0, *random.sample(range(1, 500), len(nodes))]
    rows = [
        f"{ids[position]}\t_\t{node.lemma}\t{node.upos}\t_\t{node.feats or '_'}\t"
        f"{ids[node.head]}\t{node.relation}\t_\t_"
        for position, node in enumerate(nodes, 1)
    ]
    random.shuffle(rows)
    for baseline in False, True:
        text = generator.generate(Sentence(nodes), top=2, baseline=baseline)
        assert generator.generate("\n".join(rows), top=2, baseline=baseline) == text
        assert given_lemmas(text) == Counter(node.lemma for node in nodes)
        assert all(node.relation != "root" for node in parse_tree(text.conll).nodes if node.head)


@given(st.lists(trees(), min_size=2, max_size=5))
def test_a_text_does_not_depend_on_the_other_trees_of_its_batch(generator, forest):
    sentences = [*map(Sentence, forest)]
    foreign = Sentence((Node("start", "NOUN", 0, "ROOT"), Node("race", "NOUN", 1, "A1")))
    batch = [sentences[0], foreign, *sentences[1:]]
    first, refused, *rest = generator.generator.generate(batch, Choices(top=2))
    assert refused.code == "other_scheme"
    assert [first, *rest] == [generator.generate(sentence, top=2) for sentence in sentences]


def test_forms_spacing_and_correspondences_are_not_read(generator):
    nodes = (
        Node("paint", "VERB", 0, "ROOT", "ClauseType=Dec|Tense=Past|VerbForm=Fin"),
        Node("baker", "NOUN", 1, "I", "Definite=Def|Number=Sing"),
    )
    telling = tuple(replace(node, form="XXX", links=(7, 2), space_after=False, misc="a=b") for node in nodes)
    assert generator.generate(Sentence(telling, comments=("# text = XXX",))) == generator.generate(
        Sentence(nodes)
    )


@pytest.mark.parametrize(("root", "relation"), [("ROOT", "ATTR"), ("root", "amod")])
@pytest.mark.parametrize("heads", [[1] * MAX_DEPENDENTS, range(1, MAX_WORDS)], ids=["wide", "deep"])
def test_the_largest_trees_are_said_whole(generator, root, relation, heads):
    below = (Node(f"w{number}", "ADJ", head, relation) for number, head in enumerate(heads))
    nodes = (Node("baker", "NOUN", 0, root), *below)
    rows = (line.split("\t") for line in generator.generate(Sentence(nodes)).conll.splitlines()[1:])
    assert Counter(row[2] for row in rows if "Inserted" not in row[9]) == Counter(
        node.lemma for node in nodes
    )


def test_a_tree_built_in_code_is_checked_like_one_from_a_file(generator):
    cycle = Sentence((Node("a", "X", 0, "root"), Node("b", "X", 3, "dep"), Node("c", "X", 2, "dep")))
    with pytest.raises(RowError, match="cycle"):
        generator.generate(cycle)


def test_hints_overrule_what_was_learned(generator):
    def say(*hints):
        names = (Node(name, "PROPN", 1, "flat", lin=lin) for name, lin in zip("BCD", hints, strict=True))
        found = generator.generate(Sentence((Node("A", "PROPN", 0, "root"), *names)), top=5)
        return [found.text, *found.alternatives]

    assert say(-1, -2, 1) == ["C B A D"]
    assert say(3, 1, 2) == ["A C D B"]
    assert len(say(0, 0, 0)) == 5


def test_spans_tell_given_words_from_inserted_ones(generator):
    nodes = (
        Node("paint", "VERB", 0, "ROOT", "ClauseType=Dec|Tense=Past|VerbForm=Fin"),
        Node("baker", "NOUN", 1, "I", "Definite=Def|Number=Sing"),
        Node("apple", "NOUN", 1, "II", "Definite=Ind|Number=Sing"),
    )
    text = generator.generate(Sentence(nodes), explain=True)
    assert text.text == "The baker painted an apple."
    assert [(text.text[span.start : span.end], span.field) for span in text.spans] == [
        ("The", ""),
        ("baker", "baker"),
        ("painted", "paint"),
        ("an", ""),
        ("apple", "apple"),
        (".", ""),
    ]


@pytest.mark.parametrize(
    ("root", "relation", "tag", "named"),
    [("ROOT", "A1", "NOUN", "A1"), ("root", "ARG0", "NOUN", "ARG0"), ("ROOT", "I", "NN", "NN")],
)
def test_a_tree_of_another_scheme_is_refused(generator, root, relation, tag, named):
    with pytest.raises(RowError, match=rf"\({named}\).*--scheme"):
        generator.generate(Sentence((Node("start", tag, 0, root), Node("race", tag, 1, relation))))


def test_a_chain_of_conjuncts_cannot_get_round_the_limit(generator):
    chain = (Node("plum", "NOUN", head, "COORD", "Number=Plur") for head in range(1, 3 * MAX_DEPENDENTS))
    with pytest.raises(RowError, match="would have"):
        generator.generate(Sentence((Node("plum", "NOUN", 0, "ROOT"), *chain)))


def test_given_features_are_kept_or_reported(generator):
    nodes = (
        Node("paint", "VERB", 0, "ROOT", "ClauseType=Dec|Polarity=Neg|Tense=Past|VerbForm=Fin"),
        Node("Acme Inc.", "PROPN", 1, "II", "Number=Dual"),
    )
    text = generator.generate(Sentence(nodes))
    assert text.omitted == ("Number=Dual", "Polarity=Neg")
    assert "Number=Dual" in text.conll and text.text.endswith("Inc.")


def test_a_table_of_trees(generator):
    tree = format_conllu(Sentence((Node("plum", "NOUN", 0, "root", "Number=Plur"),)))
    (row,) = generator.generate_table(pa.table({"id": [7], "conll": [tree]})).to_pylist()
    assert (row["id"], row["text"], row["tokens"]) == ("7", "Plums", ["Plums"])
    with pytest.raises(RowError, match="Row 1 "):
        generator.generate_table(pa.table({"conll": [tree, None]}))


def test_a_dropped_node_leaves_its_dependents_to_its_head():
    nodes = (Node("a", "X", 2, "dep"), Node("b", "X", 3, "dep"), Node("c", "X", 0, "root"))
    assert [(node.lemma, node.head) for node in rearranged(nodes, [3, 1])] == [("c", 0), ("a", 1)]


SPLIT = """1 The the DET _ Definite=Def|PronType=Art 2 det _ _
2 nurse nurse NOUN _ Number=Sing 3 nsubj _ _
3 cleaned clean VERB _ Mood=Ind|Tense=Past|VerbForm=Fin 0 root _ _
4 note {} NOUN _ Number=Sing{} 3 obj _ _
5 book {} X _ _ 4 goeswith _ _
""".replace(" ", "\t")


@pytest.mark.parametrize(
    "annotation",
    [("notebook", "|Typo=Yes", "_"), ("notebook", "", "book"), ("note", "", "book"), ("note", "", "_")],
)
def test_each_part_of_a_split_word_is_said_once(generator, annotation):
    surface = parse_tree(SPLIT.format(*annotation))
    deep = deepen(whole_words(surface).nodes, Government.of({}), "dsynt").deep
    for tree in surface, Sentence(deep):
        text = generator.generate(tree).text.lower()
        assert (text.count("note"), text.count("book")) == (1, 1), text


def test_a_split_word_is_joined_beside_a_contraction():
    lines = [
        "1 en encore ADV _ Typo=Yes 5 advmod _ _",
        "2 core _ X _ _ 1 goeswith _ _",
        "3-4 du _ _ _ _ _ _ _ _",
    ]
    lines += ["3 de de ADP _ _ 5 case _ _", "4 le le DET _ _ 5 det _ _", "5 pain pain NOUN _ _ 0 root _ _"]
    joined = whole_words(parse_tree("\n".join(lines).replace(" ", "\t")))
    assert [(node.form, node.head, node.feats) for node in joined.nodes[:2]] == [
        ("encore", 4, ""),
        ("de", 4, ""),
    ]
    assert [(token.first, token.last) for token in joined.multiwords] == [(2, 3)]
