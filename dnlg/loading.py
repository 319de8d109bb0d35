"""Opens a model's folder, of either kind, and refuses one that is unfinished, damaged or too new."""

import json
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

from dnlg import integrity, storage
from dnlg.errors import DataError, UsageError
from dnlg.storage import Place

if TYPE_CHECKING:  # each is imported where it is used, so that a model loads without the other
    from dnlg.record_model import RecordModel
    from dnlg.tree_model import TreeModel

FORMAT_VERSION = 1
DATA_TO_TEXT, DEEP_GENERATION = "data-to-text", "deep-generation"  # a model's kind


def load_model(folder: str | PathLike[str] | Place) -> "RecordModel | TreeModel":
    path = storage.place(folder)
    if not path.is_dir():
        raise UsageError(f"There is no model at {path}. Make one with `dnlg train DATA --model {path}`.")
    finished = (path / "_SUCCESS").exists()
    try:
        manifest = json.loads((path / "manifest.json").read_text(encoding="utf-8"))
        version, kind = manifest["format_version"], manifest["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        if finished and (path / "rejected").is_dir():
            raise DataError(_damaged(path, "manifest.json cannot be read")) from None
        version = kind = None
    if kind not in (DATA_TO_TEXT, DEEP_GENERATION) or not finished:
        raise UsageError(
            f"{path} is not a finished dnlg model. Give the folder that `dnlg train --model` wrote."
        )
    if version != FORMAT_VERSION:
        raise UsageError(
            f"{path} has model format {version}, but this dnlg reads {FORMAT_VERSION}. Upgrade dnlg."
        )
    try:
        with storage.local_copy(path) as local:
            if fault := integrity.damage(local, manifest.get("checksums", {})):
                raise ValueError(fault)
            return _open(local, manifest)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        if isinstance(error, OSError) and storage.is_passing(error):
            raise
        raise DataError(_damaged(path, str(error))) from error


def _damaged(path: Place, fault: str) -> str:
    return f"The model at {path} is damaged ({fault}). Restore it, or train it again."


def _open(folder: Path, manifest: dict[str, Any]) -> "RecordModel | TreeModel":
    if manifest["kind"] == DEEP_GENERATION:
        from dnlg.tree_model import TreeModel

        return TreeModel.read(folder, manifest)
    from dnlg.record_model import RecordModel

    return RecordModel.read(folder, manifest)
