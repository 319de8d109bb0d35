import pytest

from dnlg.parsers import Parser
from dnlg.parsers.contractions import with_contractions
from dnlg.parses import Word


def parse(lang, sentence, *known):
    """With a parser that knows only these trees, written as form/upos/features/head/relation."""
    trees = {}
    for written in known:
        words = [each.split("/") for each in written.split()]
        tree = tuple(
            Word(form, upos, upos, feats, int(head), rel, form) for form, upos, feats, head, rel in words
        )
        trees[tuple(word.form for word in tree)] = tree
    analyse = with_contractions(lambda sentences: [trees[each] for each in sentences], lang)
    return Parser(analyse).parse([sentence.split()])[0]


def test_a_contraction_is_a_preposition_with_its_articles_features():
    known = "in/ADP//3/case dem/DET/Case=Dat|Gender=Neut/3/det Haus/NOUN//4/obl brennt/VERB//0/root"
    tree = parse("de", "Im Haus brennt", known)
    assert tree[0] == Word("Im", "ADP", "ADP", "Case=Dat|Gender=Neut", 2, "case", "in")
    assert [word.head for word in tree] == [2, 3, 0]


def test_a_part_that_is_under_the_other_leaves_no_cycle():
    tree = parse("es", "del mar", "de/ADP//3/case el/DET//0/root mar/NOUN//2/nmod")
    assert [word.head for word in tree] == [0, 1]


@pytest.mark.parametrize(("first", "upos", "expected"), [("vend", "VERB", "DET"), ("prix", "NOUN", "ADP")])
def test_french_des_is_an_article_after_a_verb(first, upos, expected):
    whole = f"{first}/{upos}//0/root des/DET//3/det vins/NOUN//1/obj"
    split = f"{first}/{upos}//0/root de/ADP//4/case les/DET//4/det vins/NOUN//1/nmod"
    assert parse("fr", f"{first} des vins", whole, split)[1].upos == expected
