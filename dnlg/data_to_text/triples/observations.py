"""What a parsed sentence shows about the entities in it: articles, agreement and relative pronouns."""

import re
from collections.abc import Iterator, Sequence

from dnlg.data_to_text.labelled import Node, Sentence
from dnlg.data_to_text.syntax import SUBJECTS, VERBS, conjuncts_before, is_connector, relation
from dnlg.data_to_text.tokens import is_currency
from dnlg.data_to_text.triples.examples import Example
from dnlg.data_to_text.triples.phrases import node_slot
from dnlg.data_to_text.triples.terms import PERCENT, is_figure
from dnlg.languages import Grammar
from dnlg.languages.grammar import DATE, NAME

_NOUNS = frozenset({"NOUN", "PROPN"})


def is_relative(word: Node) -> bool:
    return word.tag in ("WDT", "WP", "WP$", "WRB") or "PronType=Rel" in word.feats


def finite_verb(sentence: Sentence, head: int) -> int | None:
    """The place of a clause's finite verb: its head, or that head's auxiliary or copula."""
    helpers = [
        i for i, w in enumerate(sentence) if w.head == head and relation(w) in ("aux", "auxpass", "cop")
    ]
    verbs = (i for i in sorted([head, *helpers]) if sentence[i].upos in VERBS and not sentence[i].label)
    return next((i for i in verbs if "VerbForm=Fin" in sentence[i].feats), None)


class Observed:
    def __init__(self, example: Example, sentence: Sentence, grammar: Grammar) -> None:
        self.example, self.sentence, self.grammar = example, sentence, grammar
        self.nodes = example.nodes(sentence)
        self.words = [word.word.strip().lower() for word in sentence]
        # An article that belongs to a name goes with it, since the next name in that slot may take none.
        self.articles = {
            place - 1
            for place, node in self.nodes.items()
            if place
            and self.words[place - 1] == grammar.article
            and example.graph.terms[node].form in (NAME, DATE)
            and not self._modifies(place)
        }

    def _modifies(self, place: int) -> bool:
        """Whether the name here is part of a longer noun phrase, as in `the Alps region`."""
        after = self.sentence[place + 1 : place + 2]
        return any(word.upos in (*_NOUNS, "ADJ") or word.word[0] == "-" for word in after)

    def is_bare(self, place: int) -> bool:
        """Whether a name here would take no article of its own."""
        if place - 1 in self.articles:
            return False
        if place - 2 in self.nodes and self.words[place - 1] == ",":  # an address
            return True
        before = self.sentence[max(place - 1, 0) : place]
        return self._modifies(place) or any(
            w.upos in (*_NOUNS, "ADJ", "DET") or w.tag == "POS" for w in before
        )

    def token(self, place: int) -> str:
        word = self.sentence[place].word
        if place not in self.nodes:
            return word
        return node_slot(self.nodes[place], self.is_bare(place), " " * (word[0] == " "))

    def subject(self, head: int) -> int | None:
        """The place of a clause's one subject, be it shared with an earlier conjunct or behind `which`."""
        for verb in (head, *conjuncts_before(self.sentence, head)):
            for place, word in enumerate(self.sentence):
                if word.head == verb and relation(word) in SUBJECTS:
                    if any(other.head == place and relation(other) == "conj" for other in self.sentence):
                        return None
                    return self.antecedent(place) if is_relative(word) else place
        return None

    def antecedent(self, place: int) -> int:
        """The place of the word that a relative pronoun follows."""
        place -= place > 0 and self.sentence[place - 1].upos == "ADP"
        return place - 2 if place > 1 and is_connector(self.sentence[place - 1]) else place - 1

    def needs(self, places: Sequence[int]) -> Iterator[tuple[int, str]]:
        """What these words assume of the graph's nodes."""
        for place in places:
            word = self.sentence[place]
            if self.words[place] in self.grammar.animacy and is_relative(word):
                before = self.antecedent(place)
                if before in self.nodes:
                    yield self.nodes[before], self.grammar.animacy[self.words[place]]
            elif self._agrees(place):
                subject = self.subject(word.head if relation(word) in ("aux", "auxpass", "cop") else place)
                if subject in self.nodes and (number := self.grammar.number(self.words[place], word.tag)):
                    yield self.nodes[subject], number

    def figures(self, places: Sequence[int]) -> Iterator[int]:
        """The numbers that these words give a unit, or something to count."""
        for place in places:
            if place in self.nodes and is_figure(self.example.graph.terms[self.nodes[place]]):
                is_money = place - 1 in places and is_currency(self.words[place - 1])
                has_unit = place + 1 in places and (self._modifies(place) or self.words[place + 1] == PERCENT)
                if is_money or has_unit:
                    yield self.nodes[place]

    def _agrees(self, place: int) -> bool:
        """Parsers often take the `play` of `has A and play B` for an infinitive."""
        word = self.sentence[place]
        is_conjunct = relation(word) == "conj" and word.tag == "VB"
        return word.upos in VERBS and not word.label and ("VerbForm=Fin" in word.feats or is_conjunct)

    def classed(self, place: int) -> list[tuple[str, str]]:
        """The word here with its part of speech. `half-life` is two, as in a property's name."""
        if place in self.nodes:
            return [("", self.example.graph.terms[self.nodes[place]].form)]
        word, upos = self.sentence[place].word, self.sentence[place].upos
        if word == "-" and self.nodes.keys().isdisjoint((place - 1, place + 1)):
            return []
        return [(part, upos) for part in re.split(r"(?<=[^\W\d])-(?=[^\W\d])", word.strip())]
