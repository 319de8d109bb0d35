"""Learns the rules from a sample of pairs, each kind from the cells that the earlier kinds give."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from math import lgamma, log

from dnlg.data_to_text.alignment.mentions import find_value, lowered
from dnlg.data_to_text.deriving.formulas import amount
from dnlg.data_to_text.deriving.learn_formulas import Example, learn_formulas, numbers_in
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
from dnlg.data_to_text.deriving.rules import Ranking, Rules, cells_of
from dnlg.data_to_text.mr.names import name_words
from dnlg.formats.columnar import values_in
from dnlg.formats.columns import fold
from dnlg.languages import Language
from dnlg.records import Record

PACKED = 0.8  # the share of a column's cells that must be pairs, or have one unit
RESPELLED_FROM, RESPELLED = (
    4,
    0.25,
)  # the texts, and the share of those it changes, that must show a respelling
OVER_COPIES = 4  # and how many times as often as they copy the cell
USUALLY, QUOTED = 0.5, 0.1  # the share of titles that must hold a cell, and of texts that may quote a title
AGREEING = 0.9  # the share of texts whose order a comparison must foretell
SURPRISE = 9.0  # chance must explain that less than once in e to this, for each ranking tried
TWIN_SURPRISE = 3.0  # for fields whose names make them twins, under a comparison that is settled
MOST_RANKED = 24  # fields, since every pair is tried against every other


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
    rules = replace(rules, rankings=tuple(_rankings(examples(), language)))
    return replace(rules, formulas=learn_formulas(examples(rows_only=False), rules.replaced, language))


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


def _rankings(examples: Sequence[Example], language: Language) -> Iterator[Ranking]:
    """The two names whose order a comparison foretells best, and the fields that change places with them."""
    places = [_first_mentions(example, language) for example in examples]
    said = Counter(field for found in places for field in sorted(found))
    sizes = [{f: n for f, cell in e.cells.items() if (n := amount(cell)[0]) is not None} for e in examples]
    given = Counter(field for found in sizes for field in sorted(found))
    numeric = [field for field, _ in given.most_common(MOST_RANKED)]
    names = [field for field, count in said.most_common(MOST_RANKED) if 2 * given[field] < count]

    def orders(twins: tuple[str, ...]) -> dict[int, bool]:
        both = ((at, found) for at, found in enumerate(places) if twins[0] in found and twins[1] in found)
        return {at: found[twins[0]] < found[twins[1]] for at, found in both}

    def evidence(leads: dict[int, bool], by: tuple[str, ...]) -> float:
        compared = ((lead, sizes[at].get(by[0]), sizes[at].get(by[1])) for at, lead in leads.items())
        return _evidence([(lead, a > b) for lead, a, b in compared if None not in (a, b) and a != b])  # type: ignore[operator]

    changing = {
        t: o for t in permutations(sorted(names), 2) if t[0] < t[1] and len({*(o := orders(t)).values()}) > 1
    }
    tried = [(evidence(o, by), twins, by) for twins, o in changing.items() for by in permutations(numeric, 2)]
    if not tried or (best := max(tried))[0] < SURPRISE + log(len(tried)):
        return
    _, twins, by = best
    yield Ranking(twins, by)
    taken = set(twins)
    for pair in sorted(permutations(sorted(said), 2), key=lambda pair: -_likeness(pair, by)):
        if taken.isdisjoint(pair) and _likeness(pair, by) and evidence(orders(pair), by) >= TWIN_SURPRISE:
            taken.update(pair)
            yield Ranking(pair, by)


def _first_mentions(example: Example, language: Language) -> dict[str, int]:
    """A value that two cells share tells nothing of their order."""
    lower, times = lowered(example.text), Counter(example.cells.values())
    numbers = {number: start for number, start, _ in reversed(numbers_in(example.text, language))}
    found = {}
    for field, cell in example.cells.items():
        number = amount(cell)[0]
        starts = [s for s, _ in find_value(cell, lower, [])] if number is None else [numbers.get(number, -1)]
        if times[cell] == 1 and starts and starts[0] >= 0:
            found[field] = starts[0]
    return found


def _evidence(outcomes: Sequence[tuple[bool, bool]]) -> float:
    """Minus the log of the chance that an order which ignored the comparison would agree with it so well."""

    def log_ways(size: int, chosen: int) -> float:
        return lgamma(size + 1) - lgamma(chosen + 1) - lgamma(size - chosen + 1)

    cells = Counter(outcomes)
    if cells[True, True] + cells[False, False] < max(1, AGREEING * len(outcomes)):
        return 0.0
    sides = (log_ways(cells[True, side] + cells[False, side], cells[True, side]) for side in (True, False))
    return log_ways(len(outcomes), cells[True, True] + cells[True, False]) - sum(sides)


def _likeness(pair: Sequence[str], by: Sequence[str]) -> float:
    """`home_wins` and `away_wins` share a word, and the two numbers that are compared belong together."""
    one, other = ({word.strip("0123456789") for word in name_words(name)} - {""} for name in pair)
    return 1.0 if {*pair} == {*by} else len(one & other) / max(len(one | other), 1)
