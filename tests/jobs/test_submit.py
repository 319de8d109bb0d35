"""Commands as printed, and launches through a stand-in for spark-submit. tests/clusters has real clusters."""

import json
import os
import shlex
import socket
import sys
from pathlib import Path

import pytest

from dnlg_jobs import config
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS
from dnlg_jobs.submission import driver, for_spark
from dnlg_jobs.submission.plan import PRIVATE_KEYS, decode_keys, encode_keys
from dnlg_pipelines.engines.beam_pipeline import checked_options

PROFILES = Path(__file__).parents[2] / "conf" / "clusters"
NEARBY = "--master=spark://127.0.0.1:7077"

# Like spark-submit, it merges the driver's stderr into stdout, or in cluster mode hides all and exits with 0.
# The driver is told to use the local engine, so that it needs no Java.
RUNS_THE_DRIVER = """
script, *keys = sys.argv[next(n for n, word in enumerate(sys.argv) if word.endswith("driver.py")):]
keys = [key for key in keys if not key.startswith("start_spark")]
command = [sys.executable, script, *keys, "engine=local"]
if "cluster" in sys.argv:
    subprocess.run(command, cwd=os.environ["SPARK_HOME"], capture_output=True)
else:
    sys.exit(subprocess.run(command, stderr=subprocess.STDOUT).returncode)
"""


@pytest.fixture
def submit(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "SPARK_HOME",
        "PYSPARK_PYTHON",
        "HADOOP_CONF_DIR",
        "YARN_CONF_DIR",
        "DASK_SCHEDULER_ADDRESS",
    ):
        monkeypatch.delenv(name, raising=False)
    Path("job.yaml").write_text(f"input: {NEW_PRODUCTS}\nmodel: model\nout: out\ntop: 2\n")
    return lambda *arguments, code=0: cli("submit", "job.yaml", *arguments, code=code)


@pytest.fixture
def printed(submit):
    return lambda *arguments: shlex.split(submit("--dry-run", *arguments).out)


@pytest.fixture
def stand_in(submit, tmp_path, monkeypatch):
    def stand_in(program):
        script = tmp_path / "spark" / "bin" / "spark-submit"
        script.parent.mkdir(parents=True)
        program = f"import os, subprocess, sys\n{program}"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", program])} "$@"\n')
        script.chmod(0o755)
        script.with_name("java").symlink_to(script)
        for name in ("SPARK_HOME", "JAVA_HOME", "HADOOP_CONF_DIR"):
            monkeypatch.setenv(name, str(tmp_path / "spark"))

    return stand_in


def after(flag, words):
    return [words[at + 1] for at, word in enumerate(words) if word == flag]


def test_a_master_is_enough(printed):
    words = printed("--", NEARBY, "--executor-memory", "2g", "-c", "spark.a=b c", "spark.d=e")
    assert after("--master", words) == ["spark://127.0.0.1:7077"]
    assert after("--executor-memory", words) == ["2g"]
    assert {f"spark.pyspark.python={sys.executable}", "spark.a=b c", "spark.d=e"} < set(
        after("--conf", words)
    )
    keys = decode_keys(words[words.index(driver.__file__) + 1 :])
    assert keys == {"engine": "spark", "input": str(NEW_PRODUCTS), "model": "model", "out": "out", "top": "2"}
    assert os.listdir() == ["job.yaml"]


def test_keys_reach_the_driver_as_they_were(monkeypatch):
    keys = {"ban": ["a, b", "é"], "data": "[ab].csv", "min_score": {"bleu": "6"}, "lang": "no"}
    keys["cache"] = "s3://me:hush@bucket/c?region=r"
    arguments, variables = encode_keys(keys)
    assert "hush" not in str(arguments)
    monkeypatch.setenv(PRIVATE_KEYS, variables[PRIVATE_KEYS])
    assert decode_keys(arguments) == keys


def test_a_profile_lies_over_the_file_and_under_the_command_line(printed):
    Path("cluster.yaml").write_text("master: yarn\ntop: 3\nbeam: 3\ncache: /a\n")
    words = printed("--set", "profile=cluster.yaml", "--set", "beam=4", "--cache", "/b", "--", NEARBY)
    assert {"top=3", "beam=4", "cache=/b", "spark://127.0.0.1:7077"} < set(words)


def test_yarn_gets_the_packed_environment(printed):
    words = printed("--profile", PROFILES / "spark-yarn.yaml", "--", "--archives", "/more.zip")
    assert after("--archives", words) == [f"{Path.cwd()}/dnlg-env.tar.gz#environment,/more.zip"]
    assert "spark.pyspark.python=./environment/bin/python" in words
    assert f"spark.pyspark.driver.python={sys.executable}" in words


def test_kubernetes_gets_the_image_and_a_driver_that_needs_nothing_from_here(printed):
    words = printed("--profile", PROFILES / "spark-kubernetes.yaml")
    assert after("--deploy-mode", words) == ["cluster"]
    assert "spark.kubernetes.container.image=registry.example.com/dnlg:0.1.0" in words
    assert {"spark.pyspark.python=/opt/dnlg/bin/python", f"out={Path.cwd()}/out"} < set(words)
    assert f"local://{for_spark.IMAGE_DRIVER}" in words
    assert driver.__file__.endswith(for_spark.IMAGE_DRIVER.partition("site-packages")[2])
    assert not any(sys.executable in word for word in words)


def test_kubernetes_needs_a_place_for_an_environment(submit, caplog, monkeypatch, tmp_path):
    name, flags = "spark.kubernetes.file.upload.path", ["--profile", PROFILES / "spark-kubernetes.yaml"]
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))

    def asks(*more):
        caplog.clear()
        submit("--dry-run", *flags, *more)
        return name in caplog.text

    assert not asks()
    flags += ["--environment", "env.tar.gz"]
    assert asks()
    assert not asks("--", f"{name}=s3a://bucket/uploads")
    Path("spark-defaults.conf").write_text(f"{name} s3a://bucket/uploads\n")
    assert not asks()


@pytest.mark.parametrize("profile", sorted(PROFILES.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_profile_gives_a_command(printed, profile):
    words = printed("--profile", profile)
    if profile.stem.startswith("spark"):
        assert words[0].endswith("spark-submit")
        return
    cut = words.index("--")
    assert config.from_keys(decode_keys(words[words.index(driver.__name__) + 1 : cut])).engine == "beam"
    if "dask" in profile.stem:  # its options come with it
        pytest.importorskip("apache_beam.runners.dask.dask_runner", exc_type=(ImportError, AttributeError))
    options = checked_options(words[cut + 1 :])
    known = options.get_all_options()
    assert known == options.get_all_options(retain_unknown_options=True)
    assert known["runner"].lower() == profile.stem.removeprefix("beam-") + "runner"


@pytest.mark.parametrize(
    "arguments",
    [
        ["--cache", "s3://me:hush/hush@bucket/cache", "--", NEARBY],
        ["--set", "input=[a.csv, 's3://me:hush@bucket/b.csv']", "--", NEARBY],
        ["--", NEARBY, "--conf", "spark.hadoop.fs.s3a.secret.key=a 'hush' hush"],
        ["--", NEARBY, "--conf=spark.executorEnv.AWS_SECRET_ACCESS_KEY=hush"],
        ["--runner", "portable", "--", "--job_endpoint=localhost:1", "--s3_secret_access_key", "hush"],
        ["--runner", "portable", "--", "--job_endpoint=localhost:1", "--s3_secret_access_key=a hush"],
    ],
)
def test_credentials_are_not_printed(submit, arguments):
    done = submit("--dry-run", *arguments)
    assert "***" in done.out
    assert "hush" not in done.out + done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "No cluster is named"),
        ("--engine spark", "no master"),
        ("--master 127.0.0.1:7077", "not a Spark master"),
        ("--master local --deploy-mode cluster", "only on YARN and Kubernetes"),
        ("--master local --runner dask", "is for Beam"),
        ("--master local --engine beam --runner dask", "is for Spark"),
        ("--master local -- --executor-memory", "cannot use '--executor-memory'"),
        ("--master k8s://https://127.0.0.1:1", "needs an image"),
        ("--master yarn --deploy-mode cluster --cache s3://me:hush@bucket", "`cache` holds credentials"),
        ("--profile absent.yaml", "absent.yaml cannot be read"),
        ("--runner dask", "no scheduler"),
        ("--runner portable", "needs --job_endpoint"),
        ("--runner flink", "needs --flink_master"),
        ("--runner flink -- --flink_master=localhost:1", "needs the cluster's --flink_version"),
        ("--runner dataflow -- --project=p", "needs --region"),
    ],
)
def test_mistakes_are_named(submit, arguments, message):
    assert message in submit("--dry-run", *arguments.split(), code=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--master yarn", "the default cache is on this one"),
        ("--master yarn --cache /shared", "HADOOP_CONF_DIR"),
        ("--master local --environment absent.tar.gz", "no packed environment"),
        ("--runner portable --cache /shared -- --job_endpoint=localhost:1", "Give --image"),
    ],
)
def test_what_is_missing_here_stops_a_run_but_not_a_dry_run(submit, caplog, arguments, message):
    assert message in submit(*arguments.split(), code=2).err
    assert submit("--dry-run", *arguments.split()).out
    assert message in caplog.text


def test_missing_java_is_named(submit, stand_in, monkeypatch, tmp_path):
    stand_in("")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "Java 17" in submit("--master", "local", code=2).err


def test_a_master_that_is_down_is_named(submit, stand_in):
    stand_in("")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"Nothing answers at {address}" in submit("--master", f"spark://{address}", code=1).err


def test_credentials_are_cut_from_what_the_child_prints(submit, stand_in):
    stand_in("print(sys.argv); print('Bad login: hush-hush-hush', file=sys.stderr); sys.exit(101)")
    done = submit("--master", "local", "--", "spark.my.password=hush-hush-hush", code=1)
    assert "Bad login: ***" in done.err
    assert "did not start (status 101)" in done.err
    assert "hush" not in done.err
    assert not done.out


@pytest.mark.parametrize("where", ["--master local", "--master yarn --deploy-mode cluster"])
def test_the_jobs_output_and_exit_code_come_back(submit, stand_in, model, where):
    stand_in(RUNS_THE_DRIVER)
    common = [*where.split(), "--cache", "cache", "--set", f"model={model}"]
    Path("few.csv").write_bytes(b"".join(CATALOGUE.read_bytes().splitlines(keepends=True)[:4]))
    scoring = ["--json", "--set", "input=", "--set", "references=few.csv"]
    done = submit(*common, *scoring)
    assert "***" not in json.loads(done.out)["signature"]
    assert "generate" in done.err

    Path("empty.csv").write_text("name,colour\n")
    done = submit(*common, "--set", "input=empty.csv", code=3)
    assert "empty.csv" in done.err
    assert not done.out
    assert not list(Path("cache").glob("outcome*"))


def test_a_driver_in_the_cluster_that_leaves_no_word_has_failed(submit, stand_in):
    stand_in("")
    done = submit("--master", "yarn", "--deploy-mode", "cluster", "--cache", "cache", code=1)
    assert "left no word" in done.err


@pytest.mark.parametrize("key", ["texts", "dev_texts", "reference_texts", "training", "training_texts"])
def test_a_driver_in_the_cluster_can_find_the_texts(printed, key):
    words = printed("--master", "yarn", "--deploy-mode", "cluster", "--cache", "/c", f"--set={key}=a.txt")
    assert f"{key}={Path('a.txt').absolute()}" in words
