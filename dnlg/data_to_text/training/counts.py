"""Sums what `counting` finds in each text. Held-out texts are also counted apart, for the trial model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from dnlg.data_to_text.counting import CLAUSE_CUTS, FRAGMENTS, Teacher, events
from dnlg.data_to_text.grammar.fragment import decode_fragment
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.layout.counting import LINES
from dnlg.data_to_text.search.planner.bank import clause_of
from dnlg.data_to_text.sources import CITED, Use
from dnlg.data_to_text.store import Counts
from dnlg.utils.hashing import is_sampled

HELD_OUT_SHARE, HELD_OUT_ROWS = 0.15, 4_000  # more would add little to the shapes that are tried
TUNED_FROM = 1_000  # a smaller corpus has too little to hold out, and keeps the ranker's default weights

_CITED_TABLES = frozenset({FRAGMENTS, CLAUSE_CUTS, LINES})

Event = tuple[str, str]  # a table and a key
Tally = tuple[int, int, tuple[str, ...]]  # how often in all, in held-out texts, and a few texts that show it
Counted = tuple[Event, Tally]


def held_out_share(rows: int) -> float:
    return min(HELD_OUT_SHARE, HELD_OUT_ROWS / rows) if rows >= TUNED_FROM else 0.0


def is_held_out(text: Parsed, share: float) -> bool:
    """All the texts of a record go together. One with no facts has so many that it stays."""
    return bool(text.labels) and is_sampled(share, "held out", text.act, text.labels)


def count(texts: list[Parsed], teacher: Teacher, share: float) -> Iterator[Counted]:
    """The examples that are cited have the smallest hashes, so that the order of the rows does not matter."""
    totals, held_out = Counter[Event](), Counter[Event]()
    examples: dict[Event, tuple[str, ...]] = {}
    for text in sorted(texts, key=lambda text: text.example):
        found = list(events(text, teacher))
        totals.update(found)
        if is_held_out(text, share):
            held_out.update(found)
        for event in found:
            if event[0] in _CITED_TABLES:
                cited = examples.get(event, ())
                if len(cited) < CITED and text.example not in cited:
                    examples[event] = (*cited, text.example)
    for event, total in totals.items():
        yield event, (total, held_out.get(event, 0), examples.get(event, ()))


def add(tallies: dict[Event, Tally], more: dict[Event, Tally]) -> dict[Event, Tally]:
    for event, tally in more.items():
        if known := tallies.get(event):
            cited = known[2] and tuple(sorted({*known[2], *tally[2]})[:CITED])
            tally = known[0] + tally[0], known[1] + tally[1], cited
        tallies[event] = tally
    return tallies


def by_table(counted: Iterable[Counted], with_held_out: bool) -> Counts:
    tables: dict[str, dict[str, int]] = defaultdict(dict)
    for (table, key), (total, held_out, _) in counted:
        if kept := total if with_held_out else total - held_out:
            tables[table][key] = kept
    return dict(tables)


def uses(counted: Iterable[Counted]) -> Iterator[Use]:
    for (table, key), (total, _, examples) in counted:
        if table in _CITED_TABLES:
            fragment = clause_of(key) if table == CLAUSE_CUTS else decode_fragment(key)
            yield fragment.id, total, examples, fragment.wording
