"""The names, numbers and other rows' values in a text that its record lacks, found without the generator."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from dnlg.metrics.holdings import Holdings, holdings_of
from dnlg.metrics.numbers import SCALES, canonical, in_figures
from dnlg.metrics.survey import LONGEST_VALUE, Survey
from dnlg.metrics.table_numbers import without_idioms
from dnlg.metrics.terms import Word, clock, clocks, joined, plain, readings, words_of
from dnlg.records import Record

KINDS = ("name", "number", "value")

_LONGEST_UNIT = 3  # letters, as in 16 GB
_SPACED_NUMBER = re.compile(r"\(?\d+(?:(?:\)? ?[.,-] ?|\)? )\d+)+")
_HOUR = re.compile(r"\b(?:between|before|after|by|until|at) (\d\d?)\b(?![.,:]\d)|\b(\d\d?) o'clock")
_PERCENT = re.compile(r"(?<![\d.,])(\d+(?:\.\d+)?) ?(?:%|per ?cent\b)")
_PRONOUN = re.compile(
    r"(?<!twenty.)(?<!thirty.)\b(?:(?:a|an) \w+ one\b(?![- ]?\w)|one(?= (?:that|which|who|can|another)\b))"
)


@dataclass(frozen=True)
class Claim:
    kind: str
    words: str


def unsupported(record: Record, text: str, survey: Survey) -> list[Claim]:
    held, text = holdings_of(record), plain(text)
    for match, times in reversed(list(clocks(text))):
        if any(map(held.has, times)):
            text = f"{text[: match.start()]} at {text[match.end() :]}"
    words = words_of(text)
    lacking = [
        not known and word.is_content and not word.is_number and word.term not in survey.constants
        for word, known in zip(words, _known(words, held), strict=True)
    ]
    values = list(_values(words, lacking, survey))
    for places in values:
        lacking[places.start : places.stop] = [False] * len(places)
    return [
        *(Claim("name", _written(run)) for run in _names(words, lacking, survey)),
        *(Claim("number", number) for number in _numbers(text, held)),
        *(Claim("value", _written(words[places.start : places.stop])) for places in values),
    ]


def _known(words: Sequence[Word], held: Holdings) -> list[bool]:
    """Whether the record has each word, alone or run together with the next; or the number that it spells."""
    known = [
        held.has(word.term) or in_figures(word.written.lower()) != word.written.lower() for word in words
    ]
    for at, (word, after) in enumerate(pairwise(words)):
        if joined(word.written, after.written) in held.terms:
            known[at] = known[at + 1] = True
    return known


def _values(words: Sequence[Word], lacking: Sequence[bool], survey: Survey) -> Iterator[range]:
    """Where other rows' values stand, the longest first, if the record lacks any word of them."""
    places = [at for at, word in enumerate(words) if word.is_content]
    terms, start = [words[at].term for at in places], 0
    while start < len(places):
        ends = range(min(start + LONGEST_VALUE, len(places)), start, -1)
        end = next((end for end in ends if tuple(terms[start:end]) in survey.values), 0)
        if end and any(lacking[at] and words[at].term not in survey.wording for at in places[start:end]):
            yield range(places[start], places[end - 1] + 1)
            start = end
        else:
            start += 1


def _names(words: Sequence[Word], lacking: Sequence[bool], survey: Survey) -> Iterator[list[Word]]:
    """Where capitals tell nothing, a name is a word that other texts treat as one."""
    small = {
        word.written[0].islower() for word in words if word.written[0].lower() != word.written[0].upper()
    }

    def is_name(at: int) -> bool:
        word = words[at]
        is_short = len(word.written) <= _LONGEST_UNIT and not word.written.istitle()
        if not lacking[at] or (at and words[at - 1].is_number and is_short):
            return False
        if len(small) < 2:
            return word.term in survey.names or word.term in survey.copied
        return word.written[0].isupper() and (not word.opens or word.term in survey.names)

    runs = ([words[at] for at in run] for found, run in groupby(range(len(words)), is_name) if found)
    return (run for run in runs if not all(word.term in survey.common for word in run))


def _numbers(text: str, held: Holdings) -> Iterator[str]:
    text = _SPACED_NUMBER.sub(lambda match: " " if _is_one_number(match[0], held) else match[0], text.lower())
    text = in_figures(_PRONOUN.sub(" ", without_idioms(text)))
    text = _HOUR.sub(lambda match: " " if _is_hour(int(match[1] or match[2]), held) else match[0], text)
    text = _PERCENT.sub(lambda match: " " if _is_scaled(match[1], 100, held) else match[0], text)
    words = words_of(text)
    for at, (word, known) in enumerate(zip(words, _known(words, held), strict=True)):
        if not word.is_number:
            continue
        after = words[at + 1 : at + 3]
        noun = after[0].term if after and after[0].before in (" ", "-", " - ") else ""
        if _counts_wrongly(word, noun, words[max(at - 1, 0) : at], after[1:], held):
            yield f"{word.written} {after[0].written}"
        elif not (known or (word.term, noun) in held.lengths or _is_respelled(word, held)):
            yield word.written


def _is_hour(hour: int, held: Holdings) -> bool:
    return held.has(clock(60 * hour)) or held.has(clock(60 * (hour + 12)))


def _counts_wrongly(
    number: Word, noun: str, before: Sequence[Word], further: Sequence[Word], held: Holdings
) -> bool:
    """`1 bedroom` is wrong for three, though the record has one bath. `beds 1 bedrooms 3` lists fields."""
    if noun not in held.amounts or number.term in held.amounts[noun]:
        return False
    is_listed = any(word.term in held.amounts[noun] for word in further)
    is_labelled = any(
        word.is_content and (word.term in held.field_terms or joined(word.written, number.term) in held.terms)
        for word in before
    )
    return not is_listed and not is_labelled


def _is_one_number(run: str, held: Holdings) -> bool:
    """A telephone number in groups, `1 299`, or `1 , 234 . 5` from a tokeniser."""
    glued = re.sub(r"[ ()-]", "", run)
    return glued != run and any(reading in held.terms for reading in readings(glued))


def _is_respelled(number: Word, held: Holdings) -> bool:
    """With another decimal mark, as a list or a date that has no spaces, or with its column's `million`."""
    parts = re.split("[.,]" if number.written.count(".") > 1 else ",", number.written)
    return (
        any(map(held.has, readings(number.written)))
        or all(held.has(readings(part)[0]) for part in parts)
        or any(held.has(name) and _is_scaled(number.term, scale, held) for name, scale in SCALES.items())
    )


def _is_scaled(number: str, scale: int, held: Holdings) -> bool:
    return bool(re.fullmatch(r"\d+(?:\.\d+)?", number)) and held.has(canonical(Decimal(number) / scale))


def _written(words: Sequence[Word]) -> str:
    return " ".join(word.written for word in words)
