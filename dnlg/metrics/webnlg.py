"""The `webnlg2017` protocol: the challenge's BLEU and TER, and the entities that a text leaves unsaid."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.metrics.bleu import bleu_score, count_bleu, pool
from dnlg.metrics.entities import entities_of, unsaid_entities
from dnlg.metrics.items import Case, Item, answered, entries_of, references_of
from dnlg.metrics.protocol import Protocol, count_row, percent, row_scores
from dnlg.metrics.ter import Ter
from dnlg.metrics.tokens import tokenise, tokenise_references

REFERENCES = 3
# The categories of the challenge's training set.
SEEN = frozenset(
    {"Airport", "Astronaut", "Building", "City", "ComicsCharacter"}
    | {"Food", "Monument", "SportsTeam", "University", "WrittenWork"}
)


@dataclass(frozen=True)
class WebNlg2017(Protocol):
    name = "webnlg2017"
    metrics = (Ter("webnlg"),)
    meteor_style = "webnlg"
    subsets = ("seen", "unseen")

    @property
    def signature(self) -> str:
        bleu = "case:lc|tok:webnlg|bleu:multi-bleu"
        return f"webnlg2017|texts:one-per-entry|refs:first-{REFERENCES}|{bleu}|err:entities-1"

    def cases(self, items: Sequence[Item]) -> Iterator[Case]:
        for entry in entries_of(items):
            category = dict(entry[0].kept).get("category")
            subset = "" if not category else "seen" if category in SEEN else "unseen"
            yield Case(references_of(entry)[:REFERENCES], (answered(entry),), subset)

    def count_case(self, case: Case) -> Iterator[Counter[str]]:
        (row,) = case.rows
        counts = count_row(int(bool(row.best)), len(case.references))
        if references := tokenise_references(case.references, "webnlg"):
            # The challenge pads with empty lines, which can be the closest in length to a very short text.
            padded = references + [()] * (REFERENCES - len(references))
            counts.update(count_bleu(tokenise(row.best, "webnlg"), pool(padded, shorter_wins=True)))
        counts["facts"] = len(entities_of(row.record))
        counts["missing"] = len(unsaid_entities(row.record, row.best))
        counts["reference_facts"] = counts["facts"] * len(case.references)
        counts["reference_errors"] = sum(len(unsaid_entities(row.record, text)) for text in case.references)
        yield counts

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        total, parts = Counter(counts), dict(self.split(counts))
        return {
            **{f"bleu{suffix}": bleu_score(part) for suffix, part in parts.items()},
            **{f"err{suffix}": percent(part["missing"], part["facts"]) for suffix, part in parts.items()},
            "err_references": percent(total["reference_errors"], total["reference_facts"]),
            "facts": total["facts"],
            "missing": total["missing"],
            **{f"rows{suffix}": part["rows"] for suffix, part in parts.items()},
            **row_scores(total),
        }
