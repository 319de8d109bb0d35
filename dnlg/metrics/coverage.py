"""Which of a record's values a text says. It shares nothing with the generator."""

import re
from collections import Counter
from dataclasses import dataclass
from html import unescape

from dnlg.metrics.terms import FUNCTION_WORDS, all_terms, core_of, field_terms
from dnlg.records import Record

SUBJECTS = "(subject)"  # the field of triples' subjects

_ANSWERS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}
_NO_VALUE = re.compile(r"\W*(?:n/?a|none|null|nan|unknown|dont_?care)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Value:
    field: str
    terms: tuple[str, ...]  # those that tell it from the record's other values

    def is_said(self, text: str) -> bool:
        """By more than half of its terms; or by half with the last, as a person is by a surname."""
        terms = all_terms(text)
        found = sum(term in terms for term in self.terms)
        is_name = self.terms[-1] in terms and not any(term[0].isdecimal() for term in self.terms)
        return 2 * found + is_name > len(self.terms)


def is_code(value: str) -> bool:
    """An answer, or a mark for no value, which no text is expected to copy."""
    return value.strip().lower() in _ANSWERS or bool(_NO_VALUE.fullmatch(value))


def values_of(record: Record) -> list[Value]:
    """A yes or a no is said by its field's name. Texts treat them unalike, so each counts as a field."""
    cores: dict[tuple[str, tuple[str, ...]], None] = {}
    answers = []
    for fact in record.facts:
        named = field_terms(fact.name)
        cores[SUBJECTS, core_of(fact.subject)] = None
        if answer := _ANSWERS.get(fact.value.strip().lower()):
            if words := [term for term in field_terms(fact.field) if term not in FUNCTION_WORDS]:
                answers.append(Value(f"{' '.join(named)}={answer}", tuple(words)))
        else:
            items = (item for item in unescape(fact.value).split(";") if not is_code(item))
            cores |= {(" ".join(named), core_of(item)): None for item in items}
    uses = Counter(term for core in {core for _, core in cores} for term in set(core))
    return answers + [
        Value(field, tuple(term for term in core if uses[term] == 1) or core) for field, core in cores if core
    ]
