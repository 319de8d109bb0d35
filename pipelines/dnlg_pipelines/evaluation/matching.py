"""Pairs outputs with reference rows: by id, by record, or by position where the counts agree."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from dnlg.errors import DataError
from dnlg.formats import Piece, format_record
from dnlg.formats.records.columns import fold
from dnlg.formats.records.tables import without
from dnlg.metrics import Item, Protocol
from dnlg.output.content_hashes import content_hash
from dnlg.records import Record, Rejected, Row
from dnlg.storage import Place
from dnlg.utils.hashing import bucket, digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Combine, Dataset, Map
from dnlg_pipelines.evaluation.outputs import Output, Outputs
from dnlg_pipelines.inputs import reading

By = Literal["id", "record", "content", "position", "distinct"]

_ONE_TEXT = "read text"  # the stage of a rejected text whose entry is counted elsewhere

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reference:
    """A row of the references, with its place among them all."""

    position: int  # rejected rows have positions too
    distinct: int  # its record's place among the distinct ones, where the protocol counts each once
    row: Row
    further: tuple[str, ...] = ()  # a set of triples may have several texts


@dataclass(frozen=True)
class _Pairing:
    by: By
    unsaid: tuple[str, ...]
    shards: int
    name: str  # of the outputs, for messages


def read_references(engine: Engine, pieces: Sequence[Piece], protocol: Protocol) -> Dataset:
    stage = Map("read references", _number, Reference, Broadcast.of(protocol))
    return read_in_one_task(engine, pieces, stage)


def read_in_one_task(engine: Engine, pieces: Sequence[Piece], stage: Map) -> Dataset:
    """One task reads them all, since a row's position depends on the files before it."""
    return reading.not_empty(engine.run(stage, engine.create("pieces", [pieces])), pieces)


def _number(pieces: list[Piece], protocol: Protocol) -> Iterator[Reference | Rejected]:
    seen: dict[str, int] = {}
    entries = groupby(reading.stream(pieces), lambda row: (row.source, row.row))
    for position, (_, entry) in enumerate(entries):
        row, *others = sorted(entry, key=lambda row: isinstance(row, Rejected))
        yield from (replace(other, stage=_ONE_TEXT) for other in others if isinstance(other, Rejected))
        if isinstance(row, Rejected):
            yield row
            continue
        distinct = position
        if protocol.one_per_key:
            distinct = seen.setdefault(digest(protocol.key(row.record)), len(seen))
        further = tuple(other.text for other in others if isinstance(other, Row) and other.text)
        yield Reference(position, distinct, row, further)


def shard_count(rows: int) -> int:
    return min(rows // 250 + 1, 256)


def sum_counts(*results: Dataset) -> Counter[str]:
    total: Counter[str] = Counter()
    for result in results:
        for counts in result.read():
            total.update(counts)
    return total


def match(
    engine: Engine,
    path: Place,
    outputs: Outputs,
    pieces: Sequence[Piece],
    references: Dataset,
    protocol: Protocol,
) -> Dataset:
    """One `Item` for each reference text; a row that has no output gets no hypotheses."""
    by: By
    if were_input(outputs, pieces):
        by = "position"
    elif outputs.has_ids and all(piece.id_column for piece in pieces):
        by = "id"
    elif outputs.has_records:
        by = "record"
    elif outputs.checksums and (items := _by_content(engine, path, outputs, references)):
        return items
    else:
        by = _by_count(engine, path, outputs, pieces, references, protocol)
    return pair(engine, path, outputs, pieces, references, by)


def were_input(outputs: Outputs, pieces: Sequence[Piece]) -> bool:
    return reading.have_checksums(pieces, outputs.checksums)


def pair(
    engine: Engine, path: Place, outputs: Outputs, pieces: Sequence[Piece], references: Dataset, by: By
) -> Dataset:
    """Make the items, and report the outputs that have no reference."""
    unsaid = tuple(map(fold, (*outputs.unsaid, *pieces[0].ignore)))
    pairing = _Pairing(by, unsaid, shard_count(references.rows), _plain_name(path))
    items = _items(engine, pairing, outputs, references)
    if items.rejected:
        example = next(items.read_rejected())
        detail = f"by {by}; for one, row {example.row} (from 0), {example.raw}, {example.message}"
        if items.rejected == outputs.rows.rows:
            raise DataError(
                f"No text in {path} matches a row of {reading.describe(pieces)} ({detail}). "
                "Give --references the file that holds the same records or sentences."
            )
        _log.warning(
            "%s of the texts in %s match no reference and are not scored (%s)", items.rejected, path, detail
        )
    return items


def _plain_name(path: Place) -> str:
    """A plain string, since an alias would carry the means of making its copy to the workers."""
    return "".join(str(path))


def _items(engine: Engine, pairing: _Pairing, outputs: Outputs, references: Dataset) -> Dataset:
    stage = ByKey("match", _by_shard, _pair, Item, Broadcast.of(pairing), item=Reference | Output)
    return engine.run(stage, references, outputs.rows)


def _by_content(engine: Engine, path: Place, outputs: Outputs, references: Dataset) -> Dataset | None:
    """A folder whose inputs are gone still knows its records, if the references have the same columns."""
    pairing = _Pairing(
        "content", tuple(map(fold, outputs.ignored)), shard_count(references.rows), _plain_name(path)
    )
    with suppress(DataError):  # equal records with different texts, which only their order can pair
        if not (items := _items(engine, pairing, outputs, references)).rejected:
            return items
    return None


def _by_count(
    engine: Engine,
    path: Place,
    outputs: Outputs,
    pieces: Sequence[Piece],
    references: Dataset,
    protocol: Protocol,
) -> Literal["position", "distinct"]:
    count = outputs.rows.rows
    rows = references.rows + sum(row.stage != _ONE_TEXT for row in references.read_rejected())
    distinct = _count_distinct(engine, references) if protocol.one_per_key and count != rows else rows
    is_folder = bool(outputs.checksums)
    if count not in (rows, distinct):
        expected = f"{rows:,} rows" + (f" and {distinct:,} distinct records" if distinct != rows else "")
        advice = (
            "Its inputs have changed or gone, so its records cannot be compared. Run `dnlg generate` again."
            if is_folder
            else "Write one line for each, in order, with an empty line where there is no text."
        )
        raise DataError(
            f"{path} has {count:,} {'rows' if is_folder else 'lines'}, "
            f"but {reading.describe(pieces)} has {expected}. {advice}"
        )
    if is_folder:
        _log.warning(
            "The inputs of %s have changed or gone, so its rows are matched only by their order", path
        )
    return "position" if count == rows else "distinct"


def _count_distinct(engine: Engine, references: Dataset) -> int:
    stage = Combine(
        "count records",
        lambda rows, _: (("", row.distinct + 1) for row in rows),
        int,
        max,
        max,
        lambda key, count, _: [count],
        int,
    )
    return sum(engine.run(stage, references).read())


def _key(side: Reference | Output, pairing: _Pairing) -> str:
    row = side.row if isinstance(side, Reference) else side
    if pairing.by == "id":
        return row.id
    if pairing.by == "content":
        if isinstance(side, Output):
            return side.content
        return content_hash(replace(side.row.record, facts=without(side.row.record.facts, pairing.unsaid)))
    if pairing.by == "record":
        return repr((row.record.act, sorted(_values(row.record, pairing).items()))) if row.record else ""
    return str(side.distinct if pairing.by == "distinct" and isinstance(side, Reference) else side.position)


def _values(record: Record, pairing: _Pairing) -> dict[str, list[tuple[object, ...]]]:
    """The values by field, since the order of columns says nothing."""
    values: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    for fact in without(record.facts, pairing.unsaid):
        values[fold(fact.field)].append((fact.value, fact.group, fact.kind, fact.subject))
    return dict(values)


def _by_shard(sides: list[Reference | Output], pairing: _Pairing) -> Iterator[tuple[str, Reference | Output]]:
    return ((str(bucket(pairing.shards, _key(side, pairing))), side) for side in sides)


def _pair(_: str, sides: list[Reference | Output], pairing: _Pairing) -> Iterator[Item | Rejected]:
    groups: dict[str, list[Reference | Output]] = defaultdict(list)
    for side in sorted(sides, key=lambda side: side.position):
        groups[_key(side, pairing)].append(side)
    for group in groups.values():
        references = [side for side in group if isinstance(side, Reference)]
        outputs = []
        for output in (side for side in group if isinstance(side, Output)):
            if pairing.by == "content" and not output.content:  # a rejected row
                continue
            if not references:
                yield _unmatched(output, pairing, "is not among the references")
            elif pairing.by == "id" and all(_differ(output, each, pairing) for each in references):
                yield _unmatched(output, pairing, "has other values there")
            else:
                outputs.append(output)
        for reference, texts in zip(references, _share_out(outputs, len(references), pairing), strict=True):
            row = reference.row
            # The reader's own `entry` restarts in every file. Items that lack it are told apart by position.
            kept = tuple((name, value) for name, value in row.kept if name == "category")
            for text in row.text, *reference.further:
                yield Item(row.record, text, texts, reference.position, kept)


def _share_out(outputs: list[Output], references: int, pairing: _Pairing) -> list[tuple[str, ...]]:
    """The texts for each of the references that have one key."""
    if len(outputs) == references:
        return [output.texts for output in outputs]
    distinct = {output.texts for output in outputs if output.texts}
    if len(distinct) > 1:
        raise DataError(
            f"{pairing.name} has {len(outputs)} rows with different texts for {_name(outputs[0], pairing)}, "
            f"and the references have {references}. Keep one text for each {pairing.by}."
        )
    return [next(iter(distinct), ())] * references


def _differ(output: Output, reference: Reference, pairing: _Pairing) -> bool:
    """Unrelated files often share ids, such as 1 to N."""
    if output.record is None:
        return False
    ours, theirs = _values(output.record, pairing), _values(reference.row.record, pairing)
    return any(ours[field] != theirs[field] for field in ours.keys() & theirs.keys())


def _name(output: Output, pairing: _Pairing) -> str:
    return format_record(output.record) if pairing.by == "record" and output.record else f"id {output.id!r}"


def _unmatched(output: Output, pairing: _Pairing, why: str) -> Rejected:
    return Rejected(
        output.id, pairing.name, output.position, _name(output, pairing), "match", "unmatched", why
    )
