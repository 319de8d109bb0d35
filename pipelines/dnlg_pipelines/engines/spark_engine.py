"""Runs stages on Apache Spark: one job a stage, whose tasks write their own files."""

import logging
import os
import re
import sys
import threading
import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.utils.garbage import collect_seldom
from dnlg.utils.hashing import bucket
from dnlg.utils.installing import install_command, need_java
from dnlg_pipelines.dataflow import tasks
from dnlg_pipelines.dataflow.engine import LEAST_ROWS_NEARBY, Backlog, Engine
from dnlg_pipelines.dataflow.stages import Combine, Map

_DEFAULTS = {
    "spark.app.name": "dnlg",
    "spark.log.level": "FATAL",  # at ERROR, a user's mistake would print a Java traceback
    # Spark's own pattern, and a URI that holds a password.
    "spark.redaction.regex": r"(?i)secret|password|token|access[.]?key|://[^/@:\s]*:[^@\s]*@",
    "spark.locality.wait": "0",  # tasks read shared files, so no executor is nearer to them than another
    "spark.executorEnv.OMP_NUM_THREADS": "1",
}
_ON_THIS_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
_ALONE = re.compile(r"local(\[.*\])?")
_LOOPBACK = re.compile(r"local(-cluster)?(\[.*\])?|spark://(localhost|127(\.\d+){3}):\d+/?")
_PARTITIONS_A_CORE = 8
_PATIENCE = 60  # seconds without an executor

_log = logging.getLogger(__name__)


class SparkEngine(Engine):
    """Uses the cluster that spark-submit or `options` name, or else `workers` cores."""

    retries = True
    least_rows = LEAST_ROWS_NEARBY

    def configure(self) -> None:
        check_installed()
        self.settings = parse_options(self.options)
        if "PYSPARK_GATEWAY_PORT" not in os.environ:  # else spark-submit has chosen
            self.settings.setdefault("spark.master", f"local[{self.workers or '*'},2]")
        master = self.settings.get("spark.master", "")
        self.local = bool(_ALONE.fullmatch(master))
        self.parallel = not re.fullmatch(r"local(\[1(,.*)?\])?", master)

    @cached_property
    def context(self) -> Any:
        """Started by the first stage that has work, so that an unchanged rerun needs no Java."""
        from pyspark import SparkConf, SparkContext

        if "PYSPARK_GATEWAY_PORT" not in os.environ:
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        if on_this_machine(self.settings.get("spark.master", "")):
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        try:
            SparkContext._ensure_initialized()  # only then does SparkConf see spark-submit's settings
            conf = SparkConf().set("spark.ui.showConsoleProgress", "false")  # pyspark has turned it on
            conf.setAll(list(self.settings.items()))
            nearby = on_this_machine(conf.get("spark.master", ""))
            for name, value in (_DEFAULTS | (_ON_THIS_MACHINE if nearby else {})).items():
                conf.setIfMissing(name, value)
            if _ALONE.fullmatch(conf.get("spark.master", "")):  # other users can reach its ports too
                conf.setIfMissing("spark.authenticate", "true")
            return SparkContext.getOrCreate(conf)
        except Exception as error:
            raise DnlgError(
                f"Spark did not start: {_gist(error)}. Check Java and the options after `--`."
            ) from error

    @contextmanager
    def starting(self, backlog: Backlog) -> Iterator[Callable[[], None]]:
        from pyspark import cloudpickle

        context, group = self.context, f"dnlg-{uuid.uuid4().hex}"
        shared = context.broadcast(cloudpickle.dumps((backlog.stage, backlog.attempt)))

        def execute() -> None:
            context.setJobGroup(group, backlog.stage.name, interruptOnCancel=True)
            try:
                _expand(context, backlog, shared).count()
            except Exception as error:
                if python := re.search(r'Cannot run program "(.*?)"', str(error)):
                    raise UsageError(
                        f"Spark's workers cannot run {python[1]}. Give `dnlg submit` the --python that has "
                        "dnlg there, or send one with --environment or --image."
                    ) from None
                raise DnlgError(
                    f"The stage '{backlog.stage.name}' failed on Spark: {_gist(error)}. "
                    "Run the command again; finished work is kept."
                ) from error

        waiting = threading.Timer(_PATIENCE, _warn_if_idle, [context])
        try:
            if not self.local:
                waiting.start()
            yield execute
        finally:
            waiting.cancel()
            with suppress(Exception):  # Spark may be gone, and the stage's own error says why
                context.cancelJobGroup(group)
                shared.destroy()


def on_this_machine(master: str) -> bool:
    return bool(_LOOPBACK.fullmatch(master))


def _warn_if_idle(context: Any) -> None:
    """Spark waits for ever for executors that it cannot have."""
    with suppress(Exception):
        remote = len(context._jsc.statusTracker().getExecutorInfos()) - 1  # the driver is one
        if not remote and not context.master.startswith("local"):
            _log.warning(
                "Spark has given this job no executor yet. Check that the cluster has free cores and "
                "memory, and that its workers can reach this driver."
            )


def _expand(context: Any, backlog: Backlog, shared: Any) -> Any:
    def each(task: Callable[..., Any]) -> Callable[[Iterator[Any]], Iterator[Any]]:
        def over(elements: Iterator[Any]) -> Iterator[Any]:
            from pyspark import cloudpickle

            collect_seldom()
            stage, attempt = cloudpickle.loads(shared.value)
            return (result for element in elements for result in task(element, stage, attempt) or ())

        return over

    if isinstance(backlog.stage, Map):
        largest_first = sorted(backlog.tasks, key=tasks.rows_of, reverse=True)  # so that workers end together
        return context.parallelize(largest_first, len(backlog.tasks)).mapPartitions(each(tasks.map_part))
    parts = context.parallelize(backlog.tasks, len(backlog.tasks))
    if isinstance(backlog.stage, Combine):
        shards, attempt, plain_merge = backlog.attempt.shards, backlog.attempt, backlog.stage.merge

        def merge(total: Any, other: Any) -> Any:
            with attempt.reporting_errors():
                return plain_merge(total, other)

        return (
            parts.mapPartitions(each(tasks.fold_part))
            .reduceByKey(merge, shards)
            .groupBy(lambda pair: bucket(shards, pair[0]), shards, lambda shard: shard)
            .mapPartitions(each(tasks.finish_shard))
        )
    # With partitions to spare, a slow key seldom holds up another.
    count = max(len(backlog.stage.keys), _PARTITIONS_A_CORE * context.defaultParallelism)
    sent = parts.mapPartitions(each(tasks.send_part))
    for step in tasks.steps_by_key(backlog.stage):
        sent = sent.groupByKey(count, _partition).mapPartitions(each(step))
    return sent


def _partition(key: str) -> int:
    """Most keys number shards or parts, which this spreads evenly."""
    return int(key) if key.isdecimal() else zlib.crc32(key.encode())


def check_installed() -> None:
    if not find_spec("pyspark"):
        raise UsageError(f"Spark is not installed. Run `{install_command('spark')}`.")
    need_java("Spark")


def parse_options(options: Sequence[str]) -> dict[str, str]:
    """Spark's settings from `--master URL`, `--conf KEY=VALUE` and bare `KEY=VALUE`."""
    settings, rest = {}, iter(options)
    for option in rest:
        flag, _, value = option.partition("=")
        if flag in ("--master", "--conf", "-c"):
            option = ("spark.master=" if flag == "--master" else "") + (value or next(rest, ""))
        name, _, value = option.removeprefix("--").partition("=")
        if not (name.startswith("spark.") and value):
            raise UsageError(
                f"Spark cannot use the option {storage.scrub(option)!r}. Write --master URL or "
                "--conf spark.KEY=VALUE; spark-submit's other flags are for `dnlg submit`."
            )
        settings[name] = value
    return settings


def _gist(error: Exception) -> str:
    """The cause, from among a Python traceback inside a Java one."""
    causes = re.findall(r"(?m)^[\w.:\s]*?(\w*(?:Error|Exception): .*)$", str(error))
    return storage.scrub(
        next((cause for cause in causes if "aborted" not in cause), (causes or [str(error)])[0])
    )[:500]
