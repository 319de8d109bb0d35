"""Ways to show how far a stage has come. Both write to stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Update = Callable[[float], None]  # takes the share that is done
Progress = Callable[[str], AbstractContextManager[Update]]  # takes the stage's name

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 60


@contextmanager
def log_lines(name: str) -> Iterator[Update]:
    """A line when a stage ends, and one a minute while it runs."""
    start = last = time.monotonic()

    def update(share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            _log.info("%s: %.0f%%", name, 100 * share)

    yield update
    _log.info("%s: done in %.1f s", name, time.monotonic() - start)


@contextmanager
def bars(name: str) -> Iterator[Update]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(finished_text="✓"),
        progress.TextColumn("{task.description:<24}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as display:
        task = display.add_task(name, total=1.0)
        yield lambda share: display.update(task, completed=min(share, 0.99))
        display.update(task, completed=1.0)


def for_stderr() -> Progress:
    return bars if sys.stderr.isatty() else log_lines
