"""The generation step itself: a batch of rows in, a table of texts and the rejected rows out."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dnlg.choices import Choices
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.writer import Query
from dnlg.errors import DnlgError, RowError
from dnlg.formats import format_record
from dnlg.models.loading import current_folder, load_model
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.output.text_columns import Failures
from dnlg.output.texts_table import Rows, are_written, rows_at, texts_table
from dnlg.records import Rejected, Row
from dnlg.storage import Place
from dnlg.treebank import TreeRow
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset
from dnlg_pipelines.generation.keeping import Rules, clues_in, still_good
from dnlg_pipelines.generation.previous import Published
from dnlg_pipelines.inputs import reading_trees
from dnlg_pipelines.inputs.reading_columns import rows_in
from dnlg_pipelines.results.publishing import Manifest, read_manifest


@dataclass(frozen=True)
class Request:
    model: Broadcast = field(repr=False)  # a broadcast of its own, so that other choices do not load it again
    digest: str
    choices: Choices
    keep: tuple[str, ...]
    searched: Broadcast | None = field(default=None, repr=False)  # candidates that searching.py found
    rules: Rules = field(default_factory=Rules)  # for published texts
    cited: str = ""  # names the training rows that spans cite, which the model's digest leaves out


def open_model(folder: Place) -> tuple[Broadcast, RecordModel | TreeModel, Manifest]:
    """As workers will load it, as it is here, and its manifest."""
    current = current_folder(folder)
    described = read_manifest(current)
    files_name = digest(described.get("digest", str(folder)), described.get("checksums"))
    shared = Broadcast(load_model, (current.absolute(),), files_name)
    return shared, shared.get(), described


def by_query(searched: Dataset) -> dict[Query, list[Candidate]]:
    return dict(searched.read())


def write_texts(part: list[Any], request: Request) -> Iterator[pa.Table | Rejected]:
    return _with_rejected(*_write(rows_in(part), request))


def write_or_keep(rows: Rows, published: Published, request: Request) -> Iterator[pa.Table | Rejected]:
    """Only the rows whose published text is missing, or no longer good, are written."""
    places, texts = still_good(model_of(request), rows, published, request.choices, request.rules)
    hashes = published.hashes.take(places) if len(places) < len(rows) else published.hashes
    kept = texts_table(
        rows_at(rows, places), texts.drop_columns("model"), texts["model"], request.keep, hashes
    )
    if len(places) == len(rows):
        return _with_rejected(kept, [])
    others = np.setdiff1d(np.arange(len(rows)), places, assume_unique=True)
    written, failures = _write(new := rows_at(rows, others), request)
    order = np.concatenate([places, others[are_written(new, failures)]]).argsort()
    return _with_rejected(pa.concat_tables([kept, written]).take(order), failures)


def _write(rows: Rows, request: Request) -> tuple[pa.Table, Failures]:
    model = model_of(request)
    if request.searched and isinstance(model, RecordModel):
        model.generator.writer.searched = request.searched.get()
    return model.write_table(rows, request.choices, request.keep)


def _with_rejected(texts: pa.Table, failures: Failures) -> Iterator[pa.Table | Rejected]:
    yield from (_reject(row, error) for row, error in failures)
    yield from [texts] if texts.num_rows else ()


def model_of(request: Request) -> RecordModel | TreeModel:
    model: RecordModel | TreeModel = request.model.get()
    if model.digest != request.digest:
        raise DnlgError("The model was replaced while it was in use. Run the command again.")
    return model


def find_clues(rows: Rows, published: Published, request: Request) -> list[tuple[str, str]]:
    """How the newly banned fragments read: in the published spans, and in texts that are free to use them."""
    banned = request.rules.banned
    free = tuple(each for each in request.choices.ban if each.strip() not in banned)
    choices = replace(request.choices, top=1, explain=True, ban=free)
    written, _ = model_of(request).write_table(rows_at(rows, published.places), choices)
    return sorted({*clues_in(published.texts, banned), *clues_in(written, banned)})


def _reject(row: Row | TreeRow, error: RowError) -> Rejected:
    if isinstance(row, TreeRow):
        return reading_trees.reject(row, "generate", error)
    return Rejected(
        row.id, row.source, row.row, format_record(row.record), "generate", error.code, error.message
    )
