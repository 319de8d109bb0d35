"""Opening a file, gzipped or not, in whichever encoding it was saved."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse, islice
from typing import IO, Any, cast

from chardetng_py.detector import EncodingDetector

from dnlg import storage
from dnlg.errors import DataError
from dnlg.formats.limits import MAX_LINE, check_expansion
from dnlg.formats.pieces import Stretch

GZIP = b"\x1f\x8b"
_CHUNK = 1 << 20
_OPENING = 1 << 16
_BLOCK, _BLOCKS = 1 << 12, 48  # of the sample that settles an encoding
# The web's names for these stand for more characters than Python's.
_CODECS = {"shift_jis": "cp932", "euc-kr": "cp949", "gbk": "gb18030", "windows-874": "cp874"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


class _Unpacking(io.RawIOBase):
    """A gzip stream that stops once it has grown out of all proportion."""

    def __init__(self, packed: IO[bytes], source: str) -> None:
        self._packed, self._source = packed, source
        self._content = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        check_expansion(self._source, self._packed.tell(), self._content.tell())
        return count


class _Bounded(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self._file, self._left = file, stop - file.seek(start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._file.read(min(len(buffer), self._left))
        buffer[: len(content)] = content
        self._left -= len(content)
        return len(content)


class Lines(io.TextIOWrapper):
    """Text whose lines, when iterated, are never longer than the limit."""

    source = ""
    number = 0

    def __next__(self) -> str:  # type: ignore[override]
        if not (line := self._rest_of_line(0)):
            raise StopIteration
        return line

    def block(self) -> str:
        """Many whole lines; none at the end."""
        text = self.read(_CHUNK)
        self.number += text.count("\n")
        return text + self._rest_of_line(len(text) - 1 - text.rfind("\n"))

    def _rest_of_line(self, begun: int) -> str:
        line = self.readline(MAX_LINE + 1)
        self.number += bool(line or begun)
        if begun + len(line) > MAX_LINE:
            raise DataError(
                f"{self.source}, line {self.number}: the line has more than {MAX_LINE:,} characters, which "
                "is the limit. Check --format, and that each row has a line of its own."
            )
        return line


@contextmanager
def open_bytes(source: str) -> Iterator[IO[bytes]]:
    """Open the file's content. Damage that shows while it is being read becomes a DataError."""
    with explaining(source), storage.open_pinned(source) as file:
        packed = cast(io.BufferedReader, file).peek(2)[:2] == GZIP
        yield io.BufferedReader(_Unpacking(file, source), _OPENING) if packed else file


@contextmanager
def explaining(source: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DataError(f"{source} is a damaged gzip file ({error}). Copy or compress it again.") from error
    except UnicodeError as error:
        raise DataError(f"{source} cannot be decoded ({error}). Save it as UTF-8.") from error
    except OSError as error:
        if storage.is_passing(error):
            raise
        raise DataError(f"{source} cannot be read ({error}). Check the file and its permissions.") from error


@contextmanager
def open_seekable(source: str) -> Iterator[IO[bytes]]:
    """For a format that is read out of order, which a gzip stream cannot be at any speed."""
    with open_bytes(source) as file:
        yield file if file.seekable() else io.BytesIO(file.read())


@contextmanager
def open_text(
    source: str, encoding: str, stretch: Stretch | None = None, newline: str | None = None
) -> Iterator[Lines]:
    """Open the file as text. A stray byte becomes a lone surrogate, so that it costs only its own row."""
    with open_bytes(source) as file:
        wanted = io.BufferedReader(_Bounded(file, stretch.start, stretch.stop), _CHUNK) if stretch else file
        with Lines(wanted, encoding, errors="surrogateescape", newline=newline) as text:
            text.source, text.number = source, stretch.lines if stretch else 0
            yield text


def read_opening(source: str) -> str:
    """The file's first characters, decoded well enough to tell its format."""
    with open_bytes(source) as file:
        start = file.read(_OPENING)
    return start.decode(json.detect_encoding(start), errors="replace")


def is_binary(opening: str) -> bool:
    return len(_CONTROL.findall(opening)) > max(1, len(opening) // 100)


def detect_encoding(source: str) -> str:
    """From its opening and its first blocks with more than ASCII, however late those come."""
    with open_bytes(source) as file:
        blocks = iter(partial(file.read, _BLOCK), b"")
        sample = b"".join([next(blocks, b""), *islice(filterfalse(bytes.isascii, blocks), _BLOCKS - 1)])
    return encoding_of(sample, source)


def encoding_of(sample: bytes, source: str) -> str:
    """`json` knows Unicode's marks, and chardetng, which is Firefox's detector, knows the rest."""
    if (marked := json.detect_encoding(sample)) != "utf-8":
        return marked
    if sample.isascii():
        return "ascii"
    detector = EncodingDetector()
    detector.feed(sample, last=len(sample) < _BLOCK * _BLOCKS)
    # As for a British site, a few accents or a `£` are then taken for Windows-1252.
    encoding = detector.guess(tld=b"uk", allow_utf8=True).lower()
    if encoding != "utf-8" and _is_damaged_utf8(sample):
        raise DataError(
            f"{source} is UTF-8 with some bytes that are not, as when a value was cut short or two files "
            "were joined. Export it again, or drop those bytes with `iconv -c -f UTF-8 -t UTF-8`."
        )
    return _CODECS.get(encoding, encoding)


def _is_damaged_utf8(sample: bytes) -> bool:
    """Whether half is UTF-8, which other encodings seldom form. Any other would garble it all."""
    text = sample.decode(errors="replace")
    return 0 < 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", errors="ignore"))
