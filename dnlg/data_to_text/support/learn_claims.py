"""Learns which words would make a claim of their own if they were reused for another record."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from math import log

from dnlg.data_to_text.alignment.concluding import MANY_VALUES
from dnlg.data_to_text.alignment.mentions import AGREEING
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed, Sentence, words_in
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.support.cues import FACT, KEYED, SLOT, cause
from dnlg.data_to_text.tokens import tokenise, word_of

SIGNED = 0.75  # a framed value needs a word for its field if this share of its mentions have one
CLAIM_SHARE = 0.05  # a value is a claim if this share of its mentions are tied to a fact, which `a` is not
NARROW = 0.7  # a word is bound to values that at most this share of the records have,
SURPRISE = 9.0  # if the chance of its meeting only them is below e to the minus this
NARROW_FROM = 5  # and it has so many uses
NEGATED = 0.85  # a cue word needs a negator if this share of its uses have one
CONSTANT, CONSTANT_FROM = 0.9, 3  # of the numbers after a field's values, the share and the count of one


def signed(corpus: Sequence[Parsed], causes: dict[str, dict[str, float]]) -> tuple[str, ...]:
    seen: dict[str, list[bool]] = defaultdict(list)
    for text in corpus:
        fields = {label.name: label.field for label in text.labels if label.framed}
        for sentence in text.sentences:
            found = {name for word in words_in(sentence) for name in causes.get(word, ())}
            for name in fields.keys() & {node.label for node in sentence}:
                seen[name].append(cause(SLOT, fields[name]) in found)
    return tuple(sorted(name for name, found in seen.items() if sum(found) >= SIGNED * len(found)))


def negated(
    sentences: Sequence[Sentence], causes: dict[str, dict[str, float]], ontology: Ontology
) -> tuple[str, ...]:
    uses: dict[str, list[bool]] = defaultdict(list)
    for words in map(words_in, sentences):
        for index, word in enumerate(words):
            if causes.get(word):
                uses[word].append(ontology.language.is_negated(words, index))
    return tuple(sorted(word for word, found in uses.items() if sum(found) >= NEGATED * len(found)))


def claiming_values(corpus: Sequence[Parsed], texts: Counter[str], ontology: Ontology) -> tuple[str, ...]:
    copies: Counter[tuple[str, str]] = Counter()
    for text in corpus:
        copied = text.copied
        copies.update([(label.field, label.key) for label in text.labels if label.name in copied])
    tied: dict[str, Counter[str]] = defaultdict(Counter)
    for (field, key), count in copies.items():
        tied[field][" ".join(map(word_of, tokenise(key, ontology.language)))] += count
    # A field's only value tells nothing about any record.
    counts = sum((values for values in tied.values() if len(values) > 1), Counter())
    return tuple(
        sorted(value for value, count in counts.items() if count >= CLAIM_SHARE * (count + texts[value]))
    )


def private_words(corpus: Sequence[Parsed], ontology: Ontology) -> list[str]:
    """The words that go with only one subject among many, however often: a nickname, or part of its name."""
    subjects: dict[str, set[str]] = defaultdict(set)
    for text in corpus:
        subject = next((label.key for label in text.labels if label.field in (ontology.subject, TOPIC)), "")
        for word in text.words:
            subjects[word].add(subject)
    if len(set().union(*subjects.values())) <= MANY_VALUES:
        return []
    return [word for word, found in subjects.items() if len(found) == 1 and "" not in found]


def constants(corpus: Sequence[Parsed]) -> dict[str, str]:
    """A number just after a field's values is part of its wording only if it is nearly always the same."""
    numbers: dict[str, Counter[str]] = defaultdict(Counter)
    for text in corpus:
        fields = {label.name: label.field for label in text.labels}
        for sentence in text.sentences:
            for index, node in enumerate(sentence):
                if node.label:
                    following = words_in(sentence[index + 1 : index + 1 + AGREEING])
                    for word in (word for word in following if word[0].isdigit()):
                        numbers[fields[node.label]][word] += 1
    return {
        field: word
        for field, counts in sorted(numbers.items())
        for word, count in counts.items()
        if count >= max(CONSTANT_FROM, CONSTANT * counts.total())
    }


def bound_words(corpus: Sequence[Parsed], causes: dict[str, dict[str, float]]) -> tuple[str, ...]:
    """The words that never meet a good share of some open field's values, too often for chance."""
    values = [
        {u.field: u.key for u in text.labels if not (u.worded or u.framed or u.entity)} for text in corpus
    ]
    fields = [{"", *(label.field for label in text.labels)} for text in corpus]
    holders: dict[str, list[int]] = defaultdict(list)
    for number, text in enumerate(corpus):
        for word in set(text.words):
            holders[word].append(number)

    @cache
    def among(field: str) -> dict[str, Counter[str]]:
        """The values of the records that have this field, or of all if it is empty."""
        return _tally(row for row, given in zip(values, fields, strict=True) if field in given)

    bound = []
    for word, rates in causes.items():
        # A word for one field is compared only with the records that have it: `sleeps` goes with tents.
        kind, field, *_ = next(iter(rates), "\t").split("\t")
        field = field if kind in (SLOT, FACT, KEYED) else ""
        met = _tally(values[number] for number in holders[word] if field in fields[number])
        if any(_is_narrow(seen, among(field)[name]) for name, seen in met.items()):
            bound.append(word)
    return tuple(bound)


def _tally(rows: Iterable[dict[str, str]]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (field, value), count in Counter(chain.from_iterable(map(dict.items, rows))).items():
        counts[field][value] = count
    return counts


def _is_narrow(seen: Counter[str], everywhere: Counter[str]) -> bool:
    """Whether the values that a word met lie in a small range of numbers, or else are a small set."""
    if seen.total() < NARROW_FROM:
        return False
    sizes = [size for value in seen if (size := _size(value)) is not None]
    if len(sizes) == len(seen):
        least, most, free = min(sizes), max(sizes), seen.total() - 2
        inside = sum(
            n for value, n in everywhere.items() if (s := _size(value)) is not None and least <= s <= most
        )
    else:
        inside, free = sum(everywhere[value] for value in seen), seen.total() - 2 * len(seen)
    share = inside / everywhere.total()
    return share <= NARROW and -free * log(share) >= SURPRISE


@lru_cache(maxsize=1 << 16)
def _size(value: str) -> float | None:
    found = re.fullmatch(r"[^\w-]?(-?\d[\d,]*(?:\.\d+)?)\D*", value)
    return float(found.group(1).replace(",", "")) if found else None
