"""How the process talks and ends: logs on stderr, and a message and an exit code for each kind of error."""

import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from types import TracebackType
from typing import Any, TextIO, cast

from dnlg.errors import DnlgError
from dnlg.storage import own_connections, scrub
from dnlg.utils.escaping import escaped_lines
from dnlg.utils.garbage import collect_seldom

_PACKAGES = ("dnlg", "dnlg_pipelines", "dnlg_jobs")


class _Stderr(logging.Handler):
    """Looks `sys.stderr` up for each line, since a progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + escaped_lines(scrub(self.format(record))), file=sys.stderr, flush=True)


class _Scrubbed:
    """A stream for libraries, whose messages quote the arguments that they refuse."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(scrub(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _print_bug(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    print(scrub("".join(traceback.format_exception(kind, error, trace))), end="", file=sys.stderr)


def set_up() -> None:
    """Show our own log lines, and only the warnings of libraries."""
    collect_seldom()
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[_Stderr()])
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)


@contextmanager
def exit_codes() -> Iterator[None]:
    """Anything not caught here is a bug of ours, and keeps its traceback."""
    # Schedulers stop a job with SIGTERM; as an exception, it lets staging folders be removed.
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with own_connections(), redirect_stderr(cast(TextIO, _Scrubbed(sys.stderr))):
            yield
    except DnlgError as error:
        _fail(str(error), error.exit_code)
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _fail(f"{error}. Check the disk's free space and permissions, then run the command again.", 1)
    except MemoryError:
        _fail("Out of memory. Run the command again with fewer --workers; finished work is kept.", 1)
    except Exception:
        sys.excepthook = _print_bug  # only now, since typer sets a hook of its own
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)


def _fail(message: str, code: int) -> None:
    print(f"Error: {escaped_lines(scrub(message))}", file=sys.stderr)
    sys.exit(code)
