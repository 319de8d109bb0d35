"""Gives a batch of records the texts that the generator gives each alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.labelling import Labelled, content_at, labelled, outcomes, shapes_of
from dnlg.data_to_text.bulk.sharing import Asked, Cases, Sharer
from dnlg.data_to_text.bulk.shortening import shortened
from dnlg.data_to_text.bulk.templates import Done, uses_of, without
from dnlg.data_to_text.bulk.topics import by_topics
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.variety import draw
from dnlg.errors import RowError
from dnlg.formats.records.columnar import Ints, Mask, Records
from dnlg.output.text_columns import Failures, text_columns
from dnlg.texts import Text
from dnlg.wording.bans import are_banned

SHAPES_AT_ONCE = 2_000  # their candidates are all held meanwhile
_BYTES_AT_ONCE = 1 << 27
_WORDS_A_FIELD, _SPANS_A_FIELD = 50, 600  # bytes, at a generous guess


@dataclass(frozen=True)
class Written:
    rows: Ints  # the places of the records that got a text
    texts: pa.Table  # `text`, `alternatives`, `score`, `status` and `omitted`; `spans` or `uses` if asked for
    failures: Failures


class BulkWriter:
    def __init__(self, generator: Generator) -> None:
        self._generator, self._sharer = generator, Sharer(generator.writer, generator.sources)

    def write(self, records: Records, choices: Choices, lots: pa.Array | None) -> Written:
        """With `lots`, each row's own chooses among its good texts."""
        with self._generator.searching:
            return self._write(records, lots, choices)

    def are_retimed(self, records: Records, then: str | None, now: str | None) -> Mask:
        writer = self._generator.writer
        columns = labelled(records, writer, Choices())
        before, after = ([each.codes for each in outcomes(columns, writer.times, day)] for day in (then, now))
        return np.asarray(np.not_equal(before, after).any(0))

    def _write(self, records: Records, lots: pa.Array | None, choices: Choices) -> Written:
        writer, asked = self._generator.writer, Asked.of(self._generator, choices)
        most = max(_BYTES_AT_ONCE // (asked.most * _text_size(records, choices)), 1)
        if len(records) > most:
            return self._in_turns(np.arange(len(records)) // most, records, lots, choices)
        columns = labelled(records, writer, choices)
        done = by_topics(self._sharer, columns, writer, asked, choices)
        if len(rows := _others(len(records), done)):
            shapes, keys = shapes_of(columns, writer.tests, choices.as_of, rows)
            if len(keys) > SHAPES_AT_ONCE and not done:
                return self._in_turns(shapes.of // SHAPES_AT_ONCE, records, lots, choices)
            cases = Cases(
                rows, shapes, keys, range(len(columns)), partial(content_at, columns, writer, choices)
            )
            done.append(self._by_shapes(columns, cases, lots, asked, choices))
        failures: Failures = []
        if len(alone := _others(len(records), done)):
            done.append(self._alone(records, alone, lots, choices, failures))
        return _in_order(done, failures)

    def _by_shapes(
        self, columns: Sequence[Labelled], cases: Cases, lots: pa.Array | None, asked: Asked, choices: Choices
    ) -> Done:
        [chosen], shared = self._sharer.share(columns, [cases], asked)
        places = np.flatnonzero(chosen >= 0)
        if asked.most > 1:
            places = places[~shared.are_spoiled(cases.rows[places], chosen[places], choices)]
        rows, chosen, drawn = cases.rows[places], chosen[places], np.zeros(len(places), np.int64)
        if lots is not None:
            pairs = zip(lots.take(rows).to_pylist(), chosen.tolist(), strict=True)
            drawn[:] = [draw(shared.groups[at].good, lot) for lot, at in pairs]
        if asked.most == 1 and choices.max_chars:
            fits = shared.joiner.lengths(rows, shared.firsts[chosen]) <= choices.max_chars
            long = cases.at(places[~fits])
            if shorter := shortened(self._sharer, columns, self._generator.writer, long, asked, choices):
                # All are joined in one sweep, since merging two tables of texts would cost as much again.
                at = rows.searchsorted(shorter.rows)
                fits[at], chosen[at], drawn[at] = True, shorter.chosen + len(shared.groups), shorter.drawn
                shared = self._sharer.with_values(columns, [*shared.groups, *shorter.groups])
            rows, chosen, drawn = rows[fits], chosen[fits], drawn[fits]
        texts = shared.table(rows, chosen, drawn, choices)
        if asked.most == 1 and choices.ban:
            return without((rows, texts), are_banned(texts["text"].combine_chunks(), choices.ban))
        return rows, texts

    def _in_turns(self, turns: Ints, records: Records, lots: pa.Array | None, choices: Choices) -> Written:
        """For records that would not fit in memory together. `turns` has each row's."""
        done, failures = [], []
        for turn in range(turns.max() + 1):
            rows = np.flatnonzero(turns == turn)
            written = self._write(records.take(rows), None if lots is None else lots.take(rows), choices)
            done.append((rows[written.rows], written.texts))
            failures += written.failures
        return _in_order(done, sorted(failures, key=lambda failure: failure[0].row))

    def _alone(
        self, records: Records, places: Ints, lots: pa.Array | None, choices: Choices, failures: Failures
    ) -> Done:
        """Adds to `failures`."""
        rows = list(records.take(places).rows())
        own = [None] * len(rows) if lots is None else lots.take(places).to_pylist()
        results = list(self._generator.generate_each([row.record for row in rows], choices, own))
        failures += [
            (row, each) for row, each in zip(rows, results, strict=True) if isinstance(each, RowError)
        ]
        texts = [each for each in results if isinstance(each, Text)]
        table = text_columns(texts, choices.explain)
        table = table.append_column("uses", uses_of(texts)) if choices.listing else table
        return places[[isinstance(each, Text) for each in results]], table


def _others(count: int, done: Sequence[Done]) -> Ints:
    is_left = np.ones(count, np.bool_)
    for rows, _ in done:
        is_left[rows] = False
    return np.flatnonzero(is_left)


def _in_order(done: Sequence[Done], failures: Failures) -> Written:
    rows, texts = np.concatenate([rows for rows, _ in done]), pa.concat_tables(texts for _, texts in done)
    if (rows[1:] > rows[:-1]).all():
        return Written(rows, texts, failures)
    order = rows.argsort(kind="stable")
    return Written(rows[order], texts.take(order), failures)


def _text_size(records: Records, choices: Choices) -> int:
    longest = (pc.max(pc.binary_length(column.values)).as_py() for column in records.fields.values())
    own = sum(len(entry.say.encode()) for entry in choices.wording.own) if choices.wording else 0
    return own + sum(_WORDS_A_FIELD + _SPANS_A_FIELD * choices.explain + size for size in longest)
