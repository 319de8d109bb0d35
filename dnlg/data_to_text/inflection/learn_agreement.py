"""Learns what each word agrees with, and its form in each gender.

Of the things that a word's place allows, it agrees with the one whose gender best foretells its form.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.grammar.syntax import NOUNS, is_relative
from dnlg.data_to_text.inflection.clauses import Clause
from dnlg.data_to_text.inflection.learn_forms import Forms
from dnlg.data_to_text.inflection.learn_genders import Genders, Text, is_about_subject, is_personal, winners
from dnlg.data_to_text.inflection.tags import AHEAD, BEHIND, FIXED, SUBJECT
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.terms import are_forms
from dnlg.languages.inflection import (
    GENDERS,
    OWNER,
    PLURAL,
    PRONOUN,
    VERB,
    Cell,
    Row,
    case_in,
    genders_in,
)

UNSURE = 0.5  # how well a word fits a gender where either is not known
PROVEN, PROVEN_FROM = 0.9, 6  # the share of the forms that must be foretold, and the fewest
AS_WELL = 0.1  # a likelier controller is kept unless another does better by more than this
AGREES_ONCE_IN = 3  # a word's forms agree if that is proven for one use in so many
ENDING = 2  # letters that a form may add to its family's first

Group = tuple[str, ...]


@dataclass(frozen=True)
class Word:
    """One that may agree, in a training text."""

    clause: Clause
    at: int
    group: Group
    options: Mapping[str, str]  # each controller that it may have, likeliest first, with its gender
    noun: int | None  # the value that it would agree with, other than as the subject's noun


class Agreement:
    def __init__(
        self,
        texts: Sequence[Text],
        genders: Genders,
        forms: Forms,
        regular: Callable[[str, Cell], str | None],
        treebank: Treebank | None,
    ) -> None:
        """`regular` gives an adjective's form by rule."""
        self._genders, self._forms, self._regular, self._treebank = genders, forms, regular, treebank
        self._families = _families([clause for _, clauses in texts for clause in clauses])
        self._sizes = Counter(self._families.values())
        self.counts_verbs = any(
            g.endswith(PLURAL) for (name, _), g in genders.known.items() if name == genders.subject != ""
        )
        groups: dict[Group, list[Word]] = defaultdict(list)
        for word in (word for text in texts for word in self.words(*text)):
            groups[word.group].append(word)
        self._proven: dict[str, set[str]] = {}
        self._proven = self._prove(groups.values())
        self._controllers = {group: self._choose(words) for group, words in groups.items()}
        self._shown: dict[Group, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for word in (word for words in groups.values() for word in words):
            if (gender := word.options[self.controller(word)]) and self.controller(word) != FIXED:
                self._shown[self._paradigm(word)][gender][word.clause.words[word.at]] += 1

    def _prove(self, groups: Iterable[Sequence[Word]]) -> dict[str, set[str]]:
        """The genders of the forms that show none of their own, such as `nurse`, but mostly follow one."""
        agreeing, seen = list[tuple[Word, str]](), Counter[str]()
        for words in groups:
            unmarked = [word for word in words if not (self._shows(word) or word.at in word.clause.labels)]
            seen.update(word.group[0] for word in unmarked)
            foretold = {each: _foretold(words, each) for each in words[0].options}
            best = max(foretold, key=foretold.__getitem__)
            if len(words) >= PROVEN_FROM and foretold[best] >= max(PROVEN, foretold.get(FIXED, 0) + AS_WELL):
                agreeing += ((word, word.options[best]) for word in unmarked)
        families, proven = Counter(word.group[0] for word, _ in agreeing), defaultdict(set)
        for word, gender in agreeing:
            if gender and AGREES_ONCE_IN * families[word.group[0]] >= seen[word.group[0]]:
                proven[word.clause.words[word.at]].add(gender)
        return dict(proven)

    def words(self, labels: Sequence[Label], clauses: Sequence[Clause]) -> Iterator[Word]:
        subject = self._genders.of_subject(labels, clauses)
        for clause in clauses:
            for at in (at for at in range(len(clause.words) - 1) if self._may_agree(clause, at)):
                controllers, noun = self._options(clause, at)
                own = "" if noun is None else self._genders.of(clause.values[noun])
                options = {each: {SUBJECT: subject, FIXED: ""}.get(each, own) for each in controllers}
                beside = at + 1 if is_personal(clause, at) else at - 1
                group = (self._family(clause, at), self._family(clause, beside), *controllers)
                yield Word(clause, at, group, options, noun)

    def controller(self, word: Word) -> str:
        return self._controllers.get(word.group) or self._choose([word])

    def cell(self, word: Word) -> Cell:
        """Without its gender."""
        clause, noun = word.clause, word.clause.noun_after(word.at)
        is_attribute = noun in clause.values and not is_personal(clause, word.at)
        case = (
            self._forms.cell(clause, noun).case
            if is_attribute and noun is not None
            else case_in(clause.feats[word.at])
        )
        return Cell("", case, clause.after(word.at))

    def forms(self, word: Word) -> tuple[str, ...]:
        """By gender; none if the text has it in a form that its controller does not take."""
        clause, at, controller = word.clause, word.at, self.controller(word)
        gender, own = word.options[controller], clause.words[at]
        shown = {g: min(winners(forms)) for g, forms in self._shown.get(self._paradigm(word), {}).items()}
        if fits := clause.fits(at):
            ahead = clause.noun_after(at)
            is_owner = ahead is not None and ahead not in clause.values
            rows = [
                row
                for row, found in fits
                if (gender in found or not gender)
                and (
                    ahead is None
                    or (row.kind == OWNER if is_owner else row.kind not in (PRONOUN, OWNER, VERB))
                )
            ]
            return _likeliest(rows, self.cell(word).case)
        if (
            not gender
            or shown.get(gender, own) != own
            or (gender not in self._shows(word) and len(shown) < 2)
        ):
            return ()
        if clause.is_finite(at):  # which shows no gender
            shown = {
                g: form
                for each, form in shown.items()
                for g in GENDERS
                if g.endswith(PLURAL) == each.endswith(PLURAL)
            } | shown
        node, treebank = clause.sentence[at], self._treebank
        return tuple(
            shown.get(g)
            or (
                treebank.in_gender(own, node.upos, clause.feats[at], gender, g)
                if treebank
                else own * (g == gender)
            )
            for g in GENDERS
        )

    def _family(self, clause: Clause, at: int) -> str:
        rows = clause.closed(at) if at >= 0 else []
        return rows[0][0].family if rows else self._families.get(clause.word(at), clause.word(at))

    def _paradigm(self, word: Word) -> Group:
        return word.group[0], *self.cell(word)

    def _may_agree(self, clause: Clause, at: int) -> bool:
        if at in clause.labels:
            return at in clause.adjectives
        if clause.is_finite(at) or any(row.kind == VERB for row, _ in clause.closed(at)):
            return self.counts_verbs and not clause.is_graph and clause.feats[at].get("Person", "3") == "3"
        if clause.is_graph and is_personal(clause, at) and clause.noun_after(at) is None:
            return False  # it will give way to its entity's name
        is_varied = self._sizes[self._families.get(clause.words[at], "")] > 1 and not clause.is_graph
        is_speakers = any(clause.feats[p].get("Person") in ("1", "2") for p in range(max(at - 1, 0), at + 2))
        return (is_varied or _is_marked(clause, at)) and not (
            is_speakers and clause.sentence[at].upos == "VERB"
        )

    def _options(self, clause: Clause, at: int) -> tuple[Sequence[str], int | None]:
        subject = [SUBJECT] * (bool(self._genders.subject) and not (clause.is_graph or clause.is_turn))
        named = {
            p
            for p, label in clause.values.items()
            if subject and label.field == clause.ontology.subject != self._genders.subject
        }
        kinds, ahead = {row.kind for row, _ in clause.closed(at)}, clause.noun_after(at)
        if ahead is not None and kinds != {OWNER}:
            if ahead in clause.values:
                return ([SUBJECT], None) if ahead in named else ([AHEAD], ahead)
            return subject * (OWNER in kinds) or [FIXED], None
        if at in clause.adjectives and clause.is_preposition(at - 1):  # `in red`
            return [FIXED], None
        last = max((p for p in clause.values if p < at and clause.is_noun(p)), default=None)
        behind, touched = [BEHIND] * (last is not None and last not in named), clause.noun_before(at)
        if clause.is_graph and kinds == {OWNER} and not (behind and touched == last):
            return [SUBJECT], None  # which is never known
        if is_personal(clause, at) and not is_relative(clause.sentence[at]) and clause.word(at - 1) != ",":
            return [*subject, FIXED], None
        if touched == last and behind and not clause.is_finite(at):
            return [BEHIND, *subject, FIXED], last
        is_own = touched in named or clause.is_finite(at) or touched is None
        is_free = is_own and is_about_subject(clause)
        return [*subject, *behind, FIXED] if is_free else [FIXED, *subject, *behind], last if behind else None

    def _choose(self, words: Sequence[Word]) -> str:
        if FIXED in words[0].options and not any(self._shows(w) or w.at in w.clause.labels for w in words):
            return FIXED
        scores = {each: _foretold(words, each) + self._fit(words, each) for each in words[0].options}
        return next(each for each, score in scores.items() if score >= max(scores.values()) - AS_WELL)

    def _fit(self, words: Sequence[Word], controller: str) -> float:
        """How far the word's forms allow the controller's gender."""
        fit = 0.0
        for word in words:
            gender, shows = word.options[controller], self._shows(word)
            if controller != FIXED:
                fit += (1 if gender in shows else -1) if gender and shows else UNSURE
            elif not shows:
                fit += UNSURE + 2 * AS_WELL
            elif (noun := word.clause.noun_before(word.at)) is not None and noun not in word.clause.labels:
                fit += not shows.isdisjoint(genders_in(word.clause.feats[noun]) or shows)
            else:
                fit += 1 if next(iter(word.options)) == FIXED else UNSURE + AS_WELL
        return fit / len(words)

    def _shows(self, word: Word) -> frozenset[str]:
        clause, at = word.clause, word.at
        if (label := clause.labels.get(at)) and clause.sentence[at].upos not in NOUNS:
            forms = {g: self._regular(label.key, self.cell(word)._replace(gender=g)) for g in GENDERS}
            if any(forms.values()):
                return frozenset(g for g, form in forms.items() if form == clause.words[at]) or frozenset("-")
        if label or _is_marked(clause, at) or clause.is_finite(at):
            return clause.shows(at)
        return frozenset(self._proven.get(clause.words[at], ()))


def _is_marked(clause: Clause, at: int) -> bool:
    is_pronoun = clause.sentence[at].upos == "PRON" and "Gender" in clause.feats[at]
    return bool(clause.fits(at) or ((clause.is_modifier(at) or is_pronoun) and clause.shows(at)))


def _foretold(words: Sequence[Word], controller: str) -> float:
    """The share of the forms that the other texts foretell, given the controller's gender."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for word in words:
        label, form = word.clause.labels.get(word.at), word.clause.words[word.at]
        forms[word.options[controller]][
            form[-1] if label and form != label.key else "" if label else form
        ] += 1
    everywhere, right = sum(forms.values(), Counter[str]()), 0.0
    for own in forms.values():
        for form, count in own.items():
            others = winners((own if own.total() > 1 else everywhere) - Counter([form]))
            right += count * (form in others) / max(len(others), 1)
    return right / len(words)


def _likeliest(rows: Sequence[Row], case: str) -> tuple[str, ...]:
    """Those of that case, if any. A form on which they differ is not known."""
    rows = [row for row in rows if row.case == case] or rows[:1]
    return tuple(
        forms[0] * (len(set(forms)) == 1) for forms in zip(*(row.forms for row in rows), strict=True)
    )


def _families(clauses: Sequence[Clause]) -> dict[str, str]:
    """For each word, one of those that differ from it only in their endings, or that have its lemma."""
    lemmas = {
        clause.words[at]: "he"
        if is_personal(clause, at)
        else node.lemma.lower() * (node.upos in ("DET", "AUX"))
        for clause in clauses
        for at, node in enumerate(clause.sentence)
        if not node.label and clause.words[at].isalpha()
    }
    families: dict[str, str] = {}
    heads: dict[str, list[str]] = defaultdict(list)
    for word, lemma in sorted(lemmas.items()):
        alike = (
            head for head in heads[word[:2]] if are_forms(head, word) and len(word) - len(head) <= ENDING
        )
        families[word] = lemma or next(alike, word)
        heads[word[:2]] += [word] * (families[word] == word)
    return families
