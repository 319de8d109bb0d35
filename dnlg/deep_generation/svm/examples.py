"""What a classifier is asked and learns from, the latter in a form that is cheap to send between workers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dnlg.deep_generation.batch.keys import hashed
from dnlg.utils.ragged import Ints, Ragged

# A label has parts, each with a binary SVM, so that rare labels learn from those they share a part with.
Label = tuple[str, ...]
POOLED = "*"  # the category that learns from all of a step's examples, and answers for unseen ones


class Example(NamedTuple):
    step: str
    category: str
    label: Label
    features: bytes  # 32-bit hashes


Taught = tuple[int, Example]  # with the number of the tree that it comes from


class Questions(NamedTuple):
    """Many of one step, each with a category and a row of features."""

    step: str
    categories: Sequence[str]
    features: Ragged

    def examples(self, trees: Ints, labels: Iterable[Label]) -> Iterator[Taught]:
        rows = zip(trees.tolist(), self.categories, labels, self.features.packed(), strict=True)
        return ((tree, Example(self.step, category, label, hashes)) for tree, category, label, hashes in rows)


def example(step: str, category: str, features: Iterable[str], label: Label) -> Example:
    return Example(step, category, label, hashed(features).astype("<u4").tobytes())
