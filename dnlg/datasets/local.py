"""A corpus's files on disk, each of which may be gzipped or not."""

import gzip
import hashlib
import os
import uuid
from pathlib import Path

from dnlg.datasets.catalogue import Corpus, File
from dnlg.errors import DataError
from dnlg.formats.files.opening import open_bytes


def copies(file: File, folder: Path) -> list[Path]:
    plain = file.path.removesuffix(".gz")
    return [path for path in (folder / plain, folder / f"{plain}.gz") if os.path.lexists(path)]


def is_intact(path: Path, file: File) -> bool:
    try:
        with open_bytes(str(path)) as content:
            return matches(content.read(file.size + 1), file)
    except DataError:
        return False


def matches(content: bytes, file: File) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def presence(corpus: Corpus, folder: Path) -> str:
    """`yes`, `no`, `partly`, or `differs` if some file is not the catalogue's."""
    found = [(file, copies(file, folder)) for file in corpus.files]
    if not all(is_intact(path, file) for file, paths in found for path in paths):
        return "differs"
    there = sum(bool(paths) for _, paths in found)
    return "yes" if there == len(found) else "partly" if there else "no"


def store(content: bytes, path: Path) -> None:
    """The file appears whole or not at all. Readers skip the staging file, since it is hidden."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with staging.open("wb") as file:
            file.write(gzip.compress(content, 6, mtime=0) if path.suffix == ".gz" else content)
            file.flush()
            os.fsync(file.fileno())
        staging.replace(path)
    finally:
        staging.unlink(missing_ok=True)
