"""The `rnnlg` protocol: the RNNLG toolkit's BLEU and slot error rate, over every text of every row."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.metrics.bleu import ORDERS, References, count_bleu, pool
from dnlg.metrics.items import Case, Item
from dnlg.metrics.protocol import Protocol, count_row, percent, row_scores
from dnlg.metrics.rnnlg_acts import ASKED, Act, delexicalise, read_act, relexicalise, signature_pairs
from dnlg.metrics.rnnlg_polarity import flipped_slots
from dnlg.metrics.rnnlg_resources import Resources
from dnlg.records import Record

_UNCHECKED_ACTS = ("?select", "suggest")
_EPSILON = 1e-7  # the toolkit's smoothing
_BLANK = "blank_"  # prefix of the counts of rows with no text, which `scores` weights
_ROWS_OF = "rows_of_"  # rows by their number of texts: a maximum cannot be summed, but a histogram can


@dataclass(frozen=True)
class Rnnlg(Protocol):
    resources: Resources

    name = "rnnlg"

    @property
    def signature(self) -> str:
        digest = hashlib.sha256(repr(self.resources).encode()).hexdigest()[:8]
        return f"rnnlg|texts:all|refs:signature|case:mixed|tok:none|err:total|resources:{digest}"

    def act(self, record: Record) -> Act:
        return read_act(record, dict(self.resources.special))

    def key(self, record: Record) -> str:
        pairs = signature_pairs(self.act(record))
        return f"{record.act}({';'.join(f'{slot}={value}' for slot, value in pairs)})"

    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        acts = [self.act(item.record) for item in items]
        templates = dict.fromkeys(
            delexicalise(item.reference, act)
            for item, act in zip(items, acts, strict=True)
            if item.reference and item.reference.strip()
        )
        rows: dict[Act, list[Item]] = {}  # acts repeat heavily, and pooling references is the costly step
        for item, act in zip(items, acts, strict=True):
            rows.setdefault(act, []).append(item)
        for act, same in rows.items():
            yield Case(tuple(relexicalise(text, act) for text in templates), tuple(same))

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        act = self.act(case.rows[0].record)
        references = pool([text.split() for text in case.references], shorter_wins=False)
        return (self._count_row(act, row.hypotheses, references) for row in case.rows)

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        total = Counter(counts)
        # A row with no text weighs as much as the fullest row, or giving up would cost a fifth of failing.
        sizes = [int(name.removeprefix(_ROWS_OF)) for name in counts if name.startswith(_ROWS_OF)]
        weight = max([1, *sizes])
        for name, value in counts.items():
            if name.startswith(_BLANK):
                total[name.removeprefix(_BLANK)] += weight * value
        return {
            "bleu": _toolkit_bleu(total),
            "err": percent(total["missing"] + total["added"], total["facts"]),
            "a_err": percent(total["general_errors"], total["facts"]),
            **{name: total[name] for name in ("facts", "missing", "added", "flipped")},
            **row_scores(total),
            "distinct_texts_per_row": total["distinct_texts"] / max(total["rows"], 1),
        }

    def count_errors(self, act: Act, text: str) -> Counter[str]:
        """The toolkit's slot errors in one text. A wrong value shows only as a missing one."""
        counts: Counter[str] = Counter()
        if act.type in _UNCHECKED_ACTS:
            return counts
        tokens = Counter(delexicalise(text, act).split())
        pairs = [pair for pair in signature_pairs(act) if ".".join(pair) in self.resources.features]
        ordinary = Counter(slot for slot, value in pairs if value in ("_1", "_2", "_3"))
        special = Counter(slot for slot, value in pairs if value != ASKED and not value.startswith("_"))
        general = [(ordinary[slot], tokens[token]) for slot, token in self.resources.general]
        binary = [
            (special[slot], sum(tokens[word] for word in words)) for slot, words in self.resources.binary
        ]
        for expected, found in general + binary:
            counts["facts"] += expected
            counts["missing" if found < expected else "added"] += abs(expected - found)
        counts["general_errors"] = sum(abs(expected - found) for expected, found in general)
        return counts

    def _count_row(self, act: Act, texts: Sequence[str], references: References) -> Counter[str]:
        if not any(text.strip() for text in texts):
            texts = ()
        counts = count_row(len(texts), len(references.lengths))
        counts["distinct_texts"] = len(set(texts))
        counts[f"{_ROWS_OF}{len(texts)}"] = 1
        prefix = "" if texts else _BLANK
        for text in texts or ("",):
            found = count_bleu(text.split(), references) + self.count_errors(act, text)
            found["flipped"] = len(flipped_slots(act, text, dict(self.resources.binary)))
            counts.update({prefix + name: value for name, value in found.items()})
        return counts


def _toolkit_bleu(counts: Counter[str]) -> float:
    length = counts["length"]
    if not length:
        return 0.0
    precisions = [counts[f"matches_{n}"] / (counts[f"ngrams_{n}"] + _EPSILON) + _EPSILON for n in ORDERS]
    brevity = math.exp(min(0.0, 1 - counts["reference_length"] / length))
    return min(100 * brevity * math.prod(precisions) ** (1 / len(ORDERS)), 100.0)
