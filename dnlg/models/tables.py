"""The part of `generate_table` that both generators share: a row of the result for each row of the table."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from dnlg.choices import TableOptions, as_names, check_known, naming_arguments
from dnlg.errors import RowError, UsageError
from dnlg.formats.cells.spellings import AS_WRITTEN
from dnlg.formats.pieces import Piece
from dnlg.formats.reading import SAMPLE_ROWS
from dnlg.formats.records.batches import batch_of, table_batches
from dnlg.formats.records.columnar import Records
from dnlg.formats.records.columns import is_plain_table
from dnlg.formats.records.rows import id_column, index_cells, kept_cell
from dnlg.formats.records.variants import as_products, with_variants
from dnlg.formats.tabular.parquet import table_entries
from dnlg.models.frames import SOURCE, with_index_of
from dnlg.output.text_columns import Failures
from dnlg.records import Row
from dnlg.utils.garbage import collecting_seldom

if TYPE_CHECKING:
    from dnlg.models.model import Model, Table

VARIANT = "variant"  # the code of a row that needs no text, which is no fault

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
    tables, without_text, rejected = [], list[SetAside](), list[SetAside]()
    for texts, rows in written.batches:
        tables.append(texts)
        without_text += rows
        rejected += sorted(row for row in rows if row.code != VARIANT)
        if rejected and len(rejected) / written.table.num_rows > max_rejected:
            raise _too_many(rejected, max_rejected)
    texts = pa.concat_tables(tables) if tables else written.schema.empty_table()
    for name in _REASONS if max_rejected else ():
        texts = texts.append_column(name, pa.nulls(texts.num_rows, pa.string()))
    return with_index_of(
        given, _with_rows(texts, without_text, written.table, keep) if without_text else texts
    )


def read_records(table: pa.Table, piece: Piece) -> Iterator[tuple[Records | list[Row], list[SetAside]]]:
    """Batch by batch, the rows that need a text and those that get none."""
    batches, variants = table_batches(table, piece), list[SetAside]()
    if is_plain_table(piece) and (shop := with_variants(piece, table_entries(table[:SAMPLE_ROWS]))).variants:
        entries = list(as_products(partial(table_entries, table), shop))
        batches = iter([batch_of(entries, shop)])
        rows = [row for row, entry in enumerate(entries) if entry.is_variant]
        ids = kept_columns(table.take(pa.array(rows, pa.int64())), [id_column(shop)])[id_column(shop)]
        variants = [
            SetAside(
                row, id or f"{SOURCE}:{row}", VARIANT, "The row holds only a product's variant or image."
            )
            for row, id in zip(rows, ids.to_pylist(), strict=True)
        ]
    for batch in batches:
        yield batch.accepted, variants + [SetAside(r.row, r.id, r.code, r.message) for r in batch.rejected]


def _too_many(rejected: Sequence[SetAside], most: float) -> RowError:
    first = rejected[0]
    advice = (
        f"At least {len(rejected):,} rows are rejected, more than max_rejected={most:g} allows."
        if most
        else "With max_rejected=1, such rows are set aside."
    )
    return RowError(first.code, f"Row {first.row} of the table: {first.message} {advice}")


def _with_rows(texts: pa.Table, others: Sequence[SetAside], table: pa.Table, keep: Sequence[str]) -> pa.Table:
    rows = [each._asdict() | {"source": SOURCE} for each in others]
    aside = pa.Table.from_pylist(rows, texts.schema)
    for name, cells in kept_columns(table.take([each.row for each in others]), keep).items():
        aside = aside.set_column(aside.column_names.index(name), name, cells)
    both = pa.concat_tables([texts, aside])
    return both.take(np.argsort(both["row"].to_numpy(), kind="stable"))


def kept_columns(table: pa.Table, keep: Sequence[str]) -> dict[str, pa.Array]:
    """For rows that no reader of records copies from. A cell that cannot be read is null."""
    kept: dict[str, list[str | None]] = {name: [] for name in keep}
    for entry in table_entries(table) if keep else ():
        for name, cells in kept.items():
            cells.append(None)
            with suppress(RowError):
                if not isinstance(entry.cells, RowError):
                    cells[-1] = kept_cell(index_cells(entry.cells), name)
    return {name: pa.array(cells, pa.string()) for name, cells in kept.items()}
