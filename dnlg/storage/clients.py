"""Opens a bucket with `pyarrow.fs`."""

import os
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, urlsplit

from dnlg.errors import UsageError
from dnlg.storage.access import connection
from dnlg.storage.scrubbing import scrub

_S3_OPTIONS = (
    "endpoint_override",
    "region",
    "scheme",
    "access_key",
    "secret_key",
    "session_token",
    "tls_ca_file_path",
)
_S3_VARIABLES = (
    "AWS_ENDPOINT_URL_S3",
    "AWS_ENDPOINT_URL",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
)


def client(bucket: str, small: bool = False) -> tuple[Any, str]:
    """A file system, and the bucket's path in it. One for `small` files sends each in a single request."""
    return _client(bucket, connection(bucket), small, tuple(os.environ.get(name) for name in _S3_VARIABLES))


@lru_cache(64)
def _client(bucket: str, uri: str, small: bool, variables: tuple[str | None, ...]) -> tuple[Any, str]:
    import pyarrow as pa
    from pyarrow import fs

    try:
        if bucket.startswith("s3://"):
            return _s3(uri, small, *variables[:4]), bucket.removeprefix("s3://")
        if bucket.startswith(("gs://", "gcs://")) and "retry_limit_seconds=" not in uri:
            # Or it tries for 15 minutes.
            uri += "&" * ("=" in uri.partition("?")[2]) + "retry_limit_seconds=60"
        store, root = fs.FileSystem.from_uri(uri.rstrip("?"))
        return store, root.strip("/")  # Arrow gives one form of Azure's URIs a leading slash, and refuses it
    except (pa.ArrowException, ValueError, ImportError) as error:
        problem = scrub(str(error).replace(uri.rstrip("?"), bucket))
    # Raised out here, so that Arrow's error, which may quote the credentials, is not its context.
    raise UsageError(f"Cannot open {bucket}: {problem}. Give a path, or an s3, gs, abfs or hdfs URI.")


def _s3(uri: str, small: bool, *variables: str | None) -> Any:
    """Not by `from_uri`, which gives up on a store that is silent for 3 s, and then retries for minutes."""
    from pyarrow import fs

    parts = urlsplit(uri)
    bucket = parts.netloc.rpartition("@")[2]
    pairs = (pair.partition("=") for pair in parts.query.split("&") if pair)
    options: dict[str, Any] = {name: unquote(value) for name, _, value in pairs}  # a `+` is no space here
    if unknown := sorted(options.keys() - set(_S3_OPTIONS)):
        raise UsageError(f"s3://{bucket} has no option '{unknown[0]}'. Choose from {', '.join(_S3_OPTIONS)}.")
    if parts.password is not None:
        options |= {"access_key": unquote(parts.username or ""), "secret_key": unquote(parts.password)}
    s3_endpoint, any_endpoint, region, default_region = variables
    if endpoint := options.get("endpoint_override") or s3_endpoint or any_endpoint:
        options["endpoint_override"] = endpoint
        options.setdefault("region", region or default_region or "us-east-1")
    elif "region" not in options:
        options["region"] = fs.resolve_s3_region(bucket)
    return fs.S3FileSystem(
        **options,
        connect_timeout=10,
        request_timeout=60,
        retry_strategy=fs.AwsDefaultS3RetryStrategy(max_attempts=2),
        allow_delayed_open=small,
    )
