"""Fits a run's inputs to a model: how they are read, and which of their columns differ from training."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

from dnlg.choices import Choices
from dnlg.data_to_text.review.checking import names_in
from dnlg.errors import UsageError
from dnlg.formats import Piece, ReadOptions, check_settled, holds_trees, plan_pieces
from dnlg.formats.cells.evidence import without_doubts
from dnlg.formats.files.checksums import Scan, scan_here
from dnlg.formats.records.columns import field_columns, fold, is_plain_table, listed, nearest
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.records import Row
from dnlg.storage import Place
from dnlg_pipelines.inputs import reading, reading_trees

_ROWS_SEARCHED = 10_000  # for the slots or properties that a wording file names

_log = logging.getLogger(__name__)


def plan(
    inputs: Sequence[str],
    options: ReadOptions,
    folder: Place,
    model: RecordModel | TreeModel,
    choices: Choices,
    scan: Scan = scan_here,
) -> tuple[list[Piece], Choices]:
    """With the choices' fields as the inputs spell them."""
    pieces = _plan(inputs, options, model, choices.asked_for, scan)
    _check_kinds(pieces, folder, model, options, choices)
    if not isinstance(model, RecordModel):
        return pieces, choices
    if choices.wording:
        is_table = all(map(is_plain_table, pieces))
        rows = () if is_table else islice(reading.stream(pieces), _ROWS_SEARCHED)
        names = (name for row in rows if isinstance(row, Row) for name in names_in(row.record))
        model.check_wording(choices, dict.fromkeys(chain(field_columns(pieces), names)), is_all=is_table)
    require = reading.resolve_required(pieces, choices.require, model.generator.ontology.fields)
    return pieces, replace(choices, require=require)


def _check_kinds(
    pieces: list[Piece], model: Place, loaded: RecordModel | TreeModel, options: ReadOptions, choices: Choices
) -> None:
    trees = isinstance(loaded, TreeModel)
    if holds_trees(pieces) != trees:
        held, taken = ("records", "trees") if trees else ("trees or raw text", "records")
        raise UsageError(
            f"{reading.describe(pieces)} holds {held}, and {model} learned from {taken}. "
            "Train a model on data of the input's kind."
        )
    if isinstance(loaded, TreeModel):
        reading_trees.refuse_columns(options, choices.require)
        if options.only_missing:
            raise UsageError(
                "--only-missing is for a table with a column of texts, not for trees. Leave it out."
            )
        if choices.baseline and not loaded.scheme:
            _log.warning(
                "The baseline's rules read UD's tags and features. On other trees they insert few words."
            )
    choices.check(trees)


def _plan(
    inputs: Sequence[str],
    options: ReadOptions,
    model: RecordModel | TreeModel,
    require: Sequence[str],
    scan: Scan,
) -> list[Piece]:
    """Read the inputs as the training data was read, except where the user says otherwise."""
    if isinstance(model, TreeModel):
        return plan_pieces(inputs, options, scan)
    columns = model.columns
    options = replace(
        options, dates=options.dates or columns.dates, decimal=options.decimal or columns.decimal
    )
    options = replace(
        options, text_column=options.text_column or columns.text, texts=False, types=columns.types
    )
    pieces = plan_pieces(inputs, options, scan)
    pieces = reading.with_known_columns(pieces, options.id_column or columns.id, columns.ignore)
    if options.only_missing and not any(piece.text_column for piece in pieces):
        _log.warning(
            "%s has no column of texts, so every row gets one. If it has, name it with --text-column.",
            reading.describe(pieces),
        )
    unsaid = model.unsaid(field_columns(pieces), require)
    pieces = [without_doubts(piece, unsaid) for piece in pieces]
    check_settled(pieces)
    return pieces


def unseen_columns(
    pieces: list[Piece], model: RecordModel, choices: Choices, keep: Sequence[str]
) -> list[str]:
    asked = set(map(fold, choices.asked_for))
    unseen = [name for name in model.unseen(field_columns(pieces)) if fold(name) not in asked]
    kept, absent = set(map(fold, keep)), _absent_fields(pieces, model)
    if surprising := [column for column in unseen if fold(column) not in kept]:
        _log.warning(
            "These columns were not seen in training, and are left unsaid: %s. "
            "Rename one to match, say it with --require, or hide it with --ignore.",
            ", ".join(_with_nearest(column, absent) for column in surprising),
        )
    return unseen


def _with_nearest(column: str, trained: list[str]) -> str:
    return (
        f"{column!r} (the nearest trained is {found!r})"
        if (found := nearest(column, trained))
        else repr(column)
    )


def _absent_fields(pieces: list[Piece], model: RecordModel) -> list[str]:
    given = {fold(name) for piece in pieces for name in (*piece.columns, *piece.objects, *piece.ignore)}
    return sorted(name for name in model.generator.ontology.columns if fold(name) not in given)


def missing_columns(pieces: list[Piece], model: RecordModel) -> list[str]:
    """The fields that the corpus's texts mention and a table lacks. MRs differ from row to row anyway."""
    if not all(map(is_plain_table, pieces)):
        return []
    unsaid = model.generator.writer.selection.unsaid()
    if missing := [name for name in _absent_fields(pieces, model) if name not in unsaid]:
        _log.warning(
            "Training had these fields, and %s lacks them: %s. Its texts will not mention them.",
            reading.describe(pieces),
            listed(missing),
        )
    return missing
