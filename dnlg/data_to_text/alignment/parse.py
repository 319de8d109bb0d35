"""Parses aligned texts. The parser sees ordinary words: a stand-in for each value, and endings joined on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.align import Aligned
from dnlg.data_to_text.alignment.survey import Survey, stand_in
from dnlg.data_to_text.labelled import Node, Parsed, Sentence
from dnlg.data_to_text.tokens import Tokens, is_ending, is_slot, label_of
from dnlg.trees import Tree

MAX_WORDS = 200  # a longer sentence is no example to follow, and can exhaust a parser's memory


@dataclass(frozen=True)
class _Input:
    words: Tokens
    starts: tuple[int, ...]  # each word's first token


def parse_texts(
    texts: Sequence[Aligned], survey: Survey, parse: Callable[[Sequence[Tokens]], list[Tree]]
) -> list[Parsed]:
    inputs = [
        [(tokens, _input(tokens, text, survey)) for tokens in text.sentences if len(tokens) <= MAX_WORDS]
        for text in texts
    ]
    distinct = sorted({given.words for sentences in inputs for _, given in sentences})
    trees = dict(zip(distinct, parse(distinct), strict=True))
    return [
        Parsed(
            text.act,
            text.labels,
            tuple(_nodes(tokens, given, trees[given.words]) for tokens, given in sentences),
        )
        for text, sentences in zip(texts, inputs, strict=True)
    ]


def _input(tokens: Tokens, text: Aligned, survey: Survey) -> _Input:
    labels = {label.name: label for label in text.labels}
    words: list[str] = []
    starts: list[int] = []
    for index, token in enumerate(tokens):
        if index and is_ending(token, tokens[index - 1]):
            words[-1] += token.removeprefix(" -")
            continue
        word = token.strip()
        if is_slot(token):
            label = labels[label_of(token)]
            word = stand_in(label.value) if label.framed else survey.fields[label.field].stand_in
        words.append(word)
        starts.append(index)
    words = [*map(survey.language.before, words, words[1:]), words[-1]]
    return _Input((words[0][0].upper() + words[0][1:], *words[1:]), tuple(starts))


def _nodes(tokens: Tokens, given: _Input, tree: Tree) -> Sentence:
    words = dict(zip(given.starts, tree, strict=True))
    nodes = []
    for index, token in enumerate(tokens):
        if index in words:
            word, start = words[index], index
            head = given.starts[word.head - 1] if word.head else -1
            nodes.append(Node(token, label_of(token), word.tag, head, word.relation, word.upos, word.feats))
        else:
            nodes.append(Node(token, "", "ENDING", start, "ending", "X"))
    return tuple(nodes)
