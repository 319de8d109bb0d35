"""Pairs outputs with a treebank's sentences: by `sent_id`, or by position where the counts agree."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dnlg.errors import DataError
from dnlg.formats import Piece
from dnlg.metrics.protocol import View
from dnlg.records import Fact, Record, Rejected, Row
from dnlg.storage import Place
from dnlg.utils.hashing import bucket
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.evaluation import matching, outputs_trees
from dnlg_pipelines.evaluation.matching import Reference
from dnlg_pipelines.evaluation.outputs import Output, Outputs
from dnlg_pipelines.inputs import reading, reading_trees
from dnlg_pipelines.results.publishing import Manifest

_Mark = tuple[str, str, int]  # a row's side, id and position


def read_references(engine: Engine, pieces: Sequence[Piece], view: View) -> Dataset:
    stage = Map("read reference trees", _number, Reference, Broadcast.of(view))
    return matching.read_in_one_task(engine, pieces, stage)


def _number(pieces: list[Piece], view: View) -> Iterator[Reference | Rejected]:
    advice = "Give --references the treebank of finished sentences."
    for position, row in enumerate(reading_trees.stream(pieces)):
        if isinstance(row, Rejected):
            yield row
            continue
        id = outputs_trees.own_id(row.id, row.source, row.row)
        text = outputs_trees.view_of(row, view, advice)
        record = Record((Fact("sentence", text),))  # rows with equal records may share their references
        yield Reference(position, position, Row(id, row.source, row.row, record, text))


def match(
    engine: Engine,
    path: Place,
    manifest: Manifest,
    outputs: Outputs,
    pieces: Sequence[Piece],
    references: Dataset,
) -> Dataset:
    """One `Item` for each reference; one that has no output gets no hypotheses."""
    if not matching.were_input(outputs, pieces):
        if _ids_are_usable(engine, outputs.rows, references):
            return matching.pair(engine, path, outputs, pieces, references, "id")
        _check_counts(
            engine, path, manifest, outputs.rows.rows, pieces, references.rows + references.rejected
        )
    return matching.pair(engine, path, outputs, pieces, references, "position")


def _check_counts(
    engine: Engine, path: Place, manifest: Manifest, count: int, pieces: Sequence[Piece], wanted: int
) -> None:
    has = f"{path} has {count:,} {'rows' if manifest else 'texts'}"
    advice = "Write one text for each, in order, and leave it empty where there is none."
    if manifest:
        advice = "Give --references the treebank that holds the same sentences."
        # After --limit, the rows are only the first of an input that must itself be as long.
        if count == manifest["settings"]["limit"] and (whole := outputs_trees.count_inputs(engine, manifest)):
            has, count = f"The input of {path} has {whole:,} trees", whole
    if count != wanted:
        raise DataError(
            f"{has}, but {reading.describe(pieces)} has {wanted:,} sentences, "
            f"and they cannot be matched by `sent_id`. {advice}"
        )


def _ids_are_usable(engine: Engine, outputs: Dataset, references: Dataset) -> bool:
    shards = Broadcast.of(matching.shard_count(references.rows))
    stage = ByKey("compare ids", _by_shard, _compare_ids, dict[str, int], shards, item=_Mark)
    counts = matching.sum_counts(engine.run(stage, references, outputs))
    sizes = {"outputs": outputs.rows, "references": references.rows}
    if not outputs.rows or any(counts[f"distinct {side}"] < size for side, size in sizes.items()):
        return False
    # SR'19 submissions number their texts from 1, whatever the treebank calls its sentences.
    is_numbering = any(counts[f"numbered {side}"] == size for side, size in sizes.items())
    # A rejected reference's id is not known here, so it may be any.
    all_of_one_side = min(outputs.rows - references.rejected, references.rows)
    return not is_numbering or counts["shared"] >= max(all_of_one_side, 1)


def _by_shard(sides: list[Reference | Output], shards: int) -> Iterator[tuple[str, _Mark]]:
    for side in sides:
        name, id = ("references", side.row.id) if isinstance(side, Reference) else ("outputs", side.id)
        if id:
            yield str(bucket(shards, id)), (name, id, side.position)


def _compare_ids(_: str, marks: list[_Mark], _shards: int) -> Iterator[dict[str, int]]:
    ids: dict[str, set[str]] = {"outputs": set(), "references": set()}
    counts: Counter[str] = Counter()
    for side, id, position in marks:
        ids[side].add(id)
        counts[f"numbered {side}"] += id == str(position + 1)
    distinct = {f"distinct {side}": len(found) for side, found in ids.items()}
    yield {**counts, **distinct, "shared": len(ids["outputs"] & ids["references"])}
