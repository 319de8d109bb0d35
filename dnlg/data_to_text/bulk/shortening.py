"""Fits many rows into `max_chars`. Rows of one shape try the same things, for as long as they fare alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.labelling import Labelled, content_at
from dnlg.data_to_text.bulk.sharing import Asked, Cases, Sharer
from dnlg.data_to_text.bulk.templates import AllShared, SharedTexts
from dnlg.data_to_text.shortening import Dropped, to_drop
from dnlg.data_to_text.variety import VARIED
from dnlg.data_to_text.writer import TERSER, Writer
from dnlg.errors import RowError
from dnlg.formats.records.columnar import Ints, Mask
from dnlg.formats.records.grouping import group
from dnlg.wording.bans import are_banned

_Answers = Mapping[Dropped, bool]  # whether a text fits without these


class _Untried(Exception):
    """Stops `to_drop` at its first question that has no answer yet."""


class Shorter(NamedTuple):
    groups: Sequence[SharedTexts]
    rows: Ints
    chosen: Ints  # each row's group
    drawn: Ints  # and which of its texts


def shortened(
    sharer: Sharer, columns: Sequence[Labelled], writer: Writer, long: Cases, asked: Asked, choices: Choices
) -> Shorter | None:
    """It leaves out the rows that cannot be made to fit, and any that must be written by themselves."""
    if not len(long.rows):
        return None
    free = replace(asked, choices=replace(asked.choices, approved_only=False), most=VARIED, fewest=1)

    def trial(cases: Cases, dropped: Dropped) -> Cases:
        content = partial(content_at, columns, writer, choices, dropped=dropped)
        return replace(cases, keys=[(key, tuple(sorted(dropped))) for key in cases.keys], content=content)

    def has_facts(cases: Cases, dropped: Dropped) -> bool:
        try:
            return not dropped or writer.has_facts(trial(cases, dropped).content(int(cases.rows[0])))
        except RowError:
            return False

    # By row, the latest text that fitted, which is the one that `to_drop` settles on.
    groups: list[SharedTexts] = []
    chosen, drawn = np.full((2, long.rows.max() + 1), -1)

    def attempt(some: Sequence[Cases], asked: Asked) -> Ints:
        """For each row, 1 if it fits, 0 if not, and -1 if its templates cannot tell."""
        found, shared = sharer.share(columns, some, asked)
        rows, own = np.concatenate([cases.rows for cases in some]), np.concatenate(found)
        is_known, first = _first_fitting(shared, rows, own, choices)
        fit = np.flatnonzero(is_known & (first >= 0))
        chosen[rows[fit]], drawn[rows[fit]] = own[fit] + len(groups), first[fit]
        groups.extend(shared.groups)
        return np.where(is_known, first >= 0, -1)

    order = long.shapes.of.argsort(kind="stable")
    shapes = map(long.at, np.split(order, np.bincount(long.shapes.of).cumsum()[:-1]))
    waiting = [
        (each, writer.droppable(each.content(int(each.rows[0])), choices), dict[Dropped, bool]())
        for each in shapes
    ]
    settled: list[Cases] = []
    while waiting:
        trying = []
        for cases, names, answers in waiting:
            dropped, is_final = _next_try(names, answers)
            while dropped and not is_final and not has_facts(cases, dropped):
                dropped, is_final = _next_try(names, answers := answers | {dropped: False})
            if dropped is not None and is_final:
                settled.append(trial(cases, dropped))
            elif dropped is not None:
                trying.append((cases, names, answers, dropped))
        if not trying:
            break
        tried = attempt([trial(each[0], each[3]) for each in trying], free)
        ends, waiting = np.cumsum([len(each[0].rows) for each in trying]), []
        outcomes = np.split(tried, ends[:-1])
        for (cases, names, answers, dropped), outcome in zip(trying, outcomes, strict=True):
            for fits in False, True:
                if len(places := np.flatnonzero(outcome == fits)):
                    same = len(places) == len(outcome)
                    waiting.append((cases if same else cases.at(places), names, answers | {dropped: fits}))
    if not settled:
        return None
    rows = np.concatenate([cases.rows for cases in settled])
    if asked.choices.approved_only:
        rows = rows[attempt(settled, replace(free, choices=asked.choices)) > 0]
    used = group([chosen[rows]], len(rows))
    return Shorter([groups[at] for at in chosen[rows[used.examples]].tolist()], rows, used.of, drawn[rows])


def _next_try(order: Sequence[str], answers: _Answers) -> tuple[Dropped | None, bool]:
    """What to do without, and whether that is final."""

    def fits(dropped: Dropped) -> bool:
        if dropped not in answers:
            raise _Untried(dropped)
        return answers[dropped]

    try:
        return to_drop(order, fits), True
    except _Untried as untried:
        return untried.args[0], False


def _first_fitting(shared: AllShared, rows: Ints, chosen: Ints, choices: Choices) -> tuple[Mask, Ints]:
    """Whether each row's templates hold for it, and which of them is the first good one to fit, or -1."""
    assert choices.max_chars
    is_known, drawn = chosen >= 0, np.full(len(rows), -1)
    left = np.flatnonzero(is_known)
    last_good = np.array([*(max(each.good) for each in shared.groups), -1])[chosen]
    for rank in range(VARIED):
        if not len(left := left[last_good[left] >= rank]):
            break
        templates = shared.firsts[chosen[left]] + rank
        if choices.ban:
            is_known[left] = ~are_banned(shared.joiner.join(rows[left], templates), choices.ban)
        lengths = shared.joiner.lengths(rows[left], templates)
        fits = (lengths <= choices.max_chars) & shared.are_good[templates]
        drawn[left[fits]] = rank
        left = left[~fits & is_known[left] & (rank > 0 or lengths <= TERSER * choices.max_chars)]
    return is_known, drawn
