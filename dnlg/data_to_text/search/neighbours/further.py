"""Records past the number that like tables have, of a type that texts always say. Each is written apart."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from dnlg.data_to_text.mr.cells import Cell, as_first, is_first, split_slot
from dnlg.data_to_text.search.neighbours.content_selection import ContentSelection
from dnlg.data_to_text.search.neighbours.editing import Line
from dnlg.data_to_text.search.neighbours.judging import Judge
from dnlg.data_to_text.search.neighbours.revising import Reviser
from dnlg.data_to_text.support.kinds import Support
from dnlg.data_to_text.tokens import is_slot, label_of

ALWAYS = 0.95  # a share of texts, which allows for the quotes that alignment misses


@dataclass(frozen=True)
class Further:
    kind: str
    sentences: tuple[tuple[Line, frozenset[str]], ...]  # each with the labels that it says
    lacking: tuple[str, ...]  # the labels that must be said, and that no sentence does
    supports: Mapping[str, Support]  # of the words that it warrants


def further_records(selection: ContentSelection) -> list[list[str]]:
    """The labels of each. None where texts are single sentences, which leave no room for more."""
    if not selection.templates.constraints.is_prose:
        return []
    records: dict[tuple[int, str], list[str]] = {}
    for label, cell in selection.table.items():
        if not is_first(label):
            records.setdefault((cell.group, cell.kind), []).append(label)
    return [
        labels
        for labels in records.values()
        if any(selection.habits[label].said >= ALWAYS and selection.table[label].value for label in labels)
        and all(text.table.keys().isdisjoint(labels) for text, _ in selection.neighbours)
    ]


def write_further(
    labels: list[str], table: Mapping[str, Cell], forced: Collection[str], rest: ContentSelection, beam: int
) -> Further:
    """Write a text as if this were the only record of its type, and keep the sentences about it."""
    kind, real = table[labels[0]].kind, {as_first(label): label for label in labels}
    alone = {label: cell for label, cell in rest.table.items() if cell.kind != kind}
    alone |= {first: table[label] for first, label in real.items()}
    wanted = [first for first, label in real.items() if label in forced]
    judge = Judge(
        ContentSelection(alone, rest.model, rest.templates, len(rest.neighbours), wanted, rest.bans)
    )
    lines = tuple(
        line
        for line in next(iter(Reviser(judge, beam).candidates()), ())
        if (reading := judge.read(line.tokens)).slots <= real.keys() and not reading.says.isdisjoint(real)
    )
    lacking = tuple(
        real[first] for first in judge.missing(lines) if first in judge.selection.due & real.keys()
    )
    sentences = tuple(
        (
            replace(line, tokens=tuple(_relabelled(token, real) for token in line.tokens)),
            frozenset(real[first] for first in judge.read(line.tokens).says & real.keys()),
        )
        for line in lines
    )
    return Further(kind, sentences, lacking, judge.selection.supports)


def _relabelled(token: str, real: Mapping[str, str]) -> str:
    if not is_slot(token):
        return token
    label = split_slot(label_of(token))[0]
    return token.replace(label, real[label])
