"""The training stages that count fragments, plans and n-grams. Held-out texts are counted apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dnlg.data_to_text.counting import CLAUSE_CUTS, FRAGMENTS, Teacher, events, lm_order, lm_tokens
from dnlg.data_to_text.grammar.fragment import decode_fragment
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.layout.counting import LINES
from dnlg.data_to_text.search.planner.bank import clause_of
from dnlg.data_to_text.sources import Use
from dnlg.lm import ngrams, write_arpa
from dnlg.utils.hashing import digest, is_sampled
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset
from dnlg_pipelines.dataflow.tallies import shard_of, tally
from dnlg_pipelines.training.citations import Seen, cited_tally

HELD_OUT_SHARE, HELD_OUT_ROWS = 0.15, 4_000
TUNED_FROM = 1_000  # a smaller corpus has too little to hold out, and keeps the ranker's default weights

_CITED = (FRAGMENTS, CLAUSE_CUTS, LINES)

Count = tuple[bool, tuple[str, ...], int]  # held out or not, what was counted, and how often
State = tuple[Teacher, float]


@dataclass(frozen=True)
class Totals:
    events: Dataset
    ngrams: Dataset
    order: int

    @property
    def fingerprint(self) -> str:
        return digest(self.events.fingerprint, self.ngrams.fingerprint)

    @cached_property
    def _events(self) -> list[tuple[tuple[bool, tuple[str, str]], int, tuple[str, ...]]]:
        return list(self.events.read())

    @cached_property
    def _ngrams(self) -> list[Count]:
        return list(self.ngrams.read())

    def tables(self, with_held_out: bool) -> dict[str, dict[str, int]]:
        tables: dict[str, dict[str, int]] = defaultdict(dict)
        counts = ((held_out, event, total) for (held_out, event), total, _ in self._events)
        for (table, key), total in _summed(counts, with_held_out).items():
            tables[table][key] = total
        return dict(tables)

    def uses(self) -> Iterator[Use]:
        for (_, (table, key)), total, examples in self._events:
            if table in _CITED:
                fragment = clause_of(key) if table == CLAUSE_CUTS else decode_fragment(key)
                yield fragment.id, total, examples, fragment.wording

    def write_language_model(self, path: Path, with_held_out: bool) -> None:
        write_arpa(_summed(self._ngrams, with_held_out), self.order, path)


def held_out_share(rows: int) -> float:
    return min(HELD_OUT_SHARE, HELD_OUT_ROWS / rows) if rows >= TUNED_FROM else 0.0


def is_held_out(text: Parsed, share: float) -> bool:
    """All the texts of a record go together. One with no facts has so many that it stays."""
    return bool(text.labels) and is_sampled(share, "held out", text.act, text.labels)


def count(engine: Engine, parsed: Dataset, teacher: Teacher, share: float) -> Totals:
    state = Broadcast.of((teacher, share))
    return Totals(
        engine.run(
            cited_tally("count fragments", _events, tuple[bool, tuple[str, str]], state, heavy=True), parsed
        ),
        engine.run(tally("count n-grams", _ngrams, _rows, Count, state), parsed),
        lm_order(teacher.ontology),
    )


def _events(texts: list[Parsed], state: State) -> Iterator[tuple[str, Seen]]:
    teacher, share = state
    for text in texts:
        held_out = is_held_out(text, share)
        for event in events(text, teacher):
            yield shard_of(event), ((held_out, event), text.example if event[0] in _CITED else "")


def _ngrams(texts: list[Parsed], state: State) -> Iterator[tuple[str, tuple[bool, tuple[str, ...]]]]:
    ontology, share = state[0].ontology, state[1]
    order = lm_order(ontology)
    for text in texts:
        held_out = is_held_out(text, share)
        yield from [(shard_of(gram), (held_out, gram)) for gram in ngrams(lm_tokens(text, ontology), order)]


def _rows(shard: str, counts: Counter[tuple[bool, tuple[str, ...]]], state: State) -> list[Count]:
    return [(held_out, counted, total) for (held_out, counted), total in sorted(counts.items())]


def _summed(counts: Iterable[Count], with_held_out: bool) -> dict[tuple[str, ...], int]:
    totals: dict[tuple[str, ...], int] = {}
    for held_out, counted, total in counts:
        if with_held_out or not held_out:
            totals[counted] = totals.get(counted, 0) + total
    return totals
