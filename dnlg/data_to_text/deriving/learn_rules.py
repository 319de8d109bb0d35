"""Learns the rules from a sample of pairs, each kind from the cells that the earlier kinds give."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.mentions import find_value, lowered
from dnlg.data_to_text.deriving.formulas import amount
from dnlg.data_to_text.deriving.learn_formulas import Example, learn_formulas, numbers_in
from dnlg.data_to_text.deriving.learn_rankings import learn_epithets, learn_rankings
from dnlg.data_to_text.deriving.respellings import (
    LAST_STEP,
    NUMBER_ALONE,
    STEPS,
    SURNAME,
    WAYS,
    Respelling,
    Trimming,
    Unpacking,
    holds,
    pairs_in,
    trimmed,
)
from dnlg.data_to_text.deriving.rules import Rules, cells_of
from dnlg.data_to_text.mr.names import name_words
from dnlg.formats.records.columnar import values_in
from dnlg.formats.records.columns import fold
from dnlg.languages import Language
from dnlg.records import Record

PACKED = 0.8  # the share of a column's cells that must be pairs, or have one unit
# The texts, and the share of those that it changes, that must show a respelling;
RESPELLED_FROM, RESPELLED = 4, 0.25
OVER_COPIES = 4  # and how many times as often as they copy the cell
USUALLY, QUOTED = 0.5, 0.1  # the share of titles that must hold a cell, and of texts that may quote a title


def learn_rules(pairs: Sequence[tuple[Record, str]], language: Language) -> Rules:
    """The texts have no markup."""
    rules = Rules()

    def examples(rows_only: bool = True) -> list[Example]:
        taken = (pair for pair in pairs if not (rows_only and any(fact.subject for fact in pair[0].facts)))
        found = (Example(cells_of(rules.apply(record, language), language), text) for record, text in taken)
        return [example for example in found if example.cells]

    rules = replace(rules, unpackings=tuple(_unpackings(examples())))
    for _ in range(2):  # the last step of a path may be a code
        rules = replace(rules, respellings=(*rules.respellings, *_respellings(examples(), language)))
    rules = replace(rules, trimmings=tuple(_trimmings(examples(), language)))
    rules = replace(rules, rankings=tuple(learn_rankings(examples(), language)))
    formulas = learn_formulas(examples(rows_only=False), rules.replaced, language)
    epithets = tuple(learn_epithets(examples(), rules.rankings[0], language)) if rules.rankings else ()
    return replace(rules, epithets=epithets, formulas=formulas)


def _columns(examples: Sequence[Example]) -> dict[str, list[tuple[str, str]]]:
    """By field, each cell with its text."""
    columns = defaultdict(list)
    for example in examples:
        for name, cell in example.cells.items():
            columns[name].append((cell, example.text))
    return dict(sorted(columns.items()))


def _unpackings(examples: Sequence[Example]) -> Iterator[Unpacking]:
    columns = _columns(examples)
    taken = set(map(fold, columns))
    for field, cells in columns.items():
        packed = [pairs for cell, _ in cells if (pairs := pairs_in(cell))]
        pasted = sum(cell in text for cell, text in cells)
        if len(packed) >= max(RESPELLED_FROM, PACKED * len(cells)) and OVER_COPIES * pasted < len(packed):
            keys = sorted({key for pairs in packed for key in pairs})
            names = tuple((key, f"{field} {key}" if fold(key) in taken else key) for key in keys)
            taken.update(map(fold, keys))
            yield Unpacking(field, names)


def _respellings(examples: Sequence[Example], language: Language) -> Iterator[Respelling]:
    for field, cells in _columns(examples).items():
        values = [
            (v, text) for cell, text in cells for v in values_in(cell) if v.lower() not in language.no_value
        ]
        if not values:
            continue
        units = Counter(amount(value)[1] for value, _ in values).most_common(1)
        ways = [Respelling(field, way) for way in WAYS]
        ways += [
            Respelling(field, NUMBER_ALONE, u) for u, n in units if u.isalpha() and n >= PACKED * len(values)
        ]
        shown = {way: _times_shown(way, values, language) for way in ways}
        if shown[best := max(shown, key=shown.__getitem__)]:
            yield best


def _times_shown(respelling: Respelling, values: Sequence[tuple[str, str]], language: Language) -> int:
    """0 unless that is often enough."""
    changed = [(old, new, text) for old, text in values if (new := respelling.respell(old)) != old]
    copied = [_has(text, old) for old, _, text in changed]
    shown = sum(
        not is_copied and _shows(respelling.way, *each, language)
        for each, is_copied in zip(changed, copied, strict=True)
    )
    return (
        shown
        if shown
        >= max(
            RESPELLED_FROM, RESPELLED * len(changed), RESPELLED**2 * len(values), OVER_COPIES * sum(copied)
        )
        else 0
    )


def _shows(way: str, old: str, new: str, text: str, language: Language) -> bool:
    if way == NUMBER_ALONE:
        return any(number == amount(new)[0] for number, _, _ in numbers_in(text, language))
    lower = lowered(text)
    if way == LAST_STEP:
        return bool(find_value(new.split(", ")[0], lower, [])) and not find_value(
            STEPS.split(old)[0], lower, []
        )
    if way == SURNAME:
        return _has(text, new) and not find_value(old.split()[0], lower, [])
    return not text.islower() * old.isupper() * ("_" not in old) and (
        _has(text, new) or _has(text, new.capitalize())
    )


def _has(text: str, value: str) -> bool:
    """In its own case."""
    return value in text and bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))


def _trimmings(examples: Sequence[Example], language: Language) -> Iterator[Trimming]:
    """Where texts do not quote a title, but do name the noun that it ends in."""
    columns = _columns(examples)
    title = next((name for name in columns if name.lower() in language.titles), "")
    if not (title and language.kind) or any(
        language.classifies(name_words(name) or [name]) for name in columns
    ):
        return
    rows = [example for example in examples if title in example.cells]
    texts, rests = [row.text for row in rows], [trimmed(row.cells[title], ()) for row in rows]
    cells = {name: [row.cells.get(name, "") for row in rows] for name in columns}

    def is_usual(test: Callable[[str, str], bool], wholes: Sequence[str], parts: Sequence[str]) -> bool:
        return sum(map(test, wholes, parts)) >= USUALLY * len(rows)

    def opens(rest: str, cell: str) -> bool:
        return trimmed(rest, [cell]) != rest

    if sum(map(holds, texts, rests)) >= QUOTED * len(rows):
        return
    unquoted, cut = (
        [name for name in columns if name != title and not is_usual(holds, texts, cells[name])],
        list[str](),
    )
    while name := next((n for n in unquoted if n not in cut and is_usual(opens, rests, cells[n])), ""):
        cut.append(name)
        rests = [trimmed(rest, [cell]) for rest, cell in zip(rests, cells[name], strict=True)]
    if cut and is_usual(holds, texts, list(map(language.head_of, rests))):
        inside = (
            name for name in columns if name not in (title, *cut) and is_usual(holds, rests, cells[name])
        )
        yield Trimming(title, tuple(cut), tuple(inside), language.kind)
