"""Result folders: built aside, and put in the place of an earlier result only once whole."""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg.errors import UsageError
from dnlg_pipelines.versions import code_version, library_versions

Manifest = dict[str, Any]

MANIFEST = "manifest.json"
SUCCESS = "_SUCCESS"
_FILE_ROWS = 1_000_000
_GROUP_ROWS = 50_000
_LITTER = {".DS_Store", "Thumbs.db"}  # left by merely looking at a folder


def read_manifest(folder: Path) -> Manifest:
    """The folder's manifest; empty if it has none of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    ours = isinstance(manifest, dict) and "kind" in manifest and isinstance(manifest.get("files"), dict)
    return manifest if ours else {}


def is_whole(folder: Path, manifest: Manifest) -> bool:
    sizes = _sizes(folder)
    return SUCCESS in sizes and all(sizes.get(name) == size for name, size in manifest["files"].items())


def up_to_date(folder: Path, fingerprint: str) -> Manifest | None:
    """The manifest of the result in `folder`, if running again would give the same."""
    manifest = read_manifest(folder)
    return manifest if manifest.get("fingerprint") == fingerprint and is_whole(folder, manifest) else None


def check_target(folder: Path, kind: str, needed: Iterable[Path] = ()) -> None:
    """Refuse a folder whose replacement would lose anything but an earlier result of the same kind."""
    target = folder.resolve()
    for path in needed:
        if path.resolve().is_relative_to(target):
            raise UsageError(
                f"The result would replace {folder}, but this run needs {path}. Choose another folder."
            )
    if target == Path.cwd() or target.is_mount():
        raise UsageError(
            f"{folder} cannot be replaced, as it is the working directory or a mount point. "
            f"Name a folder inside it, such as {folder / 'result'}."
        )
    holder = next(parent for parent in target.parents if parent.exists())
    if not holder.is_dir() or not os.access(holder, os.W_OK | os.X_OK):
        raise UsageError(f"Cannot write {folder}: {holder} is not a folder that you can write to.")
    if read_manifest(holder):
        raise UsageError(f"{folder} is inside {holder}, which dnlg replaces as a whole. Put it elsewhere.")
    if not target.exists():
        return
    if not target.is_dir():
        raise UsageError(f"{folder} is a file, and the result is a folder. Choose another name.")
    manifest = read_manifest(target)
    if manifest and manifest["kind"] != kind:
        raise UsageError(
            f"{folder} holds a dnlg result of another kind ('{manifest['kind']}', not '{kind}'), "
            "so it is not replaced. Choose another folder."
        )
    ours = {*manifest["files"], MANIFEST, SUCCESS} if manifest else set()
    if others := sorted(name for name in _sizes(target).keys() - ours if Path(name).name not in _LITTER):
        listed = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
        raise UsageError(
            f"{folder} holds files that dnlg did not write ({listed}), so it is not replaced. "
            "Move them, or choose another folder."
        )


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An empty folder beside `folder`, so that a rename can publish it. Unpublished, it is removed."""
    draft = _beside(folder.resolve(), "draft")
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, folder: Path, described: Manifest) -> Manifest:
    """Finish `draft` with its manifest and `_SUCCESS`, and put it in the place of `folder`."""
    manifest = {
        **described,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {**library_versions(), "code": code_version()},
        "files": _sizes(draft),
    }
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    (draft / SUCCESS).touch()
    check_target(folder, manifest["kind"])  # again, since the work may have taken hours
    target = folder.resolve()
    earlier = _beside(target, "earlier")
    try:
        if target.exists():
            shutil.copymode(target, draft)
            target.rename(earlier)
        draft.rename(target)
    except BaseException:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        raise
    shutil.rmtree(earlier, ignore_errors=True)
    return read_manifest(target)


def write_parts(folder: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """Stream tables, in order, into few files. No rows still give one file, so that readers find a schema."""
    folder.mkdir(parents=True, exist_ok=True)
    groups = _row_groups(tables)
    group, number = next(groups, None), 0
    while group is not None or number == 0:
        with pq.ParquetWriter(folder / f"part-{number:05}.parquet", schema, compression="zstd") as writer:
            rows = 0
            while group is not None and rows < _FILE_ROWS:
                writer.write_table(group)
                rows += group.num_rows
                group = next(groups, None)
        number += 1


def read_parts(folder: Path, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("part-*.parquet")):
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(columns=columns):
                yield from batch.to_pylist()


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting, rows = [], 0
    for table in tables:
        waiting.append(table)
        rows += table.num_rows
        if rows >= _GROUP_ROWS:
            yield pa.concat_tables(waiting)
            waiting, rows = [], 0
    if rows:
        yield pa.concat_tables(waiting)


def _beside(target: Path, purpose: str) -> Path:
    return target.with_name(f".{target.name[:100]}.{purpose}-{uuid.uuid4().hex[:8]}")


def _sizes(folder: Path) -> dict[str, int]:
    files = sorted(path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix(): path.lstat().st_size for path in files}
