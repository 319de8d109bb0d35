"""A table or a query as a stream of rows, whose values are what a CSV file of it would hold."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc

from dnlg.errors import UsageError
from dnlg.formats.records.columns import TEXT_COLUMNS, check_distinct, fold, listed, suggestion
from dnlg.formats.records.hiding import Hider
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
from dnlg_pipelines.inputs.ignoring import Uses

ORIGIN = b"dnlg.origin"  # in the schema of rows that lack some values: where those are

_END_OF_QUERY = re.compile(r";(?:\s|;|--[^\n']*)*$")
_TWO_READINGS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"  # in a file, 1.234 may be over a thousand


@contextmanager
def read_rows(address: Address, uses: Uses, only_people: bool = False) -> Iterator[pa.RecordBatchReader]:
    """The hidden columns come empty, and those that dnlg fills are left out unless they have a use.

    With `only_people`, the cells that dnlg wrote to a table come empty too, as it must not learn from them.
    """
    with tempfile.TemporaryFile() as spool:
        with transaction(address) as database:
            query, columns, hider = _select(database, uses, only_people)
            schema = pa.schema({c.name: pa.list_(pa.string()) if c.is_list else pa.string() for c in columns})
            numbers = {c.name for c in columns if c.is_number and not c.is_list}
            doubtful: set[str] = set()
            with pa.ipc.new_stream(
                spool, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
            ) as writer:
                for batch in database.stream(query, schema, numbers):
                    writer.write_table(hider.hide(pa.table(batch.cast(schema))))
                    doubtful |= {name for name in numbers - doubtful if _has_two_readings(batch[name])}
        # A database leaves no doubt about its decimal point, so such a column is passed on as numbers.
        typed = doubtful & numbers
        schema = pa.schema(each.with_type(pa.float64()) if each.name in typed else each for each in schema)
        if emptied := sorted(hider.changed):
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


def _select(database: Connection, uses: Uses, only_people: bool) -> tuple[str, list[Column], Hider]:
    address = database.address
    table = None if address.query else _table(database)
    source = table.sql if table else f"(\n{_END_OF_QUERY.sub('', address.query or '')}\n)"
    columns = database.columns(source)
    check_distinct(str(address), (column.name for column in columns))
    own = _own_columns(database, table, source, _without_use(columns, uses))
    columns = [column for column in columns if column not in own]
    hider = Hider([column.name for column in columns], uses.hidden)
    columns = [Column(c.name, "TEXT", True) if fold(c.name) in hider.changed else c for c in columns]
    written = _written(database, table, columns) if table and only_people else {}

    def value(column: Column) -> str:
        if fold(column.name) in hider.changed - hider.read:  # its values need not leave the database
            return "CAST(NULL AS TEXT)"
        if column.name in written:
            return f"CASE WHEN {written[column.name]} THEN NULL ELSE {database.selected(column)} END"
        return database.selected(column)

    values = ", ".join(f"{value(column)} AS {quoted(column.name)}" for column in columns)
    order = table and database.order(table, joined=bool(written))
    return f"SELECT {values} FROM {source} AS t{f' ORDER BY {order}' if order else ''}", columns, hider


def _without_use(columns: list[Column], uses: Uses) -> list[Column]:
    """Those that would be facts, or rivals of the text column. A column that was added comes after that."""
    names, named = [fold(column.name) for column in columns], uses.used | uses.ignored
    if uses.seeks_text and uses.text not in names:
        named |= {next((name for name in names if name in TEXT_COLUMNS and name not in named), "")}
    return [column for column in columns if fold(column.name) not in named]


def _own_columns(database: Connection, table: Table | None, source: str, among: list[Column]) -> list[Column]:
    """Those that dnlg writes texts to: in this table, in one that the query names, or behind a view."""
    found = []
    for ledger in (each for each in database.tables() if each.name == LEDGER):
        for of, name in database.rows(f"SELECT DISTINCT table_name, column_name FROM {ledger.sql}"):
            if not (column := column_named(among, name)):
                continue
            is_named = (
                (table.schema, table.name) == (ledger.schema, of)
                if table
                else re.search(rf"(?i)(?<!\w){re.escape(of)}(?!\w)", source)
            )
            if is_named or database.rows(
                f"SELECT 1 FROM {source} AS t WHERE {database.text_of(column)} IN "
                f"(SELECT w.text FROM {ledger.sql} AS w WHERE w.column_name = {literal(name)}) LIMIT 1"
            ):
                found.append(column)
    return found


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
