"""What each column holds, so that a new file is read as the corpus was, however few its rows.

A type is a `Spelling` with no style: each file still shows its own decimal mark and order of days.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dnlg.formats.cells.evidence import Evidence
from dnlg.formats.cells.numbers import decimal_places
from dnlg.formats.cells.spellings import ANSWER, NUMBER, TEXT
from dnlg.formats.pieces import Piece, Spelling
from dnlg.formats.records.columns import fold
from dnlg.records import Record

Types = tuple[Spelling, ...]


def pooled_types(pieces: Sequence[Piece]) -> Types:
    """For files that are one table: the kind that most of its bytes show, and a unit that all agree on."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    units: dict[str, set[str]] = defaultdict(set)
    for piece in {piece.source: piece for piece in pieces}.values():
        for each in piece.spellings or ():
            votes[each.column][each.kind] += piece.size
            units[each.column].add(each.unit)
    return tuple(
        Spelling(
            key, max(sorted(kinds), key=kinds.__getitem__), unit=min(units[key]) * (len(units[key]) == 1)
        )
        for key, kinds in sorted(votes.items())
    )


def learned_types(records: Iterable[Record], pieces: Sequence[Piece]) -> Types:
    """From every value that training read, in tables and in MRs alike."""
    found: dict[str, Evidence] = defaultdict(Evidence)
    places: dict[str, set[int]] = defaultdict(set)
    facts = (fact for record in records for fact in record.facts if not (fact.kind or fact.subject))
    for (name, value), count in Counter((fact.field, fact.value) for fact in facts).items():
        found[fold(name)].note(name, value, count)
        if (decimals := decimal_places(value)) is not None:
            places[fold(name)].add(decimals)
    units = {each.column: each.unit for each in pooled_types(pieces)}
    types = []
    for key, evidence in sorted(found.items()):
        if (kind := evidence.kind()) == NUMBER:
            fixed = min(places[key]) if len(places[key]) == 1 else None
            types.append(Spelling(key, kind, places=fixed, unit=units.get(key, "")))
        # Where yes and no stand beside a third answer, a file of only `TRUE` and `FALSE` means those two.
        elif kind and (kind != TEXT or 2 * evidence.kinds[ANSWER] < evidence.kinds.total()):
            types.append(Spelling(key, kind))
    return tuple(types)


def describe_types(types: Types) -> dict[str, dict[str, Any]]:
    """For a manifest."""
    keys = "kind", "places", "unit"
    return {
        each.column: {key: value for key in keys if (value := getattr(each, key)) not in (None, "")}
        for each in types
    }


def read_types(described: Mapping[str, Mapping[str, Any]]) -> Types:
    return tuple(Spelling(column, **keys) for column, keys in described.items())
