"""The `plain` protocol: sacrebleu's default BLEU of each row's best text, and the other general metrics."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from dnlg.metrics.bleu import count_bleu, pool, sacrebleu_score
from dnlg.metrics.cider import Cider
from dnlg.metrics.items import Case, Item, answered, entries_of, references_of
from dnlg.metrics.nist import Nist
from dnlg.metrics.protocol import Protocol, count_row, row_scores
from dnlg.metrics.rouge import RougeL
from dnlg.metrics.ter import Ter
from dnlg.metrics.tokens import tokenise, tokenise_references


@dataclass(frozen=True)
class Plain(Protocol):
    name = "plain"
    tree_view = "text"
    metrics = (Nist("13a-lc"), RougeL("ptb"), Cider("ptb"), Ter("words", most_rows=1000))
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
