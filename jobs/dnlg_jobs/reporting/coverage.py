"""How often each field of the records, or each feature of the trees, was said and was left out."""

from collections import Counter
from dataclasses import dataclass

from dnlg.records import Row
from dnlg.treebank import TreeRow

FIELDS = 30


@dataclass(frozen=True)
class Field:
    name: str
    said: int | None  # unknown without the input
    omitted: int


@dataclass(frozen=True)
class Coverage:
    fields: list[Field]
    more: bool  # whether there are fields besides
    estimated_from: int  # the rows behind `said`, or 0 if they are all the rows


def names_in(row: Row | TreeRow) -> set[str]:
    """As the column `omitted` spells them."""
    if isinstance(row, TreeRow):
        return {feat for node in row.sentence.nodes for feat in node.feats.split("|") if feat}
    return {fact.name for fact in row.record.facts}


def coverage(said: Counter[str], surveyed: int, omitted: Counter[str], written: int) -> Coverage:
    """`said` counts in the `surveyed` rows, and `omitted` in all."""
    fields = [
        Field(
            name,
            min(round(said[name] * written / surveyed), written - omitted[name]) if surveyed else None,
            omitted[name],
        )
        for name in sorted(said.keys() | omitted.keys())
    ]
    # Omissions are what a reader looks for, so they come first.
    shown = sorted(fields, key=lambda field: (-field.omitted, -(field.said or 0)))[:FIELDS]
    return Coverage(shown, len(fields) > FIELDS, surveyed if surveyed < written else 0)
