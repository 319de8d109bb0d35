"""Keeps the copy that an old model is learned into: made once, whoever opens it and however many do."""

import fcntl
import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.models import integrity
from dnlg.storage import Place
from dnlg.storage.marks import claim
from dnlg.utils.hashing import digest
from dnlg.utils.installing import default_cache, make_default_cache

# In a process of its own, since generating imports no parser and the library no pipeline.
_RELEARN = "from dnlg_pipelines.training.relearn import main; main()"

_log = logging.getLogger(__name__)


def copy_of(model: Path, manifest: Mapping[str, Any], name: Place) -> Path:
    """A model of today's format with the corpus and settings of `model`, which the user knows as `name`."""
    try:
        return _copy_of(model, manifest, name)
    except OSError as error:  # which must not pass for damage to the original
        raise DnlgError(
            f"Cannot keep a copy of the model at {name}: {error}. Free some space, or set DNLG_HOME."
        ) from error


def _copy_of(model: Path, manifest: Mapping[str, Any], name: Place) -> Path:
    described = [manifest[key] for key in ("checksums", "settings", "columns", "parser", "inputs")]
    folder = _writable(f"migrated-{digest(described, integrity.source_version())}")
    copy = folder / "model"
    with (folder / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_whole(copy):
            shutil.rmtree(copy, ignore_errors=True)
            _log.warning(
                "%s has model format %s. It is learned again, once, into %s, and is not changed.%s",
                name,
                manifest["format_version"],
                copy,
                " It does not hold its --dev rows, so the copy does without." if manifest.get("dev") else "",
            )
            _relearn(model, copy, name, lock.fileno())
        for path in folder.rglob("*"):  # `dnlg prune` removes what has not been touched for long
            with suppress(OSError):
                os.utime(path)
    return copy


def _writable(name: str) -> Path:
    with suppress(OSError):
        claim(make_default_cache() / name)
        (default_cache() / name / "lock").open("a").close()
        return default_cache() / name
    return Path(_until_exit(name).name)  # a read-only container must still open its model


@cache
def _until_exit(name: str) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=f"dnlg-{name}-")


def _is_whole(copy: Path) -> bool:
    try:
        checksums = json.loads((copy / "manifest.json").read_bytes())["checksums"]
    except (OSError, ValueError, KeyError):
        return False
    return (copy / "_SUCCESS").exists() and not integrity.damage(copy, checksums)


def _relearn(model: Path, copy: Path, name: Place, lock: int) -> None:
    with TemporaryDirectory(prefix="dnlg-") as stages:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _RELEARN, str(model.absolute()), str(copy), stages],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            pass_fds=[lock],  # so that the lock is held while it writes, even if this process is killed
        )
    if done.returncode:
        kind = {error.exit_code: error for error in (UsageError, DataError)}.get(done.returncode, DnlgError)
        cause = done.stderr.strip() or f"Its process ended with code {done.returncode}."
        raise kind(f"The model at {name} could not be learned again for this version of dnlg. {cause}")
    if note := done.stdout.strip():
        _log.warning("%s", note)
