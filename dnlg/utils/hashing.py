"""Content hashes. They settle ties, samples and shards, so that no result depends on input order."""

import hashlib


def digest(*parts: object) -> str:
    """Hash values whose `repr` is stable: strings, numbers, tuples and dataclasses of them, but not sets."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def bucket(buckets: int, *parts: object) -> int:
    """Pick one of `buckets` evenly, by content."""
    return int(digest(*parts), 16) % buckets


def is_sampled(share: float, *parts: object) -> bool:
    """Whether this content falls in a sample of the given share."""
    return int(digest(*parts), 16) < share * 16**16
