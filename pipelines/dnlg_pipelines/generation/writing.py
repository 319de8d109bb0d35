"""The generation step itself: a batch of rows in, a table of texts and the rejected rows out."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from dnlg.choices import Choices
from dnlg.errors import DnlgError, RowError
from dnlg.formats import format_record
from dnlg.formats.columnar import Records
from dnlg.hashing import digest
from dnlg.loading import current_folder, load_model
from dnlg.record_model import RecordModel
from dnlg.records import Rejected, Row
from dnlg.storage import Place
from dnlg.texts import Text
from dnlg.texts_table import texts_table
from dnlg.tree_model import TreeModel
from dnlg.treebank import TreeRow
from dnlg_pipelines.dataflow.stages import Broadcast
from dnlg_pipelines.generation.keeping import Rules, clues_in, still_good
from dnlg_pipelines.generation.previous import published_text
from dnlg_pipelines.inputs import reading_trees
from dnlg_pipelines.results.publishing import Manifest, read_manifest


@dataclass(frozen=True)
class Request:
    model: Broadcast = field(repr=False)  # a broadcast of its own, so that other choices do not load it again
    digest: str
    choices: Choices
    keep: tuple[str, ...]
    searched: Broadcast | None = field(default=None, repr=False)  # drafts that searching.py found
    rules: Rules = field(default_factory=Rules)  # for published texts
    cited: str = ""  # names the training rows that spans cite, which the model's digest leaves out


def open_model(folder: Place) -> tuple[Broadcast, RecordModel | TreeModel, Manifest]:
    """As workers will load it, as it is here, and its manifest."""
    current = current_folder(folder)
    described = read_manifest(current)
    files_name = digest(described.get("digest", str(folder)), described.get("checksums"))
    shared = Broadcast(load_model, (current.absolute(),), files_name)
    return shared, shared.get(), described


def write_texts(rows: list[Any], request: Request) -> Iterator[pa.Table | Rejected]:
    """Each of `rows` is a `Row` or a `TreeRow`, alone or with what an earlier output published for it.

    Or they are one batch of `Records`.
    """
    model = model_of(request)
    choices, pairs, authors = request.choices, [], []
    if isinstance(model, RecordModel) and rows and isinstance(rows[0], Records):
        texts, failures = write_records(model, rows[0], request)
        yield from (_reject(row, error) for row, error in failures)
        yield from [texts] if texts.num_rows else ()
        return
    given = [each if isinstance(each, tuple) else (each, {}) for each in rows]
    kept = [(row, _kept(model, row, found, request)) for row, found in given]
    written = model.write_each([row for row, good in kept if not good], choices)
    for row, good in kept:
        text, author = good or (next(written), model.digest)
        if isinstance(text, RowError):
            yield _reject(row, text)
        else:
            pairs.append((row, text))
            authors.append(author)
    if pairs:
        yield texts_table(pairs, authors, request.keep, choices.explain, isinstance(model, TreeModel))


def model_of(request: Request) -> RecordModel | TreeModel:
    model: RecordModel | TreeModel = request.model.get()
    if model.digest != request.digest:
        raise DnlgError("The model was replaced while it was in use. Run the command again.")
    return model


def write_records(
    model: RecordModel, records: Records, request: Request
) -> tuple[pa.Table, list[tuple[Row, RowError]]]:
    if request.searched:
        model.generator.writer.searched = request.searched.get()
    return model.write_table(records, request.choices, request.keep)


def _kept(
    model: RecordModel | TreeModel, row: Any, found: dict[str, str], request: Request
) -> tuple[Text, str] | None:
    if not (published := published_text(found)):
        return None
    text = still_good(model, row, published[0], request.choices, request.rules)
    return (text, published[1]) if text else None


def find_clues(rows: list[tuple[Any, dict[str, str]]], request: Request) -> list[tuple[str, str]]:
    """How the newly banned fragments read: in the published spans, and in texts that are free to use them."""
    banned = request.rules.banned
    free = tuple(each for each in request.choices.ban if each.strip() not in banned)
    published = [(row, pair[0]) for row, found in rows if (pair := published_text(found))]
    choices = replace(request.choices, top=1, explain=True, ban=free)
    written = model_of(request).write_each([row for row, _ in published], choices)
    texts = [text for _, text in published] + [text for text in written if isinstance(text, Text)]
    return sorted(set(clues_in(texts, banned)))


def _reject(row: Row | TreeRow, error: RowError) -> Rejected:
    if isinstance(row, TreeRow):
        return reading_trees.reject(row, "generate", error)
    return Rejected(
        row.id, row.source, row.row, format_record(row.record), "generate", error.code, error.message
    )
