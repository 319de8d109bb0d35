"""Cutting and alignment, on trees in Universal Dependencies' relations."""

import pytest

from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.triples.cut import cuts
from dnlg.data_to_text.triples.examples import mark_text, parsed
from dnlg.languages import grammar_of
from dnlg.parses import Word
from dnlg.records import Fact, Record

FEATURES = {"is": "VerbForm=Fin", "wohnt": "VerbForm=Fin", "which": "PronType=Rel"}


def _marked(text, triples, lang="en"):
    survey = Survey(Settings(lang=lang), PROSE, {})
    return mark_text(Record(tuple(Fact(p, o, subject=s) for s, p, o in triples)), text, survey), survey


def _phrases(text, triples, analysis, lang="en"):
    """`analysis` has `UPOS/head/relation` for each word."""

    def tree_of(words):
        rows = zip(words, (row.split("/") for row in analysis.split()), strict=True)
        return tuple(
            Word(w, upos, upos, FEATURES.get(w, ""), int(head), rel) for w, (upos, head, rel) in rows
        )

    found = cuts(parsed(*_marked(text, triples, lang), tree_of), grammar_of(lang))
    return {(cut.phrase.site, " ".join(word or "_" for word, _ in cut.words)) for cut in found}


def test_a_relative_clause_and_a_conjunct_are_cut_off():
    text = "Skerry is in Orkney and is run by Beacon, which is in Leith."
    triples = [("Skerry", "area", "Orkney"), ("Skerry", "keeper", "Beacon"), ("Beacon", "seat", "Leith")]
    analysis = """PROPN/4/nsubj AUX/4/cop ADP/4/case PROPN/0/root CCONJ/7/cc AUX/7/aux:pass VERB/4/conj
        ADP/9/case PROPN/7/obl PUNCT/14/punct PRON/14/nsubj AUX/14/cop ADP/14/case
        PROPN/9/acl:relcl PUNCT/4/punct"""
    assert _phrases(text, triples, analysis) >= {
        ("clause", "_ is in _"),
        ("clause", "is run by _"),
        ("tail", ", which is in _"),
    }


@pytest.mark.parametrize(("subject", "upos", "usable"), [("Ada", "PROPN", True), ("Sie", "PRON", False)])
def test_another_languages_pronoun_is_never_reused(subject, upos, usable):
    analysis = f"{upos}/2/nsubj VERB/0/root ADP/4/case PROPN/2/obl PUNCT/2/punct"
    assert bool(_phrases(f"{subject} wohnt in Kiel.", [("Ada", "Ort", "Kiel")], analysis, "de")) == usable


@pytest.mark.parametrize(
    ("term", "written"),
    [
        ("São_Tomé", "sao tome"),
        ("Cork_(city)", "Cork"),
        ("J._K._Lund", "JK Lund"),
        ('"1987-03-02"', "the 2nd of March 1987"),
        ("12500.0", "12,500"),
        ("41.5 (metres)", "41.5 meters"),
    ],
)
def test_a_term_is_found_however_it_is_written(term, written):
    marked, _ = _marked(f"Skerry has {written} now.", [("Skerry", "link", term)])
    assert marked.sentences == ((" ⟦0⟧", " has", " ⟦1⟧", " now", "."),)
