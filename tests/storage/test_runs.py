"""Whole commands with everything in a bucket give what they give on disk, and keep no credential."""

import gzip
import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pyarrow.parquet as pq
import pytest

import dnlg
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS, NEW_SENTENCES

RECORD = '{"name": "Aromi"}'
# In one process, so that Java starts once.
COMMANDS = """
import json, sys
from dnlg_jobs.cli import main
for command in json.loads(sys.argv[1]):
    try:
        main(command)
    except SystemExit as end:
        if end.code:
            raise
"""


def _texts(done):
    return [(row["row"], row["text"], row["score"], row["model"]) for row in done.texts]


def _content(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pylist())
    return path.read_text(errors="replace")


def _check_no_secret(store, folder, printed):
    files = {str(path): _content(path) for path in folder.rglob("*") if path.is_file()}
    for name, text in {**files, "the terminal": printed}.items():
        assert not any(word in name + text for word in (store.key, "Wq7zHush", "Xv9kQuiet")), name


@pytest.mark.parametrize("engine", ["local", "spark"])
def test_a_whole_run(cli, result, demo, s3, tmp_path, engine):
    if engine == "spark" and not find_spec("pyspark"):
        pytest.skip('Spark is not installed; run pip install ".[spark]"')
    on_disk = demo[0]
    s3.write("train/catalogue.csv.gz", gzip.compress(CATALOGUE.read_bytes()))
    s3.write("new/products.csv", NEW_PRODUCTS.read_bytes())
    s3.write("new/sentences.conllu", NEW_SENTENCES.read_bytes())
    header, *rows = CATALOGUE.read_bytes().splitlines(keepends=True)
    s3.upload(on_disk / "trees/model", "trees/model")
    keys = {"data": "train", "input": "new/*.csv", "model": "model", "out": "out", "cache": "cache"}
    (tmp_path / "run.yaml").write_text("".join(f"{key}: {s3.uri(name)}\n" for key, name in keys.items()))
    s3.write("scored.csv", b"".join([header, *rows[:10]]))
    scored = [f"--set={key}={s3.uri('scored.csv')}" for key in ("input", "references")]
    trees = ["--model", s3.uri("trees/model"), "--cache", s3.uri("cache")]
    commands = [
        ["run", str(tmp_path / "run.yaml")],
        ["run", str(tmp_path / "run.yaml"), *scored, f"--set=out={s3.uri('scored')}", "--json"],
        ["deepen", s3.uri("new/sentences.conllu"), "--out", s3.uri("trees/deep"), *trees],
        ["generate", s3.uri("trees/deep/deep.conllu"), "--out", s3.uri("trees/out"), *trees],
    ]
    commands = [[*command, "--engine", engine, "--workers", "1"] for command in commands]
    process = subprocess.run(
        [sys.executable, "-c", COMMANDS, json.dumps(commands)],
        env=os.environ | {"JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"},
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert process.returncode == 0, process.stderr

    copy = s3.download("", tmp_path / "copy")
    assert result(copy / "model").manifest["digest"] == result(on_disk / "model").manifest["digest"]
    for name in "out", "trees/out":
        assert _texts(result(copy / name)) == _texts(result(on_disk / name))
    assert {row["source"] for row in result(copy / "out").texts} == {s3.bare("new/products.csv")}
    for name in "trees/deep/deep.conllu", "trees/deep/surface.conllu":
        assert (copy / name).read_bytes() == (on_disk / name).read_bytes()
    against = "--references", copy / "scored.csv", "--training", copy / "train"
    scores = cli("evaluate", copy / "scored", *against, "--json").out
    assert scores in process.stdout
    assert not [*copy.rglob(".*"), *copy.rglob("scratch-*")]
    _check_no_secret(s3, copy, process.stdout + process.stderr)


def test_a_store_named_by_the_environment(cli, result, demo, model, s3, tmp_path, monkeypatch, caplog):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    s3.upload(model, "model")
    s3.write("new.csv", NEW_PRODUCTS.read_bytes())
    assert dnlg.load(s3.bare("model")).digest == dnlg.load(model).digest
    assert cli("say", RECORD, "--model", s3.bare("model")).out == cli("say", RECORD, "--model", model).out

    cache, out = ["--cache", s3.bare("cache")], s3.bare("out")
    command = ["generate", s3.bare("new.csv"), "--model", s3.bare("model"), "--out", out, *cache]
    cli(*command, "--limit", 3)
    printed = cli(*command, "--previous", out)
    cli(*command, "--previous", out)
    assert "up to date" in caplog.text
    copy = s3.download("", tmp_path)
    assert _texts(result(copy / "out")) == _texts(result(demo[0] / "out"))
    assert result(copy / "out").manifest["settings"]["previous"] == out
    _check_no_secret(s3, copy, printed.out + printed.err + caplog.text)

    kept = s3.files("cache")
    cli("prune", *cache)
    assert s3.files("cache") == kept
    cli("prune", *cache, "--older-than", 0)
    assert not s3.files("cache")


@pytest.mark.parametrize("role", ["input", "--model", "--out", "--cache"])
@pytest.mark.parametrize("trouble", ["bucket", "secret", "down"])
def test_a_store_that_cannot_be_used(cli, model, s3, nowhere, tmp_path, caplog, role, trouble):
    change, code, message = {
        "bucket": ({"bucket": "missing"}, 2, "s3://missing/"),
        "secret": ({"secret": s3.secret + "x"}, 2, "credentials"),
        "down": ({"port": nowhere}, 1, "is up"),
    }[trouble]
    given = {"input": NEW_PRODUCTS, "--model": model, "--out": tmp_path / "out"}
    given[role] = s3.but(**change).uri("a")
    err = cli(
        "generate", given.pop("input"), *(f"{flag}={name}" for flag, name in given.items()), code=code
    ).err
    assert message in err.splitlines()[-1]
    _check_no_secret(s3, tmp_path, err + caplog.text)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_store_that_fills_up(cli, model, s3, proxy, workers):
    store = proxy.store
    for name in "in/a.csv", "in/b.csv":
        s3.write(name, NEW_PRODUCTS.read_bytes())
    command = ["generate", store.uri("in"), "--model", model, "--out", store.uri("out")]
    cli(*command, "--limit", 2)
    earlier, full = s3.files("out"), []

    def fill(method, path):
        full.extend([path] if "/generate-" in path and path.endswith(".parquet") else [])
        return method == "PUT" and full and (507, "XMinioStorageFull")

    proxy.fault = fill
    err = cli(*command, "--cache", store.uri("cache"), "--workers", workers, code=1).err
    assert "has space" in err.splitlines()[-1]
    assert "Traceback" not in err
    assert s3.files("out") == earlier
