"""Learns each value's gender from the words beside it, and which field gives the subject its own."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.syntax import VERBS, relation
from dnlg.data_to_text.inflection.clauses import Clause
from dnlg.data_to_text.inflection.inflector import without_number
from dnlg.data_to_text.inflection.learned import column_of, is_word
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.data_to_text.mr.labels import Label
from dnlg.languages import Language
from dnlg.languages.inflection import GENDERS, OWNER, PLURAL, PRONOUN, genders_in

CONSTANT, PREDICTS = 0.9, 0.75  # of the texts that show their subject's gender
HINT = 0.3  # what a parser's guess or a distant word counts for, beside a word that touches the value
KNOWN_VOTES = 3  # of a gender that the treebank has, beside the one of the parser's guess
VARIES_FROM = 3  # texts, with fewer of which a subject's gender counts as constant
BETTER = 0.1  # how far a field must beat the usual gender, to be what foretells it
_ROUNDING = 1e-6  # of sums of votes
UNKNOWN = "\t"  # the field of a gender that varies, and that nothing foretells

Value = tuple[str, str]  # a column and a key
Votes = dict[str, float]
Text = tuple[Sequence[Label], Sequence[Clause]]


def value_of(label: Label) -> Value:
    return column_of(label), without_number(label.key)


def winners(votes: Mapping[str, float]) -> frozenset[str]:
    most = max(votes.values(), default=0)
    return frozenset(name for name, count in votes.items() if count > most - _ROUNDING and count > _ROUNDING)


def summed(*votes: Mapping[str, float]) -> Votes:
    total: Votes = defaultdict(float)
    for name, count in chain.from_iterable(each.items() for each in votes):
        total[name] += count
    return total


def shown_of_subject(clauses: Iterable[Clause]) -> Votes:
    """By its pronouns, and by the adjectives and participles that are said of it."""
    votes: Votes = defaultdict(float)
    for clause in (clause for clause in clauses if not (clause.is_graph or clause.is_turn)):
        for at in (at for at in range(len(clause.words) - 1) if at not in clause.labels):
            if is_personal(clause, at) or (_is_predicate(clause, at) and is_about_subject(clause)):
                for gender in clause.shows(at):
                    votes[gender] += 1 + HINT * (gender.endswith(PLURAL) == _has_plural_verb(clause))
    return votes


def _has_plural_verb(clause: Clause) -> bool:
    verbs = filter(clause.is_finite, range(len(clause.words)))
    return next((clause.feats[at].get("Number") == "Plur" for at in verbs), False)


def is_personal(clause: Clause, at: int) -> bool:
    """Whether this is `he` or `his`, and not the `it` of `it rains`."""
    kinds, node = {(row.kind, row.case) for row, _ in clause.closed(at)}, clause.sentence[at]
    is_pronoun = (
        node.upos == "PRON" and clause.feats[at].get("Person") == "3" and "Gender" in clause.feats[at]
    )
    return relation(node) != "expl" and (
        (PRONOUN, "") in kinds or kinds == {(OWNER, "")} or (is_pronoun and not kinds)
    )


def _is_predicate(clause: Clause, at: int) -> bool:
    is_free = (
        clause.noun_after(at) is None and clause.noun_before(at) is None and not clause.is_determiner(at)
    )
    return is_free and (
        (clause.is_modifier(at) and "Gender" in clause.feats[at])
        or bool(clause.fits(at) and not clause.closed(at))
    )


def is_about_subject(clause: Clause) -> bool:
    """Whether no noun of the text's own comes before the verb."""
    for at, node in enumerate(clause.sentence):
        if node.upos in VERBS or (at in clause.values and clause.is_noun(at)):
            break
        if clause.is_noun(at) and not clause.is_preposition(clause.start(at) - 1):
            return False
    return True


class Genders:
    def __init__(self, texts: Sequence[Text], ontology: Ontology, treebank: Treebank | None) -> None:
        self._votes: dict[Value, Votes] = defaultdict(lambda: defaultdict(float))
        hints: dict[Value, Votes] = defaultdict(lambda: defaultdict(float))
        for clause in (clause for _, clauses in texts for clause in clauses):
            for at in filter(clause.is_noun, clause.values):
                value = value_of(clause.values[at])
                for gender in chain.from_iterable(clause.shows(p) for p in _beside(clause, at)):
                    self._votes[value][gender] += 1
                for gender in _hints(clause, at, treebank):
                    hints[value][gender] += HINT
        shown = [(labels, votes) for labels, clauses in texts if (votes := shown_of_subject(clauses))]
        self.subject = self._find_subject(texts, shown, ontology)
        # Where nothing foretells the gender, a lexicon may know that of the subject's own value.
        self.field = (ontology.subject or UNKNOWN) if self.subject == UNKNOWN else self.subject
        for labels, votes in shown if self.subject else ():
            value = _value_in(labels, self.subject)
            self._votes[value] = summed(self._votes[value], dict.fromkeys(winners(votes), 1))
        found = (
            (value, summed(self._votes[value], hints[value])) for value in sorted({*self._votes, *hints})
        )
        self.known = {value: best for value, votes in found if (best := _gender(votes, ontology.language))}

    def of(self, label: Label) -> str:
        return self.known.get(value_of(label), "")

    def of_subject(self, labels: Sequence[Label], clauses: Sequence[Clause]) -> str:
        own = winners(shown_of_subject(clauses))
        known = self.known.get(_value_in(labels, self.subject), "") if self.subject != UNKNOWN else ""
        return known or min(own, key=GENDERS.index, default="")

    def _find_subject(
        self, texts: Sequence[Text], shown: Sequence[tuple[Sequence[Label], Votes]], ontology: Ontology
    ) -> str:
        best = [(labels, winners(votes)) for labels, votes in shown]
        fields = sorted({u.field for labels, _ in best for u in labels if is_word(u) or u.worded})
        right = {field: self._predicted(field, best) for field in fields}
        heads = Counter(
            _head(clauses[0], ontology.subject) for _, clauses in texts if not clauses[0].is_graph
        )
        given = Counter(label.field for labels, _ in texts for label in labels)
        for head in (name for name, count in heads.most_common() if name and 2 * count >= given[name]):
            if right.get(head, 1) >= PREDICTS:
                return head
        usual = max(sum(gender in found for _, found in best) for gender in GENDERS)
        if len(best) < VARIES_FROM or usual >= CONSTANT * len(best):
            return ""
        field = max(fields, key=right.__getitem__, default="")
        return field if field and right[field] >= max(PREDICTS, usual / len(best) + BETTER) else UNKNOWN

    def _predicted(self, field: str, best: Sequence[tuple[Sequence[Label], Collection[str]]]) -> float:
        """The share of texts whose subject has the gender that the other texts give their value."""
        pairs = [(value, found) for labels, found in best if (value := _value_in(labels, field))[1]]
        seen: dict[Value, Counter[str]] = defaultdict(Counter)
        for value, found in pairs:
            seen[value].update(found)
        guesses = (
            (winners(summed(self._votes.get(value, {}), seen[value] - Counter(found))), found)
            for value, found in pairs
        )
        return sum(not guess.isdisjoint(found) for guess, found in guesses) / max(
            len(pairs), len(best) / 2, 1
        )


def _gender(votes: Votes, language: Language) -> str:
    """A tie is no doubt if the language's articles do not tell those genders apart in the plural."""
    best = [gender for gender in GENDERS if gender in winners(votes)]
    is_plain = language.rows and all(len(set(row.forms[3:])) == 1 for row in language.rows)
    return best[0] if len(best) == 1 or (is_plain and best and best[0].endswith(PLURAL)) else ""


def _value_in(labels: Iterable[Label], field: str) -> Value:
    return next((value_of(label) for label in labels if label.field == field), (field, ""))


def _beside(clause: Clause, noun: int) -> Iterator[int]:
    """The words that are sure to agree with it. After `in oak`, an adjective may be some other noun's."""
    yield from (at for at in clause.modifiers(noun) if at not in clause.labels)
    is_free = not clause.is_preposition(noun - 1) and noun + 1 not in clause.labels
    if is_free and clause.is_modifier(noun + 1) and clause.noun_after(noun + 1) is None:
        yield noun + 1


def _hints(clause: Clause, noun: int, treebank: Treebank | None) -> Iterator[str]:
    label, word = clause.values[noun], clause.language.noun_of(clause.words[noun])
    if label.entity:
        following = (at for at in [noun + 2] if clause.word(noun + 1) == "," and at < len(clause.words))
        yield from (g for at in following if clause.sentence[at].upos == "PRON" for g in clause.shows(at))
    else:
        yield from genders_in(clause.feats[noun])
        known = treebank and treebank.genders.known(word, clause.language.compounding)
        yield from [known] * KNOWN_VOTES if known else ()


def _head(clause: Clause, subject: str) -> str:
    """The field of the noun that a text opens with: `Tarn is a lamp`, or `this lamp is`."""
    for at in filter(clause.is_noun, range(len(clause.words) - 1)):
        start = clause.start(at)
        is_determined = start < at and clause.is_determiner(start) and not clause.is_preposition(start - 1)
        if is_determined and (at not in clause.values or clause.values[at].field != subject):
            return clause.values[at].field if at in clause.values else ""
    return ""
