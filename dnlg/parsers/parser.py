"""Holds every parsing library to one contract: one word for each token, and one root for each sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from threadpoolctl import ThreadpoolController

from dnlg.parsers.interface import Analyse, Sentence
from dnlg.parses import Tree, Word

LONGEST_PIECE = 250  # tokens; a graph parser's memory grows with the square of a sentence's length


class Parser:
    """A loaded model."""

    def __init__(self, analyse: Analyse) -> None:
        self._analyse = analyse
        self._threads = ThreadpoolController()

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Parse tokenised sentences, never splitting or joining them. An empty one gives an empty tree."""
        pieces = [_pieces(sentence) for sentence in sentences]
        # Sorted, so that the batches depend on the content and not on its order.
        distinct = sorted({piece for some in pieces for piece in some}, key=lambda piece: (len(piece), piece))
        with self._threads.limit(limits=1):
            parsed = dict(zip(distinct, self._analyse(distinct), strict=True))
        return [
            _one_tree(sentence, [parsed[piece] for piece in some])
            for sentence, some in zip(sentences, pieces, strict=True)
        ]


def _pieces(sentence: Sequence[str]) -> list[Sentence]:
    tokens = tuple("_".join(token.split()) or "_" for token in sentence)  # white space upsets parsers
    return [tokens[start : start + LONGEST_PIECE] for start in range(0, len(tokens), LONGEST_PIECE)]


def _one_tree(tokens: Sequence[str], pieces: Sequence[Tree]) -> Tree:
    """Join the pieces under the root that heads the most words, and restore the tokens' own spelling."""
    words: list[Word] = []
    heads: list[int] = []
    for piece in pieces:
        heads += [word.head and word.head + len(words) for word in piece]
        words += piece
    root = _main_root(heads)
    tree = []
    for position, (token, word, head) in enumerate(zip(tokens, words, heads, strict=True), 1):
        if position == root:
            relation = "root"
        elif head == 0 or word.relation.lower() == "root":
            head, relation = head or root, "dep"
        else:
            relation = word.relation
        same = token == word.form and head == word.head and relation == word.relation
        tree.append(word if same else replace(word, form=token, head=head, relation=relation))
    return tuple(tree)


def _main_root(heads: Sequence[int]) -> int:
    if heads.count(0) == 1:
        return heads.index(0) + 1
    sizes: Counter[int] = Counter()
    for position in range(1, len(heads) + 1):
        while heads[position - 1]:
            position = heads[position - 1]
        sizes[position] += 1
    return max(sizes, key=sizes.__getitem__, default=0)
