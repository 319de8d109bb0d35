"""Chooses the records whose texts, if someone wrote them, would teach the model most of what it lacks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from dnlg.choices import Choices
from dnlg.data_to_text.drafts import BEAM
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.kinds import kind_of
from dnlg.data_to_text.mr.fields import is_graph
from dnlg.data_to_text.mr.labels import TOPIC, Label
from dnlg.data_to_text.tokens import labels_in
from dnlg.formats import format_record
from dnlg.records import BETWEEN_ACTS, Record, Row
from dnlg.texts import Status, Text

SUGGESTIONS = 5
EXAMPLES = 3  # records for each, since a word in fewer texts is not reused

Gaps = tuple[str, ...]  # what the corpus does not show: `season=dry`, or `colour + size`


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
    for status in "fallback", "composed":
        needy = [(row, finder.gaps(row.record, text)) for row, text in written if text.status == status]
        while (needy := [(row, gaps) for row, gaps in needy if gaps]) and len(suggestions) < SUGGESTIONS:
            taught = _most_wanted(needy)
            helped = [(row, gaps) for row, gaps in needy if not set(taught).isdisjoint(gaps)]
            helped.sort(key=lambda each: -len(set(taught).intersection(each[1])))
            examples = {format_record(row.record): row for row, _ in reversed(helped[: 10 * EXAMPLES])}
            chosen = [row for row, _ in helped if examples.get(format_record(row.record)) is row][:EXAMPLES]
            shown = tuple(Example(row.id, row.source, row.row, format_record(row.record)) for row in chosen)
            suggestions.append(Suggestion(status, round(len(helped) * scale), taught, shown))
            needy = [(row, tuple(gap for gap in gaps if gap not in taught)) for row, gaps in needy]
    return suggestions


def _most_wanted(needy: Sequence[tuple[Row, Gaps]]) -> Gaps:
    """The gaps of the best record. Each row has one vote, shared among its gaps."""
    votes: dict[str, float] = defaultdict(float)
    for _, gaps in needy:
        for gap in gaps:
            votes[gap] += 1 / len(gaps)
    best = max((gaps for _, gaps in needy), key=lambda gaps: sum(votes[gap] for gap in gaps))
    return tuple(sorted(best, key=lambda gap: -votes[gap]))


class _GapFinder:
    def __init__(self, generator: Generator, corpus: Iterable[Row]) -> None:
        self._survey, self._writer = generator.survey, generator.writer
        shapes = {_names(self._survey.labels(row.record)) for row in corpus if self._is_known(row.record)}
        self._together = {pair for names in shapes for pair in combinations(names, 2)}

    def _is_known(self, record: Record) -> bool:
        return kind_of(record, self._survey.row_types) == "fields" and not self._writer.model.paper

    def gaps(self, record: Record, text: Text) -> Gaps:
        if not self._is_known(record):
            return ()
        said = tuple(label for label in self._survey.labels(record) if label.field not in text.omitted)
        shape = self._writer.selector.content(said, Choices(), record.act, selective=False).shape
        if BETWEEN_ACTS not in shape.act and shape.act not in self._writer.model.checker.reader.cues.stock:
            return (f"{shape.act}()",)
        if text.status == "fallback":
            draft = self._writer.leading(shape, BEAM, 1)[0]
            plain = set(labels_in(draft.tokens[position] for position in draft.plain))
            # A value in the wrong unit is mended in the data, and not by an example.
            facts = (u for u in said if u.name in plain and u.field not in (self._survey.subject, TOPIC))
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
