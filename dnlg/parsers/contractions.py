"""Treebanks split `im` into `in dem`, so a parser knows only the parts. They are parsed and rejoined."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from dnlg.languages import language
from dnlg.parsers.interface import Analyse, Sentence
from dnlg.parses import Tree
from dnlg.treebank import format_feats, parse_feats

Parts = list[Sentence]  # the words of each token

# These are also plain articles, as in `il a des fleurs`, unless they follow a word that `de` can complete.
_ALSO_ARTICLES = {"fr": frozenset({"du", "des"})}
_COMPLETED = frozenset({"NOUN", "PROPN", "ADJ", "ADV", "NUM", "PRON"})


def with_contractions(analyse: Analyse, lang: str) -> Analyse:
    """Make a parser of syntactic words take tokens, and give one node for each."""
    if not (table := language(lang).split):
        return analyse
    doubtful = _ALSO_ARTICLES.get(lang, frozenset())

    def parse(sentences: Sequence[Parts]) -> list[Tree]:
        flat = [tuple(word for words in parts for word in words) for parts in sentences]
        distinct = sorted(set(flat), key=lambda words: (len(words), words))
        trees = dict(zip(distinct, analyse(distinct), strict=True))
        return [_rejoined(trees[words], parts) for words, parts in zip(flat, sentences, strict=True)]

    def split(sentence: Sentence, tags: Sequence[str] = ()) -> Parts:
        completing = {at for at, tag in enumerate(tags, 1) if tag in _COMPLETED}
        return [
            table.get(token.lower(), (token,))
            if token.lower() not in doubtful or at in completing
            else (token,)
            for at, token in enumerate(sentence)
        ]

    def analyse_tokens(sentences: Sequence[Sentence]) -> list[Tree]:
        unsure = [each for each in sentences if not doubtful.isdisjoint(map(str.lower, each))]
        trials = zip(unsure, parse([split(each) for each in unsure]), strict=True)
        tags = {sentence: [word.upos for word in tree] for sentence, tree in trials}
        return parse([split(each, tags.get(each, ())) for each in sentences])

    return analyse_tokens


def _rejoined(tree: Tree, parts: Parts) -> Tree:
    """A token has its first word's tags and lemma, and the features of all. `Parser` restores its form."""
    token_of = [0, *(token for token, words in enumerate(parts, 1) for _ in words)]
    joined = []
    for words, end in zip(parts, accumulate(map(len, parts)), strict=True):
        own = tree[end - len(words) : end]
        first = top = own[0]
        if len(own) > 1:
            # Where one word is under another, only the higher one's head leaves a tree.
            top = min(own, key=lambda word: _depth(tree, word.head))
            feats = {name: value for word in own for name, value in parse_feats(word.feats).items()}
            first = replace(first, feats=format_feats(feats))
        joined.append(replace(first, head=token_of[top.head], relation=top.relation))
    return tuple(joined)


def _depth(tree: Tree, position: int) -> int:
    return position and 1 + _depth(tree, tree[position - 1].head)
