"""Gives a sentence of a treebank its deep tree: the user's own, or one derived from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dnlg.deep_generation.alignment import align, whole_words
from dnlg.deep_generation.deepening import Government, Scheme, count_government, deepen
from dnlg.deep_generation.store import COUNTS, read_counts
from dnlg.deep_generation.trees import canonical_order, rearranged
from dnlg.errors import RowError
from dnlg.formats.trees import is_deep
from dnlg.treebank import Nodes, Sentence, TreeRow, is_universal

__all__ = ["COUNTS", "Government", "Scheme", "read_counts"]


@dataclass(frozen=True)
class TreePair:
    """A written sentence with its surface tree, and the deep tree aligned with that, if there is one."""

    sentence: Sentence
    deep: Nodes = ()


def government_events(row: TreeRow) -> Iterator[tuple[str, ...]]:
    """To be counted for `Government.of`."""
    return count_government(row.sentence.nodes)


def derived(sentence: Sentence, government: Government, scheme: Scheme, only_universal: bool) -> TreePair:
    """Only UD can be deepened. Other trees still teach word order and inflection, unless they are refused."""
    sentence = _written(sentence)
    if is_universal(sentence.nodes):
        return TreePair(sentence, deepen(sentence.nodes, government, scheme).deep)
    if only_universal:
        raise RowError(
            "not_ud", "The tags in column 4 are not UD's, and only UD can be deepened. Convert the tree."
        )
    return TreePair(sentence)


def aligned(sentence: Sentence, deep: Sentence) -> TreePair:
    sentence = _written(sentence)
    return TreePair(sentence, align(deep, sentence).deep)


def as_sentences(pair: TreePair) -> tuple[Sentence, Sentence]:
    """The deep tree, sorted by content so that it shows no word order; and the surface one, with `# text`."""
    surface = replace(pair.sentence, ids=())
    named = tuple(line for line in surface.comments if line.lstrip("# ").startswith("sent_id"))
    return Sentence(rearranged(pair.deep, canonical_order(pair.deep)), comments=named), surface


def _written(sentence: Sentence) -> Sentence:
    if len(sentence.nodes) > 1 and is_deep(sentence.nodes):
        raise RowError(
            "deep_tree", "This is a deep tree. Name the surface treebank, and this file with --deep."
        )
    if not any(node.form for node in sentence.nodes):
        raise RowError(
            "no_forms",
            "The tree has only one of the columns FORM and LEMMA, as an input for `dnlg generate` has. "
            "Give a treebank with forms and lemmas, in word order.",
        )
    return whole_words(sentence)
