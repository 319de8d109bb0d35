"""From a deep or a surface tree to its sentence: the cascade, then word order, then the finishing steps."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from dnlg.choices import Choices
from dnlg.deep_generation import baseline as rules
from dnlg.deep_generation import store
from dnlg.deep_generation.alignment import whole_words
from dnlg.deep_generation.batch.forest import Forest, batches
from dnlg.deep_generation.cascade.lexemes import Lexemes
from dnlg.deep_generation.cascade.transduce import transduce
from dnlg.deep_generation.finishing.agreement import agree
from dnlg.deep_generation.finishing.punctuation import Mark, punctuate
from dnlg.deep_generation.finishing.writing import Lexicon, text_of, write
from dnlg.deep_generation.levels import DEEP, SURFACE, Levels
from dnlg.deep_generation.linearisation.lineariser import Lineariser, check_width
from dnlg.deep_generation.linearisation.orders import BEAM
from dnlg.deep_generation.pairs import INSERTED, Pair, bare
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.trees import rearranged, unordered
from dnlg.errors import RowError
from dnlg.formats.trees import format_conllu
from dnlg.texts import Span, Status, Text
from dnlg.treebank import Node, Nodes, Sentence
from dnlg.utils.garbage import collector_paused
from dnlg.wording.bans import SPARE_TEXTS, all_banned, is_banned

_TRIES = 4  # orders tried for each text asked for, since several orders may read the same

_Found = dict[str, tuple[Sentence, float]]  # one tree's texts, best first


class _Tables(NamedTuple):
    levels: Levels
    lexemes: Lexemes
    defaults: rules.Defaults
    lexicon: Lexicon


class Generator:
    def __init__(
        self, counts: pa.Table, classifiers: Classifiers, linearisers: Mapping[str, Lineariser]
    ) -> None:
        self._counts, self.classifiers, self._linearisers = counts, classifiers, linearisers

    @cached_property
    def _tables(self) -> _Tables:
        """Built at the first tree, so that a model opens quickly."""
        counts = store.counts_in(self._counts)
        return _Tables(Levels.of(counts), Lexemes.of(counts), rules.Defaults.of(counts), Lexicon.of(counts))

    @property
    def lexemes(self) -> Lexemes:
        return self._tables.lexemes

    def generate(self, sentences: Iterable[Sentence], choices: Choices) -> Iterator[Text | RowError]:
        """Each tree's text, or why it has none."""
        # A wider beam keeps more orders of each family, so its batches are smaller.
        weight = max((choices.beam or BEAM) // BEAM, 1)
        for batch in batches(sentences, lambda given: len(given.nodes) * weight):
            yield from self._generate_batch(batch, choices)

    @collector_paused()
    def _generate_batch(self, batch: Sequence[Sentence], choices: Choices) -> list[Text | RowError]:
        results: dict[int, Text | RowError] = {}
        for level, trees in self._surface_trees(batch, choices.baseline, results).items():
            status: Status = "composed" if choices.baseline and level == DEEP else "learned"
            said = self._say([*trees.values()], level, choices.top, choices.beam or BEAM, choices.ban)
            for number, found in zip(trees, said, strict=True):
                omitted = self._tables.levels.unseen_features(batch[number].nodes) if level == DEEP else ()
                results[number] = _text(found, status, omitted, choices.explain) if found else all_banned()
        return [results[number] for number in range(len(batch))]

    def _surface_trees(
        self, batch: Sequence[Sentence], baseline: bool, errors: dict[int, Text | RowError]
    ) -> dict[str, dict[int, Nodes]]:
        """By the level that they were given at, and their number. A tree that has none goes into `errors`."""
        trees: dict[str, dict[int, Nodes]] = {DEEP: {}, SURFACE: {}}
        for number, given in enumerate(batch):
            try:
                if not any(node.lemma for node in given.nodes):
                    raise RowError(
                        "no_words", "No node of the tree has a lemma. Put each word's in column 3."
                    )
                level = self._tables.levels.level_of(given.nodes)
                trees[level][number] = unordered((given if level == DEEP else whole_words(given)).nodes)
            except RowError as error:
                errors[number] = error
        if deep := [*trees[DEEP].values()]:
            pairs = map(self._by_rules, deep) if baseline else transduce(deep, self.classifiers, self.lexemes)
            trees[DEEP] = dict(zip(trees[DEEP], map(bare, pairs), strict=True))
        for alike in trees.values():
            for number, tree in [*alike.items()]:
                try:
                    check_width(tree)
                except RowError as error:
                    errors[number] = error
                    del alike[number]
        return {level: alike for level, alike in trees.items() if alike}

    def _by_rules(self, deep: Nodes) -> Pair:
        lemmas = zip(deep, self.lexemes.surface_lemmas(deep), strict=True)
        said = (replace(node, lemma=lemma, upos=node.upos if lemma else "PRON") for node, lemma in lemmas)
        return rules.transduce(tuple(said), self._tables.defaults)

    def _say(
        self, trees: Sequence[Nodes], level: str, top: int, beam: int, ban: Collection[str]
    ) -> list[_Found]:
        """In each round, every tree that still lacks texts tries its next order."""
        found: list[_Found] = [{} for _ in trees]
        lacking = [*zip(trees, self._linearisers[level].orders(trees, beam), found, strict=True)]
        for _ in range(top * _TRIES + SPARE_TEXTS * bool(ban)):
            tried = [(tree, order, texts) for tree, orders, texts in lacking if (order := next(orders, None))]
            if not tried:
                break
            ordered = [rearranged(tree, order.positions) for tree, order, _ in tried]
            for (_, order, texts), sentence in zip(tried, self._finish(ordered, level), strict=True):
                if not is_banned(text := text_of(sentence), ban):
                    texts.setdefault(text, (sentence, order.score))
            lacking = [(tree, orders, texts) for tree, orders, texts in lacking if len(texts) < top]
        return found

    def _finish(self, ordered: Sequence[Nodes], level: str) -> list[Sentence]:
        if level == DEEP:
            forest = Forest(ordered)
            agreed = iter(agree(forest, self.classifiers))
            marks = punctuate(forest, self.classifiers)
            ordered = [_completed(tree, agreed, own) for tree, own in zip(ordered, marks, strict=True)]
        return [write(nodes, self._tables.lexicon, self.classifiers) for nodes in ordered]


def load_generator(folder: Path) -> Generator:
    return Generator(
        store.open_counts(folder), store.read_classifiers(folder), store.read_linearisers(folder)
    )


def _completed(bare: Nodes, agreed: Iterator[tuple[str, str]], marks: Sequence[Mark]) -> Nodes:
    """The words with the next of the agreed tags and features, and the marks among them."""
    gaps = [mark.after for mark in marks]
    moved = [position + bisect_left(gaps, position) for position in range(len(bare) + 1)]
    nodes = [
        Node(node.lemma, node.upos, moved[node.head], node.relation, feats, tag, misc=node.misc)
        for node, (tag, feats) in zip(bare, agreed, strict=False)
    ]
    for after, mark in reversed(marks):
        nodes.insert(after, mark.under(moved[mark.head]))
    return tuple(nodes)


def _text(found: _Found, status: Status, omitted: tuple[str, ...], explain: bool) -> Text:
    text, *alternatives = found
    sentence, score = found[text]
    return Text(
        text,
        tuple(alternatives),
        score,
        status,
        omitted,
        spans=tuple(_spans(sentence, text)) if explain else (),
        tokens=tuple([node.form for node in sentence.nodes]),
        conll=format_conllu(Sentence(sentence.nodes, sentence.multiwords, (f"# text = {text}",))),
    )


def _spans(sentence: Sentence, text: str) -> Iterator[Span]:
    """One for each written token: a `value` if it says a node of the input, whose lemma is the `field`."""
    multiwords = {token.first: token for token in sentence.multiwords}
    position, end = 1, 0
    while position <= len(sentence.nodes):
        token = multiwords.get(position)
        words = sentence.nodes[position - 1 : token.last if token else position]
        start = len(text) - len(text[end:].lstrip())
        end = start + len((token or words[0]).form.strip())
        given = [word.lemma for word in words if word.misc != INSERTED]
        yield Span(start, end, "value" if given else "learned", " ".join(given))
        position += len(words)
