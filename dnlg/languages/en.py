"""English: a or an, negation, and plain wording from a field's name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language

_SILENT_H = re.compile(r"hour|heir|hono|honest")
_CONSONANT_SOUND = re.compile(r"eu|ewe|once|one\b|ouija|uk|ubi|uga|u[rst][aeiou]|uni(?![mn]|de)|unanim")
_VOWEL_LETTERS = "aefhilmnorsx"  # those whose names start with a vowel
_ADJECTIVE = re.compile(r"(ly|ed|ble|proof|free|ant|ful|less|ous|ive|ic|al|safe|ready)$")


@dataclass(frozen=True)
class English(Language):
    clitics: ClassVar[str] = r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ll|ve|d|m)\b"
    endings: ClassVar[tuple[str, ...]] = ("s", "es", "ly")
    negators: ClassVar[frozenset[str]] = frozenset(
        {"no", "not", "n't", "n’t", "non", "none", "never", "nor", "neither", "cannot", "without", "dont"}
    )
    abbreviations: ClassVar[frozenset[str]] = frozenset(
        {"approx", "dr", "inc", "ltd", "mr", "mrs", "st", "vs"}
    )

    def base_form(self, word: str) -> str:
        return "a" if word == "an" else word

    def before(self, word: str, following: str) -> str:
        return "an" if word == "a" and _starts_with_vowel(following) else word

    def plain(self, field: str, code: str | None) -> str:
        if code in (YES, NO):
            return _yes_or_no(field, code == YES)
        if code == ANY:
            return f"the {field} does not matter"
        if code == UNKNOWN:
            return f"there is no information on the {field}"
        if code == "":
            return f"what is the {field}?"
        plural = field.endswith("s") and not field.endswith(("ss", "us", "is"))
        return f"the {field} {'are' if plural else 'is'} {{}}"


def _yes_or_no(field: str, holds: bool) -> str:
    verb, _, rest = field.partition(" ")
    if not (rest and verb in ("is", "has")):
        verb, rest = ("is" if _ADJECTIVE.search(field) else "has"), field
    return f"it {verb} {rest}" if holds else f"it {verb} {'not' if verb == 'is' else 'no'} {rest}"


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
