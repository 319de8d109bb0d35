"""The training records as columns, and the condition that best explains which of them have a word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.conditions import ABSENT, EQUAL, LESS, MORE, Condition, items_in, size_of
from dnlg.data_to_text.mr.labels import keys_of
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.notations import dates
from dnlg.languages import Language
from dnlg.languages.relations import DATE, NUMBER, QUANTITY, YEAR
from dnlg.utils.ragged import Floats

FEW_VALUES = 12  # a column with more is no category
COVERED = 0.95  # but for rare values, which this share of the records do without
COMPARED = 12  # numeric columns that are compared with each other
GIVEN_IN = 0.8  # a column must be in this share of the texts that it is to explain
MOSTLY = 0.85  # of a word's uses, that must meet a condition for it to be considered
STRAY = 0.03  # of its uses, that may be slips
PRESUPPOSED = 7.0  # the evidence from which a comparison that never fails is no accident
SIMPLER = 2.0  # the evidence by which a fitted range must beat a sign or a comparison
SECOND = 4.0  # the evidence that each of two tests needs
FOLDS = 5  # of cross-validation
SPARSE = 0.05  # a column in fewer of the texts cannot explain the wording of any other
ROWS_A_VALUE = 3  # a category's values recur more often than this
BESIDE_BEST = 0.4  # a value joins a condition if the word is this share of as likely as with the best one

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Fit:
    condition: Condition
    inside: Mask  # the texts whose records meet it
    evidence: float  # minus the log of the chance that a word which ignores it would keep to it so


class Columns:
    def __init__(self, corpus: Sequence[Parsed], language: Language) -> None:
        self.size = len(corpus)
        cells: dict[str, dict[int, str]] = defaultdict(dict)
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for number, text in enumerate(corpus):
            for field, key in keys_of(text.labels, language).items():
                cells[field][number] = key
            for label in text.labels:
                forms[label.field][NUMBER if label.form in (YEAR, QUANTITY) else label.form] += 1
        records: dict[object, int] = {}
        self.records = np.array([records.setdefault(text.labels, len(records)) for text in corpus])
        self._weights = 1 / np.bincount(self.records)[self.records]
        self.present: dict[str, Mask] = {}
        self.categories: dict[str, dict[str, Mask]] = {}
        self.numbers: dict[str, Floats] = {}
        self.dates: set[str] = set()
        self._lengths: dict[str, Floats] = {}
        for field in sorted(forms.keys() & cells.keys()):
            if len(keys := cells[field]) < SPARSE * self.size:
                continue
            self.present[field] = self.mask(keys)
            usual = dict(Counter(sorted(keys.values())).most_common(FEW_VALUES))
            form = max(forms[field], key=forms[field].__getitem__)
            if form in (NUMBER, DATE):
                self.numbers[field] = self._sizes(keys)
                self.dates.update([field] if dates.suits(next(iter(usual))) else [])
            elif sum(usual.values()) >= COVERED * len(keys) and len(usual) < len(keys) / ROWS_A_VALUE:
                self.categories[field] = {v: self.mask(n for n in keys if keys[n] == v) for v in usual}
            if len(set(cells[items_in(field)].values())) > 1:
                self._lengths[items_in(field)] = self._sizes(cells[items_in(field)])
        self._exact = list(self._comparisons())

    def presupposed(self) -> Iterator[Condition]:
        """The comparisons that every record meets, though the columns' ranges leave room for the reverse."""
        for one, other in combinations(self._compared(), 2):
            a, b = self.numbers[one], self.numbers[other]
            given = ~np.isnan(a + b)
            for sign, differences in ((MORE, a - b), (LESS, b - a)) if given.sum() > 1 else ():
                high, low = (a, b) if sign == MORE else (b, a)
                # The chance of that outcome for two values of different records.
                chance = np.searchsorted(np.sort(low[given]), high[given], "right").mean() / given.sum()
                if (
                    differences[given].min() >= 0 < differences[given].max()
                    and -self.distinct(given) * log(chance) >= PRESUPPOSED
                ):
                    ties = [EQUAL] if differences[given].min() == 0 else []
                    yield Condition(one, (*sorted([sign, *ties]), ABSENT), other)

    def _compared(self) -> list[str]:
        plain = sorted((f for f in self.numbers if not is_derived(f)), key=lambda f: -self.present[f].sum())
        return sorted(plain[:COMPARED])

    def _sizes(self, keys: dict[int, str]) -> Floats:
        sizes = np.full(self.size, np.nan)
        sizes[list(keys)] = list(map(size_of, keys.values()))
        return sizes

    def _comparisons(self) -> Iterator[tuple[Condition, Mask, Mask]]:
        """Each that has nothing to fit, with the texts that meet it and those that it can be asked of."""
        sizes = self.numbers | self._lengths
        tests = [Condition(field, bounds=(0.0,)) for field in self.numbers if field not in self.dates]
        tests += [Condition(field, bounds=(1.0,)) for field in self._lengths]
        pairs = combinations(self._compared(), 2)
        tests += [Condition(a, against=b) for a, b in pairs if (a in self.dates) == (b in self.dates)]
        for test in tests:
            own, other = sizes[test.field], sizes.get(test.against, np.zeros(self.size))
            given, seen = ~np.isnan(own + other), set()
            for outcomes in ((MORE,), (LESS,), (EQUAL,), (EQUAL, MORE), (LESS, EQUAL), (LESS, MORE)):
                condition = Condition(test.field, outcomes, test.against, test.bounds)
                inside = condition.is_met(own, other)
                # One that covers an outcome which the corpus never showed meets the same texts as a narrower.
                if 0 < inside.sum() < given.sum() and inside.tobytes() not in seen:
                    seen.add(inside.tobytes())
                    yield condition, inside, given

    def mask(self, texts: Iterable[int]) -> Mask:
        found = np.zeros(self.size, np.bool_)
        found[list(texts)] = True
        return found

    def distinct(self, texts: Mask) -> int:
        """The texts of one record are one witness."""
        return len(np.unique(self.records[texts]))

    def best_fit(self, used: Mask, among: Mask) -> Fit | None:
        """The condition that the texts in `used` meet, and that most of the others `among` them do not.

        Where a second test narrows the first, it has both.
        """
        fits = self._fits(used, among)
        exact = [fit for fit in fits if len(fit.condition.bounds) < 2]  # a range can hide a better first test
        firsts = [first for first in (*fits[:1], *exact[:1]) if first.evidence >= SECOND]
        distinct = firsts[:1] if fits[:1] == exact[:1] else firsts
        both = (self._narrowed(first, used, among) for first in distinct)
        return max((*fits[:1], *both), key=lambda fit: fit.evidence, default=None)

    def _narrowed(self, first: Fit, used: Mask, among: Mask) -> Fit:
        for second in self._fits(used, among & first.inside)[:1]:
            if second.evidence >= SECOND and (used & among & ~second.inside).sum() <= STRAY * used.sum():
                both = replace(first.condition, also=(second.condition,))
                return Fit(both, first.inside & second.inside, first.evidence + second.evidence)
        return first

    def _fits(self, used: Mask, among: Mask) -> list[Fit]:
        """Of one test each, the best first."""
        used, fits = used & among, []
        least, tried = GIVEN_IN * among.sum(), len(self._exact) + len(self.present)
        for condition, inside, given, choices in self._candidates(used, among):
            given = given & among
            if given.sum() >= least and (used & inside).sum() >= MOSTLY * (used & given).sum() > 0:
                evidence = self._evidence(used & given, inside & given, given) - choices - log(tried)
                fits.append(Fit(condition, inside, evidence))
        return sorted(fits, key=lambda fit: -fit.evidence)

    def meeting(self, test: Condition) -> Mask:
        """For a comparison, or a test of one value."""
        sizes, unknown = self.numbers | self._lengths, np.full(self.size, np.nan)
        own = sizes.get(test.field, unknown)
        if test.is_numeric:
            return np.asarray(test.is_met(own, sizes.get(test.against, unknown)))
        return self.categories.get(test.field, {}).get(test.values[0], own == size_of(test.values[0]))

    def sides(self, words: Mapping[str, Mask], among: Mask, least: float) -> dict[str, Condition]:
        """For each of several words that keep to a comparison, with the `least` evidence between them."""
        best: dict[str, Condition] = {}
        for condition, inside, given in self._exact if len(words) > 2 else ():
            own = [word for word, used in words.items() if inside[used].all()]
            if own and (given & among).sum() >= GIVEN_IN * among.sum():
                used = np.logical_or.reduce([words[word] for word in own])
                choices = len(words) * log(2) + log(len(self._exact))
                evidence = self._evidence(used & among, inside & among, given & among) - choices
                if evidence >= least:
                    best = dict.fromkeys(own, condition) | best
        return best

    def held_out(self, used: Mask, among: Mask) -> Mask:
        """The texts that meet a condition which was chosen and fitted without them."""
        met = np.zeros(self.size, np.bool_)
        for fold in (self.records % FOLDS == number for number in range(FOLDS)):
            if fit := self.best_fit(used, among & ~fold):
                met |= fit.inside & among & fold
        return met

    def _candidates(self, used: Mask, among: Mask) -> Iterator[tuple[Condition, Mask, Mask, float]]:
        """Each with the log of the number of ways in which it could have been fitted."""
        yield from ((*each, 0.0) for each in self._exact)
        for field, sizes in (self.numbers | self._lengths).items():
            given = ~np.isnan(sizes)
            if (met := np.sort(sizes[used & given])).size:
                # The range ends where its examples do. Only an example that lies far out is taken for a slip.
                for spare in dict.fromkeys((0, int(STRAY * met.size))):
                    ends = float(met[spare]), float(met[-1 - spare])
                    condition = Condition(field, bounds=ends, dated=field in self.dates)
                    yield condition, condition.is_met(sizes, 0), given, SIMPLER + log(met.size)
        for field, values in self.categories.items():
            rates = {value: (used & has).sum() / ((among & has).sum() + 2) for value, has in values.items()}
            usual = sorted(v for v, rate in rates.items() if rate >= BESIDE_BEST * max(rates.values()))
            inside = np.logical_or.reduce([values[value] for value in usual])
            choices = log_ways(len(values), len(usual))
            yield Condition(field, tuple(usual)), inside, self.present[field], choices

    def _evidence(self, used: Mask, inside: Mask, among: Mask) -> float:
        """By the hypergeometric distribution, as in Fisher's exact test."""
        total, room, uses, hits = (float(self._weights @ m) for m in (among, inside, used, used & inside))
        if hits * total <= uses * room:
            return 0.0
        return log_ways(total, uses) - log_ways(room, hits) - log_ways(total - room, uses - hits)


def log_ways(size: float, chosen: float) -> float:
    return lgamma(size + 1) - lgamma(chosen + 1) - lgamma(max(size - chosen, 0) + 1)
