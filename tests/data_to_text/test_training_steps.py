"""What passes between the stages of training must not depend on how the rows were cut or stored."""

from functools import reduce

from dnlg.data_to_text.counting import NGRAMS, Teacher
from dnlg.data_to_text.grammar.parsed import Node, Parsed
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.training import counts, texts
from dnlg.languages.inflection import Lexeme
from dnlg_pipelines.dataflow import encoding


def text(value, verb="sells"):
    label = Label("item", "item", value.lower(), value, items=("a", "b"), lexeme=Lexeme("f", (("acc", "x"),)))
    nodes = Node(f" {verb}", "", "VBZ", -1, "root"), Node(" ⟦item⟧", "item", "NN", 0, "obj")
    return Parsed("", (label,), ((*nodes, Node(".", "", ".", 0, "punct")),), example=value)


def test_texts_come_back_whole_and_share_their_equal_nodes():
    written = [text('Tea "Ōra"\t\\'), text("Jam")]
    one, other = encoding.decode(encoding.encode(written, Parsed), Parsed)
    assert [one, other] == written
    assert one.sentences[0][0] is other.sentences[0][0]


def test_counts_of_parts_add_up_to_those_of_the_whole():
    teacher = Teacher(texts.blank_ontology(Settings(method="paper")))
    corpus = [text(f"Jam {number}", "sells" if number % 3 else "has") for number in range(30)]
    parts = (dict(counts.count(corpus[start::4], teacher, 0.5)) for start in range(4))
    whole = list(counts.count(corpus, teacher, 0.5))
    assert reduce(counts.add, parts, {}) == dict(whole)

    kept = [each for each in corpus if not counts.is_held_out(each, 0.5)]
    assert 0 < len(kept) < len(corpus)
    trial = counts.by_table(whole, with_held_out=False)
    assert trial[NGRAMS]
    assert trial == counts.by_table(counts.count(kept, teacher, 0.0), with_held_out=True)
