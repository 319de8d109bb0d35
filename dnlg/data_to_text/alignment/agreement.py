"""Learns how the words after a field's numbers depend on their plural category."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from dnlg.data_to_text.mr.terms import are_forms
from dnlg.languages import Language
from dnlg.languages.neutral import OTHER

ONE = "1"
_OFFSET = len("+1 ")  # what stands before the word in a neighbour
SHORTEST = 3  # letters in a word that can have a plural; one fewer where nouns have cases
STRAY = 0.25  # there, a form may follow other numbers at this part of its rate
STEM = 2  # letters that a word's forms share

Contexts = Mapping[str, Counter[str]]  # by value, its neighbours, each as an offset and a word


def plurals(contexts: Contexts, language: Language) -> tuple[tuple[str, str, str], ...]:
    """Each word that follows only some category, with its form in that place after most numbers."""
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for key, own in contexts.items():
        words[language.category(key)].update(own)
    others = words.pop(OTHER, Counter())
    pairs: dict[tuple[str, str], str] = {}
    for _, category, single in sorted(
        (-n, category, w) for category, own in words.items() for w, n in own.items()
    ):
        # Where nouns have cases, some form of one category may be another's too.
        rate = words[category][single] / words[category].total() * language.inflects
        if (
            single[0] == "+"
            and len(single) - _OFFSET + language.inflects >= SHORTEST
            and others[single] <= rate * others.total() * STRAY
        ):
            for plural, _ in others.most_common():
                is_inflected = plural[: _OFFSET + STEM] == single[: _OFFSET + STEM] and language.after_one(
                    [plural[_OFFSET:]]
                ) == [single[_OFFSET:]]
                if (
                    plural[_OFFSET:].isalpha()
                    and plural != single
                    and (is_inflected or _is_plural_of(plural, single, language))
                ):
                    pairs.setdefault((category, plural[_OFFSET:]), single[_OFFSET:])
                    break
    return tuple(sorted((category, single, plural) for (category, plural), single in pairs.items()))


def _is_plural_of(plural: str, single: str, language: Language) -> bool:
    """It adds a short ending, perhaps in place of the last letter: `ports`, `batteries`, `camere`."""
    if language.inflects:
        return plural[:_OFFSET] == single[:_OFFSET] and are_forms(single[_OFFSET:], plural[_OFFSET:])
    return (
        plural.startswith(single[:-1]) and 0 <= len(plural) - len(single) <= 2 and not plural.endswith("ed")
    )
