"""One address's bytes, by pooch. The caller checks them, since a pinned file may be only a part of them."""

import io
import logging
import ssl
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.storage.scrubbing import scrub

RETRIES = 3  # pooch waits a second longer before each
TIMEOUT = 60.0  # seconds of silence
MAX_BYTES = 1 << 28  # far above any file of the catalogue
_GONE = (404, 410)
_PASSING = (408, 429, *range(500, 600))  # the HTTP errors that are worth another try


class Missing(DataError):
    """The server has no such file."""


def check_mirror(url: str) -> str:
    try:
        parts = urlsplit(url)
        plain = parts.hostname and parts.port != 0 and not (parts.username or parts.query or parts.fragment)
    except ValueError:
        plain = False
    if not plain or parts.scheme not in ("http", "https") or not url.isascii() or " " in url:
        raise UsageError("--mirror takes an address such as https://HOST/PATH, with no credentials or query.")
    return url.rstrip("/")


def download(url: str) -> bytes:
    import pooch  # slow to import

    pooch.get_logger().setLevel(logging.WARNING)  # it would announce each temporary file
    with TemporaryDirectory(prefix="dnlg-") as folder:
        files = pooch.create(folder, "", registry={"file": None}, urls={"file": url}, retry_if_failed=RETRIES)
        try:
            return Path(files.fetch("file", downloader=_attempt)).read_bytes()
        except (OSError, ValueError) as error:
            raise _failure(url, error) from None


def _attempt(url: str, target: Any, files: Any, *, check_only: bool | None = None) -> None:
    """pooch tries again after any error of the network, and after none of dnlg's own."""
    import pooch

    certificates = ssl.get_default_verify_paths().cafile or True  # the system's, which may hold a proxy's
    try:
        with _Bounded(target, "w") as file:
            pooch.HTTPDownloader(timeout=TIMEOUT, verify=certificates, chunk_size=1 << 16)(url, file, files)
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in _GONE:
            raise Missing(f"{url} is not there (HTTP {status}). Give --mirror a copy of it.") from None
        if status and status not in _PASSING:
            raise _failure(url, error) from None
        raise


class _Bounded(io.FileIO):
    def write(self, chunk: Any) -> int:
        if self.tell() > MAX_BYTES:
            raise DataError("A download is far larger than it should be. Give --mirror another copy.")
        return super().write(chunk)


def _failure(url: str, cause: Exception) -> DnlgError:
    return DnlgError(
        f"{url} cannot be fetched ({scrub(str(cause))}). Check the connection or give --mirror, and run the "
        "command again; the files already fetched are kept."
    )
