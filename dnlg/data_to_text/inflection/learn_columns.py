"""Gathers what was learned of each column's values."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.inflection.clauses import Clause, clauses_of
from dnlg.data_to_text.inflection.learn_agreement import Agreement, Word
from dnlg.data_to_text.inflection.learn_forms import UNSAYABLE, Forms, Mention, paradigms
from dnlg.data_to_text.inflection.learn_genders import Genders, Value, shown_of_subject, winners
from dnlg.data_to_text.inflection.learn_places import Places
from dnlg.data_to_text.inflection.learned import ENTITIES, Column, column_of
from dnlg.data_to_text.inflection.spellings import share_root
from dnlg.data_to_text.inflection.tags import SUBJECT
from dnlg.data_to_text.mr.terms import are_forms
from dnlg.languages.inflection import CITATION, GENDERS, PLURAL, Cell, Lexeme, genders_in

REGULAR = 0.75  # of a column's forms, those that rules must give for them to be trusted with others
FOLLOWS = 0.9  # of a noun's mentions, those that must change just when the subject is feminine

Paradigm = dict[str, str]


def adjectival_columns(corpus: Sequence[Parsed], ontology: Ontology) -> set[str]:
    """Those of adjectives, and of nouns that take their subject's gender, as `actor` and `actress` do."""
    tagged, following = defaultdict[str, list[bool]](list), defaultdict[str, list[bool]](list)
    for text in corpus:
        clauses = list(clauses_of(text, (), ontology))
        is_feminine = winners(shown_of_subject(clauses)) == {"feminine"}
        for clause, at in ((c, at) for c in clauses for at, label in c.values.items() if not label.entity):
            if clause.is_changed(at):
                is_participle = clause.feats[at].get("VerbForm") == "Part"
                tagged[clause.values[at].field].append(
                    clause.sentence[at].upos in ("ADJ", "ADV") or is_participle
                )
            if clause.values[at].key in ontology.inflections.spellings:
                following[clause.values[at].field].append(clause.is_changed(at) == is_feminine)
    found = {name for name, own in tagged.items() if 2 * sum(own) >= len(own)}
    found |= {
        name for name, own in following.items() if sum(own) >= FOLLOWS * len(own) and len(tagged[name]) > 2
    }
    return found - {ontology.subject}


def genders_of(clauses: Sequence[Clause], ontology: Ontology) -> list[str]:
    """Those that the language has."""
    found = {g for row in ontology.language.rows for g, form in zip(GENDERS, row.forms, strict=True) if form}
    parsed = {g for c in clauses for feats in c.feats if len(own := genders_in(feats)) == 1 for g in own}
    return [gender for gender in GENDERS if gender in (found or parsed)]


@dataclass(frozen=True)
class Findings:
    ontology: Ontology
    adjectival: Collection[str]
    genders: Genders
    forms: Forms
    places: Places
    agreement: Agreement
    regular_form: Callable[[str, Cell, str], str | None]

    def columns(
        self, mentions: Sequence[Mention], words: Sequence[Word], possible: Sequence[str]
    ) -> dict[str, Column]:
        """`words` are those that agree, and `possible` the language's genders."""
        cells = {mention: self.forms.cell(*mention) for mention in mentions}
        agreed, asked = {self.genders.field, ENTITIES}, defaultdict[str, set[str]](set)
        for word in words:
            controller = self.agreement.controller(word)
            if controller != SUBJECT and word.noun is not None:
                agreed.add(column_of(word.clause.values[word.noun]))
            if label := word.clause.values.get(word.at):
                cell, gender = self.agreement.cell(word), word.options[controller]
                asked[column_of(label)].update(cell._replace(gender=each).name for each in possible)
                cells[word.clause, word.at] = cell._replace(gender=gender) if gender else UNSAYABLE
        shown = paradigms((*mention, cell) for mention, cell in cells.items())
        places = self.places.lexemes(cell.case for (clause, at), cell in cells.items() if clause.is_noun(at))
        values: dict[str, dict[Value, Paradigm]] = defaultdict(dict)
        for value in sorted({*shown, *places, *self.genders.known}):
            values[value[0]][value] = _with_citation(value[1], shown.get(value, {}))
        for own in values.values():
            if 2 * sum(forms.get(CITATION) == "" for forms in own.values()) > len(own):  # however irregular
                own |= {v: {CITATION: ""} | forms for v, forms in own.items() if _has_root(v[1], forms)}
        return {
            name: self._column(name, own, places, asked[name], possible if name in agreed else ())
            for name, own in values.items()
            if name in agreed or _inflects(own, places)
        }

    def _column(
        self,
        name: str,
        forms: Mapping[Value, Paradigm],
        places: Mapping[Value, Lexeme],
        asked: Collection[str],
        possible: Sequence[str],
    ) -> Column:
        known, inflects = self.genders.known, _inflects(forms, places)
        lexemes = {
            value[1]: Lexeme(known.get(value, ""), tuple(own.items()) * inflects).over(
                places.get(value, Lexeme())
            )
            for value, own in forms.items()
            if value[1]
        }
        has_plural = any(lexeme.gender.endswith(PLURAL) for lexeme in lexemes.values())
        cited = Counter(own.get(CITATION) == "" for own in forms.values() if own)
        return Column(
            lexemes,
            cells=tuple(sorted({*asked, *(cell for own in forms.values() for cell in own)})) * inflects,
            genders=tuple(gender for gender in possible if has_plural or not gender.endswith(PLURAL)),
            adjectival=name in self.adjectival,
            named=name in (ENTITIES, self.ontology.subject) or not cited,
            regular=self._is_regular(forms),
            translated=name != ENTITIES and cited[False] > cited[True],
            stranger=self.places.stranger(name),
        )

    def _is_regular(self, forms: Mapping[Value, Paradigm]) -> bool:
        tried = [
            made.lower() == (form or value[1]).lower()
            for value, own in forms.items()
            for cell, form in own.items()
            if cell != CITATION and own.get(CITATION) == ""
            if (made := self.regular_form(value[1], Cell.named(cell), self.genders.known.get(value, "")))
        ]
        return sum(tried) >= REGULAR * len(tried) > 0


def _inflects(forms: Mapping[Value, Paradigm], places: Collection[Value]) -> bool:
    return any(value in places or any(own.values()) for value, own in forms.items())


def _with_citation(key: str, shown: Mapping[Cell, str]) -> Paradigm:
    """A value is its own citation form, unless texts translate it."""
    words, forms = key.split(), {cell.name: form for cell, form in shown.items()}
    others = (form.split() for form in shown.values() if form)
    is_own = all(len(own) == len(words) and all(map(are_forms, words, own)) for own in others)
    return {CITATION: ""} | forms if shown and is_own else forms


def _has_root(key: str, forms: Paradigm) -> bool:
    return bool(forms) and all(share_root(key, form.lower() or key) for form in forms.values())
