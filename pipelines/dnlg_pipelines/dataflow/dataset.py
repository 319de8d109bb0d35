"""A stage's result: Parquet parts in the cache, each named by its content."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from dnlg import storage
from dnlg.records import Rejected
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow import encoding

SMALLEST_PART = 250
LARGEST_PART = 100_000
_END = object()


class File(NamedTuple):
    content: str  # a hash of its bytes
    rows: int
    size: int

    @property
    def name(self) -> str:
        return f"{self.content}.parquet"


@dataclass(frozen=True)
class Part:
    """One file of rows: the unit of work."""

    path: Place = field(repr=False)
    content: str
    rows: int
    size: int = field(repr=False)
    kind: Any = field(repr=False)

    def read(self) -> list[Any]:
        return encoding.decode(self.table(), self.kind)

    def table(self) -> pa.Table:
        return encoding.parse_table(self.load())

    def load(self) -> bytes:
        """Its bytes, which must be those that it is named by."""
        with suppress(FileNotFoundError):
            if name_of(io.BytesIO(content := storage.retrying(self.path.read_bytes))) == self.content:
                return content
        raise encoding.damaged(self.path)


@dataclass(frozen=True)
class Values:
    """A part made of a few values from the driver, which travel with their task."""

    values: tuple[Any, ...]
    content: str
    rows: int

    def read(self) -> list[Any]:
        return list(self.values)


class Numbered(NamedTuple):
    """A part's rows, with its position in its dataset."""

    number: int
    rows: list[Any]


@dataclass(frozen=True)
class _NumberedPart:
    number: int
    part: Part
    rows: int

    def read(self) -> list[Numbered]:
        return [Numbered(self.number, self.part.read())]


@dataclass(frozen=True)
class Dataset:
    """A handle on a stage's result. It holds no rows, so it is cheap to send to workers."""

    folder: Place = field(repr=False)
    fingerprint: str  # of its content, so a stage that runs again to the same result changes nothing later
    parts: tuple[Any, ...] = field(repr=False)  # of `Part`, or of `Values`
    rejected_parts: tuple[Part, ...] = field(default=(), repr=False)
    weight: int = field(default=0, repr=False)  # the rows that it stands for, where its own rows name files

    @staticmethod
    def of(folder: Place, kind: Any, files: Sequence[File], rejected: Sequence[File]) -> "Dataset":
        parts, others = (
            tuple(Part(folder / file.name, *file, kind) for file in some) for some in (files, rejected)
        )
        return Dataset(folder, digest(parts, others), parts, others)

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def rejected(self) -> int:
        """How many rows this stage rejected; earlier stages keep their own."""
        return sum(part.rows for part in self.rejected_parts)

    def read(self) -> Iterator[Any]:
        """The rows in order, holding one part at a time."""
        for part in self.parts:
            yield from part.read()

    def numbered(self) -> "Dataset":
        """For a keyed stage that puts its results back in this order: each part reads as one `Numbered`."""
        parts = tuple(_NumberedPart(number, part, part.rows) for number, part in enumerate(self.parts))
        return replace(self, parts=parts)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """For such a stage, each part's number, written so that they sort."""
        return tuple(f"{number:07}" for number in range(len(self.parts)))

    def read_rejected(self) -> Iterator[Rejected]:
        for part in self.rejected_parts:
            yield from (Rejected(**row) for row in part.table().to_pylist())


def name_of(content: Any) -> str:
    """The name of what an open file holds."""
    return hashlib.file_digest(content, "sha256").hexdigest()[:32]


def holds(path: Place, content: str) -> bool:
    """Whether the file is there, with the bytes of that name."""

    def check() -> bool:
        with path.open("rb") as file:
            return name_of(file) == content

    with suppress(FileNotFoundError):
        return storage.retrying(check)
    return False


def create(cache: Place, name: str, parts: Sequence[Sequence[Any]], weight: int = 0) -> Dataset:
    """Values from the driver, cut as given. Their `repr` must be stable."""
    made = tuple(
        Values(tuple(values), digest(name, tuple(values)), len(values)) for values in parts if len(values)
    )
    return Dataset(cache / name, digest([part.content for part in made]), made, weight=weight)


def part_size(position: int, smallest: int = SMALLEST_PART) -> int:
    """Parts grow with the rows before them, so that 2,000 slow rows and millions of fast ones spread alike.

    The cuts depend neither on the number of workers nor on the rows that follow.
    """
    return max(smallest, min(position // 16, LARGEST_PART))


def write_rows(
    folder: Place, kind: Any, results: Iterable[Any], smallest: int | None
) -> tuple[list[File], list[File]]:
    """Write one task's rows and its rejected rows. Tables, or no `smallest` size, give one part."""
    files: list[File] = []
    rejected_files: list[File] = []

    def accepted() -> Iterator[Any]:
        rejected: list[Rejected] = []
        for result in chain(results, [_END]):
            if isinstance(result, Rejected):
                rejected.append(result)
            elif result is not _END:
                yield result
            if rejected and (result is _END or len(rejected) == LARGEST_PART):
                rejected_files.append(_store(folder, [encoding.encode_rejected(rejected)]))
                rejected.clear()

    rows = accepted()
    if kind is pa.Table:
        files += [_store(folder, chain([first], rows)) for first in rows]
        return files, rejected_files
    waiting, size = [], smallest
    for count, row in enumerate(rows):
        waiting.append(row)
        if smallest and len(waiting) == size:
            files.append(_store(folder, [encoding.encode(waiting, kind)]))
            waiting, size = [], part_size(count, smallest)
    if waiting:
        files.append(_store(folder, [encoding.encode(waiting, kind)]))
    return files, rejected_files


def _store(folder: Place, tables: Iterable[pa.Table]) -> File:
    """Named before it meets a disk, so that whatever the disk does to it shows."""
    rows = encoding.write_tables(tables, content := io.BytesIO())
    file = File(name_of(content), rows, len(content.getbuffer()))
    storage.write_file(folder / file.name, content.getvalue())
    return file
