"""A finished output folder, read without an engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from dnlg import storage
from dnlg.errors import DataError, UsageError
from dnlg.storage import Place
from dnlg.wording.entries import Wording
from dnlg.wording.reading import read_wording
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.results import publishing

KIND, FORMAT_VERSION = publishing.TEXTS, 1
WORDING = "wording.yaml"
_BATCH_ROWS = 8_192


@dataclass(frozen=True)
class Published:
    folder: Place
    manifest: publishing.Manifest
    as_published: publishing.Manifest | None = None  # if `manifest` has been given other inputs

    def columns(self) -> list[str]:
        """Those of `texts`, which has a file even with no rows."""
        try:
            with encoding.open_table(self._files("texts")[0]) as file:
                return file.schema_arrow.names
        except pa.ArrowInvalid as error:
            raise self._damaged(error) from None

    def is_of_trees(self) -> bool:
        return "conll" in set(self.columns()) - set(self.manifest["settings"]["keep"])

    def batches(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Stream `texts` or `rejected`, in input order."""
        with publishing.reading(self.folder, self.as_published or self.manifest):
            try:
                for path in self._files(table):
                    with encoding.open_table(path) as file:
                        # Group by group, since Arrow otherwise holds on to all that it has read of a file.
                        for group in range(file.num_row_groups):
                            yield from file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)
            except (pa.ArrowInvalid, OSError) as error:
                if isinstance(error, OSError) and (error.errno or storage.is_passing(error)):
                    raise
                raise self._damaged(error) from None

    def _files(self, table: str) -> list[Place]:
        return [self.folder / name for name in sorted(self.manifest["files"]) if name.startswith(f"{table}/")]

    def _damaged(self, error: Exception) -> DataError:
        return DataError(f"{self.folder} is damaged ({error}). Remove it, and run `dnlg generate` again.")


def open_published(folder: Place) -> Published:
    manifest = publishing.read_manifest(folder)
    if manifest.get("kind") != KIND:
        problem = "is not an output folder" if folder.exists() else "does not exist"
        raise UsageError(f"{folder} {problem}. Give the folder that was `--out` to `dnlg generate`.")
    if (version := manifest.get("format_version")) != FORMAT_VERSION:
        raise UsageError(
            f"{folder} has output format {version}, but this dnlg reads {FORMAT_VERSION}. Upgrade dnlg."
        )
    with publishing.reading(folder, manifest):
        if not publishing.is_whole(folder, manifest):
            raise DataError(
                f"{folder} is not whole: a file is missing or is damaged. Run `dnlg generate` again."
            )
    return Published(folder, manifest)


def wording_of(folder: Place, manifest: Mapping[str, Any]) -> Wording | None:
    """The wording file that an output was written under, as it was then."""
    return read_wording(folder / WORDING) if manifest["settings"].get("wording") else None
