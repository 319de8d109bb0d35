"""Forecasts a run of `generate`, in this process and without writing anything."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from math import sqrt
from typing import Any, get_args

import numpy as np

from dnlg.checking.advice import suggest
from dnlg.checking.contradictions import find_contradictions
from dnlg.checking.unknowns import Unknowns
from dnlg.choices import Choices
from dnlg.errors import DataError, RowError
from dnlg.formats import Piece, ReadOptions
from dnlg.formats.records.batches import Batch, by_row, read_batches
from dnlg.formats.records.columnar import Records
from dnlg.formats.records.columns import fold
from dnlg.formats.registry import format_named
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.output.texts_table import Rows, rows_at
from dnlg.records import Record, Rejected, Row
from dnlg.texts import Status, Text
from dnlg_pipelines.auditing.forecast import Forecast, Reason
from dnlg_pipelines.dataflow.dataset import LARGEST_PART
from dnlg_pipelines.generation import planning
from dnlg_pipelines.inputs import reading, reading_trees

SAMPLE_ROWS, _BATCH_ROWS = 500, 10_000
MOST_PAIRS = 50_000  # of the corpus, and of the input, that are held in memory to be judged
# Of the corpus, beside an input with no texts. Judging all could take longer than the run that is forecast.
FEW_PAIRS = 2_000

_log = logging.getLogger(__name__)


def check(
    inputs: Sequence[str],
    model: RecordModel | TreeModel,
    options: ReadOptions,
    choices: Choices,
    limit: int | None = None,
) -> Forecast:
    """Read every row, and write texts for at most `limit` of them."""
    pieces, choices = planning.plan(inputs, options, model.folder, model, choices)
    if not isinstance(model, RecordModel):
        if text := [piece for piece in pieces if piece.format == "text"]:
            raise DataError(f"{reading.describe(text)} is raw text. Give a CoNLL-U or CoNLL-2009 file.")
        return _forecast(model, pieces, _in_batches(reading_trees.stream(pieces)), choices, limit)[0]

    generator = model.generator
    trained = sample_of(generator.sources.training_rows(), MOST_PAIRS)

    def corpus() -> Iterable[Row]:
        return trained if len(trained) < MOST_PAIRS else generator.sources.training_rows()

    unknowns = Unknowns(generator.writer, generator.ontology, corpus(), choices)

    def counted() -> Iterator[Batch]:
        for batch in (batch for piece in pieces for batch in read_batches(piece, lambda _: LARGEST_PART)):
            if isinstance(batch.accepted, Records):
                unknowns.add_columns(batch.accepted)
            else:
                for row in batch.accepted:
                    unknowns.add(row.record)
            yield batch

    forecast, written, scale = _forecast(model, pieces, counted(), choices, limit)
    worded = set(map(fold, choices.asked_for)) - set(map(fold, choices.require))
    pairs, unsearched = _pairs(trained, pieces)
    is_learned = all(text.status == "learned" for _, text in written)
    return replace(
        forecast,
        unknown_fields=[each for each in unknowns.fields() if fold(each.field) not in worded],
        # Where all wording is learned, no sentence is waiting for a gender.
        unknown_values=[v for v in unknowns.values() if not (is_learned and v.reason.endswith(": gender"))],
        pairs=len(pairs),
        unsearched=unsearched,
        contradictions=find_contradictions(pairs, generator.ontology, generator.writer.model.checker.reader),
        suggestions=[] if is_learned else suggest(written, _distinct(corpus()), generator, scale),
    )


def _forecast(
    model: Any, pieces: Sequence[Piece], batches: Iterable[Batch], choices: Choices, limit: int | None
) -> tuple[Forecast, list[tuple[Any, Text]], float]:
    """With the sample's texts, and how many of the input's rows each stands for."""
    reasons: dict[str, Reason] = {}
    read = Counter[bool]()

    def reject(row: Any, error: Rejected | RowError, weight: float) -> None:
        first = reasons.get(error.code) or Reason(error.code, 0, row.id, row.source, row.row, error.message)
        reasons[error.code] = replace(first, rows=first.rows + weight)

    def readable() -> Iterator[Rows]:
        for batch in batches:
            read.update({False: len(batch.accepted), True: len(batch.rejected)})
            for row in batch.rejected:
                reject(row, row, 1)
            yield batch.accepted

    sample = _sample(readable(), limit or SAMPLE_ROWS)
    if not (total := read.total()) and not any(piece.only_missing for piece in pieces):
        raise reading.no_rows(pieces)
    _log.info("Trying %s of %s rows", f"{len(sample):,}", f"{total:,}")
    scale, written = read[False] / max(len(sample), 1), []
    for row, text in zip(sample, model.write_each(sample, choices), strict=True):
        if isinstance(text, RowError):
            reject(row, text, scale)
        else:
            written.append((row, text))

    statuses = Counter(text.status for _, text in written)
    sizes = {status: statuses[status] * scale for status in get_args(Status)}
    sizes["rejected"] = sum(reason.rows for reason in reasons.values())
    counts = {name: round(size) for name, size in sizes.items()}
    counts[max(counts, key=counts.__getitem__)] += total - sum(counts.values())  # what rounding lost
    unsaid = Counter(name for _, text in written for name in text.omitted)
    forecast = Forecast(
        rows=total,
        tried=len(sample),
        exact=scale <= 1,
        margin=round(0.98 * sqrt((1 - 1 / scale) / len(sample)), 4) if sample else 0.0,
        counts=counts,
        shares={name: round(size / max(total, 1), 4) for name, size in sizes.items()},
        rejections=[replace(r, rows=round(r.rows)) for r in sorted(reasons.values(), key=lambda r: -r.rows)],
        unsaid={name: round(count * scale) for name, count in unsaid.most_common()},
    )
    return forecast, written, scale


def _in_batches(rows: Iterable[Any]) -> Iterator[Batch]:
    rest = iter(rows)
    return map(by_row, iter(lambda: list(islice(rest, _BATCH_ROWS)), []))


def sample_of(rows: Iterable[Any], size: int) -> list[Any]:
    return _sample((batch.accepted for batch in _in_batches(rows)), size)


def _sample(batches: Iterable[Rows], size: int) -> list[Any]:
    """In input order. Seeded lots pick them, since every nth row could fall in step with the data."""
    draw, lots, chosen = np.random.default_rng(0), np.zeros(0), list[Any]()
    for rows in batches:
        lots = np.append(lots, draw.random(len(rows)))
        kept = np.sort(lots.argsort()[:size])
        new = rows_at(rows, kept[kept >= len(chosen)] - len(chosen))
        chosen = [
            *(chosen[at] for at in kept[kept < len(chosen)]),
            *(new.rows() if isinstance(new, Records) else new),
        ]
        lots = lots[kept]
    return chosen


def _distinct(rows: Iterable[Row]) -> Iterator[Row]:
    """A corpus often has many texts for one record."""
    seen = set()
    for row in rows:
        if (key := hash(row.record)) not in seen:
            seen.add(key)
            yield row


def _pairs(corpus: Iterable[Row], pieces: Sequence[Piece]) -> tuple[list[Row], int]:
    """The table rows and acts that have texts: the corpus's, and the input's unless it repeats them.

    With how many of the corpus's are left out.
    """

    def usable(rows: Iterable[Row | Rejected]) -> Iterator[Row]:
        return (row for row in rows if isinstance(row, Row) and row.text and _is_flat(row.record))

    trained = list(usable(corpus))
    known = {(row.record, row.text) for row in trained}
    with_texts = [
        replace(piece, texts=True)
        for piece in pieces
        if piece.text_column and not format_named(piece.format).parallel
    ]
    given = usable(reading.stream(with_texts))
    if (first := next(given, None)) is None:
        return sample_of(trained, FEW_PAIRS), max(len(trained) - FEW_PAIRS, 0)
    own = (row for row in chain([first], given) if (row.record, row.text) not in known)
    return trained + sample_of(own, MOST_PAIRS), 0


def _is_flat(record: Record) -> bool:
    return not any(fact.kind or fact.subject for fact in record.facts)
