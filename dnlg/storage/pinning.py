"""Holds a file to the bytes that it had when a run first met it.

A run reads an input several times, on several machines, and names all results by one checksum. Comparing
the file before and after would miss one that is rewritten with the same bytes, and is half written between.
So every block is checked as it is read.
"""

import io
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from dnlg.errors import DnlgError
from dnlg.storage.aliases import Copy
from dnlg.storage.files import Place, place
from dnlg.storage.remote import Remote, Seekable

_SMALLEST_BLOCK, _MOST_BLOCKS = 1 << 18, 2_048  # their checksums travel with every task


class Pinned(str):
    """A file's name. It goes wherever the name does, and `open_pinned` then gives only these bytes."""

    copy: Copy | None = None  # which is read, if the name is an alias
    size: int
    stamp: dict[str, object]  # what the file system says of the file, which any write changes
    blocks: "array[int] | None"  # none for an object that its store gives an ETag, which spares a download
    checksum: str  # names its content


def stamped(name: str) -> Pinned:
    """Only its size is checked, until it is given its `blocks`."""
    pinned, path = Pinned(name), _file(name)
    if isinstance(named := place(name), Copy):
        pinned.copy = named.made()
    pinned.stamp, pinned.blocks = _stamp(path), None
    with path.open("rb") as file:
        pinned.size = file.seek(0, io.SEEK_END)
    return pinned


def blocks_in(name: Pinned, start: int, stop: int) -> Iterator[bytes]:
    """`start` is a multiple of `block_size`."""
    with open_pinned(name) as file:
        file.seek(start)
        yield from (file.read(block_size(name.size)) for _ in range(start, stop, block_size(name.size)))


@contextmanager
def open_pinned(name: str) -> Iterator[IO[bytes]]:
    """Any other name is just opened."""
    path = _file(name)
    if not isinstance(name, Pinned):
        with path.open("rb") as file:
            yield file
        return
    try:
        if isinstance(path, Remote) and "etag" in name.stamp:
            file = path.open("rb", fetched=lambda: check_unchanged(name))
        else:
            file = path.open("rb")
    except FileNotFoundError:
        raise _changed(name) from None
    with file:
        if file.seek(0, io.SEEK_END) != name.size:
            raise _changed(name)
        file.seek(0)
        try:
            yield file if name.blocks is None else io.BufferedReader(_Checked(file, name), 1 << 16)
        except Exception:
            check_unchanged(name)  # a parser may have taken the failed read for damage
            raise


def check_unchanged(name: str) -> None:
    """Fail unless a pinned file still holds what it did. One that was only touched does."""
    if not isinstance(name, Pinned):
        return
    with suppress(FileNotFoundError):
        if _stamp(_file(name)) == name.stamp:
            return
        if name.blocks is not None and (now := stamped(name)).size == name.size:
            with _file(name).open("rb") as file:
                if all(zlib.crc32(file.read(block_size(now.size))) == each for each in name.blocks):
                    return
    raise _changed(name)


def _file(name: str) -> Place:
    return path.absolute() if isinstance(path := place(name), Copy) else path


def _stamp(path: Place) -> dict[str, object]:
    if not isinstance(path, Path):
        return {**found} if "etag" in (found := path.version()) else {"modified": path.info().mtime_ns}
    status = path.stat()
    return {
        "file": status.st_ino,
        "size": status.st_size,
        "modified": (status.st_mtime_ns, status.st_ctime_ns),
    }


def block_size(size: int) -> int:
    return max(_SMALLEST_BLOCK, size // _MOST_BLOCKS + 1)


class _Checked(Seekable):
    def __init__(self, file: IO[bytes], name: Pinned) -> None:
        super().__init__(name.size)
        self._file, self._name = file, name

    def fetch(self, position: int, _wanted: int) -> tuple[int, bytes]:
        number, step = position // block_size(self.size), block_size(self.size)
        self._file.seek(number * step)
        block = self._file.read(step)
        whole = len(block) == min(step, self.size - number * step)
        if not (whole and self._name.blocks) or zlib.crc32(block) != self._name.blocks[number]:
            raise _changed(self._name)
        return number * step, block


def _changed(name: str) -> DnlgError:
    return DnlgError(
        f"{name} changed while this run was using it, so nothing was published. "
        "Run the command again once the file has been written in full."
    )
