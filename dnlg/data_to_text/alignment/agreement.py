"""Learns how the words beside a field's values depend on them: singular after one, and gender."""

from collections import Counter
from collections.abc import Mapping

from dnlg.languages import Language

ONE = "1"

Contexts = Mapping[str, Counter[str]]  # by value, its neighbours, each as an offset and a word


def plurals(contexts: Contexts, language: Language) -> tuple[tuple[str, str], ...]:
    """Each word that follows only 1, with the form that it has in that place after other values."""
    others = sum((words for key, words in contexts.items() if key != ONE), Counter())
    pairs: dict[str, str] = {}
    for single in sorted(contexts.get(ONE, ())):
        if single[0] == "+" and len(single) > 5 and single not in others:
            for plural, _ in others.most_common():
                is_inflected = plural[:5] == single[:5] and language.after_one([plural[3:]]) == [single[3:]]
                if plural[3:].isalpha() and (is_inflected or _is_plural_of(plural, single)):
                    pairs.setdefault(single[3:], plural[3:])
    return tuple(pairs.items())


def _is_plural_of(plural: str, single: str) -> bool:
    """It adds a short ending, perhaps in place of the last letter: `ports`, `batteries`, `camere`."""
    return (
        plural.startswith(single[:-1]) and 0 <= len(plural) - len(single) <= 2 and not plural.endswith("ed")
    )


def genders(contexts: Contexts, language: Language) -> tuple[tuple[str, str], ...]:
    """By the first word of a value, the gender that its articles show."""
    seen: dict[str, Counter[str]] = {}
    for key, words in sorted(contexts.items()):
        for word, count in sorted(words.items()):
            if word.startswith("-1 ") and (gender := language.gender_of(word[3:])):
                seen.setdefault(key.split()[0], Counter())[gender] += count
    return tuple((word, found.most_common(1)[0][0]) for word, found in seen.items())
