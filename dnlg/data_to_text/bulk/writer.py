"""Gives a batch of records the texts that the generator gives each alone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.bans import SPARE_TEXTS, is_banned, suspect_pattern
from dnlg.choices import Choices
from dnlg.data_to_text.bulk.joining import Joiner, Template
from dnlg.data_to_text.bulk.labelling import Labelled, labelled, shapes_of
from dnlg.data_to_text.bulk.sharing import Asked, SharedTexts, Sharer
from dnlg.data_to_text.bulk.spanning import spans_of
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.variety import draw, texts_wanted
from dnlg.errors import RowError
from dnlg.formats.columnar import Ints, Records, as_mask, matches
from dnlg.records import Row
from dnlg.texts import Text

SHAPES_AT_ONCE = 2_000  # their drafts are all held meanwhile
_BYTES_AT_ONCE = 1 << 27
_WORDS_A_FIELD, _SPANS_A_FIELD = 50, 600  # bytes, at a generous guess
_STRINGS = pa.list_(pa.string())


@dataclass(frozen=True)
class Written:
    rows: Ints  # the places of the records that got a text
    texts: pa.Table  # `text`, `alternatives`, `score`, `status` and `omitted`; `spans` or `uses` if asked for
    failures: list[tuple[Row, RowError]]


class BulkWriter:
    def __init__(self, generator: Generator) -> None:
        self._generator, self._sharer = generator, Sharer(generator.writer, generator.sources)

    def write(self, records: Records, choices: Choices, lots: pa.Array | None) -> Written:
        """With `lots`, each row's own chooses among its good texts."""
        with self._generator.searching:
            return self._write(records, lots, choices)

    def _write(self, records: Records, lots: pa.Array | None, choices: Choices) -> Written:
        wanted = texts_wanted(choices.top, choices.vary)
        most = max(_BYTES_AT_ONCE // (wanted * _text_size(records, choices)), 1)
        if len(records) > most:
            return self._in_turns(np.arange(len(records)) // most, records, lots, choices)
        columns = labelled(records, self._generator.writer, choices)
        shapes, keys = shapes_of(columns, self._generator.writer.tests, choices.as_of)
        if len(keys) > SHAPES_AT_ONCE:
            return self._in_turns(shapes.of // SHAPES_AT_ONCE, records, lots, choices)

        ban = tuple(each.strip() for each in choices.ban)
        searched = replace(choices, top=wanted + SPARE_TEXTS * bool(ban), ban=ban)
        asked = Asked(searched, self._generator.bans(ban, choices.wording), wanted)
        chosen, shared = self._sharer.share(columns, shapes, keys, asked)
        values, own = (
            _values(columns, shared, self._sharer.sources),
            None if lots is None else lots.to_pylist(),
        )
        if (wanted > 1 or choices.max_chars or ban) and shared:
            chosen[_unshared(_AllShared(shared, values), chosen, choices)] = -1
        alone = np.flatnonzero(chosen < 0)
        failures = []
        for place, (row, text) in zip(
            alone.tolist(), self._write_alone(records, alone, own, choices), strict=True
        ):
            if isinstance(text, RowError):
                failures.append((row, text))
            else:  # its finished texts, as templates with no slots
                templates = [Template([each]) for each in (text.text, *text.alternatives)]
                shared.append(SharedTexts([text] * len(templates), templates))
                chosen[place] = len(shared) - 1
        rows = np.flatnonzero(chosen >= 0)
        chosen, drawn = chosen[rows], np.zeros(len(rows), np.int64)
        if own:
            pairs = zip(rows.tolist(), chosen.tolist(), strict=True)
            drawn[:] = [draw(shared[at].good, own[row]) for row, at in pairs]
        return Written(rows, _AllShared(shared, values).table(rows, chosen, drawn, choices), failures)

    def _in_turns(self, turns: Ints, records: Records, lots: pa.Array | None, choices: Choices) -> Written:
        """For records that would not fit in memory together. `turns` has each row's."""
        places, tables, failures = [], [], []
        for turn in range(turns.max() + 1):
            rows = np.flatnonzero(turns == turn)
            written = self._write(records.take(rows), None if lots is None else lots.take(rows), choices)
            places.append(rows[written.rows])
            tables.append(written.texts)
            failures += written.failures
        rows = np.concatenate(places)
        failures.sort(key=lambda failure: failure[0].row)
        return Written(np.sort(rows), pa.concat_tables(tables).take(rows.argsort()), failures)

    def _write_alone(
        self, records: Records, places: Ints, lots: Sequence[str] | None, choices: Choices
    ) -> Iterator[tuple[Row, Text | RowError]]:
        rows = list(records.take(places).rows()) if len(places) else []
        own = [lots[place] if lots else None for place in places.tolist()]
        return zip(
            rows, self._generator.generate_each([row.record for row in rows], choices, own), strict=True
        )


def _values(
    columns: Sequence[Labelled], shared: Sequence[SharedTexts], sources: Mapping[tuple[str, int], int]
) -> list[tuple[pa.Array, Ints]]:
    """For each source, up to the last that some template has a slot for."""
    used = {at for each in shared for template in each.templates for at in template.columns}
    unused = pa.array([], pa.string()), columns[0].codes
    found = [
        columns[at].printed(variant) if number in used else unused
        for (variant, at), number in sources.items()
    ]
    return found[: max(used, default=0) + 1] or [unused]


def _text_size(records: Records, choices: Choices) -> int:
    longest = (pc.max(pc.binary_length(column.values)).as_py() for column in records.fields.values())
    own = sum(len(entry.say.encode()) for entry in choices.wording.own) if choices.wording else 0
    return own + sum(_WORDS_A_FIELD + _SPANS_A_FIELD * choices.explain + size for size in longest)


class _AllShared:
    """Wordings with their texts numbered in one run."""

    def __init__(self, shared: Sequence[SharedTexts], values: Sequence[tuple[pa.Array, Ints]]) -> None:
        self.joiner = Joiner([template for each in shared for template in each.templates], values)
        self.sizes = np.array([len(each.templates) for each in shared], np.int64)
        self.firsts = self.sizes.cumsum() - self.sizes
        self._texts = [text for each in shared for text in each.texts]

    def table(self, rows: Ints, chosen: Ints, drawn: Ints, choices: Choices) -> pa.Table:
        firsts, texts = self.firsts[chosen], self._texts
        best = firsts + drawn
        counts = np.minimum(self.sizes[chosen], choices.top) - 1
        bounds = np.concatenate([[0], counts.cumsum()])
        ranks = np.arange(bounds[-1]) - bounds[:-1].repeat(counts)
        others = firsts.repeat(counts) + ranks + (ranks >= drawn.repeat(counts))
        uses = [[json.dumps(use[:3]) for use in text.uses] for text in texts] if choices.listing else []
        return pa.table(
            {
                "text": self.joiner.join(rows, best),
                "alternatives": pa.ListArray.from_arrays(
                    bounds, self.joiner.join(rows.repeat(counts), others)
                ),
                "score": pa.array([text.score for text in texts], pa.float64()).take(best),
                "status": pa.array([text.status for text in texts], pa.string()).take(best),
                "omitted": pa.array([text.omitted for text in texts], _STRINGS).take(best),
                **({"uses": pa.array(uses, _STRINGS).take(best)} if choices.listing else {}),
                **({"spans": spans_of(texts, self.joiner, rows, best)} if choices.explain else {}),
            }
        )


def _unshared(shared: _AllShared, chosen: Ints, choices: Choices) -> Ints:
    """Rows whose values make a text too long or banned, or two texts alike, so that others must stand in."""
    rows = np.flatnonzero(chosen >= 0)
    firsts, sizes = shared.firsts[chosen[rows]], shared.sizes[chosen[rows]]
    texts = [shared.joiner.join(rows, firsts + np.minimum(rank, sizes - 1)) for rank in range(sizes.max())]
    same = np.zeros(len(rows), np.bool_)
    for one, other in combinations(range(len(texts)), 2):
        same |= as_mask(pc.equal(texts[one], texts[other])) & (other < sizes)
    for text in texts if choices.max_chars else ():
        same |= as_mask(pc.greater(pc.utf8_length(text), choices.max_chars))
    for text in texts if choices.ban else ():
        suspects = np.flatnonzero(matches(text, suspect_pattern(choices.ban)))
        same[suspects] |= np.array(
            [is_banned(t, choices.ban) for t in text.take(suspects).to_pylist()], np.bool_
        )
    return rows[same]
