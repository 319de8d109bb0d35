"""Finds how texts write the values that they do not quote: inflected, or in the texts' own language."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.data_to_text.alignment.loose import find_loosely
from dnlg.data_to_text.alignment.mentions import find_value, lowered
from dnlg.data_to_text.mr.fields import flat_facts, is_graph, value_key
from dnlg.data_to_text.mr.terms import are_forms, bare_key, form_of
from dnlg.deep_generation.finishing.scripts import script_between
from dnlg.languages import Language
from dnlg.languages.relations import NAME, PHRASE
from dnlg.records import Record

STEM = 4  # letters by which the forms of a word in a translation are known to be one word
ROOT = 3  # letters that an irregular form shares with its value
OWN = 0.5  # of the texts that have an inflected form, those whose record must have its value

WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Reading:
    text: str  # in lower case
    words: list[re.Match[str]]
    keys: set[str]
    taken: set[int]  # the words that say a value
    unquoted: dict[str, str]  # by key, its field; empty for an entity
    headless: set[int]  # the words that are no nouns, where capitals show that

    def stretch(self, span: range) -> str:
        return self.text[self.words[span.start].start() : self.words[span[-1]].end()]


Found = tuple[Reading, str, range]  # a key, and the words that say it


def read_pair(record: Record, written: str, language: Language) -> Reading:
    text = lowered(written)
    words, taken, unquoted = list(WORD.finditer(text)), set[int](), {}
    facts = {value_key(fact.value, language): fact for fact in flat_facts(record, language)}
    for key, fact in facts.items():
        if key in language.codes or key in language.no_value:
            continue
        spans = find_value(key, text, []) or find_loosely(fact.value, text, [], language)
        taken.update(
            at for at, word in enumerate(words) for start, end in spans if start <= word.start() < end
        )
        if not spans and form_of(fact.value, language) in (NAME, PHRASE) and WORD.search(key):
            unquoted[key] = "" if is_graph(record) else fact.field
    headless = {
        at for at, word in enumerate(words) if language.capital_nouns and written[word.start()].islower()
    }
    return Reading(text, words, set(facts), taken, unquoted, headless)


def inflections(texts: Sequence[Reading]) -> list[Found]:
    """Where a field's values inflect, a form may be as far from its value as `actrice` is from `acteur`."""
    found = _recurring(texts, [each for text in texts for each in _alike(text, text.unquoted, are_forms)])
    fields = {text.unquoted[key] for text, key, _ in found} - {""}
    said = {(id(text), key) for text, key, _ in found}
    distant = [
        each
        for text in texts
        for key, name in text.unquoted.items()
        if name in fields and (id(text), key) not in said and key.isalpha()
        for each in _alike(text, [key], share_root)
    ]
    return found + _recurring(texts, distant)


def share_root(word: str, other: str) -> bool:
    return word[:ROOT] == other[:ROOT]


def _recurring(texts: Sequence[Reading], found: Sequence[Found]) -> list[Found]:
    """A form must recur, or its ending must, and it must not be a word that texts have anyway."""
    counts = Counter((key, text.stretch(span)) for text, key, span in found)
    endings, strays = Counter(script_between(*pair) for pair in counts), strays_of(texts, counts)
    kept = {
        (key, form)
        for (key, form), count in counts.items()
        if (count > 1 or form.startswith(key) or endings[script_between(key, form)] > 1)
        and count >= OWN * (count + strays[key, form])
    }
    return [(text, key, span) for text, key, span in found if (key, text.stretch(span)) in kept]


def strays_of(texts: Sequence[Reading], forms: Iterable[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """For each key and form, the texts that have those words to spare, and neither it nor a question."""
    places: dict[str, list[tuple[Reading, int]]] = defaultdict(list)
    for text in (text for text in texts if "" not in text.keys):
        for at, word in enumerate(text.words):
            places[word[0]].append((text, at))
    return Counter(
        (key, form)
        for key, form in forms
        for text, at in places[WORD.findall(form)[0]]
        if key not in text.keys
        and at not in text.taken
        and text.text.startswith(form, text.words[at].start())
    )


def _alike(text: Reading, keys: Iterable[str], are_alike: Callable[[str, str], bool]) -> Iterator[Found]:
    for key in keys:
        own = WORD.findall(key)
        for start in range(len(text.words) - len(own) + 1):
            span = range(start, start + len(own))
            is_alike = all(are_alike(word, text.words[at][0]) for word, at in zip(own, span, strict=True))
            if is_alike and not text.taken.issuperset(span):
                yield text, key, span


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return (re.match(r"\d+", word) or [bare_key(word)[:STEM]])[0]
