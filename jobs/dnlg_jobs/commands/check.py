"""`dnlg check`: what a run would give, and what would improve it."""

import json as json_
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from dnlg.records import is_made
from dnlg_jobs.commands import flags
from dnlg_jobs.commands.showing import show

if TYPE_CHECKING:
    from dnlg_pipelines.auditing.checking import Forecast

_SHOWN = 10  # entries of each list


@flags.adding(flags.READING, flags.CHOOSING, flags.REVIEWED)
def check(
    context: typer.Context,
    input: flags.Input,
    model: flags.Model,
    limit: Annotated[
        int | None, Option(metavar="N", help="Forecast from a sample of at most N rows. [default: 500]")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print everything as one JSON object.")] = False,
    **_: Any,
) -> None:
    """Forecast a run, and find faults in the data."""
    from dnlg_jobs import batch, inputs
    from dnlg_jobs.config import from_flags
    from dnlg_pipelines.auditing import checking

    config = from_flags(context.params)
    found = checking.check(
        config.input,
        batch.needed(config.model, "model"),
        inputs.read_options(config),
        config.choices,
        config.limit,
    )
    if json:
        print(json_.dumps(asdict(found)))
    else:
        show(*_statuses(found), *_fields(found), *_contradictions(found), *_suggestions(found))


def _statuses(found: "Forecast") -> Iterator[str]:
    if found.exact:
        yield f"Forecast for all {_rows(found.rows)}:"
    else:
        yield (
            f"Forecast for {_rows(found.rows)}, from a sample of {found.tried:,}. "
            f"Shares may be off by {100 * found.margin:.1f} points; raise --limit for more."
        )
    for name, count in found.counts.items():
        yield f"  {name:<9} {found.shares[name]:>7.1%} {count:>12,}"
    for each in found.rejections:
        yield f"    {each.code} ({each.rows:,}), as at {each.source} row {each.row} (from 0): {each.message}"


def _fields(found: "Forecast") -> Iterator[str]:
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
    is_learned = not (found.counts.get("composed") or found.counts.get("fallback"))
    values = [
        [
            f"{each.field} ({_rows(each.rows)}), {each.reason.partition(': ')[2]}: "
            f"{_few(map(repr, each.values), 2 * _SHOWN)}"
        ]
        for each in found.unknown_values
        # Where all wording is learned, no sentence is waiting for a gender.
        if each.reason not in problems and not (is_learned and each.reason.endswith(": gender"))
    ]
    yield from _section("Add these to the `lexicon` of a wording file, for better or surer wording:", values)
    if found.unsaid:
        unsaid = (f"{name} ({count / found.rows:.0%})" for name, count in found.unsaid.items())
        yield from ("", "Left unsaid, with the share of rows:", f"  {_few(unsaid, 2 * _SHOWN)}")


def _contradictions(found: "Forecast") -> Iterator[str]:
    if found.pairs and not found.contradictions:
        yield from ("", f"No contradiction was found in {found.pairs:,} examples.")
    entries = [
        [
            f"{each.source} row {each.row} (from 0)"
            f"{'' if is_made(each.id, each.source, each.row) else f', id {each.id}'}: "
            f"{each.field} is {each.value!r}, but the text says {each.said!r}"
            + f", as others do for {each.means!r}"
            * bool(each.means),
            each.text,
        ]
        for each in found.contradictions
    ]
    title = f"Likely contradictions in {found.pairs:,} examples. Mend the text or the data, and train again:"
    yield from _section(title, entries)


def _suggestions(found: "Forecast") -> Iterator[str]:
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
        yield f"  And {len(entries) - _SHOWN:,} more, which --json lists."


def _few(names: Iterable[str], most: int = 5) -> str:
    first = list(islice(names, most + 1))
    return ", ".join(first[:most]) + (", ..." if len(first) > most else "")


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
