"""A model's folder as one file, for workers that have no copy of it."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dnlg import storage
from dnlg.storage import Place
from dnlg_pipelines.dataflow.encoding import damaged


def pack(folder: Place, target: Path | IO[bytes], names: Iterable[str] | None = None) -> None:
    """Pack the files `names` of `folder`, or all of them."""
    with (
        storage.local_copy(folder) as local,
        zipfile.ZipFile(target, "w") as archive,
    ):
        for name in storage.listing(local) if names is None else names:
            # With no dates, so that another job's workers can go on reading while it is packed again.
            with (local / name).open("rb") as file, archive.open(name, "w", force_zip64=True) as packed:
                shutil.copyfileobj(file, packed)


@contextmanager
def unpacked(packed: Place | IO[bytes]) -> Iterator[Path]:
    """The folder lasts only as long as the block, since a model is read whole as it loads."""
    with tempfile.TemporaryDirectory(prefix="dnlg-") as folder:
        try:
            file = packed.open("rb") if isinstance(packed, Place) else packed
            with file, zipfile.ZipFile(file) as archive:
                archive.extractall(folder)
        except (zipfile.BadZipFile, FileNotFoundError) as error:
            if not isinstance(packed, Place):
                raise
            raise damaged(packed) from error
        yield Path(folder)
