"""An output's texts, written to a table by id. All is one transaction, through temporary tables."""

import logging
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from dnlg.errors import DataError, UsageError
from dnlg.formats.records.columnar import have_texts
from dnlg.formats.records.columns import fold, listed
from dnlg_pipelines.databases.addresses import SQLITE, Address
from dnlg_pipelines.databases.connections import Connection, transaction
from dnlg_pipelines.databases.names import (
    LEDGER,
    Column,
    Table,
    column_named,
    find_table,
    ledger_of,
    literal,
    mistyped,
    parse_table,
    quoted,
)
from dnlg_pipelines.inputs.reading import commonest
from dnlg_pipelines.results.published import Published

_TEXTS, _PLAN = "dnlg_texts", "dnlg_plan"  # the output's ids and texts; and those with a row, with their fate
_BLANKS = "dnlg_blanks"
_UNCHANGED = "Nothing was changed."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    table: str
    column: str
    made: str  # "table" or "column", if that is new
    written: int
    same: int  # rows that had their text already
    theirs: int  # rows left with a text that dnlg did not write
    unmatched: int  # texts whose id no row has


@dataclass(frozen=True)
class _Target:
    table: Table
    id: Column
    text: Column
    others: list[Column]
    made: str


def write_back(
    output: Published,
    address: Address,
    column: str | None = None,
    id_column: str | None = None,
    force: bool = False,
) -> Written:
    """Without `force`, it replaces no text that dnlg did not write. The columns default to the input's."""
    check_target(address)
    inputs = output.manifest["inputs"]
    read_by = commonest([entry["id_column"] for entry in inputs])
    if not read_by and not output.is_of_trees():
        raise UsageError(
            f"{output.folder} was written for rows without ids, so its texts cannot be matched to a table's "
            "rows. Generate again with --id-column COL."
        )
    column = column or commonest([entry["text_column"] for entry in inputs])
    column = column or output.manifest["model"].get("text_column") or "text"
    with transaction(address, writes=True) as database:
        _stage(database, output)
        target = _prepare(database, id_column or read_by or "id", column)
        ledger = _ledger(database, target.table)
        _plan(database, target, ledger, force)
        _apply(database, target, ledger)
        fates = Counter(dict(database.rows(f"SELECT fate, count(*) FROM {_PLAN} GROUP BY fate")))
        if not fates and output.manifest["counts"]["written"]:
            raise DataError(
                f"None of the ids in {output.folder} is in the column {target.id.name!r} of {address}. "
                f"Check --table, or name the column with --id-column. {_UNCHANGED}"
            )
    unmatched = output.manifest["counts"]["written"] - fates.total()
    written = fates["write"] + fates["new"]
    return Written(
        str(address), target.text.name, target.made, written, fates["same"], fates["theirs"], unmatched
    )


def check_target(address: Address) -> None:
    if not address.table:
        raise UsageError(f"Texts are written to a table. Name it with --table, or as {address.name}#NAME.")


def _stage(database: Connection, output: Published) -> None:
    database.run(f"CREATE TEMP TABLE {_TEXTS} (id TEXT, text TEXT)")
    for batch in output.batches("texts", ["id", "source", "row", "text"]):
        made = pc.binary_join_element_wise(batch["source"], batch["row"].cast(pa.string()), ":")
        database.load(_TEXTS, batch.filter(pc.not_equal(batch["id"], made)).select(["id", "text"]))
    database.index(_TEXTS)
    if repeated := _repeated(database, _TEXTS):
        raise DataError(
            f"{output.folder} has several texts for the id {repeated!r}. Generate again with an --id-column "
            f"that differs in every row. {_UNCHANGED}"
        )


def _repeated(database: Connection, table: str) -> str | None:
    return database.rows(
        f"SELECT min(id) FROM (SELECT id FROM {table} GROUP BY id HAVING count(*) > 1) AS r"
    )[0][0]


def _prepare(database: Connection, id_name: str, text_name: str) -> _Target:
    """Find the table and its two columns, making what is not there."""
    address, made = database.address, ""
    if fold(id_name) == fold(text_name):
        raise UsageError(f"{text_name!r} is the column of ids. Name another with --column.")
    if not find_table(database.tables(), name := address.table or ""):
        made, new = "table", parse_table(name)
        near = [t for t in database.tables() if t.name != LEDGER and new.schema in ("", t.schema)]
        if like := mistyped(new.name, (each.name for each in near)):
            meant = next(str(each) for each in near if each.name == like)
            raise UsageError(
                f"{address.name} has no table {name!r}. If you mean {meant!r}, give that. For a new table, "
                f"choose a name less like it, or create the table first. {_UNCHANGED}"
            )
        database.run(f"CREATE TABLE {new.sql} ({quoted(id_name)} TEXT PRIMARY KEY, {quoted(text_name)} TEXT)")
    if not (table := find_table(database.tables(), name)) or table.name == LEDGER:
        raise UsageError(f"{name!r} cannot be the name of a table of texts. Choose another.")
    columns = database.columns(table.sql)
    if not (id := column_named(columns, id_name)):
        raise UsageError(
            f"{address} has no column {id_name!r}. Give --id-column the one that has the output's ids: "
            f"{listed(column.name for column in columns)}."
        )
    if not (text := column_named(columns, text_name)):
        if like := mistyped(text_name, (each.name for each in columns if each.is_text and each != id)):
            raise UsageError(
                f"{address} has no column {text_name!r}. If you mean {like!r}, give that. For a "
                f"new column, choose a name less like it, or add the column first. {_UNCHANGED}"
            )
        made, text = "column", Column(text_name, "TEXT", True)
        database.run(f"ALTER TABLE {table.sql} ADD COLUMN {quoted(text_name)} TEXT")
    if not text.is_text:
        raise UsageError(
            f"The column {text.name!r} of {address} is of type {text.type}, not text. "
            "Name another with --column."
        )
    return _Target(table, id, text, [each for each in columns if each not in (id, text)], made)


def _ledger(database: Connection, table: Table) -> str:
    if ledger := ledger_of(table, database.tables()):
        return ledger.sql
    ledger = Table(table.schema, LEDGER)
    if not database.may_create(ledger):
        _log.warning(
            "You may not create %s, where dnlg notes the texts that it writes. A later export will take them "
            "for a person's, and replace them only with --force.",
            ledger.sql,
        )
        ledger = Table(database.temporary, LEDGER)
    database.run(
        f"CREATE TABLE {ledger.sql} (table_name TEXT, column_name TEXT, id_column TEXT, id TEXT, text TEXT, "
        "PRIMARY KEY (table_name, column_name, id))"
    )
    return ledger.sql


def _is_empty(database: Connection, target: _Target) -> str:
    """SQL for it. Generation's own test finds the few ways in which the column's cells are blank."""
    old, blanks = database.text_of(target.text), set()
    query = (
        f"SELECT {old} AS old FROM {target.table.sql} AS t "
        f"JOIN {_TEXTS} AS n ON {_matches(database, target, 'n.id')} WHERE {old} <> n.text"
    )
    for batch in database.stream(query, pa.schema({"old": pa.string()}), set()):
        blanks.update(batch["old"].filter(~have_texts(batch["old"])).unique().to_pylist())
    database.run(f"CREATE TEMP TABLE {_BLANKS} (text TEXT)")
    if blanks:
        database.load(_BLANKS, pa.record_batch({"text": list(blanks)}))
    return f"{old} IS NULL OR {old} IN (SELECT b.text FROM {_BLANKS} AS b)"


def _plan(database: Connection, target: _Target, ledger: str, force: bool) -> None:
    table, old = literal(target.table.name), database.text_of(target.text)
    is_free = "1 = 1" if force else f"{_is_empty(database, target)} OR {old} = w.text"
    database.run(
        f"CREATE TEMP TABLE {_PLAN} AS SELECT n.id AS id, n.text AS text, "
        f"CASE WHEN {old} = n.text THEN 'same' WHEN {is_free} THEN 'write' ELSE 'theirs' END AS fate "
        f"FROM {target.table.sql} AS t JOIN {_TEXTS} AS n ON {_matches(database, target, 'n.id')} "
        f"LEFT JOIN {ledger} AS w "
        f"ON w.table_name = {table} AND w.column_name = {literal(target.text.name)} AND w.id = n.id"
    )
    database.index(_PLAN)
    if repeated := _repeated(database, _PLAN):
        raise DataError(
            f"{database.address} has several rows whose {target.id.name!r} is {repeated!r}, and a text is "
            f"about one. Generate again with an --id-column that differs in every row. {_UNCHANGED}"
        )
    # A table of nothing but ids and texts gains rows. In any other, a row that has gone must stay so.
    ours = database.rows(f"SELECT DISTINCT column_name FROM {ledger} WHERE table_name = {table}")
    if all((column.name,) in ours for column in target.others):
        database.run(
            f"INSERT INTO {_PLAN} SELECT id, text, 'new' FROM {_TEXTS} AS n "
            f"WHERE NOT EXISTS (SELECT 1 FROM {_PLAN} AS p WHERE p.id = n.id)"
        )
    if most := target.text.most_chars:
        long = (
            f"SELECT count(*), min(id) FROM {_PLAN} WHERE fate IN ('write', 'new') AND length(text) > {most}"
        )
        count, first = database.rows(long)[0]
        if count:
            raise DataError(
                f"The column {target.text.name!r} of {database.address} holds {most:,} characters, and "
                f"{count:,} of the texts are longer, such as that for {first!r}. Widen it, or generate again "
                f"with --max-chars {most}. {_UNCHANGED}"
            )


def _apply(database: Connection, target: _Target, ledger: str) -> None:
    table, id, text = target.table.sql, quoted(target.id.name), quoted(target.text.name)
    matches = _matches(database, target, "p.id")
    database.run(
        f"UPDATE {table} AS t SET {text} = p.text FROM {_PLAN} AS p WHERE {matches} AND p.fate = 'write'"
    )
    if new := database.rows(f"SELECT count(*) FROM {_PLAN} WHERE fate = 'new'")[0][0]:
        database.run(
            f"INSERT INTO {table} ({id}, {text}) "
            f"SELECT {database.parsed('id', target.id)}, text FROM {_PLAN} WHERE fate = 'new'"
        )
        found = f"SELECT count(*) FROM {table} AS t JOIN {_PLAN} AS p ON {matches} WHERE p.fate = 'new'"
        if database.rows(found)[0][0] != new:  # or a rerun would add them again
            raise DataError(
                f"The column {target.id.name!r} of {database.address} is of type {target.id.type}, which "
                f"would change some ids, as from 007 to 7. Make it a column of text. {_UNCHANGED}"
            )
    names = ", ".join(map(literal, (target.table.name, target.text.name, target.id.name)))
    database.run(
        f"INSERT INTO {ledger} SELECT {names}, id, text FROM {_PLAN} WHERE fate IN ('write', 'new') "
        "ON CONFLICT (table_name, column_name, id) DO UPDATE SET id_column = excluded.id_column, "
        "text = excluded.text"
    )
    if target.made == "column":  # so that it is known for dnlg's even while it has no text
        database.run(f"INSERT INTO {ledger} VALUES ({names}, '', NULL) ON CONFLICT DO NOTHING")


def _matches(database: Connection, target: _Target, id: str) -> str:
    """As text, since a cast could fail, or take 007 for 7. A file may have a UUID in capitals."""
    is_uuid = target.id.type.lower() == "uuid" and database.address.kind != SQLITE
    return f"{f'lower({id})' if is_uuid else id} = {database.text_of(target.id)}"
