"""Meaning representations (MRs) as strings: `a[x], b[y]`, `act(a='x';b=y)` and `act(a[x], b[y])`.

None of the three has an escape character, so a value ends only where what follows can be the next slot.
Several acts are joined by `@`.
"""

import re
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from dnlg.errors import RowError
from dnlg.formats.cells.values import check_string, printable
from dnlg.formats.limits import MAX_FACTS, MAX_VALUE
from dnlg.languages.neutral import ANY
from dnlg.records import BETWEEN_ACTS, Fact, Record

_WORD = r"[^\s\[\],;=]{1,80}"
_NAME = rf"{_WORD}(?: {_WORD}){{0,4}}"  # a longer run of words is prose
_ACT_NAME = r"\??[\w.-]+"
_ACT = re.compile(rf"({_ACT_NAME})(?:\s+(?=\(.*[=\[]|\(\s*\)))?\((.*)\)", re.DOTALL)
_ONE_OF_SEVERAL = re.compile(rf"({_ACT_NAME})\s*\((.*)\)", re.DOTALL)
# A value in quotes or brackets, which hides what is in it; a round bracket; and an `@` that may join acts.
_LANDMARK = re.compile(
    rf"""=\s*(['"]).{{0,{MAX_VALUE}}}?\1(?=\s*[;,)])|\[[^\[\]]*\]|\("""
    rf"|\)(?P<joint>\s*@\s*(?={_ACT_NAME}\s*(?:@|\((?P<slot>\s*{_NAME}\s*[=\[])?)))?",
    re.DOTALL,
)
_NO_SLOTS = re.compile(r"(?:none\s*=\s*none|=\s*\?)\s*;?", re.IGNORECASE)

_OPEN = re.compile(rf"\s*({_NAME})\s*\[")
_CLOSE = re.compile(rf"\]\s*+(?:[,;]?\s*\Z|[,;]?(?=\s*{_NAME}\s*\[))")
_SWALLOWED_SLOT = re.compile(rf"[,;]\s*{_NAME}\[")

_SLOT = re.compile(rf"\s*({_NAME})\s*(=\s*|[;,]|\Z)")
_QUOTED = re.compile(
    rf"""(['"])(.*?)\1\s*(?:[;,]?\s*\Z|[;,](?=\s*{_NAME}\s*=)|;(?=\s*[\w-]+\s*(?:;|\Z)))""", re.DOTALL
)
_PLAIN_END = re.compile(rf";?\Z|;(?=\s*{_NAME}\s*=|[^\W\d][\w-]*(?:;|\Z))|,(?=\s*[\w-]+=)")

_EXAMPLE = "Write it as colour[red], size[large] or as inform(colour=red;size=large)."


class _Slot(NamedTuple):
    field: str
    value: str
    asked: bool = False  # written `field = ?`

    @property
    def meant(self) -> str:
        """Dialogue corpora have two spellings for "any value will do"."""
        return "" if self.asked else ANY if self.value.lower() in ("dontcare", "dont_care") else self.value


def parse_mr(mr: str) -> Record:
    """Read an MR in any of the three syntaxes."""
    mr = check_string("The MR", mr.strip(), MAX_FACTS * MAX_VALUE)
    if len(acts := _split_acts(mr)) > 1:
        return _several_acts(acts)
    call = _ACT.fullmatch(mr)
    act, body = (call[1], call[2].strip()) if call else ("", mr)
    if call and _NO_SLOTS.fullmatch(body):
        return Record((), act, as_written=() if body.startswith("=") else _group(_assigned_slots(body)))
    if _OPEN.match(body) and (call or not re.match(rf"{_ACT_NAME}\(\w+\[", body)):
        slots = _bracketed_slots(body)
    elif call or re.match(r"[\w-]+\s*=", body):
        slots = _assigned_slots(body)
    elif re.match(rf"{_ACT_NAME}(?:[(\[]|\s+\(\s*{_WORD}\s*=)|\[", body):
        raise _malformed("a bracket is not closed, or a field has no name", body)
    else:
        raise RowError(
            "not_an_mr", f"{printable(mr, 60)!r} is prose or a bare value, where an MR belongs. {_EXAMPLE}"
        )
    written = _group(slots)
    facts = tuple(replace(fact, value=slot.meant) for fact, slot in zip(written, slots, strict=True))
    return Record(facts, act, as_written=() if facts == written else written)


def _split_acts(mr: str) -> list[str]:
    """An `@` joins acts where it follows an act's closing bracket, and is otherwise part of a value."""
    if "@" not in mr or not re.match(rf"{_ACT_NAME}\s*\(", mr):
        return [mr]
    acts, start, depth = [], 0, 0
    for mark in _LANDMARK.finditer(mr):
        depth += {"(": 1, ")": -1}.get(mark[0][0], 0)
        # A value's own brackets may not pair up, and then the next act is known by its first slot.
        if mark["joint"] and (depth <= 0 or mark["slot"]):
            acts.append(mr[start : mark.start() + 1])
            start, depth = mark.end(), 0
    return [*acts, mr[start:]]


def _several_acts(written: list[str]) -> Record:
    acts, facts = [], []
    for group, act in enumerate(written):
        if not (call := _ONE_OF_SEVERAL.fullmatch(act)):
            raise _malformed("an act has no brackets, or they are not closed", act)
        acts.append(call[1])
        if not _NO_SLOTS.fullmatch(body := call[2].strip()):
            slots = _bracketed_slots(body) if _OPEN.match(body) else _assigned_slots(body)
            facts += [Fact(slot.field, slot.meant, group) for slot in slots]
    return Record(tuple(facts), BETWEEN_ACTS.join(acts))


def format_record(record: Record) -> str:
    """Write a record as a one-line MR, for people to read."""
    acts = record.acts
    if len(acts) > 1 and all(fact.group < len(acts) for fact in record.facts):
        return BETWEEN_ACTS.join(
            format_record(Record(tuple(fact for fact in record.facts if fact.group == group), act))
            for group, act in enumerate(acts)
        )
    parts = []
    for (kind, _), facts in groupby(record.facts, lambda fact: (fact.kind, fact.group)):
        slots = ", ".join(_format_fact(fact) for fact in facts if fact.field or not kind)
        parts.append(f"{kind}({slots})" if kind else slots)
    body = ", ".join(parts)
    return " ".join((f"{record.act}({body})" if record.act else body).split())


def _format_fact(fact: Fact) -> str:
    return f"{fact.field}[{fact.subject} | {fact.value}]" if fact.subject else f"{fact.field}[{fact.value}]"


def _bracketed_slots(body: str) -> list[_Slot]:
    slots: list[_Slot] = []
    at = 0
    while at < len(body) and len(slots) <= MAX_FACTS:
        opened = _OPEN.match(body, at)
        closed = opened and _closing_bracket(body, opened.end())
        if not opened or not closed:
            raise _malformed("a bracket is not closed, or words stand outside the brackets", body[at:])
        slots.append(_Slot(opened[1], body[opened.end() : closed.start()].strip()))
        at = closed.end()
    return slots


def _closing_bracket(body: str, start: int) -> re.Match[str] | None:
    depth = 1
    for bracket in re.finditer(r"[\[\]]", body[start:]):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            if closed := _CLOSE.match(body, start + bracket.start()):
                return closed
            break
    # The value's own brackets do not pair up. That is fine unless it would take in the next slot.
    closed = _CLOSE.search(body, start)
    return None if not closed or _SWALLOWED_SLOT.search(body, start, closed.start()) else closed


def _assigned_slots(body: str) -> list[_Slot]:
    slots: list[_Slot] = []
    at = 0
    while at < len(body) and len(slots) <= MAX_FACTS:
        slot = _SLOT.match(body, at)
        if not slot:
            raise _malformed("a field's name is missing", body[at:])
        value, at, asked = "", slot.end(), False
        if slot[2].startswith("="):
            if quoted := _QUOTED.match(body, at):
                value, at = quoted[2], quoted.end()
                if re.search(rf";[\w-]+={quoted[1]}", value):
                    raise _malformed("a quote is not closed", body[slot.start() :])
            elif end := _PLAIN_END.search(body, at):
                value, at = body[at : end.start()], end.end()
                asked = value.strip() == "?"
        slots.append(_Slot(slot[1].strip("'\""), value.strip(), asked))
    return slots


def _group(slots: list[_Slot]) -> tuple[Fact, ...]:
    """A field that comes again opens the next group, as when two items are compared."""
    facts = []
    group = 0
    seen: set[str] = set()
    for field, value, _ in slots:
        if field in seen:
            group += 1
            seen.clear()
        seen.add(field)
        facts.append(Fact(field, value, group))
    return tuple(facts)


def _malformed(cause: str, rest: str) -> RowError:
    return RowError(
        "bad_mr", f"The MR cannot be read at {printable(rest.strip(), 60)!r}: {cause}. {_EXAMPLE}"
    )
