"""What one sentence teaches: events to count, and examples for the classifiers."""

from collections.abc import Iterator, Sequence

from dnlg.deep_generation.baseline import count_defaults
from dnlg.deep_generation.batch.forest import Forest, batches
from dnlg.deep_generation.cascade.lexemes import count_lexemes
from dnlg.deep_generation.cascade.steps import cascade_examples
from dnlg.deep_generation.finishing.agreement import agreement_examples
from dnlg.deep_generation.finishing.punctuation import punctuation_examples
from dnlg.deep_generation.finishing.writing import Lexicon, count_writing, writing_examples
from dnlg.deep_generation.levels import DEEP, SURFACE, count_annotation
from dnlg.deep_generation.linearisation.fluency import count_ngrams
from dnlg.deep_generation.linearisation.lineariser import order_examples
from dnlg.deep_generation.pairs import Pair, bare, linked_words, trimmed
from dnlg.deep_generation.svm.examples import Example, Taught
from dnlg.deep_generation.training.pairs import TreePair

__all__ = ["Example", "Lexicon"]


def events(pair: TreePair) -> Iterator[tuple[str, ...]]:
    """The first element of each names its table."""
    yield from count_writing(pair.sentence)
    yield from count_annotation(SURFACE, pair.sentence.nodes)
    yield from count_ngrams(pair.sentence.nodes)
    if pair.deep:
        aligned = Pair(pair.deep, pair.sentence.nodes)
        yield from count_annotation(DEEP, pair.deep)
        yield from count_lexemes(aligned)
        yield from count_defaults(aligned)


def examples(pairs: Sequence[TreePair], lexicon: Lexicon) -> Iterator[list[Example]]:
    """Those of each pair of trees."""
    for batch in batches(pairs, lambda pair: len(pair.sentence.nodes)):
        found = [[*writing_examples(pair.sentence, lexicon)] for pair in batch]
        for tree, example in order_examples(SURFACE, Forest([pair.sentence.nodes for pair in batch])):
            found[tree].append(example)
        if deep := [number for number, pair in enumerate(batch) if pair.deep]:
            for tree, example in _deep_examples(
                [Pair(batch[at].deep, batch[at].sentence.nodes) for at in deep]
            ):
                found[deep[tree]].append(example)
        yield from found


def _deep_examples(whole: Sequence[Pair]) -> Iterator[Taught]:
    """A generated tree has less to go on than a given one, so it has a lineariser of its own."""
    pairs = [*map(trimmed, whole)]
    known = Forest([*map(bare, pairs)])
    yield from cascade_examples(pairs)
    yield from order_examples(DEEP, known)
    yield from agreement_examples(known, [pair.surface for pair in pairs])
    yield from punctuation_examples(known, [pair.surface for pair in whole], [*map(linked_words, whole)])
