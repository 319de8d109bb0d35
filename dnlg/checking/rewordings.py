"""Finds texts that word a fact as the other texts word another value: a flipped yes or no, above all.

The reader cannot do it, since it was fitted to these very pairs and has learned their mistakes by heart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from dnlg.checking.substitutes import Pair
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.support.cues import Cues
from dnlg.data_to_text.tokens import STOPS, Tokens, is_slot
from dnlg.languages import Language
from dnlg.languages.neutral import ANY, UNKNOWN

AGREED, ATTESTED = 0.9, 4  # the share, and the number, of other texts in which a phrase goes with one value
NEAR, NEGATED = 2, 6  # how many words away a cue's meaning can be changed by any word, and by a negator

Sign = tuple[str, ...]  # one word, or a cue with its neighbours


def find_rewordings(
    pairs: Sequence[Pair], cues: Cues, language: Language
) -> Iterator[tuple[int, Label, str, str]]:
    """The pair's position, its fact, the words that say it, and the value that they seem to state."""
    facts = [
        (number, label, _signs(pair.words, cues.anchors.get(label.field, ()), language))
        for number, pair in enumerate(pairs)
        if pair.act not in cues.denying  # whose negator may or may not serve the fact too
        for label in pair.single
        if label.worded
    ]
    votes: dict[tuple[str, Sign], Counter[str]] = defaultdict(Counter)
    for _, label, signs in facts:
        for sign in signs:
            votes[label.field, sign][label.key] += 1
    for number, label, signs in facts:
        others = {sign: votes[label.field, sign] - Counter([label.key]) for sign in signs}
        if (said := _verdict(label.key, others)) and {said, label.key}.isdisjoint((ANY, UNKNOWN, "")):
            yield number, label, _wording(pairs[number].words, cues.anchors[label.field], language), said


def _wording(words: Tokens, anchors: Sequence[str], language: Language) -> str:
    """From the negator, if there is one, to the last cue beside it."""
    first = next(at for at, word in enumerate(words) if word in anchors)
    before = list(takewhile("_".__ne__, _clause(words[max(0, first - NEGATED) : first][::-1])))
    after = list(takewhile("_".__ne__, _clause(words[first + 1 : first + 1 + NEAR])))
    start = max((size for size, word in enumerate(before, 1) if word in language.negators), default=0)
    end = max(
        (size for size, word in enumerate(after, 1) if word in {*anchors, *language.negators}), default=0
    )
    return " ".join(words[first - start : first + 1 + end])


def _verdict(own: str, others: dict[Sign, Counter[str]]) -> str:
    found = set()
    for sign, values in others.items():
        # A phrase or a word that speaks for the record's value, or a word never seen there, leaves a doubt.
        if len(sign) == 1:
            if values[own] >= AGREED * values.total():
                return ""
        elif 2 * values[own] > values.total():
            return ""
        else:
            found |= {value for value, n in values.items() if n >= max(ATTESTED, AGREED * values.total())}
    return found.pop() if len(found) == 1 else ""


def _signs(words: Tokens, anchors: Sequence[str], language: Language) -> set[Sign]:
    signs: set[Sign] = set()
    for at, word in enumerate(words):
        if word in anchors:
            left = _clause(words[max(0, at - NEGATED) : at][::-1])
            right = _clause(words[at + 1 : at + 1 + NEAR])
            negated = not language.negators.isdisjoint((*left, *right))
            signs.update((each,) for each in (word, *left[:NEAR], *right))
            signs.add(("".join(left[:1]), word, "".join(right[:1]), "not" if negated else ""))
    return signs


def _clause(words: Tokens) -> list[str]:
    """As far as the first stop, with all slots alike."""
    end = next((at for at, word in enumerate(words) if word in STOPS), len(words))
    return ["_" if is_slot(word) else word for word in words[:end]]
