"""Real clusters on loopback, each with two workers of one core."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from dnlg.parsers import choose_parser

HERE = Path(__file__).parent
PATIENCE = 900
QUICK_JAVA = {"JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
# If pytest itself is killed, no fixture cleans up.
END_WITH_PYTEST = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        assert process.poll() is None, f"{process.args} ended early: {process.communicate()[1]}"
        time.sleep(0.1)
    return found


def family(process):
    """Spark's Python daemon leads a process group of its own, so a group would not hold them all."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            return [root := psutil.Process(process.pid), *root.children(recursive=True)]
    return []


def kill(process):
    for member in family(process):
        with suppress(ProcessLookupError):
            os.kill(member.pid, signal.SIGKILL)
    process.wait()


class Cluster:
    def __init__(self, folder):
        self.folder, self.trap = folder, folder / "trap"
        self.processes, self.workers, self.options = [], [], []
        self.engine, self.start_worker = "beam", None

    def serve(self, command, ready, **variables):
        """Start a server in a folder of its own, and wait until its log holds `ready`."""
        folder = self.folder / f"server-{len(self.processes)}"
        folder.mkdir()
        path = os.pathsep.join(filter(None, [str(HERE / "on_workers"), os.environ.get("PYTHONPATH")]))
        variables |= {"PYTHONPATH": path, "DNLG_HOME": str(folder), "TMPDIR": str(folder), **QUICK_JAVA}
        variables |= {"TEST_HIDDEN": str(choose_parser().path), "TEST_TRAP": str(self.trap)}
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                [*END_WITH_PYTEST, *command], cwd=folder, env=os.environ | variables, stdout=log, stderr=log
            )
        self.processes.append(process)
        wait_for(lambda: ready in (folder / "log").read_text(), process)
        return process

    def whole(self):
        """With two workers, also after a test has killed one."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        self.workers += [self.start_worker() for _ in range(2 - len(self.workers))]
        return self

    def start(self, folder, keys, *flags):
        """`dnlg submit`, as from a shell in `folder` in which no environment is activated."""
        (folder / "job.yaml").write_text(json.dumps({"model": "model", "out": "out", **keys}, default=str))
        command = ["-m", "dnlg_jobs", "submit", "job.yaml", "--engine", self.engine, "--cache", "cache"]
        return self._drive([*command, *flags, "--", *self.options], folder)

    def submit(self, folder, keys, *flags, code=0):
        return self.finish(self.start(folder, keys, *flags), code)

    def probe(self, folder):
        out, _ = self.finish(self._drive([HERE / "probe.py", self.engine, *self.options], folder))
        return json.loads(out)

    def finish(self, process, code=0):
        out, err = process.communicate(timeout=PATIENCE)
        assert process.returncode == code, err
        return out, err

    def _drive(self, arguments, folder):
        own = str(Path(sys.executable).parent)
        path = os.pathsep.join(each for each in os.get_exec_path() if each != own)
        process = subprocess.Popen(
            [*END_WITH_PYTEST, sys.executable, *map(str, arguments)],
            cwd=folder,
            env=os.environ | QUICK_JAVA | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.processes.append(process)
        return process

    @contextmanager
    def catching(self, folder, keys, *flags):
        """Submit a job, and give it with the worker that is now held in the middle of a generate task."""
        self.trap.touch()
        job = self.start(folder, keys, *flags)
        try:
            (caught,) = wait_for(lambda: list(self.folder.glob("trap.*")), job)
            pid = int(caught.suffix[1:])
            (worker,) = (each for each in self.workers if pid in {member.pid for member in family(each)})
            yield job, worker
        finally:
            for file in self.folder.glob("trap*"):
                file.unlink()

    kill = staticmethod(kill)

    def members(self, process=None):
        return [member for each in ([process] if process else self.processes) for member in family(each)]


@contextmanager
def running(folder, *needs):
    for module in (*needs, "psutil"):
        if not find_spec(module):
            pytest.skip(f'{module} is not installed; run pip install ".[spark,dask]"')
    cluster = Cluster(folder)
    try:
        yield cluster
    finally:
        for process in reversed(cluster.processes):
            kill(process)


@pytest.fixture(scope="module")
def spark_cluster(tmp_path_factory):
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        pytest.skip("Spark needs Java")
    with running(tmp_path_factory.mktemp("spark"), "pyspark") as cluster:
        home, port = Path(find_spec("pyspark").origin).parent, free_port()
        master = f"spark://127.0.0.1:{port}"
        # The master's and the workers' pages cannot be turned off. They follow SPARK_LOCAL_IP.
        variables = {
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(cluster.folder),
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
        }

        def serve(role, ready, *arguments):
            command = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1"]
            return cluster.serve([*command, "--webui-port", "0", *arguments], ready, **variables)

        serve("master.Master", "ALIVE", "--port", str(port))
        cluster.start_worker = lambda: serve(
            "worker.Worker", "Successfully registered", "-c", "1", "-m", "2g", "-d", "work", master
        )
        cluster.engine, cluster.options = "spark", ["--master", master]
        yield cluster


@pytest.fixture(scope="module")
def dask_cluster(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask"), "distributed") as cluster:
        port = free_port()
        address = f"tcp://127.0.0.1:{port}"

        def serve(role, ready, *arguments):
            # Even with no dashboard, each serves a page on its health.
            quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *quiet, *arguments]
            return cluster.serve(command, ready)

        serve("scheduler", "Scheduler at", "--port", str(port))
        cluster.start_worker = lambda: serve(
            "worker", "Registered to", "--nthreads", "1", "--no-nanny", "--memory-limit", "0", address
        )
        cluster.options = ["--runner=DaskRunner", f"--dask_client_address={address}"]
        yield cluster


@pytest.fixture(params=["dask", "spark"])
def cluster(request):
    return request.getfixturevalue(f"{request.param}_cluster").whole()


@pytest.fixture(scope="module")
def job_service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("portable")) as cluster:
        port = free_port()
        cluster.serve(
            [sys.executable, HERE / "job_service.py", "--job-port", str(port)], "Listening for beam"
        )
        cluster.options = [
            "--runner=PortableRunner",
            f"--job_endpoint=localhost:{port}",
            "--environment_type=LOOPBACK",
        ]
        yield cluster


@pytest.fixture
def flink(tmp_path_factory):
    """Beam's own Flink runner, with its local job service where it would start Java. `starts` lists them."""
    with running(folder := tmp_path_factory.mktemp("flink")) as cluster:
        java, cluster.starts = folder / "java", folder / "starts"
        service = shlex.join([*END_WITH_PYTEST, sys.executable, str(HERE / "job_service.py")])
        java.write_text(f'#!/bin/sh\necho $$ >>{shlex.quote(str(cluster.starts))}\nexec {service} "$@"\n')
        java.chmod(0o755)
        cluster.options = [
            "--flink_master=localhost:1",  # only the real job server would call it
            f"--flink_job_server_jar={java}",
            f"--job_server_java_launcher={java}",
            "--environment_type=LOOPBACK",
        ]
        yield cluster
