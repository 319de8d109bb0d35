"""An input that is no file, such as a database's table. It is read from a copy, and keeps its own name."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from dnlg.storage.remote import Remote


class Alias(str):
    """The name. It goes wherever a file's name does, and `place` gives its `copy`."""

    copy: "Copy"

    def __str__(self) -> str:
        return self


@dataclass(frozen=True)
class Copy(Remote):
    file: Path | Remote | Callable[[], Path | Remote] = field(compare=False, repr=False)

    def __str__(self) -> str:
        name = Alias(self.bucket)
        name.copy = self
        return name

    def absolute(self) -> Any:
        """The file, where the same rows can be found again, without credentials, whatever has changed."""
        return (self.file() if callable(self.file) else self.file).absolute()

    def resolve(self) -> "Copy":
        return self

    def made(self) -> "Copy":
        """For a worker, which must not get the means of making it."""
        return replace(self, file=self.absolute())

    def is_file(self) -> bool:
        return True

    exists = is_file

    def is_dir(self) -> bool:
        return False


def alias(name: str, make: Callable[[], Path | Remote]) -> str:
    """`make` writes the copy. It is called once, when the input is first opened."""
    return str(Copy(name, PurePosixPath("/"), cache(make)))
