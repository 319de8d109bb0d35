"""The scoring job: match outputs to references, count each key's items in shards, and sum."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dnlg.errors import UsageError
from dnlg.formats import Piece, ReadOptions, plan_pieces
from dnlg.hashing import bucket
from dnlg.metrics import Item, Protocol, open_protocol
from dnlg_pipelines import matching, reading, rejections
from dnlg_pipelines.outputs import check_output, read_outputs
from dnlg_pipelines.publishing import Manifest
from dnlg_pipelines.stages import Broadcast, ByKey, Engine

Scores = dict[str, float | int | str]

_log = logging.getLogger(__name__)


def evaluate(
    engine: Engine,
    output: Path,
    references: Sequence[str],
    *,
    protocol: str | None = None,
    options: ReadOptions | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
) -> Scores:
    """Score an output folder or a file of texts. Returns the scores by name, and their `signature`."""
    manifest = check_output(output)
    pieces = _plan(references, replace(options or ReadOptions(), keep=(), texts=True), manifest)
    default = "rnnlg" if all(piece.format == "rnnlg" for piece in pieces) else "plain"
    scorer = open_protocol(protocol or default, Path(pieces[0].source))

    outputs = read_outputs(engine, output, manifest)
    rows = matching.read_references(engine, pieces, scorer)
    rejections.check_rejected(pieces, max_rejected, rows, need_rows=True)
    rejections.warn_rejected(pieces, rows)
    items = matching.match(engine, output, outputs, pieces, rows, scorer)

    state = Broadcast.of((scorer, matching.shard_count(items.rows)))
    stage = ByKey("score", _by_shard, _count, dict[str, int], state, heavy=True, item=Item)
    total: Counter[str] = Counter()
    for counts in engine.run(stage, items).read():
        total.update(counts)
    scores = scorer.scores(total)
    if missing := scores.get("rows_without_text"):
        _log.warning(
            "%s of the %s scored rows have no text, and count against the scores", missing, scores["rows"]
        )
    return {**scores, "signature": scorer.signature}


def _plan(references: Sequence[str], options: ReadOptions, manifest: Manifest) -> list[Piece]:
    """Prefer the text and id columns that the output was made with, where the references have them."""
    if not manifest:
        return plan_pieces(references, options)
    text_column = options.text_column or manifest["model"]["text_column"]
    id_column = options.id_column or reading.commonest([entry["id_column"] for entry in manifest["inputs"]])
    pieces = None
    with suppress(UsageError):
        pieces = plan_pieces(references, replace(options, text_column=text_column))
    return reading.with_known_columns(pieces or plan_pieces(references, options), id_column, ())


def _by_shard(items: list[Item], state: tuple[Protocol, int]) -> Iterator[tuple[str, Item]]:
    protocol, shards = state
    return ((str(bucket(shards, protocol.key(item.record))), item) for item in items)


def _count(_: str, items: list[Item], state: tuple[Protocol, int]) -> Iterator[dict[str, int]]:
    protocol, _shards = state
    groups = defaultdict(list)
    for item in sorted(items, key=lambda item: item.position):
        groups[protocol.key(item.record)].append(item)
    total: Counter[str] = Counter()
    for group in groups.values():
        total.update(protocol.count(group))
    yield dict(total)
