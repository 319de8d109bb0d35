"""The `e2e` protocol: the E2E challenge's BLEU and a slot error rate, one text for each distinct MR."""

import string
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from dnlg.metrics.bleu import count_bleu, pool, sacrebleu_score, tokenise_13a
from dnlg.metrics.e2e_facts import KINDS, check_facts
from dnlg.metrics.protocol import Item, Protocol, count_row, percent, references_of, row_scores

# mteval-v13a lower-cases A to Z only, so `CAFÉ` and `Café` differ.
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class E2E(Protocol):
    name = "e2e"
    one_per_key = True

    @property
    def signature(self) -> str:
        bleu = f"case:lc|tok:13a|smooth:exp|sacrebleu:{version('sacrebleu')}"
        return f"e2e|texts:one-per-mr|refs:mr|{bleu}|err:dnlg-1"

    def count(self, items: Sequence[Item]) -> dict[str, int]:
        if not items:
            return {}
        record = items[0].record
        best = next((item.hypotheses[0] for item in items if item.hypotheses), "")
        references = [_tokenise(text) for text in references_of(items)]
        counts = count_row(int(bool(best.strip())), len(references))
        counts.update(count_bleu(_tokenise(best), pool(references, shorter_wins=True)))
        counts.update(error.kind for error in check_facts(record, best))
        counts["exact_errors"] = len(check_facts(record, best, exact=True))
        counts["facts"] = len(record.facts)
        return dict(counts)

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


def _tokenise(text: str) -> list[str]:
    return tokenise_13a(text.translate(_LOWER))
