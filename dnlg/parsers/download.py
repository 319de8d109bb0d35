"""Runs a downloader in a process of its own, since none of them has a time-out."""

import contextlib
import math
import os
import signal
import subprocess
from collections.abc import Sequence

from dnlg.errors import DnlgError, UsageError


class DownloadError(DnlgError):
    """A downloader failed or ran out of time. The message is its last line of output."""


def run_downloader(command: Sequence[str], seconds: float) -> None:
    """Run `command` for at most `seconds`, or for as long as DNLG_DOWNLOAD_TIMEOUT says."""
    seconds = _time_limit(seconds)
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise DownloadError(f"could not start: {error.strerror}") from error
    with process:
        try:
            output, _ = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise DownloadError(f"not done after {seconds:g} s; DNLG_DOWNLOAD_TIMEOUT sets this") from None
        finally:
            if process.returncode is None:  # out of time, or Ctrl-C: stop its children too, such as pip
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        lines = output.strip().splitlines() or [f"exit code {process.returncode}"]
        raise DownloadError(lines[-1].strip()[:300])


def _time_limit(default: float) -> float:
    setting = os.environ.get("DNLG_DOWNLOAD_TIMEOUT") or default
    with contextlib.suppress(ValueError):
        if 0 < float(setting) < math.inf:
            return float(setting)
    raise UsageError(f"DNLG_DOWNLOAD_TIMEOUT is '{setting}'. Set it to a number of seconds, such as 600.")
