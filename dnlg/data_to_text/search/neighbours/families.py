"""Record types that share tables form a family. Each family is learned apart, in its own style."""

from collections import Counter
from collections.abc import Mapping

from dnlg.records import Record

SMALLEST = 50  # families with fewer examples than this are learned together

Kinds = tuple[str, ...]


def kinds_of(record: Record) -> Kinds:
    return tuple(sorted({fact.kind for fact in record.facts}))


def find_families(counts: Mapping[Kinds, int]) -> dict[Kinds, int]:
    """From how many tables have each set of types: how many each family has, the largest first."""
    families: dict[frozenset[str], int] = {}
    for kinds, count in counts.items():
        joined = [family for family in families if not family.isdisjoint(kinds)]
        total = count + sum(map(families.pop, joined))
        families[frozenset(kinds).union(*joined)] = total
    small = [family for family, count in families.items() if count < SMALLEST]
    if small:
        total = sum(map(families.pop, small))
        families[frozenset().union(*small)] = total
    ranked = sorted((-count, tuple(sorted(family))) for family, count in families.items())
    return {kinds: -count for count, kinds in ranked}


def family_of(record: Record, numbers: Mapping[str, int]) -> int | None:
    """The number of the family that has most of the table's facts, if any knows one."""
    votes = Counter(numbers[fact.kind] for fact in record.facts if fact.kind in numbers)
    return max(sorted(votes), key=votes.__getitem__, default=None)
