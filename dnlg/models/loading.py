"""Opens a model of either kind."""

from os import PathLike
from typing import TYPE_CHECKING

from dnlg import storage
from dnlg.models.folders import (
    DATA_TO_TEXT,
    DEEP_GENERATION,
    FORMAT_VERSIONS,
    check_digest,
    current_folder,
    files_of,
)
from dnlg.storage import Place

if TYPE_CHECKING:  # each is imported where it is used, so that a model loads without the other
    from dnlg.models.record_model import RecordModel
    from dnlg.models.tree_model import TreeModel

__all__ = [
    "DATA_TO_TEXT",
    "DEEP_GENERATION",
    "FORMAT_VERSIONS",
    "check_digest",
    "current_folder",
    "load_model",
]


def load_model(folder: str | PathLike[str] | Place) -> "RecordModel | TreeModel":
    with files_of(place := storage.place(folder)) as (files, manifest):
        if manifest["kind"] == DEEP_GENERATION:
            from dnlg.models.tree_model import TreeModel

            return TreeModel.read(files, manifest, place.absolute())
        from dnlg.models.record_model import RecordModel

        return RecordModel.read(files, manifest, place.absolute())
