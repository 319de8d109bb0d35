"""The protocols for any corpus: sacrebleu's BLEU of the best texts, with their case or without."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import ClassVar

from dnlg.metrics.bleu import count_bleu, pool, sacrebleu_score
from dnlg.metrics.cider import Cider
from dnlg.metrics.items import Case, Item, answered, entries_of, references_of
from dnlg.metrics.metric import Metric
from dnlg.metrics.nist import Nist
from dnlg.metrics.protocol import Protocol, View, count_row, row_scores
from dnlg.metrics.rouge import RougeL
from dnlg.metrics.ter import Ter
from dnlg.metrics.tokens import tokenise, tokenise_references


@dataclass(frozen=True)
class Plain(Protocol):
    name = "plain"
    tree_view: ClassVar[View | None] = "text"
    metrics: ClassVar[tuple[Metric, ...]] = (
        Nist("13a-lc"),
        RougeL("ptb"),
        Cider("ptb"),
        Ter("words", most_rows=1000),
    )
    meteor_style = "ptb"

    @property
    def signature(self) -> str:
        return f"plain|texts:best|refs:record|case:mixed|tok:13a|smooth:exp|sacrebleu:{version('sacrebleu')}"

    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        if items:
            yield Case(tuple(sorted(set(references_of(items)))), tuple(map(answered, entries_of(items))))

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        references = pool(tokenise_references(case.references, "13a"), shorter_wins=True)
        for row in case.rows:
            counts = count_row(int(bool(row.best)), len(case.references))
            counts.update(count_bleu(tokenise(row.best, "13a"), references))
            yield counts

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        total = Counter(counts)
        return {"bleu": sacrebleu_score(total), **row_scores(total)}


@dataclass(frozen=True)
class PlainLowerCase(Plain):
    """As newer corpora are scored: a record counts once, however many references it has."""

    name = "plain-lc"
    one_per_key = True
    tree_view = None
    metrics = ()

    @property
    def signature(self) -> str:
        bleu = f"case:lc|tok:13a|smooth:exp|sacrebleu:{version('sacrebleu')}"
        return f"plain-lc|texts:one-per-record|refs:record|{bleu}"

    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        return (replace(case, rows=(answered(items),)) for case in super().cases(items))

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        rows = tuple(replace(row, hypotheses=(row.best.lower(),)) for row in case.rows)
        return super().count_case(Case(tuple(text.lower() for text in case.references), rows))
