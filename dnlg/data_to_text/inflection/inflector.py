"""Gives a value its gender and forms: from the user's lexicon, else from the corpus, else by analogy."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import chain

from dnlg.data_to_text.inflection.learned import Column, Inflections, column_of, is_word
from dnlg.data_to_text.inflection.treebank import Genders, Treebank, changed
from dnlg.data_to_text.mr.labels import Label
from dnlg.deep_generation.finishing.analogy import Analogies
from dnlg.deep_generation.finishing.paradigms import Paradigms, Slot
from dnlg.languages import Language
from dnlg.languages.inflection import CITATION, DEFINITE, GENDERS, Cell, Lexeme
from dnlg.languages.relations import NOTHING

LEXEMES_KEPT = 50_000  # in memory, so that a long run does not grow
MOSTLY_AS_IS = 0.8  # of a column's values in some case, from which any other is left as it is

_NUMBERED = re.compile(r"(?<=\D) \d\S*$")  # a street's form does not depend on the number after it


class Inflector:
    def __init__(
        self,
        learned: Inflections,
        language: Language,
        treebank: Treebank | None = None,
        lexicon: Mapping[str, Lexeme] | None = None,
        agreed_with: Collection[str] = (),
    ) -> None:
        """The user's own sentences need the genders and cases of the fields `agreed_with`."""
        self._learned, self._language, self._treebank = learned, language, treebank
        self._lexicon = lexicon or {}
        self.columns = dict(learned.columns)
        for name in agreed_with:
            column = self.columns.get(name, Column())
            governed = (Cell(case=case).name for case in learned.cases.values() if column.cells)
            cells = tuple(sorted({*column.cells, *governed}))
            self.columns[name] = replace(column, genders=column.genders or GENDERS, cells=cells)
        self._lexeme = lru_cache(LEXEMES_KEPT)(self._find_lexeme)

    def inflected(self, label: Label) -> Label:
        if label.form == NOTHING:
            return label
        name, is_country = column_of(label), label.key in self._language.countries
        if not (name in self.columns or is_country) or not (is_word(label) or name == self._learned.subject):
            return label
        return replace(label, lexeme=self._lexeme(name, label.key, label.value, label.items))

    def lacking(self, label: Label) -> str:
        """What the user's lexicon should say of a value, if anything."""
        column, lexeme = self.columns.get(column_of(label)), self.inflected(label).lexeme
        if not (column and lexeme) or label.items:
            return ""
        shown = column.values.get(without_number(label.key), Lexeme())
        is_sure = shown.gender or self._known_gender(label.value, column) or label.key in self._lexicon
        wanted = ["gender"] if column.genders and not lexeme.gender else []
        wanted += ["gender (guessed)"] if lexeme.gender and not is_sure else []
        wanted += ["preposition"] if set(lexeme.lacks) - set(column.cells) else []
        return ", ".join(
            [*wanted, *(str(Cell.named(c)) or "word" for c in column.cells if c in lexeme.lacks)]
        )

    def looks_at(self, field: str) -> bool:
        """Whether values other than countries get lexemes."""
        return field in self.columns

    def subject_gender(self, labels: Iterable[Label]) -> str:
        if not (name := self._learned.subject):
            return ""
        own = next((label.lexeme for label in labels if label.field == name and label.lexeme), None)
        return own.gender if own else self._learned.unstated

    def _find_lexeme(self, name: str, key: str, value: str, items: Sequence[str]) -> Lexeme:
        column = self.columns.get(name, Column())
        if items:
            return _listed(value, items, [self._lexeme(name, i.lower(), i, ()) for i in items], column)
        stem, number = without_number(key), "".join(_NUMBERED.findall(value))
        own = self._lexicon.get(key, Lexeme())
        if word := dict(own.prepositions).get(""):  # in place of those that the column's values vary in
            rivals = {*column.stranger.lacks, *chain(*column.stranger.prepositions)}
            own = replace(own, prepositions=tuple((rival, word) for rival in sorted(rivals)))
        known = own.over(self._language.country(key) if key in self._language.countries else Lexeme())
        known = known.over(column.values.get(stem, column.stranger))
        gender = known.gender or (self._gender(value, column) if column.genders or column.cells else "")
        forms = dict(known.forms)
        for cell in (cell for cell in column.cells if cell not in forms):
            general = dict(own.forms).get(Cell.named(cell)._replace(after="").name)
            form = general or self._form(value.removesuffix(number), known, gender, cell, name)
            if form is not None:
                forms[cell] = form
        unknown = column.stranger.lacks if stem not in column.values and not known.prepositions else ()
        return Lexeme(
            gender if gender in column.genders else "",
            tuple(
                sorted((cell, form and form.removesuffix(number) + number) for cell, form in forms.items())
            ),
            tuple((self._articles(gender) * known.definite) + known.articles),
            known.prepositions,
            lacks=(*(cell for cell in column.cells if cell not in forms), *unknown),
        )

    def _articles(self, gender: str) -> tuple[tuple[str, str], ...]:
        """The definite article, by case."""
        rows = [row for row in self._language.rows if row.kind == DEFINITE and gender]
        return tuple((r.case, r.forms[GENDERS.index(gender)]) for r in rows if r.family == rows[0].family)

    def _gender(self, value: str, column: Column) -> str:
        """No name's is guessed."""
        if (
            (known := self._known_gender(value, column))
            or column.adjectival
            or column.named
            or not self._treebank
        ):
            return known
        return self._treebank.genders.guess(self._language.noun_of(value).lower())

    def _known_gender(self, value: str, column: Column) -> str:
        noun = self._language.noun_of(value).lower()
        if (user := self._lexicon.get(noun, Lexeme()).gender) or column.adjectival or column.named:
            return user
        if found := self._corpus_genders.known(noun, self._language.compounding):
            return found
        return self._treebank.genders.known(noun, self._language.compounding) if self._treebank else ""

    def _form(self, value: str, known: Lexeme, gender: str, name: str, field: str) -> str | None:
        """For a cell that the corpus did not show. Empty if that is the value as it is."""
        column, cell, shown, as_is = (
            self.columns[field],
            Cell.named(name),
            dict(known.forms),
            self._as_is(field),
        )
        if not shown and (name == CITATION or not column.translated):
            shown = {CITATION: ""}
        citation = next((shown[each] for each in (CITATION, *as_is) if each in shown), None)
        if citation is not None and (name in (CITATION, *as_is) or known.definite):
            return citation
        if (
            citation is not None
            and column.regular
            and (form := self.regular_form(citation or value, cell, gender))
        ):
            return form
        for source, form in ((source, form or value) for source, form in shown.items()):
            is_alike = (Cell.named(source).gender in GENDERS) == (
                cell.gender in GENDERS
            ) or source == CITATION
            found = " " not in form and changed(
                self._analogies(field), form.lower(), _slot(source), _slot(name)
            )
            if is_alike and found:
                return _cased(found, form, not column.adjectival or self._has_capitals(field))
        return None

    def _has_capitals(self, field: str) -> bool:
        return any(form[:1].isupper() for own in self.columns[field].values.values() for _, form in own.forms)

    def regular_form(self, value: str, cell: Cell, gender: str) -> str | None:
        """By the language's rules or the treebank's inflector."""
        if cell.gender in GENDERS:
            for row in self._language.adjective_rows(value.lower()):
                if (row.case, row.kind) == (cell.case, cell.after):
                    return row.forms[GENDERS.index(cell.gender)] or None
        if not self._treebank or cell.after or not value.isalpha():
            return None
        return _cased(self._treebank.form(value, cell, gender), value, cell.gender not in GENDERS)

    @cached_property
    def _corpus_genders(self) -> Genders:
        columns = (column for column in self.columns.values() if not column.named)
        values = (each for column in columns for each in column.values.items())
        nouns = (*values, *self._lexicon.items())
        return Genders((self._language.noun_of(key), own.gender) for key, own in nouns if own.gender)

    @cached_property
    def _analogies(self) -> Callable[[str], Analogies]:
        def learn(name: str) -> Analogies:
            column = self.columns[name]
            rows = (
                (key, _slot(cell), (form or key).lower(), 1)
                for key, own in column.values.items()
                for cell, form in own.forms
                if " " not in (form or key)
            )
            return Analogies(Paradigms(rows))

        return cache(learn)

    @cached_property
    def _as_is(self) -> Callable[[str], list[str]]:
        def learn(name: str) -> list[str]:
            same, seen = Counter[str](), Counter[str]()
            for forms in (dict(own.forms) for own in self.columns[name].values.values() if not own.definite):
                seen.update(forms.keys() if CITATION in forms else ())
                same.update(cell for cell, form in forms.items() if form == forms.get(CITATION))
            return sorted(cell for cell, count in seen.items() if same[cell] >= MOSTLY_AS_IS * (count + 1))

        return cache(learn)


def without_number(key: str) -> str:
    return _NUMBERED.sub("", key)


def _slot(cell: str) -> Slot:
    return Slot("", "", cell)


def _cased(form: str, like: str, keeps_capitals: bool) -> str:
    if not keeps_capitals:
        return form
    shared = next(
        (at for at, (a, b) in enumerate(zip(form, like.lower(), strict=False)) if a != b), len(like)
    )
    return like[:shared] + form[shared:] if shared else form.capitalize() if like[0].isupper() else form


def _listed(value: str, items: Sequence[str], lexemes: Sequence[Lexeme], column: Column) -> Lexeme:
    """A list has a cell if each item does. It has no one gender, article or preposition."""
    tables, forms = [dict(lexeme.forms) for lexeme in lexemes], {}
    for cell in sorted(set.intersection(*map(set, tables))):
        own = {item: table[cell] or item for item, table in zip(items, tables, strict=True)}
        parts = re.split(f"({'|'.join(map(re.escape, sorted(own, key=len, reverse=True)))})", value)
        forms[cell] = "".join(own.get(part, part) for part in parts)
    return Lexeme(forms=tuple(forms.items()), lacks=tuple(cell for cell in column.cells if cell not in forms))
