"""Result folders: built aside under a lock, and put in the place of an earlier result only once whole."""

import json
import logging
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.models import integrity
from dnlg.storage import Place
from dnlg_pipelines import locks
from dnlg_pipelines.results import parts, swapping
from dnlg_pipelines.results.swapping import MANIFEST, SUCCESS
from dnlg_pipelines.versions import code_version, library_versions

Manifest = dict[str, Any]
# It is shown a finished staging folder, and raises to keep that from being published.
Approve = Callable[[Place], object]

TEXTS = "texts"  # an output's kind
REPORT = "report.html"  # added to a published output, and so not among its manifest's files
REPORT_START = "<!doctype html><!-- dnlg report -->"  # tells ours from a user's file of that name

_LITTER = {".DS_Store", "Thumbs.db"}  # left by merely looking at a folder

_log = logging.getLogger(__name__)


def produce(
    folder: Place,
    kind: str,
    fingerprint: str,
    build: Callable[[Place], Manifest],
    approve: Approve | None = None,
) -> Manifest:
    """Have `build` fill and describe a staging folder, and publish it, unless `folder` holds the same."""
    target = folder.resolve()
    if earlier := up_to_date(folder, fingerprint):
        _log.info("%s is up to date", folder)
        _tidy(target)
        return earlier
    with locks.holding(swapping.beside(target, "lock"), folder) as check_lock:
        swapping.recover(target, check_lock)
        if earlier := up_to_date(folder, fingerprint):
            return earlier
        staging = swapping.new_staging(target)
        try:
            with storage.naming(staging.parent):
                staging.mkdir(parents=True)
                # Its mode is set now, or a private result would show meanwhile.
                if isinstance(target, Path) and target.is_dir():
                    Path(str(staging)).chmod(target.stat().st_mode | stat.S_IRWXU)
                _seal(staging, {"kind": kind, "fingerprint": fingerprint, **build(staging)})
            if approve:
                approve(staging)
            check_target(folder, kind)  # again, since the work may have taken hours
            swapping.swap(staging, target, check_lock)
        finally:
            with suppress(DnlgError):
                if not swapping.is_half_done(target):  # else the next run needs the staging folder to finish
                    swapping.discard(staging)
        return read_manifest(target)


def add_report(folder: Place, manifest: Manifest, page: bytes) -> Place:
    """Put a page into the result that `manifest` describes. It goes when that result is replaced."""
    target = folder.resolve()
    with locks.holding(swapping.beside(target, "lock"), folder) as check_lock:
        if read_manifest(target) != manifest or not is_whole(target, manifest):
            raise DnlgError(f"{folder} was replaced while its report was being made. Run the command again.")
        check_report(folder)
        check_lock()
        if not isinstance(target, Path):
            storage.write_file(target / REPORT, page)
            return folder / REPORT
        # Staged beside the folder, since what a killed run left inside would pass for a user's file.
        staging = Path(str(swapping.new_staging(target)))
        try:
            with storage.naming(staging.parent):
                staging.mkdir()
                (staging / REPORT).write_bytes(page)
                storage.put(staging / REPORT, target / REPORT)
        finally:
            swapping.discard(staging)
    return folder / REPORT


def check_report(folder: Place) -> None:
    if (folder / REPORT).exists() and not _has_report(folder):
        raise UsageError(f"{folder / REPORT} was not written by dnlg, so it is not replaced. Move it.")


def _has_report(folder: Place) -> bool:
    if not (folder / REPORT).is_file():
        return False
    with (folder / REPORT).open("rb") as file:
        return file.read(len(REPORT_START)) == REPORT_START.encode()


def _tidy(target: Place) -> None:
    """A run may have been killed just after it published. One that has nothing to write need not succeed."""
    with suppress(DnlgError, OSError):
        if swapping.leftovers(target):
            with locks.holding(swapping.beside(target, "lock"), target) as check_lock:
                swapping.recover(target, check_lock)


def _seal(staging: Place, described: Manifest) -> None:
    """`_SUCCESS` comes last, or a power cut could leave it beside empty files."""
    _check_counts(staging, described)
    manifest = {
        **described,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {**library_versions(), "code": code_version()},
        "files": _sizes(staging),
    }
    if isinstance(staging, Path):
        known = described.get("checksums")  # a model's are all that it needs; an output's are of its texts
        is_enough = known and described["kind"] != TEXTS
        manifest["checksums"] = known if is_enough else integrity.checksums(staging, known)
        for path in staging.rglob("*"):
            storage.sync(path)
    storage.write_file(staging / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())
    storage.write_file(staging / SUCCESS, b"")


def _check_counts(staging: Place, described: Manifest) -> None:
    """Every row that was read must be in one of an output's two tables."""
    if described["kind"] != TEXTS or not (counts := described.get("counts")):
        return
    written, rejected = (parts.count_rows(staging / table) for table in ("texts", "rejected"))
    if counts != {"read": written + rejected, "written": written, "rejected": rejected}:
        raise DnlgError(
            f"{counts['read']:,} rows were read, but the new output holds {written:,} texts and {rejected:,} "
            "rejected rows, so it replaces nothing. Run the command again with an empty --cache."
        )


def read_manifest(folder: Place) -> Manifest:
    """The folder's manifest; empty if it has none of ours."""
    try:
        manifest = json.loads(storage.retrying((folder / MANIFEST).read_bytes))
    except (OSError, ValueError):
        return {}
    ours = isinstance(manifest, dict) and "kind" in manifest and isinstance(manifest.get("files"), dict)
    return manifest if ours else {}


@contextmanager
def reading(folder: Place, manifest: Manifest) -> Iterator[None]:
    """Fails at the end unless all that the block read was of the result that `manifest` describes."""

    def check() -> None:
        if read_manifest(folder) != manifest:
            raise DnlgError(f"{folder} was replaced while it was being read. Run the command again.")

    try:
        yield
    except Exception:
        check()
        raise
    check()


def is_whole(folder: Place, manifest: Manifest) -> bool:
    sizes = _sizes(folder)
    if SUCCESS not in sizes or swapping.REPLACING in sizes:
        return False
    if any(sizes.get(name) != size for name, size in manifest["files"].items()):
        return False
    # A store guards its objects' bytes itself, and reading them would be a download.
    return not (isinstance(folder, Path) and integrity.damage(folder, manifest.get("checksums", {})))


def up_to_date(folder: Place, fingerprint: str) -> Manifest | None:
    """The manifest of the result in `folder`, if running again would give the same."""
    manifest = read_manifest(folder)
    return manifest if manifest.get("fingerprint") == fingerprint and is_whole(folder, manifest) else None


def check_target(folder: Place, kind: str, needed: Iterable[Place] = ()) -> None:
    """Refuse a folder whose replacement would lose anything but an earlier result of the same kind."""
    target = folder.resolve()
    for path in needed:
        if target in (path.resolve(), *path.resolve().parents):
            raise UsageError(
                f"The result would replace {folder}, but this run needs {path}. Choose another folder."
            )
    if read_manifest(holder := _holder(folder, target)):
        raise UsageError(f"{folder} is inside {holder}, which dnlg replaces as a whole. Put it elsewhere.")
    if target.is_file() or (target.exists() and not target.is_dir()):
        raise UsageError(f"{folder} is a file, and the result is a folder. Choose another name.")
    manifest = read_manifest(target)
    if manifest and manifest["kind"] != kind:
        raise UsageError(
            f"{folder} holds a dnlg result of another kind ('{manifest['kind']}', not '{kind}'), "
            "so it is not replaced. Choose another folder."
        )
    ours = {*manifest["files"], MANIFEST, SUCCESS} if manifest else set()
    if manifest and _has_report(target):
        ours.add(REPORT)
    others = sorted(
        name
        for name in _sizes(target).keys() - ours
        if Path(name).name not in _LITTER and not storage.is_temporary(name)
    )
    if others and not swapping.is_half_done(target):
        listed = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
        raise UsageError(
            f"{folder} holds files that dnlg did not write ({listed}), so it is not replaced. "
            "Move them, or choose another folder."
        )


def _holder(folder: Place, target: Place) -> Place:
    """The folder that the staging folder will be built in, or the nearest one above it that exists."""
    if not target.parents or (isinstance(target, Path) and (target == Path.cwd() or target.is_mount())):
        raise UsageError(
            f"{folder} cannot be replaced, as it is the working directory, a mount point or a whole bucket. "
            f"Name a folder inside it, such as {folder / 'result'}."
        )
    if not isinstance(target, Path):
        return target.parent
    holder = next(parent for parent in target.parents if parent.exists())
    if not holder.is_dir() or not os.access(holder, os.W_OK | os.X_OK):
        raise UsageError(f"Cannot write {folder}: {holder} is not a folder that you can write to.")
    return holder


def _sizes(folder: Place) -> dict[str, int]:
    return {name: info.size for name, info in storage.listing(folder).items()}
