"""Tables of several typed records, in whichever syntax they came, and the names that pick their facts."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from dnlg.errors import RowError
from dnlg.formats.cells.values import printable, write_value, write_values
from dnlg.formats.records.columns import fold
from dnlg.records import Fact, Record

Typed = tuple[str, list[tuple[str, str]]]  # a record's type, and its fields with their values


def make_table(records: Iterable[Typed]) -> Record:
    facts: list[Fact] = []
    for group, (kind, fields) in enumerate(records):
        filled = [Fact(field, value, group, kind) for field, value in fields if value]
        facts += filled or [Fact("", "", group, kind)]  # that there is such a record may be worth saying
    return Record(tuple(facts), selective=True)


def is_named(fact: Fact, names: Collection[str]) -> bool:
    """Whether one of the folded `names` is the fact's field, its record's type, or `type field`."""
    spellings = (fact.field, fact.kind, f"{fact.kind} {fact.field}")
    return any(fold(spelling) in names for spelling in spellings if spelling.strip())


def without(facts: Iterable[Fact], names: Collection[str]) -> tuple[Fact, ...]:
    """The facts as if those named had never been there. A record stays unless its type is named."""
    facts = tuple(facts)
    filled = {(fact.group, fact.kind) for fact in facts if not is_named(fact, names)}
    left = []
    for fact in facts:
        if not is_named(fact, names):
            left.append(fact)
        elif fact.kind and fold(fact.kind) not in names and (fact.group, fact.kind) not in filled:
            filled.add((fact.group, fact.kind))
            left.append(Fact("", "", fact.group, fact.kind))
    return tuple(left)


def holds_table(cell: object) -> bool:
    """Whether a `records` cell holds objects. A plain table may have an ordinary column of that name."""
    if isinstance(cell, str):
        return "".join(cell[:100].split()).startswith(("[{", "[]"))
    if isinstance(cell, list | tuple):
        return not cell or any(isinstance(item, Mapping | list | RowError) for item in cell)
    return isinstance(cell, Record | Mapping)


def read_table_cell(cell: object) -> Record:
    if isinstance(cell, Record):
        return cell
    if isinstance(cell, str):  # a CSV cell can hold the list only as JSON
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    return make_table(map(_typed, cell if isinstance(cell, list | tuple) else [cell]))


def bad_record(shown: str, cause: str, form: str) -> RowError:
    return RowError("bad_record", f"{printable(shown, 60)!r} {cause}. Write a record as {form}.")


def _typed(record: object) -> Typed:
    if isinstance(record, RowError):
        raise record
    form = '{"type": "wind", "speed": 12}'
    if isinstance(record, list) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in record):
        record = dict(record)  # Arrow's map
    if not isinstance(record, Mapping):
        raise bad_record(str(record), "in 'records' is not an object", form)
    cells = [(str(name).strip(), cell) for name, cell in record.items()]
    kinds = [write_value(name, cell).strip() for name, cell in cells if fold(name) == "type"]
    if len(kinds) != 1 or not kinds[0]:
        raise bad_record(str(record), "needs one 'type'", form)
    return kinds[0], [
        (name, value) for name, cell in cells if fold(name) != "type" for value in write_values(name, cell)
    ]
