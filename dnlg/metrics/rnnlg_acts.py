"""Dialogue acts as the RNNLG scorer sees them, and the swapping of their values for placeholders."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from dnlg.records import Record

ASKED = "?"  # the value of a slot that has none
_MOST_PARTS = 6  # a longer list has too many orderings to try, and is sought as written


@dataclass(frozen=True)
class Act:
    type: str
    ordinary: tuple[tuple[str, str], ...]  # (slot, value), in act order
    special: tuple[tuple[str, str], ...]  # (slot, one of yes, no, none, dontcare and ?), in act order


def read_act(record: Record, spellings: Mapping[str, str]) -> Act:
    ordinary, special = [], []
    for fact in record.facts:
        slot = fact.field.replace("_", "").replace(" ", "")
        if fact.value in spellings or fact.value in ("", ASKED):
            special.append((slot, spellings.get(fact.value, ASKED)))
        else:
            ordinary.append((slot, fact.value))
    return Act(record.act, tuple(ordinary), tuple(special))


def signature_pairs(act: Act) -> list[tuple[str, str]]:
    """The act's pairs, sorted, with ordinary values reduced to `_1`, `_2`, ... by occurrence of the slot."""
    times = Counter(slot for slot, _ in act.ordinary)
    numbered = [(slot, f"_{n + 1}") for slot in times for n in range(times[slot])]
    return sorted([*numbered, *act.special])


def delexicalise(text: str, act: Act) -> str:
    for slot, value in sorted(act.ordinary, key=lambda pair: -len(pair[1])):
        # As in the toolkit, a wording found only inside a token ends the search and replaces nothing.
        found = next((wording for wording in _wordings(value) if wording in text), None)
        if found is not None:
            text = _replace_tokens(text, found, _placeholder(slot))
    return text


def relexicalise(template: str, act: Act) -> str:
    """Fill in a template made from an act of the same signature, which leaves no placeholder over."""
    for slot, value in act.ordinary:
        template = _replace_tokens(template, _placeholder(slot), value)
    return template


def _wordings(value: str) -> Iterator[str]:
    parts = re.split(" and | or ", value)
    if len(parts) > _MOST_PARTS:
        yield value
        return
    for joint in (" and ", " or "):
        yield from map(joint.join, permutations(parts))


def _placeholder(slot: str) -> str:
    return f"SLOT_{slot.upper()}"


def _replace_tokens(text: str, old: str, new: str) -> str:
    return f" {text} ".replace(f" {old} ", f" {new} ", 1)[1:-1]
