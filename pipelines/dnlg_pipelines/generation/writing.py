"""The generation step itself: a batch of rows in, a table of texts and the rejected rows out."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from dnlg.bans import is_banned
from dnlg.choices import Choices
from dnlg.errors import DnlgError, RowError
from dnlg.formats import format_record
from dnlg.formats.columnar import Records
from dnlg.formats.columns import fold
from dnlg.formats.tables import is_named
from dnlg.record_model import RecordModel
from dnlg.records import Rejected, Row
from dnlg.texts import Text
from dnlg.texts_table import texts_table
from dnlg.tree_model import TreeModel
from dnlg.treebank import TreeRow
from dnlg_pipelines.dataflow.stages import Broadcast
from dnlg_pipelines.generation.previous import published_text
from dnlg_pipelines.inputs import reading_trees


@dataclass(frozen=True)
class Request:
    model: Broadcast = field(repr=False)  # a broadcast of its own, so that other choices do not load it again
    digest: str
    choices: Choices
    keep: tuple[str, ...]
    searched: Broadcast | None = field(default=None, repr=False)  # drafts that searching.py found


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
    kept = [(row, _still_good(row, published_text(found), choices)) for row, found in given]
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
        model.generator.fields.searched = request.searched.get()
    return model.write_table(records, request.choices, request.keep)


def _still_good(row: Any, published: tuple[Text, str] | None, choices: Choices) -> tuple[Text, str] | None:
    if not published:
        return None
    text, author = published
    if _holds_banned(text, choices.ban) or (choices.require and _omits_required(text, row, choices)):
        return None
    alternatives = [other for other in text.alternatives if not is_banned(other, choices.ban)]
    return replace(text, alternatives=tuple(alternatives[: choices.top - 1])), author


def _holds_banned(text: Text, ban: tuple[str, ...]) -> bool:
    return is_banned(text.text, ban) or any(span.fragment in ban for span in text.spans if span.fragment)


def _omits_required(text: Text, row: Row, choices: Choices) -> bool:
    required, omitted = set(map(fold, choices.require)), set(map(fold, text.omitted))
    facts = (fact for fact in row.record.facts if is_named(fact, required))
    return any(fold(fact.name) in omitted for fact in facts)


def _reject(row: Row | TreeRow, error: RowError) -> Rejected:
    if isinstance(row, TreeRow):
        return reading_trees.reject(row, "generate", error)
    return Rejected(
        row.id, row.source, row.row, format_record(row.record), "generate", error.code, error.message
    )
