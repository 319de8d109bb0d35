"""Chooses the records whose texts, if someone wrote them, would teach the model most of what it lacks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from dnlg.checking.census import Census, common_pairs
from dnlg.checking.covering import Gaps, cover
from dnlg.choices import Choices
from dnlg.data_to_text.candidates import BEAM
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.kinds import kind_of
from dnlg.data_to_text.mr.fields import is_graph
from dnlg.data_to_text.mr.labels import TOPIC, Label
from dnlg.data_to_text.tokens import labels_in
from dnlg.formats import format_record
from dnlg.records import BETWEEN_ACTS, Record, Row
from dnlg.texts import Status, Text

SUGGESTIONS = 5  # few enough to act on at once
EXAMPLES = 3  # records for each, since a word in fewer texts is not reused

_SEARCHED = 10 * EXAMPLES  # the rows among which to find that many distinct records
_NEEDY: tuple[Status, ...] = ("fallback", "composed")


@dataclass(frozen=True)
class Example:
    id: str
    source: str
    row: int
    record: str


@dataclass(frozen=True)
class Suggestion:
    status: Status  # of the rows that it would help
    rows: int
    teaches: Gaps
    examples: tuple[Example, ...]  # the best record, and others like it


def suggest(
    written: Sequence[tuple[Row, Text]], corpus: Iterable[Row], generator: Generator, scale: float
) -> list[Suggestion]:
    """A greedy cover of what causes `fallback`, and then `composed`. A row stands for `scale` rows."""
    finder = _GapFinder(generator, corpus)
    suggestions: list[Suggestion] = []
    for status in _NEEDY:
        needy = [(row, finder.gaps(row.record, text)) for row, text in written if text.status == status]
        for _, taught in islice(cover([gaps for _, gaps in needy]), SUGGESTIONS - len(suggestions)):
            helped = [(row, gaps) for row, gaps in needy if not set(taught).isdisjoint(gaps)]
            helped.sort(key=lambda each: -len(set(taught).intersection(each[1])))
            examples = {format_record(row.record): row for row, _ in reversed(helped[:_SEARCHED])}
            chosen = [row for row, _ in helped if examples.get(format_record(row.record)) is row][:EXAMPLES]
            shown = tuple(Example(row.id, row.source, row.row, format_record(row.record)) for row in chosen)
            suggestions.append(Suggestion(status, round(len(helped) * scale), taught, shown))
    return suggestions


def teaching_rows(
    pool: Sequence[Row],
    size: int,
    census: Census,
    corpus: Callable[[], Iterable[Row]] = tuple,
    written: tuple[Generator, Sequence[Text | None]] | None = None,
) -> list[Row]:
    """The best first. `written` is the model of `corpus`, with its text for each row that it can write."""
    singles = [census.gaps(row.record) for row in pool]
    pairs = common_pairs(singles)

    def paired(gaps: Gaps) -> Gaps:
        own = set(gaps)
        return tuple(name for pair, name in pairs.items() if own.issuperset(pair))

    shown, wanted = Counter[str](), {gap for gaps in singles for gap in gaps}
    for gaps in (census.gaps(row.record) for row in corpus()):
        shown.update([*wanted.intersection(gaps), *paired(gaps)])
    # In order of need. What the model cannot write is a gap however often the corpus has it.
    tiers = [(singles, shown), (list(map(paired, singles)), shown)]
    if written:
        finder = _GapFinder(written[0], corpus())
        fallback, composed = (
            [
                finder.gaps(row.record, text) if text and text.status == status else ()
                for row, text in zip(pool, written[1], strict=True)
            ]
            for status in _NEEDY
        )
        tiers = [(fallback, Counter()), tiers[0], (composed, Counter()), tiers[1]]
    values = [census.values(row.record) for row in pool]

    def places() -> Iterator[int]:
        taken: list[int] = []
        times = EXAMPLES
        while len(taken) < len(pool):  # it ends, since every row has a gap
            for gaps, before in tiers:
                for place, _ in cover(gaps, times, before, values, taken):
                    taken.append(place)
                    yield place
            times *= 2

    return [pool[place] for place in islice(places(), size)]


class _GapFinder:
    def __init__(self, generator: Generator, corpus: Iterable[Row]) -> None:
        self._ontology, self._writer = generator.ontology, generator.writer
        shapes = {_names(self._ontology.labels(row.record)) for row in corpus if self._is_known(row.record)}
        self._together = {pair for names in shapes for pair in combinations(names, 2)}

    def _is_known(self, record: Record) -> bool:
        return kind_of(record, self._ontology.row_types) == "fields" and not self._writer.model.paper

    def gaps(self, record: Record, text: Text) -> Gaps:
        if not self._is_known(record):
            return ()
        said = tuple(label for label in self._ontology.labels(record) if label.field not in text.omitted)
        shape = self._writer.selector.content(said, Choices(), record.act, selective=False).shape
        if BETWEEN_ACTS not in shape.act and shape.act not in self._writer.model.checker.reader.cues.stock:
            return (f"{shape.act}()",)
        if text.status == "fallback":
            candidate = self._writer.leading(shape, BEAM, 1)[0]
            plain = set(labels_in(candidate.tokens[position] for position in candidate.plain))
            # A value in the wrong unit is mended in the data, and not by an example.
            facts = (u for u in said if u.name in plain and u.field not in (self._ontology.subject, TOPIC))
            gaps = _names(label for label in facts if not label.odd)
        elif is_graph(record):
            return ()
        else:
            names = _names(said)
            pairs = (pair for pair in combinations(names, 2) if pair not in self._together)
            gaps = tuple(map(" + ".join, pairs)) or (" + ".join(names),)
        return tuple(f"{shape.act}({gap})" if shape.act else gap for gap in gaps)


def _names(labels: Iterable[Label]) -> Gaps:
    """As a user would write them."""
    own = (f"{u.field}={u.key}" if u.worded or (u.framed and not u.borrowed) else u.field for u in labels)
    return tuple(sorted(set(own)))
