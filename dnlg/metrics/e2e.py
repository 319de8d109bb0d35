"""The `e2e` protocol: the E2E challenge's metrics and a slot error rate, one text for each distinct MR."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from dnlg.metrics.bleu import count_bleu, pool, sacrebleu_score
from dnlg.metrics.cider import Cider
from dnlg.metrics.e2e_facts import KINDS, check_facts
from dnlg.metrics.items import Case, Item, answered, references_of
from dnlg.metrics.nist import Nist
from dnlg.metrics.protocol import Protocol, count_row, percent, row_scores
from dnlg.metrics.rouge import RougeL
from dnlg.metrics.tokens import tokenise, tokenise_references


@dataclass(frozen=True)
class E2E(Protocol):
    name = "e2e"
    one_per_key = True
    metrics = (Nist("13a-lc"), RougeL("ptb"), Cider("ptb"))
    meteor_style = "ptb"

    @property
    def signature(self) -> str:
        bleu = f"case:lc|tok:13a|smooth:exp|sacrebleu:{version('sacrebleu')}"
        return f"e2e|texts:one-per-mr|refs:mr|{bleu}|err:dnlg-1"

    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        if items:
            yield Case(references_of(items), (answered(items),))

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        (row,) = case.rows
        references = pool(tokenise_references(case.references, "13a-lc"), shorter_wins=True)
        counts = count_row(int(bool(row.best)), len(case.references))
        counts.update(count_bleu(tokenise(row.best, "13a-lc"), references))
        counts.update(error.kind for error in check_facts(row.record, row.best))
        counts["exact_errors"] = len(check_facts(row.record, row.best, exact=True))
        counts["facts"] = len(row.record.facts)
        yield counts

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        total = Counter(counts)
        errors = {kind: total[kind] for kind in KINDS}
        return {
            "bleu": sacrebleu_score(total),
            "err": percent(sum(errors.values()), total["facts"]),
            "err_exact": percent(total["exact_errors"], total["facts"]),
            "facts": total["facts"],
            **errors,
            **row_scores(total),
        }
