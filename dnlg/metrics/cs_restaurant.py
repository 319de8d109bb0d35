"""The `cs-restaurant` protocol: `plain-lc`, and a check of names, in any inflected form, and of numbers."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from dnlg.errors import UsageError
from dnlg.formats.files.opening import open_text
from dnlg.metrics.items import Case
from dnlg.metrics.plain import PlainLowerCase
from dnlg.metrics.protocol import percent
from dnlg.records import Record
from dnlg.storage import Place

Forms = tuple[tuple[str, str], ...]  # each written form, with the name as the acts give it

_FILE = "surface_forms.json"
_NAMED = ("name", "area", "near", "street")  # the file's other slots hold common words
_UNLISTED = {("Hradčanech", "Hradčany")}  # the texts use it, and the file lacks it
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class CsRestaurant(PlainLowerCase):
    forms: Forms

    name = "cs-restaurant"

    @property
    def signature(self) -> str:
        return f"{self.name}|{super().signature.partition('|')[2]}|err:forms-1"

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        for row, counts in zip(case.rows, super().count_case(case), strict=True):
            given = _given(row.record, self.forms)
            said = _said(row.best, self.forms)
            counts.update(wrong_texts=bool(said - given), incomplete_texts=bool(given - said))
            for reference in case.references:
                said = _said(reference, self.forms)
                counts.update(
                    checked_references=1,
                    wrong_references=bool(said - given),
                    incomplete_references=bool(given - said),
                )
            yield counts

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        total = Counter(counts)
        scores = super().scores(counts)
        for fault in "wrong", "incomplete":
            scores[f"{fault}_texts"] = total[f"{fault}_texts"]
            scores[f"{fault}_references"] = percent(total[f"{fault}_references"], total["checked_references"])
        return scores


def read_forms(references: Place) -> Forms:
    """From beside the references. Each line of the file is a lemma, a form and a tag."""
    found = [path for name in (_FILE, f"{_FILE}.gz") if (path := references.parent / name).is_file()]
    remedy = f"Put the corpus's {_FILE} beside the references, or use --protocol plain-lc."
    if not found:
        raise UsageError(f"The cs-restaurant protocol needs {_FILE}, not found by {references}. {remedy}")
    try:
        with open_text(str(found[0]), "utf-8-sig") as file:
            slots = json.load(file)
        names = (each for slot in _NAMED for each in slots[slot].items())
        listed = {(line.split("\t")[1], name) for name, lines in names for line in lines}
        return tuple(sorted(listed | _UNLISTED))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{found[0]} is not the corpus's file ({error!r}). {remedy}") from error


def _given(record: Record, forms: Forms) -> set[str]:
    """A value may join two names with `or`, or add a number to a street."""
    values = " | ".join(fact.value for fact in record.facts)
    return {name for name, pattern in _patterns(forms) if pattern.given.search(values)} | _numbers(values)


def _said(text: str, forms: Forms) -> set[str]:
    return {name for name, pattern in _patterns(forms) if pattern.said.search(text)} | _numbers(text)


def _numbers(text: str) -> set[str]:
    return set(_DIGITS.findall(text))


@dataclass(frozen=True)
class _Patterns:
    given: re.Pattern[str]
    said: re.Pattern[str]


@cache
def _patterns(forms: Forms) -> list[tuple[str, _Patterns]]:
    spelt: dict[str, list[str]] = {}
    for form, name in forms:
        # Only its capital tells a name of one word, such as Místo, from the common noun.
        spelt.setdefault(name, []).append(f"(?i:{re.escape(form)})" if " " in form else re.escape(form))
    return [
        (name, _Patterns(re.compile(rf"\b{re.escape(name)}\b"), re.compile(rf"\b(?:{'|'.join(each)})\b")))
        for name, each in spelt.items()
    ]
