"""The rules that a corpus taught, and the record that they make of one as it was read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dnlg.data_to_text.deriving.formulas import Formula
from dnlg.data_to_text.deriving.respellings import Respelling, Trimming, Unpacking
from dnlg.data_to_text.mr.conditions import EQUAL, LESS, MORE, SAME, Condition
from dnlg.data_to_text.mr.fields import value_key
from dnlg.data_to_text.mr.names import derived_name
from dnlg.data_to_text.mr.terms import read_property, read_term
from dnlg.formats.records.columnar import BETWEEN, values_in
from dnlg.formats.records.columns import fold
from dnlg.languages import Language
from dnlg.records import Fact, Record

Cells = dict[str, str]  # by field; a cell's several values are parted by `BETWEEN`


@dataclass(frozen=True)
class Ranking:
    """Two fields whose places in a text follow a test, as the winner comes first. A tie has neither."""

    twins: tuple[str, str]
    tests: tuple[Condition, ...]  # under which the first twin leads, and the second

    @cached_property
    def sources(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(
                filter(None, (*self.twins, self.tests[0].field, *(test.against for test in self.tests)))
            )
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(derived_name(f"{place} of {' and '.join(self.twins)}") for place in ("first", "second"))

    @property
    def replaced(self) -> dict[str, tuple[str, ...]]:
        naming = [self.tests[0].field] if SAME in self.tests[0].values else []  # it holds the winner's name
        return dict.fromkeys(self.names, (*self.twins, *naming))

    def derive(self, cells: Sequence[str], language: Language) -> dict[str, str]:
        keys = keys_in(dict(zip(self.sources, cells, strict=True)), language)
        for test, order in zip(self.tests, (cells[:2], cells[1::-1]), strict=True):
            if all(order) and test.holds(keys):
                return dict(zip(self.names, order, strict=True))
        return {}


@dataclass(frozen=True)
class Epithet:
    """A word that stays with one twin of a ranking, as `visiting` does. It takes that twin's place."""

    word: str
    tests: tuple[Condition, ...]  # under which its twin leads, and follows

    @cached_property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for t in self.tests for name in (t.field, t.against) if name))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(derived_name(f"{place} is {self.word}") for place in ("first", "second"))

    @property
    def replaced(self) -> dict[str, tuple[str, ...]]:
        return dict.fromkeys(self.names, ())

    def derive(self, cells: Sequence[str], language: Language) -> dict[str, str]:
        keys = keys_in(dict(zip(self.sources, cells, strict=True)), language)
        return {name: self.word for name, t in zip(self.names, self.tests, strict=True) if t.holds(keys)}


def keys_in(cells: Cells, language: Language) -> dict[str, str]:
    return {name: value_key(cell, language) for name, cell in cells.items() if cell}


Rule = Unpacking | Respelling | Trimming | Ranking | Epithet | Formula


@dataclass(frozen=True)
class Rules:
    unpackings: tuple[Unpacking, ...] = ()
    respellings: tuple[Respelling, ...] = ()
    trimmings: tuple[Trimming, ...] = ()
    rankings: tuple[Ranking, ...] = ()
    epithets: tuple[Epithet, ...] = ()
    formulas: tuple[Formula, ...] = ()

    @cached_property
    def in_order(self) -> tuple[Rule, ...]:
        """Each may read what an earlier one gave."""
        readings: tuple[Rule, ...] = (*self.unpackings, *self.respellings, *self.trimmings)
        return (*readings, *self.rankings, *self.epithets, *self.formulas)

    @cached_property
    def replaced(self) -> dict[str, tuple[str, ...]]:
        """By derived field, the fields in whose place it is said."""
        rules: tuple[Ranking | Epithet | Formula, ...] = (*self.rankings, *self.epithets, *self.formulas)
        return {name: fields for rule in rules for name, fields in rule.replaced.items()}

    @cached_property
    def hidden_tests(self) -> dict[str, tuple[Condition, ...]]:
        """By field, the outcomes that its value does not show, and that its wording may."""
        tests: dict[str, tuple[Condition, ...]] = {}
        for ranking in (ranking for ranking in self.rankings if SAME not in ranking.tests[0].values):
            tests |= dict.fromkeys(ranking.names, ranking.tests)
            if ranking.tests[0].is_numeric:
                tests |= dict.fromkeys(ranking.twins, (replace(ranking.tests[0], values=(EQUAL,)),))
        for formula in (formula for formula in self.formulas if formula.absolute):
            field, *other = formula.sources
            against, bounds = (other[0], ()) if "{0} - {1}" in formula.operation else ("", (0.0,))
            tests[formula.name] = tuple(Condition(field, (sign,), against, bounds) for sign in (LESS, MORE))
        return tests

    def apply(self, record: Record, language: Language) -> Record:
        cells = cells_of(record, language) if self.in_order else {}
        if not cells:
            return record
        subject, found = _main_subject(record), {fold(name): cell for name, cell in cells.items()}
        changed: Cells = {}
        for rule in self.formulas if subject else self.in_order:  # a triple's terms have their own reader
            given = [found.get(fold(name), "") for name in rule.sources]
            for name, cell in rule.derive(given, language).items() if any(given) else ():
                found[fold(name)] = changed[name] = cell
        made = {fold(n): [Fact(n, v, subject=subject) for v in values_in(c)] for n, c in changed.items()}
        facts: list[Fact] = []
        for fact in record.facts:  # a respelled cell keeps its place
            if (name := fold(fact.field)) in made:
                facts, made[name] = facts + made[name], []
            else:
                facts.append(fact)
        return replace(record, facts=(*facts, *(fact for new in made.values() for fact in new)))


NO_RULES = Rules()


def cells_of(record: Record, language: Language) -> Cells:
    """Those of a row or an act, or of a graph's main subject. None where a record has several parts."""
    if any(fact.group or fact.kind for fact in record.facts):
        return {}
    subject, cells = _main_subject(record), dict[str, list[str]]()
    for fact in (fact for fact in record.facts if fact.subject == subject and fact.value):
        name = read_property(fact.field) if subject else fact.field
        cells.setdefault(name, []).append(read_term(fact.value, language).text if subject else fact.value)
    return {name: BETWEEN.join(values) for name, values in cells.items()}


def _main_subject(record: Record) -> str:
    subjects, objects = [fact.subject for fact in record.facts], {fact.value for fact in record.facts}
    return max(dict.fromkeys(subjects), key=lambda s: (s not in objects, subjects.count(s)), default="")
