"""Numbers as people write them in English."""

import re
from decimal import Decimal

from babel.dates import get_month_names

MONTHS = tuple(get_month_names(locale="en")[number].lower() for number in range(1, 13))
_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

_SMALL = {word: n for words in (_CARDINALS, _ORDINALS) for n, word in enumerate(words.split())}
_ROUND = {form: 10 * n for n, word in enumerate(_TENS.split(), 2) for form in (word, f"{word[:-1]}ieth")}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_UNITS = "|".join(word for word, n in _SMALL.items() if 0 < n < 10)
_WORDS = re.compile(
    rf"\b(?:({'|'.join(_TENS.split())})[- ]({_UNITS})|({'|'.join([*_SMALL, *_ROUND])}))\b",
)
_SCALED = re.compile(
    rf"\b(a|\d+(?:\.\d+)?)((?: (?:{'|'.join(SCALES)}))+)\b(?: (?:and )?(\d\d?)\b(?![.,]\d))?"
)
_THOUSANDS = re.compile(r"(?<!\d)(?<!\d[.,])\d{1,3}(?:,\d{3})+(?!\d)")


def in_figures(text: str) -> str:
    """Put the numbers of a lower-case text in digits: `twenty-first` is 21 and `1.5 million` 1500000."""
    text = _THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<=\d) ?(?:st|nd|rd|th)\b(?<! st)", "", text)
    return _SCALED.sub(_multiply, _WORDS.sub(_read_words, text))


def canonical(number: str | Decimal) -> str:
    """One spelling for `07`, `7.0` and `7`."""
    plain = f"{Decimal(number):f}"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def _read_words(match: re.Match[str]) -> str:
    return str(sum((_SMALL | _ROUND)[word] for word in match.groups() if word))


def _multiply(match: re.Match[str]) -> str:
    value = Decimal(1 if match[1] == "a" else match[1])
    for scale in match[2].split():
        value *= SCALES[scale]
    return canonical(value + int(match[3] or 0))
