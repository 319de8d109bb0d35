"""Finds texts that lack a value which texts usually copy, and have another of its kind in its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import isclose

from dnlg.data_to_text.alignment.align import align
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, tokenise, words_of
from dnlg.languages.numerals import DIGITS, WORDS, numerals
from dnlg.records import Record

TELLING = 0.8  # a phrase, or a place in a text, points to a field if this share of its uses are the field's
ATTESTED = 3  # uses that such a place needs, and that make one value a habitual way to say another
HABIT = 0.03  # and the share of that value's texts that they must be

_SCALES = (1, 100, 0.01, 1e3, 1e-3, 1e-6)  # to and from percentages and thousands, and to millions
_ROUNDINGS = (0, 1, 2, 9)  # decimals; the last only absorbs the error of scaling

Context = tuple[str, ...]
Stretch = tuple[int, int]


@dataclass(frozen=True)
class Pair:
    act: str
    labels: tuple[Label, ...]
    words: Tokens
    single: tuple[Label, ...]  # the labels that are their field's only one


def pair_of(record: Record, text: str, ontology: Ontology) -> Pair:
    aligned = align(record, text, ontology)
    fields = Counter(label.field for label in aligned.labels)
    words = words_of(token for sentence in aligned.sentences for token in sentence)
    return Pair(record.act, aligned.labels, words, tuple(u for u in aligned.labels if fields[u.field] == 1))


class Substitutes:
    def __init__(self, pairs: Sequence[Pair], ontology: Ontology) -> None:
        self._pairs, self._texts = pairs, [_split(pair.words) for pair in pairs]
        self._numerals = numerals(ontology.settings.lang)
        self._phrase = cache(lambda value: _split(words_of(tokenise(value, ontology.language))))
        self._numbers = cache(self._find_numbers)
        self._given = Counter((label.field, label.key) for pair in pairs for label in pair.labels)
        # By value, the fields it was copied for.
        self._tied: dict[Tokens, Counter[str]] = defaultdict(Counter)
        self._places: dict[Context, Counter[str]] = defaultdict(Counter)  # likewise, by what stood around it
        given, copied = Counter[str](), Counter[str]()
        for pair, words in zip(pairs, self._texts, strict=True):
            slots = {label_of(word): at for at, word in enumerate(words) if is_slot(word)}
            given.update(label.field for label in pair.labels if not label.worded)
            for label in (label for label in pair.labels if label.name in slots):
                copied[label.field] += 1
                self._tied[self._phrase(label.key)][label.field] += 1
                for context in _contexts(words, (slots[label.name], slots[label.name] + 1)):
                    self._places[context][label.field] += 1
        self._copied = {field for field, count in given.items() if 2 * copied[field] >= count}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for phrase in filter(None, self._tied):
            self._lengths[phrase[0]].add(len(phrase))
        self._loose = Counter(words[a:b] for words in self._texts for a, b in self._known_values(words))
        self._seen = Counter(
            context
            for words in self._texts
            for at in range(len(words))
            for context in _contexts(words, (at, at + 1))
            if context in self._places
        )

    def find(self) -> Iterator[tuple[int, Label, str]]:
        """The pair's position, the fact that it lacks, and what it has instead."""
        found = [
            (number, label, said)
            for number, (pair, words) in enumerate(zip(self._pairs, self._texts, strict=True))
            for label in pair.single
            if label.field in self._copied and not label.worded and label.name not in map(label_of, words)
            if (said := self._other_value(pair, label, words) or self._other_number(pair, label, words))
        ]
        # What many writers put for one value is a paraphrase: `cheap` for `under 20`.
        habits = Counter((label.field, label.key, said) for _, label, said in found)
        for number, label, said in found:
            if habits[label.field, label.key, said] < max(
                ATTESTED, HABIT * self._given[label.field, label.key]
            ):
                yield number, label, said

    def _other_value(self, pair: Pair, label: Label, words: Tokens) -> str:
        own = [set(self._phrase(each.key)) for each in pair.labels]
        if self._numbers(label.key) or self._is_hinted(label, words):
            return ""
        for start, end in self._known_values(words):
            phrase = words[start:end]
            tied = self._tied[phrase]
            if (
                not tied[label.field]
                or self._numbers(" ".join(phrase))
                or any(set(phrase) <= each for each in own)
            ):
                continue
            elsewhere = self._loose[phrase] - 1
            telling = tied[label.field] >= TELLING * (tied.total() + elsewhere)
            # One word before a strange one may be part of another name: `French fries`.
            whole = len(phrase) > 1 or label.field in self._places.get(("_", *words[end : end + 1]), ())
            placed = tied.total() >= elsewhere and self._is_place_of(label.field, words, (start, end))
            if (telling and whole) or placed:
                return " ".join(phrase)
        return ""

    def _is_hinted(self, label: Label, words: Tokens) -> bool:
        """A text that has the value's longest word may say it after all, misspelled or cut short."""
        own = self._phrase(label.key)
        return bool(own) and max(own, key=len) in words

    def _other_number(self, pair: Pair, label: Label, words: Tokens) -> str:
        own = self._numbers(label.key)
        loose = {at: self._numbers(word) for at, word in enumerate(words) if not is_slot(word)}
        said = {number for numbers in loose.values() for number in numbers}
        if not own or all(any(_agree(one, other) for other in said) for one in own):
            return ""
        given = {number for each in pair.labels for number in self._numbers(each.key)}
        for at, numbers in loose.items():
            if not numbers or any(_agree(one, other) for one in given for other in numbers):
                continue
            # A sign or a month before the number, or a unit after it, may be part of the value.
            for start, end in (at, at + 1), (max(at - 1, 0), at + 1), (at, at + 2):
                stretch = words[start:end]
                alike = len(stretch) > 1 and _form(stretch) == _form(self._phrase(label.key))
                bare = len(stretch) == 1 or len(own) > 1 or not "".join(stretch)[0].isalnum()
                if alike or (bare and self._is_place_of(label.field, words, (start, end))):
                    return ("" if start < at and len(stretch[0]) == 1 else " ").join(stretch)
        return ""

    def _is_place_of(self, field: str, words: Tokens, stretch: Stretch) -> bool:
        return any(
            self._places[context][field] >= max(ATTESTED, TELLING * (self._seen[context] - 1))
            for context in _contexts(words, stretch)
            if context in self._places
        )

    def _known_values(self, words: Tokens) -> Iterator[Stretch]:
        """Where a text has a value of the corpus that is tied to none of its own facts."""
        for start, word in enumerate(words):
            for length in sorted(self._lengths.get(word, ()), reverse=True):
                if words[start : start + length] in self._tied:
                    yield start, start + length
                    break

    def _find_numbers(self, text: str) -> tuple[float, ...]:
        return tuple(each.number for each in self._numerals.find(text) if each.form in (DIGITS, WORDS))


def _split(words: Tokens) -> Tokens:
    """`three-room` has to look like a slot with `-room` after it."""
    return tuple(
        part for word in words for part in ([word] if is_slot(word) else re.split(r"(?<=\w)(?=-)", word))
    )


def _contexts(words: Tokens, stretch: Stretch) -> list[Context]:
    start, end = stretch
    second, first = ("", "", *words[max(0, start - 2) : start])[-2:]
    next_, last = (*words[end : end + 2], "", "")[:2]
    return [(first, "_"), ("_", next_), (second, first, "_"), (first, "_", next_), ("_", next_, last)]


def _form(words: Tokens) -> str:
    return re.sub(r"\d[\d.,]*", "0", "".join(words))


def _agree(given: float, said: float) -> bool:
    """Whether the text's number is the record's, perhaps rounded, or in another unit: 0.15 as 15%."""
    scaled = (abs(given) * scale for scale in _SCALES)
    rounded = (round(number, places) for number in scaled for places in _ROUNDINGS)
    return given == said or any(number and isclose(number, abs(said)) for number in rounded)
