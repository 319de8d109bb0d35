"""A training text on its way from a pair to parsed sentences whose slots are the graph's nodes."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from dnlg.data_to_text.alignment.align import Aligned
from dnlg.data_to_text.alignment.parse import sentences_of, with_trees
from dnlg.data_to_text.alignment.style import split_sentences
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.labelled import Sentence
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.sources import example_key
from dnlg.data_to_text.syntax import tidy, without_stop
from dnlg.data_to_text.tokens import Tokens, is_currency, is_slot, label_of, slot
from dnlg.data_to_text.triples.align import Mention, find_names, find_pronouns
from dnlg.data_to_text.triples.graph import Graph, Triple, graph_of
from dnlg.languages import grammar_of
from dnlg.languages.grammar import DATE, NUMBER, QUANTITY, YEAR
from dnlg.parses import Tree
from dnlg.records import Record

# What the parser sees in place of a value. They do not depend on the entity, so few sentences differ.
_NAMES = ("Paris", "Boston", "Canada", "Oslo")
_LITERALS = {DATE: "1990", YEAR: "1990", NUMBER: "12", QUANTITY: "12"}


@dataclass(frozen=True)
class Marked:
    """A text whose slots are labelled by their places in `mentions`."""

    graph: Graph
    mentions: tuple[Mention, ...]
    sentences: tuple[Tokens, ...]
    example: str = ""  # the pair's `example_key`


@dataclass(frozen=True)
class Example:
    """A parsed text. Its sentences have no stops, and their slots are labelled as in `Marked`."""

    graph: Graph
    mentions: tuple[Mention, ...]
    sentences: tuple[Sentence, ...]
    example: str = ""

    def nodes(self, sentence: Sentence) -> dict[int, int]:
        """The graph's node at each place that has a slot."""
        return {
            place: self.mentions[int(word.label)].node for place, word in enumerate(sentence) if word.label
        }

    def said(self, sentence: Sentence) -> list[tuple[int, Triple]]:
        """The triples that a sentence says, in order, each with the place by which it has both its ends.

        An object that is named only here says its triple even where the subject is left understood.
        """
        first = {node: place for place, node in reversed(self.nodes(sentence).items())}
        elsewhere = {node for s in self.sentences if s is not sentence for node in self.nodes(s).values()}
        both = [t for t in self.graph.triples if t[0] in first and t[2] in first]
        linked = {node for subject, _, value in both for node in (subject, value)}
        alone = [
            t for t in self.graph.triples if t[2] in first and t[2] not in linked and t[2] not in elsewhere
        ]
        return sorted((max(first.get(t[0], 0), first[t[2]]), t) for t in both + alone)


def mark_text(record: Record, text: str, survey: Survey) -> Marked:
    graph, grammar = graph_of(record), grammar_of(survey.settings.lang)
    tokens, mentions = find_names(graph, text, survey.language, grammar)
    sentences = [_unquoted(s) for s in split_sentences(tokens, survey.style, survey.language)]
    resolved = tuple(find_pronouns([s for s in sentences if len(s) > 1], mentions, graph, grammar))
    return Marked(graph, tuple(mentions), resolved, example_key(record, text))


def _unquoted(sentence: Tokens) -> Tokens:
    """Quotation marks and the form of an apostrophe are one writer's habit. A slot follows a space."""
    words = [token.replace("’", "'") for token in sentence if token.strip() not in '"“”‘']
    before = zip(words, ["", *words], strict=False)
    return tuple(f" {w.strip()}" if (is_slot(w) and not _binds(b.strip())) or not b else w for w, b in before)


def _binds(word: str) -> bool:
    return word in "(-/" or is_currency(word)


def parser_inputs(text: Marked, survey: Survey) -> list[str]:
    return [json.dumps(words) for words in sentences_of(_aligned(text), survey)]


def parsed(text: Marked, survey: Survey, tree_of: Callable[[Tokens], Tree]) -> Example:
    sentences = with_trees(_aligned(text), survey, tree_of).sentences
    numbered = (tuple(replace(n, label=n.label.removesuffix("~x")) for n in s) for s in sentences)
    tidied = tuple(tidy(without_stop(sentence)) for sentence in numbered)
    return Example(text.graph, text.mentions, tidied, text.example)


def _aligned(text: Marked) -> Aligned:
    """Each mention as a framed label, since the parser is given a framed label's own value."""
    labels = tuple(label for sentence in text.sentences for label in _stand_ins(sentence, text))
    sentences = tuple(
        tuple(slot(f"{label_of(t)}~x", " " * (t[0] == " ")) if is_slot(t) else t for t in sentence)
        for sentence in text.sentences
    )
    return Aligned("", labels, sentences)


def _stand_ins(sentence: Sequence[str], text: Marked) -> Iterator[Label]:
    for order, number in enumerate(label_of(token) for token in sentence if is_slot(token)):
        form = text.graph.terms[text.mentions[int(number)].node].form
        yield Label(f"{number}~x", "", "", _LITERALS.get(form, _NAMES[order % len(_NAMES)]))
