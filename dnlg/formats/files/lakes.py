"""Folders that are tables. Their Parquet files include rows that were deleted or replaced since.

A Delta Lake table's log says which files are live, and they are then read as any others.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from dnlg import storage
from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.formats.cells.values import write_value
from dnlg.formats.pieces import Placement
from dnlg.storage import Place
from dnlg.utils.installing import install_command

_LOG = "_delta_log"
_ICEBERG = re.compile(r"(?:v[0-9]+|[0-9]+-[0-9a-f-]+)(?:\.gz)?\.metadata\.json")
_PHYSICAL = "delta.columnMapping.physicalName"
_EXPORT = "Export its current rows to a folder of plain Parquet files, and name that."


def is_delta(folder: Place) -> bool:
    """Raises if it is a table of a kind that cannot be read."""
    try:
        if (folder / _LOG).is_dir():  # which may have Iceberg's metadata too
            return True
        hudi = (folder / ".hoodie").is_dir()
        iceberg = any(map(_ICEBERG.match, storage.listing(folder / "metadata", recursive=False)))
    except (PermissionError, UsageError):  # access may be granted only further down
        return False
    if hudi or iceberg:
        raise UsageError(
            f"{folder} is an Apache {'Hudi' if hudi else 'Iceberg'} table, which dnlg cannot read: "
            f"its files also hold rows that were deleted or replaced. {_EXPORT}"
        )
    return False


def live_files(table: Place) -> dict[Place, Placement]:
    """The files of a Delta Lake table's latest version."""
    try:
        import deltalake
    except ImportError:
        raise UsageError(
            f"{table} is a Delta Lake table, whose files also hold rows that were deleted or replaced. "
            f"To read it, run `{install_command('deltalake')}`."
        ) from None
    with _local_log(table) as folder:
        try:
            return dict(_files(table, folder, deltalake.DeltaTable(folder)))
        except DnlgError:
            raise
        except Exception as error:  # the library raises plain ones too
            problem = " ".join(str(error).split())[:300]
            raise DataError(f"The Delta Lake table {table} cannot be read ({problem}). {_EXPORT}") from error


@contextmanager
def _local_log(table: Place) -> Iterator[Path]:
    """A store's is copied, so that no second client needs the credentials."""
    if isinstance(table, Path):
        yield table.resolve()
        return
    with tempfile.TemporaryDirectory(prefix="dnlg-") as copy:
        for name in storage.listing(table):
            if name.startswith(f"{_LOG}/") or name.rpartition("/")[2].startswith("deletion_vector_"):
                storage.copy_file(table / name, Path(copy, name))
        yield Path(copy).resolve()


def _files(table: Place, folder: Path, log: Any) -> Iterator[tuple[Place, Placement]]:
    import numpy as np
    import pyarrow as pa

    names = _names(table, log)
    deleted = {}
    for batch in pa.table(log.deletion_vectors()).to_batches():
        for uri, kept in zip(batch["filepath"].to_pylist(), batch["selection_vector"], strict=True):
            gone = ~kept.values.to_numpy(zero_copy_only=False)
            deleted[Path(unquote(urlsplit(uri).path))] = np.packbits(gone).tobytes()
    files = pa.table(log.get_add_actions(flatten=False))
    for file in files.select({"path", "partition"}.intersection(files.column_names)).to_pylist():
        if urlsplit(file["path"]).scheme or (name := unquote(file["path"])).startswith("/"):
            raise DataError(f"The Delta Lake table {table} has files elsewhere, as a clone does. {_EXPORT}")
        cells = tuple((key, write_value(key, cell)) for key, cell in (file.get("partition") or {}).items())
        yield table / name, Placement(cells, names, deleted.pop(folder / name, b""))
    if deleted:
        raise ValueError("a deletion vector names a file that the log does not")


def _names(table: Place, log: Any) -> tuple[tuple[str, str], ...]:
    """Where columns can be renamed and dropped, the files know them by other names."""
    if log.metadata().configuration.get("delta.columnMapping.mode", "none") == "none":
        return ()
    fields = json.loads(log.schema().to_json())["fields"]
    if nested := [field["name"] for field in fields if _PHYSICAL in json.dumps(field["type"])]:
        raise DataError(f"The Delta Lake table {table} maps the names inside {nested[0]!r}. {_EXPORT}")
    return tuple((field["metadata"][_PHYSICAL], field["name"]) for field in fields)
