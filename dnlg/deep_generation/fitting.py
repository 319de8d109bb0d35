"""Which classifiers are fitted, and on how much. Each is one task, so none may be very large."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from zlib import crc32

from dnlg.deep_generation.linearisation import fit as ordering
from dnlg.deep_generation.linearisation.lineariser import STEP as ORDER
from dnlg.deep_generation.svm import fit as labelling
from dnlg.deep_generation.svm.examples import POOLED, Example
from dnlg.deep_generation.svm.weights import Weights

MOST_EXAMPLES = 100_000
MOST_POOLED = 5_000  # it answers only for unseen categories

Name = tuple[str, str]  # a step and a category


def classifiers_of(example: Example) -> list[Name]:
    own = example.step, example.category
    return [own] if example.step == ORDER or example.category == POOLED else [own, (example.step, POOLED)]


def sampling_shares(sizes: Mapping[Name, int]) -> dict[Name, float]:
    """The share of its examples that each classifier learns from."""
    classifiers = Counter(step for step, _ in sizes)
    shares = {}
    for (step, category), size in sorted(sizes.items()):
        most = MOST_POOLED if category == POOLED and classifiers[step] > 1 else MOST_EXAMPLES
        shares[step, category] = min(most / size, 1.0)
    return shares


def sampled(examples: Sequence[Example], shares: Mapping[Name, float]) -> Iterator[tuple[Name, Example]]:
    """One sentence's examples, each with a classifier whose sample it is in. Only their content decides."""
    sentence = crc32(b"".join(example.features for example in examples))
    for example in examples:
        draw = crc32(example.features, sentence) / 2**32
        yield from ((name, example) for name in classifiers_of(example) if draw < shares.get(name, 0))


def fit(name: Name, examples: Iterable[Example]) -> Weights:
    return (ordering.fit if name[0] == ORDER else labelling.fit)(*name, examples)
