"""Credentials and endpoints. They are cut from a URI as it arrives, so that nothing later can store them."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from dnlg.errors import UsageError

# A secret may hold a slash or an `@`. Only where a host can have a port is `host:8020/` no credential.
_PORTLESS = ("s3", "gs", "gcs")
_DATABASES = ("postgres", "sqlite", "duckdb")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_CREDENTIALS = re.compile(r"([^/@:]*):([^@]*(?:@[^/@?]*(?=@))*)@")
_PORT = re.compile(r"[^/@:]*:\d+/")
# An Azure address that names no container, as `container@account.dfs.…` and `account@container` do.
_ACCOUNT = re.compile(r"(?![^@]+@.*\.dfs\.)([^@]*@)?[^@]*[.:][^@]*")
# A `?` without `=` is a glob's.
_LOCATION = re.compile(r"(?P<host>[^/?]*)(?P<path>.*?)(?:\?(?P<query>\w+=.*))?", re.DOTALL)

_connections: dict[str, str] = {}  # a bucket's bare URI, and the one that opens it
_settled: ContextVar[bool] = ContextVar("settled", default=False)
_directory: ContextVar[str] = ContextVar("directory", default="")


def split_uri(name: str) -> tuple[str, str] | None:
    """A URI's bucket and key. Its credentials and options then apply to that bucket in this process."""
    if not (start := _SCHEME.match(name)):
        return None
    scheme, rest, user = start[1].lower().replace("s3a", "s3"), name[start.end() :], ""
    if scheme.startswith(_DATABASES):
        raise UsageError(
            f"A {scheme}:// URL can be an input, or the target of `dnlg export`. Give a path here."
        )
    if (given := _CREDENTIALS.match(rest)) and (scheme in _PORTLESS or not _PORT.match(rest)):
        user = ":".join(quote(unquote(part), safe="") for part in given.groups()) + "@"
        rest = rest[given.end() :]
    location = _LOCATION.fullmatch(rest)
    assert location
    if scheme in _PORTLESS and not re.fullmatch(r"[\w.-]+", location["host"]):
        raise UsageError(  # without the URI, in which a secret could now be anywhere
            f"A URI names no bucket after {scheme}://. Write {scheme}://BUCKET/PATH; put credentials as "
            "KEY:SECRET@ before the bucket, and a server as ?endpoint_override=HOST:PORT after the path."
        )
    root, path = location["host"], location["path"]
    if scheme in ("abfs", "abfss") and _ACCOUNT.fullmatch(root):  # a container is to it as a bucket is to S3
        container, _, path = path.lstrip("/").partition("/")
        if not container:
            raise UsageError(f"{scheme}://{root} names no container. Write {scheme}://{root}/CONTAINER/PATH.")
        root = f"{root}/{container}"
    bucket = f"{scheme}://{root}"
    if user or location["query"]:
        options = "&".join(sorted((location["query"] or "").split("&")))
        _connect(bucket, f"{scheme}://{user}{root}/?{options}")
    return bucket, path


def _connect(bucket: str, uri: str) -> None:
    if _settled.get() and _connections.get(bucket, uri) != uri:
        raise UsageError(
            f"{bucket} is named with two sets of credentials or options, and a bucket can have only one. "
            "Give the same each time, or give them once."
        )
    _connections[bucket] = uri


@contextmanager
def own_connections() -> Iterator[None]:
    """For one command. Were a second URI to win, the first one's files could go to the wrong server."""
    earlier, token = dict(_connections), _settled.set(True)
    _connections.clear()
    try:
        yield
    finally:
        _settled.reset(token)
        _connections.clear()
        _connections.update(earlier)


def connection(bucket: str) -> str:
    return _connections.get(bucket, f"{bucket}/?")


def directory() -> str:
    """Where relative paths start, if not in this process's working directory."""
    return _directory.get()


@dataclass(frozen=True)
class Access:
    """What a worker needs to open the driver's files. It travels with a task, and is never written down."""

    directory: str
    connections: Mapping[str, str] = field(repr=False)

    @staticmethod
    def here() -> "Access":
        return Access(os.getcwd(), dict(_connections))

    @contextmanager
    def granted(self) -> Iterator[None]:
        _connections.update(self.connections)
        token = _directory.set(self.directory)
        try:
            yield
        finally:
            _directory.reset(token)
