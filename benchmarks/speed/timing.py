"""Times a stretch of work inside a process."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def timed() -> Iterator[dict[str, Any]]:
    """The dict gets `seconds` and `cpu` when the block ends."""
    cost: dict[str, Any] = {}
    start, cpu = time.perf_counter(), time.process_time()
    yield cost
    cost.update(seconds=time.perf_counter() - start, cpu=time.process_time() - cpu)
