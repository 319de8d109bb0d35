"""The command that runs a job's driver here and its stages on a Beam runner."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any

from dnlg.errors import UsageError
from dnlg.utils.installing import install_command
from dnlg_jobs.config import Config
from dnlg_jobs.submission import driver
from dnlg_jobs.submission.plan import Plan, encode_keys, holds_secret
from dnlg_pipelines.engines.beam_engine import LOCAL_RUNNERS, short_name
from dnlg_pipelines.engines.beam_pipeline import checked_options

_RUNNERS = {name.lower(): f"{name}Runner" for name in ("Portable", "Flink", "Dataflow", "Dask")}
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\]):\d+")


def plan(config: Config, keys: Mapping[str, Any]) -> Plan:
    options = list(config.beam_options)
    if config.runner:
        options.insert(0, f"--runner={_RUNNERS.get(config.runner.lower(), config.runner)}")
    given = checked_options(options).get_all_options(retain_unknown_options=True)
    runner = short_name(given["runner"] or "direct")
    address = _checked_address(config, runner, given)
    if config.image:
        options = [*_image_options(config.image, runner), *options]

    if holds_secret(options):
        arguments, variables = encode_keys({**keys, "beam_options": options})
    else:
        arguments, variables = encode_keys(keys)
        arguments += ["--", *options]
    contained = runner != "dask" and given["environment_type"] not in ("PROCESS", "EXTERNAL")
    nearby = given["environment_type"] == "LOOPBACK" or (not contained and bool(_LOOPBACK.fullmatch(address)))
    obstacles = list(_obstacles(config, runner, given, contained and not nearby))
    command = [sys.executable, "-P", "-m", driver.__name__, *arguments]
    return Plan(command, variables, nearby, obstacles, [address] if ":" in address else [])


def _checked_address(config: Config, runner: str, given: Mapping[str, Any]) -> str:
    """The HOST:PORT that takes the job, if it is known. Without one, some runners start a cluster here."""
    if runner in LOCAL_RUNNERS:
        raise UsageError(
            "No cluster is named. Give --master for Spark, --runner for Beam, or a --profile; "
            "or use `dnlg run` on this machine."
        )
    for key in ("master", "deploy_mode", "environment", "python"):
        if getattr(config, key):
            raise UsageError(f"`{key}` is for Spark, and the engine is Beam. Leave it out.")
    needs = {
        "portable": ["job_endpoint"],
        "flink": ["flink_master"],
        "dataflow": ["project", "region", "temp_location"],
    }
    for name in needs.get(runner, []):
        if given.get(name) in (None, "", "[auto]"):
            raise UsageError(
                f"Beam's {runner} runner needs --{name}. Give it after `--`, or in beam_options."
            )
    # Beam would take the job server for its newest Flink, which another version refuses.
    if (
        _starts_flink_server(runner, given)
        and not given["flink_job_server_jar"]
        and not any(option.startswith("--flink_version") for option in config.beam_options)
    ):
        raise UsageError(
            "Beam's flink runner needs the cluster's --flink_version, such as 1.20. "
            "Give it after `--`, or in beam_options."
        )
    if runner != "dask":
        return given["job_endpoint"] or ""
    # The options have other names once the runner has been imported.
    address = given.get("dask_client_address") or given.get("address") or os.getenv("DASK_SCHEDULER_ADDRESS")
    if not (address or given.get("dask_scheduler_file") or given.get("scheduler_file")):
        raise UsageError("Dask has no scheduler. Give --dask_client_address=tcp://HOST:PORT after `--`.")
    return str(address or "").rpartition("://")[2]


def _starts_flink_server(runner: str, given: Mapping[str, Any]) -> bool:
    return runner == "flink" and not (given["job_endpoint"] or given["flink_submit_uber_jar"])


def _image_options(image: str, runner: str) -> list[str]:
    if runner == "dask":
        raise UsageError("Dask's workers are running already, so they take no image. Leave `image` out.")
    chosen = (
        [f"--sdk_container_image={image}"]
        if runner == "dataflow"
        else ["--environment_type=DOCKER", f"--environment_config={image}"]
    )
    return [*chosen, "--sdk_location=container"]


def _obstacles(config: Config, runner: str, given: Mapping[str, Any], contained: bool) -> Iterator[str]:
    if runner == "dask" and not find_spec("distributed"):
        yield f"Dask is not installed. Run `{install_command('dask')}`."
    if runner == "dataflow":
        if not (find_spec("google.cloud") and find_spec("google.cloud.storage")):
            yield 'Dataflow needs Google\'s libraries. Run `pip install "apache-beam[gcp]"`.'
        if config.cache and "://" not in str(config.cache):
            yield f"Dataflow's workers cannot see {config.cache}. Give --cache a bucket."
    ways = (
        "sdk_container_image",
        "environment_config",
        "environment_options",
        "extra_packages",
        "setup_file",
    )
    if contained and not (config.image or any(given.get(name) for name in ways)):
        yield "Beam's own image has no dnlg. Give --image, or --environment_type=LOOPBACK after `--`."
