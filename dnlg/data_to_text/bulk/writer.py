"""Gives a batch of records the texts that the generator gives each alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.data_to_text.bulk.joining import Joiner, Template
from dnlg.data_to_text.bulk.labelling import Labelled, labelled, shapes_of
from dnlg.data_to_text.bulk.sharing import Asked, Sharer, Wording
from dnlg.data_to_text.generator import BEAM, Generator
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
        self._generator, self._sharer = generator, Sharer(generator.fields)

    def write(
        self,
        records: Records,
        top: int,
        beam: int | None,
        require: Collection[str],
        lots: Sequence[str] | None,
    ) -> Written:
        """With `lots`, each row's own chooses among its good texts."""
        asked = Asked(beam or BEAM, texts_wanted(top, lots is not None), tuple(require))
        with self._generator.searching:
            runs = list(self._runs(records, np.arange(len(records)), top, asked, lots))
        if len(runs) == 1:
            return runs[0]
        rows, texts = np.concatenate([run.rows for run in runs]), pa.concat_tables(run.texts for run in runs)
        failures = sorted((each for run in runs for each in run.failures), key=lambda each: each[0].row)
        return Written(np.sort(rows), texts.take(rows.argsort()), failures)

    def _runs(
        self, records: Records, places: Ints, top: int, asked: Asked, lots: Sequence[str] | None
    ) -> Iterator[Written]:
        """Split the records until each run of them fits in memory."""
        most = max(_BYTES_AT_ONCE // (asked.most * _text_size(records)), 1)
        runs: Ints = np.arange(len(records)) // most
        if len(records) <= most:
            columns = labelled(records, self._generator.fields)
            shapes, keys = shapes_of(columns)
            if len(keys) <= SHAPES_AT_ONCE:
                chosen, wordings = self._sharer.share(columns, shapes, keys, asked)
                own = lots and [lots[place] for place in places.tolist()]
                written = self._write(records, columns, chosen, wordings, top, asked, own)
                yield Written(places[written.rows], written.texts, written.failures)
                return
            runs = shapes.of // SHAPES_AT_ONCE
        for run in range(runs.max() + 1):
            rows = np.flatnonzero(runs == run)
            yield from self._runs(records.take(rows), places[rows], top, asked, lots)

    def _write(
        self,
        records: Records,
        columns: Sequence[Labelled],
        chosen: Ints,
        wordings: list[Wording],
        top: int,
        asked: Asked,
        lots: Sequence[str] | None,
    ) -> Written:
        values = [column.printed() for column in columns]
        if asked.most > 1 and wordings:
            chosen[_coinciding(_Wordings(wordings, values), chosen)] = -1
        failures = []
        alone = np.flatnonzero(chosen < 0)
        for place, row in zip(alone.tolist(), records.take(alone).rows() if len(alone) else (), strict=True):
            lot = lots[place] if lots else None
            try:
                text = self._generator.generate(row.record, top, asked.beam, asked.require, False, (), lot)
            except RowError as error:
                failures.append((row, error))
            else:
                chosen[place] = len(wordings)
                templates = [Template([each]) for each in (text.text, *text.alternatives)]
                wordings.append(Wording([text] * len(templates), templates))
        rows = np.flatnonzero(chosen >= 0)
        chosen = chosen[rows]
        drawn = np.zeros(len(rows), np.int64)
        if lots:
            drawn[:] = [
                draw(wordings[at].good, lots[row])
                for row, at in zip(rows.tolist(), chosen.tolist(), strict=True)
            ]
        return Written(rows, _Wordings(wordings, values).table(rows, chosen, drawn, top), failures)


def _text_size(records: Records) -> int:
    longest = (pc.max(pc.binary_length(column.values)).as_py() for column in records.fields.values())
    return sum(_WORDS_A_FIELD + size for size in longest)


class _Wordings:
    """Wordings with their texts numbered in one run."""

    def __init__(self, wordings: Sequence[Wording], values: Sequence[tuple[pa.Array, Ints]]) -> None:
        self.joiner = Joiner([template for each in wordings for template in each.templates], values)
        self.sizes = np.array([len(each.templates) for each in wordings], np.int64)
        self.firsts = self.sizes.cumsum() - self.sizes
        self._texts = [text for each in wordings for text in each.texts]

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


def _coinciding(wordings: _Wordings, chosen: Ints) -> Ints:
    """The rows whose values make two templates give one text, so that a further draft must stand in."""
    rows = np.flatnonzero(chosen >= 0)
    firsts, sizes = wordings.firsts[chosen[rows]], wordings.sizes[chosen[rows]]
    texts = [wordings.joiner.join(rows, firsts + np.minimum(rank, sizes - 1)) for rank in range(sizes.max())]
    same = np.zeros(len(rows), np.bool_)
    for one, other in combinations(range(len(texts)), 2):
        same |= as_mask(pc.equal(texts[one], texts[other])) & (other < sizes)
    return rows[same]
