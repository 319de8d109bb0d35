"""What training reports of a family's model: the examples behind each fragment, and whether any aligned."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from dnlg.data_to_text.search.neighbours.fragments import fragments_of
from dnlg.data_to_text.search.neighbours.patterns import Example
from dnlg.data_to_text.search.neighbours.store import FamilyModel
from dnlg.data_to_text.sources import CITED, Use


def uses_of(examples: Sequence[Example], model: FamilyModel) -> list[Use]:
    # Of a sentence's parses, the model keeps one.
    names = {p.tokens: [fragment.id for fragment in fragments_of(p)] for p in model.patterns}
    counts: Counter[str] = Counter()
    cited: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for name in (name for pattern in example.patterns for name in names[pattern.tokens]):
            counts[name] += 1
            cited[name].add(example.key)
    runs = {fragment.id: fragment.runs for p in model.patterns for fragment in fragments_of(p)}
    return [
        (name, count, tuple(sorted(cited[name])[:CITED]), runs[name])
        for name, count in sorted(counts.items())
    ]


def is_aligned(examples: Sequence[Example], model: FamilyModel) -> bool:
    """Whether any text quotes a cell, or any word depends on the table."""
    trees = model.licences.trees
    is_quoted = any(said.value for example in examples for said in example.said)
    return is_quoted or bool((trees.children[:, 0] != trees.children[:, 1]).any())
