"""Puts a staging folder in the place of an earlier result, and finishes what a killed run left half done."""

import ctypes
import json
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from dnlg import storage
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_pipelines.locks import Check

MANIFEST, SUCCESS = "manifest.json", "_SUCCESS"
# In a store, this names the staging folder that is being copied in, and the files that it replaces.
REPLACING = "_REPLACING"
_HERE, _EXCHANGE = -100, 2  # Linux's AT_FDCWD and RENAME_EXCHANGE


def beside(target: Place, purpose: str) -> Place:
    name = target.name if len(target.name) <= 50 else f"{target.name[:30]}{digest(target.name)}"
    return target.with_name(f".{name}.{purpose}")


def new_staging(target: Place) -> Place:
    return beside(target, f"draft-{uuid.uuid4().hex[:8]}")


def swap(staging: Place, target: Place, check_lock: Check) -> None:
    """Whatever is left at `staging` afterwards can be removed."""
    check_lock()
    if not (isinstance(staging, Path) and isinstance(target, Path)):
        earlier = sorted(storage.listing(target).keys() - {REPLACING})
        storage.write_file(
            target / REPLACING, json.dumps({"draft": staging.name, "earlier": earlier}).encode()
        )
        _copy_over(staging, target, earlier, check_lock)
        return
    if not target.exists():
        staging.rename(target)
    else:
        shutil.copymode(target, staging)
        if not _exchange(staging, target):
            _rename_twice(staging, target)
    storage.sync(target.parent)  # before the earlier result is removed


def discard(staging: Place) -> None:
    with suppress(OSError):
        (staging / SUCCESS).unlink(missing_ok=True)  # first, since it promises the rest
    storage.remove_tree(staging)


def leftovers(target: Place) -> list[Place]:
    """The staging folders and locks of other runs, live or dead."""
    starts = beside(target, "draft-").name
    others = {beside(target, "earlier").name, beside(target, "lock").name}
    names = (name.rstrip("/") for name in storage.listing(target.parent, recursive=False))
    found = [target.with_name(name) for name in names if name.startswith(starts) or name in others]
    return [path for path in found if isinstance(path, Path) or storage.listing(path)]  # not a bare prefix


def is_half_done(target: Place) -> bool:
    return not isinstance(target, Path) and (target / REPLACING).is_file()


def recover(target: Place, check_lock: Check) -> None:
    """Only the holder of the target's lock may call this."""
    if is_half_done(target):
        plan = json.loads((target / REPLACING).read_bytes())
        staging = target.with_name(Path(plan["draft"]).name)
        if (staging / SUCCESS).is_file():
            _copy_over(staging, target, plan["earlier"], check_lock)
    earlier = beside(target, "earlier")
    if isinstance(earlier, Path) and earlier.exists() and not target.exists():
        earlier.rename(str(target))
    for leftover in leftovers(target):
        if leftover != beside(target, "lock"):
            discard(leftover)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system and the file system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and rename(_HERE, os.fsencode(one), _HERE, os.fsencode(other), _EXCHANGE) == 0


def _rename_twice(staging: Path, target: Path) -> None:
    earlier = Path(str(beside(target, "earlier")))
    target.rename(earlier)
    try:
        staging.rename(target)
    except BaseException:
        earlier.rename(target)
        raise
    earlier.rename(staging)


def _copy_over(staging: Place, target: Place, earlier: list[str], check_lock: Check) -> None:
    """A store cannot rename, so the folder goes without `_SUCCESS` for as long as its files are mixed."""
    names = storage.listing(staging)
    (target / SUCCESS).unlink(missing_ok=True)
    for name in sorted(names.keys() - {SUCCESS}):
        check_lock()
        storage.copy_file(staging / name, target / name)
    check_lock()
    for name in sorted(storage.listing(target).keys() & set(earlier) - names.keys()):
        (target / name).unlink(missing_ok=True)
    storage.write_file(target / SUCCESS, b"")
    (target / REPLACING).unlink(missing_ok=True)
