"""Many elements of a user's pipeline at once. Plain rows are written in bulk, and any other by itself."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.errors import RowError
from dnlg.formats.records.batches import arrow_records, transposed
from dnlg.formats.records.columnar import Ints, Records, as_mask, patched, read_columns
from dnlg.formats.tabular.parquet import batch_entries
from dnlg_pipelines.dataflow.stages import Broadcast
from dnlg_pipelines.generation.writing import Request, model_of
from dnlg_pipelines.transforms.rows import UNWRITABLE, Answer, answer, as_mapping, content_id
from dnlg_pipelines.transforms.step import Step

FEWEST = 10  # rows that repay making columns of them


def answer_all(elements: Sequence[object], step: Step, model: Broadcast) -> list[Answer]:
    alike: dict[tuple[str, ...], dict[int, Mapping[str, object]]] = defaultdict(dict)
    for place, element in enumerate(() if step.trees else elements):
        with suppress(RowError):
            row = as_mapping(element, False)
            alike[tuple(row)][place] = row
    answers: dict[int, Answer] = {}
    for names, rows in alike.items():
        if len(rows) >= FEWEST and all(isinstance(name, str) for name in names):
            places = list(rows)
            answers |= {places[at]: found for at, found in _answer_alike(list(rows.values()), step, model)}
    return [answers.get(place) or answer(element, step, model) for place, element in enumerate(elements)]


def _answer_alike(rows: list[Mapping[str, object]], step: Step, model: Broadcast) -> list[tuple[int, Answer]]:
    try:
        found = read_columns(transposed(rows), step.piece(list(rows[0])))
    except (RowError, *UNWRITABLE):
        found = None
    if not found:
        return []
    places, texts = _write(found[0], lambda places: [rows[at] for at in places.tolist()], step, model)
    return [(at, Answer(row, False)) for at, row in zip(places.tolist(), texts.to_pylist(), strict=True)]


def answer_batch(batch: pa.RecordBatch, step: Step, model: Broadcast, schema: pa.Schema) -> pa.Table:
    """A row for each of the batch's, in order. `schema` has the columns of both texts and rejected rows."""
    places: Ints = np.arange(0)
    tables = []
    if (
        not step.trees
        and len(batch) >= FEWEST
        and (found := arrow_records(pa.table(batch), step.piece(batch.schema.names)))
    ):
        places, texts = _write(
            found[0], lambda some: [e.cells for e in batch_entries(batch.take(some))], step, model
        )
        tables.append(texts)
    others = np.setdiff1d(np.arange(len(batch)), places, assume_unique=True)
    answers = _one_by_one(batch.take(others), step, model)
    tables.insert(0, pa.Table.from_pylist([each.columns for each in answers], schema))
    table = pa.concat_tables(tables, promote_options="default")
    return table.take(np.concatenate([others, places]).argsort()) if len(others) else table


def _write(
    records: Records, elements: Callable[[Ints], Sequence[object]], step: Step, model: Broadcast
) -> tuple[Ints, pa.Table]:
    """The places of the records that got a text, and those texts."""
    request = Request(model, step.digest, step.choices, step.asked.keep)
    texts, _ = model_of(request).write_table(records, step.choices, step.asked.keep)
    places = texts["row"].to_numpy()
    ids = records.ids.filter(np.isin(records.positions, places))
    unnamed = as_mask(pc.is_null(ids))
    ids = patched(ids, unnamed, [content_id(each) for each in elements(places[unnamed])])
    texts = texts.set_column(texts.column_names.index("id"), "id", ids)
    return places, texts.set_column(texts.column_names.index("row"), "row", pa.nulls(len(ids), pa.int64()))


def _one_by_one(batch: pa.RecordBatch, step: Step, model: Broadcast) -> list[Answer]:
    return [
        answer(_readable(batch.slice(position, 1)), step, model, entry.cells)
        if isinstance(entry.cells, RowError)
        else answer(entry.cells, step, model)
        for position, entry in enumerate(batch_entries(batch))
    ]


def _readable(row: pa.RecordBatch) -> dict[str, object]:
    """The other cells of a row that has one Python cannot hold, so that it keeps its id."""
    cells: dict[str, object] = {}
    for column in range(row.num_columns):
        entry = next(batch_entries(row.select([column])), None)
        if entry and not isinstance(entry.cells, RowError):
            cells |= entry.cells
    return cells
