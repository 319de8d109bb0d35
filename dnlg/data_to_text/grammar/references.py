"""Ties a training sentence to its graph: which words stand for which nodes, and which triples it says."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from dnlg.data_to_text.grammar.parsed import Sentence, words_in
from dnlg.data_to_text.grammar.syntax import (
    HELPERS,
    NOUNS,
    SUBJECTS,
    VERBS,
    conjuncts_before,
    is_connector,
    is_relative,
    relation,
)
from dnlg.data_to_text.mr.graph import Graph, Triple, nodes_of
from dnlg.data_to_text.mr.labels import is_worded
from dnlg.data_to_text.mr.terms import PERCENT, is_figure
from dnlg.data_to_text.tokens import is_currency, is_tagged
from dnlg.languages import Language
from dnlg.languages.relations import DATE, NAME, PHRASE, PLURAL, SINGULAR, YEAR

_SUBJECT_LIKE = SUBJECTS - {"expl"}


class Resolved:
    """A sentence whose slots, pronouns and the likes of `the film` are known as nodes of its graph."""

    def __init__(
        self, sentence: Sentence, facts: Mapping[str, Sequence[int]], graph: Graph, language: Language
    ) -> None:
        """`facts` has the places of each label's slot and cue words."""
        self.sentence, self.graph, self.language = sentence, graph, language
        self.words = words_in(sentence)
        numbers = {label.name: number for number, label in enumerate(graph.labels)}
        self.nodes = {place: numbers[word.label] for place, word in enumerate(sentence) if word.label}
        self.marks = {places[0]: numbers[name] for name, places in facts.items() if is_worded(name)}
        self.pronouns: dict[int, str] = {}  # each as a subject; empty for a noun
        self.possessors: set[int] = set()  # those of them that are possessive
        self.silent: set[int] = set()  # words that go with a name, since the next name may not take them
        self.said: list[tuple[int, Triple]] = []  # each with the place of its object
        self.dependents: list[list[int]] = [[] for _ in sentence]
        for place, word in enumerate(sentence):
            if word.head >= 0:
                self.dependents[word.head].append(place)
        for place, node in self.nodes.items():
            is_name = graph.labels[node].form in (NAME, DATE, PHRASE)
            if place and is_name and self._has_own_article(place) and not self.modifies(place):
                self.silent.add(place - 1)

    def _has_own_article(self, place: int) -> bool:
        """That of `is a painter` belongs to the wording, since any value there takes it."""
        word, label = self.words[place - 1], self.graph.labels[self.nodes[place]]
        if word != self.language.indefinite or label.entity or label.form == DATE or place < 2:
            return word == self.language.article
        before = self.words[place - 2]
        if self.language.is_copula(before):
            return (
                place > 2 and self.sentence[place - 3].upos == "NOUN" and not self.sentence[place - 3].label
            )
        return before not in self.language.classing and self.sentence[place - 2].upos in (
            "VERB",
            "ADP",
            "AUX",
        )

    def with_relation(self, head: int, relations: Collection[str]) -> list[int]:
        return [place for place in self.dependents[head] if relation(self.sentence[place]) in relations]

    def modifies(self, place: int) -> bool:
        """Whether the value here is part of a longer noun phrase, as in `the Alps region`."""
        after = self.sentence[place + 1 : place + 2]
        return any(word.upos in (*NOUNS, "ADJ") or word.word[0] == "-" for word in after)

    def is_bare(self, place: int) -> bool:
        """Whether a name here would take no article of its own."""
        if place - 1 in self.silent or place in self.pronouns:
            return False
        if place - 2 in self.nodes and self.words[place - 1] == ",":  # an address
            return True
        before = self.sentence[max(place - 1, 0) : place]
        return self.modifies(place) or any(
            w.upos in (*NOUNS, "ADJ", "DET", "NUM") or w.tag == "POS" for w in before
        )

    def subject(self, head: int) -> int | None:
        """The place of a clause's one subject, be it shared with an earlier conjunct or behind `which`."""
        for verb in (head, *conjuncts_before(self.sentence, head)):
            for place in self.with_relation(verb, SUBJECTS):
                if self.with_relation(place, ("conj",)):
                    return None
                return self.antecedent(place) if is_relative(self.sentence[place]) else place
        return None

    def antecedent(self, place: int) -> int:
        """The place of the word that a relative pronoun follows."""
        place -= place > 0 and self.sentence[place - 1].upos == "ADP"
        return place - 2 if place > 1 and is_connector(self.sentence[place - 1]) else place - 1

    def classified(self, place: int) -> int | None:
        """The node that this word tells the kind of, as `a painter` does; `the capital of` only relates."""
        word = self.sentence[place]
        if place < 0 or (word.upos not in NOUNS and not word.label):
            return None
        if not word.label and "".join(self.words[place + 1 : place + 2]) in self.language.relational:
            following = self.sentence[place + 2 : place + 4]
            if any(
                n.label and self.graph.labels[self.nodes[at]].form in (NAME, PHRASE)
                for at, n in enumerate(following, place + 2)
            ):
                return None
        first = [place, *conjuncts_before(self.sentence, place)][-1]
        kind, head = relation(self.sentence[first]), self.sentence[first].head
        if kind == "appos" and not word.label:
            return self.nodes.get(head)
        copula = head if kind == "attr" else first if self.with_relation(first, ("cop",)) else None
        return None if copula is None else self.nodes.get(self.subject(copula))  # type: ignore[arg-type]

    def needs(self, places: Iterable[int]) -> Iterator[tuple[int, str]]:
        """What these words assume of the graph's nodes."""
        for place in places:
            word = self.sentence[place]
            if self.words[place] in self.language.animacy and is_relative(word):
                before = self.antecedent(place)
                if (node := self.classified(before)) is not None or (
                    node := self.nodes.get(before)
                ) is not None:
                    yield node, self.language.animacy[self.words[place]]
            elif self._agrees(place):
                subject = self.subject(word.head if relation(word) in HELPERS else place)
                if subject in self.nodes and (number := self._number(place)):
                    yield self.nodes[subject], number

    def _number(self, verb: int) -> str:
        word = self.sentence[verb]
        if not self.language.inflects:
            return self.language.number(self.words[verb], word.tag)
        is_fixed = not is_tagged(word.word) and self.graph.labels[0].entity
        return PLURAL if is_fixed and "Number=Plur" in word.feats else SINGULAR * is_fixed

    def figures(self, places: Collection[int]) -> Iterator[int]:
        """The numbers that these words give a unit, or something to count."""
        for place in places:
            label = self.graph.labels[self.nodes[place]] if place in self.nodes else None
            if label and is_figure(label.value, label.form):
                is_money = place - 1 in places and is_currency(self.words[place - 1])
                after = self.sentence[place + 1] if place + 1 in places else None
                touches = after and (after.relation == "ending" or self.words[place + 1] == PERCENT)
                if is_money or touches or (after and self.modifies(place) and label.form != YEAR):
                    yield self.nodes[place]

    def _agrees(self, place: int) -> bool:
        """Parsers often take the `play` of `has A and play B` for an infinitive."""
        word = self.sentence[place]
        is_conjunct = relation(word) == "conj" and word.tag == "VB"
        return word.upos in VERBS and not word.label and ("VerbForm=Fin" in word.feats or is_conjunct)


def resolve(sentences: Sequence[Resolved], classes: Collection[str]) -> None:
    """Settle one text's pronouns, and then what each sentence says. `classes` are nouns such as `film`."""
    named: set[int] = set()
    for each in sentences:
        for place, word in enumerate(each.sentence):
            if word.label:
                named.add(each.nodes[place])
            elif (pronoun := pronoun_at(each, place)) or _is_class(each, place, classes):
                _tie(each, place, pronoun, named)
    times: Counter[Triple] = Counter()
    for each in sentences:
        elsewhere = {node for other in sentences if other is not each for node in other.nodes.values()}
        each.said = _said(each, elsewhere)
        times.update(triple for _, triple in each.said)
    # Where two sentences name both ends of a triple, there is no telling which says it.
    for each in sentences:
        each.said = each.said if all(times[triple] == 1 for _, triple in each.said) else []


def pronoun_at(each: Resolved, place: int) -> str:
    """A personal pronoun of the third person, in the form that a subject has."""
    word, node, language = each.words[place], each.sentence[place], each.language
    for pronoun, possessive in language.possessives.items():
        if word in (pronoun, possessive, language.objects[pronoun]):
            return pronoun
    is_personal = node.upos == "PRON" and "Person=3" in node.feats and not is_relative(node)
    return word if is_personal and not language.possessives and relation(node) in _SUBJECT_LIKE else ""


def _is_class(each: Resolved, place: int, classes: Collection[str]) -> bool:
    word, language = each.sentence[place], each.language
    if word.upos not in NOUNS or relation(word) not in (*_SUBJECT_LIKE, "poss"):
        return False
    below = each.dependents[place]
    definite = any(each.words[at] in (language.article, *language.demonstratives) for at in below)
    in_name = any(label.entity and each.words[place] in label.key.split() for label in each.graph.labels)
    is_plain = all(not each.dependents[at] and at not in each.nodes and at not in each.marks for at in below)
    return definite and is_plain and (each.words[place] in classes or in_name) and place not in each.marks


def _tie(each: Resolved, place: int, pronoun: str, named: set[int]) -> None:
    """It stands for what a row is about; in a graph, for the subject of the next object that is new."""
    graph = each.graph
    later = [
        node for at, node in sorted((each.nodes | each.marks).items()) if at > place and node not in named
    ]
    owners = {subject for subject, _, value in graph.triples if value in later[:1]}
    if any(label.entity for label in graph.labels):
        owners &= named
    else:
        owners = owners or {subject for subject, _, _ in graph.triples}
    if len(owners) == 1:
        each.nodes[place], each.pronouns[place] = owners.pop(), pronoun
        word = each.sentence[place]
        if pronoun and ("Poss=Yes" in word.feats or word.tag == "PRP$"):
            each.possessors.add(place)
        each.silent.update(at for at in each.dependents[place] if at < place and not pronoun)


def _said(each: Resolved, elsewhere: set[int]) -> list[tuple[int, Triple]]:
    """An object that is named only here says its triple even where the subject is left understood."""
    first = {node: place for place, node in sorted((each.nodes | each.marks).items(), reverse=True)}
    both = [t for t in each.graph.triples if t[0] in first and t[2] in first]
    linked = nodes_of(both)
    alone = [t for t in each.graph.triples if t[2] in first and t[2] not in linked and t[2] not in elsewhere]
    return sorted((first[triple[2]], triple) for triple in both + alone)
