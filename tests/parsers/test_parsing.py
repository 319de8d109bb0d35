import shutil
import socket
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnlg.errors import UsageError
from dnlg.parsers import Parser, choose_parser, load_parser
from dnlg.parses import Word

SENTENCE = ["Alex", "serves", "cheap", "food", "."]


@pytest.fixture(scope="module", params=["spacy", "stanza"])
def spec(request):
    return choose_parser("auto", "en", request.getfixturevalue(f"{request.param}_model"))


@pytest.fixture(scope="module")
def parser(spec):
    def refuse(*args):
        pytest.fail("loading a parser used the network")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", refuse)
        patch.setattr(socket, "getaddrinfo", refuse)
        return load_parser(spec)


@pytest.fixture(scope="module")
def german():
    return load_parser(choose_parser("spacy", "de", None))


def assert_is_tree_of(tokens, tree):
    assert [word.form for word in tree] == list(tokens)
    assert [word.relation for word in tree if word.head == 0] == ["root"]
    assert all(word.upos and word.tag and word.relation for word in tree)
    reached = {0}
    while more := {n for n, word in enumerate(tree, 1) if word.head in reached} - reached:
        reached |= more
    assert len(reached) == len(tokens) + 1


def test_a_plain_sentence(parser, spec):
    (tree,) = parser.parse([SENTENCE])
    direct_object = {"spacy": "dobj", "stanza": "obj"}[spec.name]
    assert [(word.upos, word.tag, word.head, word.relation) for word in tree] == [
        ("PROPN", "NNP", 2, "nsubj"),
        ("VERB", "VBZ", 0, "root"),
        ("ADJ", "JJ", 4, "amod"),
        ("NOUN", "NN", 2, direct_object),
        ("PUNCT", ".", 2, "punct"),
    ]
    assert tree[3].feats == "Number=Sing"


@pytest.mark.parametrize(
    "tokens",
    [SENTENCE * 3, SENTENCE * 130, ["don't", "New York", "£20-25"], ["", " ", "\n", "_"], ["."]],
    ids=["three sentences", "650 tokens", "splittable", "blank", "one token"],
)
def test_one_word_for_each_token_and_one_root(parser, tokens):
    assert_is_tree_of(tokens, *parser.parse([tokens]))


@settings(max_examples=25)
@given(tokens=st.lists(st.text(max_size=5) | st.sampled_from(SENTENCE), min_size=1, max_size=12))
def test_any_tokens_give_a_tree(parser, tokens):
    assert_is_tree_of(tokens, *parser.parse([tokens]))


@pytest.mark.parametrize(
    "written",
    [
        "Die/2/det Lampe/5/nsubj ist/5/cop nicht/5/advmod blau/0/root ./5/punct",
        "Anna/6/nsubj:pass Berger/1/flat wurde/6/aux:pass im/5/case Mai/6/obl geboren/0/root ./6/punct",
        "Es/2/nsubj bietet/0/root eine/4/det Sauna/2/obj ,/7/punct einen/7/det Garten/4/conj und/10/cc "
        "ein/10/det Bad/4/conj an/2/compound:prt ./2/punct",
        "Ihr/2/det:poss Haus/11/nsubj ,/7/punct das/7/nsubj drei/6/nummod Zimmer/7/obj hat/2/acl:relcl "
        ",/7/punct ist/11/cop in/11/case Bonn/0/root ./11/punct",
    ],
    ids=["copula", "passive", "conjuncts", "relative"],
)
def test_spacys_german_is_universal(german, written):
    (tree,) = german.parse([[each.split("/")[0] for each in written.split()]])
    assert " ".join(f"{word.form}/{word.head}/{word.relation}" for word in tree) == written


def test_german_words_have_universal_features_and_lemmas(german):
    (tree,) = german.parse(
        [["Das", "Haus", "am", "See", "ist", "nicht", "blau", "und", "hat", "keinen", "Garten", "."]]
    )
    words = {word.form: word for word in tree}
    assert words["am"].feats == "Case=Dat|Definite=Def|Gender=Masc|Number=Sing|PronType=Art"
    assert words["nicht"].feats == "Polarity=Neg"
    assert "PronType=Neg" in words["keinen"].feats
    assert (words["blau"].upos, words["hat"].upos) == ("ADJ", "VERB")
    assert [words[form].lemma for form in ("ist", "keinen", ".")] == ["sein", "kein", "."]


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            ["Anna", "Berg", "ist", "wurde", "gebaut", "im", "Haus", "und", ",", "nicht", "blau", "das"]
        ),
        max_size=14,
    )
)
def test_any_german_tokens_give_a_tree(german, tokens):
    if tokens:
        assert_is_tree_of(tokens, *german.parse([tokens]))


def test_only_stanza_gives_english_lemmas(parser, spec):
    (tree,) = parser.parse([SENTENCE])
    assert {bool(word.lemma) for word in tree} == {spec.name == "stanza"}


def test_a_parse_does_not_depend_on_its_neighbours(parser):
    sentences = [SENTENCE * 2, SENTENCE, [], SENTENCE[::-1], SENTENCE[:2], SENTENCE]
    assert parser.parse(sentences) == [parser.parse([sentence])[0] for sentence in sentences]
    assert parser.parse([[]]) == [()]
    assert parser.parse([]) == []


def test_spare_roots_go_under_the_one_that_heads_most_words():
    forest = tuple(Word("w", "X", "X", "", head, "nsubj" if head else "ROOT") for head in (0, 3, 0))
    (tree,) = Parser(lambda sentences: [forest]).parse([["a", "b", "c"]])
    assert [(word.head, word.relation) for word in tree] == [(3, "dep"), (3, "nsubj"), (0, "root")]


def test_a_damaged_model_is_named(spec, tmp_path):
    copy = shutil.copytree(spec.path, tmp_path / "copy")
    (copy / {"spacy": "parser/model", "stanza": "en/pos/tiny.pt"}[spec.name]).write_bytes(b"cut short")
    with pytest.raises(UsageError, match=f"copy.*damaged.*(?s:.*)dnlg setup --parser {spec.name}"):
        load_parser(replace(spec, path=copy))


def test_a_missing_model_is_not_downloaded(spec, tmp_path):
    with pytest.raises(UsageError, match=r"is not at .*absent"):
        load_parser(replace(spec, path=tmp_path / "absent"))


def test_stanza_parses_without_a_lemmatiser(stanza_model, tmp_path):
    copy = shutil.copytree(stanza_model, tmp_path / "copy", ignore=shutil.ignore_patterns("lemma"))
    assert_is_tree_of(SENTENCE, *load_parser(choose_parser("stanza", "en", copy)).parse([SENTENCE]))


def test_sparing_spacys_ruler_changes_no_word(spacy_model):
    import spacy
    from spacy.tokens import Doc

    # `is` is a verb after an expletive, by a rule that looks at two tokens, and otherwise an auxiliary.
    written = [
        "There is a pub .",
        "It is a pub .",
        "There is a pub .",
        "It is a pub .",
        "We do n't know them .",
    ]
    parser, nlp = load_parser(choose_parser("spacy", "en", spacy_model)), spacy.load(spacy_model)
    for words in map(str.split, written):
        (tree,) = parser.parse([words])
        assert [(word.upos, word.tag, word.feats) for word in tree] == [
            (token.pos_, token.tag_, str(token.morph)) for token in nlp(Doc(nlp.vocab, words))
        ]
