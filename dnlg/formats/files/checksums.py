"""Pins input files to their bytes. A large one is read in sections, which several workers can share."""

import hashlib
import zlib
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from dnlg import storage
from dnlg.formats.files.opening import GZIP, explaining, open_bytes
from dnlg.storage import Pinned

SECTION = 1 << 26  # bytes
IN_SECTIONS = "sections-"  # starts the checksum of a file that has several


@dataclass(frozen=True)
class Section:
    source: Pinned
    start: int
    stop: int


@dataclass(frozen=True)
class Scanned:
    blocks: list[int]
    checksum: str


Scan = Callable[[list[Section]], list[Scanned]]


def scan_here(sections: list[Section], _: None = None) -> list[Scanned]:
    return [storage.retrying(partial(_scan, section)) for section in sections]


def pinned(source: str) -> Pinned:
    """The same name. Whatever opens it later, in any process, fails if the file has changed since now."""
    return pin_all([source], scan_here)[0]


def pin_all(sources: Sequence[str], scan: Scan) -> list[Pinned]:
    files = [storage.retrying(partial(_stamped, source)) for source in sources]
    sections = list(map(_sections, files))
    scanned = iter(scan([section for own in sections for section in own]) if any(sections) else ())
    for file, own in zip(files, sections, strict=True):
        found = list(islice(scanned, len(own)))
        if isinstance(version := file.stamp.get("etag"), bytes):
            file.checksum = _hash(version)
        else:
            file.blocks = array("I", (block for each in found for block in each.blocks))
            joined = "".join(each.checksum for each in found)
            file.checksum = IN_SECTIONS + _hash(joined.encode()) if len(found) > 1 else joined
    return files


def whole_checksum(source: str) -> str:
    """Of its content, unpacked. Outputs of the first release have this for a file of any size."""
    with open_bytes(source) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]  # type: ignore[call-overload]


def _stamped(source: str) -> Pinned:
    with explaining(source):
        return storage.stamped(source)


def _sections(file: Pinned) -> list[Section]:
    """None for an object that its store names by an ETag."""
    if isinstance(file.stamp.get("etag"), bytes):
        return []
    block = storage.block_size(file.size)
    step = max(SECTION // block, 1) * block
    return [Section(file, start, min(start + step, file.size)) for start in range(0, file.size or 1, step)]


def _scan(section: Section) -> Scanned:
    source, blocks, hashed, is_packed = section.source, list[int](), hashlib.sha256(), False
    with explaining(source):
        for block in storage.blocks_in(source, section.start, section.stop):
            is_packed |= not section.start and not blocks and block.startswith(GZIP)
            blocks.append(zlib.crc32(block))
            hashed.update(block)
    if is_packed and section.stop == source.size and blocks:  # packing it again changes no checksum
        source.blocks = array("I", blocks)
        return Scanned(blocks, whole_checksum(source))
    return Scanned(blocks, hashed.hexdigest()[:32])


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
