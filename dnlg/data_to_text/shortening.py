"""Fits a text into a number of characters by saying less. No sentence is cut."""

from collections.abc import Callable, Collection, Sequence

from dnlg.data_to_text.content import Content
from dnlg.data_to_text.mr.graph import facts_of
from dnlg.data_to_text.mr.selection import Selection
from dnlg.errors import RowError
from dnlg.formats.records.columns import fold

Dropped = frozenset[str]  # fields, and the ids of the user's entries that say none


def droppable(content: Content, selection: Selection, required: Collection[str]) -> list[str]:
    """The least said first; and of those that are said as often, the last."""
    own, forced = content.brief.own if content.brief else (), set(map(fold, required))
    kept = {field for each in own if each.entry.always for _, field, _ in each.facts}
    facts = [
        *facts_of(content.said, selection.subject),
        *(fact for each in own for fact in sorted(each.facts)),
    ]
    names = [field for _, field, _ in facts if field not in kept and fold(field) not in forced]
    names += [each.entry.id for each in own if not (each.facts or each.entry.always)]
    # A graph loses a node that is spoken of only after what is said of it.
    owners = {owner for owner, _, _ in facts}
    inner = {field for _, field, label in facts if label in owners}
    return sorted(
        dict.fromkeys(names[::-1]), key=lambda name: (name in inner, round(selection.rate(name), 1))
    )


def to_drop(order: Sequence[str], fits: Callable[[Dropped], bool]) -> Dropped | None:
    """Give up things in this order until the text fits, and then take back any that there is room for."""
    size = next((size for size in range(len(order) + 1) if fits(frozenset(order[:size]))), None)
    dropped = frozenset(order[:size])
    for name in reversed(order[: size and size - 1]):
        if fits(dropped - {name}):
            dropped, size = dropped - {name}, len(dropped)
    return None if size is None else dropped


def too_long(limit: int) -> RowError:
    return RowError(
        "too_long",
        f"No whole text with this row's required facts fits in {limit:,} characters. "
        "Raise --max-chars, or require less.",
    )
