"""TER, as tercom takes it: the fewest edits to any reference, over the references' mean length."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.metrics.edits import count_edits
from dnlg.metrics.metric import UNIT, Frequencies, Metric, fixed
from dnlg.metrics.tokens import Ngram, tokenise, tokenise_references


@dataclass(frozen=True)
class Ter(Metric):
    name = "ter"

    def count(
        self, texts: Sequence[str], references: Sequence[str], frequencies: Frequencies
    ) -> Iterator[Mapping[str, int]]:
        wanted = tokenise_references(references, self.style)
        length = fixed(sum(map(len, wanted)) / len(wanted))
        for text in texts:
            edits = _fewest_edits(tokenise(text, self.style), wanted)
            yield {"ter_edits": edits, "ter_length": length, "ter_rows": 1}

    def scores(self, counts: Counter[str]) -> dict[str, float | int]:
        scores = {"ter": counts["ter_edits"] / (counts["ter_length"] / UNIT or 1)}
        return scores | {"ter_rows": counts["ter_rows"]} if self.most_rows else scores


def _fewest_edits(tokens: Ngram, references: Sequence[Ngram]) -> int:
    # No shift mends a word that only one side has, which rules out many references without the slow search.
    words = Counter(tokens)
    floors = sorted(
        (max(len(tokens), len(other)) - (words & Counter(other)).total(), other) for other in set(references)
    )
    fewest = len(tokens) + len(references[0])
    for floor, other in floors:
        if floor >= fewest:
            break
        fewest = min(fewest, count_edits(tokens, other))
    return fewest
