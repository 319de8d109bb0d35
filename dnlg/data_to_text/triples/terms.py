"""Reads a triple's raw terms, and lists the ways in which a text may write each."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from urllib.parse import unquote

from dnlg.data_to_text.names import name_words
from dnlg.languages.grammar import DATE, NAME, NUMBER, PHRASE, QUANTITY, TRUTH, YEAR, Grammar

# Ways to write a name: `Cork (city)`, `Cork, Ireland` and `Irish language` can each lose their last part.
FULL, UNQUALIFIED, WITHOUT_SUFFIX, WITHOUT_CLASS = "full", "unqualified", "without suffix", "without class"
WHOLE, GROUPED = "whole", "grouped"  # 12500.0 as 12500 and as 12,500
PERCENT = "%"

_LITERAL = re.compile(r'"(.*)"(?:@[A-Za-z-]+|\^\^(\S+))?', re.DOTALL)
_URI = re.compile(r"[a-z]+://[^/\s]+/(?:[^\s?]*[/#])?([^\s/#?]+)")
_PREFIXED = re.compile(r"(?!mailto:|urn:|doi:|tel:|isbn:)(?:[a-z][a-z0-9-]{1,11})?:([^\s/_]\S*)")
_DIGITS = r"[-+−]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_MEASURED = re.compile(rf'"?({_DIGITS}(?: \w+)?)"? ?\(([^\W\d][^()]*)\)"?')
_QUANTITY = re.compile(rf"({_DIGITS})( [^\W\dA-Z][^\d,]*| ?%)")
_DATE = re.compile(r"\+?(\d{4})-(\d\d)-(\d\d)(?:T00:00:00Z?)?")
_QUALIFIED = re.compile(r"(.*\w.*?) \(([^()]+)\)")


@dataclass(frozen=True, order=True)
class Term:
    """An entity or a literal."""

    text: str
    form: str


@lru_cache(maxsize=1 << 16)
def read_term(raw: str, is_subject: bool = False) -> Term:
    text = " ".join(unicodedata.normalize("NFC", raw).split())
    if measured := _MEASURED.fullmatch(text):
        return Term(f"{measured[1]} {' '.join(_unit_words(measured[2]))}", QUANTITY)
    is_name = is_subject or " " not in text  # else it may be running text, whose brackets say something
    if literal := _LITERAL.fullmatch(text):
        text, datatype = literal[1].strip(), (literal[2] or "").strip("<>")
        if "datatype" in datatype.lower() and re.fullmatch(_DIGITS, text):  # the type names a unit
            return Term(" ".join([text, *name_words(_local_name(datatype))]), QUANTITY)
    else:
        text = text[1:-1] if re.fullmatch(r"<\S+://\S+>", text) else text
        text = _local_name(text) if is_subject or not _is_address(text) else text
        text = text if "://" in text or "@" in text else " ".join(text.replace("_", " ").split())
    return Term(text or raw.strip() or '""', _form(text, is_name))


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


def _form(text: str, is_name: bool) -> str:
    if _day(text):
        return DATE
    if re.fullmatch(r"1\d{3}|20\d\d", text):
        return YEAR
    if re.fullmatch(rf"{_DIGITS}|\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?", text):
        return NUMBER
    if _QUANTITY.fullmatch(text):
        return QUANTITY
    if text.lower() in ("true", "false"):
        return TRUTH
    is_running = sum(word.islower() for word in text.split()) > 3 or " (" in text
    return PHRASE if is_running and not is_name else NAME


def is_figure(term: Term) -> bool:
    """Whether a unit can follow a term, as it can `12` or `10-50` but not `unknown`."""
    return term.form in (NUMBER, YEAR) or bool(
        re.fullmatch(r"[~<>]?\d[\d.,]*(?: ?[-–/] ?\d[\d.,]*)?\+?", term.text)
    )


def _day(text: str) -> date | None:
    found = _DATE.fullmatch(text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


@lru_cache(maxsize=1 << 16)
def spellings(term: Term, grammar: Grammar) -> dict[str, str]:
    """The ways to write a term that keep it recognisable, by name. The first is the default."""
    text = term.text
    if day := _day(text):
        return grammar.dates(day)
    ways = {FULL: text}
    if number := re.fullmatch(r"([1-9]\d*|0)(\.\d+)?( .*)?", text) if term.form != NAME else None:
        whole, fraction, unit = number[1], number[2] or "", number[3] or ""
        if not fraction.strip(".0"):
            ways[WHOLE], fraction = whole + unit, ""
        if term.form != YEAR and grammar.thousands and len(whole) > 3:
            ways[GROUPED] = re.sub(r"\B(?=(\d{3})+$)", grammar.thousands, whole) + fraction + unit
    elif term.form == NAME:
        if qualified := _QUALIFIED.fullmatch(text):
            ways[UNQUALIFIED] = text = qualified[1]
        if re.fullmatch(r"[^,]+(?:, [^\Wa-z\d][^,\d]*){1,2}", text):
            ways[WITHOUT_SUFFIX] = text.partition(",")[0]
        elif re.fullmatch(r"[^\Wa-z]\w+(?: [^\Wa-z]\w+)* [a-z]+", text):
            ways[WITHOUT_CLASS] = text.rpartition(" ")[0]
    return {way: written for way, written in ways.items() if way == FULL or written != term.text}


@lru_cache(maxsize=1 << 17)
def bare_key(text: str) -> str:
    """What is left of a text without case, accents, spaces or punctuation. A decimal point stays."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(r"(?!(?<=\d)\.\d)[\W_]", "", plain)
