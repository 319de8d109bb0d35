"""The scoring job: match outputs to references, tally n-grams, count each key's items in shards, and sum."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.formats import Piece, ReadOptions, holds_trees, plan_pieces
from dnlg.metrics import Item, Protocol, meteor_jar, open_protocol, protocols_for
from dnlg.metrics.protocol import View, group_by_key
from dnlg.metrics.scorer import LACKING, Scorer, Scores, choose_metrics
from dnlg.metrics.survey import Survey, count_pairs, survey_of
from dnlg.records import NO_TEXT, Row
from dnlg.storage import Place
from dnlg.utils.hashing import bucket, digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.evaluation import evaluate_tallies, matching, matching_trees, outputs_trees
from dnlg_pipelines.evaluation.evaluate_tallies import Lookups
from dnlg_pipelines.evaluation.outputs import check_output, read_outputs, types_of
from dnlg_pipelines.inputs import reading
from dnlg_pipelines.results import rejections
from dnlg_pipelines.results.publishing import Manifest

# A corpus's own format implies its protocol.
_DEFAULTS = {name: name for name in ("rnnlg", "atis", "weathergov", "robocup", "cs-restaurant")}
_DEFAULTS |= {"webnlg": "webnlg2017"} | dict.fromkeys(("fewshotwoz", "rel2text"), "plain-lc")
_LACKING_SHOWN = 8

_Unit = tuple[str, dict[str, int]]  # a row or a bucket of rows, with its counts in one shard

_log = logging.getLogger(__name__)


def evaluate(
    engine: Engine,
    output: Place,
    references: Sequence[str],
    *,
    protocol: str | None = None,
    options: ReadOptions | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
    meteor: bool = False,
    training: Sequence[str] = (),
    training_options: ReadOptions | None = None,
) -> Scores:
    """Score an output folder or a file of texts. Returns the scores by name, `intervals` and `signature`."""
    manifest = check_output(output)
    pieces = _plan(references, options, manifest)
    _check_kinds(output, manifest, pieces)
    chosen = choose_protocol(protocol, pieces)
    metrics = choose_metrics(chosen, meteor=meteor)
    view = chosen.tree_view if holds_trees(pieces) else None
    known = _plan(training, training_options, manifest) if training else []

    if view:
        outputs = outputs_trees.read_outputs(engine, output, manifest, view)
        rows = matching_trees.read_references(engine, pieces, view)
    else:
        outputs = read_outputs(engine, output, manifest)
        rows = matching.read_references(engine, pieces, chosen)
    rejections.check_rejected(pieces, max_rejected, rows, need_rows=True)
    rejections.warn_rejected(pieces, rows)
    if view:
        items = matching_trees.match(engine, output, manifest, outputs, pieces, rows)
    else:
        items = matching.match(engine, output, outputs, pieces, rows, chosen)

    texts = [_read_training(engine, known, view, max_rejected)] if known else []
    try:
        scores = _score(engine, Scorer(chosen, metrics, items.rows, bool(known), not view), items, texts)
    finally:
        if meteor:
            meteor_jar.stop()
    if missing := scores.get("rows_without_text"):
        _log.warning(
            "%s of the %s scored rows have no text, and count against the scores", missing, scores["rows"]
        )
    return scores


def _score(engine: Engine, scorer: Scorer, items: Dataset, training: Sequence[Dataset]) -> Scores:
    shards = matching.shard_count(items.rows)
    stage = ByKey("group", _by_shard, _group, list[Item], Broadcast.of((scorer.protocol, shards)), item=Item)
    groups = replace(engine.run(stage, items), weight=items.rows)
    tallies = evaluate_tallies.tally(engine, scorer, groups, training)
    surveys = _survey(engine, scorer, groups, training) if scorer.records else []
    state = Broadcast(_load, (scorer, tallies, surveys), digest(scorer, tallies, surveys))
    units: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for unit, counts in engine.run(Map("score", _count, _Unit, state, heavy=True), groups).read():
        units[unit].update(counts)
    if lacking := sorted(units[LACKING].items(), key=lambda each: (-each[1], each[0]))[:_LACKING_SHOWN]:
        shown = ", ".join(f"{words!r} ({count:,})" for words, count in lacking)
        _log.info("The commonest things that the texts say and their records lack: %s", shown)
    return scorer.report(units, *evaluate_tallies.sizes(tallies))


def _survey(engine: Engine, scorer: Scorer, groups: Dataset, training: Sequence[Dataset]) -> list[Dataset]:
    of_references = Map("survey references", _survey_references, dict[str, int], Broadcast.of(scorer))
    return [engine.run(of_references, groups)] + [
        engine.run(Map("survey training rows", _survey_rows, dict[str, int], Broadcast.of(rows.rows)), rows)
        for rows in training
    ]


def _survey_references(groups: list[list[Item]], scorer: Scorer) -> list[dict[str, int]]:
    return [dict(sorted(scorer.survey(groups).items()))]


def _survey_rows(rows: list[Row], total: int) -> list[dict[str, int]]:
    counts = count_pairs(((row.record, row.text or "") for row in rows), total, references=False)
    return [dict(sorted(counts.items()))]


def _read_training(
    engine: Engine, pieces: Sequence[Piece], view: View | None, max_rejected: float
) -> Dataset:
    if holds_trees(pieces) != bool(view) or any(piece.format == "text" for piece in pieces):
        raise UsageError(
            f"{reading.describe(pieces)} is not {'a treebank' if view else 'records with texts'}, as the "
            "references are. Give --training the data that the system learned from."
        )
    rows = matching_trees.read_references(engine, pieces, view) if view else reading.read(engine, pieces)
    if rows.rows:  # as in training, a row with no text is no fault
        rows = rejections.without(rows, NO_TEXT)
    rejections.check_rejected(pieces, max_rejected, rows, need_rows=True)
    rejections.warn_rejected(pieces, rows)
    return rows


def _plan(references: Sequence[str], options: ReadOptions | None, manifest: Manifest) -> list[Piece]:
    """Read the references' columns as the output's input was read, where they have the same ones."""
    options = replace(options or ReadOptions(), keep=(), texts=True)
    if not manifest or outputs_trees.is_of_trees(manifest):
        return plan_pieces(references, options)
    options = replace(options, types=types_of(manifest))
    text_column = options.text_column or manifest["model"]["text_column"]
    id_column = options.id_column or reading.commonest([entry["id_column"] for entry in manifest["inputs"]])
    pieces = None
    with suppress(UsageError):
        pieces = plan_pieces(references, replace(options, text_column=text_column))
    return reading.with_known_columns(
        pieces or plan_pieces(references, options), id_column, manifest["settings"]["ignore"]
    )


def _check_kinds(output: Place, manifest: Manifest, pieces: Sequence[Piece]) -> None:
    if text := [piece for piece in pieces if piece.format == "text"]:
        raise UsageError(
            f"{reading.describe(text)} is raw text. Give --references a treebank, or records with texts."
        )
    if manifest and outputs_trees.is_of_trees(manifest) != holds_trees(pieces):
        made_from, held = ("records", "trees") if holds_trees(pieces) else ("trees", "records")
        raise UsageError(
            f"{output} was generated from {made_from}, but {reading.describe(pieces)} holds {held}. "
            f"Give --references the finished sentences of the same {made_from}."
        )


def choose_protocol(name: str | None, pieces: Sequence[Piece]) -> Protocol:
    trees = holds_trees(pieces)
    if not name:
        implied = {_DEFAULTS.get(piece.format, "plain") for piece in pieces}
        name = "sr" if trees else implied.pop() if len(implied) == 1 else "plain"
    if name in protocols_for(not trees) and name not in protocols_for(trees):
        held, needed = ("trees", "records") if trees else ("records", "trees")
        raise UsageError(
            f"The {name} protocol scores against {needed}, but {reading.describe(pieces)} holds {held}. "
            f"Choose one of: {', '.join(protocols_for(trees))}."
        )
    return open_protocol(name, storage.place(pieces[0].source))


def _by_shard(items: list[Item], state: tuple[Protocol, int]) -> Iterator[tuple[str, Item]]:
    protocol, shards = state
    return ((str(bucket(shards, protocol.key(item.record))), item) for item in items)


def _group(_: str, items: list[Item], state: tuple[Protocol, int]) -> list[list[Item]]:
    return group_by_key(state[0], items)


def _load(scorer: Scorer, tallies: Dataset, surveys: list[Dataset]) -> tuple[Scorer, Lookups, Survey]:
    return scorer, evaluate_tallies.load(tallies), survey_of(matching.sum_counts(*surveys))


def _count(groups: list[list[Item]], state: tuple[Scorer, Lookups, Survey]) -> Iterable[_Unit]:
    scorer, lookups, survey = state
    return (
        (unit, dict(sorted(counts.items()))) for unit, counts in scorer.count(groups, lookups, survey).items()
    )
