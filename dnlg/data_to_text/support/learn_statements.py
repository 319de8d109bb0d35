"""Finds the words that texts have just when a condition holds: `sold out`, `large`, `free delivery`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed, Sentence, words_in
from dnlg.data_to_text.grammar.syntax import VERBS, finite_verb, is_content, lineage, relation
from dnlg.data_to_text.mr.conditions import AS_OF, LESS, MORE, Condition, Statement
from dnlg.data_to_text.support.columns import Columns, Mask
from dnlg.data_to_text.support.learn_conditions import SURE
from dnlg.data_to_text.support.lexicon import is_named_by
from dnlg.data_to_text.tokens import field_of

LEAST = 4  # texts with the word
NEARLY_ALL = 0.94  # of its uses that meet the condition, and of the texts that meet it which have it
HELD_OUT = 0.9  # of the held-out texts that meet it, those that must have the word
OUTSIDE = 0.25  # the most of the other texts that may have it, since a wide condition has few others
OFTEN = 0.01  # of the texts; a rarer word is not worth the search
UNQUOTED = 0.1  # a statement stands for a field if at most this share of its texts also quote that
SIZES = 20  # into which columns are sorted by how many texts have them

Places = Mapping[int, set[int]]  # by text, the sentences that have a word
Sign = tuple[str, bool]  # a word, and whether it is negated


def with_statements(corpus: Sequence[Parsed], ontology: Ontology) -> Ontology:
    """And with the occasions of the fields that are quoted only under a condition."""
    if len({text.act for text in corpus}) > 1:  # an act decides on more words than any value does
        return ontology
    search, places = _Search(corpus, ontology), _places(corpus, ontology)
    fits: dict[Condition, list[Sign]] = defaultdict(list)
    for sign, found in places.items():
        if condition := search.of_word(sign[0], search.columns.mask(found)):
            fits[condition].append(sign)
    statements = []
    for condition, signs in sorted(fits.items()):
        for together in (
            group for group in _by_sentence(signs, places) if any(w[0].isalpha() for w, _ in group)
        ):
            replaces = search.is_unquoted(condition.field, search.columns.mask(places[together[0]]))
            replaces &= condition.field in ontology.fields and condition.against in ("", AS_OF)
            statements.append(Statement(condition, tuple(dict.fromkeys(w for w, _ in together)), replaces))
    occasions = {
        field: when for field, used in search.quoted.items() if (when := search.of_field(field, used))
    }
    return replace(ontology, statements=tuple(statements), occasions=occasions, written_on=search.written_on)


def _places(corpus: Sequence[Parsed], ontology: Ontology) -> dict[Sign, dict[int, set[int]]]:
    """A verb that mostly leads up to a value is that value's wording, which has its own conditions."""
    places: dict[Sign, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    governing, language = Counter[Sign](), ontology.language
    for number, text in enumerate(corpus):
        subjects = {label.name for label in text.labels if label.field == ontology.subject}
        for position, sentence in enumerate(text.sentences):
            slots = (at for at, node in enumerate(sentence) if node.label and node.label not in subjects)
            above, words = {head for at in slots for head in lineage(sentence, at)}, words_in(sentence)
            for at, (word, node) in enumerate(zip(words, sentence, strict=True)):
                is_telling = is_content(node) or word in language.negators or relation(node) == "prt"
                if is_telling and word not in language.auxiliaries:
                    sign = word, language.is_negated(words, at)
                    places[sign][number].add(position)
                    governing[sign] += at in above and node.upos in VERBS
    return {sign: found for sign, found in places.items() if 2 * governing[sign] < len(found)}


class _Search:
    def __init__(self, corpus: Sequence[Parsed], ontology: Ontology) -> None:
        self.columns, self._ontology = Columns(corpus, ontology.language), ontology
        quoting, pasts = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for number, text in enumerate(corpus):
            for sentence in text.sentences:
                for at, node in ((at, node) for at, node in enumerate(sentence) if node.label):
                    quoting[field_of(node.label)].append(number)
                    pasts[field_of(node.label)] += [number] if _is_past(sentence, at) else []
        self.quoted = {field: self.columns.mask(found) for field, found in sorted(quoting.items())}
        self._pasts = {field: self.columns.mask(pasts[field]) for field in self.columns.dates}
        self.written_on = ""

    def of_word(self, word: str, used: Mask) -> Condition | None:
        columns, ontology = self.columns, self._ontology
        if not max(LEAST, OFTEN * columns.size) <= used.sum() <= columns.size - LEAST:
            return None
        # A field's wording goes with that field, and a worded value's with that value.
        worded = (f for f in columns.categories if ontology.field(f).worded or ontology.field(f).framed)
        values = (has for field in worded for has in columns.categories[field].values())
        if any(
            _coincide(used, other) for other in (*columns.present.values(), *self.quoted.values(), *values)
        ):
            return None
        if not (condition := self._fit(used, np.ones(columns.size, np.bool_))):
            return None
        field = ontology.field(condition.field)
        has_wording = (field.worded or field.framed) and not condition.is_numeric
        is_named = is_named_by(word, field.name, ontology.language) and not self.is_unquoted(field.name, used)
        if has_wording or (is_named and not condition.also) or self._is_tie(condition):
            return None
        return self._against_as_of(condition, used) if condition.dated else condition

    def of_field(self, field: str, used: Mask) -> Condition | None:
        given = self.columns.present.get(field)
        if given is None or min(used.sum(), (given & ~used).sum()) < LEAST or field == self._ontology.subject:
            return None
        condition = self._fit(used, given)
        is_own = condition and not condition.is_numeric and condition.field == field  # its worded values
        return None if not condition or is_own or condition.dated or self._is_tie(condition) else condition

    def is_unquoted(self, field: str, texts: Mask) -> bool:
        return field not in self.quoted or bool((self.quoted[field] & texts).sum() <= UNQUOTED * texts.sum())

    def _fit(self, used: Mask, among: Mask) -> Condition | None:
        for given in _scopes(used, among, self.columns):
            fit = self.columns.best_fit(used, given)
            if fit and fit.evidence >= SURE and _coincide(used, fit.inside & among):
                outside = among & ~fit.inside
                if (used & outside).sum() > OUTSIDE * outside.sum():
                    continue
                met = self.columns.held_out(used, given)
                if (met & used).sum() >= max(2, HELD_OUT * met.sum()):
                    return fit.condition
        return None

    def _is_tie(self, condition: Condition) -> bool:
        """Whether there is a winner decides which fields a text has, and its words are theirs."""
        is_sided = (LESS in condition.values) != (MORE in condition.values)
        compared = ({r.tests[0].field, r.tests[0].against} for r in self._ontology.rules.rankings)
        return not is_sided and {condition.field, condition.against} in compared

    def _against_as_of(self, condition: Condition, used: Mask) -> Condition:
        """A range of dates that ends where the past tense does will move with the time of writing."""
        past, quoted = self._pasts[condition.field], self.quoted.get(condition.field, used)
        for sign, side in ((LESS, past), (MORE, quoted & ~past)):
            if _coincide(used & quoted, side) and past.any():
                last = np.nanmax(
                    self.columns.numbers[condition.field][past & (used if sign == LESS else ~used)]
                )
                self.written_on = self.written_on or date.fromordinal(int(last) + 1).isoformat()
                return Condition(condition.field, (sign,), AS_OF)
        return condition


def _is_past(sentence: Sentence, place: int) -> bool:
    verbs = (finite_verb(sentence, head) for head in lineage(sentence, place))
    verb = next((at for at in verbs if at is not None), None)
    return verb is not None and "Tense=Past" in sentence[verb].feats


def _scopes(used: Mask, among: Mask, columns: Columns) -> Iterator[Mask]:
    """The texts of each column that could explain the word. Columns of about one size share theirs."""
    seen = set()
    for present in (present & among for present in columns.present.values()):
        size = present.sum() * SIZES // columns.size
        if (used & present).sum() >= NEARLY_ALL * used.sum() and size not in seen:
            seen.add(size)
            yield present


def _coincide(used: Mask, inside: Mask) -> bool:
    return bool((used & inside).sum() >= NEARLY_ALL * max(used.sum(), inside.sum()))


def _by_sentence(signs: Sequence[Sign], places: Mapping[Sign, Places]) -> list[list[Sign]]:
    groups: list[list[Sign]] = []
    for sign in signs:
        for group in groups:
            shared = sum(
                bool(found & places[group[0]].get(text, set())) for text, found in places[sign].items()
            )
            if 2 * shared > len(places[sign]):
                group.append(sign)
                break
        else:
            groups.append([sign])
    return groups
