"""A table or a query as a stream of rows, whose values are what a CSV file of it would hold."""

import json
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc

from dnlg.errors import UsageError
from dnlg.formats.records.columns import check_distinct, fold, listed, suggestion
from dnlg_pipelines.databases.addresses import Address
from dnlg_pipelines.databases.connections import Connection, transaction
from dnlg_pipelines.databases.names import (
    LEDGER,
    Column,
    Table,
    column_named,
    find_table,
    ledger_of,
    literal,
    quoted,
)

ORIGIN = b"dnlg.origin"  # in the schema of rows that lack some values: where those are

_END_OF_QUERY = re.compile(r";(?:\s|;|--[^\n']*)*$")
_TWO_READINGS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"  # in a file, 1.234 may be over a thousand


@contextmanager
def read_rows(
    address: Address, hidden: Collection[str] = (), only_people: bool = False
) -> Iterator[pa.RecordBatchReader]:
    """The `hidden` columns, by their folded names, come empty: their values never leave the database.

    With `only_people`, so do the texts that dnlg wrote to a table, which it must not learn from.
    """
    with tempfile.TemporaryFile() as spool:
        with transaction(address) as database:
            query, columns = _select(database, hidden, only_people)
            schema = pa.schema({c.name: pa.list_(pa.string()) if c.is_list else pa.string() for c in columns})
            numbers = {c.name for c in columns if c.is_number and not c.is_list}
            doubtful: set[str] = set()
            with pa.ipc.new_stream(
                spool, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
            ) as writer:
                for batch in database.stream(query, schema, numbers):
                    writer.write_batch(batch.cast(schema))
                    doubtful |= {name for name in numbers - doubtful if _has_two_readings(batch[name])}
        # A database leaves no doubt about its decimal point, so such a column is passed on as numbers.
        typed = doubtful & numbers
        schema = pa.schema(each.with_type(pa.float64()) if each.name in typed else each for each in schema)
        if emptied := sorted({*map(fold, schema.names)}.intersection(hidden)):
            origin = {"database": address.absolute, "table": address.table, "query": address.query}
            schema = schema.with_metadata({ORIGIN: json.dumps({**origin, "hidden": emptied})})
        spool.seek(0)
        batches = (_with_types(batch, schema) for batch in pa.ipc.open_stream(spool))
        yield pa.RecordBatchReader.from_batches(schema, batches)


def _has_two_readings(numbers: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(numbers, _TWO_READINGS)).as_py())


def _with_types(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    columns = [
        pc.if_else(pc.equal(cells, ""), None, cells) if pa.types.is_floating(kind) else cells
        for cells, kind in zip(batch.columns, schema.types, strict=True)
    ]
    return pa.record_batch(columns, schema.names).cast(schema)


def _select(database: Connection, hidden: Collection[str], only_people: bool) -> tuple[str, list[Column]]:
    address = database.address
    table = None if address.query else _table(database)
    source = table.sql if table else f"(\n{_END_OF_QUERY.sub('', address.query or '')}\n)"
    columns = database.columns(source)
    check_distinct(str(address), (column.name for column in columns))
    columns = [Column(c.name, "TEXT", True) if fold(c.name) in hidden else c for c in columns]
    written = _written(database, table, columns) if table and only_people else {}

    def value(column: Column) -> str:
        if fold(column.name) in hidden:
            return "CAST(NULL AS TEXT)"
        if column.name in written:
            return f"CASE WHEN {written[column.name]} THEN NULL ELSE {database.selected(column)} END"
        return database.selected(column)

    values = ", ".join(f"{value(column)} AS {quoted(column.name)}" for column in columns)
    order = table and database.order(table, joined=bool(written))
    return f"SELECT {values} FROM {source} AS t{f' ORDER BY {order}' if order else ''}", columns


def _table(database: Connection) -> Table:
    address, tables = database.address, database.tables()
    own = [table for table in tables if table.name != LEDGER]
    if found := find_table(tables, address.table) if address.table else len(own) == 1 and own[0]:
        return found
    names = list(map(str, own))
    if not own:
        raise UsageError(f"{address.name} has no table that you may read. Check its name, and your rights.")
    if address.table:
        raise UsageError(
            f"{address.name} has no table {address.table!r} that you may read."
            f"{suggestion(address.table, names)} Choose from {listed(names)}."
        )
    raise UsageError(f"{address.name} has several tables: {listed(names)}. Give --table NAME or --query SQL.")


def _written(database: Connection, table: Table, columns: list[Column]) -> dict[str, str]:
    """For each column that dnlg has written to, SQL for whether a row still has that text."""
    if not (ledger := ledger_of(table, database.tables())):
        return {}
    texts, tests = f"{ledger.sql} AS w WHERE w.table_name = {literal(table.name)}", {}
    for name, id_name in database.rows(f"SELECT DISTINCT column_name, id_column FROM {texts}"):
        if (column := column_named(columns, name)) and (id := column_named(columns, id_name)):
            tests[column.name] = (
                f"EXISTS (SELECT 1 FROM {texts} AND w.column_name = {literal(name)} "
                f"AND w.id = {database.text_of(id)} AND w.text = {database.text_of(column)})"
            )
    return tests
