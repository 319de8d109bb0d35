"""Gives a batch of records the texts that the generator gives each alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.joining import Joiner, Template
from dnlg.data_to_text.bulk.labelling import Labelled, labelled, shapes_of
from dnlg.data_to_text.bulk.sharing import Asked, SharedTexts, Sharer
from dnlg.data_to_text.drafts import BEAM
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.realisation.printing import VARIANTS
from dnlg.data_to_text.variety import draw, texts_wanted
from dnlg.errors import RowError
from dnlg.formats.columnar import Ints, Records, as_mask
from dnlg.records import Row

SHAPES_AT_ONCE = 2_000  # their drafts are all held meanwhile
_BYTES_AT_ONCE = 1 << 27
_WORDS_A_FIELD = 50  # bytes, at a generous guess
_STRINGS = pa.list_(pa.string())


@dataclass(frozen=True)
class Written:
    rows: Ints  # the places of the records that got a text
    texts: pa.Table  # `text`, `alternatives`, `score`, `status` and `omitted`
    failures: list[tuple[Row, RowError]]


class BulkWriter:
    def __init__(self, generator: Generator) -> None:
        self._generator, self._sharer = generator, Sharer(generator.writer)

    def write(self, records: Records, choices: Choices, lots: pa.Array | None) -> Written:
        """With `lots`, each row's own chooses among its good texts."""
        asked = Asked(
            choices.top,
            texts_wanted(choices.top, choices.vary),
            choices.beam or BEAM,
            choices.require,
            choices.as_of,
        )
        with self._generator.searching:
            return self._write(records, lots, asked)

    def _write(self, records: Records, lots: pa.Array | None, asked: Asked) -> Written:
        most = max(_BYTES_AT_ONCE // (asked.most * _text_size(records)), 1)
        if len(records) > most:
            return self._in_turns(np.arange(len(records)) // most, records, lots, asked)
        columns = labelled(records, self._generator.writer, asked.require)
        shapes, keys = shapes_of(columns, self._generator.writer.tests, asked.as_of)
        if len(keys) > SHAPES_AT_ONCE:
            return self._in_turns(shapes.of // SHAPES_AT_ONCE, records, lots, asked)

        chosen, shared = self._sharer.share(columns, shapes, keys, asked)
        values, own = _values(columns, shared), None if lots is None else lots.to_pylist()
        if asked.most > 1 and shared:
            chosen[_coinciding(_AllShared(shared, values), chosen)] = -1
        failures = []
        alone = np.flatnonzero(chosen < 0)
        for place, row in zip(alone.tolist(), records.take(alone).rows() if len(alone) else (), strict=True):
            try:
                shared.append(self._write_alone(row, own[place] if own else None, asked))
                chosen[place] = len(shared) - 1
            except RowError as error:
                failures.append((row, error))
        rows = np.flatnonzero(chosen >= 0)
        chosen, drawn = chosen[rows], np.zeros(len(rows), np.int64)
        if own:
            pairs = zip(rows.tolist(), chosen.tolist(), strict=True)
            drawn[:] = [draw(shared[at].good, own[row]) for row, at in pairs]
        return Written(rows, _AllShared(shared, values).table(rows, chosen, drawn, asked.top), failures)

    def _in_turns(self, turns: Ints, records: Records, lots: pa.Array | None, asked: Asked) -> Written:
        """For records that would not fit in memory together. `turns` has each row's."""
        places, tables, failures = [], [], []
        for turn in range(turns.max() + 1):
            rows = np.flatnonzero(turns == turn)
            written = self._write(records.take(rows), None if lots is None else lots.take(rows), asked)
            places.append(rows[written.rows])
            tables.append(written.texts)
            failures += written.failures
        rows = np.concatenate(places)
        failures.sort(key=lambda failure: failure[0].row)
        return Written(np.sort(rows), pa.concat_tables(tables).take(rows.argsort()), failures)

    def _write_alone(self, row: Row, lot: str | None, asked: Asked) -> SharedTexts:
        """Its finished texts, as templates with no slots."""
        text = self._generator.generate(
            row.record, Choices(asked.top, asked.beam, asked.require, as_of=asked.as_of), lot
        )
        templates = [Template([each]) for each in (text.text, *text.alternatives)]
        return SharedTexts([text] * len(templates), templates)


def _values(columns: Sequence[Labelled], shared: Sequence[SharedTexts]) -> list[tuple[pa.Array, Ints]]:
    """Every column in each variant in turn, up to the last that some template has a slot for."""
    used = {at for each in shared for template in each.templates for at in template.columns}
    unused = pa.array([], pa.string()), columns[0].codes
    places = (divmod(at, len(columns)) if at in used else None for at in range(max(used, default=0) + 1))
    return [columns[place[1]].printed(VARIANTS[place[0]]) if place else unused for place in places]


def _text_size(records: Records) -> int:
    longest = (pc.max(pc.binary_length(column.values)).as_py() for column in records.fields.values())
    return sum(_WORDS_A_FIELD + size for size in longest)


class _AllShared:
    """Wordings with their texts numbered in one run."""

    def __init__(self, shared: Sequence[SharedTexts], values: Sequence[tuple[pa.Array, Ints]]) -> None:
        self.joiner = Joiner([template for each in shared for template in each.templates], values)
        self.sizes = np.array([len(each.templates) for each in shared], np.int64)
        self.firsts = self.sizes.cumsum() - self.sizes
        self._texts = [text for each in shared for text in each.texts]

    def table(self, rows: Ints, chosen: Ints, drawn: Ints, top: int) -> pa.Table:
        firsts, texts = self.firsts[chosen], self._texts
        best = firsts + drawn
        counts = np.minimum(self.sizes[chosen], top) - 1
        bounds = np.concatenate([[0], counts.cumsum()])
        ranks = np.arange(bounds[-1]) - bounds[:-1].repeat(counts)
        others = firsts.repeat(counts) + ranks + (ranks >= drawn.repeat(counts))
        return pa.table(
            {
                "text": self.joiner.join(rows, best),
                "alternatives": pa.ListArray.from_arrays(
                    bounds, self.joiner.join(rows.repeat(counts), others)
                ),
                "score": pa.array([text.score for text in texts], pa.float64()).take(best),
                "status": pa.array([text.status for text in texts], pa.string()).take(best),
                "omitted": pa.array([text.omitted for text in texts], _STRINGS).take(best),
            }
        )


def _coinciding(shared: _AllShared, chosen: Ints) -> Ints:
    """The rows whose values make two templates give one text, so that a further draft must stand in."""
    rows = np.flatnonzero(chosen >= 0)
    firsts, sizes = shared.firsts[chosen[rows]], shared.sizes[chosen[rows]]
    texts = [shared.joiner.join(rows, firsts + np.minimum(rank, sizes - 1)) for rank in range(sizes.max())]
    same = np.zeros(len(rows), np.bool_)
    for one, other in combinations(range(len(texts)), 2):
        same |= as_mask(pc.equal(texts[one], texts[other])) & (other < sizes)
    return rows[same]
