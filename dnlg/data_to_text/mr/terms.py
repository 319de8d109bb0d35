"""Reads a triple's raw terms, tells what form a value has, and lists the ways to write a name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from urllib.parse import unquote

from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.notations import dates
from dnlg.languages import Language
from dnlg.languages.relations import DATE, NAME, NUMBER, PHRASE, QUANTITY, TRUTH, YEAR

# Ways to write a name: `Cork (city)`, `Cork, Ireland` and `Irish language` can each lose their last part.
FULL, UNQUALIFIED, WITHOUT_SUFFIX, WITHOUT_CLASS = "full", "unqualified", "without suffix", "without class"
PERCENT = "%"
YEARS = r"1[0-9]{3}|20[0-9][0-9]"

_MOST_SMALL_WORDS = 3  # in lower case, that a name may have: `Order of the Star`
# Letters. Inflection changes only the end of a word, and a shorter stem is shared by chance.
_LONGEST_ENDING, _MOST_DROPPED, _SHORTEST_STEM = 3, 2, 3

_LITERAL = re.compile(r'"(.*)"(?:@[A-Za-z-]+|\^\^(\S+))?', re.DOTALL)
_URI = re.compile(r"[a-z]+://[^/\s]+/(?:[^\s?]*[/#])?([^\s/#?]+)")
_PREFIXED = re.compile(r"(?!mailto:|urn:|doi:|tel:|isbn:)(?:[a-z][a-z0-9-]{1,11})?:([^\s/_]\S*)")
_DIGITS = r"[-+−]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_MEASURED = re.compile(rf'"?({_DIGITS}(?: \w+)?)"? ?\(([^\W\d][^()]*)\)"?')
_QUANTITY = re.compile(rf"{_DIGITS}(?: [^\W\dA-Z][^\d,]*| ?%)|[$£€¥₹]\d[\d,]*(?:\.\d+)?")
_MIDNIGHT = re.compile(r"^\+?(\d{4}-\d\d-\d\d)(?:T00:00:00Z?)?$")
_POINT_ZERO = re.compile(r"^(-?\d+)\.0+(?=$| )")
_BARE_NAME = re.compile(r"[A-Za-z]+(?:_[A-Za-z]+)*")
_FIGURE = re.compile(r"[~<>]?\d[\d.,]*(?: ?[-–/] ?\d[\d.,]*)?\+?")
_QUALIFIED = re.compile(r"(.*\w.*?) \(([^()]+)\)")


@dataclass(frozen=True, order=True)
class Term:
    """An entity or a literal."""

    text: str
    form: str


def read_term(raw: str, language: Language, is_subject: bool = False) -> Term:
    if _BARE_NAME.fullmatch(raw) and raw.lower() not in ("true", "false"):  # as most are
        return Term(raw.replace("_", " "), NAME)
    text, form = _read(raw, is_subject)
    form = form or form_of(text, language, is_name=is_subject or " " not in raw.strip())
    return Term(_POINT_ZERO.sub(r"\1", text) if form in (NUMBER, QUANTITY) else text, form)


@lru_cache(maxsize=1 << 16)
def _read(raw: str, is_subject: bool) -> tuple[str, str]:
    """The term's text, and its form if its syntax gives that."""
    text = " ".join(unicodedata.normalize("NFC", raw).split())
    if measured := _MEASURED.fullmatch(text):
        return f"{measured[1]} {' '.join(_unit_words(measured[2]))}", QUANTITY
    if literal := _LITERAL.fullmatch(text):
        text, datatype = literal[1].strip(), (literal[2] or "").strip("<>")
        if "datatype" in datatype.lower() and re.fullmatch(_DIGITS, text):  # the type names a unit
            return " ".join([text, *name_words(_local_name(datatype))]), QUANTITY
    else:
        text = text[1:-1] if re.fullmatch(r"<\S+://\S+>", text) else text
        text = _local_name(text) if is_subject or not _is_address(text) else text
        text = text if "://" in text or "@" in text else " ".join(text.replace("_", " ").split())
    return _MIDNIGHT.sub(r"\1", text) or raw.strip() or '""', ""


def namespace_of(raw: str) -> tuple[str, ...]:
    """The parts of an identifier before its local name; none for a literal or a bare name."""
    text = raw.strip().strip("<>")
    found = _URI.fullmatch(text) or _PREFIXED.fullmatch(text)
    return tuple(re.findall(r"[^/#:]+", text[: found.start(1)].split("://")[-1])) if found else ()


def _unit_words(unit: str) -> list[str]:
    return name_words(unit) if re.fullmatch(r"[a-z]{3,}(?:[A-Z][a-z]+)+", unit) else [unit]


def _is_address(text: str) -> bool:
    """A page on the web is said whole. An entity's identifier has a name, with a capital, at its end."""
    uri = _URI.fullmatch(text)
    return bool(uri and (uri[1].islower() or uri[1].isdigit() or re.search(r"\.[a-z]{2,4}$", uri[1])))


def _local_name(text: str) -> str:
    found = _URI.fullmatch(text) or _PREFIXED.fullmatch(text)
    return unquote(found[1]) if found else text


@lru_cache(maxsize=1 << 14)
def read_property(raw: str) -> str:
    return " ".join(_local_name(raw.strip().strip("<>")).split()) or raw


@lru_cache(maxsize=1 << 16)
def form_of(text: str, language: Language, is_name: bool = False) -> str:
    """Unless it `is_name`, a value may be running text, whose brackets say something."""
    if dates.read(text, language):
        return DATE
    if re.fullmatch(YEARS, text):
        return YEAR
    if re.fullmatch(rf"{_DIGITS}|\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?", text):
        return NUMBER
    if _QUANTITY.fullmatch(text):
        return QUANTITY
    if text.lower() in ("true", "false"):
        return TRUTH
    is_running = sum(word.islower() for word in text.split()) > _MOST_SMALL_WORDS or " (" in text
    return PHRASE if is_running and not is_name else NAME


def is_figure(text: str, form: str) -> bool:
    """Whether a unit can follow a value, as it can `12` or `10-50` but not `unknown`."""
    return form in (NUMBER, YEAR) or bool(_FIGURE.fullmatch(text))


@lru_cache(maxsize=1 << 16)
def spellings(name: str) -> dict[str, str]:
    """The ways to write a name that keep it recognisable. The first is the default."""
    ways, text = {FULL: name}, name
    if " " not in name:
        return ways
    if text[-1] == ")" and (qualified := _QUALIFIED.fullmatch(text)):
        ways[UNQUALIFIED] = text = qualified[1]
    if re.fullmatch(r"[^,]+(?:, [^\Wa-z\d][^,\d]*){1,2}", text):
        ways[WITHOUT_SUFFIX] = text.partition(",")[0]
    elif re.fullmatch(r"[^\Wa-z]\w+(?: [^\Wa-z]\w+)* [a-z]+", text):
        ways[WITHOUT_CLASS] = text.rpartition(" ")[0]
    return ways


@lru_cache(maxsize=1 << 17)
def bare_key(text: str) -> str:
    """What is left of a text without case, accents, spaces or punctuation. A decimal point stays."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(r"(?!(?<=\d)\.\d)[\W_]", "", plain)


@lru_cache(maxsize=1 << 16)
def are_forms(word: str, other: str) -> bool:
    """Whether they differ only as two forms of one word may: `Praha` and `Praze`, `Stuhl` and `Stühle`."""
    word, other = bare_key(word), bare_key(other)
    if word == other or not (word.isalpha() and other.isalpha()):
        return word == other
    shared = sum(takewhile(bool, map(str.__eq__, word, other)))
    ending = len(other) - shared
    is_changed = ending <= _LONGEST_ENDING and shared >= max(len(word) - _MOST_DROPPED, _SHORTEST_STEM)
    return is_changed or (ending < _LONGEST_ENDING and shared == len(word) > 1)
