"""Opening a file, gzipped or not, in whichever encoding it was saved."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from dnlg import storage
from dnlg.errors import DataError
from dnlg.formats.limits import MAX_LINE, check_expansion
from dnlg.formats.pieces import Stretch

GZIP = b"\x1f\x8b"
_CHUNK = 1 << 20
_EVIDENCE = 16  # chunks with more than ASCII, which settle an encoding
_OPENING = 1 << 16
# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_UNDECODED = re.compile("[\udc80-\udcff]")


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
    return start.decode(_evident_encoding(start) or "utf-8", errors="replace")


def is_binary(opening: str) -> bool:
    return len(_CONTROL.findall(opening)) > max(1, len(opening) // 100)


def detect_encoding(source: str) -> str:
    """Read on until there is evidence, since a file's first accent may be on its last line."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="surrogateescape")
    decoded = undecoded = chunks = 0
    sample = b""
    with open_bytes(source) as file:
        chunk = file.read(_CHUNK)
        if evident := _evident_encoding(chunk[:_OPENING]):
            return evident
        if isinstance(source, storage.Pinned) and source.ascii_until > _CHUNK:
            file.seek(source.ascii_until)
        while chunk and chunks < _EVIDENCE:
            if not chunk.isascii():
                text = decoder.decode(chunk)
                stray = len(_UNDECODED.findall(text))
                undecoded += stray
                decoded += len(text) - len(text.encode("ascii", errors="ignore")) - stray
                sample, chunks = sample or chunk, chunks + 1
            chunk = file.read(_CHUNK)
    undecoded += len(decoder.decode(b"", final=True))
    # Other encodings seldom form valid UTF-8 by chance, so a file that mostly does is UTF-8 with some damage.
    return "utf-8" if decoded >= undecoded else _legacy_encoding(source, sample)


def _evident_encoding(start: bytes) -> str | None:
    for marks, encoding in _MARKS:
        if start.startswith(marks):
            return encoding
    # Without a mark, UTF-16 shows as a zero byte beside each Latin letter.
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 100:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _legacy_encoding(source: str, sample: bytes) -> str:
    # Detectors mistake a few accents or currency signs for other code pages. Other scripts come in runs.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    if 2 * sum(run for run in runs if run > 3) <= sum(runs):
        return "cp1252"

    from charset_normalizer import from_bytes

    guess = from_bytes(sample[: sample.rfind(b"\n") + 1] or sample).best()
    if guess is None:
        raise DataError(f"{source} is not text in any known encoding. Save it as UTF-8.")
    return guess.encoding
