"""What dnlg does with files, the same way on disk and in a store."""

import errno
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from dnlg.errors import DnlgError, UsageError
from dnlg.storage.access import directory, split_uri
from dnlg.storage.remote import Remote
from dnlg.storage.retries import NO_ROOM, retrying

Place = Path | Remote

_LARGEST_COPY = 5 << 30  # that S3 makes in one request
_TEMPORARY = re.compile(r"\.[0-9a-f]{32}\.tmp$")
# Some network disks sync no folders, and a folder may be writable and not readable.
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.EACCES)
# What `Path` makes of a URI.
_FLATTENED = re.compile(r"(?i)(s3a?|gc?s|abfss?|hdfs|[a-z]\w+(?=:/[^/]*:.*@)):/")


class Info(NamedTuple):
    size: int
    modified: float  # seconds, by the store's clock


def place(name: str | os.PathLike[str] | Remote) -> Place:
    """A path or a URI."""
    if isinstance(name, Remote):
        return name
    if isinstance(copy := getattr(name, "copy", None), Remote):  # of an `Alias`, pinned or not
        return copy
    if isinstance(name, str) and name.lower().startswith("file://"):
        name = unquote(name[len("file://") :].removeprefix("localhost"))
    elif isinstance(name, str) and (uri := split_uri(name)):
        return Remote(uri[0], PurePosixPath("/", uri[1].lstrip("/")))
    if flattened := _FLATTENED.match(os.fspath(name)):
        raise UsageError(
            f"Only a local path can go here, or else a URI needs to be a string that starts {flattened[0]}/."
        )
    return Path(directory(), Path(name).expanduser())


def size_of(file: Place) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.info().size or 0


def listing(folder: Place, recursive: bool = True) -> dict[str, Info]:
    """The files under `folder` by relative name, sorted; none if there is no such folder.

    Unless `recursive`, it lists folders too, with a slash after their names.
    """
    if isinstance(folder, Path):
        return dict(sorted(retrying(lambda: list(_scan(folder, "", recursive)))))

    def select(store: Any, path: str) -> list[tuple[str, Info]]:
        from pyarrow.fs import FileSelector

        # Arrow lists only those of Google's folders that were made as such, so files must show the rest.
        deep = recursive or store.type_name == "gcs"
        found = []
        for info in store.get_file_info(FileSelector(path, allow_not_found=True, recursive=deep)):
            name = info.path[len(path) + 1 :]
            if info.is_file and (recursive or "/" not in name):
                found.append((name, Info(info.size, info.mtime_ns / 1e9)))
            elif name and not recursive:
                found.append((f"{name.partition('/')[0]}/", Info(0, 0)))
        return found

    return dict(sorted(folder.call(select)))


def _scan(folder: Path, prefix: str, recursive: bool) -> Iterator[tuple[str, Info]]:
    with suppress(FileNotFoundError, NotADirectoryError):
        for entry in list(os.scandir(folder)):
            if not entry.is_dir(follow_symlinks=False):
                with suppress(FileNotFoundError):  # a task's temporary file
                    status = entry.stat(follow_symlinks=False)
                    yield prefix + entry.name, Info(status.st_size, status.st_mtime)
            elif recursive:
                yield from _scan(folder / entry.name, f"{prefix}{entry.name}/", recursive)
            else:
                yield f"{entry.name}/", Info(0, 0)


def remove_tree(folder: Place) -> None:
    if isinstance(folder, Path):
        shutil.rmtree(folder, ignore_errors=True)
    elif folder.is_dir():
        with suppress(FileNotFoundError):
            folder.call(lambda store, path: store.delete_dir(path))


@contextmanager
def naming(folder: Place) -> Iterator[None]:
    """A write that finds no room does not say where, and the user needs to know which disk is full."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM or (error.filename and not error.filename2):
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(folder)) from error


def put(staging: Path, target: Place, durable: bool = True) -> None:
    """Once this returns, a `durable` file outlasts a power cut. In a store every file does."""
    if not isinstance(target, Path):
        target.upload(staging)
        return
    if durable:
        sync(staging)
    retrying(lambda: os.replace(staging, target))
    if durable:
        sync(target.parent)


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    try:
        descriptor = retrying(lambda: os.open(path, os.O_RDONLY))
        try:
            os.fsync(descriptor)  # not retried: after a failure the system may call lost data written
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


@contextmanager
def atomically(target: Place, durable: bool = True) -> Iterator[Path]:
    """Give a path to write to, which then becomes `target`: a task that dies leaves no half file."""
    folder = target.parent if isinstance(target, Path) else Path(tempfile.gettempdir())
    staging = folder / f".{uuid.uuid4().hex}.tmp"
    try:
        with naming(folder):
            if not isinstance(target, Path):
                staging.touch(0o600)  # every user can look into the folder for temporary files
            yield staging
            put(staging, target, durable)
    finally:
        staging.unlink(missing_ok=True)


def write_file(target: Place, content: bytes, durable: bool = True) -> None:
    if isinstance(target, Remote):
        target.write_bytes(content)
        return
    with atomically(target, durable) as staging:
        retrying(lambda: staging.write_bytes(content))


def touch(target: Place) -> None:
    """Make an empty file, whose name is all that it says."""
    if isinstance(target, Remote):
        target.write_bytes(b"")
    else:
        with naming(target.parent):
            retrying(target.touch)


def is_temporary(name: str) -> bool:
    """Whether dnlg gave this name to a file while it wrote it."""
    return bool(_TEMPORARY.search(name))


def copy_file(source: Place, target: Place) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, Path):
        if isinstance(target, Path):
            retrying(lambda: shutil.copyfile(source, target))
        else:
            target.upload(source)
    elif isinstance(target, Remote) and target.bucket == source.bucket and size_of(source) <= _LARGEST_COPY:
        to = target.call(lambda _, path: path)
        source.call(lambda store, path: store.copy_file(path, to))  # the bytes stay in the store
    else:
        with atomically(target) as staging, source.open("rb") as file, staging.open("wb") as copy:
            shutil.copyfileobj(file, copy, 1 << 22)


@contextmanager
def local_copy(folder: Place) -> Iterator[Path]:
    """`folder` where libraries that need a path can read it."""
    if isinstance(folder, Path):
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="dnlg-") as copy:
        names = listing(folder)
        try:
            for name in names:
                copy_file(folder / name, Path(copy, name))
        except FileNotFoundError:
            names = {}
        except OSError as error:
            raise DnlgError(f"Cannot copy {folder} here: {error}. Free some space, or set TMPDIR.") from error
        if listing(folder) != names:
            raise DnlgError(f"{folder} was replaced while it was being read. Run the command again.")
        yield Path(copy)


@contextmanager
def filling(folder: Place) -> Iterator[Path]:
    """A local folder whose files end up in `folder`."""
    if isinstance(folder, Path):
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="dnlg-") as copy, naming(Path(copy).parent):
        yield Path(copy)
        for name in listing(Path(copy)):
            copy_file(Path(copy, name), folder / name)


@contextmanager
def with_rights_of(target: Place, staging: Path) -> Iterator[None]:
    """The new file keeps the old one's owner, group and mode, and nobody else reads it meanwhile."""
    if not (isinstance(target, Path) and target.exists()):
        yield
        return
    status = target.stat()
    staging.touch(0o600)
    yield
    for owner, group in (-1, status.st_gid), (status.st_uid, -1):
        with suppress(PermissionError):
            os.chown(staging, owner, group)
    # If the group could not be kept, its rights were another group's.
    strangers = stat.S_IRWXG if staging.stat().st_gid != status.st_gid else 0
    staging.chmod(stat.S_IMODE(status.st_mode) & ~strangers)
