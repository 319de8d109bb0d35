"""Learns how a corpus inflects, and restates its texts with tags, so that their fragments suit any value."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Node, Parsed, Sentence
from dnlg.data_to_text.grammar.syntax import SUBJECTS, VERBS, finite_verb, lineage, relation, root_of
from dnlg.data_to_text.inflection.clauses import Clause, clauses_of, edited
from dnlg.data_to_text.inflection.inflector import Inflector
from dnlg.data_to_text.inflection.learn_agreement import Agreement, Word
from dnlg.data_to_text.inflection.learn_closed import closed_classes, with_singulars
from dnlg.data_to_text.inflection.learn_columns import Findings, adjectival_columns, genders_of
from dnlg.data_to_text.inflection.learn_forms import UNSAYABLE, Forms, form_at, governed_cases
from dnlg.data_to_text.inflection.learn_genders import UNKNOWN, Genders, is_personal, value_of
from dnlg.data_to_text.inflection.learn_places import Places, article_before
from dnlg.data_to_text.inflection.learned import Column, Inflections, column_of
from dnlg.data_to_text.inflection.realising import takes_article_after
from dnlg.data_to_text.inflection.retagging import Retagger
from dnlg.data_to_text.inflection.tags import AHEAD, FIXED, NO_PRONOUN, SUBJECT, agreeing, asking, tag_of
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.languages.inflection import CITATION, GENDERS, INDEFINITE, NOTHING, PLURAL, PRONOUN, Cell, Lexeme

DROPS_SUBJECTS = 0.05  # of the sentences, those that must open with a verb for the language to be such

_PERSONAL = "Number=Sing|Person=3|PronType=Prs"


class Usage:
    """All that is learned. `ontology` has the part that generating needs."""

    def __init__(self, corpus: Sequence[Parsed], ontology: Ontology, treebank: Treebank | None) -> None:
        self._retagger = Retagger(corpus, treebank)
        corpus = list(map(self._retagger.retagged, corpus))
        self._ontology, self._adjectival = ontology, adjectival_columns(corpus, ontology)
        texts = [(text.labels, list(clauses_of(text, self._adjectival, ontology))) for text in corpus]
        clauses = [clause for _, own in texts for clause in own]
        mentions = [(clause, at) for clause in clauses for at in clause.values]
        regular = Inflector(Inflections(), ontology.language, treebank).regular_form
        self._genders, self._cases = Genders(texts, ontology, treebank), governed_cases(clauses)
        self._places, self._forms = Places(mentions), Forms(mentions, self._genders, self._cases)
        self._agreement = Agreement(texts, self._genders, self._forms, partial(regular, gender=""), treebank)
        subjectless = sum(_opening_verb(clause) is not None for clause in clauses)
        self._drops_subjects = subjectless >= DROPS_SUBJECTS * len(clauses)
        words = [
            w
            for text in texts
            for w in self._agreement.words(*text)
            if self._agreement.controller(w) != FIXED
        ]
        found = Findings(
            ontology, self._adjectival, self._genders, self._forms, self._places, self._agreement, regular
        )
        self._columns = found.columns(mentions, words, genders_of(clauses, ontology))
        learned = replace(
            ontology.inflections,
            closed=closed_classes(clauses),
            columns=self._columns,
            cases=self._cases,
            subject=self._genders.field,
            unstated=self._genders.known.get((self._genders.field, ""), "")
            * (self._genders.subject != UNKNOWN),
            words=self._usual_tokens(words),
        )
        self.ontology = replace(
            ontology, inflections=learned, fields=with_singulars(ontology.fields, clauses, treebank)
        )

    def _usual_tokens(self, words: Sequence[Word]) -> dict[str, str]:
        counts = Counter(
            token for word in words if word.at not in word.clause.labels and (token := self._token(word))
        )
        tags = ((token, tag_of(token)) for token, _ in reversed(counts.most_common()))
        return dict(
            sorted(
                {form: token for token, tag in tags if tag for form in tag.forms if form.isalpha()}.items()
            )
        )

    def _token(self, word: Word) -> str:
        """Empty if the word is the same in every gender that its controller can have."""
        controller, clause = self._agreement.controller(word), word.clause
        if word.at in clause.labels:
            return asking(self._agreement.cell(word), controller)
        if controller == SUBJECT and clause.is_graph:
            return agreeing(clause.words[word.at], controller, ())
        is_subjects = controller == SUBJECT or word.noun is None
        name = self._genders.field if is_subjects else column_of(clause.values[word.noun or 0])
        possible = self._columns.get(name, Column(genders=GENDERS)).genders
        forms = [
            form * (g in possible) for g, form in zip(GENDERS, self._agreement.forms(word), strict=False)
        ]
        if forms and all(forms[GENDERS.index(gender)] == clause.words[word.at] for gender in possible):
            return ""
        return agreeing(clause.words[word.at], controller, forms)

    def tagged(self, text: Parsed) -> Parsed:
        clauses = list(clauses_of(self._retagger.retagged(text), self._adjectival, self._ontology))
        tokens: dict[int, dict[int, str]] = defaultdict(dict)
        for word in self._agreement.words(text.labels, clauses):
            if self._agreement.controller(word) != FIXED and (token := self._token(word)):
                tokens[id(word.clause)][word.at] = token
        return replace(text, sentences=tuple(self._tagged(clause, tokens[id(clause)]) for clause in clauses))

    def _tagged(self, clause: Clause, tokens: dict[int, str]) -> Sentence:
        sentence, changed, added, gone = (
            clause.sentence,
            dict[int, Node](),
            defaultdict[int, list[Node]](list),
            set[int](),
        )
        for at in clause.values:
            if (
                article_before(clause, at)
                and self._places.owns_article(clause, at)
                and sentence[at - 1].head >= 0
            ):
                gone.add(at - 1)
            added[at] += (
                Node(f" {token}", "", "X", at, "inflection", "PART")
                for token in self._before(clause, at, tokens, at - 1 in gone)
            )
        for at, token in tokens.items():
            if at not in clause.labels:
                changed[at] = replace(sentence[at], word=f" {token}")
                if is_personal(clause, at) and clause.noun_after(at) is None:
                    changed[at] = replace(changed[at], upos="PRON", feats=_PERSONAL)
        for at in filter(clause.is_determiner, tokens):  # however it was parsed, it must stay with its noun
            if (noun := clause.noun_after(at)) is not None and at not in lineage(sentence, noun):
                changed[at] = replace(changed[at], head=noun, relation="det")
        # Filling elides such a word again.
        for at in (at + 1 for at in (*changed, *gone) if clause.words[at][-1] == "'"):
            changed[at] = replace(
                changed.get(at, sentence[at]), word=f" {changed.get(at, sentence[at]).word.lstrip()}"
            )
        if (
            self._drops_subjects
            and not clause.is_graph
            and (verb := _opening_verb(clause, self._agreement.counts_verbs)) is not None
        ):
            added[0].insert(0, Node(f" {NO_PRONOUN}", "", "PRON", verb, "nsubj", "PRON", _PERSONAL))
        return edited(sentence, changed, added, gone)

    def _before(self, clause: Clause, at: int, tokens: dict[int, str], lost_article: bool) -> Iterator[str]:
        """What a value's place asks of it, unless the word before it implies that."""
        label, cell = clause.values[at], self._forms.cell(clause, at)
        column = self._columns.get(column_of(label), Column())
        before = clause.word(at - 1 - lost_article)
        forms = dict(column.values.get(value_of(label)[1], Lexeme()).forms)
        is_cited = form_at(clause, at) in ("", forms.get(CITATION)) or not clause.is_noun(at)
        if at in tokens:
            yield tokens[at]
        elif label.entity and is_cited and not lost_article and cell != UNSAYABLE:
            return  # nothing shows its case, and a guess would only keep like fragments apart
        elif (column.cells and cell != Cell(case=self._cases.get(before, ""))) or (
            lost_article and not takes_article_after(before, self.ontology)
        ):
            yield asking(cell)
        elif column.genders and self._genders.of(label).endswith(PLURAL) and not label.entity:
            rows = (
                r
                for r in clause.language.rows
                if (r.kind, r.case, r.forms[3]) == (INDEFINITE, cell.case, NOTHING)
            )
            if clause.start(at) == at and not clause.determiner(at) and not lost_article:
                yield from (agreeing("", AHEAD, row.forms) for row in rows)


def _opening_verb(clause: Clause, may_be_plural: bool = False) -> int | None:
    """The root of a sentence that leaves its subject, of the third person, to the verb's ending."""
    sentence = clause.sentence
    root = root_of(sentence)
    verb = finite_verb(sentence, root)
    if verb is None or clause.feats[verb].get("Person") != "3" or clause.words[-1] == "?":
        return None
    if clause.feats[verb].get("Number") == "Plur" and not may_be_plural:
        return None
    is_first = all(
        node.upos in ("PRON", "ADV", "PART", *VERBS) and not node.label for node in sentence[:verb]
    )
    is_impersonal = any(  # `es gibt`, but not a reflexive
        clause.feats[at].get("Case") == "Nom"
        or any((r.kind, r.case) == (PRONOUN, "") for r, _ in clause.closed(at))
        for at in range(verb)
    )
    has_subject = any(relation(n) in SUBJECTS - {"expl"} and n.head == root for n in sentence)
    return root if is_first and not (has_subject or is_impersonal) else None
