"""What a record lets a text name and count, in any honest notation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from dnlg.metrics.numbers import MONTHS
from dnlg.metrics.table_numbers import numbers_and_times
from dnlg.metrics.terms import all_terms, clock, core_of, field_terms, name_of, plain, words_of
from dnlg.records import Record

_SHORTEST_PART = 4  # of a field's name that runs words together, such as `pricerange`


@dataclass(frozen=True)
class Holdings:
    terms: frozenset[str]
    names: str  # of the fields, types and acts, in lower case
    field_terms: frozenset[str]
    amounts: Mapping[str, frozenset[str]]  # under a noun such as `bedroom`, what its fields give
    lengths: frozenset[tuple[str, str]]  # how many items a field lists, with a word of its name

    def has(self, term: str) -> bool:
        return term in self.terms or (len(term) >= _SHORTEST_PART and term.isalpha() and term in self.names)


@lru_cache(maxsize=256)
def holdings_of(record: Record) -> Holdings:
    names = {record.act, *(name for fact in record.facts for name in (fact.field, fact.kind))}
    named = frozenset(term for name in names for term in _of_name(name))
    terms = set(named)
    terms.update(map(clock, numbers_and_times(record)[1]))
    amounts: dict[str, frozenset[str]] = defaultdict(frozenset)
    items: Counter[str] = Counter()
    for fact in record.facts:
        terms.update(_of_value(fact.value), _of_value(fact.subject))
        items[fact.field] += len(re.findall(r"[^,;]*\w[^,;]*", fact.value.replace(" and ", ",")))
        core = core_of(fact.value)
        if core and core[0][0].isdecimal() and fact.field.lower().endswith("s"):
            for noun in field_terms(fact.field)[-1:]:
                amounts[noun] |= all_terms(fact.value)
    lengths = {(str(count), term) for field, count in items.items() for term in field_terms(field)}
    return Holdings(
        frozenset(terms), plain(" ".join(sorted(names))).lower(), named, dict(amounts), frozenset(lengths)
    )


@lru_cache(maxsize=1 << 12)
def _of_name(name: str) -> frozenset[str]:
    """The 1 of `arg1` counts nothing."""
    alone = {word.term for word in words_of(plain(name))}
    return frozenset(term for term in all_terms(name) if term in alone or not term[0].isdecimal())


@lru_cache(maxsize=1 << 14)
def _of_value(value: str) -> frozenset[str]:
    terms = all_terms(value) | all_terms(name_of(value))
    if any(term[0].isdecimal() for term in terms):  # a date, which may be put in figures
        terms |= {str(number) for number, month in enumerate(MONTHS, 1) if month in terms}
    return terms.union(_acronyms(value))


def _acronyms(value: str) -> Iterator[str]:
    for part in re.split("[,;()]", plain(name_of(value))):
        letters = "".join(word.term[0] for word in words_of(part) if word.is_content and not word.is_number)
        if len(letters) > 1:
            yield from all_terms(letters)
