"""The E2E slot checker: which facts of an MR a text leaves out, adds or gets wrong.

It shares nothing with the generator's own reader, so that a blind spot there is not also one here.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from dnlg.metrics import e2e_wording as wording
from dnlg.metrics.e2e_wording import GENERIC_TYPE, MARKS, NAME, NEAR, SAME_BAND, TYPE, VAGUE
from dnlg.records import Record

KINDS = ("missing", "added", "wrong")

_USED = "¤"  # stands where a match was, so that no pattern reads across it
_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_NUMBERS |= {"twenty five": "25", "twenty": "20", "thirty": "30"}
_NUMBER = re.compile(rf"\b(?:{'|'.join(_NUMBERS)})\b", re.IGNORECASE)
_CAPITALISED = re.compile(r"(?<=[^.!?] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")


@dataclass(frozen=True)
class FactError:
    kind: str  # one of KINDS
    field: str
    expected: str = ""  # the record's value; empty for an added fact
    found: str = ""  # what the text says instead; empty for a missing fact


def check_facts(record: Record, text: str, *, exact: bool = False) -> list[FactError]:
    """The errors of `text` as a description of an E2E record. Saying a fact twice is not one.

    A price or rating may be given on the corpus's other scale ("cheap" for "less than £20") unless `exact`.
    """
    expected: defaultdict[str, list[str]] = defaultdict(list)
    for fact in record.facts:
        expected[fact.field].append(fact.value)
    said = _read(text, expected)
    fields = sorted({*expected, *said})
    return [error for field in fields for error in _compare(field, expected[field], said[field], exact)]


def _compare(field: str, expected: list[str], said: list[str], exact: bool) -> list[FactError]:
    def meanings(value: str) -> set[str]:
        if exact:
            return {value.lower()}
        return set(VAGUE.get((field, value), [SAME_BAND.get((field, value), value).lower()]))

    distinct = {frozenset(meanings(value)): value for value in said}.values()
    unsaid = [value for value in expected if not any(meanings(value) & meanings(other) for other in said)]
    extra = [other for other in distinct if not any(meanings(value) & meanings(other) for value in expected)]
    if field == TYPE and not unsaid:
        extra = [value for value in extra if value != GENERIC_TYPE]
    return [
        *(FactError("wrong", field, value, other) for value, other in zip(unsaid, extra, strict=False)),
        *(FactError("missing", field, expected=value) for value in unsaid[len(extra) :]),
        *(FactError("added", field, found=value) for value in extra[len(unsaid) :]),
    ]


def _read(text: str, expected: dict[str, list[str]]) -> defaultdict[str, list[str]]:
    """The values that the text gives each field."""
    said: defaultdict[str, list[str]] = defaultdict(list)
    cased = _take_names(_tidy(text), expected, said)  # first, since a name may hold a cuisine or a number
    cased = _take_unknown_values(cased, expected, said)
    cased = _NUMBER.sub(lambda match: _NUMBERS[match[0].lower()], cased)
    rest = cased.lower()
    for entry in wording.WORDINGS:
        for match in entry.pattern.finditer(rest):
            value = match.expand(entry.value)
            if _is_negated(rest[: match.start()]):
                value = entry.opposite or f"not {value}"
            said[entry.field].append(value)
            cased = cased[: match.start()] + _USED * len(match[0]) + cased[match.end() :]
        rest = cased.lower()
    _take_other_venues(cased, said)
    return said


def _tidy(text: str) -> str:
    """Plain letters, with hyphens and apostrophes as spaces and `n't` as `not`. Case is kept."""
    text = "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
    text = re.sub(r"n['’]t\b", " not", text)
    text = re.sub(r"(?<=\d) ?/ ?(?=\d)", " out of ", text)
    text = re.sub(r"(?<=\d)\.00\b", "", text)
    text = re.sub(rf"[-–—'’\"“”:()\s{_USED}{''.join(MARKS.values())}]+", " ", text)
    return text.replace("£ ", "£").strip()


def _literal(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(_tidy(value))}(?!\w)", re.IGNORECASE)


def _take_names(text: str, expected: dict[str, list[str]], said: dict[str, list[str]]) -> str:
    names = [(field, value) for field in MARKS for value in expected.get(field, ()) if _tidy(value)]
    found: dict[str, list[str]] = {NAME: [], NEAR: []}
    for field, value in sorted(names, key=lambda pair: -len(pair[1])):
        bare = re.sub(r"(?i)^the (?=\w)", "", value)
        # A venue near its namesake has to be named twice.
        shared = field == NAME and value in expected.get(NEAR, ())
        text, times = _literal(bare).subn(MARKS[field], text, count=int(shared))
        found[field] += [value] if times else []
    affirmed = re.sub(r"\b(?:not|nowhere) (?:near|close)", "", text.lower())
    landmarks = {field for field, mark in MARKS.items() if re.search(wording.NEARNESS + mark, affirmed)}
    if landmarks == {NAME} and found[NEAR] and re.search(rf"{MARKS[NEAR]} (?:is|serves|has|offers)\b", text):
        found = {NAME: found[NEAR], NEAR: found[NAME]}  # the text describes the landmark instead
    elif landmarks == {NAME} and not found[NEAR]:
        found[NEAR] = found[NAME]  # near itself
    elif NEAR not in landmarks and re.search(rf"{wording.NOT_NEARNESS}{MARKS[NEAR]}(?! area)", text.lower()):
        found[NEAR] = [f"not near {value}" for value in found[NEAR]]
    said.update(found)
    return text


def _is_negated(before: str) -> bool:
    return bool(wording.NEGATION.search(before) or wording.CARRIED_NEGATION.search(before))


def _take_unknown_values(text: str, expected: dict[str, list[str]], said: dict[str, list[str]]) -> str:
    """A value that the corpus does not have is said if it is there word for word."""
    for field, values in expected.items():
        for value in values:
            if field not in MARKS and _tidy(value) and not _is_known(field, value):
                text, times = _literal(value).subn(_USED, text)
                said[field] += [value] if times else []
    return text


def _is_known(field: str, value: str) -> bool:
    plain = _tidy(value).lower()
    patterns = (entry.pattern for entry in wording.WORDINGS if entry.field == field)
    is_graded = field in (wording.PRICE, wording.RATING, wording.FAMILY) and plain in wording.GRADED
    return is_graded or any(pattern.fullmatch(plain) for pattern in patterns)


def _take_other_venues(text: str, said: dict[str, list[str]]) -> None:
    """Capitalised words that nothing accounts for name a venue that the record does not."""
    for match in _CAPITALISED.finditer(text):
        if not all(wording.COMMON_WORDS.fullmatch(word) for word in match[0].lower().split()):
            is_landmark = re.search(wording.NEARNESS + "$", text[: match.start()].lower())
            said[NEAR if is_landmark else NAME].append(match[0])
