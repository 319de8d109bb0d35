"""Learns the words that stand for a code, such as `gate street` for `GS`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from dnlg.data_to_text.mr.cells import WORD, Cell, is_name, is_range, key_of

MANY_VALUES = 6  # a field with fewer has no names to spell: its values are worded
LONGEST = 3  # words in a spelling
# Dice's coefficient of a code and its spelling must reach the first, or the second if they look unrelated.
ALIKE, UNLIKE = 0.25, 0.85
OFTEN = 0.6  # a value that is quoted in this share of its texts needs no spelling
EVERYDAY = 0.6  # a phrase in this share of all texts spells nothing
SPELLED = 0.6  # a field keeps its spellings if they cover this share of its uses
SHORT_CODE = 3  # letters, up to which a code may equal a word by chance
UNLIKE_FROM = 4  # texts that must show a spelling which is no abbreviation
STEM = 4  # letters that a code and its spelling share, to look alike
PER_WORD = 0.01  # of two phrases that do as well, the longer is the whole name


def learn_spellings(
    tables: Sequence[Sequence[Cell]], texts: Sequence[str], endings: Sequence[str]
) -> dict[str, str]:
    """By a value's key, the words that texts put for it. `texts` are in lower case."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for cells in tables:
        for topic, key in _names(cells):
            seen[topic][key] += 1
    phrases = Counter(phrase for text in texts for phrase in _phrases(text).values())
    everyday = {word for word, count in phrases.items() if count > EVERYDAY * len(texts)}
    quoted: Counter[tuple[str, str]] = Counter()
    unquoted: Counter[str] = Counter()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    for cells, text in zip(tables, texts, strict=True):
        found, names = _phrases(text), _names(cells)
        quotes = {key: found[key + end] for _, key in names for end in (*endings, "") if key + end in found}
        # A short code that equals an everyday word, as `IS` does, is not quoted by it.
        quotes = {
            key: phrase for key, phrase in quotes.items() if len(key) > SHORT_CODE or phrase not in everyday
        }
        quoted.update(name for name in names if name[1] in quotes)
        # The words of one value spell no other.
        taken = {word for phrase in quotes.values() for word in phrase.split()}
        free = [phrase for phrase in found.values() if taken.isdisjoint(phrase.split())]
        for key in {key for topic, key in names if len(seen[topic]) >= MANY_VALUES} - quotes.keys():
            unquoted[key] += 1
            together[key].update(free)

    spellings: dict[str, str] = {}
    for topic, counts in sorted(seen.items(), key=lambda item: (item[1].total(), item[0])):
        fits = {
            (key, phrase): fit
            for key in counts
            if quoted[topic, key] < OFTEN * counts[key] and len(counts) >= MANY_VALUES
            for phrase, count in together[key].items()
            if (fit := _fit(key, phrase, count, 2 * count / (unquoted[key] + phrases[phrase])))
            and everyday.isdisjoint(phrase.split())
        }
        matched = _matched(fits)
        # Where most values go unspelled, the rest are worded, and not names.
        spoken = (counts[key] if key in matched else quoted[topic, key] for key in counts)
        if sum(spoken) >= SPELLED * counts.total():
            spellings |= matched
    return dict(sorted(spellings.items()))


def _names(cells: Sequence[Cell]) -> set[tuple[str, str]]:
    return {(cell.topic, key_of(cell.value)) for cell in cells if is_name(cell) and not is_range(cell.value)}


def _phrases(text: str) -> dict[str, str]:
    runs = (WORD.findall(run) for run in re.split(r"[,;:!?]| \.", text))
    phrases = (
        " ".join(words[start : start + size])
        for words in runs
        for size in range(1, LONGEST + 1)
        for start in range(len(words) - size + 1)
    )
    return {key_of(phrase): phrase for phrase in phrases}


def _fit(key: str, phrase: str, count: int, dice: float) -> float:
    """Dice's coefficient of a code and a phrase, or 0 if it is too low for how much they look alike."""
    if count < 2 or dice < ALIKE / 2:
        return 0.0
    words = phrase.split()
    dice += PER_WORD * len(words)
    if key[0] == phrase[0] and (_within(key, phrase) or (words[1:] and _within([w[0] for w in words], key))):
        return dice if dice >= ALIKE / (1 + _within(key, phrase)) else 0.0
    return (
        dice if count >= UNLIKE_FROM and dice >= (ALIKE if key[:STEM] == phrase[:STEM] else UNLIKE) else 0.0
    )


def _within(letters: Iterable[str], text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def _matched(fits: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """A phrase for each code, no two the same, with the best total fit."""
    keys, phrases = (sorted({pair[side] for pair in fits}) for side in (0, 1))
    grid = np.array([[fits.get((key, phrase), 0.0) for phrase in phrases] for key in keys], ndmin=2)
    chosen = zip(*linear_sum_assignment(grid, maximize=True), strict=True)
    return {keys[row]: phrases[column] for row, column in chosen if grid[row, column]}
