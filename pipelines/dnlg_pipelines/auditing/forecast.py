"""What `check` finds, and how it reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from dnlg.checking.advice import Suggestion
from dnlg.checking.contradictions import Contradiction
from dnlg.checking.unknowns import UnknownField, UnknownValues
from dnlg.output.notebooks import preformatted
from dnlg.records import is_made
from dnlg.utils.escaping import escaped

_SHOWN = 10  # entries of each list


@dataclass(frozen=True)
class Reason:
    """Why rows will be rejected, and the first that is known to be."""

    code: str
    rows: float
    id: str
    source: str
    row: int
    message: str


@dataclass(frozen=True)
class Forecast:
    """The fields are the keys of `dnlg check --json`."""

    rows: int
    tried: int  # the rows that a text was written for
    exact: bool
    margin: float  # the most that a share is likely to be off, at 95%
    counts: dict[str, int]  # by status, and `rejected`
    shares: dict[str, float]
    rejections: list[Reason]
    unsaid: dict[str, int]  # by field
    unknown_fields: list[UnknownField] = field(default_factory=list)
    unknown_values: list[UnknownValues] = field(default_factory=list)
    pairs: int = 0  # that were searched for contradictions
    unsearched: int = 0  # the corpus's examples that were not
    contradictions: list[Contradiction] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [*_statuses(self), *_fields(self), *_contradictions(self), *_suggestions(self)]

    def __str__(self) -> str:
        return "\n".join(map(escaped, self.lines()))

    def _repr_html_(self) -> str:
        return preformatted(str(self))


def _statuses(found: Forecast) -> Iterator[str]:
    if found.exact:
        yield f"Forecast for all {_rows(found.rows)}:"
    else:
        yield (
            f"Forecast for {_rows(found.rows)}, from a sample of {found.tried:,}. "
            f"Shares may be off by {100 * found.margin:.1f} points; raise the limit for more."
        )
    for name, count in found.counts.items():
        yield f"  {name:<9} {found.shares[name]:>7.1%} {count:>12,}"
    for each in found.rejections:
        yield f"    {each.code} ({each.rows:,}), as at {each.source} row {each.row} (from 0): {each.message}"


def _fields(found: Forecast) -> Iterator[str]:
    fields = [
        [f"{each.field} ({_rows(each.rows)}){f'; the nearest is {each.nearest!r}' if each.nearest else ''}"]
        for each in found.unknown_fields
    ]
    yield from _section("Fields that training never had. Rename them, or write examples:", fields)
    problems = {"new": "no wording of their own", "unit": "not in the corpus's unit"}
    values = [
        [f"{each.field} ({_rows(each.rows)}), {problems[each.reason]}: {_few(map(repr, each.values))}"]
        for each in found.unknown_values
        if each.reason in problems
    ]
    yield from _section("Values that training never had:", values)
    values = [
        [
            f"{each.field} ({_rows(each.rows)}), {each.reason.partition(': ')[2]}: "
            f"{_few(map(repr, each.values), 2 * _SHOWN)}"
        ]
        for each in found.unknown_values
        if each.reason not in problems
    ]
    yield from _section("Add these to the `lexicon` of a wording file, for better or surer wording:", values)
    if found.unsaid:
        unsaid = (f"{name} ({count / found.rows:.0%})" for name, count in found.unsaid.items())
        yield from ("", "Left unsaid, with the share of rows:", f"  {_few(unsaid, 2 * _SHOWN)}")


def _contradictions(found: Forecast) -> Iterator[str]:
    if found.pairs and not found.contradictions:
        yield from ("", f"No contradiction was found in {found.pairs:,} examples.")
    entries = [
        [
            f"{each.source} row {each.row} (from 0)"
            f"{'' if is_made(each.id, each.source, each.row) else f', id {each.id}'}: "
            f"{each.field} is {each.value!r}, but the text says {each.said!r}"
            + (f", as others do for {each.means!r}" if each.means else ""),
            each.text,
        ]
        for each in found.contradictions
    ]
    title = f"Likely contradictions in {found.pairs:,} examples. Mend the text or the data, and train again:"
    yield from _section(title, entries)
    if found.unsearched:
        yield f"To search {found.unsearched:,} more of the corpus's examples, check the training data itself."


def _suggestions(found: Forecast) -> Iterator[str]:
    entries = [
        [
            f"For {'' if found.exact else 'about '}{_rows(each.rows)} now {each.status}, "
            f"show how to say {_few(each.teaches)}",
            f"{each.examples[0].id}: {each.examples[0].record}",
            *([f"and then {_few(e.id for e in each.examples[1:])}"] if each.examples[1:] else []),
        ]
        for each in found.suggestions
    ]
    yield from _section("Texts for these records, added to the training data, would help most:", entries)


def _section(title: str, entries: list[list[str]]) -> Iterator[str]:
    if entries:
        yield from ("", title)
    for first, *others in entries[:_SHOWN]:
        yield from (f"  {first}", *(f"    {line}" for line in others))
    if len(entries) > _SHOWN:
        yield f"  And {len(entries) - _SHOWN:,} more, which --json and the result in Python list."


def _few(names: Iterable[str], most: int = 5) -> str:
    first = list(islice(names, most + 1))
    return ", ".join(first[:most]) + (", ..." if len(first) > most else "")


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
