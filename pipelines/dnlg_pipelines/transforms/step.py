"""What a user's pipeline asks of the generation step, checked on the driver before anything runs."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from dnlg.choices import Choices, Options, as_names, check_known, only_choices, refuse
from dnlg.errors import UsageError
from dnlg.formats import Piece
from dnlg.formats.records.columns import (
    check_distinct,
    check_named_columns,
    field_columns,
    find_column,
    fold,
    is_plain_table,
    resolve_columns,
)
from dnlg.models.record_model import Columns, RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.output.texts_table import texts_schema
from dnlg_pipelines.dataflow.encoding import REJECTED
from dnlg_pipelines.inputs import reading

_log = logging.getLogger(__name__)


class StepOptions(Options, total=False):
    """The flags of `dnlg generate` that bear on a single row."""

    top: int
    keep: Collection[str]
    ignore: Collection[str]
    id_column: str | None
    text_column: str | None


@dataclass(frozen=True)
class Step:
    """All that a worker needs besides the model."""

    digest: str
    trees: bool
    choices: Choices
    asked: Piece  # how the user wants rows read
    remembered: Columns  # how the training data was read

    def piece(self, columns: Sequence[str]) -> Piece:
        """How to read a row that has these columns."""
        piece = replace(self.asked, columns=tuple(columns))
        id_column = piece.id_column or self.remembered.id
        return reading.with_known_columns([piece], id_column, self.remembered.ignore)[0]

    @property
    def texts_schema(self) -> pa.Schema:
        return texts_schema(self.asked.keep, self.choices.explain, self.trees)

    @property
    def rejected_schema(self) -> pa.Schema:
        return pa.schema([*REJECTED, *(pa.field(name, pa.string()) for name in self.asked.keep)])


def plan_step(model: RecordModel | TreeModel, source: str, options: StepOptions) -> Step:
    check_known(options, StepOptions.__annotations__)
    trees = isinstance(model, TreeModel)
    choices = Choices.of(options.get("top", 1), only_choices(options), trees)
    if trees:
        refuse({name: options.get(name) for name in ("ignore", "text_column")}, trees)
    remembered = model.columns if isinstance(model, RecordModel) else Columns(None, None, ())
    asked = Piece(
        source,
        "parquet",
        text_column=options.get("text_column") or remembered.text,
        id_column=options.get("id_column"),
        ignore=as_names(options.get("ignore")),
        keep=as_names(options.get("keep")),
        types=remembered.types,
    )
    taken = [*texts_schema((), choices.explain, trees).names, *REJECTED.names]
    for name in asked.keep:
        if find_column(taken, name):  # in any letter case, since Spark tells no case from another
            raise UsageError(f"keep={name!r}: the result has a column of that name. Rename it in the input.")
        taken.append(name)
    return Step(model.digest, trees, choices, asked, remembered)


def check_columns(step: Step, model: RecordModel | TreeModel, columns: Sequence[str]) -> None:
    """Where the input has a schema, refuse and warn as `dnlg generate` does over a file's header."""
    source = f"the {step.asked.source.title()} input"
    check_distinct(source, columns)
    if step.trees and not find_column(columns, "conll"):
        raise UsageError(
            "The model learned from trees, and the input has no column `conll`. "
            "Put each tree's lines there, as one string."
        )
    check_named_columns([resolve_columns(replace(step.asked, source=source, columns=tuple(columns)))])
    if isinstance(model, RecordModel):
        pieces = [replace(step.piece(columns), source=source)]
        reading.resolve_required(pieces, step.choices.require)
        model.check_wording(step.choices, field_columns(pieces), is_all=is_plain_table(pieces[0]))
        meant = set(map(fold, (*step.choices.asked_for, *step.asked.keep)))
        if unseen := [name for name in model.unseen(field_columns(pieces)) if fold(name) not in meant]:
            _log.warning(
                "These columns were not seen in training, and are left unsaid: %s. "
                "Say one with `require`, or hide it with `ignore`.",
                ", ".join(map(repr, unseen)),
            )
