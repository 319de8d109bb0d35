"""An object or a prefix in a store, with the methods of `Path` that dnlg uses."""

import errno
import io
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from dnlg.errors import DnlgError, UsageError
from dnlg.storage.clients import client
from dnlg.storage.retries import retrying
from dnlg.storage.scrubbing import scrub

T = TypeVar("T")

_LONGEST_READ = 1 << 24
_SMALL = 1 << 22  # less than one part of an upload
_SHOW_HALF = ("hdfs", "abfs")  # they empty a file as it is opened; the others show it only once it is closed
_VERSION = ("etag", "last-modified", "generation")
_FULL = re.compile(r"StorageFull|QuotaExceeded|InsufficientStorage|status 507")
_REFUSED = re.compile(
    r"Error (ACCESS_DENIED|\w*ACCESS_KEY|\w*SIGNATURE|NO_SUCH_BUCKET)|PERMISSION_DENIED|status (301|40[13])"
    r"|ExpiredToken|InvalidToken|InvalidBucketName|AuthorizationHeaderMalformed|Bucket '.*' not found"
    r"|status 400\) during Head"  # an answer without a body cannot say more
)


@dataclass(frozen=True, order=True)
class Remote:
    bucket: str  # with its scheme, and without credentials
    key: PurePosixPath  # absolute

    def __str__(self) -> str:
        return f"{self.bucket}{self.key}".rstrip("/")

    def __truediv__(self, name: str) -> "Remote":
        return Remote(self.bucket, self.key / name)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def parent(self) -> "Remote":
        return Remote(self.bucket, self.key.parent)

    @property
    def parents(self) -> list["Remote"]:
        return [Remote(self.bucket, key) for key in self.key.parents]

    def with_name(self, name: str) -> "Remote":
        return self.parent / name

    def absolute(self) -> "Remote":
        return self

    resolve = absolute

    def call(self, action: Callable[[Any, str], T], small: bool = False) -> T:
        """Run `action(filesystem, path)`. Every request goes through here, to be retried and explained."""

        def attempt() -> T:
            store, root = client(self.bucket, small)
            return action(store, f"{root}{self.key}".rstrip("/"))

        try:
            return retrying(attempt, _passes)
        except FileNotFoundError:
            raise
        except OSError as error:
            problem = scrub(str(error)).rstrip(". ")
        if _REFUSED.search(problem) and not _FULL.search(problem):
            advice = "Check the bucket's name, the endpoint, the region and the credentials."
            raise UsageError(f"The store refused access to {self}: {problem}. {advice}")
        advice = "Check that it is up and has space, then run the command again."
        raise DnlgError(f"The store failed on {self}: {problem}. {advice}")

    def info(self) -> Any:
        return self.call(lambda store, path: store.get_file_info(path))

    def exists(self) -> bool:
        return self.info().type.name != "NotFound"

    def is_file(self) -> bool:
        return bool(self.info().is_file)

    def is_dir(self) -> bool:
        return self.info().type.name == "Directory"

    def mkdir(self, parents: bool = False, exist_ok: bool = False) -> None:
        """A store makes its folders as objects are written."""

    def unlink(self, missing_ok: bool = True) -> None:
        with suppress(FileNotFoundError):
            self.call(lambda store, path: store.get_file_info(path).is_file and store.delete_file(path))

    def read_bytes(self) -> bytes:
        return self.call(lambda store, path: store.open_input_file(path).read())

    def read_text(self, encoding: str) -> str:
        return self.read_bytes().decode(encoding)

    def open(self, mode: str = "rb", fetched: Callable[[], None] = lambda: None) -> IO[bytes]:
        """Each request may meet another version of the object. `fetched` is called after it, to tell."""
        return io.BufferedReader(_Reader(self, fetched), 1 << 16)

    def version(self) -> dict[str, bytes]:
        """What a write changes. Its `etag`, if there is one, is the store's own name for this content."""
        metadata = self.call(lambda store, path: store.open_input_file(path).metadata())
        return {name.lower(): value for name, value in metadata.items() if name.lower() in _VERSION}

    def write_bytes(self, content: Any) -> None:
        """Arrow cannot abandon an upload: closing one publishes what it has. So it gets all in one write."""

        def write(store: Any, path: str) -> None:
            with store.open_output_stream(path, compression=None) as stream:
                stream.write(content)

        def send(store: Any, path: str) -> None:
            if store.type_name not in _SHOW_HALF or not len(content):
                return write(store, path)
            staging = f"{path}.{uuid.uuid4().hex}.tmp"
            try:
                write(store, staging)
                try:
                    store.move(staging, path)
                except NotImplementedError:  # on an Azure account without a hierarchical namespace
                    store.copy_file(staging, path)
            finally:
                with suppress(OSError):
                    store.delete_file(staging)

        # A large upload that was delayed and then failed to start would close as an empty object.
        self.call(send, small=len(content) <= _SMALL)

    def upload(self, source: Path) -> None:
        import pyarrow as pa

        if source.stat().st_size <= _SMALL:
            self.write_bytes(retrying(source.read_bytes))
        else:
            with pa.memory_map(str(source)) as file:
                self.write_bytes(file.read_buffer())


def _passes(error: OSError) -> bool:
    lasting = isinstance(error, FileNotFoundError) or _REFUSED.search(str(error)) or _FULL.search(str(error))
    return not lasting


class Seekable(io.RawIOBase):
    """A file of known size that is fetched a stretch at a time."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._position = self._start = 0
        self._held = b""

    def fetch(self, position: int, wanted: int) -> tuple[int, bytes]:
        """A stretch that holds `position`, and where it starts."""
        raise NotImplementedError

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self.size)[whence]) < 0:
            raise OSError(errno.EINVAL, "A file has nothing before its start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self.size:
            return 0
        if not self._start <= self._position < self._start + len(self._held):
            self._start, self._held = self.fetch(self._position, len(buffer))
        offset = self._position - self._start
        taken = memoryview(self._held)[offset : offset + len(buffer)]
        buffer[: len(taken)] = taken
        self._position += len(taken)
        return len(taken)


class _Reader(Seekable):
    """Reads ahead by more and more while reading is sequential, since each request costs a round trip."""

    def __init__(self, remote: Remote, fetched: Callable[[], None]) -> None:
        self._remote, self._fetched = remote, fetched
        self._file = remote.call(lambda store, path: store.open_input_file(path))
        super().__init__(self._file.size())

    def fetch(self, position: int, wanted: int) -> tuple[int, bytes]:
        sequential = position == self._start + len(self._held)
        size = max(wanted, min(4 * len(self._held), _LONGEST_READ) if sequential else 0)
        stretch = self._remote.call(lambda *_: self._file.read_at(size, position))
        self._fetched()
        return position, stretch
