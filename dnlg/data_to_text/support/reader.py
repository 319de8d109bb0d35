"""The reader: which worded value of a field does a text state, if any, and which act does it perform?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import exp

import numpy as np

from dnlg.data_to_text.mr.labels import Label, without_group
from dnlg.data_to_text.support.cues import Cues
from dnlg.data_to_text.tokens import STOPS, Tokens
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.utils.ragged import Floats

ACT_QUESTION = ""  # asked beside the fields, none of which has an empty name
UNSTATED = "-"
SURE = 0.6  # how likely a text must be to state its record's value
# The words round a cue that are features, and those also paired with it. A negator mostly comes first.
LEFT, RIGHT, PAIRED_LEFT, PAIRED_RIGHT = 12, 8, 4, 3
FARTHEST_BAND = 3  # a negator's distance counts in bands of two words, so that each band has examples
PLAUSIBLE = 0.3  # acts may share their wording, so a text need only reach this share of a typical chance


@dataclass(frozen=True)
class Classifier:
    """Logistic regression over a text's features."""

    question: str
    answers: tuple[str, ...]
    typical: tuple[float, ...]  # the median chance that each answer's own texts get
    bias: tuple[float, ...]
    weights: dict[str, tuple[float, ...]]

    @cached_property
    def _matrix(self) -> tuple[dict[str, int], Floats]:
        """A row for the bias, and then one for each feature."""
        numbers = {feature: number for number, feature in enumerate(self.weights, 1)}
        return numbers, np.array([self.bias, *self.weights.values()])

    def probability(self, answer: str, features: Iterable[str]) -> float:
        numbers, weights = self._matrix
        # In order, so that the order of the features cannot matter.
        scores = weights[[0, *sorted(filter(None, map(numbers.get, features)))]].sum(0).tolist()
        best = max(scores)
        odds = [exp(score - best) for score in scores]
        return odds[self.answers.index(answer)] / sum(odds) if answer in self.answers else 0.0


@dataclass(frozen=True)
class Reader:
    classifiers: Mapping[str, Classifier]
    cues: Cues
    language: Language

    def chance(self, question: str, answer: str, words: Tokens) -> float:
        found = _features(question, words, self.cues, self.language)
        if not found or question not in self.classifiers:
            return float(answer == UNSTATED)
        return self.classifiers[question].probability(answer, found)

    def confirms(self, field: str, words: Tokens, labels: Sequence[Label]) -> bool:
        return self.finds(field, stated(field, labels), words)

    def finds(self, field: str, answer: str, words: Tokens) -> bool:
        chance = self.chance(field, answer, words)
        # A choice between yes and no is asked in the same words.
        if answer == f"={YES}" and 0 < chance < SURE:
            chance += self.chance(field, f"={NO}={YES}", words)
        # The reader cannot tell silence from a fact that the corpus often drops, so it asks less of silence.
        return chance >= (1 - SURE if answer == UNSTATED else SURE)

    def performs(self, words: Tokens, act: str) -> bool:
        if act in self.cues.denying and self.language.negators.isdisjoint(words):
            return False
        if act in self.cues.markers and set(words).isdisjoint(self.cues.markers[act]):
            return False
        classifier = self.classifiers.get(ACT_QUESTION)
        if not classifier or act not in classifier.answers:
            return True
        return (
            self.chance(ACT_QUESTION, act, words)
            >= PLAUSIBLE * classifier.typical[classifier.answers.index(act)]
        )


def stated(field: str, labels: Sequence[Label]) -> str:
    """What the reader should find for a field."""
    keys = sorted({label.key for label in labels if label.field == field and label.worded})
    return "".join(f"={key}" for key in keys) or UNSTATED


def features(question: str, words: Tokens, cues: Cues, language: Language) -> list[str]:
    return sorted(_features(question, words, cues, language))


def _features(question: str, words: Tokens, cues: Cues, language: Language) -> set[str]:
    if question == ACT_QUESTION:
        # Which fields a record has must not decide its act.
        plain = ["⟦⟧" if word[-1] == "⟧" else word for word in words]
        return {*plain, *map(" ".join, pairwise(["", *plain]))}
    anchors = cues.anchors.get(question, ())
    # Only a field's own cue words and their surroundings count: the rest merely correlates with it.
    return set().union(*(_around(words, at, language) for at, word in enumerate(words) if word in anchors))


def _around(words: Tokens, at: int, language: Language) -> list[str]:
    left, right = _until_stop(words[max(0, at - LEFT) : at][::-1]), _until_stop(words[at + 1 :][:RIGHT])
    word = words[at]
    found = [word, " ".join([*left[:1], word, "<"]), " ".join([">", word, *right[:1]])]
    found += [f"{word} after {other}" for other in left[:PAIRED_LEFT]]
    found += [f"{word} before {other}" for other in right[:PAIRED_RIGHT]]
    for side, others in (("after", left), ("before", right)):
        found += [f"{side} {other}" for other in others]
        if not language.negators.isdisjoint(others):
            distance = next(index for index, other in enumerate(others) if other in language.negators)
            reach = f"{side} negator {min(distance // 2, FARTHEST_BAND)}"
            found += [reach, f"{word} {reach}"]
            found += [f"{side} negator past {other}" for other in others[:distance]]
    return found


def _until_stop(words: Iterable[str]) -> list[str]:
    kept = []
    for word in words:
        if word in STOPS:
            break
        kept.append(without_group(word) if "@" in word and word[-1] == "⟧" else word)
    return kept
