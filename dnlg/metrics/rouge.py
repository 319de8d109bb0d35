"""ROUGE-L (Lin, 2004) as the E2E scorer takes it: the best precision and best recall over the references."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.metrics.metric import UNIT, Frequencies, Metric, fixed
from dnlg.metrics.tokens import tokenise, tokenise_references

_BETA = 1.2  # that scorer's weight of recall


@dataclass(frozen=True)
class RougeL(Metric):
    name = "rouge_l"

    def count(
        self, texts: Sequence[str], references: Sequence[str], frequencies: Frequencies
    ) -> Iterator[Mapping[str, int]]:
        wanted = set(filter(None, tokenise_references(references, self.style)))
        for text in texts:
            tokens, score = tokenise(text, self.style), 0.0
            common = [(common_length(tokens, reference), len(reference)) for reference in wanted]
            if any(length for length, _ in common):
                precision = max(length for length, _ in common) / len(tokens)
                recall = max(length / whole for length, whole in common)
                score = (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)
            yield {"rouge_l": fixed(score), "rouge_l_rows": 1}

    def scores(self, counts: Counter[str]) -> dict[str, float | int]:
        return {"rouge_l": counts["rouge_l"] / UNIT / max(counts["rouge_l_rows"], 1)}


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    """The longest common subsequence. A row of the table is one integer, with a zero at each step up."""
    places: dict[str, int] = {}
    for at, token in enumerate(one):
        places[token] = places.get(token, 0) | 1 << at
    row = full = (1 << len(one)) - 1
    for token in other:
        matched = row & places.get(token, 0)
        row = ((row + matched) | (row - matched)) & full
    return len(one) - row.bit_count()
