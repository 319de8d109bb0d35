"""Texts and values as words and numbers, in the form in which two spellings of one thing meet."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from itertools import groupby, pairwise
from urllib.parse import unquote

from babel.dates import get_day_names

from dnlg.metrics.numbers import MONTHS, canonical, in_figures
from dnlg.metrics.transliteration import to_ascii

_FUNCTION_WORDS = (
    "a an the this that these those some any each every all both other another such no not nor none yes "
    "i me my you your he him his she her it its we our they them their who whom whose which what there here "
    "and or but so if as than then when where while because also too very only just more most "
    "of in on at to for from by with without into onto over under about after before between through up "
    "down out off near per am is are was were be been being has have had do does did can could will would "
    "shall should may might must mr mrs ms dr ll re ve"
)
_DAYS = [name.lower() for name in get_day_names(locale="en").values()]
_SAME = {name[:3]: name for name in (*MONTHS, *_DAYS)} | {"sept": "september", "saint": "st", "usa": "us"}
_SAME |= {"children": "child", "men": "man", "women": "woman", "people": "person", "feet": "foot"}

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_][^\W_]*")
_INITIALS = re.compile(r"(?<![^\W_])(?:Ph|[^\W\d_])(?:\.[^\W\d_](?![^\W_]))+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_BREAK = re.compile(r"""[.!?:|\n*("\[]|\s-|[^\x00-\x7f\w]""")  # after which any word may take a capital
_DATE = re.compile(r"(?<![\d.])(?:\d{4}([-/.])(\d\d?)\1\d\d?|(\d\d?)([-/.])(\d\d?)\4\d\d(?:\d\d)?)(?!\d)")
_ISO_DATE = re.compile(r"(\d{4})-(0?[1-9]|1[0-2])-(\d\d?)(?:[T ]00:00(?::00)?Z?)?")
_EXPONENT = re.compile(r"\b\d+(?:\.\d+)?[eE][-+]?\d\d?\b")
_CLOCK = re.compile(
    r"(?<![\d.:])(\d\d??)(?:[:. ]?([0-5]\d))? ?(?:o'clock ?)?([ap])\.?m\b"
    r"|(?<![\d.:])(\d\d?):([0-5]\d)(?::00)?\b|\b(?:12 )?(noon|midnight)\b",
    re.IGNORECASE,
)
ANNOTATION = re.compile(r'(?<=")(?:@[\w-]+|\^\^\S+)$|@en$')  # an RDF literal's language or type
_NAMESPACE = re.compile(r"^<?(?:https?://\S+[/#]|[a-z]+:)(?=[A-Z]\S*$)")
_QUALIFIER = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Word:
    written: str
    term: str
    before: str  # what stands between it and the word before
    opens: bool  # a sentence, an item or a quotation

    @property
    def is_number(self) -> bool:
        return self.term[0].isdecimal()

    @property
    def is_content(self) -> bool:
        is_month = self.written == "May" and not self.opens
        return self.is_number or is_month or (len(self.term) > 1 and self.term not in FUNCTION_WORDS)


@lru_cache(maxsize=1 << 16)
def term_of(token: str) -> str:
    """Without case, a plural's ending or a number's padding."""
    if token[0].isdecimal():
        return readings(token)[0]
    word = _SAME.get(token.lower(), token.lower())
    if len(word) > 3 and word not in ("does", "this"):
        word = re.sub(r"(?<=[^aeiou])ies?$", "y", word)
        word = re.sub(r"(?:(?<=ch|sh|ss)|(?<=x))es?$|(?<!s)s$", "", word)
    return word


def readings(number: str) -> list[str]:
    """What digits with points and commas may stand for, the English reading first."""
    found = []
    for thousands, decimal in (",", "."), (".", ","):
        if re.fullmatch(
            rf"(?:\d+|\d{{1,3}}(?:[{thousands}]\d\d)*(?:[{thousands}]\d{{3}})+)(?:[{decimal}]\d+)?", number
        ):
            found.append(canonical(number.replace(thousands, "").replace(decimal, ".")))
    return found or [number]


FUNCTION_WORDS = frozenset(map(term_of, _FUNCTION_WORDS.split()))


def plain(text: str) -> str:
    """Without markup, accents or the stops in `U.S.`. Signs go first, or `£` would be spelled `PS`."""
    text = unescape(_TAG.sub("\n", text)).replace("_", " ")
    if not text.isascii():
        text = to_ascii("".join(map(_unsigned, unicodedata.normalize("NFC", text))))
    text = _EXPONENT.sub(lambda match: canonical(match[0]), text)
    return _INITIALS.sub(lambda match: match[0].replace(".", ""), text)


def _unsigned(char: str) -> str:
    kind = unicodedata.category(char)
    return char if char.isascii() else {"Sc": "$", "So": "*", "Sm": " ", "No": " "}.get(kind, char)


def words_of(text: str) -> list[Word]:
    """Of a text that is `plain`."""
    words, end = [], 0
    for match in _TOKEN.finditer(text):
        before = text[end : match.start()]
        words.append(Word(match[0], term_of(match[0]), before, not end or bool(_BREAK.search(before))))
        end = match.end()
    return words


def terms_of(text: str) -> list[str]:
    """Of a text that is `plain`, with its numbers in figures."""
    return list(map(term_of, _TOKEN.findall(in_figures(text.lower()))))


def joined(first: str, second: str) -> str:
    """`Wi-Fi` and `T shirt` are also written as one word."""
    return term_of(first + second) if not first[0].isdecimal() else ""


@lru_cache(maxsize=1 << 14)
def all_terms(text: str) -> frozenset[str]:
    """Every term that the text holds in any notation."""
    text = plain(text)
    tokens = _TOKEN.findall(text)
    terms = {*map(term_of, tokens), *terms_of(text), *terms_of(_CAMEL.sub(" ", text))}
    terms.update(joined(*pair) for pair in pairwise(tokens))
    initials = ("".join(run) for single, run in groupby(tokens, lambda token: len(token) == 1) if single)
    terms.update(term_of(letters) for letters in initials if letters.isalpha())
    for token in tokens:
        if not token.isalpha() and (
            not token[0].isdecimal() or re.search("[.,].*[.,]|,", readings(token)[0])
        ):
            terms.update(map(term_of, re.findall(r"\d+|[^\W\d_]+", token)))
    terms.update(map(term_of, re.findall(r"(?<=[^\W\d_])\d+\.\d+", text)))
    for date in _DATE.finditer(text):
        numbers = map(int, filter(None, date.group(2, 3, 5)))
        terms.update(MONTHS[number - 1] for number in numbers if 1 <= number <= len(MONTHS))
    terms.update(time for _, times in clocks(text) for time in times)
    return frozenset(terms - {""})


def clocks(text: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each time of day, with the terms that it may stand for."""
    for match in _CLOCK.finditer(text):
        if match[6]:
            hours, minute = [12 * (match[6].lower() == "noon")], 0
        elif match[3]:
            hours, minute = [int(match[1]) % 12 + 12 * (match[3].lower() == "p")], int(match[2] or 0)
        else:
            hour, minute = int(match[4]), int(match[5])
            hours = [hour] if hour > 12 or match[4][0] == "0" else [hour, hour + 12]
        yield match, [clock(60 * hour + minute) for hour in hours]


def clock(minutes: int) -> str:
    return f"{minutes // 60 % 24}:{minutes % 60:02}"


def name_of(value: str) -> str:
    """A value without what only a database writes: a namespace, a type, a language tag, underscores."""
    name, count = _NAMESPACE.subn("", ANNOTATION.sub("", value.strip()))
    return (unquote(name) if count else name).replace("_", " ").strip("\"'<> ")


@lru_cache(maxsize=1 << 14)
def core_of(value: str) -> tuple[str, ...]:
    """The terms that a text needs, to say a value in full."""
    name = plain(name_of(value))
    if date := _ISO_DATE.fullmatch(name):
        return canonical(date[3]), MONTHS[int(date[2]) - 1], canonical(date[1])
    for match, times in clocks(name):
        if match[0] == name:
            return (times[0],)
    terms = terms_of(_QUALIFIER.sub(" ", name)) or terms_of(name)
    content = [
        term for term in terms if term[0].isdecimal() or (len(term) > 1 and term not in FUNCTION_WORDS)
    ]
    return tuple(content or terms)


@lru_cache(maxsize=1 << 12)
def field_terms(name: str) -> tuple[str, ...]:
    return tuple(
        terms_of(_CAMEL.sub(" ", plain(re.split("[/#](?=[^/#]+$)", name)[-1] if "://" in name else name)))
    )
