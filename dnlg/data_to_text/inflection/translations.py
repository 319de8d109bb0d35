"""Finds the words by which texts say a value that is in another language: `mexickou` for `Mexican`."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, product

from dnlg.data_to_text.inflection.spellings import (
    OWN,
    STEM,
    WORD,
    Found,
    Reading,
    inflections,
    read_pair,
    stem,
    strays_of,
)
from dnlg.languages import Language
from dnlg.records import Record

LINKED = 0.3  # the Dice coefficient from which two words may translate each other
SURE = 0.8  # of the texts that have a translation, those whose record must have its value
FAITHFUL = 0.4  # the least share of a word's texts that have the value which it translates
PART_FROM = 3  # texts that show a word to be part of a translation
USUAL, OFTEN = 0.15, 0.3  # of a value's unquoted texts, those that one translation must cover, and all
COVERED = 0.5  # likewise of a column's
FEW_VALUES = 3  # a column with fewer is told by one word or another, such as a pronoun, and not translated

_BETWEEN = re.compile(r"[ -](?:\w{1,3}[ -])?|(?<=\d)\. ")  # two words of a translation


def learn_spellings(pairs: Iterable[tuple[Record, str]], language: Language) -> dict[str, tuple[str, ...]]:
    """By key, its inflected and translated forms in lower case."""
    texts = [read_pair(record, text, language) for record, text in pairs]
    forms: dict[str, set[str]] = defaultdict(set)
    grammar = {form for row in language.rows for form in row.forms}
    for find in inflections, partial(_translations, grammar=grammar):
        for text, key, span in find(texts):
            forms[key].add(text.stretch(span))
            text.taken.update(span)
            text.unquoted.pop(key, None)
    return {key: tuple(sorted(own)) for key, own in sorted(forms.items())}


def _translations(texts: Sequence[Reading], grammar: Collection[str]) -> list[Found]:
    dice = {pair: value for pair, value in _dice(texts).items() if pair[1] not in grammar}
    ways: dict[tuple[str, str, tuple[str, ...]], list[Found]] = defaultdict(list)
    linked = [each for text in texts for each in _linked(text, dice)]
    for text, key, span in _completed(linked):
        ways[text.unquoted[key], key, tuple(stem(text.words[at][0]) for at in span)].append((text, key, span))
        text.taken.update(span)
    unquoted = Counter((field, key) for text in texts for key, field in text.unquoted.items())
    forms = {way: {(key, text.stretch(span)) for text, key, span in found} for way, found in ways.items()}
    strays = strays_of(texts, set().union(*forms.values()))
    values: dict[str, dict[str, list[Found]]] = defaultdict(lambda: defaultdict(list))
    for (field, key, stems), found in ways.items():
        total = len(found) + sum(strays[each] for each in forms[field, key, stems])
        # Texts of a graph often name what it does not hold, such as a town's country.
        if len(found) >= max(2, USUAL * unquoted[field, key], (SURE if field else OWN) * total):
            values[field][key] += found
    kept: list[Found] = []
    for field, own in values.items():
        covered = [found for key, found in own.items() if len(found) >= OFTEN * unquoted[field, key]]
        wanted = COVERED * sum(count for (name, _), count in unquoted.items() if name == field)
        if not field or (len(covered) >= FEW_VALUES and sum(map(len, covered)) >= wanted):
            kept += chain(*covered)
    return kept


def _dice(texts: Sequence[Reading]) -> dict[tuple[str, str], float]:
    """Of an unquoted value or one of its words, and a word to spare that mostly goes with it."""
    together, sources, targets = Counter[tuple[str, str]](), Counter[str](), Counter[str]()
    for text in (text for text in texts if "" not in text.keys):
        own = {*text.unquoted, *(stem(word) for key in text.unquoted for word in WORD.findall(key))}
        free = {stem(word[0]) for at, word in enumerate(text.words) if at not in text.taken}
        together.update(product(own, free))
        sources.update(own)
        targets.update(free)
    usual = ((pair, count) for pair, count in together.items() if 1 < count >= FAITHFUL * targets[pair[1]])
    return {(one, other): 2 * count / (sources[one] + targets[other]) for (one, other), count in usual}


def _linked(text: Reading, dice: Mapping[tuple[str, str], float]) -> Iterator[Found]:
    """By competitive linking (Melamed 2000). A value's links must lie together, and take in both its ends."""

    def score(key: str, word: str, at: int) -> float:
        if (own := stem(text.words[at][0])) == stem(word):
            return 1.0
        is_free = at not in text.taken and len(own) > 2
        return max(dice.get((stem(word), own), 0), dice.get((key, own), 0)) * is_free

    pairs = [
        (key, word, at)
        for key in text.unquoted
        for word in WORD.findall(key)
        for at in range(len(text.words))
    ]
    links: dict[str, dict[int, str]] = defaultdict(dict)
    # A value of one word goes first, since a longer one may hold it: `Greece` before `Greek language`.
    scored = ((" " in each[0], -value, *each) for each in pairs if (value := score(*each)) >= LINKED)
    for _, _, key, word, at in sorted(scored):
        is_free = word not in links[key].values() and (
            at not in chain(*links.values()) or text.words[at][0] == word
        )
        if is_free and _is_beside(text, at, sorted(links[key])):
            links[key][at] = word
    for key, own in links.items():
        while len(own) > 1 and max(own) in text.headless:  # `Spanisch gesprochen`
            del own[max(own)]
        words = WORD.findall(key.partition(" (")[0]) or [key]
        if any(text.words[at][0] != word and at not in text.taken for at, word in own.items()):
            span, needed = range(min(own), max(own) + 1), {words[0], words[-1], *filter(str.isdigit, words)}
            is_one = len(span) == 1 and len(words) == 2  # a compound, or initials
            is_compound = is_one and (key, stem(text.stretch(span))) in dice
            if needed.issubset(own.values()) or (is_compound and not any(map(str.isdigit, key))):
                yield text, key, span


def _is_beside(text: Reading, at: int, linked: Sequence[int]) -> bool:
    if not linked or linked[0] < at < linked[-1]:
        return True
    left, right = (at, linked[0]) if at < linked[0] else (linked[-1], at)
    return bool(_BETWEEN.fullmatch(text.text, text.words[left].end(), text.words[right].start()))


def _completed(found: Sequence[Found]) -> Iterator[Found]:
    """With the next word, if that nearly always follows this form and seldom the others: `fairly cheap`."""

    def following(text: Reading, span: range) -> str:
        at = span.stop
        is_free = (
            at < len(text.words) and at not in text.taken and text.text[text.words[at].start() - 2].isalpha()
        )
        return stem(text.words[at][0]) if is_free and len(text.words[at][0]) > STEM else ""

    after: dict[str, Counter[str]] = defaultdict(Counter)
    keys: dict[str, Counter[str]] = defaultdict(Counter)
    for text, key, span in found:
        after[text.stretch(span)][following(text, span)] += 1
        keys[following(text, span)][key] += 1
    for text, key, span in found:
        word, own = following(text, span), after[text.stretch(span)]
        is_part = (
            own[word] >= max(PART_FROM, SURE * own.total()) and keys[word][key] >= SURE * keys[word].total()
        )
        yield text, key, range(span.start, span.stop + bool(word and is_part and text.unquoted[key]))
