"""The paper's steps, put together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from dnlg.data_to_text.content_plan import BIGRAMS, LABELS, ContentPlanner, label_events
from dnlg.data_to_text.grammar.parsed import Sentence
from dnlg.data_to_text.paper.features import (
    DEPENDENCIES,
    WORDS,
    WordFeatures,
    dependency_features,
    feature_events,
)
from dnlg.data_to_text.paper.grow import Grower, Grown
from dnlg.data_to_text.paper.lexicalise import Lexicaliser
from dnlg.data_to_text.paper.order import Orderer
from dnlg.lm import LanguageModel

BEAM = 20  # trees that are kept at each step, unless the caller says


@dataclass(frozen=True)
class Realisation:
    """A text whose labels are still to be replaced by values."""

    sentences: tuple[tuple[str, ...], ...]  # of words as they were in training, with their leading spaces
    score: float  # the 3-gram log probability per word
    labels: frozenset[str]  # those it says, once each


def events(text: Sequence[Sentence]) -> Iterator[tuple[str, str]]:
    """Everything to count for one training text, as pairs of a table's name and a key."""
    yield from label_events(text)
    yield from feature_events(text)


class Paper:
    """Generates from the summed `events` of a corpus and a 3-gram model of its `tagged` texts.

    The counts are indexed on first use, so that opening a model is quick.
    """

    def __init__(self, counts: Mapping[str, Mapping[str, int]], lm: LanguageModel) -> None:
        self._counts = counts
        self._orderer = Orderer(lm)

    def generate(self, labels: Sequence[str], beam: int = BEAM) -> list[Realisation]:
        """Up to `beam` distinct texts, best first, that say as many of the labels as any tree could."""
        grown = self._grower.grow(self._planner.plan(labels), beam)
        texts = [self._realise(text) for text in grown if len(text.labels) == len(grown[0].labels)]
        distinct: dict[tuple[tuple[str, ...], ...], Realisation] = {}
        for text in sorted(texts, key=lambda text: (-text.score, text.sentences)):
            distinct.setdefault(text.sentences, text)
        return list(distinct.values())

    def _realise(self, text: Grown) -> Realisation:
        worded = [self._lexicaliser.lexicalise(sentence) for sentence in text.sentences]
        phrases = [self._orderer.order(tree) for _, tree in worded]
        # Per word, since the plain sum would always choose the tersest text.
        score = self._orderer.score(phrases) / sum(len(phrase.words) for phrase in phrases)
        return Realisation(tuple(phrase.words for phrase in phrases), score, text.labels)

    @cached_property
    def _planner(self) -> ContentPlanner:
        return ContentPlanner(self._counts.get(LABELS, {}), self._counts.get(BIGRAMS, {}))

    @cached_property
    def _grower(self) -> Grower:
        return Grower(dependency_features(self._counts.get(DEPENDENCIES, {})))

    @cached_property
    def _lexicaliser(self) -> Lexicaliser:
        return Lexicaliser(WordFeatures(self._counts.get(WORDS, {})))
