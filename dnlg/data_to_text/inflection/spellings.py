"""Finds how texts write the values that they do not quote: inflected, or in the texts' own language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, product

from dnlg.data_to_text.alignment.loose import find_loosely
from dnlg.data_to_text.alignment.mentions import find_value, lowered
from dnlg.data_to_text.mr.fields import flat_facts, is_graph, value_key
from dnlg.data_to_text.mr.terms import are_forms, bare_key, form_of
from dnlg.deep_generation.finishing.scripts import script_between
from dnlg.languages import Language
from dnlg.languages.relations import NAME, PHRASE
from dnlg.records import Record

STEM = 4  # letters by which a translation's forms are known to be one word
LINKED = 0.3  # the Dice coefficient from which two words may translate each other
OWN, TRANSLATES = (
    0.5,
    0.8,
)  # of a form's texts, and of a translation's, those whose record must have its value
USUAL, COVERED = 0.15, 0.6  # of a value's unquoted texts, what one translation and all must cover
FEW_VALUES = 3  # a column with fewer is told by one word or another, such as a pronoun, and not translated

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class _Text:
    text: str  # in lower case
    words: list[re.Match[str]]
    keys: set[str]
    taken: set[int]  # the words that quote a value
    unquoted: dict[str, str]  # by key, its field; empty for an entity

    def stretch(self, start: int, stop: int) -> str:
        return self.text[self.words[start].start() : self.words[stop - 1].end()]


def learn_spellings(pairs: Iterable[tuple[Record, str]], language: Language) -> dict[str, tuple[str, ...]]:
    texts = [_read(record, lowered(text), language) for record, text in pairs]
    found: dict[str, set[str]] = defaultdict(set)
    holders: dict[str, set[int]] = defaultdict(set)
    for number, text in enumerate(texts):
        for word in text.words:
            holders[_stem(word[0])].add(number)

    def is_own(key: str, form: str, share: float) -> bool:
        near = set.intersection(*(holders[_stem(word)] for word in _WORD.findall(form)))
        having = [texts[number] for number in near if form in texts[number].text]
        return sum(key in text.keys for text in having) >= share * len(having)

    inflected = [(text, *each) for text in texts for each in _inflected(text)]
    counts = Counter((key, text.stretch(*span)) for text, key, span in inflected)
    endings = Counter(script_between(*pair) for pair in counts)
    for (key, form), count in counts.items():
        is_likely = count > 1 or form.startswith(key) or endings[script_between(key, form)] > 1
        if is_likely and is_own(key, form, OWN):
            found[key].add(form)
    for text, key, span in inflected:
        if text.stretch(*span) in found.get(key, ()):
            text.taken.update(range(*span))
            text.unquoted.pop(key, None)
    for key, forms in _translations(texts).items():
        found[key].update(form for form in forms if is_own(key, form, TRANSLATES))
    return {key: tuple(sorted(forms)) for key, forms in sorted(found.items()) if forms}


def _read(record: Record, text: str, language: Language) -> _Text:
    words, taken, unquoted = list(_WORD.finditer(text)), set[int](), {}
    facts = {value_key(fact.value, language): fact for fact in flat_facts(record, language)}
    for key, fact in facts.items():
        if key in language.codes or key in language.no_value:
            continue
        spans = find_value(key, text, []) or find_loosely(fact.value, text, [], language)
        taken.update(
            at for at, word in enumerate(words) for start, end in spans if start <= word.start() < end
        )
        if not spans and form_of(fact.value, language) in (NAME, PHRASE) and _WORD.search(key):
            unquoted[key] = "" if is_graph(record) else fact.field
    return _Text(text, words, set(facts), taken, unquoted)


def _inflected(text: _Text) -> Iterator[tuple[str, tuple[int, int]]]:
    for key in text.unquoted:
        own = _WORD.findall(key)
        for start in range(len(text.words) - len(own) + 1):
            span = range(start, start + len(own))
            is_alike = all(are_forms(word, text.words[at][0]) for word, at in zip(own, span, strict=True))
            if is_alike and not text.taken.issuperset(span):
                yield key, (span.start, span.stop)


def _translations(texts: Sequence[_Text]) -> dict[str, set[str]]:
    """Words are linked by competitive linking (Melamed 2000), and a value's links must lie together."""
    together, sources, targets = Counter[tuple[str, str]](), Counter[str](), Counter[str]()
    for text in texts:
        own = {_stem(word) for key in text.unquoted for word in _WORD.findall(key)}
        free = {_stem(word[0]) for at, word in enumerate(text.words) if at not in text.taken}
        together.update(product(own, free))
        sources.update(own)
        targets.update(free)
    dice = {(s, t): 2 * n / (sources[s] + targets[t]) for (s, t), n in together.items() if n > 1}
    found: dict[tuple[str, str], dict[tuple[str, ...], Counter[str]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for text in texts:
        for key, span in _linked(text, dice):
            form = text.stretch(*span)
            found[text.unquoted[key], key][tuple(map(_stem, _WORD.findall(form)))][form] += 1
    unquoted = Counter((field, key) for text in texts for key, field in text.unquoted.items())
    kept: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
    for (field, key), ways in found.items():
        usual = [forms for forms in ways.values() if forms.total() >= max(2, USUAL * unquoted[field, key])]
        kept[field][key] = sum(usual, Counter())
    translations: dict[str, set[str]] = {}
    for field, values in kept.items():
        covered = {
            key: forms for key, forms in values.items() if forms.total() >= COVERED / 2 * unquoted[field, key]
        }
        wanted = COVERED * sum(count for (name, _), count in unquoted.items() if name == field)
        if not field or (len(covered) >= FEW_VALUES and sum(map(Counter.total, covered.values())) >= wanted):
            translations |= {key: set(forms) for key, forms in covered.items()}
    return translations


def _linked(text: _Text, dice: Mapping[tuple[str, str], float]) -> Iterator[tuple[str, tuple[int, int]]]:
    stems = [_stem(word[0]) for word in text.words]
    pairs = [
        (
            1.0 if stem == _stem(word) else 0.0 if at in text.taken else dice.get((_stem(word), stem), 0.0),
            key,
            word,
            at,
        )
        for key in text.unquoted
        for word in _WORD.findall(key)
        for at, stem in enumerate(stems)
        if len(stem) > 2 or stem == _stem(word)
    ]
    links: dict[str, dict[int, str]] = defaultdict(dict)
    for score, key, word, at in sorted(pairs, key=lambda pair: (-pair[0], *pair[1:])):
        is_free = word not in links[key].values() and at not in chain(*links.values())
        if score >= LINKED and is_free and _is_beside(text, at, sorted(links[key])):
            links[key][at] = word
    for key, own in links.items():
        words = _WORD.findall(key)
        is_new = any(stems[at] != _stem(word) and at not in text.taken for at, word in own.items())
        if is_new and all(word in own.values() for word in words if word.isdigit()):
            span = min(own), max(own) + 1
            if 2 * len(own) >= len(words) or 3 * len(text.stretch(*span)) >= 2 * len(key):
                yield key, span


def _is_beside(text: _Text, at: int, linked: Sequence[int]) -> bool:
    """Whether no more than a short word and a hyphen or two would lie between."""
    if not linked or linked[0] < at < linked[-1]:
        return True
    left, right = (at, linked[0]) if at < linked[0] else (linked[-1], at)
    return bool(
        re.fullmatch(
            r"[ -](?:\w{1,3}[ -])?|\. ",
            between := text.text[text.words[left].end() : text.words[right].start()],
        )
    ) and (between != ". " or text.words[left][0].isdigit())


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return (re.match(r"\d+", word) or [bare_key(word)[:STEM]])[0]
