"""The phrases of an output's texts, counted on a bounded number of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dnlg.choices import Choices
from dnlg.data_to_text.review.checking import known_fields, names_in
from dnlg.models.record_model import RecordModel
from dnlg.records import NOT_APPROVED, Row
from dnlg.wording.listing import Listed, merged
from dnlg_pipelines.results.publishing import Manifest


@dataclass(frozen=True)
class Counted:
    phrases: list[Listed]
    needed: frozenset[str]  # the ids of those in rows that were rejected for want of approval
    estimated_from: int  # the rows behind the counts, or 0 if they are all the rows
    fields: list[str]  # that the model or these rows have


def count_phrases(
    rows: Sequence[tuple[Row, bool]], model: RecordModel, choices: Choices, manifest: Manifest
) -> Counted:
    """`rows` are in input order, as `dnlg wording` meets them, each with whether it was rejected."""
    every, rejected = [row for row, _ in rows], [row for row, is_rejected in rows if is_rejected]
    phrases, _ = model.list_phrases(every, choices)
    needed = {each.id: each.rows for each in model.list_phrases(rejected, choices)[0]}
    written, unapproved = manifest["counts"]["written"], manifest["reasons"].get(NOT_APPROVED, 0)
    # The two kinds of row are sampled at different rates.
    per_written = written / max(len(every) - len(rejected), 1)
    per_rejected = unapproved / max(len(rejected), 1)

    def scaled(phrase: Listed) -> Listed:
        of_rejected = needed.get(phrase.id, 0)
        return replace(
            phrase, rows=round((phrase.rows - of_rejected) * per_written + of_rejected * per_rejected)
        )

    given = (name for row in every for name in names_in(row.record))
    return Counted(
        merged(map(scaled, phrases)),
        frozenset(needed),
        len(rows) if len(rows) < written + unapproved else 0,
        sorted(known_fields(model.generator.ontology, given)),
    )
