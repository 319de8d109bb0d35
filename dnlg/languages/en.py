"""English: a or an, negation, and plain wording from a field's name."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

from dnlg.languages.en_words import DETERMINERS, UNITS, after_one
from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language
from dnlg.languages.numerals import NTH, WORDS, EnglishNumerals

_NUMERALS = EnglishNumerals()
_SINGULAR_VERBS = {"are": "is", "were": "was", "have": "has", "come": "comes"}
_SILENT_H = re.compile(r"hour|heir|hono|honest")
_CONSONANT_SOUND = re.compile(r"eu|ewe|once|one\b|ouija|uk|ubi|uga|u[rst][aeiou]|uni(?![mn]|de)|unanim")
_PLAIN_START = re.compile(r"(?!(?i:u|h[eo]|e[uw]|o[nu]))[A-Za-z][a-z]|[02-9].|1[02-79]")
_VOWEL_LETTERS = "aefhilmnorsx"  # those whose names start with a vowel
_ADJECTIVE = re.compile(
    r"(friendly|proof|free|resistant|ful|less|ous|safe|ready"
    r"|\w\w[^e ]ed|\b(us|ag|dy|ic|r)ed|\w\w(?<!timet|turnt|veget)[ai]ble)$"  # but not `shed` or `cable`
)

_PREPOSITIONS = ("about", "at", "by", "for", "from", "in", "near", "on", "to")
_PARTICIPLES = ("accepted", "allowed", "available", "included", "needed", "required", "supported")
_VERBS = {"is": "is not", "has": "has no", "can": "cannot"} | {
    f"{verb}s": f"does not {verb}"
    for verb in ("accept", "allow", "contain", "include", "need", "require", "support")
}


@dataclass(frozen=True)
class English(Language):
    clitics: ClassVar[str] = r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ll|ve|d|m)\b"
    endings: ClassVar[tuple[str, ...]] = ("s", "es", "ly")
    last_item: ClassVar[str] = " and "
    last_choice: ClassVar[str] = " or "
    where: ClassVar[str] = " where"
    negators: ClassVar[frozenset[str]] = frozenset(
        {"no", "not", "n't", "n’t", "non", "none", "never", "nor", "neither", "cannot", "without", "dont"}
    )
    never_last: ClassVar[frozenset[str]] = frozenset({"approx", "dr", "mr", "mrs", "vs"})
    abbreviations: ClassVar[frozenset[str]] = never_last | {"inc", "ltd", "st"}
    singular_from: ClassVar[int] = 40
    small_numbers: ClassVar[tuple[str, ...]] = tuple(str(_NUMERALS.write(WORDS, n)) for n in range(21))

    def base_form(self, word: str) -> str:
        return "a" if word == "an" else word

    def before(self, word: str, following: str) -> str:
        return "an" if word == "a" and _starts_with_vowel(following) else word

    def adapts(self, word: str) -> bool:
        return word == "a"

    def sound(self, following: str) -> Hashable:
        return _starts_with_vowel(following)

    def settles_sound(self, start: str) -> bool:
        return bool(_PLAIN_START.fullmatch(start))

    def after_one(self, words: Sequence[str]) -> list[str]:
        single = after_one(words)
        for place, (word, following) in enumerate(pairwise(words)):
            if single[place] != word:
                # Then it was a verb, as in `version 1 adds a port`, unless it is as in `1 hour a day`.
                if following in DETERMINERS and word not in UNITS and word != "times":
                    return list(words)
                single[place + 1] = _SINGULAR_VERBS.get(following, following)
                break
        return single

    def before_one(self, words: Sequence[str]) -> list[str]:
        there = tuple(words[-2:-1]) == ("there",)
        return [*words[:-1], _SINGULAR_VERBS.get(words[-1], words[-1])] if there else list(words)

    def day(self, number: int) -> str:
        return str(_NUMERALS.write(NTH, number))

    def plain(self, field: str, code: str | None) -> str:
        if code in (YES, NO):
            return _clause(field, code == YES) or f"it has {'' if code == YES else 'no '}{field}"
        question = f"what it is {field}" if field in _PREPOSITIONS else ""
        if code in (ANY, UNKNOWN):
            clause = _clause(field, True)
            if question := f"whether {clause}" if clause else question:
                return f"it does not matter {question}" if code == ANY else f"it is not known {question}"
            return f"any {field} will do" if code == ANY else f"there is no information on the {field}"
        if question:
            return f"what is it {field}" if code == "" else f"it is {field}"
        return f"what {_be(field)} the {field}" if code == "" else f"the {field} {_be(field)}"


def _be(noun: str) -> str:
    return "are" if noun.endswith("s") and not noun.endswith(("ss", "us", "is")) else "is"


def _clause(field: str, holds: bool) -> str:
    """The clause that a name such as `has garden`, `pets allowed` or `washable` makes, if it makes one."""
    (verb, _, rest), (noun, _, participle) = field.partition(" "), field.rpartition(" ")
    negator = "" if holds else "not "
    if rest and verb in _VERBS:
        return f"it {field}" if holds else f"it {_VERBS[verb]} {rest}"
    if noun and participle in _PARTICIPLES:
        return f"{noun} {_be(noun)} {negator}{participle}"
    return f"it is {negator}{field}" if _ADJECTIVE.search(field) or (rest and verb in _PREPOSITIONS) else ""


@lru_cache(maxsize=1 << 16)
def _starts_with_vowel(text: str) -> bool:
    """Whether the text, read aloud, starts with a vowel."""
    found = re.search(r"\d[\d,]*|[^\W\d_]+", unicodedata.normalize("NFKD", text))
    if not found:
        return False
    word = found.group()
    if word[0].isdigit():
        digits = word.replace(",", "")
        return digits[0] == "8" or (digits[:2] in ("11", "18") and len(digits) % 3 == 2)
    lower = word.lower()
    if len(word) == 1 or _is_spelled_out(word):
        return lower[0] in _VOWEL_LETTERS
    return bool(_SILENT_H.match(lower)) or (lower[0] in "aeiou" and not _CONSONANT_SOUND.match(lower))


def _is_spelled_out(word: str) -> bool:
    """Initials are read letter by letter: short capitals, or a start that no English word has."""
    lower = word.lower()
    unsayable = re.match(r"[fhlmnrx][bcdfgjkmnpqstvwxz]|[hlmnrx][lr]|s[bdfgjrsvxz]|usb", lower)
    return (word.isupper() and len(word) <= 3) or (bool(unsayable) and not lower.startswith("mc"))
