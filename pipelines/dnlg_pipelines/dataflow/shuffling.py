"""What a shuffle carries: all of one task's items for one key, as one compressed message."""

import errno
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from dnlg_pipelines.dataflow import encoding

Message = tuple[str, bytes]  # its sender, and its items
Group = tuple[str, Iterable[Message]]

SHARD_ROWS = 1_000_000  # of keys in Arrow tables, that one task holds

_WRITING = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
_READING = pa.ipc.IpcReadOptions(use_threads=False)


def split_by(table: pa.Table, numbers: Any) -> Iterator[tuple[int, pa.Table]]:
    """The rows that have each of the small numbers, in their order."""
    if not len(numbers):
        return
    if (numbers[1:] < numbers[:-1]).any():
        order = numbers.astype(np.min_scalar_type(numbers.max())).argsort(kind="stable")
        table, numbers = table.take(order), numbers[order]
    starts = (np.flatnonzero(numbers[1:] != numbers[:-1]) + 1).tolist()
    yield from (
        (int(numbers[start]), table[start:stop]) for start, stop in pairwise([0, *starts, len(table)])
    )


def packed(items: Sequence[Any], kind: Any) -> bytes:
    if not items:
        return b""
    table = pa.concat_tables(items) if kind is pa.Table else encoding.encode(items, kind)
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema, options=_WRITING) as stream:
        stream.write_table(table)
    content: bytes = sink.getvalue().to_pybytes()
    return content


def unpacked(messages: Iterable[Message], kind: Any) -> list[Any]:
    """In the order of their senders, each of which counts once however often it ran."""
    contents = (content for _, content in sorted(dict(messages).items()) if content)
    tables = (pa.ipc.open_stream(content, options=_READING).read_all() for content in contents)
    return list(tables) if kind is pa.Table else [row for t in tables for row in encoding.decode(t, kind)]


def grouped(messages: Iterable[tuple[str, Message]]) -> Iterator[Group]:
    """The shuffle for a driver with no runner, largest key first. It holds one key in memory at a time."""
    sizes: Counter[str] = Counter()
    # A private file with no name, made only if it is needed. After an error, any thread may come to close it.
    with closing(sqlite3.connect("", check_same_thread=False)) as store:
        try:
            store.executescript(
                "PRAGMA page_size = 65536; PRAGMA cache_size = -32000; PRAGMA journal_mode = OFF;"
                "CREATE TABLE messages (key, sender, content); CREATE INDEX keys ON messages (key)"
            )
            for key, (sender, content) in messages:
                store.execute("INSERT INTO messages VALUES (?, ?, ?)", (key, sender, content))
                sizes[key] += len(content)
            for key, _ in sizes.most_common():
                yield (
                    key,
                    store.execute("SELECT sender, content FROM messages WHERE key = ?", [key]).fetchall(),
                )
        except sqlite3.OperationalError as error:
            number = errno.ENOSPC if error.sqlite_errorcode == sqlite3.SQLITE_FULL else errno.EIO
            raise OSError(number, os.strerror(number), os.environ.get("TMPDIR", "/var/tmp")) from error
