"""A model's folder, of either kind. One that is unfinished, damaged or too new is refused."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from dnlg import storage
from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.models import integrity
from dnlg.storage import Place

DATA_TO_TEXT, DEEP_GENERATION = "data-to-text", "deep-generation"  # a model's kind
FORMAT_VERSIONS = {DATA_TO_TEXT: 2, DEEP_GENERATION: 1}


def files_of(folder: Place) -> AbstractContextManager[tuple[Path, dict[str, Any]]]:
    """A model's files in today's format, with their manifest."""
    return _checked(*_current(folder))


def current_folder(folder: Place) -> Place:
    """The folder to give to workers: the model's own, or if its format is an earlier one, its copy."""
    return _current(folder)[0]


def _current(path: Place) -> tuple[Place, dict[str, Any]]:
    manifest = _manifest(path)
    if manifest["format_version"] == FORMAT_VERSIONS[manifest["kind"]]:
        return path, manifest
    from dnlg.migration.copies import copy_of

    with _checked(path, manifest) as (local, _):
        copy = copy_of(local, manifest, path)
    return copy, _manifest(copy)


def _manifest(path: Place) -> dict[str, Any]:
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
    if version not in range(1, FORMAT_VERSIONS[kind] + 1):
        raise UsageError(
            f"{path} has model format {version}, but this dnlg reads {FORMAT_VERSIONS[kind]}. Upgrade dnlg."
        )
    return manifest


@contextmanager
def _checked(path: Place, manifest: dict[str, Any]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The model's files, whole and on this machine. A failure to read them is reported as damage."""
    try:
        with storage.local_copy(path) as local:
            if fault := integrity.damage(local, manifest.get("checksums", {})):
                raise ValueError(fault)
            yield local, manifest
    except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        if isinstance(error, OSError) and storage.is_passing(error):
            raise
        check_digest(path, manifest.get("digest"))
        raise DataError(_damaged(path, str(error))) from error
    check_digest(path, manifest.get("digest"))


def check_digest(folder: Place, digest: str | None) -> None:
    """After reading a model's files: were they this model's? A staging folder has no manifest to say."""
    with suppress(FileNotFoundError):
        if json.loads(storage.retrying((folder / "manifest.json").read_bytes)).get("digest") != digest:
            raise DnlgError("The model was replaced while it was in use. Run the command again.")


def _damaged(path: Place, fault: str) -> str:
    return f"The model at {path} is damaged ({fault}). Restore it, or train it again."
