"""The first stage of every job: pieces of files in, rows out."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby, islice
from typing import Any

from dnlg import storage
from dnlg.errors import DataError, UsageError
from dnlg.formats import Piece, ReadOptions, check_settled, holds_trees, read_piece
from dnlg.formats.cells.evidence import without_hidden
from dnlg.formats.files.checksums import (
    IN_SECTIONS,
    SECTION,
    Scan,
    Scanned,
    Section,
    scan_here,
    whole_checksum,
)
from dnlg.formats.files.cutting import Between, Counted, count_rows, cut_large
from dnlg.formats.pieces import TextFile
from dnlg.formats.records.columns import (
    field_columns,
    find_column,
    fold,
    is_plain_table,
    listed,
    nearest,
    suggestion,
)
from dnlg.records import Rejected, Row
from dnlg.storage import Place
from dnlg.utils.hashing import bucket, digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map

_BYTES_A_ROW = 200  # a guess, used only to decide whether reading is worth several processes
_MANY_PIECES, _GROUP_PIECES, _GROUP_BYTES = 100, 100, 1 << 22
_BYTES_SCANNED = 5_000  # that take as long to checksum, or to count rows in, as a row does to read
_ROWS_SEARCHED = 100_000  # for a required slot or type

_log = logging.getLogger(__name__)


def scanning(engine: Engine) -> Scan:
    """For `plan_pieces`, to have the workers checksum large inputs."""

    def scan(sections: list[Section]) -> list[Scanned]:
        tasks = list(_in_shares(sections))
        source = engine.create(
            "sections", tasks, weight=sum(s.stop - s.start for s in sections) // _BYTES_SCANNED
        )
        return engine.run_once(Map("checksum", scan_here, Scanned), source)

    return scan


def _in_shares(sections: list[Section]) -> Iterator[list[Section]]:
    sizes = accumulate(section.stop - section.start for section in sections)
    for _, share in groupby(zip(sections, sizes, strict=True), lambda pair: (pair[1] - 1) // SECTION):
        yield [section for section, _ in share]


def _cut(engine: Engine, pieces: Sequence[Piece]) -> list[Piece]:
    def count(wanted: list[Between]) -> list[Counted]:
        weight = sum(each.stop - each.start for each in wanted) // _BYTES_SCANNED
        source = engine.create("stretches", [[each] for each in wanted], weight=weight)
        return list(engine.run(Map("count rows", count_rows, Counted), source).read())

    return cut_large(pieces, count)


def read(engine: Engine, pieces: Sequence[Piece], limit: int | None = None, name: str = "read") -> Dataset:
    check_settled(pieces)
    rows = engine.run(Map(name, _read, Row, Broadcast.of(limit)), plan_tasks(engine, pieces, limit))
    return not_empty(rows, pieces)


def not_empty(rows: Dataset, pieces: Sequence[Piece]) -> Dataset:
    if not rows.rows and not rows.rejected:
        raise no_rows(pieces)
    return rows


def no_rows(pieces: Sequence[Piece]) -> DataError:
    return DataError(f"{describe(pieces)} has no rows of data. Check that it was exported in full.")


def plan_tasks(engine: Engine, pieces: Sequence[Piece], limit: int | None) -> Dataset:
    """A task for each piece. Many small ones share tasks, and with a `limit` there is only one."""
    pieces = pieces if limit else _cut(engine, pieces)
    counts = Counter(piece.source for piece in pieces)
    groups: list[list[Piece]] = [[]]
    size = 0
    for piece in pieces:
        groups[-1].append(piece)
        size += piece.size // counts[piece.source]
        # Cut by name, so that a file which comes or goes changes only its own group.
        cut = size >= _GROUP_BYTES or not bucket(_GROUP_PIECES, piece.source, piece.row_groups)
        if limit is None and (cut or len(pieces) <= _MANY_PIECES):
            groups.append([])
            size = 0
    total = sum({piece.source: piece.size for piece in pieces}.values())
    return engine.create("pieces", groups, weight=total // _BYTES_A_ROW)


def _read(pieces: list[Piece], limit: int | None) -> Iterator[Row | Rejected]:
    return islice(stream(pieces), limit)


def stream(pieces: Sequence[Piece]) -> Iterator[Row | Rejected]:
    return chain.from_iterable(map(read_piece, pieces))


def with_known_columns(pieces: Sequence[Piece], id_column: str | None, ignore: Sequence[str]) -> list[Piece]:
    """Apply an earlier run's choice of columns. Unlike flags, it may name columns that are not there."""
    found = []
    for piece in pieces:
        named = (
            id_column and not find_column(piece.ignore, id_column) and find_column(piece.columns, id_column)
        )
        # A column that is the id only by its name gives way to being ignored.
        own = piece.id_column or ""
        is_handle = piece.variants and piece.variants.key == own and fold(own) != fold(id_column or "")
        if (fold(own) == "id" or is_handle) and find_column(ignore, own):
            own = ""
        hidden = tuple(dict.fromkeys((*piece.ignore, *ignore)))
        found.append(without_hidden(replace(piece, id_column=named or own or None, ignore=hidden)))
    return found


def resolve_required(
    pieces: Sequence[Piece], require: Sequence[str], trained: Collection[str] | None = None
) -> tuple[str, ...]:
    """The required fields as the tables spell them. In generation, `trained` holds the model's fields."""
    fields = field_columns(pieces)
    if absent := [name for name in require if not find_column(fields, name)]:
        if all(map(is_plain_table, pieces)):
            raise UsageError(_not_a_field(absent[0], pieces, fields))
        _check_in_rows(pieces, [name for name in absent if not find_column(trained or (), name)], trained)
    return tuple(sorted({find_column(fields, name) or name for name in require}))


def _check_in_rows(pieces: Sequence[Piece], require: list[str], trained: Collection[str] | None) -> None:
    """Slots, properties and types of record are in no header, so the rows are searched for them."""
    if not all(piece.checksum for piece in pieces) or holds_trees(pieces):  # a user's pipeline has no files
        return
    wanted = {fold(name): name for name in require}
    names: dict[str, None] = dict.fromkeys(trained or ())
    rows = stream(pieces)
    for row in islice(rows, _ROWS_SEARCHED):
        for fact in row.record.facts if isinstance(row, Row) else ():
            for name in filter(None, (fact.kind, fact.field, fact.name)):
                wanted.pop(fold(name), None)
                names[name] = None
        if not wanted:
            return
    exhausted = next(rows, None) is None
    for name in wanted.values():
        # One night's input may lack what the next has, so in generation only a likely slip stops the run.
        if exhausted and (trained is None or nearest(name, names)):
            raise UsageError(_not_a_field(name, pieces, names))
        _log.warning("%s", _not_a_field(name, pieces, names, "" if exhausted else "the first rows of "))


def _not_a_field(name: str, pieces: Sequence[Piece], fields: Collection[str], part: str = "") -> str:
    return (
        f"--require {name!r} is not a field of {part}{describe(pieces)}.{suggestion(name, fields)} "
        f"Choose from {listed(fields)}."
    )


def commonest(names: Sequence[str | None]) -> str | None:
    counts = Counter(name for name in names if name)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def paths(pieces: Sequence[Piece]) -> list[Place]:
    """Every file that the pieces read."""
    return list(map(storage.place, _sources(pieces)))


def _sources(pieces: Sequence[Piece]) -> list[str]:
    sources = [piece.source for piece in pieces] + [p.text_file.source for p in pieces if p.text_file]
    return list(dict.fromkeys(sources))


def describe(pieces: Sequence[Piece]) -> str:
    first, *others = map(storage.place, dict.fromkeys(piece.source for piece in pieces))
    return f"{first} and {len(others)} more" if others else str(first)


def list_inputs(pieces: Sequence[Piece]) -> list[dict[str, Any]]:
    """The files, for a manifest: enough to find each again, to know it unchanged and to read it alike.

    It fails if one has changed: it may have been half written when it was read.
    """
    for source in _sources(pieces):
        storage.check_unchanged(source)
    files = [list(file) for _, file in groupby(pieces, lambda piece: piece.source)]
    return [
        {
            "source": piece.source,
            "path": str(storage.place(piece.source).absolute()),
            "format": piece.format,
            "checksum": checksum_of(file),
            "text_column": piece.text_column,
            "id_column": piece.id_column,
            **{key: value for key in ("sheets", "dates", "decimal") if (value := getattr(piece, key))},
            **({"only_missing": True} if piece.only_missing else {}),
            **({"variants": piece.variants.layout} if piece.variants else {}),
            **({"partition": dict(piece.placement.cells)} if piece.placement.cells else {}),
            **({"texts": _list_texts(piece.text_file)} if piece.text_file else {}),
        }
        for file in files
        for piece in file[-1:]
    ]


def checksum_of(file: Sequence[Piece]) -> str:
    """Of its bytes. But a table can delete a file's rows, or rename its columns, and leave those alone.

    With `only_missing`, too, the rows are not all the file's, and must not be paired with them by position.
    """
    changes = [(piece.row_groups, piece.placement.names, piece.placement.deleted) for piece in file]
    changed = file[0].only_missing or any(names or deleted for _, names, deleted in changes)
    return digest(file[0].checksum, changes) if changed else file[0].checksum


def have_checksums(pieces: Sequence[Piece], checksums: Sequence[str]) -> bool:
    """Whether these are the files that a manifest lists."""
    files = [list(file) for _, file in groupby(pieces, lambda piece: piece.source)]

    def is_same(file: list[Piece], checksum: str) -> bool:
        may_be_whole = file[0].checksum.startswith(IN_SECTIONS) and not checksum.startswith(IN_SECTIONS)
        if may_be_whole and checksum_of(file) != checksum:  # as in format 1
            file = [replace(file[0], checksum=whole_checksum(file[0].source)), *file[1:]]
        return checksum_of(file) == checksum

    return len(files) == len(checksums) and all(map(is_same, files, checksums))


def options_of(entry: Mapping[str, Any]) -> ReadOptions:
    """How a file that `list_inputs` lists was read."""
    return ReadOptions(
        entry["format"],
        entry["text_column"],
        entry["id_column"],
        only_missing=entry.get("only_missing", False),
        variants="variants" in entry,
        sheets=tuple(entry.get("sheets", ())),
        dates=entry.get("dates"),
        decimal=entry.get("decimal"),
        partitions=tuple(entry.get("partition", ())),
    )


def _list_texts(file: TextFile) -> dict[str, str]:
    path = str(storage.place(file.source).absolute())
    return {"source": file.source, "path": path, "checksum": file.checksum}
