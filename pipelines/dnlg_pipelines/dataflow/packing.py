"""A model's folder as one file, for workers that have no copy of it."""

import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dnlg import storage
from dnlg.storage import Place


def pack(folder: Place, target: Path | IO[bytes], names: Iterable[str] | None = None) -> None:
    """Pack the files `names` of `folder`, or all of them."""
    with (
        storage.local_copy(folder) as local,
        zipfile.ZipFile(target, "w", strict_timestamps=False) as archive,
    ):
        for name in storage.listing(local) if names is None else names:
            archive.write(local / name, name)


@contextmanager
def unpacked(packed: Place | IO[bytes]) -> Iterator[Path]:
    """The folder lasts only as long as the block, since a model is read whole as it loads."""
    with tempfile.TemporaryDirectory(prefix="dnlg-") as folder:
        file = packed.open("rb") if isinstance(packed, Place) else packed
        with file, zipfile.ZipFile(file) as archive:
            archive.extractall(folder)
        yield Path(folder)
