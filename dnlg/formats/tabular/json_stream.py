"""Reads a JSON document of any size a value at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO

from dnlg.errors import DataError, RowError
from dnlg.formats.limits import MAX_LINE
from dnlg.formats.records.nesting import repeated_field

_CHUNK = 1 << 18
_SPACE = re.compile(r"\s*")
_AFTER_VALUE = re.compile(r"\s*[,:\]}]")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object] | RowError:
    """`json` would keep the last of two equal keys and lose a fact."""
    cells: dict[str, object] = {}
    for key, value in pairs:
        if key in cells:
            return repeated_field(key)
        cells[key] = value
    return cells


DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


class JsonStream:
    def __init__(self, file: IO[str], source: str, start: str = "") -> None:
        """`start` is what was already read from `file`."""
        self._file, self._source = file, source
        self._buffer, self._at = start, 0
        self.row = 0  # in the latest array

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self._at += len(space[0]) if (space := _SPACE.match(self._buffer, self._at)) else 0
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> tuple[object, str]:
        """The next value inside an array or an object, with its raw text."""
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
                if not _AFTER_VALUE.match(self._buffer, end):  # a number may go on in the next chunk
                    raise ValueError("no comma or closing bracket follows")
            except RecursionError as error:
                raise self._invalid("it is nested too deeply") from error
            except ValueError as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else str(error)
                if len(self._buffer) - self._at > MAX_LINE:
                    raise self._invalid(f"{cause}, or the row has over {MAX_LINE:,} characters") from error
                if not self._read_more():
                    raise self._invalid(cause) from error
            else:
                raw, self._at = self._buffer[self._at : end], end
                return value, raw

    def elements(self) -> Iterator[tuple[object, str]]:
        """The elements of the array that comes next."""
        self.row = 0
        for _ in self._members("[", "]"):
            yield self.value()
            self.row += 1

    def names(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller reads each one's value."""
        for _ in self._members("{", "}"):
            key, _raw = self.value()
            self._take(":")
            yield str(key)

    def check_end(self) -> None:
        if self.peek():
            raise DataError(
                f"{self._source} goes on after its JSON ends at row {self.row}. Put all rows in one array."
            )

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"expected {mark}")
        self._at += 1

    def _read_more(self) -> bool:
        more = self._file.read(_CHUNK)
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _invalid(self, cause: str) -> DataError:
        return DataError(
            f"{self._source} is not valid JSON at row {self.row} ({cause}), so the rest cannot be read. "
            "Mend it, or export it again if it was cut short."
        )
