"""What is fitted to a sample of the texts: agreement, statements, cue words, the reader and the lexicon."""

from collections.abc import Iterable
from pathlib import Path

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.counting import Teacher
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.inflection.teaching import Usage
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.data_to_text.support.cues import Cues
from dnlg.data_to_text.support.judging import judge
from dnlg.data_to_text.support.learn_cues import learn_cues
from dnlg.data_to_text.support.learn_lexicon import learn_lexicon
from dnlg.data_to_text.support.learn_reader import Example, examples_of, fit_classifier
from dnlg.data_to_text.support.lexicon import Lexicon
from dnlg.data_to_text.support.reader import Classifier, Reader
from dnlg.data_to_text.support.restating import is_restated, learn_variation, restated
from dnlg.data_to_text.support.unexplained import Explained, explain_corpus
from dnlg.utils.hashing import is_sampled

__all__ = ["Teacher", "is_restated", "learn_cues", "learn_variation"]

SAMPLE_ROWS = 25_000  # each fit is one task, which holds its whole sample in memory
WORDING_ROWS, ROWS_PER_FIELD = 4_000, 60  # that show a corpus's wording well enough
EXPLAINED_ROWS = 1_000  # enough for a percentage


def learn_usage(sample: list[Parsed], ontology: Ontology, morphology: Path | None) -> Usage:
    """How values inflect, and what agrees with them."""
    return Usage(sample, ontology, Treebank(morphology) if morphology else None)


def with_agreement(_: object, usage: Usage) -> Ontology:
    return usage.ontology


def tag_agreement(texts: list[Parsed], usage: Usage) -> list[Parsed]:
    return [usage.tagged(text) for text in texts]


def restate(texts: list[Parsed], ontology: Ontology) -> list[Parsed]:
    return [restated(text, ontology) for text in texts]


def reader_examples(texts: list[Parsed], known: tuple[Ontology, Cues]) -> list[tuple[str, Example]]:
    """By the question that each answers."""
    return [example for text in texts for example in examples_of(text, *known)]


def fit_question(question: str, examples: list[Example], _: object) -> list[Classifier]:
    return [fit_classifier(question, examples)]


def reader_of(classifiers: Iterable[Classifier], cues: Cues, ontology: Ontology) -> Reader:
    ordered = sorted(classifiers, key=lambda classifier: classifier.question)
    return Reader({classifier.question: classifier for classifier in ordered}, cues, ontology.language)


def learn_support(sample: list[Parsed], known: tuple[Ontology, Reader]) -> tuple[Lexicon, Explained]:
    ontology, reader = known
    share = _wording_rows(ontology) / len(sample)
    corpus = [text for text in sample if is_sampled(share, text.example)]
    lexicon = learn_lexicon(corpus, ontology, reader)
    judged = [judge(text, ontology, reader, lexicon) for text in corpus[:EXPLAINED_ROWS]]
    return lexicon, explain_corpus(judged, ontology)


def teacher_of(ontology: Ontology, reader: Reader, lexicon: Lexicon, texts: int) -> Teacher:
    """Texts that say more than their data give fewer usable clauses, so more of them are cut."""
    cut = _wording_rows(ontology) if reader.cues.closed else SAMPLE_ROWS
    return Teacher(ontology, reader, lexicon, min(1.0, cut / texts))


def _wording_rows(ontology: Ontology) -> int:
    return max(WORDING_ROWS, ROWS_PER_FIELD * len(ontology.fields))
