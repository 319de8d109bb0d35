"""From a job's keys to a running driver, stopping first at the mistakes that can be seen from here."""

import logging
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from dnlg.errors import DnlgError, UsageError
from dnlg_jobs import config as configuration
from dnlg_jobs import runs
from dnlg_jobs.config import SUBMIT_KEYS, Config
from dnlg_jobs.submission.launch import launch
from dnlg_jobs.submission.plan import Plan

_NOT_FOR_THE_DRIVER = (*SUBMIT_KEYS, "spark_options", "beam_options", "dry_run")

_log = logging.getLogger(__name__)


def submit(keys: Mapping[str, Any], options: Sequence[str]) -> int:
    """Returns the job's exit code. `options` are the arguments after `--`."""
    has_master = "master" in keys or any(option.partition("=")[0] == "--master" for option in options)
    if keys.get("engine", "local") == "local":  # so that one file serves a local trial and the cluster
        keys = {**keys, "engine": "spark" if has_master else "beam"}
    config = configuration.from_keys(keys, options)
    plan = _plan(config, {key: value for key, value in keys.items() if key not in _NOT_FOR_THE_DRIVER})
    obstacles = [*plan.obstacles, *([] if plan.nearby else _unshared(config))]
    if config.dry_run:  # it may be meant for another machine
        for obstacle in obstacles:
            _log.warning("%s", obstacle)
        print(plan)
        return 0
    if obstacles:
        raise UsageError("\n".join(obstacles))
    if plan.drives_here:  # else the files may exist only in the cluster
        runs.check(runs.completed(config))
    _check_answers(plan.addresses)
    return launch(plan)


def _plan(config: Config, keys: Mapping[str, Any]) -> Plan:
    if config.engine == "spark":
        from dnlg_jobs.submission import for_spark

        return for_spark.plan(config, keys)
    from dnlg_jobs.submission import for_beam

    return for_beam.plan(config, keys)


def _unshared(config: Config) -> Iterator[str]:
    """A folder that the user names may well be mounted everywhere; the first task finds out."""
    advice = "Give --cache a folder or a bucket that they share with the driver."
    if config.cache is None:
        yield f"The workers are on other machines, and the default cache is on this one. {advice}"
    elif isinstance(config.cache, Path) and config.cache.absolute().is_relative_to("/tmp"):
        _log.warning("The workers are on other machines, and may not see %s. %s", config.cache, advice)


def _check_answers(addresses: Sequence[str]) -> None:
    """Spark and Beam would try for a minute, and then print a traceback."""
    for address in addresses:
        host, _, port = address.rpartition(":")
        with suppress(OSError, ValueError, OverflowError):
            socket.create_connection((host.strip("[]"), int(port)), timeout=20).close()
            return
    if addresses:
        raise DnlgError(f"Nothing answers at {', '.join(addresses)}. Check the address, and that it is up.")
