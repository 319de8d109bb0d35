"""Writes a patchy table a topic at a time: rows are grouped by each topic's few columns, and not by all."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.labelling import Labelled
from dnlg.data_to_text.bulk.selecting import Holding, Selected, selected
from dnlg.data_to_text.bulk.sharing import Asked, Cases, Sharer
from dnlg.data_to_text.bulk.templates import AllShared, Done, are_ruled_out, without
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.parts import BETWEEN_PARTS, part_of
from dnlg.data_to_text.writer import Writer
from dnlg.formats.records.columnar import Ints, Mask
from dnlg.formats.records.grouping import group
from dnlg.output.text_columns import STRINGS


def by_topics(
    sharer: Sharer, columns: Sequence[Labelled], writer: Writer, asked: Asked, choices: Choices
) -> list[Done]:
    """The rows whose best text is all that is wanted, and which `parts_of` would split."""
    topics, ontology = writer.proposer.planner.topics, writer.ontology
    if (
        not topics.is_patchy
        or asked.most > 1
        or choices.explain
        or choices.wording
        or ontology.language.inflects
    ):
        return []
    holding = Holding(columns, ontology.language, choices.as_of)
    fields = selected(columns, writer, choices, holding)
    subject = [each for each in fields if each.field == ontology.subject]
    facts = sorted(
        (f for f in fields if f not in subject and f.counts.any()), key=lambda f: topics.place(f.field)
    )
    groups = topics.grouped(facts, attrgetter("field"))
    if len(groups) < 2:
        return []
    # A row's topics come in the order of the first fact that it has of each.
    ranks = np.stack(
        [np.min([np.where(f.counts, facts.index(f), len(facts)) for f in own], 0) for own in groups], 1
    )
    order, sizes = ranks.argsort(1, kind="stable"), (ranks < len(facts)).sum(1)
    is_split = (sizes > 1) & (sum(each.counts for each in facts) > topics.most)
    is_split &= ~np.any([each.binds for each in fields], 0) & (sum(each.counts for each in subject) <= 1)
    first, last = order[:, 0], order[np.arange(len(order)), sizes - 1]
    cases = [
        _cases(
            [*subject, *own],
            np.flatnonzero(is_split & (ranks[:, at] < len(facts))),
            first != at,
            last != at,
            writer,
            holding,
        )
        for at, own in enumerate(groups)
    ]
    found, shared = sharer.share(columns, cases, replace(asked, fewest=1))
    chosen = np.zeros(ranks.shape, np.int64)
    for at, (some, own) in enumerate(zip(cases, found, strict=True)):
        chosen[some.rows, at] = own
    rows = np.flatnonzero(is_split & (chosen >= 0).all(1))
    if not len(rows):
        return []
    texts = _joined(shared, rows, np.take_along_axis(chosen, order, 1)[rows], sizes[rows])
    texts = texts.append_column("omitted", _omitted(fields, rows))
    return [without((rows, texts), are_ruled_out(texts["text"].combine_chunks(), choices))]


def _cases(
    fields: Sequence[Selected], rows: Ints, continued: Mask, goes_on: Mask, writer: Writer, holding: Holding
) -> Cases:
    lexicon, act = writer.model.lexicon, writer.model.checker.reader.cues.usual_act
    bearing = lexicon.bearing_on([each.field for each in fields])
    is_past = np.any([np.zeros_like(continued), *map(holding.of, lexicon.tense.ended)], 0)
    tests = [holding.of(test) for test in lexicon.tests if test in bearing]
    flags = np.array([continued, goes_on, is_past, *tests])
    shapes = group([*(each.kinds.codes[rows] for each in fields), *flags[:, rows].view(np.int8)], len(rows))
    examples = rows[shapes.examples]
    names = tuple(each.field for each in fields)
    kinds = (each.kinds.at(examples) for each in fields)
    keys = [(names, *key) for key in zip(*kinds, map(bytes, flags[:, examples].T.copy()), strict=True)]

    def content(row: int) -> Content:
        labels = [label for each in fields for label in each.labels(row)]
        holds = tuple(test for test in lexicon.tests if holding.of(test)[row])
        return part_of(labels, act, holds, bool(continued[row]), bool(goes_on[row]))

    return Cases(rows, shapes, keys, [each.column for each in fields if each.column is not None], content)


def _joined(shared: AllShared, rows: Ints, chosen: Ints, sizes: Ints) -> pa.Table:
    """`chosen` has, for each row, the groups of its parts in order, and then others to be passed over."""
    templates, is_used = shared.firsts[chosen], np.arange(chosen.shape[1]) < sizes[:, None]
    parts = shared.joiner.join(rows.repeat(sizes), templates[is_used])
    scores = np.array([text.score for text in shared.texts])[templates] * is_used
    is_plain = (np.array([text.status == "fallback" for text in shared.texts])[templates] & is_used).any(1)
    return pa.table(
        {
            "text": pc.binary_join(
                pa.ListArray.from_arrays(np.append(0, sizes.cumsum()), parts), BETWEEN_PARTS
            ),
            "alternatives": pa.repeat(pa.scalar([], STRINGS), len(rows)),
            "score": scores.cumsum(1)[:, -1],
            "status": pc.if_else(is_plain, "fallback", "composed"),
        }
    )


def _omitted(fields: Sequence[Selected], rows: Ints) -> pa.Array:
    given = [each for each in fields if not is_derived(each.field)]
    are_omitted = np.stack([each.is_omitted[rows] for each in given], 1)
    names = pa.array([each.field for each in given], pa.string()).take(are_omitted.nonzero()[1])
    return pa.ListArray.from_arrays(np.append(0, are_omitted.sum(1).cumsum()), names)
