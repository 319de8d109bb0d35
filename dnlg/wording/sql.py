"""`when` and `derive`: SQL expressions over one row, which DuckDB evaluates for whole columns.

A cell's type comes from that cell alone, so that a row's result does not depend on the other rows.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice, product
from threading import RLock
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.formats.limits import MAX_VALUE
from dnlg.formats.records.columnar import BETWEEN, Column, Ints, matches
from dnlg.formats.records.grouping import group
from dnlg.wording.entries import Expression

TEXT, _EMPTY = "VARCHAR", "NULL"
_PLACES = 6  # a number with more decimals is not exact
_READINGS_TRIED = 64  # each cell may have two types, so this covers an expression of six columns
_NUMBER = r"-?[$£€¥₹]?-?(?:0|[1-9][0-9]{0,17}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5})"
# The types that a cell can have, each with the cells that have it. A later one overrides an earlier one.
_TYPES = {
    TEXT: "",
    _EMPTY: "^$",
    "BOOLEAN": "(?i)^(?:yes|no|true|false)$",
    "DATE": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$",
    "TIMESTAMP": "^[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}(?::[0-9.]+)?$",
    "BIGINT": f"^{_NUMBER}$",
    "DOUBLE": rf"^{_NUMBER}\.[0-9]+$",
    **{f"DECIMAL(30, {n})": rf"^{_NUMBER}\.[0-9]{{{n}}}$" for n in range(1, _PLACES + 1)},
}
_FRACTIONS = ("DECIMAL", "DOUBLE", "FLOAT")
# A result keeps up to four decimals. One that does not end is rounded to two, unless that would make it 0.
_ROUNDED = (
    "CASE WHEN abs(x) < 0.01 THEN round(x, 8)::VARCHAR WHEN abs(x - round(x, 4)) < 1e-8 "
    "THEN round(x, 4)::VARCHAR ELSE round(x, 2)::VARCHAR END"
)
_OF_THE_MOMENT = re.compile(
    r"now|today|ago|localtime\w*|(?:get_)?current_\w+|transaction_\w+|txid_\w+|getenv"
)
_BEYOND_THE_ROW = {"SUBQUERY", "WINDOW", "STAR", "PARAMETER", "POSITIONAL_REFERENCE", "LAMBDA"}
_ONE_ROW = "it must be one expression, whose result follows from one row's fields."

_lock = RLock()


@cache
def _connection() -> Any:
    """It can open no file, address or extension, and SQL cannot change that."""
    closed = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
    limits: dict[str, Any] = {
        "threads": 1,
        "memory_limit": "1GB",
        "temp_directory": "",
        "lock_configuration": True,
    }
    return duckdb.connect(config={**dict.fromkeys(closed, False), **limits})


def parse_expression(written: str) -> Expression:
    """Raises ValueError, with what is wrong."""
    try:
        with _lock:
            serialise = "SELECT json_serialize_sql(?::VARCHAR)"
            ((parsed,),) = _connection().execute(serialise, [f"SELECT (\n{written}\n)"]).fetchall()
        duckdb.SQLExpression(written)  # which refuses what would close the brackets round it
    except duckdb.Error as error:
        raise ValueError(_not_sql(_problem(error))) from None
    if (tree := json.loads(parsed))["error"]:
        raise ValueError(_not_sql(tree["error_message"]))
    nodes = list(_nodes(tree))
    if len(tree["statements"]) > 1 or any(node["class"] in _BEYOND_THE_ROW for node in nodes):
        raise ValueError(_ONE_ROW)
    for node in nodes:
        name = node.get("function_name") or ".".join(node.get("column_names", ()))
        is_call = "function_name" in node or name.lower() in ("current_date", "current_timestamp")
        if (is_call and _OF_THE_MOMENT.fullmatch(name.lower())) or (name == "age" and _arity(node) == 1):
            raise ValueError(f"{name} would differ from run to run. Use as_of, and generate with --as-of.")
    if any(len(node.get("column_names", ())) > 1 for node in nodes):
        raise ValueError('put a name that has a dot in double quotes, as in "size.width".')
    textual = (name for node in nodes if _compares_words(node) for name in _columns(_nodes(node)))
    expression = Expression(written, _columns(nodes), tuple(dict.fromkeys(textual)))
    problem = _bind(expression, (_EMPTY,) * len(expression.columns))
    if isinstance(problem, duckdb.Error) and "Could not choose" not in str(problem):  # it lacks only types
        raise ValueError(_ONE_ROW if "TRY" in _problem(problem) else f"{_problem(problem)}.")
    return expression


def _not_sql(problem: str) -> str:
    return f"it is not SQL ({problem}). Put words in 'single quotes', and odd names in \"double\" ones."


def _problem(error: Exception) -> str:
    return str(error).partition("Error: ")[2].partition("\n")[0].partition(". You might")[0].rstrip(".!")


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "class" in tree:
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(child)


def _columns(nodes: Any) -> tuple[str, ...]:
    """SQL tells no letter case from another."""
    return tuple({name.lower(): name for node in nodes for name in node.get("column_names", ())}.values())


def _arity(node: Mapping[str, Any]) -> int:
    return len(node.get("arguments", ())) if "function_name" in node else 0


def _compares_words(node: Mapping[str, Any]) -> bool:
    """As `code <> 'A1'` does, where a code may also be 12."""
    if node["class"] != "COMPARISON" and not node["type"].endswith("_IN"):
        return False
    sides = node.get("children") or [node["left"], node["right"]]
    words = [side["literal"]["text"] for side in sides if side.get("literal", {}).get("kind") == "STRING"]
    is_direct = all(side["class"] in ("CONSTANT", "COLUMN_REF") for side in sides)
    return is_direct and any(_type_of(pa.array([word]))[0] <= 1 for word in words)


def can_read(expression: Expression, texts: Sequence[str]) -> bool:
    """Whether it can have a result where the columns `texts` hold words."""
    types = tuple(TEXT if name in texts else _EMPTY for name in expression.columns)
    return _query(expression, types, False) is not None


def evaluate(expression: Expression, columns: Sequence[Column], count: int, is_test: bool) -> Column:
    """A cell for each row; it is empty where the row gives no result. A test that holds gives `yes`."""
    rows = group((column.codes for column in columns), count)
    cells = [Column(column.values, column.codes[rows.examples]) for column in columns]
    types = [_type_of(column.values)[column.codes] for column in cells]
    alike, names = group(types, len(rows.examples)), list(_TYPES)
    places, results = [], []
    for number, example in enumerate(alike.examples.tolist()):
        places.append(own := np.flatnonzero(alike.of == number))
        query = _query(expression, tuple(names[each[example]] for each in types), is_test)
        given = {f"c{at}": _plain(column.values).take(column.codes[own]) for at, column in enumerate(cells)}
        results.append(_run(query, pa.table(given or {"none": own})) if query else pa.repeat("", len(own)))
    found, codes = Column.of(pa.concat_arrays(results)), np.empty(len(rows.examples), np.int32)
    codes[np.concatenate(places)] = found.codes
    return Column(found.values, codes[rows.of])


def _type_of(values: pa.Array) -> Ints:
    """For each value, a position in `_TYPES`."""
    types, patterns = np.zeros(len(values), np.int8), list(_TYPES.values())[1:]
    if matches(values, "|".join(f"(?:{pattern})" for pattern in patterns)).any():  # one pass does for names
        for number, pattern in enumerate(patterns, 1):
            types[matches(values, pattern)] = number
    return types


def _plain(values: pa.Array) -> pa.Array:
    return pc.replace_substring(values, BETWEEN, ", ")


@lru_cache(maxsize=4096)
def _query(expression: Expression, types: tuple[str, ...], is_test: bool) -> str | None:
    """With the first reading of such cells that suits the expression: `1984` may be a title."""

    def readings(name: str, kind: str) -> tuple[str, ...]:
        if kind in (TEXT, _EMPTY):
            return (kind, "DATE") if kind == _EMPTY else (kind,)
        return (TEXT, kind) if name in expression.textual else (kind, TEXT)

    for reading in islice(product(*map(readings, expression.columns, types)), _READINGS_TRIED):
        if isinstance(result := _bind(expression, reading), str):
            cell = "CASE WHEN TRY_CAST(x AS BOOLEAN) THEN 'yes' END" if is_test else _written(result)
            kind = "TRY_CAST(x AS DECIMAL(38, 10))" if result.startswith(_FRACTIONS) else "x"
            return (
                f"SELECT coalesce({cell}, '') FROM (SELECT {kind} AS x FROM ({_select(expression, reading)}))"
            )
    return None


def _written(kind: str) -> str:
    if kind == "BOOLEAN":
        return "CASE WHEN x THEN 'yes' WHEN NOT x THEN 'no' END"
    if kind.startswith(_FRACTIONS):
        return f"rtrim(rtrim({_ROUNDED}, '0'), '.')"
    words = r"trim(regexp_replace(x::VARCHAR, '[\s\x00-\x1f]+', ' ', 'g'))"
    return (
        "x::VARCHAR"
        if kind.endswith(("INT", "INTEGER"))
        else f"if(len({words}) <= {MAX_VALUE}, {words}, NULL)"
    )


def _select(expression: Expression, types: Sequence[str]) -> str:
    def read(cell: str, kind: str) -> str:
        if kind.startswith((*_FRACTIONS, "BIGINT")):
            cell = f"translate({cell}, ',$£€¥₹', '')"
        return kind if kind == _EMPTY else f"TRY_CAST({cell} AS {kind})"

    quoted = (name.replace('"', '""') for name in expression.columns)
    cells = [
        f'{read(f"c{at}", kind)} AS "{name}"'
        for at, (name, kind) in enumerate(zip(quoted, types, strict=True))
    ]
    return f"SELECT TRY(\n{expression.sql}\n) AS x FROM (SELECT {', '.join(cells) or 1} FROM cells)"


def _bind(expression: Expression, types: Sequence[str]) -> str | Exception:
    """The type of its result for cells of these types, or why it has none."""
    cells = pa.table({f"c{at}": pa.array([], pa.string()) for at in range(len(types) + 1)})
    try:
        with _lock:
            return str(_connection().from_arrow(cells).query("cells", _select(expression, types)).types[0])
    except duckdb.Error as error:
        return error


def _run(query: str, cells: pa.Table) -> pa.Array:
    with _lock:
        result = _connection().from_arrow(cells).query("cells", query).to_arrow_table()
    return result.column(0).cast(pa.string()).combine_chunks()
