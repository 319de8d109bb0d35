"""The picked rows as a file that `train` reads the same records from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path, PurePath

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.formats import format_record
from dnlg.formats.cells.numbers import decimal_places
from dnlg.formats.records.columns import fold
from dnlg.formats.records.examples import WRITTEN_BY, as_cell
from dnlg.records import Fact, Record, Row
from dnlg.storage import Place
from dnlg_pipelines.exporting import files
from dnlg_pipelines.exporting.earlier import is_untouched
from dnlg_pipelines.exporting.xlsx import write_workbook

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")

Cells = dict[str, list[str]]  # each column's values


@dataclass(frozen=True)
class Target:
    file: Place
    model: Place | None = None
    force: bool = False

    @property
    def suffix(self) -> str:
        return PurePath(self.file.name).suffix.lower()

    def check(self, inputs: Iterable[Place] = ()) -> None:
        if self.suffix not in _SUFFIXES:
            raise UsageError(f"{self.file} names no format. End its name with one of {', '.join(_SUFFIXES)}.")
        files.check_target(self.file, *filter(None, [self.model]))
        target = self.file.resolve()
        if any(path.resolve() == target for path in inputs):
            raise UsageError(f"{self.file} is an input. Choose another name.")
        if self.force or not target.is_file() or not storage.size_of(target):
            return
        if not is_untouched(target) or (self.model and files.is_corpus(target, self.model)):
            raise UsageError(
                f"{self.file} may hold texts that you wrote or trained on. "
                "Choose another name, or replace it with --force."
            )


def facts_of(rows: Sequence[Row], order: Sequence[str]) -> list[Cells]:
    """The same columns for every row, with those of `order` first and so spelled."""
    if len({_whole_column(row.record) for row in rows if row.record.facts}) > 1:
        raise UsageError("The inputs mix tables, MRs or triples, and one file holds one kind. Name only one.")
    whole = next((_whole_column(row.record) for row in rows if row.record.facts), "mr")
    tables = [_cells(row.record, whole) for row in rows]
    used = {fold(name): name for name in chain(*tables)}
    names = {fold(name): name for name in order if fold(name) in used}
    names |= {key: name for key, name in used.items() if key not in names}
    folded = ({fold(name): values for name, values in cells.items()} for cells in tables)
    return [{name: cells.get(key, []) for key, name in names.items()} for cells in folded]


def _whole_column(record: Record) -> str:
    """The one column that holds such a record, if its fields have none of their own."""
    if any(fact.subject for fact in record.facts):
        return "triples"
    if any(fact.kind for fact in record.facts):
        return "records"
    return "" if record.selective else "mr"


def _cells(record: Record, whole: str) -> Cells:
    if whole == "mr":
        return {whole: [format_record(record)]}
    act = {"act": [record.act]} if record.act else {}
    if not whole:
        return act | _by_field(record.facts)
    items: list[object] = [[fact.subject, fact.field, fact.value] for fact in record.facts]
    if whole == "records":
        typed = groupby(record.facts, lambda fact: (fact.group, fact.kind))
        items = [{"type": kind} | _plain(_by_field(facts)) for (_, kind), facts in typed]
    return act | {whole: [json.dumps(items, ensure_ascii=False)]}


def _by_field(facts: Iterable[Fact]) -> Cells:
    cells: Cells = defaultdict(list)
    for fact in facts:
        if fact.field:
            cells[fact.field].append(fact.value)
    return cells


def _plain(cells: Mapping[str, list[str]]) -> dict[str, object]:
    return {name: values if len(values) > 1 else "".join(values) for name, values in cells.items()}


def save(rows: Sequence[Cells], target: Target) -> None:
    """The reserved column is added where the reader needs it, to know lists and guarded cells."""
    is_delimited = target.suffix in (".csv", ".tsv")
    cells = [[name] for name in rows[0]] + [values for row in rows for values in row.values()]
    has_lists = target.suffix != ".jsonl" and any(len(values) > 1 for values in cells)
    if has_lists or (is_delimited and any(map(_needs_guard, chain(*cells)))):
        rows = [row | {WRITTEN_BY: row.get(WRITTEN_BY, [])} for row in rows]
    if WRITTEN_BY in rows[0]:
        rows = [{name: _marked(values, target) for name, values in row.items()} for row in rows]

    def write(path: Path) -> None:
        grid = [list(rows[0]), *(["".join(values) for values in row.values()] for row in rows)]
        if is_delimited:
            files.write_delimited(grid, path, "," if target.suffix == ".csv" else "\t", _needs_guard)
        elif target.suffix == ".xlsx":
            write_workbook(([cell or None for cell in line] for line in grid), path, str(target.file))
        else:
            files.write_jsonl(map(_plain, rows), path)

    files.publish(target.file, write, lambda _: target.check())


def _marked(values: list[str], target: Target) -> list[str]:
    """As a file with the reserved column holds them. JSON has lists of its own."""
    return values if target.suffix == ".jsonl" and len(values) > 1 else [as_cell(values)]


def _needs_guard(cell: str) -> bool:
    return files.is_formula(cell) and decimal_places(cell) is None
