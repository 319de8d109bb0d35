"""Hashes of files: a model's, so that damage is found when it is opened, and dnlg's own source."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, partial, reduce
from importlib.util import find_spec
from pathlib import Path

from dnlg.utils.hashing import digest


def checksums(folder: Path, known: Mapping[str, str] | None = None) -> dict[str, str]:
    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())
    return {name: (known or {}).get(name) or _checksum(folder / name) for name in names}


def checksum(blocks: Iterable[bytes]) -> str:
    return f"{reduce(lambda crc, block: zlib.crc32(block, crc), blocks, 0):08x}"


def damage(folder: Path, expected: Mapping[str, str]) -> str:
    """What is wrong with the first file that is not as it was written; empty if none."""
    for name, checksum in expected.items():
        if not (folder / name).is_file():
            return f"{name} is missing"
        if _checksum(folder / name) != checksum:
            return f"{name} has changed"
    return ""


def hash_files(folder: Path, files: Iterable[Path]) -> str:
    """Hash the bytes of `files`, with their names under `folder`."""
    hashes = []
    for path in files:
        with path.open("rb") as file:
            hashes.append(
                (path.relative_to(folder).as_posix(), hashlib.file_digest(file, "sha256").hexdigest())
            )
    return digest(sorted(hashes))


@cache
def sources() -> dict[str, str]:
    """By module, the code that learns and writes. The pipelines are only looked at, not imported."""
    specs = filter(None, map(find_spec, ("dnlg", "dnlg_pipelines")))
    return {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path.read_text("utf-8")
        for package in (Path(str(spec.origin)).parent for spec in specs)
        for path in package.rglob("*.py")
    }


@cache
def source_version() -> str:
    return digest(sorted(sources().items()))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return checksum(iter(partial(file.read, 1 << 20), b""))
