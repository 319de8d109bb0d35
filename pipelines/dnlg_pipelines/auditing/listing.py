"""The job that lists the phrases of a run's texts in a wording file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dnlg import storage
from dnlg.choices import Choices
from dnlg.errors import DnlgError, UsageError
from dnlg.formats import ReadOptions
from dnlg.models.record_model import RecordModel
from dnlg.storage import Place
from dnlg.wording.entries import NO_WORDING, Wording
from dnlg.wording.listing import Listed, merged, new_phrases, with_phrases
from dnlg.wording.reading import parse_wording, read_wording
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Map
from dnlg_pipelines.exporting.files import check_outside
from dnlg_pipelines.generation import planning
from dnlg_pipelines.generation.writing import Request, model_of, open_model
from dnlg_pipelines.inputs import reading, reading_columns
from dnlg_pipelines.results import rejections

_Found = tuple[list[Listed], int]  # with the number of texts


@dataclass(frozen=True)
class Listing:
    wording: Wording  # as it was before
    phrases: list[Listed]
    read: int
    written: int
    new: int
    unread: int


def list_wording(
    engine: Engine,
    inputs: Sequence[str],
    model: Place,
    file: Place,
    options: ReadOptions,
    choices: Choices,
    limit: int | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
) -> Listing:
    """What `file` already says is followed, so a banned phrase gives way to the one that would be used."""
    check_outside(file)
    wording = _existing(file)
    shared, loaded, _ = open_model(model)
    if not isinstance(loaded, RecordModel):
        raise UsageError(f"{model} learned from trees, whose sentences are not made from phrases.")
    choices = replace(choices, wording=wording)
    pieces, choices = planning.plan(inputs, options, model, loaded, choices, reading.scanning(engine))
    rows, _ = reading_columns.read_counting(engine, pieces, limit)
    rejections.check_rejected(pieces, max_rejected, rows)
    rejections.warn_rejected(pieces, rows)
    request = Request(engine.share(shared), loaded.digest, choices, ())
    found = list(
        engine.run(Map("list phrases", _list, _Found, Broadcast.of(request), heavy=True), rows).read()
    )
    phrases = merged(each for part, _ in found for each in part)

    if _existing(file).text != wording.text:
        raise DnlgError(f"{file} was changed meanwhile, and is left as it is. Run the command again.")
    if (text := with_phrases(wording, phrases)) != wording.text:
        parse_wording(text, str(file))  # a file that would not read again is never written
        file.resolve().parent.mkdir(parents=True, exist_ok=True)
        with storage.atomically(file.resolve()) as staging, storage.with_rights_of(file.resolve(), staging):
            staging.write_bytes(text.encode())
    unread = [each for each in phrases if each.is_unread(wording)]
    counts = rows.rows + rows.rejected, sum(count for _, count in found)
    return Listing(wording, phrases, *counts, len(new_phrases(wording, phrases)), len(unread))


def _existing(file: Place) -> Wording:
    return read_wording(file) if file.exists() else NO_WORDING


def _list(rows: list[Any], request: Request) -> Iterator[_Found]:
    model = model_of(request)
    assert isinstance(model, RecordModel)
    yield model.list_phrases(reading_columns.rows_in(rows), request.choices)
