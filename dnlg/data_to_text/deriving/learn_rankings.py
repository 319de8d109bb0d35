"""Finds two names whose order in the texts a test foretells, and the fields that change places with them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise, permutations
from math import log

from dnlg.data_to_text.alignment.mentions import find_value, lowered
from dnlg.data_to_text.deriving.formulas import amount
from dnlg.data_to_text.deriving.learn_formulas import Example, numbers_in
from dnlg.data_to_text.deriving.rules import Epithet, Ranking, keys_in
from dnlg.data_to_text.mr.conditions import LESS, MORE, SAME, Condition
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.support.columns import log_ways
from dnlg.languages import Language

AGREEING = 0.9  # the share of texts whose order a comparison must foretell
SURPRISE = 9.0  # chance must explain that less than once in e to this, for each ranking tried
TWIN_SURPRISE = 3.0  # for fields whose names make them twins, under a comparison that is settled
MOST_RANKED = 24  # fields, since every pair is tried against every other
SHARED = 0.5  # the share of texts whose frame must be one that both orders have
ASTRAY = 0.2  # an epithet's uses with the other twin, for each with its own
OUTCOMES = 3  # values of a column that names the winner: one, the other, and a tie
NEAR = 2  # words before a twin that may belong to it

Tests = tuple[Condition, Condition]

_WORD = re.compile(r"[^\W\d]+|\d+")


def learn_rankings(examples: Sequence[Example], language: Language) -> Iterator[Ranking]:
    places = [_first_mentions(example, language) for example in examples]
    keys = [keys_in(example.cells, language) for example in examples]
    said = Counter(field for found in places for field in sorted(found))
    numeric = Counter(
        field for own in keys for field, key in sorted(own.items()) if amount(key)[0] is not None
    )
    names = sorted(field for field, count in said.most_common(MOST_RANKED) if 2 * numeric[field] < count)

    @cache
    def orders(one: str, other: str) -> dict[int, bool]:
        both = ((at, found) for at, found in enumerate(places) if one in found and other in found)
        return {at: found[one] < found[other] for at, found in both if found[one] != found[other]}

    @cache
    def outcomes(tests: Tests) -> dict[int, bool]:
        return {at: tests[0].holds(own) for at, own in enumerate(keys) if any(t.holds(own) for t in tests)}

    def evidence(twins: Sequence[str], tests: Tests) -> float:
        leads, met = orders(*twins), outcomes(tests)
        found = [(lead, met[at]) for at, lead in leads.items() if at in met]
        return _evidence(found) if 2 * len(found) > len(leads) else 0.0  # ties are few

    def are_twins(pair: Sequence[str]) -> bool:
        """`from A to B` and `to B from A` change their order, but the two take no place of each other's."""
        leads = orders(*pair)
        frames = [(_frame(examples[at], [places[at][f] for f in pair], language), leads[at]) for at in leads]
        seen = set(frames)
        return sum((frame, not lead) in seen for frame, lead in frames) >= SHARED * len(frames)

    changing = [pair for pair in combinations(names, 2) if _varies(orders(*pair)) and are_twins(pair)]
    tests = (
        [*_comparisons([field for field, _ in numeric.most_common(MOST_RANKED)]), *_choices(keys)]
        if changing
        else []
    )
    tried = [
        (evidence(twins, each), twins, each)
        for twins in changing
        for each in (*tests, *_namings(twins, names))
    ]
    if not tried or (best := max(tried))[0] < SURPRISE + log(len(tried)):
        return
    _, twins, chosen = best
    yield Ranking(twins, chosen)
    taken, compared = set(twins), (chosen[0].field, chosen[0].against)
    for pair in sorted(permutations(sorted(said), 2), key=lambda pair: -_likeness(pair, compared)):
        is_free = taken.isdisjoint(pair) and _likeness(pair, compared)
        if is_free and evidence(pair, chosen) >= TWIN_SURPRISE and are_twins(pair):
            taken.update(pair)
            yield Ranking(pair, chosen)


def learn_epithets(examples: Sequence[Example], ranking: Ranking, language: Language) -> Iterator[Epithet]:
    uses = Counter[tuple[str, int, bool]]()  # by word, twin, and whether that twin leads
    closed = {*language.determiners, *language.prepositions, *language.auxiliaries, language.conjunction}
    for example in examples:
        starts, text = _first_mentions(example, language), lowered(example.text)
        held = closed | set(_WORD.findall(lowered(" ".join(example.cells.values()))))
        for twin, (own, other) in enumerate(permutations(ranking.twins)):
            if own in starts and other in starts:
                before = _WORD.findall(text[: starts[own]])[-NEAR:]
                remark = re.findall(r"^ \((\w+)\)", text[starts[own] + len(example.cells[own]) :])
                words = {word for word in (*before, *remark) if word.isalpha()} - held
                uses.update((word, twin, starts[own] < starts[other]) for word in words)
    for word, twin in sorted({(word, twin) for word, twin, _ in uses}):
        own_uses, others = ([uses[word, each, lead] for lead in (True, False)] for each in (twin, 1 - twin))
        if all(own_uses) and sum(others) <= ASTRAY * sum(own_uses):
            yield Epithet(word, ranking.tests[:: 1 - 2 * twin])


def _frame(example: Example, starts: Sequence[int], language: Language) -> tuple[str, ...]:
    """What gives two mentions their roles: the auxiliaries, and each preposition with any verb before it."""
    text = lowered(example.text)
    words = [*_WORD.findall(text[: min(starts)])[-NEAR:], *_WORD.findall(text[min(starts) : max(starts)])]
    return tuple(
        f"{before * language.is_inflected(before)} {word}"
        for before, word in pairwise(["", *words])
        if word in language.prepositions or word in language.auxiliaries
    )


def _varies(leads: dict[int, bool]) -> bool:
    return min(sum(leads.values()), len(leads) - sum(leads.values())) > (1 - AGREEING) * len(leads)


def _comparisons(fields: Sequence[str]) -> Iterator[Tests]:
    for one, other in combinations(fields, 2):
        more, less = (Condition(one, (sign,), other) for sign in (MORE, LESS))
        yield from ((more, less), (less, more))


def _choices(keys: Sequence[dict[str, str]]) -> Iterator[Tests]:
    """A column may say who won, as `1` or `away`. Any third value is a tie."""
    for field in sorted({field for own in keys for field in own}):
        values = {own[field] for own in keys if field in own}
        for one, other in permutations(sorted(values), 2) if len(values) <= OUTCOMES else ():
            yield Condition(field, (one,)), Condition(field, (other,))


def _namings(twins: Sequence[str], fields: Sequence[str]) -> Iterator[Tests]:
    """Or it may name the winner."""
    for field in (field for field in fields if field not in twins):
        yield Condition(field, (SAME,), twins[0]), Condition(field, (SAME,), twins[1])


def _first_mentions(example: Example, language: Language) -> dict[str, int]:
    """A number that two cells share tells nothing of their order."""
    lower, times = lowered(example.text), Counter(example.cells.values())
    numbers = {number: start for number, start, _ in reversed(numbers_in(example.text, language))}
    found = {}
    for field, cell in example.cells.items():
        number = amount(cell)[0]
        starts = [s for s, _ in find_value(cell, lower, [])] if number is None else [numbers.get(number, -1)]
        if (number is None or times[cell] == 1) and starts and starts[0] >= 0:
            found[field] = starts[0]
    return found


def _evidence(outcomes: Sequence[tuple[bool, bool]]) -> float:
    """Minus the log of the chance that an order which ignored the comparison would agree with it so well."""

    cells = Counter(outcomes)
    if cells[True, True] + cells[False, False] < max(1, AGREEING * len(outcomes)):
        return 0.0
    sides = (log_ways(cells[True, side] + cells[False, side], cells[True, side]) for side in (True, False))
    return log_ways(len(outcomes), cells[True, True] + cells[True, False]) - sum(sides)


def _likeness(pair: Sequence[str], by: Sequence[str]) -> float:
    """`home_wins` and `away_wins` share a word, and the two numbers that are compared belong together."""
    one, other = ({word.strip("0123456789") for word in name_words(name)} - {""} for name in pair)
    return 1.0 if {*pair} == {*by} else len(one & other) / max(len(one | other), 1)
