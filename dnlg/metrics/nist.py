"""NIST (Doddington, 2002): a matched n-gram is worth log2(references' uses of its start / of all of it)."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from dnlg.metrics.bleu import pool
from dnlg.metrics.metric import UNIT, Frequencies, Metric, fixed
from dnlg.metrics.tokens import Ngram, ngrams, tokenise, tokenise_references

_STEEPNESS = math.log(0.5) / math.log(2 / 3) ** 2  # two thirds of the references' length halves the score


@dataclass(frozen=True)
class Nist(Metric):
    script: Literal["mteval", "nltk"] = "mteval"  # NLTK's is matched only for one reference a row

    name = "nist"
    weighted = True

    @property
    def longest(self) -> int:
        return 5 if self.script == "mteval" else 4

    @property
    def signature(self) -> str:
        return f"{super().signature},mteval" if self.script == "mteval" else f"nist:{self.longest}"

    def tally(self, references: Sequence[str]) -> Counter[Ngram]:
        occurrences: Counter[Ngram] = Counter()
        for tokens in tokenise_references(references, self.style):
            occurrences.update(ngrams(tokens, self.longest))
            occurrences[()] += len(tokens)  # a single word is weighed against all words
        return occurrences

    def count(
        self, texts: Sequence[str], references: Sequence[str], frequencies: Frequencies
    ) -> Iterator[Mapping[str, int]]:
        wanted = tokenise_references(references, self.style)
        ceilings = pool(wanted, shorter_wins=True, longest=self.longest).ceilings
        for text in texts:
            tokens = tokenise(text, self.style)
            matches = {ngram: n for ngram, n in ngrams(tokens, self.longest).items() if ngram in ceilings}
            known = [(), *matches]  # the first words of a match are a match too
            logs = {ngram: math.log2(n or 1) for ngram, n in zip(known, frequencies(known), strict=True)}
            # mteval takes the word "0" for no word at all.
            contexts = logs | {("0",): logs[()]} if self.script == "mteval" else logs
            information = [0.0] * self.longest
            for ngram, times in matches.items():
                worth = contexts[ngram[:-1]] - logs[ngram]
                information[len(ngram) - 1] += min(times, ceilings[ngram]) * worth
            yield {
                "nist_rows": 1,
                "nist_references": len(wanted),
                "nist_reference_words": sum(map(len, wanted)),
                **{f"nist_ngrams_{n + 1}": max(len(tokens) - n, 0) for n in range(self.longest)},
                **{f"nist_information_{n + 1}": fixed(bits) for n, bits in enumerate(information)},
            }

    def scores(self, counts: Counter[str]) -> dict[str, float | int]:
        if not counts["nist_ngrams_1"] or not counts["nist_reference_words"]:
            return {"nist": 0.0}
        information = sum(
            counts[f"nist_information_{n}"] / UNIT / max(counts[f"nist_ngrams_{n}"], 1)
            for n in range(1, self.longest + 1)
        )
        expected = counts["nist_reference_words"] * counts["nist_rows"] / counts["nist_references"]
        shortness = math.log(min(counts["nist_ngrams_1"] / expected, 1.0))
        return {"nist": information * math.exp(_STEEPNESS * shortness**2)}
