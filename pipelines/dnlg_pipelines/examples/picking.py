"""Reads every row once, in bounded memory, and picks those whose texts would teach the most."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dnlg.checking.advice import teaching_rows
from dnlg.checking.census import Census
from dnlg.choices import Choices
from dnlg.errors import DataError, UsageError
from dnlg.formats import Piece, ReadOptions, check_settled, holds_trees, plan_pieces
from dnlg.formats.cells.evidence import without_hidden
from dnlg.formats.records.columns import find_text_column, is_plain_table
from dnlg.models.record_model import RecordModel
from dnlg.records import Rejected, Row
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg_pipelines.auditing.checking import sample_of
from dnlg_pipelines.generation import planning
from dnlg_pipelines.inputs import reading

SAMPLE_ROWS = 1_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Picked:
    rows: list[Row]  # the best first
    pool: list[Row]  # those that they were picked from
    read: int


def plan(inputs: Sequence[str], options: ReadOptions, model: tuple[Place, RecordModel] | None) -> list[Piece]:
    """A column that `train` would take for the texts is no fact here either."""
    pieces = planning.plan(inputs, options, *model, Choices())[0] if model else plan_pieces(inputs, options)
    if holds_trees(pieces):
        raise UsageError(f"{reading.describe(pieces)} holds trees or raw text. Give a table, MRs or triples.")
    if not options.text_column and not (model and model[1].columns.text):
        pieces = [without_hidden(replace(piece, text_column=find_text_column(piece))) for piece in pieces]
        if found := reading.commonest([piece.text_column for piece in pieces if is_plain_table(piece)]):
            _log.info("%r is taken for the texts. If it is a fact, give --text-column another name.", found)
    check_settled(pieces)
    return pieces


def pick(pieces: Sequence[Piece], size: int, model: RecordModel | None) -> Picked:
    census, rejected = Census(), 0
    first: Rejected | None = None

    def counted() -> Iterator[Row]:
        nonlocal rejected, first
        for row in reading.stream(pieces):
            if isinstance(row, Row):
                census.add(row)
                yield row
            else:
                rejected, first = rejected + 1, first or row

    sample = sample_of(counted(), max(SAMPLE_ROWS, 4 * size))
    if first:
        why = f"{rejected:,}, first at {first.source} row {first.row} (from 0): {first.message}"
        if not sample:
            raise DataError(f"No row of {reading.describe(pieces)} can be used. Rejected: {why}")
        _log.warning("Rows that cannot be read were passed over: %s", why)
    if not sample:
        raise reading.no_rows(pieces)

    def corpus() -> Iterator[Row]:
        return (row for row in (model.generator.sources.training_rows() if model else ()) if row.text)

    distinct = {row.record: row for row in reversed([*sample, *census.showing()])}
    for row in corpus():
        distinct.pop(row.record, None)
    if not (pool := list(reversed(distinct.values()))):
        raise DataError(
            f"The model has texts for the rows of {reading.describe(pieces)} already. "
            "Give the rows that it is to write for."
        )
    if not model or not any(corpus()):
        return Picked(teaching_rows(pool, size, census), pool, census.rows + rejected)
    texts = [text if isinstance(text, Text) else None for text in model.write_each(pool, Choices())]
    rows = teaching_rows(pool, size, census, corpus, (model.generator, texts))
    return Picked(rows, pool, census.rows + rejected)
