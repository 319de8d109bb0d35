"""The part of `generate_table` that both generators share: a row of the result for each row of the table."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from dnlg.choices import TableOptions, as_names, check_known, naming_arguments
from dnlg.errors import RowError, UsageError
from dnlg.formats.cells.spellings import AS_WRITTEN
from dnlg.formats.records.rows import index_cells, kept_cell
from dnlg.formats.tabular.parquet import batch_entries
from dnlg.models.frames import with_index_of
from dnlg.output.text_columns import Failures
from dnlg.utils.garbage import collecting_seldom

if TYPE_CHECKING:
    from dnlg.models.model import Model, Table

SOURCE = "table"
_REASONS = "code", "message"


class SetAside(NamedTuple):
    row: int
    id: str
    code: str
    message: str


@dataclass(frozen=True)
class Written:
    table: pa.Table  # the input
    schema: pa.Schema  # of the texts
    batches: Iterator[tuple[pa.Table, list[SetAside]]]


def set_aside(failures: Failures) -> list[SetAside]:
    return [SetAside(row.row, row.id, error.code, error.message) for row, error in failures]


@collecting_seldom()
@naming_arguments(TableOptions.__annotations__)
def generate_table(
    model: "Model", given: "Table", top: int, max_rejected: float, options: TableOptions
) -> pa.Table:
    check_known(options, [*TableOptions.__annotations__, "max_rejected"])
    if not isinstance(max_rejected, Real) or not 0 <= max_rejected <= 1:
        raise UsageError(f"`max_rejected` is {max_rejected!r}. Give a share from 0 to 1.")
    for name, styles in ("dates", ("dmy", "mdy")), ("decimal", ("point", "comma")):
        if options.get(name) not in (None, *styles, AS_WRITTEN):
            raise UsageError(f"`{name}` is {options.get(name)!r}. Give {', '.join(styles)} or {AS_WRITTEN}.")
    keep = as_names(options.get("keep"))
    if taken := max_rejected and next((name for name in keep if name in _REASONS), None):
        raise UsageError(f"keep={taken!r}: the result has a column of that name. Rename it in the table.")
    written = model._write_batches(given, top, options)
    tables, rejected = [], list[SetAside]()
    for texts, bad in written.batches:
        tables.append(texts)
        rejected += sorted(bad)
        if rejected and len(rejected) / written.table.num_rows > max_rejected:
            raise _too_many(rejected, max_rejected)
    texts = pa.concat_tables(tables) if tables else written.schema.empty_table()
    if max_rejected:
        texts = _with_rejected(texts, rejected, written.table, keep)
    return with_index_of(given, texts)


def _too_many(rejected: Sequence[SetAside], most: float) -> RowError:
    first = rejected[0]
    advice = (
        f"At least {len(rejected):,} rows are rejected, more than max_rejected={most:g} allows."
        if most
        else "With max_rejected=1, such rows are set aside."
    )
    return RowError(first.code, f"Row {first.row} of the table: {first.message} {advice}")


def _with_rejected(
    texts: pa.Table, rejected: Sequence[SetAside], table: pa.Table, keep: Sequence[str]
) -> pa.Table:
    for name in _REASONS:
        texts = texts.append_column(name, pa.nulls(texts.num_rows, pa.string()))
    if not rejected:
        return texts
    rows = [each._asdict() | {"source": SOURCE} for each in rejected]
    aside = pa.Table.from_pylist(rows, texts.schema)
    for name, cells in kept_columns(table.take([each.row for each in rejected]), keep).items():
        aside = aside.set_column(aside.column_names.index(name), name, cells)
    both = pa.concat_tables([texts, aside])
    return both.take(np.argsort(both["row"].to_numpy(), kind="stable"))


def kept_columns(table: pa.Table, keep: Sequence[str]) -> dict[str, pa.Array]:
    """For rows that no reader of records copies from. A cell that cannot be read is null."""
    kept: dict[str, list[str | None]] = {name: [] for name in keep}
    for entry in (entry for batch in table.to_batches() if keep for entry in batch_entries(batch)):
        for name, cells in kept.items():
            cells.append(None)
            with suppress(RowError):
                if not isinstance(entry.cells, RowError):
                    cells[-1] = kept_cell(index_cells(entry.cells), name)
    return {name: pa.array(cells, pa.string()) for name, cells in kept.items()}
