"""Learns the cell that each mention of a value is in, and so each value's forms.

A parser's features are only votes. Mentions with one ending, or in one context, mostly share their cell.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from dnlg.data_to_text.inflection.clauses import Clause
from dnlg.data_to_text.inflection.inflector import without_number
from dnlg.data_to_text.inflection.learn_genders import Genders, Value, value_of, winners
from dnlg.data_to_text.inflection.learned import ENTITIES, column_of
from dnlg.data_to_text.mr.terms import are_forms
from dnlg.deep_generation.finishing.scripts import UNCHANGED, script_between
from dnlg.languages.inflection import GENDERS, PLURAL, Cell, case_in, genders_in

BY_ENDING, BY_PARSER = 1.5, 0.3  # beside a context's say
NAMES_ALIKE = 3  # that must change in one way in one cell
UNLIKELY = 0.2  # the weight of a case or a cell that nothing but a guess speaks for
UNSAYABLE = Cell(after="?")  # no value has it: the text has a verb or an adjective in a noun's place

Mention = tuple[Clause, int]
Context = tuple[str, ...]


def form_at(clause: Clause, at: int) -> str:
    """Empty for the value as it is. Opening a sentence earns no capital."""
    written, value = without_number(clause.written[at]), clause.values[at].value
    is_common = not at and (at in clause.adjectives or value.islower())
    return (written[0].lower() + written[1:] if is_common else written) * clause.is_changed(at)


def governed_cases(clauses: Iterable[Clause]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for clause in clauses:
        for at in filter(clause.is_noun, range(len(clause.words) - 1)):
            before = clause.start(at) - 1
            if clause.is_preposition(before):
                counts[clause.words[before]][case_in(clause.feats[at])] += 1
        for at in filter(clause.is_preposition, range(len(clause.words))):
            counts[clause.words[at]][""] += 0
    # A preposition governs no nominative in a language with cases, whatever a parser makes of a name.
    return {
        word: max(sorted(found), key=lambda c: found[c] * (1 if c else UNLIKELY))
        for word, found in sorted(counts.items())
    }


class Forms:
    """Of nouns, and of the adjectives whose nouns are no values."""

    def __init__(self, mentions: Sequence[Mention], genders: Genders, cases: Mapping[str, str]) -> None:
        self._genders, self._cases = genders, cases
        self._options: dict[str, set[Cell]] = defaultdict(lambda: {Cell()})
        self._shown: dict[Value, dict[Cell, str]] = {}
        self._contexts: dict[Context, dict[Cell, float]] = defaultdict(lambda: defaultdict(float))
        mentions = [each for each in mentions if not _is_unsayable(*each)]
        changed = [(clause, at) for clause, at in mentions if clause.is_changed(at)]
        guesses: dict[Context, Counter[Cell]] = defaultdict(Counter)
        for clause, at in mentions:
            self._options[column_of(clause.values[at])].update(self._guesses(clause, at))
        for clause, at in changed:
            for context in (_ending(clause, at), *_contexts(clause, at)):
                guesses[context].update(self._guesses(clause, at)[:1])

        def likeliest(clause: Clause, at: int) -> Cell:
            votes = [_shares(guesses[context]) for context in _contexts(clause, at)]
            votes.append({cell: BY_ENDING * n for cell, n in _shares(guesses[_ending(clause, at)]).items()})
            return self._best(clause, at, votes)

        sure = [(*each, likeliest(*each)) for each in changed]
        sure += [
            (clause, at, self._guesses(clause, at)[0])
            for clause, at in mentions
            if not clause.is_changed(at)
            and at not in clause.adjectives
            and clause.is_preposition(clause.start(at) - 1)
        ]
        self._shown = paradigms(sure)
        for clause, at in mentions:
            weights = self._weights(clause, at)
            for context, (cell, weight) in product(_contexts(clause, at), _shares(weights).items()):
                self._contexts[context][cell] += weight**3  # one that leaves no doubt outweighs many

    def cell(self, clause: Clause, at: int) -> Cell:
        if _is_unsayable(clause, at):
            return UNSAYABLE
        contexts = (self._contexts.get(context, {}) for context in _contexts(clause, at))
        return self._best(clause, at, list(map(_shares, contexts)))

    def _best(self, clause: Clause, at: int, votes: Sequence[Mapping[Cell, float]]) -> Cell:
        weights = self._weights(clause, at)
        return max(
            weights, key=lambda cell: BY_PARSER * weights[cell] + sum(each.get(cell, 0) for each in votes)
        )

    def _weights(self, clause: Clause, at: int) -> dict[Cell, float]:
        """The cells that its form and its determiner allow. One known to have its form counts most."""
        label, form = clause.values[at], form_at(clause, at).lower()
        shown = {cell: own.lower() for cell, own in self._shown.get(value_of(label), {}).items()}
        guesses = self._guesses(clause, at)
        allowed = self._allowed(clause, at)
        cells = allowed or sorted({*guesses, *self._options[column_of(label)]})
        if not form and Cell() in cells:
            shown[Cell()] = ""
        weights = {
            cell: (1.0 if cell in shown or allowed else UNLIKELY) * (1 + (cell == guesses[0]))
            for cell in cells
            if shown.get(cell, form) == form and not (form and cell == Cell() and at in clause.adjectives)
        }
        return weights or {guesses[0]: 1.0}

    def _allowed(self, clause: Clause, at: int) -> list[Cell]:
        """By the language's own rows; none if they tell nothing."""
        if at not in clause.adjectives:
            gender = self._genders.of(clause.values[at])
            fits = clause.determiner(at) if clause.is_noun(at) else []
            return sorted({Cell(case=row.case) for row, found in fits if gender in found or not gender})
        rows = [
            row
            for row in clause.language.adjective_rows(clause.values[at].key)
            if row.kind == clause.after(at)
        ]
        cells = [
            Cell(gender, row.case, row.kind)
            for row in rows
            for gender, form in zip(GENDERS, row.forms, strict=True)
            if form == clause.words[at]
        ]
        is_cited = not clause.is_changed(at) and clause.noun_after(at) is None
        return [Cell()] if is_cited and clause.language.declines_by_determiner else cells

    def _guesses(self, clause: Clause, at: int) -> list[Cell]:
        """The likeliest first."""
        feats, noun = clause.feats[at], clause.noun_after(at)
        before = clause.word(clause.start(at if noun is None else noun) - 1)
        parsed = case_in(feats if "Case" in feats or noun is None else clause.feats[noun])
        cases = [parsed] if clause.is_changed(at) and parsed else []
        cases += [self._cases[before]] if before in self._cases else [parsed]
        if at not in clause.adjectives:
            is_plural = feats.get("Number") == "Plur" and not self._genders.of(clause.values[at]).endswith(
                PLURAL
            )
            return [Cell(PLURAL * (is_plural and clause.is_changed(at)), case) for case in cases]
        if clause.sentence[at].upos == "ADV" and clause.is_changed(at) and not clause.language.rows:
            return [Cell(after="adverb")]
        found = genders_in(feats) if clause.is_changed(at) else ()
        return [Cell(min(found, key=GENDERS.index), cases[0], clause.after(at))] if found else [Cell()]


def paradigms(mentions: Iterable[tuple[Clause, int, Cell]]) -> dict[Value, dict[Cell, str]]:
    """Each value's commonest form in each cell."""
    counts: dict[Value, dict[Cell, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for clause, at, cell in mentions:
        if cell != UNSAYABLE and (clause.is_noun(at) or not clause.values[at].entity):
            counts[value_of(clause.values[at])][cell][form_at(clause, at)] += 1
    found = {
        value: {cell: max(winners(forms)) for cell, forms in sorted(cells.items())}
        for value, cells in sorted(counts.items())
    }
    usual = {
        v: max(winners(sum(cells.values(), Counter[str]())))
        for v, cells in counts.items()
        if v[0] == ENTITIES
    }
    return found | _without_slips({value: found[value] for value in sorted(usual)}, usual)


def _without_slips(
    found: Mapping[Value, Mapping[Cell, str]], usual: Mapping[Value, str]
) -> dict[Value, dict[Cell, str]]:
    """Texts spell a graph's names in many ways. A name departs from its usual form only as others do."""

    def change(value: Value, cell: Cell) -> tuple[Cell, str, str]:
        pairs = zip(
            (usual[value] or value[1]).lower().split(), found[value][cell].lower().split(), strict=False
        )
        scripts = [script_between(*pair) for pair in pairs if pair[0] != pair[1]] or [UNCHANGED]
        return cell, scripts[0].old_end, scripts[0].new_end

    def is_inflected(value: Value, cell: Cell) -> bool:
        words, own = (usual[value] or value[1]).split(), found[value][cell].split()
        is_alike = len(words) == len(own) and all(map(are_forms, words, own))
        return (
            is_alike
            and changes[each := change(value, cell)] >= NAMES_ALIKE
            and bool(each[1] if cell == Cell() else each[1] or each[2])
        )

    changes = Counter(change(value, cell) for value, cells in found.items() for cell in cells)
    return {
        value: {Cell(): usual[value]}
        | {cell: form if is_inflected(value, cell) else usual[value] for cell, form in cells.items()}
        for value, cells in found.items()
    }


def _is_unsayable(clause: Clause, at: int) -> bool:
    """`Spanish` for Spain, or `dines` for dinner."""
    is_adjective = clause.sentence[at].upos in ("ADJ", "ADV") and clause.written[at].islower()
    is_other = clause.is_finite(at) or (
        clause.values[at].entity and (is_adjective or clause.sentence[at].upos == "VERB")
    )
    return clause.is_changed(at) and is_other


def _ending(clause: Clause, at: int) -> Context:
    return column_of(clause.values[at]), "ending", without_number(clause.words[at])[-2:], clause.after(at)


def _contexts(clause: Clause, at: int) -> Iterator[Context]:
    column, noun = column_of(clause.values[at]), clause.noun_after(at)
    start = at if at in clause.adjectives else clause.start(at)
    if noun is not None:
        yield column, "before", clause.word(noun)
    if noun is None and not clause.is_preposition(start - 1):
        yield column, "before", clause.word(at + 1)
    yield column, "after", clause.word(start - 1), "" if noun is None else clause.word(noun)


def _shares(votes: Mapping[Cell, float]) -> dict[Cell, float]:
    total = sum(votes.values())
    return {cell: count / total for cell, count in votes.items()}
