"""Reads a draft back, and passes it only if it states exactly its shape's facts and is well formed."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from operator import eq

from dnlg.data_to_text.drafts import Shape
from dnlg.data_to_text.labels import group_of
from dnlg.data_to_text.meaning.reader import ACT_QUESTION, NOTHING, Reader, stated
from dnlg.data_to_text.tokens import STOPS, Tokens, is_ending, label_of, labels_in, sentences_of, words_of

SENTENCES_KEPT = 50_000

_PAIRED = (("(", ")"), ("[", "]"), ("{", "}"), ("“", "”"))
_PAUSES = frozenset(",;:")
_BRACKETS = frozenset('()[]{}“”"')


class Proofreader:
    """Remembers what the reader made of each sentence, since drafts of many shapes share them."""

    def __init__(self, reader: Reader, subject: str) -> None:
        self.reader, self.subject = reader, subject
        self.fields = [field for field in reader.classifiers if field != ACT_QUESTION]
        self._anchors = {field: frozenset(reader.cues.anchors.get(field, ())) for field in self.fields}
        self._finds = lru_cache(SENTENCES_KEPT)(reader.finds)
        self._topics = lru_cache(SENTENCES_KEPT)(self._find_topics)

    def accepts(self, words: Tokens, answers: dict[str, str]) -> bool:
        """Whether the text gives these answers, and says nothing of any other worded field."""
        about: dict[str, Tokens] = defaultdict(tuple, dict.fromkeys(answers, ()))
        for sentence in sentences_of(words):
            for field in self._topics(sentence):
                about[field] += sentence
        return all(self._finds(field, answers.get(field, NOTHING), said) for field, said in about.items())

    def _find_topics(self, sentence: Tokens) -> list[str]:
        return [field for field, anchors in self._anchors.items() if not anchors.isdisjoint(sentence)]


class ReadBack:
    """The check for one shape."""

    def __init__(self, shape: Shape, proofreader: Proofreader) -> None:
        labels, self._act, self._proofreader = shape.labels, shape.act, proofreader
        self._names = {label.name for label in labels}
        self._repeatable = {label.name for label in labels if label.field == proofreader.subject}
        self._leads = {label.group: label.name for label in reversed(labels)}
        self._borrowed = {label.name for label in labels if label.borrowed}
        worded = {label.field for label in labels if label.worded}
        self._answers = {field: stated(field, labels) for field in proofreader.fields if field in worded}
        self._verdicts: dict[Tokens, bool] = {}

    def holds(self, tokens: Tokens) -> bool:
        """Whether a whole text is faithful and performs the shape's act."""
        if tokens not in self._verdicts:
            reader = self._proofreader.reader
            self._verdicts[tokens] = self.is_faithful(tokens) and reader.performs(words_of(tokens), self._act)
        return self._verdicts[tokens]

    def is_faithful(self, tokens: Tokens) -> bool:
        said, words = labels_in(tokens), words_of(tokens)
        return (
            self._says_each_once(said)
            and self._keeps_groups_apart(said)
            and self._leaves_new_values_alone(tokens)
            and _is_well_formed(words)
            and self._proofreader.accepts(words, self._answers)
        )

    def _says_each_once(self, said: list[str]) -> bool:
        return set(said) == self._names and (
            len(said) == len(self._names) or all(said.count(n) == 1 for n in self._names - self._repeatable)
        )

    def _keeps_groups_apart(self, said: list[str]) -> bool:
        """Compared items come one after the other, each named before anything is said of it."""
        if not any(self._leads):
            return True
        groups = list(map(group_of, said))
        return groups == sorted(groups) and all(
            said[groups.index(group)] == lead for group, lead in self._leads.items()
        )

    def _leaves_new_values_alone(self, tokens: Tokens) -> bool:
        return not self._borrowed or not any(
            label_of(token) in self._borrowed and is_ending(after, token) for token, after in pairwise(tokens)
        )


def _is_well_formed(words: Tokens) -> bool:
    if any(map(eq, words, words[1:])):
        return False
    if not _PAUSES.isdisjoint(words) and any(
        after in STOPS or after in _PAUSES for word, after in pairwise(words) if word in _PAUSES
    ):
        return False
    return _BRACKETS.isdisjoint(words) or (
        words.count('"') % 2 == 0 and all(words.count(left) == words.count(right) for left, right in _PAIRED)
    )
