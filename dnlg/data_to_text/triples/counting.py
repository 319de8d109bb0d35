"""What training counts for one parsed text."""

import json
from collections.abc import Iterator, Mapping

from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.ranking.consensus import encode_example
from dnlg.data_to_text.tokens import Tokens
from dnlg.data_to_text.triples.align import PRONOUN
from dnlg.data_to_text.triples.claims import Licence, is_faithful
from dnlg.data_to_text.triples.cut import cuts
from dnlg.data_to_text.triples.examples import Example
from dnlg.data_to_text.triples.graph import roles
from dnlg.data_to_text.triples.observations import Observed
from dnlg.data_to_text.triples.phrases import encode_phrase
from dnlg.data_to_text.triples.plan import plan_events
from dnlg.data_to_text.triples.rank import by_role, labels
from dnlg.languages import Grammar
from dnlg.lm import ngrams

PLANS, EXAMPLES, NGRAMS = "plans", "examples", "n-grams"
LM_ORDER = 4


def phrases(example: Example, licensed: Mapping[str, Licence], grammar: Grammar) -> Iterator[tuple[str, ...]]:
    """Each faithful phrase: its fragment's id, its pattern, itself, and the entities in its roles."""
    for cut in cuts(example, grammar):
        if is_faithful(cut, licensed, grammar):
            pattern = json.dumps(cut.phrase.pattern, ensure_ascii=False)
            names = (example.graph.terms[node].text for node in cut.nodes)
            yield cut.phrase.fragment, pattern, encode_phrase(cut.phrase), *names


def events(example: Example, grammar: Grammar, style: Style) -> Iterator[tuple[str, ...]]:
    """Each starts with the table that it is counted in."""
    yield from ((PLANS, key) for key in plan_events(example))
    words = by_role(_tokens(example, grammar, style), roles(example.graph.triples))
    subjects = [term.text for term in example.graph.terms]
    yield EXAMPLES, encode_example("", labels(example.graph.triples, subjects), words)
    yield from ((NGRAMS, *gram) for gram in ngrams(words, LM_ORDER))


def _tokens(example: Example, grammar: Grammar, style: Style) -> Tokens:
    """The text as a draft would have it: with its pronouns, and without the articles of its names."""
    tokens: list[str] = []
    for sentence in example.sentences:
        observed = Observed(example, sentence, grammar)
        for place, word in enumerate(sentence):
            mention = example.mentions[int(word.label)] if word.label else None
            if mention and mention.way == PRONOUN and mention.written:
                tokens.append(mention.written)
            elif word.word == grammar.genitive and tokens and tokens[-1] in grammar.possessives:
                tokens[-1] = grammar.possessives[tokens[-1]]
            elif place not in observed.articles:
                tokens.append(observed.token(place))
        tokens.append(style.punctuation("."))
    return tuple(tokens)
