"""The spark-submit command for a job."""

import os
import re
import sys
import uuid
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.utils.installing import need_java
from dnlg_jobs import batch
from dnlg_jobs.config import INPUT_KEYS, Config
from dnlg_jobs.submission import driver
from dnlg_jobs.submission.plan import Plan, encode_keys, holds_secret
from dnlg_pipelines.engines import spark_engine

IMAGE_PYTHON = "/opt/dnlg/bin/python"
IMAGE_DRIVER = "/opt/dnlg/lib/python3.11/site-packages/dnlg_jobs/submission/driver.py"

_MASTER = re.compile(r"yarn|k8s://.+|spark://[^/]+:\d+/?|local(-cluster)?(\[.*\])?")
_POD_IMAGE = "spark.kubernetes.container.image"
_UPLOADS = "spark.kubernetes.file.upload.path"
_AS_SETTINGS = {
    "--master": "spark.master",
    "--deploy-mode": "spark.submit.deployMode",
    "--archives": "spark.archives",
}
_SWITCHES = ("--verbose", "-v", "--supervise", "--load-spark-defaults")  # the other flags take a value
_PATH_KEYS = (
    "export",
    *INPUT_KEYS,
    "model",
    "out",
    "previous",
    "cache",
    "parser_model",
    "lm",
    "morphology",
    "wording",
)


def plan(config: Config, keys: Mapping[str, Any]) -> Plan:
    given, flags = split_options(config.spark_options)
    master = given.pop("spark.master", config.master)
    mode = given.pop("spark.submit.deployMode", config.deploy_mode or "client")
    image = config.image or given.get(_POD_IMAGE)
    master = _checked(master, mode, image, config)
    archives = [f"{_absolute(config.environment)}#environment"] if config.environment else []
    archives += filter(None, [given.pop("spark.archives", "")])
    nearby = spark_engine.on_this_machine(master)
    settings = _settings(config, master, mode, image) | given

    script, outcome = driver.__file__, None
    if mode == "cluster":
        keys = _for_remote_driver(keys)
        if master.startswith("k8s") and not config.environment:
            script = f"local://{IMAGE_DRIVER}"
        if not any(name.endswith(".waitAppCompletion") and given[name] == "false" for name in given):
            keys[driver.OUTCOME] = uuid.uuid4().hex
            outcome = driver.outcome_file(batch.cache_of(config), keys[driver.OUTCOME])
        keys[driver.EAGER] = True
    arguments, variables = encode_keys(keys)
    command = [
        str(_home() / "bin" / "spark-submit"),
        *("--master", master, "--deploy-mode", mode),
        *(("--archives", ",".join(archives)) if archives else ()),
        *(word for name, value in settings.items() for word in ("--conf", f"{name}={value}")),
        *flags,
        script,
        *arguments,
    ]
    if nearby and "SPARK_LOCAL_IP" not in os.environ:
        variables["SPARK_LOCAL_IP"] = "127.0.0.1"
    addresses = master.removeprefix("spark://").rstrip("/").split(",") if master.startswith("spark:") else []
    quiet = mode == "client" and "spark.log.level" not in given and not {"-v", "--verbose"} & set(flags)
    obstacles = list(_obstacles(config, master))
    uploads = master.startswith("k8s") and mode == "cluster" and config.environment
    if uploads and _UPLOADS not in settings and _UPLOADS not in _defaults(flags):
        obstacles.append(
            f"With --environment, Kubernetes' driver fetches its files from a store. Give {_UPLOADS}=URI "
            "after `--`, naming a folder that Spark's own Hadoop libraries can open."
        )
    return Plan(command, variables, nearby, obstacles, addresses, outcome, quiet, mode == "client")


def split_options(options: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Spark's settings, in any form that `dnlg run` takes, and spark-submit's other flags."""
    settings: dict[str, str] = {}
    flags, rest = [], iter(options)
    for option in rest:
        flag, equals, value = option.partition("=")
        if option in _SWITCHES:
            flags.append(option)
        elif flag.removeprefix("--").startswith("spark."):
            settings |= spark_engine.parse_options([option])
        elif not flag.startswith("-") or not (value := value if equals else next(rest, "")):
            raise UsageError(
                f"spark-submit cannot use {flag!r}. Give each flag and its value as two arguments, "
                "or as --flag=value."
            )
        elif flag in ("--conf", "-c"):
            settings |= spark_engine.parse_options([value])
        elif flag in _AS_SETTINGS:
            settings[_AS_SETTINGS[flag]] = value
        else:
            flags += [flag, value]
    return settings, flags


def _checked(master: str | None, mode: str, image: str | None, config: Config) -> str:
    forms = "spark://HOST:PORT, yarn or k8s://https://HOST:PORT"
    if not master:
        raise UsageError(f"Spark has no master. Give --master {forms}; or use `dnlg run` on this machine.")
    if not _MASTER.fullmatch(master):
        raise UsageError(f"{master!r} is not a Spark master. Write {forms}.")
    if config.runner:
        raise UsageError("`runner` is for Beam, and the engine is Spark. Leave it out.")
    if mode not in ("client", "cluster"):
        raise UsageError(f"There is no deploy mode {mode!r}. Choose client or cluster.")
    if mode == "cluster" and not master.startswith(("yarn", "k8s")):
        raise UsageError(
            "Spark runs a Python driver in the cluster only on YARN and Kubernetes. Use --deploy-mode client."
        )
    if master.startswith("k8s") and not image:
        raise UsageError("Kubernetes needs an image for its pods. Give --image.")
    return master


def _settings(config: Config, master: str, mode: str, image: str | None) -> dict[str, str]:
    if config.environment:
        python = "./environment/bin/python"
    else:
        python = IMAGE_PYTHON if image else os.environ.get("PYSPARK_PYTHON", sys.executable)
    settings = {"spark.app.name": "dnlg", "spark.pyspark.python": config.python or python}
    if mode == "client":
        settings["spark.pyspark.driver.python"] = sys.executable
    if image and master.startswith("k8s"):
        settings[_POD_IMAGE] = image
    if master == "yarn":
        settings["spark.yarn.maxAppAttempts"] = "1"  # a mistake or a failed gate would only fail again
        for container in ("spark.yarn.appMasterEnv", "spark.executorEnv") if image else ():
            settings[f"{container}.YARN_CONTAINER_RUNTIME_TYPE"] = "docker"
            settings[f"{container}.YARN_CONTAINER_RUNTIME_DOCKER_IMAGE"] = str(image)
    return settings


def _for_remote_driver(keys: Mapping[str, Any]) -> dict[str, Any]:
    """It has another working directory, and all that it is given shows in the cluster's logs."""
    if key := next((key for key, value in keys.items() if holds_secret(value)), None):
        raise UsageError(
            f"`{key}` holds credentials, which the cluster would show in its logs. Take them out, and give "
            "them to the driver and the workers as a role or in their environment."
        )
    paths = {
        key: _absolute(value) if isinstance(value, str) else list(map(_absolute, value))
        for key, value in keys.items()
        if key in _PATH_KEYS
    }
    return {**keys, **paths}


def _absolute(name: str) -> str:
    path, mark, part = name.partition("#")  # a database's table or query
    return name if re.match(r"\w[\w+]+:/", name) else os.path.abspath(os.path.expanduser(path)) + mark + part


def _home() -> Path:
    """A site's own Spark matches its cluster. Else pyspark's, which need not be on the PATH."""
    if chosen := os.environ.get("SPARK_HOME"):
        return Path(chosen)
    package = find_spec("pyspark")
    return Path(package.origin).parent if package and package.origin else Path("SPARK_HOME")


def _defaults(flags: Sequence[str]) -> list[str]:
    """The names of the settings that spark-submit takes from a file."""
    usual = Path(os.environ.get("SPARK_CONF_DIR") or _home() / "conf", "spark-defaults.conf")
    named = [Path(value) for flag, value in pairwise(flags) if flag == "--properties-file"]
    files = [*named, usual] if "--load-spark-defaults" in flags else named or [usual]
    texts = (file.read_text(errors="replace") for file in files if file.is_file())
    return re.findall(r"(?m)^\s*(spark\.[\w.]+)", "\n".join(texts))


def _obstacles(config: Config, master: str) -> Iterator[str]:
    try:
        if "SPARK_HOME" not in os.environ:
            spark_engine.check_installed()
        elif not (_home() / "bin" / "spark-submit").is_file():
            yield f"SPARK_HOME is {_home()}, which has no bin/spark-submit. Correct it, or unset it."
        need_java("Spark")
    except UsageError as error:
        yield str(error)
    if master == "yarn" and not {"HADOOP_CONF_DIR", "YARN_CONF_DIR"} & os.environ.keys():
        yield "YARN is found through its configuration. Set HADOOP_CONF_DIR or YARN_CONF_DIR to that folder."
    archive = config.environment
    if archive and ":/" not in archive and not storage.place(archive).is_file():
        yield f"There is no packed environment at {archive}. docs/clusters.md says how to make one."
