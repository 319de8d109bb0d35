"""What the checks of a text need to know of the other rows: their values, and what their texts say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from dnlg.metrics.coverage import is_code, values_of
from dnlg.metrics.holdings import holdings_of
from dnlg.metrics.terms import Word, core_of, field_terms, plain, words_of
from dnlg.records import Record
from dnlg.utils.hashing import is_sampled

MOST_ROWS = 10_000  # of the references, and of the training data; more are sampled by their content
LONGEST_VALUE = 6  # terms

_USUAL = 0.5  # of a field's values, the share that the references give
_CONSTANT, _ENOUGH_ROWS = 0.95, 20  # the share of texts that a constant is in, and of how many at least
_WORDING, _ENOUGH_USES = 10, 5  # mere wording is in texts this much more often without its row's having it

Pair = tuple[Record, str]


@dataclass(frozen=True)
class Survey:
    """All but `usual` hold terms."""

    values: frozenset[tuple[str, ...]] = frozenset()
    wording: frozenset[str] = frozenset()  # in some value, but mostly used as an ordinary word
    names: frozenset[str] = frozenset()  # always written with a capital
    common: frozenset[str] = frozenset()  # seldom written with one
    copied: frozenset[str] = frozenset()  # mostly in texts whose own row has it
    constants: frozenset[str] = frozenset()  # in nearly every text
    usual: frozenset[str] = frozenset()  # the fields whose values the references usually give


def count_pairs(pairs: Iterable[Pair], rows: int, references: bool) -> Counter[str]:
    """Counts for some of a corpus's `rows`, which can be summed in any order. Tabs part a key."""
    counts: Counter[str] = Counter()
    for record, text in pairs:
        if rows > MOST_ROWS and not is_sampled(MOST_ROWS / rows, "survey", record):
            continue
        held, words = holdings_of(record), [word for word in words_of(plain(text)) if not word.is_number]
        counts["texts"] += 1
        counts.update({f"{'held' if held.has(word.term) else 'free'}\t{word.term}" for word in words})
        counts.update({f"{_case_of(word)}\t{word.term}" for word in words})
        counts.update(f"field\t{term}" for term in held.field_terms)
        counts.update(_value_keys(record))
        for value in values_of(record) if references else ():
            counts.update({f"given\t{value.field}": 1, f"said\t{value.field}": int(value.is_said(text))})
    return counts


def _case_of(word: Word) -> str:
    return "lower" if word.written.islower() else "opening" if word.opens else "capital"


def _value_keys(record: Record) -> set[str]:
    """Each part of a list or an address is a value too."""
    return {
        f"value\t{' '.join(field_terms(fact.name))}\t{' '.join(core)}"
        for fact in record.facts
        for part in re.split(r";|,(?!\d)| and | & ", f"{fact.value};{fact.subject}")
        if not is_code(part) and 0 < len(core := core_of(part)) <= LONGEST_VALUE
    }


def survey_of(counts: Mapping[str, int]) -> Survey:
    tables: dict[str, Counter[str]] = defaultdict(Counter)
    for key, count in counts.items():
        table, _, name = key.partition("\t")
        tables[table][name] = count
    held, free, capital, lower = (tables[name] for name in ("held", "free", "capital", "lower"))
    rows: Counter[str] = Counter()
    for key, count in tables["value"].items():
        rows[key.partition("\t")[2]] += count
    # A word that is a value by itself is weighed against the rows where it is one.
    wording = {t for t, n in free.items() if n >= max(_WORDING * (rows[t] or held[t]), _ENOUGH_USES)}
    wording |= {*tables["field"], *(term for term in _lone(tables["value"]) if free[term] >= _ENOUGH_USES)}
    most_texts = max(_CONSTANT * counts.get("texts", 0), _ENOUGH_ROWS)
    return Survey(
        frozenset(tuple(value.split()) for value in rows),
        frozenset(wording),
        frozenset(t for t, n in capital.items() if n > max(tables["opening"][t], 1) and not lower[t]),
        frozenset(t for t, n in lower.items() if n >= max(_WORDING * capital[t], _ENOUGH_USES)),
        frozenset(t for t, n in held.items() if n >= 2 * free[t] and t not in wording),
        frozenset(t for t, n in (held + free).items() if n >= most_texts),
        frozenset(field for field, n in tables["given"].items() if tables["said"][field] >= _USUAL * n),
    )


def _lone(values: Mapping[str, int]) -> Iterator[str]:
    """A field that always has the same word, such as the type `hotel`, says what every row is."""
    sizes = Counter(key.partition("\t")[0] for key in values)
    for key, count in values.items():
        field, _, value = key.partition("\t")
        if sizes[field] == 1 and count >= _ENOUGH_ROWS:
            yield value
