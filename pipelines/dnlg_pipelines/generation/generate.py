"""The generation job: a text for every record or tree, or the reason why it has none."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

import pyarrow as pa

from dnlg import storage
from dnlg.choices import Choices
from dnlg.formats import Piece, ReadOptions
from dnlg.formats.cells.column_types import describe_types
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.output.texts_table import texts_schema
from dnlg.storage import Place
from dnlg.texts import Status
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.dataset import Dataset
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Map
from dnlg_pipelines.generation import planning
from dnlg_pipelines.generation.keeping import Rules
from dnlg_pipelines.generation.previous import SHUFFLES, check_limit, check_previous, joining, publication
from dnlg_pipelines.generation.repeats import report_repeats
from dnlg_pipelines.generation.searching import with_searches
from dnlg_pipelines.generation.writing import Request, find_clues, open_model, write_or_keep, write_texts
from dnlg_pipelines.inputs import reading, reading_columns, reading_trees
from dnlg_pipelines.results import parts, publishing, rejections
from dnlg_pipelines.results.published import FORMAT_VERSION, KIND, WORDING, wording_of
from dnlg_pipelines.versions import code_version

_LEFT_ALONE = {"had_text": "have a text", "variants": "hold only a product's variant or image"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    pieces: list[Piece]
    request: Request
    model: RecordModel | TreeModel
    trained: dict[str, Any]  # the model's settings
    out: Place
    previous: Place | None
    limit: int | None
    max_rejected: float


def generate(
    engine: Engine,
    inputs: Sequence[str],
    model: Place,
    out: Place,
    *,
    options: ReadOptions | None = None,
    choices: Choices | None = None,
    limit: int | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
    previous: Place | None = None,
    approve: publishing.Approve | None = None,
    model_name: Place | None = None,
) -> publishing.Manifest:
    """Write texts into the folder `out`, unless it already holds these very ones. Returns its manifest.

    `model_name` is where `model` will be, if it is still a staging folder.
    """
    began, options = (time.monotonic(), len(engine.work)), options or ReadOptions()
    shared, loaded, described = open_model(model)
    keep = tuple(dict.fromkeys(options.keep))
    with engine.together(_stages(joins=bool(previous and publishing.read_manifest(previous)))):
        pieces, choices = planning.plan(
            inputs, replace(options, keep=keep), model, loaded, choices or Choices(), reading.scanning(engine)
        )
        request = Request(
            shared, loaded.digest, choices, keep, cited=shared.fingerprint if choices.explain else ""
        )
        check_limit(out, previous, limit)
        own = [storage.place(choices.wording.name)] if choices.wording else []
        publishing.check_target(out, KIND, [*reading.paths(pieces), model, engine.cache, *own])
        job = _Job(pieces, request, loaded, described["settings"], out, previous, limit, max_rejected)
        known = _known_beforehand(job, model_name or model, options)
        # An output that is its own `previous` would give itself again, so only another one's content counts.
        earlier = previous and (
            previous.resolve() == out.resolve() or publication(check_previous(previous, out))
        )
        wording = [choices.wording.text] if choices.wording else []
        fingerprint = digest(pieces, request, limit, max_rejected, earlier, code_version(), *wording)
        manifest = publishing.produce(
            out, KIND, fingerprint, lambda staging: known | _fill(engine, job, staging, *began), approve
        )
    for reason, count in manifest["left_alone"].items():
        _log.info("Rows left alone, since they %s: %s.", _LEFT_ALONE[reason], f"{count:,}")
    return manifest


def _stages(joins: bool) -> dict[str, int]:
    """Those that a run may have, with their shuffles."""
    writing = (
        {"find banned wording": SHUFFLES, "generate": SHUFFLES} if joins else {"search": 0, "generate": 0}
    )
    return {"checksum": 0, "count rows": 0, "read": 0, **writing, "write": 0, "copy": 0, "compare ids": 1}


def _known_beforehand(job: _Job, model: Place, options: ReadOptions) -> publishing.Manifest:
    """The manifest's entries that do not depend on the rows."""
    pieces, request = job.pieces, job.request
    records = job.model if isinstance(job.model, RecordModel) else None
    return {
        "format_version": FORMAT_VERSION,
        "model": {
            "path": str(model.absolute()),
            "digest": request.digest,
            "text_column": records.columns.text if records else None,
            "support": job.trained.get("support"),
            "require": job.trained.get("require", []),
            "types": describe_types(pieces[0].types),
        },
        "settings": {
            **request.choices.described(),
            "ignore": pieces[0].ignore,
            "keep": request.keep,
            "limit": job.limit,
            "only_missing": options.only_missing,
            "max_rejected": job.max_rejected,
            "previous": job.previous and str(job.previous),
        },
        "unseen_columns": planning.unseen_columns(pieces, records, request.choices, request.keep)
        if records
        else [],
        "missing_columns": planning.missing_columns(pieces, records) if records else [],
    }


def _fill(engine: Engine, job: _Job, staging: Place, start: float, done: int) -> publishing.Manifest:
    """Run the stages. Returns the rest of the manifest."""
    pieces, choices, trees = job.pieces, job.request.choices, isinstance(job.model, TreeModel)
    published = job.previous and check_previous(job.previous, job.out)
    if trees:
        rows, left_alone = reading_trees.read(engine, pieces, job.limit), Counter[str]()
    else:
        rows, left_alone = reading_columns.read_counting(engine, pieces, job.limit)
    if rows.rejected:
        rejections.check_rejected(pieces, job.max_rejected, rows)
    read_at, request = time.monotonic(), replace(job.request, model=engine.share(job.request.model))
    if job.previous and published and rows.rows:
        texts = _write_or_keep(engine, request, job, rows, job.previous, published)
    else:
        texts = _write(engine, request, job.model, rows)
    if texts.rejected:
        rejections.check_rejected(pieces, job.max_rejected, rows, texts)
    rejections.warn_rejected(pieces, rows, texts)

    files, schema = parts.gather(engine, texts), texts_schema(request.keep, choices.explain, trees)
    copied = parts.copy_parts(engine, files, staging, schema)
    if choices.wording:  # for the report, and for a later run to tell what has changed
        storage.write_file(staging / WORDING, choices.wording.text.encode())
    if trees and (unsaid := parts.total(copied, "omitted")):
        _warn_unsaid(unsaid)
    may_repeat = (trees or any(piece.id_column for piece in pieces)) and not parts.ids_ascend(copied)
    return {
        "inputs": reading.list_inputs(pieces),
        "counts": {
            "read": rows.rows + rows.rejected,  # of those that need a text
            "written": texts.rows,
            "rejected": rows.rejected + texts.rejected,
        },
        "left_alone": dict(left_alone),
        "statuses": {status: parts.total(copied, "status")[status] for status in get_args(Status)},
        "models": dict(sorted(parts.total(copied, "model").items())),
        "reasons": rejections.write_rejected(
            staging / "rejected", rejections.in_input_order(pieces, rows, texts)
        ),
        "repeated_ids": report_repeats(engine, files, reading.describe(pieces)) if may_repeat else {},
        "checksums": {each.name: each.checksum for each in copied},
        "work": [asdict(work) for work in engine.work[done:]],
        "timings": {"read": round(read_at - start, 2), "generate": round(time.monotonic() - read_at, 2)},
    }


def _write_or_keep(
    engine: Engine,
    request: Request,
    job: _Job,
    rows: Dataset,
    previous: Place,
    published: publishing.Manifest,
) -> Dataset:
    trees, required = isinstance(job.model, TreeModel), job.trained.get("require", [])
    run = joining(engine, rows, previous, published, trees)
    rules = (
        Rules()
        if trees
        else Rules.since(published, wording_of(previous, published), request.choices, required)
    )
    if rules.banned:
        clues = run("find banned wording", find_clues, tuple[str, str], replace(request, rules=rules))
        rules = rules.with_clues(clues.read(), published["models"], request.digest)
    return run("generate", write_or_keep, pa.Table, replace(request, rules=rules))


def _write(engine: Engine, request: Request, model: RecordModel | TreeModel, rows: Dataset) -> Dataset:
    stage = Map("generate", write_texts, pa.Table, Broadcast.of(request), heavy=True)
    if isinstance(model, RecordModel):
        request = with_searches(engine, request, model, engine.unmet(stage, rows))
    return engine.run(replace(stage, state=Broadcast.of(request)), rows)


def _warn_unsaid(features: Counter[str]) -> None:
    _log.warning(
        "Training never met some features on such words, so they go unsaid. The column `omitted` lists "
        "them; the commonest are %s.",
        ", ".join(f"{feat} ({count:,})" for feat, count in features.most_common(5)),
    )
