"""The `sr` and `sr-lemma` protocols: BLEU, NIST and exact match, as the Surface Realisation tasks count."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dnlg.metrics.bleu import bleu_score, count_nltk_bleu
from dnlg.metrics.items import Case, Item, own_cases
from dnlg.metrics.nist import Nist
from dnlg.metrics.protocol import Protocol, View, count_row, percent, row_scores
from dnlg.metrics.tokens import tokenise, tokenise_references


@dataclass(frozen=True)
class Sr(Protocol):
    """Texts are words joined by spaces, and each has only its own row's reference."""

    name = "sr"
    scores_records = False
    tree_view: ClassVar[View] = "forms"
    metrics = (Nist("spaces-lc", script="nltk"),)

    @property
    def signature(self) -> str:
        punctuation = "no" if self.tree_view == "lemmas" else "yes"
        words = f"words:{self.tree_view}|punct:{punctuation}|case:lc"
        return f"{self.name}|texts:best|refs:sentence|{words}|bleu:nltk|smooth:method2"

    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        return own_cases(items)

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        (row,) = case.rows
        tokens = tokenise(row.best, "spaces-lc")
        counts = count_row(int(bool(tokens)), len(case.references))
        for reference in tokenise_references(case.references, "spaces-lc"):
            counts.update(count_nltk_bleu(tokens, reference), exact=int(tokens == reference))
        yield counts

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        total = Counter(counts)
        return {
            "bleu": bleu_score(total, add_one=True),
            "exact": percent(total["exact"], total["rows"] - total["rows_without_reference"]),
            **row_scores(total),
        }


@dataclass(frozen=True)
class SrLemma(Sr):
    name = "sr-lemma"
    tree_view = "lemmas"
