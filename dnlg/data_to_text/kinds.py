"""Tells a table of several records, whose texts pick among them, from every other record."""

from collections.abc import Collection
from typing import Literal

from dnlg.records import Fact, Record

Kind = Literal["fields", "tables"]

TABLES = "tables"  # the folder of what was learned from them


def kind_of(record: Record, row_types: Collection[str] = ()) -> Kind:
    return (
        "tables" if any(fact.kind for fact in record.facts) and not row_type(record, row_types) else "fields"
    )


def types_in(record: Record) -> tuple[tuple[str, bool], ...]:
    """Each type, and whether it is the table's only record, with some value."""
    records = {(fact.group, fact.kind) for fact in record.facts if fact.kind}
    is_alone = len(records) == 1 and all(fact.value for fact in record.facts)
    return tuple(sorted({(kind, is_alone) for _, kind in records}))


def row_type(record: Record, row_types: Collection[str]) -> str:
    """A type whose records always came alone makes rows, like any other table's."""
    kinds = {fact.kind for fact in record.facts} if row_types else set()
    return kinds.pop() if len(kinds) == 1 and kinds <= set(row_types) else ""


def as_row(record: Record) -> Record:
    facts = (
        Fact(fact.field, fact.value.replace("_", " ").strip() or fact.value, fact.group)
        for fact in record.facts
    )
    return Record(tuple(fact for fact in facts if fact.value), record.act, selective=True)
