"""Carries published texts over to a new run, so that retraining does not reword an unchanged record."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dnlg.errors import DataError, UsageError
from dnlg.records import is_made
from dnlg.storage import Place
from dnlg.texts import Span, Text
from dnlg.texts_table import content_of
from dnlg_pipelines.dataflow import encoding, lookups
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset, Map
from dnlg_pipelines.results import parts, publishing
from dnlg_pipelines.results.published import KIND, open_published

_CARRIED = ("text", "alternatives", "score", "status", "omitted", "model", "spans", "tokens", "conll")


@dataclass(frozen=True)
class _RowGroup:
    path: Place = field(repr=False)
    output: str  # which publication it belongs to
    name: str
    number: int
    columns: tuple[str, ...]
    manifest: publishing.Manifest = field(repr=False)


def check_previous(previous: Place, out: Place) -> publishing.Manifest:
    """Its manifest; or an empty one if it is the output itself, and this is the first run."""
    if not publishing.read_manifest(previous) and previous.resolve() == out.resolve():
        return {}
    try:
        return open_published(previous).manifest
    except (DataError, UsageError) as error:
        raise type(error)(f"--previous {error}") from None


def check_limit(out: Place, previous: Place | None, limit: int | None) -> None:
    """A trial on a few rows must not replace texts that are carried over: their models may be gone."""
    manifest = publishing.read_manifest(out) if limit else {}
    if not limit or manifest.get("kind") != KIND or not (previous or manifest["settings"]["previous"]):
        return
    if limit < (rows := manifest["counts"]["read"]):
        raise UsageError(
            f"--limit {limit:,} would replace the published texts of {rows:,} rows in {out}, and the rest "
            "could not be kept. Give the trial another --out, or leave --limit out."
        )


def with_published(
    engine: Engine, rows: Dataset, kind: Any, previous: Place, manifest: publishing.Manifest
) -> Dataset:
    """Each row with what `previous` holds for it, which `published_text` reads."""
    groups, name = [], f"{manifest['fingerprint']} {manifest['created']}"
    for path in parts.list_parts(previous.absolute() / "texts"):
        with publishing.reading(previous, manifest), encoding.open_table(path) as file:
            own = set(file.schema_arrow.names) - set(manifest["settings"]["keep"])
            columns = tuple(name for name in _CARRIED if name in own)
            groups += [
                [_RowGroup(path, name, path.name, number, columns, manifest)]
                for number in range(file.num_row_groups)
            ]
    planned = engine.create("published", groups, weight=manifest["counts"]["written"])
    table = engine.run(Map("read published texts", _entries, lookups.Entry), planned)
    return lookups.look_up(engine, "published texts", rows, kind, _keys, table)


def published_text(found: dict[str, str]) -> tuple[Text, str] | None:
    """The text, and the digest of the model that wrote it."""
    if not found:
        return None
    cells = json.loads(next(iter(found.values())))
    model, spans = (
        cells.pop("model"),
        tuple(Span(**span | {"rows": tuple(span.get("rows", ()))}) for span in cells.pop("spans", ())),
    )
    fields: dict[str, Any] = {
        name: tuple(cell) if isinstance(cell, list) else cell for name, cell in cells.items()
    }
    return Text(**fields, spans=spans), model


def _key(id: str, source: str, row: int, content: str) -> str:
    """An id that was made from the position moves when rows are inserted, so it is no part of the key."""
    return content if is_made(id, source, row) else f"{content} {id}"


def _keys(row: Any) -> list[str]:
    return [_key(row.id, row.source, row.row, content_of(row))]


def _entries(groups: list[_RowGroup], _: None) -> Iterator[lookups.Entry]:
    (group,) = groups
    columns = group.columns
    with (
        publishing.reading(group.path.parent.parent, group.manifest),
        encoding.open_table(group.path) as file,
    ):
        table = file.read_row_group(
            group.number, ["id", "source", "row", "content_hash", *columns], use_threads=False
        )
    entries: dict[str, str] = {}
    for row in table.to_pylist():
        key = _key(row["id"], row["source"], row["row"], row["content_hash"])
        entries.setdefault(key, json.dumps({name: row[name] for name in columns}))
    yield from entries.items()
