"""Forecasts a run of `generate`, in this process and without writing anything."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import sqrt
from typing import Any, get_args

import numpy as np

from dnlg.checking.advice import Suggestion, suggest
from dnlg.checking.contradictions import Contradiction, find_contradictions
from dnlg.checking.unknowns import UnknownField, Unknowns, UnknownValues
from dnlg.choices import Choices
from dnlg.errors import DataError, RowError
from dnlg.formats import Piece, ReadOptions
from dnlg.formats.records.batches import Batch, by_row, read_batches
from dnlg.formats.records.columnar import Records
from dnlg.formats.records.columns import fold
from dnlg.formats.registry import format_named
from dnlg.models.loading import load_model
from dnlg.models.record_model import RecordModel
from dnlg.output.texts_table import Rows, rows_at
from dnlg.records import Record, Rejected, Row
from dnlg.storage import Place
from dnlg.texts import Status, Text
from dnlg_pipelines.dataflow.dataset import LARGEST_PART
from dnlg_pipelines.generation import planning
from dnlg_pipelines.inputs import reading, reading_trees

SAMPLE_ROWS, _BATCH_ROWS = 500, 10_000
MOST_PAIRS = 50_000  # of the corpus, and of the input, that are held in memory to be judged

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reason:
    """Why rows will be rejected, and the first that is known to be."""

    code: str
    rows: float
    id: str
    source: str
    row: int
    message: str


@dataclass(frozen=True)
class Forecast:
    rows: int
    tried: int  # the rows that a text was written for
    exact: bool
    margin: float  # the most that a share is likely to be off, at 95%
    counts: dict[str, int]  # by status, and `rejected`
    shares: dict[str, float]
    rejections: list[Reason]
    unsaid: dict[str, int]  # by field
    unknown_fields: list[UnknownField] = field(default_factory=list)
    unknown_values: list[UnknownValues] = field(default_factory=list)
    pairs: int = 0  # that were searched for contradictions
    contradictions: list[Contradiction] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)


def check(
    inputs: Sequence[str], folder: Place, options: ReadOptions, choices: Choices, limit: int | None = None
) -> Forecast:
    """Read every row, and write texts for at most `limit` of them."""
    model = load_model(folder)
    pieces, choices = planning.plan(inputs, options, folder, model, choices)
    if not isinstance(model, RecordModel):
        if text := [piece for piece in pieces if piece.format == "text"]:
            raise DataError(f"{reading.describe(text)} is raw text. Give a CoNLL-U or CoNLL-2009 file.")
        return _forecast(model, pieces, _in_batches(reading_trees.stream(pieces)), choices, limit)[0]

    generator = model.generator
    corpus = generator.sources.training_rows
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
    pairs, reader = _pairs(corpus(), pieces), generator.writer.model.checker.reader
    return replace(
        forecast,
        unknown_fields=[each for each in unknowns.fields() if fold(each.field) not in worded],
        unknown_values=unknowns.values(),
        pairs=len(pairs),
        contradictions=find_contradictions(pairs, generator.ontology, reader),
        suggestions=suggest(written, corpus(), generator, scale),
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
    if not (total := read.total()):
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
        shares={name: round(size / total, 4) for name, size in sizes.items()},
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


def _pairs(corpus: Iterable[Row], pieces: Sequence[Piece]) -> list[Row]:
    """The table rows and acts that have texts: the corpus's, and the input's unless it repeats them."""

    def usable(rows: Iterable[Row | Rejected]) -> Iterator[Row]:
        return (row for row in rows if isinstance(row, Row) and row.text and _is_flat(row.record))

    trained = sample_of(usable(corpus), MOST_PAIRS)
    known = {(row.record, row.text) for row in trained}
    with_texts = [
        replace(piece, texts=True)
        for piece in pieces
        if piece.text_column and not format_named(piece.format).parallel
    ]
    own = (row for row in usable(reading.stream(with_texts)) if (row.record, row.text) not in known)
    return trained + sample_of(own, MOST_PAIRS)


def _is_flat(record: Record) -> bool:
    return not any(fact.kind or fact.subject for fact in record.facts)
