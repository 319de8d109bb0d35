"""The job: pick, draft and save."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.errors import UsageError
from dnlg.formats import ReadOptions
from dnlg.formats.records.columns import TEXT_COLUMNS, field_columns, find_column, fold
from dnlg.formats.records.examples import WRITTEN_BY
from dnlg.models.loading import load_model
from dnlg.models.record_model import RecordModel
from dnlg.storage import Place
from dnlg_pipelines.examples import picking, saving
from dnlg_pipelines.examples.asking import Server
from dnlg_pipelines.examples.drafting import Draft, draft
from dnlg_pipelines.inputs import reading

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Drafter:
    server: Server
    cache: Place
    style: str | None = None


@dataclass(frozen=True)
class Saved:
    read: int
    rows: int
    drafted: int
    text_column: str
    flags: tuple[str, ...]  # that `train` needs to read the file


def write_examples(
    inputs: Sequence[str], target: saving.Target, options: ReadOptions, size: int, drafter: Drafter | None
) -> Saved:
    model = _load(target.model) if target.model else None
    pieces = picking.plan(inputs, options, (target.model, model) if target.model and model else None)
    target.check(reading.paths(pieces))  # before anything is paid for
    picked = picking.pick(pieces, size, model)
    facts = saving.facts_of(picked.rows, field_columns(pieces))

    id_column = reading.commonest([piece.id_column for piece in pieces]) or "id"
    named = options.text_column or (model.columns.text if model else None)
    text_column = named or reading.commonest([piece.text_column for piece in pieces]) or "text"
    if find_column([id_column, *facts[0]], text_column):
        raise UsageError(f"{text_column!r} cannot hold the texts too. Give --text-column another name.")

    drafts = [Draft()] * len(picked.rows)
    if drafter:
        lang = model.generator.ontology.settings.lang if model else None
        drafts = draft(picked, drafter.server, drafter.cache, drafter.style, lang)
    rows = []
    for row, cells, own in zip(picked.rows, facts, drafts, strict=True):
        if own.fault:
            _log.info("Dropped the draft for %s: it %s.", row.id, own.fault)
        mark = {WRITTEN_BY: [f"model-written: {drafter.server.model}"] * bool(own.text)} if drafter else {}
        rows.append({id_column: [row.id], **cells, text_column: [own.text], **mark})
    saving.save(rows, target)

    could_be_text = [name for name in (*facts[0], text_column) if fold(name) in TEXT_COLUMNS]
    flags = (
        *(("--text-column", text_column) if could_be_text != [text_column] else ()),
        *(("--id-column", id_column) if fold(id_column) != "id" else ()),
        *(("--dates", options.dates) if options.dates == "as-written" else ()),
        *(("--decimal", options.decimal) if options.decimal == "as-written" else ()),
    )
    return Saved(picked.read, len(rows), sum(bool(own.text) for own in drafts), text_column, flags)


def _load(folder: Place) -> RecordModel:
    if not isinstance(model := load_model(folder), RecordModel):
        raise UsageError(f"{folder} learned from trees. Give a model of records, or leave --model out.")
    return model
