"""One transaction on a database, and the little in which the three kinds differ.

A user's column may have any name, so in a query that has their table every column of ours is qualified.
"""

import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from dnlg.errors import DnlgError, UsageError
from dnlg.utils.installing import install_command
from dnlg_pipelines.databases.addresses import DUCKDB, POSTGRESQL, SQLITE, Address
from dnlg_pipelines.databases.names import Column, Table, literal, quoted

_BATCH_ROWS, _BATCH_BYTES = 8_192, 1 << 22
_LOCK_SECONDS = 30
_PASSING = re.compile(
    r"(?i)is locked|set lock|lock timeout|deadlock|serialize|connection refused|timeout expired"
    r"|translate host|server closed|terminating|starting up|shutting down|too many clients"
    r"|disk is full|no space left"
)


class Connection(ABC):
    handle: Any  # on which SQL is executed
    errors: tuple[type[Exception], ...] = ()
    temporary = "temp"  # the schema of temporary tables

    def __init__(self, address: Address) -> None:
        self.address = address

    @abstractmethod
    def begin(self, writes: bool) -> None: ...

    @abstractmethod
    def tables(self) -> list[Table]:
        """With views. Those of the default schema come first."""

    @abstractmethod
    def columns(self, source: str) -> list[Column]:
        """Of a table's name, or of a query in brackets."""

    @abstractmethod
    def stream(self, query: str, schema: pa.Schema, numbers: set[str]) -> Iterator[pa.RecordBatch]:
        """`numbers` starts as the columns that are declared so, and ends as those that are."""

    @abstractmethod
    def load(self, table: str, rows: pa.RecordBatch) -> None:
        """Add to a temporary table."""

    def run(self, sql: str) -> None:
        self.handle.execute(sql)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        self.handle.execute(query)
        return self.handle.fetchall()

    def close(self) -> None:
        self.handle.close()

    def text_of(self, column: Column) -> str:
        """SQL for a value of the table `t` as a CSV file would have it. Ids are compared in this form."""
        return f"CAST(t.{quoted(column.name)} AS TEXT)"

    def selected(self, column: Column) -> str:
        return f"CAST(t.{quoted(column.name)} AS TEXT[])" if column.is_list else self.text_of(column)

    def parsed(self, text: str, column: Column) -> str:
        return f"CAST({text} AS {column.type})"

    def order(self, table: Table, joined: bool) -> str:
        """What keeps an unchanged table's rows in one order, if they would not be."""
        return ""

    def index(self, table: str) -> None:
        """Prepare a temporary table to be joined by `id`."""
        self.run(f"ANALYZE {table}")

    def may_create(self, table: Table) -> bool:
        return True


class _SQLite(Connection):
    errors = (sqlite3.Error,)

    def begin(self, writes: bool) -> None:
        uri = f"{Path(self.address.target).as_uri()}?mode={'rwc' if writes else 'ro'}"
        connection = sqlite3.connect(uri, _LOCK_SECONDS, isolation_level=None, uri=True)
        connection.text_factory = _decoded
        connection.create_function("dnlg_text", 1, _as_text, deterministic=True)
        self.handle = connection.cursor()
        self.run("BEGIN IMMEDIATE" if writes else "BEGIN")

    def close(self) -> None:
        with closing(self.handle.connection):
            self.handle.close()

    def tables(self) -> list[Table]:
        found = self.rows("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name")
        return [Table("main", name) for (name,) in found if not name.startswith("sqlite_")]

    def columns(self, source: str) -> list[Column]:
        self.run(f"CREATE TEMP VIEW dnlg_columns AS SELECT * FROM {source} AS t")
        kinds = self.rows("SELECT lower(type) FROM pragma_table_info('dnlg_columns', 'temp')")
        self.run("DROP VIEW temp.dnlg_columns")
        self.rows(f"SELECT * FROM {source} AS t LIMIT 0")  # a view renames a column `true` or `false`
        found = zip(self.handle.description, kinds, strict=True)
        # Any column may hold numbers. One without a type, which a view calls a blob, may hold texts.
        return [Column(name, kind, _is_textual(kind), is_number=True) for (name, *_), (kind,) in found]

    def text_of(self, column: Column) -> str:
        return f"dnlg_text(t.{quoted(column.name)})"

    def selected(self, column: Column) -> str:
        return f"t.{quoted(column.name)}"

    def parsed(self, text: str, column: Column) -> str:
        return text

    def stream(self, query: str, schema: pa.Schema, numbers: set[str]) -> Iterator[pa.RecordBatch]:
        self.run(query)
        while rows := self.handle.fetchmany(_BATCH_ROWS):
            columns = dict(zip(schema.names, zip(*rows, strict=True), strict=True))
            numbers -= {name for name in numbers if any(type(v) in (str, bytes) and v for v in columns[name])}
            yield pa.record_batch([list(map(_as_text, cells)) for cells in columns.values()], schema)

    def load(self, table: str, rows: pa.RecordBatch) -> None:
        values = zip(*rows.to_pydict().values(), strict=True)
        self.handle.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * rows.num_columns)})", values)

    def index(self, table: str) -> None:
        self.run(f"CREATE INDEX {table}_id ON {table} (id)")


def _is_textual(declared: str) -> bool:
    return bool(re.search("char|clob|text|string|blob|any|^$", declared))


def _decoded(content: bytes) -> str:
    """SQLite stores any bytes as text. A NUL in place of the bad ones has only their row rejected."""
    try:
        return content.decode()
    except UnicodeError:
        return content.decode(errors="replace").replace("\ufffd", "\0")


def _as_text(value: object) -> str | None:
    if isinstance(value, bytes):
        return f"\\x{value.hex()}" if "\0" in (text := _decoded(value)) else text
    return None if value is None else str(value)


class _DuckDB(Connection):
    def begin(self, writes: bool) -> None:
        import duckdb

        self.errors = (duckdb.Error, pa.ArrowException)
        settings: dict[str, Any] = {"autoinstall_known_extensions": False}
        self.handle = duckdb.connect(self.address.target, read_only=not writes, config=settings)
        self.run("SET enable_progress_bar = false; SET python_enable_replacements = false; BEGIN")

    def tables(self) -> list[Table]:
        found = self.rows(
            "SELECT table_schema, table_name, table_schema = 'main' FROM information_schema.tables "
            "WHERE table_catalog = current_database() ORDER BY 3 DESC, 1, 2"
        )
        return [Table(*row) for row in found]

    def columns(self, source: str) -> list[Column]:
        return [
            Column(
                name,
                kind,
                kind == "VARCHAR",
                kind.startswith(("DECIMAL", "FLOAT", "DOUBLE")),
                kind[-1] == "]",
            )
            for name, kind, *_ in self.rows(f"DESCRIBE SELECT * FROM {source} AS t")
        ]

    def order(self, table: Table, joined: bool) -> str:
        if not joined:
            return ""
        return "ALL" if any(c.name.lower() == "rowid" for c in self.columns(table.sql)) else "t.rowid"

    def stream(self, query: str, schema: pa.Schema, numbers: set[str]) -> Iterator[pa.RecordBatch]:
        yield from self.handle.sql(query).to_arrow_reader(_BATCH_ROWS)

    def load(self, table: str, rows: pa.RecordBatch) -> None:
        self.handle.from_arrow(pa.table(rows)).insert_into(table)

    def index(self, table: str) -> None:
        """It joins by hashing, and knows a table's size."""


class _PostgreSQL(Connection):
    temporary = "pg_temp"

    def begin(self, writes: bool) -> None:
        try:
            from adbc_driver_postgresql import StatementOptions, dbapi
        except ImportError:
            raise UsageError(f"To use PostgreSQL, run `{install_command('postgresql')}`.") from None
        self.errors = (dbapi.Error, OSError, pa.ArrowException)  # the last two, midway through the rows
        connection = dbapi.connect(f"{self.address.target}&client_encoding=UTF8", autocommit=True)
        self.handle = connection.cursor(
            adbc_stmt_kwargs={StatementOptions.BATCH_SIZE_HINT_BYTES.value: str(_BATCH_BYTES)}
        )
        # A row that somebody changes meanwhile then fails the transaction, and is not overwritten.
        self.run(f"BEGIN ISOLATION LEVEL REPEATABLE READ{'' if writes else ' READ ONLY'}")
        for setting in (
            "datestyle = ISO",
            "standard_conforming_strings = on",
            "client_min_messages = error",
            f"lock_timeout = '{_LOCK_SECONDS}s'",
            # With these, the rows of an unchanged table would come in another order each time.
            "synchronize_seqscans = off",
            "max_parallel_workers_per_gather = 0",
        ):
            self.run(f"SET LOCAL {setting}")

    def close(self) -> None:
        with closing(self.handle.connection):
            self.handle.close()

    def tables(self) -> list[Table]:
        found = self.rows(
            "SELECT nspname::text, relname::text, pg_table_is_visible(c.oid) FROM pg_class c "
            "JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f') "
            "AND nspname !~ '^(pg_|information_schema$)' AND has_schema_privilege(n.oid, 'USAGE') "
            "AND has_any_column_privilege(c.oid, 'SELECT') ORDER BY 3 DESC, 1, 2"
        )
        return [Table(*row) for row in found]

    def columns(self, source: str) -> list[Column]:
        none = f"(SELECT * FROM {source} AS t LIMIT 0) AS t"
        names = [each.name for each in self.handle.adbc_execute_schema(f"SELECT * FROM {none}")]
        kinds = ", ".join(f"pg_typeof(t.{quoted(name)})::oid" for name in names)
        found = self.rows(
            "SELECT format_type(k.kind, NULL), y.typcategory::text FROM (SELECT) AS one "
            f"LEFT JOIN {none} ON true, unnest(ARRAY[{kinds}]) WITH ORDINALITY AS k (kind, place) "
            "JOIN pg_type AS y ON y.oid = k.kind ORDER BY k.place"
        )
        limits = self._limits(source)
        return [
            Column(name, kind, group == "S", group == "N" and kind != "money", group == "A", limits.get(name))
            for name, (kind, group) in zip(names, found, strict=True)
        ]

    def _limits(self, source: str) -> dict[str, int]:
        query = (
            "SELECT attname::text, atttypmod - 4 FROM pg_attribute WHERE atttypmod > 4 AND atttypid IN "
            f"('varchar'::regtype, 'bpchar'::regtype) AND attrelid = {literal(source)}::regclass"
        )
        return {} if source.startswith("(") else dict(self.rows(query))

    def parsed(self, text: str, column: Column) -> str:
        return text if column.is_text else super().parsed(text, column)  # a cast would cut it short

    def order(self, table: Table, joined: bool) -> str:
        """An update moves a row."""
        key: Sequence[tuple[str]] = self.rows(
            "SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid "
            f"AND attnum = ANY(indkey) WHERE indisprimary AND indrelid = {literal(table.sql)}::regclass "
            "ORDER BY array_position(indkey::int2[], attnum)"
        )
        return ", ".join(f"t.{quoted(name)}" for (name,) in key)

    def stream(self, query: str, schema: pa.Schema, numbers: set[str]) -> Iterator[pa.RecordBatch]:
        self.run(query)
        yield from self.handle.fetch_record_batch()

    def load(self, table: str, rows: pa.RecordBatch) -> None:
        self.handle.adbc_ingest(table, rows, mode="append", temporary=True)

    def may_create(self, table: Table) -> bool:
        schema = literal(table.schema) if table.schema else "current_schema()"
        return bool(self.rows(f"SELECT has_schema_privilege({schema}, 'CREATE')")[0][0])


_KINDS: dict[str, type[Connection]] = {SQLITE: _SQLite, DUCKDB: _DuckDB, POSTGRESQL: _PostgreSQL}


@contextmanager
def transaction(address: Address, writes: bool = False) -> Iterator[Connection]:
    """It is committed only if the block ends well. One that only reads cannot write, or make a file."""
    is_new = address.kind != POSTGRESQL and not Path(address.target).exists()
    if is_new and not writes:
        raise UsageError(f"{address.name} does not exist. Relative paths start at {Path.cwd()}.")
    database, problem, committed = _KINDS[address.kind](address), "", False
    name = address.name  # until the password is taken, what follows a `#` may be the rest of it
    try:
        database.begin(writes)
        name = str(address)
        yield database
        if writes:
            database.run("COMMIT")
        committed = True
    except Exception as error:
        if not isinstance(error, database.errors):
            raise
        problem = _problem(error)
    finally:
        with suppress(Exception):  # which rolls back, as does a connection that was lost
            database.close()
        if is_new and not committed:
            Path(address.target).unlink(missing_ok=True)
    if problem:  # raised out here, so that it does not carry the driver's error, with the URL, along
        failed = f"Cannot {'write to' if writes else 'read'} {name}: {problem}."
        if _PASSING.search(problem):
            raise DnlgError(f"{failed} Run the command again once the database is up and free.")
        raise UsageError(f"{failed} {_advice(problem, writes)}")


def _problem(error: Exception) -> str:
    """The first line. Those after it quote the SQL, or a row."""
    line = str(error).strip().partition("\n")[0]
    return " ".join(re.sub(r".*(\[libpq\]|ERROR:)", "", line).split()).rstrip(".")


def _advice(problem: str, writes: bool) -> str:
    if "authentication failed" in problem:
        return (
            "The server refused the user or the password. Check both. A password in the URL comes before "
            "PGPASSWORD, and that before ~/.pgpass."
        )
    if "no password supplied" in problem:
        return "Give the password in PGPASSWORD, in ~/.pgpass or in the URL."
    if writes:
        return "Nothing was changed. Check the names, the table's constraints and your rights."
    return "Check the names, any query, which must be one SELECT, and your rights."
