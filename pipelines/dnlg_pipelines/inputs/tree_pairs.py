"""The stages that give each sentence of a treebank its deep tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from dnlg import storage
from dnlg.deep_generation.training import pairs
from dnlg.deep_generation.training.pairs import Government, Scheme, TreePair
from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats import Piece, ReadOptions, holds_trees, plan_pieces
from dnlg.formats.trees import read_trees
from dnlg.models.loading import check_digest
from dnlg.records import Rejected
from dnlg.storage import Place
from dnlg.treebank import TreeRow
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.dataflow.tallies import count_events, read_counts
from dnlg_pipelines.inputs import reading, reading_trees


@dataclass(frozen=True)
class TreePairRow:
    id: str
    pair: TreePair


@dataclass(frozen=True)
class _Deepening:
    government: Broadcast = field(repr=False)
    government_key: str
    scheme: Scheme
    only_universal: bool


def plan_trees(names: Sequence[str], format: str | None, flag: str) -> list[Piece]:
    pieces = plan_pieces(names, ReadOptions(format))
    if not holds_trees(pieces):
        raise UsageError(
            f"{reading.describe(pieces)} holds records. Give {flag} a CoNLL-U or CoNLL-2009 file."
        )
    return pieces


def learn_government(engine: Engine, rows: Dataset) -> Dataset:
    return engine.run(count_events("count prepositions", pairs.government_events), rows)


def counted_government(counted: Dataset) -> Broadcast:
    return Broadcast(_from_counts, (counted,), counted.fingerprint)


def stored_government(engine: Engine, model: Place, digest: str) -> Broadcast:
    state = Broadcast(_from_model, (model.absolute(), digest), digest)
    return engine.share(state, [pairs.COUNTS, "manifest.json"])


def _from_counts(counted: Dataset) -> Government:
    return Government.of(read_counts(counted))


def _from_model(model: Place, digest: str) -> Government:
    with storage.local_copy(model) as folder:
        counts = pairs.read_counts(folder)
        check_digest(folder, digest)
    return Government.of(counts)


def derive(
    engine: Engine, rows: Dataset, government: Broadcast, scheme: Scheme, only_universal: bool = False
) -> Dataset:
    state = Broadcast.of(_Deepening(government, government.key, scheme, only_universal))
    return engine.run(Map("deepen", _deepen, TreePairRow, state), rows)


def _deepen(rows: list[TreeRow], how: _Deepening) -> Iterator[TreePairRow | Rejected]:
    government = how.government.get()
    for row in rows:
        try:
            yield TreePairRow(row.id, pairs.derived(row.sentence, government, how.scheme, how.only_universal))
        except RowError as error:
            yield reading_trees.reject(row, "deepen", error)


def read_aligned(
    engine: Engine, surface: Sequence[Piece], deep: Sequence[Piece], limit: int | None
) -> Dataset:
    """Each file is read beside its deep file, since the n-th trees of the two belong together."""
    if text := [piece for piece in (*surface, *deep) if piece.format == "text"]:
        raise UsageError(f"{reading.describe(text)} is raw text, and --deep needs trees on both sides.")
    if len(surface) != len(deep):
        raise UsageError(
            f"There are {len(surface)} files of surface trees and {len(deep)} of deep ones. "
            "Give --deep one file for each, with names that sort in the same order."
        )
    files = list(zip(surface, deep, strict=True))
    planned = engine.create("pairs", [files] if limit else [[pair] for pair in files])
    return engine.run(Map("read and align", _read_aligned, TreePairRow, Broadcast.of(limit)), planned)


def _read_aligned(files: list[tuple[Piece, Piece]], limit: int | None) -> Iterator[TreePairRow | Rejected]:
    return islice(chain.from_iterable(_side_by_side(*pair) for pair in files), limit)


def _side_by_side(surface: Piece, deep: Piece) -> Iterator[TreePairRow | Rejected]:
    for count, (row, other) in enumerate(zip_longest(read_trees(surface), read_trees(deep))):
        if row is None or other is None:
            shorter, longer = (surface, deep) if row is None else (deep, surface)
            raise DataError(
                f"{shorter.source} ends after {count:,} trees, and {longer.source} goes on. "
                "Give --deep one tree for each sentence of the treebank, in the same order."
            )
        if isinstance(row, Rejected) or isinstance(other, Rejected):
            yield next(each for each in (row, other) if isinstance(each, Rejected))
            continue
        try:
            yield TreePairRow(row.id, pairs.aligned(row.sentence, other.sentence))
        except RowError as error:
            yield reading_trees.reject(row, "align", error)
