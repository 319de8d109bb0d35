"""A system's outputs, read for scoring: an output folder, a table of texts, or one text a line."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

from dnlg import storage
from dnlg.errors import DataError, DnlgError, RowError, UsageError
from dnlg.formats import Piece, ReadOptions, plan_pieces
from dnlg.formats.cells.column_types import Types, read_types
from dnlg.formats.cells.values import write_value, write_values
from dnlg.formats.files.checksums import pinned
from dnlg.formats.files.opening import detect_encoding, is_binary, open_text, read_opening
from dnlg.formats.records.columns import TEXT_COLUMNS, fold
from dnlg.formats.tabular.parquet import PARQUET
from dnlg.records import Record, Row
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset, Map
from dnlg_pipelines.inputs import reading
from dnlg_pipelines.results import parts, publishing
from dnlg_pipelines.results.published import open_published


@dataclass(frozen=True)
class Output:
    """What a system wrote for one row of its input."""

    position: int
    texts: tuple[str, ...]  # best first; none if it wrote nothing
    id: str = ""
    record: Record | None = None
    content: str = ""  # its record's `content_hash`, where a folder gives it


@dataclass(frozen=True)
class Outputs:
    """All of them, and what is known that can tie them to references."""

    rows: Dataset
    has_ids: bool = False  # the user's own, not ones made from positions
    has_records: bool = False
    checksums: tuple[str, ...] = ()  # of the files that they were written for
    unsaid: tuple[str, ...] = ()  # fields that had no part in the texts
    ignored: tuple[str, ...] = ()  # those of them that `content` leaves out


@dataclass(frozen=True)
class Folder:
    """An output folder, as a task reads it."""

    path: str
    checksum: str
    sources: tuple[str, ...]
    pieces: tuple[Piece, ...]  # its inputs, or none if they have changed or gone
    manifest: publishing.Manifest = field(repr=False)


def check_output(path: Place) -> publishing.Manifest:
    """Return the manifest of an output folder, or an empty one for a file."""
    if path.is_file():
        return {}
    if not path.exists():
        raise UsageError(f"{path} does not exist. Give an output folder, or a file with one text a line.")
    return open_published(path).manifest


def read_outputs(engine: Engine, path: Place, manifest: publishing.Manifest) -> Outputs:
    if manifest:
        return _from_folder(engine, path, manifest)
    if is_texts_table(path):
        rows = engine.run(Map("read outputs", _read_texts_table, Output), file_of(engine, path))
        return Outputs(rows, has_ids=all(output.id for output in rows.read()))
    opening = read_text_opening(path)
    header = [fold(name).strip('"') for name in re.split(r"[\t,;]", opening.partition("\n")[0])]
    column = next((name for name in ("output", *TEXT_COLUMNS) if name in header), None)
    if "mr" in header and column:
        pieces = plan_pieces([str(path)], ReadOptions(text_column=column, texts=True))
        table = engine.create("pieces", [pieces])
        return Outputs(engine.run(Map("read outputs", _read_table, Output), table), has_records=True)
    return read_lines(engine, path)


def is_texts_table(path: Place) -> bool:
    return PARQUET.recognise(read_opening(str(path)))


def table_entries(files: list[tuple[str, str]], column: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The rows of a Parquet file of texts, each with the user's own id for it, if there is one."""
    ((source, _checksum),) = files
    for piece in PARQUET.plan(Piece(source, PARQUET.name)):
        if column not in piece.columns:
            raise DataError(
                f"{source} has no column `{column}`. Put the texts there, or give an output folder."
            )
        for entry in PARQUET.read(piece):
            if isinstance(entry.cells, RowError):
                raise entry.cells
            cells = dict(entry.cells)
            id = write_value("id", cells.get("id"))
            yield "" if id == f"{cells.get('source')}:{cells.get('row')}" else id, cells


def _read_texts_table(files: list[tuple[str, str]], _: None) -> Iterator[Output]:
    for position, (id, cells) in enumerate(table_entries(files, "text")):
        texts = write_values("text", cells["text"]) + write_values("alternatives", cells.get("alternatives"))
        yield Output(position, tuple(texts), id)


def read_text_opening(path: Place) -> str:
    opening = read_opening(str(path))
    if is_binary(opening):
        raise DataError(f"{path} is not a text file. Give an output folder, or a file with one text a line.")
    return opening


def read_lines(engine: Engine, path: Place) -> Outputs:
    return Outputs(engine.run(Map("read outputs", _read_lines, Output), file_of(engine, path)))


def file_of(engine: Engine, path: Place) -> Dataset:
    """The input of a stage that calls `stream_lines`."""
    source = pinned(str(path.absolute()))
    return engine.create("lines", [[(source, source.checksum)]])


def stream_lines(files: list[tuple[str, str]]) -> Iterator[str]:
    ((source, _checksum),) = files
    with open_text(source, detect_encoding(source)) as file:
        for line in file:
            yield line.strip().encode(errors="replace").decode()  # a stray byte is just a wrong character


def _read_lines(files: list[tuple[str, str]], _: None) -> Iterator[Output]:
    for position, text in enumerate(stream_lines(files)):
        yield Output(position, (text,) if text else ())


def _read_table(pieces: list[Piece], _: None) -> Iterator[Output]:
    for position, row in enumerate(reading.stream(pieces)):
        if isinstance(row, Row) and row.text:
            yield Output(position, (row.text,), record=row.record)


def _from_folder(engine: Engine, path: Place, manifest: publishing.Manifest) -> Outputs:
    inputs, ignore = manifest["inputs"], manifest["settings"]["ignore"]
    pieces = find_inputs(manifest)
    folder = open_folder(path, manifest, reading.with_known_columns(pieces, None, ignore))
    return Outputs(
        engine.run(Map("read outputs", _read_folder, Output), engine.create("output", [[folder]])),
        has_ids=all(entry["id_column"] for entry in inputs),
        has_records=bool(pieces),
        checksums=tuple(entry["checksum"] for entry in inputs),
        ignored=tuple(ignore),
        unsaid=(*ignore, *manifest["unseen_columns"]),
    )


def open_folder(path: Place, manifest: publishing.Manifest, pieces: Sequence[Piece] = ()) -> Folder:
    return Folder(
        str(path.absolute()),
        digest([pinned(str(path / name)).checksum for name in manifest["files"]]),
        tuple(entry["source"] for entry in manifest["inputs"]),
        tuple(pieces),
        manifest,
    )


def find_inputs(manifest: publishing.Manifest) -> list[Piece]:
    """A folder's inputs, or none if any has changed or gone."""
    found = [_find_again(entry, types_of(manifest)) for entry in manifest["inputs"]]
    return [piece for file in found for piece in file] if all(found) else []


def types_of(manifest: publishing.Manifest) -> Types:
    """Those of the model's columns, by which a folder's inputs were read."""
    return read_types(manifest.get("model", {}).get("types", {}))


def _find_again(entry: dict[str, str], types: Types) -> list[Piece]:
    """Plan an input as it was read then, if it is unchanged: where it was, or by its relative name."""
    options = replace(reading.options_of(entry), types=types)
    for name in entry["path"], entry["source"]:
        try:
            pieces = plan_pieces([name], options)
        except DnlgError:  # also a store out of reach: a copied output must still be scored
            continue
        if reading.have_checksums(pieces, [entry["checksum"]]):
            return pieces
    return []


def read_entries(folder: Folder, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Texts and rejected rows together are the input's rows, in order, so they can be read beside it."""
    order = {source: position for position, source in enumerate(folder.sources)}
    with publishing.reading(path := storage.place(folder.path), folder.manifest):
        yield from heapq.merge(
            parts.read_parts(path / "texts", ["id", "source", "row", *columns]),
            parts.read_parts(path / "rejected", ["id", "source", "row"]),
            key=lambda entry: (order[entry["source"]], entry["row"]),
        )


def _read_folder(folders: list[Folder], _: None) -> Iterator[Output]:
    (folder,) = folders
    entries = read_entries(folder, ["text", "alternatives", "content_hash"])
    rows = reading.stream(folder.pieces) if folder.pieces else repeat(None)
    for position, (entry, row) in enumerate(zip(entries, rows, strict=False)):  # --limit leaves rows over
        texts = (entry["text"], *entry["alternatives"]) if "text" in entry else ()
        record = row.record if isinstance(row, Row) else None
        yield Output(position, texts, entry["id"], record, entry.get("content_hash", ""))
