import pickle
from itertools import product

from dnlg.deep_generation.finishing.writing import Lexicon, count_writing, text_of, write
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.weights import tabulate
from dnlg.treebank import Node, Sentence


def invented_language():
    """Plurals take a prefix, the past has vowel harmony, a particle suits the next sound, a clitic asks."""
    for start, vowel, end in product(("б", "д", "ам", "ат"), "ои", "клр"):
        stem, particle = start + vowel + end, "кон" if start[0] == "а" else "ко"
        past = stem + ("ту" if vowel == "о" else "ти")
        yield f"{particle.title()};ко;ADP {stem}а;;NOUN;Number=Sing {past};{stem};VERB;Tense=Past~ ."
        yield f"Ве{stem}а;{stem}а;NOUN;Number=Plur {past}ли<={past};{stem};VERB;Tense=Past+ли;;PART~ ?"


def test_an_invented_language_is_written_with_unseen_words(train_writer):
    writer = train_writer(invented_language())
    assert writer(";ко;ADP ;азика;NOUN;Number=Sing ;зок;VERB;Tense=Past .") == "Кон азика зокту."
    assert writer(";зола;NOUN;Number=Plur ;зир;VERB;Tense=Past ;ли;PART ?") == "Везола зиртили?"


def test_the_order_of_the_corpus_does_not_matter(train_writer):
    lines = [*invented_language(), "ба;бу;X", "бо;бу;X"]
    forwards, backwards = train_writer(lines), train_writer(lines[::-1])
    assert forwards.weights == backwards.weights
    assert forwards("ко ;бу;X") == backwards("ко ;бу;X")


def test_a_lexicon_can_be_sent_to_a_worker(train_writer):
    writer = train_writer(invented_language())
    writer.lexicon = pickle.loads(pickle.dumps(writer.lexicon))
    assert writer(";зола;NOUN;Number=Plur") == "Везола"


def test_an_empty_model_writes_the_lemmas_and_never_an_empty_form():
    lexicon, untrained = Lexicon.of({("another table", "x"): 1}), Classifiers([], tabulate([]))
    nodes = (Node("rain", "NOUN", 0, "root"), Node("", "", 1, "dep"), Node(".", "PUNCT", 1, "punct"))
    assert [node.form for node in write(nodes, lexicon, untrained).nodes] == ["rain", "_", "."]
    assert text_of(write((), lexicon, untrained)) == ""


def test_a_sentence_without_forms_teaches_nothing():
    assert not list(count_writing(Sentence((Node("rain", "NOUN", 0, "root"),))))


def test_fixed_expressions_are_opened_in_the_text_but_not_in_the_form(train_writer):
    writer = train_writer(["por_tanto;;RB llueve;;VV"])
    assert writer.sentence(";por_tanto;RB").nodes[0].form == "por_tanto"
    assert writer(";por_tanto;RB ;snake_case;NOUN") == "por tanto snake_case"


def test_a_blank_row_is_not_in_the_text():
    nodes = (Node("sí", "RB", 0, "ROOT"), Node("", "", 1, "aux_phras", space_after=False))
    assert text_of(Sentence((*nodes, Node(".", "SYM", 1, "punc")))) == "sí."
