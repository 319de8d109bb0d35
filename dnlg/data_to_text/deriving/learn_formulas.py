"""Finds the formula behind numbers that texts hold and no cell does.

Numbers are grouped by the words beside them, and a formula must give nearly all of a group's exactly.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import lru_cache
from itertools import permutations, product
from math import log

from dnlg.data_to_text.alignment.mentions import lowered
from dnlg.data_to_text.deriving.formulas import (
    DATES,
    LISTS,
    NUMBERS,
    OPERATIONS,
    Formula,
    amount,
    compute,
    operand,
    scaled,
    sign,
)
from dnlg.data_to_text.deriving.rules import Cells
from dnlg.data_to_text.notations import dates
from dnlg.formats.records.columnar import BETWEEN
from dnlg.languages import Language
from dnlg.languages.numerals import CLOCK, FRACTION, numerals

NEARLY_ALL = 0.93  # of a group's numbers; the rest may be slips
LEAST, LOOSE = 6, 0.1  # the numbers of a group, and the share of them, that no cell holds
SURPRISE = 9.0  # chance must explain the hits less than once in e to this, for each formula tried
PROBES = 4  # numbers on which a formula is tried first
MOST_COLUMNS = 30  # of one kind, since their combinations are all tried
SELDOM = 0.2  # a source that fewer texts quote is replaced by its formula
REACH = 40  # characters that are searched for a number's two neighbours on each side

_POWERS = ("10", "100", "1000", "1000000", "1000000000")
_OTHER_UNITS = ("60", "3600", "24", "7", "12", "52", "365", "1024", "1048576", "3.6")
_IMPERIAL = ("2.54", "25.4", "0.3048", "1.609344", "0.45359237", "28.349523125", "0.09290304", "3.785411784")
_UNIT_SCALES = ("", *(f"{way} {by}" for by in (*_POWERS, *_OTHER_UNITS, *_IMPERIAL) for way in "/×"))
_SHARE_SCALES = ("", "× 100", "/ 100", "× 1000")
_MODES = (ROUND_HALF_UP, ROUND_HALF_EVEN, ROUND_DOWN, ROUND_UP)
_WORD = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True)
class Example:
    cells: Cells
    text: str


@dataclass(frozen=True)
class _Number:
    """One in a text."""

    example: int
    start: int
    value: Decimal


@lru_cache(maxsize=1 << 14)
def numbers_in(text: str, language: Language) -> list[tuple[Decimal, int, int]]:
    """Each with its start and end. A minus before a currency's sign is the number's."""
    found = []
    for each in numerals(language.code).find(lowered(text)):
        if (
            re.search(r"(?<![\w.])\.$", text[max(0, each.start - 2) : each.start])
            and text[each.start : each.end].isdecimal()
        ):
            found.append((Decimal(text[each.start - 1 : each.end]).normalize(), each.start - 1, each.end))
        elif each.form not in (CLOCK, FRACTION) and not _is_timed(text, each.start, each.end):
            is_debt = re.search(r"(?<!\w)[-−][$£€¥₹]$", text[max(0, each.start - 3) : each.start])
            found.append(
                (Decimal(repr(-each.number if is_debt else each.number)).normalize(), each.start, each.end)
            )
    return found


def _is_timed(text: str, start: int, end: int) -> bool:
    """Neither half of `33:32` is a number by itself."""
    return bool(re.search(r"\d:$", text[max(0, start - 2) : start]) or re.match(r":\d", text[end:]))


def learn_formulas(
    examples: Sequence[Example], ranked: Mapping[str, Sequence[str]], language: Language
) -> tuple[Formula, ...]:
    """`ranked` are the fields that rankings gave. They are tried first, since a margin is the winner's."""
    groups: dict[tuple[str, ...], list[_Number]] = defaultdict(list)
    loose: set[_Number] = set()
    for at, example in enumerate(examples):
        held = {n for cell in example.cells.values() for n, _, _ in numbers_in(cell, language)}
        for value, start, end in numbers_in(example.text, language):
            number = _Number(at, start, value)
            for context in _contexts(example.text, start, end):
                groups[context].append(number)
            is_share = example.text[end:].lstrip().startswith("%") and value / 100 in held  # a notation
            if value not in held and not is_share:
                loose.add(number)
    found: dict[str, Formula] = {}
    for _, numbers in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        own = [number for number in numbers if number in loose]
        is_open = len(own) >= max(LEAST, LOOSE * len(numbers)) and len({number.value for number in own}) > 2
        if is_open and (formula := _Search(examples, numbers, own, ranked, language).best()):
            found.setdefault(formula.name, formula)
            loose.difference_update(numbers)
    return tuple(found.values())


def _contexts(text: str, start: int, end: int) -> list[tuple[str, ...]]:
    left = ["", "", *_WORD.findall(text[max(0, start - REACH) : start].lower())][-2:]
    right = [*_WORD.findall(text[end : end + REACH].lower()), "", ""][:2]
    return [(left[1], "_"), ("_", right[0]), (*left, "_"), (left[1], "_", right[0]), ("_", *right)]


@dataclass(frozen=True)
class _Search:
    examples: Sequence[Example]
    numbers: Sequence[_Number]
    loose: Sequence[_Number]  # those of them that no cell holds
    ranked: Mapping[str, Sequence[str]]
    language: Language

    def best(self) -> Formula | None:
        """The simplest of those that miss fewest."""
        candidates, best, most = list(self._candidates()), None, NEARLY_ALL * len(self.numbers) - 1e-9
        for candidate in candidates:
            for formula in self._roundings(candidate) if self._is_near(candidate) else ():
                hits = [
                    n
                    for n in self.numbers
                    if formula.result(self._cells(formula, n), self.language) == n.value
                ]
                if len(hits) > most and self._surprise(hits) >= SURPRISE + log(len(candidates)):
                    best, most = self._bounded(formula, hits), len(hits)
        return best

    def _cells(self, formula: Formula, number: _Number) -> list[str]:
        return [self.examples[number.example].cells.get(name, "") for name in formula.sources]

    def _candidates(self) -> Iterator[Formula]:
        columns = self._columns()
        for absolute, (operation, (kind, _)) in product((False, True), OPERATIONS.items()):
            if absolute and operation != "{0}" and "{0} - {1}" not in operation:
                continue
            arity = 1 + ("{1}" in operation)
            is_share = arity == 2 and ("/" in operation or operation == "{0} × {1}")
            scales = _UNIT_SCALES if operation == "{0}" else _SHARE_SCALES if is_share else ("",)
            for scale, sources in product(scales, permutations(columns[kind], arity)):
                yield Formula(operation, sources, tuple(columns[kind][s] for s in sources), scale, absolute)

    def _columns(self) -> dict[str, dict[str, str]]:
        """By kind, the fields that nearly all of the group's records have, each with its unit."""
        seen: Counter[tuple[str, str, str]] = Counter()
        marks: dict[str, Counter[str]] = defaultdict(Counter)
        for cells in (self.examples[number.example].cells for number in self.numbers):
            for name, cell in cells.items():
                number, unit = amount(cell)
                if dates.read(cell, self.language):
                    seen[DATES, name, ""] += 1
                elif number is not None:
                    seen[NUMBERS, name, unit] += 1
                else:
                    seen[LISTS, name, ""] += 1
                    marks[name].update(mark for mark in f";|,/{BETWEEN}" if mark in cell)
        columns: dict[str, dict[str, str]] = defaultdict(dict)
        for (kind, name, unit), count in sorted(
            seen.items(), key=lambda s: (s[0][1] not in self.ranked, s[0])
        ):
            is_usual = count >= NEARLY_ALL * len(self.numbers) and len(columns[kind]) < MOST_COLUMNS
            if is_usual and (kind != LISTS or marks[name]):
                columns[kind][name] = max(";|,/", key=marks[name].__getitem__) if kind == LISTS else unit
        return columns

    def _is_near(self, formula: Formula) -> bool:
        """Whether some rounding could make it right for most of a few numbers."""
        misses = 0
        for number in self.loose[:: max(1, len(self.loose) // PROBES)][:PROBES]:
            exact = self._exact(formula, number)
            exact = (
                None if exact is None else scaled(abs(exact) if formula.absolute else exact, formula.scale)
            )
            step = Decimal(1).scaleb(int(number.value.as_tuple().exponent))
            if (misses := misses + (exact is None or abs(exact - number.value) >= step)) > 1:
                return False
        return True

    def _exact(self, formula: Formula, number: _Number) -> Decimal | None:
        kind, cells = (
            OPERATIONS[formula.operation][0],
            zip(self._cells(formula, number), formula.units, strict=True),
        )
        return compute(formula.operation, [operand(cell, kind, unit, self.language) for cell, unit in cells])

    def _roundings(self, formula: Formula) -> Iterator[Formula]:
        places = sorted(-int(number.value.as_tuple().exponent) for number in self.numbers if number.value)
        usual = places[int(NEARLY_ALL * (len(places) - 1))]
        if formula.operation != "{0}" or formula.scale or formula.absolute:
            yield replace(formula, places=max(places[-1], 0))
        for count, mode in product(dict.fromkeys((usual, places[-1])), _MODES):
            yield replace(formula, places=count, rounding=mode)

    def _surprise(self, hits: Sequence[_Number]) -> float:
        """A common number is easily hit, and the texts of one record are one witness."""
        times, loose = Counter(number.value for number in self.numbers), set(self.loose)
        witnesses = {(tuple(self.examples[n.example].cells.values()), n.value) for n in hits if n in loose}
        return sum(log(len(self.numbers) / times[value]) for _, value in witnesses)

    def _bounded(self, formula: Formula, hits: Sequence[_Number]) -> Formula:
        """With the limits that the corpus shows."""
        exact = [self._exact(formula, number) or Decimal(0) for number in hits]
        results = (formula.result(self._cells(formula, n), self.language) for n in hits)
        is_rounded = any(
            abs(scaled(own, formula.scale)) != abs(result or 0)
            for own, result in zip(exact, results, strict=True)
        )
        formula = replace(formula, signs=tuple(sorted({sign(number.value) for number in hits})))
        formula = replace(formula, rounding=formula.rounding or (ROUND_HALF_UP if is_rounded else ""))
        if len(formula.sources) > 1 or OPERATIONS[formula.operation][0] != NUMBERS:
            return formula
        quoted = sum(
            any(
                value == amount(self._cells(formula, number)[0])[0] and start != number.start
                for value, start, _ in numbers_in(self.examples[number.example].text, self.language)
            )
            for number in hits
        )
        largest = float(max(map(abs, exact))) if formula.scale else 0.0
        return replace(formula, largest=largest, replaces=quoted < SELDOM * len(hits))
