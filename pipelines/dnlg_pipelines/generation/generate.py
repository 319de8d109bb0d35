"""The generation job: a text for every record or tree, or the reason why it has none."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, get_args

import pyarrow as pa

from dnlg import storage
from dnlg.choices import Choices
from dnlg.formats import ReadOptions
from dnlg.formats.column_types import describe_types
from dnlg.formats.columns import is_plain_table
from dnlg.hashing import digest
from dnlg.record_model import RecordModel
from dnlg.records import Row
from dnlg.storage import Place
from dnlg.texts import Status
from dnlg.texts_table import texts_table
from dnlg.tree_model import TreeModel
from dnlg.treebank import TreeRow
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.dataset import Dataset, Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Map
from dnlg_pipelines.generation import planning
from dnlg_pipelines.generation.keeping import Rules
from dnlg_pipelines.generation.previous import check_limit, check_previous, with_published
from dnlg_pipelines.generation.repeats import report_repeats
from dnlg_pipelines.generation.searching import with_searches
from dnlg_pipelines.generation.writing import Request, find_clues, open_model, write_texts
from dnlg_pipelines.inputs import reading, reading_columns, reading_trees
from dnlg_pipelines.results import parts, publishing, rejections
from dnlg_pipelines.results.published import FORMAT_VERSION, KIND, WORDING, wording_of
from dnlg_pipelines.versions import code_version

_log = logging.getLogger(__name__)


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

    `model_name` is where `model` will be, if it is still a draft.
    """
    start, done = time.monotonic(), len(engine.work)
    choices, options = choices or Choices(), options or ReadOptions()
    shared, loaded, described = open_model(model)
    trees = isinstance(loaded, TreeModel)
    keep = tuple(dict.fromkeys(options.keep))
    pieces, choices = planning.plan(inputs, replace(options, keep=keep), model, loaded, choices)
    schema = texts_table([], loaded.digest, keep, choices.explain, trees).schema
    request = Request(
        shared, loaded.digest, choices, keep, cited=shared.fingerprint if choices.explain else ""
    )
    always = described["settings"].get("require", [])
    check_limit(out, previous, limit)
    own = [storage.place(choices.wording.name)] if choices.wording else []
    publishing.check_target(out, KIND, [*reading.paths(pieces), model, engine.cache, *own])
    unseen = planning.unseen_columns(pieces, loaded, choices, keep) if isinstance(loaded, RecordModel) else []
    missing = planning.missing_columns(pieces, loaded) if isinstance(loaded, RecordModel) else []

    def build(draft: Place) -> publishing.Manifest:
        published = previous and check_previous(previous, out)
        # Published texts are looked up row by row.
        by_column = not published and all(map(is_plain_table, pieces))
        rows = (reading_trees if trees else reading_columns if by_column else reading).read(
            engine, pieces, limit
        )
        rejections.check_rejected(pieces, max_rejected, rows)
        read_at, given, asked = time.monotonic(), rows, replace(request, model=engine.share(shared))
        if previous and published:
            given = with_published(engine, rows, TreeRow if trees else Row, previous, published)
            if not trees:
                rules = Rules.since(published, wording_of(previous, published), choices, always)
                asked = _with_rules(engine, asked, given, rules, published["models"])
        texts = _write(engine, asked, loaded, given)
        rejections.check_rejected(pieces, max_rejected, rows, texts)
        rejections.warn_rejected(pieces, rows, texts)

        files = parts.gather(engine, texts)
        parts.copy_parts(files, draft / "texts", schema)
        if choices.wording:  # for the report, and for a later run to tell what has changed
            storage.write_file(draft / WORDING, choices.wording.text.encode())
        totals = _summarise(engine, files, trees)
        has_ids = trees or any(piece.id_column for piece in pieces)
        return {
            "format_version": FORMAT_VERSION,
            "model": {
                "path": str((model_name or model).absolute()),
                "digest": loaded.digest,
                "text_column": loaded.columns.text if isinstance(loaded, RecordModel) else None,
                "support": described["settings"].get("support"),
                "require": always,
                "types": describe_types(pieces[0].types),
            },
            "inputs": reading.list_inputs(pieces),
            "settings": {
                **choices.described(),
                "ignore": pieces[0].ignore,
                "keep": keep,
                "limit": limit,
                "max_rejected": max_rejected,
                "previous": previous and str(previous),
            },
            "counts": {
                "read": rows.rows + rows.rejected,
                "written": texts.rows,
                "rejected": rows.rejected + texts.rejected,
            },
            "statuses": {status: totals["status"][status] for status in get_args(Status)},
            "models": dict(sorted(totals["model"].items())),
            "reasons": rejections.write_rejected(
                draft / "rejected", rejections.in_input_order(pieces, rows, texts)
            ),
            "repeated_ids": report_repeats(engine, files, reading.describe(pieces)) if has_ids else {},
            "unseen_columns": unseen,
            "missing_columns": missing,
            "work": [asdict(work) for work in engine.work[done:]],
            "timings": {"read": round(read_at - start, 2), "generate": round(time.monotonic() - read_at, 2)},
        }

    # An output that is its own `previous` would give itself again, so only another one's content counts.
    earlier = previous and (previous.resolve() == out.resolve() or _identity(check_previous(previous, out)))
    fingerprint = digest(
        pieces,
        request,
        limit,
        max_rejected,
        earlier,
        code_version(),
        *([choices.wording.text] if choices.wording else []),
    )
    return publishing.produce(out, KIND, fingerprint, build, approve)


def _with_rules(
    engine: Engine, request: Request, rows: Dataset, rules: Rules, authors: Collection[str]
) -> Request:
    request = replace(request, rules=rules)
    if not rules.banned:
        return request
    stage = Map("find banned wording", find_clues, tuple[str, str], Broadcast.of(request), heavy=True)
    return replace(request, rules=rules.with_clues(engine.run(stage, rows).read(), authors, request.digest))


def _write(engine: Engine, request: Request, model: RecordModel | TreeModel, rows: Dataset) -> Dataset:
    stage = Map("generate", write_texts, pa.Table, Broadcast.of(request), heavy=True)
    if isinstance(model, RecordModel):
        request = with_searches(engine, request, model, engine.unmet(stage, rows))
    return engine.run(replace(stage, state=Broadcast.of(request)), rows)


def _identity(manifest: publishing.Manifest) -> tuple[str, str]:
    return manifest["fingerprint"], manifest["created"]


def _summarise(engine: Engine, files: Dataset, trees: bool) -> dict[str, Counter[str]]:
    """How often each value of the columns `status`, `model` and `omitted` occurs."""
    planned = engine.create("files", [[part] for part in files.parts], weight=files.rows // 100)
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("status", "model", "omitted")}
    for column, value, count in engine.run(
        Map("count texts", _count_values, tuple[str, str, int]), planned
    ).read():
        totals[column][value] += count
    if trees and totals["omitted"]:
        _log.warning(
            "Training never met some features on such words, so they go unsaid. The column `omitted` lists "
            "them; the commonest are %s.",
            ", ".join(f"{feat} ({count:,})" for feat, count in totals["omitted"].most_common(5)),
        )
    return totals


def _count_values(files: list[Part], _: None) -> Iterator[tuple[str, str, int]]:
    table = encoding.parse_table(files[0].load(), ["status", "model"], ["status", "model", "omitted"])
    for batch in table.to_batches():
        columns: dict[str, Any] = {name: batch[name] for name in ("status", "model")}
        for name, column in (columns | {"omitted": batch["omitted"].flatten()}).items():
            yield from (
                (name, entry["values"], entry["counts"]) for entry in column.value_counts().to_pylist()
            )
