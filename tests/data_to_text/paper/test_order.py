from itertools import permutations

import pytest

from dnlg.data_to_text.paper import tagged
from dnlg.data_to_text.paper.lexicalise import Worded
from dnlg.data_to_text.paper.order import Orderer


def node(word, tag, *children):
    return Worded(f" {word}", tag, children)


@pytest.fixture
def order(parse, language_model):
    def order(corpus, root):
        return "".join(Orderer(language_model(map(parse, corpus))).order(root).words).strip()

    return order


def test_tokens_hold_words_tags_and_spacing(parse):
    tokens = tagged(parse("@name/N/1/subj opens/V/-1/root ./X/1/punct | go/V/-1/root"))
    assert tokens == ["<break>", "_⟦name⟧/N", "_opens/V", "./X", "<break>", "_go/V", "<break>"]


@pytest.mark.parametrize("shuffle", list(permutations(range(3))))
def test_the_order_of_dependents_comes_from_the_model(order, shuffle):
    corpus = ["we/P/1/subj sell/V/-1/root the/D/4/det green/A/4/mod tea/N/1/obj now/R/1/mod"]
    children = [node("we", "P"), node("tea", "N", node("green", "A"), node("the", "D")), node("now", "R")]
    assert order(corpus, node("sell", "V", *(children[i] for i in shuffle))) == "we sell the green tea now"


def test_tags_tell_like_words_apart(order):
    corpus = ["book/V/-1/root tables/N/0/obj", "tables/N/1/mod book/N/-1/root"]
    assert order(corpus, node("book", "V", node("tables", "N"))) == "book tables"
    assert order(corpus, node("book", "N", node("tables", "N"))) == "tables book"


def test_a_phrase_is_ordered_to_suit_its_neighbours(order):
    corpus = ["open/A/1/mod late/R/-1/root"] * 5 + ["a/D/3/det late/R/2/mod open/A/3/mod bar/N/-1/root"] * 2
    root = node("bar", "N", node("open", "A", node("late", "R")), node("a", "D"))
    assert order(corpus, root) == "a late open bar"


def test_twenty_dependents(order):
    words = [f"w{i}" for i in range(20)]
    corpus = ["go/V/-1/root " + " ".join(f"{word}/N/0/obj" for word in words)]
    root = node("go", "V", *(node(word, "N") for word in reversed(words)))
    assert order(corpus, root) == " ".join(["go", *words])
