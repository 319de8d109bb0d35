"""Passes a candidate that states just its shape's facts, is well formed, and has support for each word."""

from collections import defaultdict
from functools import lru_cache
from itertools import groupby, pairwise

from dnlg.data_to_text.mr.labels import Shape, group_of
from dnlg.data_to_text.support.reader import ACT_QUESTION, UNSTATED, Reader, stated
from dnlg.data_to_text.support.vocabulary import Vocabulary
from dnlg.data_to_text.tokens import (
    STOPS,
    Tokens,
    is_ending,
    is_slot,
    is_well_formed,
    label_of,
    labels_in,
    sentences_of,
    words_of,
)

SENTENCES_KEPT = 50_000


class Checker:
    """Remembers what it made of each sentence, since candidates of many shapes share them."""

    def __init__(self, reader: Reader, words: Vocabulary, subject: str) -> None:
        self.reader, self.words, self.subject = reader, words, subject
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
        return all(self._finds(field, answers.get(field, UNSTATED), said) for field, said in about.items())

    def _find_topics(self, sentence: Tokens) -> list[str]:
        return [field for field, anchors in self._anchors.items() if not anchors.isdisjoint(sentence)]


class ReadBack:
    """The check for one shape."""

    def __init__(self, shape: Shape, checker: Checker) -> None:
        labels, self._act, self._checker = shape.labels, shape.act, checker
        self._shape = shape
        self._names = {label.name for label in labels}
        self._repeatable = {label.name for label in labels if label.field == checker.subject or label.entity}
        self._leads = {label.group: label.name for label in reversed(labels)}
        self._borrowed = {label.name for label in labels if label.borrowed}
        worded = {label.field for label in labels if label.worded}
        self._answers = {field: stated(field, labels) for field in checker.fields if field in worded}
        self._verdicts: dict[Tokens, bool] = {}

    def holds(self, tokens: Tokens) -> bool:
        """Whether a whole text is faithful and performs the shape's act."""
        if tokens not in self._verdicts:
            reader = self._checker.reader
            self._verdicts[tokens] = self.is_faithful(tokens) and reader.performs(words_of(tokens), self._act)
        return self._verdicts[tokens]

    def is_faithful(self, tokens: Tokens) -> bool:
        said, words = labels_in(tokens), words_of(tokens)
        return (
            self._says_each_once(said)
            and self._keeps_groups_apart(said)
            and self._leaves_new_values_alone(tokens)
            and is_well_formed(words)
            and self._finishes_its_lists(words)
            and self._checker.accepts(words, self._answers)
            and self._checker.words.are_supported(tokens, self._shape)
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

    def _finishes_its_lists(self, words: Tokens) -> bool:
        """No item follows a list's `and`, or ends a list that has none. A name may have an apposition."""
        language = self._checker.reader.language
        for sentence in sentences_of(words) if "," in words and language.conjunction else ():
            parts = [
                tuple(part) for is_mark, part in groupby(sentence, {",", *STOPS}.__contains__) if not is_mark
            ]
            for number, (before, part) in enumerate(pairwise(parts), 2):
                opens_item = is_slot(part[0]) or part[0] in language.determiners
                is_item = (
                    opens_item
                    and len(part) > 1
                    and language.auxiliaries.isdisjoint(part)
                    and any(map(is_slot, part))
                )
                is_unfinished = number == len(parts) and language.conjunction not in part
                is_late = before[0] == language.conjunction
                if is_item and (is_unfinished or is_late) and label_of(before[-1]) not in self._repeatable:
                    return False
        return True

    def _leaves_new_values_alone(self, tokens: Tokens) -> bool:
        return not self._borrowed or not any(
            label_of(token) in self._borrowed and is_ending(after, token) for token, after in pairwise(tokens)
        )
