"""Cutting and alignment, on trees in Universal Dependencies' relations."""

from collections import defaultdict

import pytest

from dnlg.data_to_text.alignment.align import align
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.parse import with_trees
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.grammar.clauses import cut_clauses
from dnlg.data_to_text.grammar.references import resolve
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.support.judging import Judged, unresolved
from dnlg.data_to_text.support.kinds import COMMON, Support
from dnlg.data_to_text.support.lexicon import NO_LEXICON
from dnlg.data_to_text.support.word_alignment import Wording
from dnlg.data_to_text.tokens import is_slot
from dnlg.parses import Word
from dnlg.records import Fact, Record

FEATURES = {"is": "VerbForm=Fin", "wohnt": "VerbForm=Fin", "which": "PronType=Rel"}


def _aligned(text, triples, lang="en"):
    ontology = Ontology(Settings(lang=lang), PROSE, {})
    return align(Record(tuple(Fact(p, o, subject=s) for s, p, o in triples)), text, ontology), ontology


def _phrases(text, triples, analysis, lang="en"):
    """`analysis` has `UPOS/head/relation` for each word."""

    def tree_of(words):
        rows = zip(words, (row.split("/") for row in analysis.split()), strict=True)
        return tuple(
            Word(w, upos, upos, FEATURES.get(w, ""), int(head), rel) for w, (upos, head, rel) in rows
        )

    aligned, ontology = _aligned(text, triples, lang)
    parsed = with_trees(aligned, ontology, tree_of)
    [sentence] = parsed.sentences
    wording = Wording(sentence, True, {node.label: [at] for at, node in enumerate(sentence) if node.label})
    [each] = unresolved(parsed, [wording], ontology)
    resolve([each], ())
    judged = Judged(wording, each, defaultdict(lambda: [Support(COMMON)]), {}, set())
    found = (cut.fragment for cut in cut_clauses(judged, NO_LEXICON, ()))
    return {(each.site, _blanked(each.tokens)) for each in found}


def _blanked(tokens):
    return " ".join("_" if is_slot(token) else token.strip() for token in tokens)


def test_a_relative_clause_and_a_conjunct_are_cut_off():
    text = "Skerry is in Orkney and is run by Beacon, which is in Leith."
    triples = [("Skerry", "area", "Orkney"), ("Skerry", "keeper", "Beacon"), ("Beacon", "seat", "Leith")]
    analysis = """PROPN/4/nsubj AUX/4/cop ADP/4/case PROPN/0/root CCONJ/7/cc AUX/7/aux:pass VERB/4/conj
        ADP/9/case PROPN/7/obl PUNCT/14/punct PRON/14/nsubj AUX/14/cop ADP/14/case
        PROPN/9/acl:relcl PUNCT/4/punct"""
    assert _phrases(text, triples, analysis) >= {
        ("clause", "_ is in _"),
        ("clause", "_ is run by _"),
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
        ('"1987-03-02"', "2nd of March 1987"),
        ("12500.0", "12,500"),
        ("41.5 (metres)", "41.5 meters"),
    ],
)
def test_a_term_is_found_however_it_is_written(term, written):
    aligned, _ = _aligned(f"Skerry has {written} now.", [("Skerry", "link", term)])
    assert list(map(_blanked, aligned.sentences)) == ["_ has _ now ."]
