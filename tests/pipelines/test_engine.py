"""Stages on the local engine and on Beam. Workers cannot import this module, so stages use closures."""

import itertools
import logging
import math
import operator
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.records import Fact, Record, Rejected, Row
from dnlg_jobs import batch, config
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.dataflow import cache
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Combine, Map, Regroup
from dnlg_pipelines.engines.beam_engine import BeamEngine
from dnlg_pipelines.engines.local_engine import LocalEngine


@pytest.fixture
def engine(tmp_path):
    return LocalEngine(tmp_path / "a cache", workers=1)


def numbers(engine, count):
    seed = engine.create("count", [[count]])
    return engine.run(Map("numbers", lambda rows, _: range(rows[0]), int), seed)


def remainders(heavy=False):
    return Combine(
        "remainders",
        lambda rows, divisor: ((str(row % divisor), row) for row in rows),
        int,
        operator.add,
        operator.add,
        lambda key, total, _: [(key, total)],
        tuple[str, int],
        Broadcast.of(3),
        heavy,
    )


def halves(heavy=False):
    return ByKey(
        "halves",
        lambda rows, _: ((f"{row % 2}/é", row) for row in rows),
        lambda key, items, _: sorted(items),
        int,
        heavy=heavy,
        item=int,
    )


def twice():
    """Sums by remainder, and then gathers those by their parity."""
    summed = Regroup(lambda key, items, _: [(str(int(key) % 2), (key, sum(items)))], tuple[str, int])
    stage = ByKey(
        "twice",
        remainders().items,
        lambda key, items, _: [(key, sorted(items))],
        Any,
        Broadcast.of(3),
        item=int,
    )
    return replace(stage, then=(summed,), keys=("unasked",))


def test_a_stage_may_shuffle_twice_and_ask_for_keys(engine):
    found = list(engine.run(twice(), engine.create("few", [[0, 1, 2], [3, 4]])).read())
    assert found == [["0", [["0", 3], ["2", 2]]], ["1", [["1", 5]]], ["unasked", []]]


def test_map_keeps_order_and_sets_rejected_rows_aside(engine):
    def double(rows, factor):
        for row in rows:
            yield row * factor if row % 300 else Rejected(str(row), "f", row, "raw", "double", "round", "why")

    result = engine.run(Map("double", double, int, Broadcast.of(2)), numbers(engine, 700))
    assert list(result.read()) == [2 * row for row in range(700) if row % 300]
    assert (result.rows, result.rejected) == (697, 3)
    assert [row.row for row in result.read_rejected()] == [0, 300, 600]


def test_parts_start_small_and_grow(engine):
    sizes = [part.rows for part in numbers(engine, 50_000).parts]
    assert sizes[:8] == [250] * 8
    assert sum(sizes) == 50_000
    assert 2_000 < max(sizes) < 50_000 / 16


def test_rows_come_back_as_they_went_in(engine):
    row = Row("é\n", "a.csv", 3, Record((Fact("name", '"x"'),), "inform"), None, (("sku", None),))
    values = [(row, -math.inf, b"\xff", {"a": 0.1 + 0.2})]
    stored = engine.create("values", [values])
    assert list(pickle.loads(pickle.dumps(stored)).read()) == values


def test_combine_reads_all_its_inputs(engine):
    result = engine.run(remainders(), numbers(engine, 600), engine.create("more", [[1000]]))
    expected = Counter()
    for row in [*range(600), 1000]:
        expected[str(row % 3)] += row
    assert dict(result.read()) == expected


def test_each_key_forms_one_part(engine):
    source = engine.create("wide", [range(5000), range(5000, 5010)])
    parts = sorted(part.read() for part in engine.run(halves(), source).parts)
    assert parts == [list(range(0, 5010, 2)), list(range(1, 5010, 2))]


def test_no_rows_give_no_rows(engine):
    for stage in remainders(), halves():
        assert list(engine.run(stage, engine.create("nothing", [])).read()) == []


def test_a_result_is_reused_until_its_state_changes_or_a_file_goes(engine, tmp_path):
    calls = tmp_path / "calls"

    def scale(rows, factor):
        with calls.open("a") as file:
            file.write(".")
        return [row * factor for row in rows]

    source = engine.create("source", [[1], [2]])
    stage = Map("scale", scale, int, Broadcast.of(2))
    first = engine.run(stage, source)
    assert engine.run(stage, source) == first
    assert calls.read_text() == ".."
    first.parts[1].path.unlink()
    assert list(engine.run(stage, source).read()) == [2, 4]
    assert calls.read_text() == "..."
    assert list(engine.run(replace(stage, state=Broadcast.of(3)), source).read()) == [3, 6]


def test_one_process_needs_no_beam_and_gives_the_parts_that_beam_does(engine, tmp_path):
    beam = BeamEngine(tmp_path / "beam", options=["--runner=DirectRunner"])
    beam.shares = lambda *_: True
    for stage in remainders(), halves(), twice():
        alone, other = (each.run(stage, numbers(each, 2000)) for each in (engine, beam))
        assert alone.fingerprint == other.fingerprint
    script = "import sys, dnlg_pipelines.engines.local_engine; sys.exit('apache_beam' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_two_workers_give_the_same_parts_and_load_state_once_each(engine, tmp_path, capfd, caplog):
    loads = tmp_path / "loads"

    def load():
        with loads.open("a") as file:
            print(os.getpid(), file=file)

    def describe(rows, _):
        yield os.getpid(), os.environ["OPENBLAS_NUM_THREADS"]

    two = LocalEngine(tmp_path / "two workers", workers=2)
    stage = Map("describe", describe, tuple[int, str], Broadcast(load, (), str(loads)), heavy=True)
    seen = set(two.run(stage, numbers(two, 2000)).read())
    assert sorted(loads.read_text().split()) == sorted(str(pid) for pid, _ in seen)
    assert len(seen) == 2
    assert {threads for _, threads in seen} == {"1"}
    for stage in remainders(heavy=True), halves(heavy=True):
        alone, shared = (each.run(stage, numbers(each, 2000)) for each in (engine, two))
        assert [part.read() for part in alone.parts] == [part.read() for part in shared.parts]
    again = Map("again", describe, tuple[int, str], heavy=True)
    assert set(two.run(again, numbers(two, 2000)).read()) == seen
    assert capfd.readouterr().err == ""
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads Linux's table of sockets")
@pytest.mark.parametrize(
    ("flags", "options", "kind"),
    [
        ({}, [], LocalEngine),
        ({"engine": "beam"}, [], BeamEngine),
        ({}, ["--runner=DirectRunner"], BeamEngine),
    ],
)
def test_no_port_is_opened(tmp_path, flags, options, kind):
    driver = os.getpid()

    def listening(*_):
        links = [link for pid in (driver, os.getpid()) for link in Path(f"/proc/{pid}/fd").iterdir()]
        own = {os.path.realpath(link).rpartition("/")[2] for link in links}
        tables = [table.read_text().splitlines()[1:] for table in Path("/proc/net").glob("tcp*")]
        sockets = [line.split() for table in tables for line in table]
        return [[each[1] for each in sockets if each[3] == "0A" and f"socket:[{each[9]}]" in own]]

    (before,) = listening()  # another test's server may still be up
    engine = batch.open_engine(config.from_flags({"cache": tmp_path, "workers": 2, **flags}, options))
    assert type(engine) is kind
    found = engine.run(Map("listen", listening, list[str], heavy=True), engine.create("two", [[1], [2]]))
    assert [set(ports) - set(before) for ports in found.read()] == [set(), set()]


def test_a_mode_of_beam_that_listens_is_announced(tmp_path, caplog):
    assert BeamEngine(tmp_path, 2, ["--direct_running_mode=multi_processing"]).parallel
    assert "every network interface" in caplog.text


def test_a_job_on_beams_direct_runner_gives_the_same_texts(cli, demo, model, result, tmp_path):
    flags = "--model", model, "--out", tmp_path / "out", "--cache", tmp_path / "cache", "--engine", "beam"
    cli("generate", NEW_PRODUCTS, *flags)
    assert result(tmp_path / "out").texts == result(demo[0] / "out").texts


@pytest.mark.parametrize(("kind", "workers"), [(LocalEngine, 1), (LocalEngine, 2), (BeamEngine, 1)])
def test_an_error_in_a_worker_arrives_as_itself(tmp_path, kind, workers, capfd):
    def refuse(rows, _):
        if rows == [2]:
            raise DataError("a.csv is not a table.")
        return rows

    engine = kind(tmp_path, workers)
    with pytest.raises(DataError) as caught:
        engine.run(Map("refuse", refuse, int, heavy=True), engine.create("three", [[1], [2], [3]]))
    assert str(caught.value) == "a.csv is not a table."
    again = Map("accept", lambda rows, _: rows, int, heavy=True)
    assert list(engine.run(again, engine.create("three", [[1], [2], [3]])).read()) == [1, 2, 3]
    assert capfd.readouterr().err == ""


def test_a_killed_worker_ends_the_run(tmp_path):
    script = f"""
import os, pathlib
from dnlg.errors import DnlgError
from dnlg_pipelines.engines.local_engine import LocalEngine
from dnlg_pipelines.dataflow.stages import Map
engine = LocalEngine(pathlib.Path({str(tmp_path)!r}), workers=2)
die = lambda rows, _: os.kill(os.getpid(), {int(signal.SIGKILL)}) if rows == [2] else rows
try:
    engine.run(Map("die", die, int, heavy=True), engine.create("two", [[1], [2]]))
except DnlgError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert "A worker process died" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("workers", "heavy", "parts", "rows", "expected"),
    [
        (None, True, 3, 600, 1),
        (None, True, 8, 2000, 4),
        (None, False, 8, 2000, 1),
        (None, False, 8, 10**6, 4),
        (2, True, 3, 600, 2),
        (2, False, 8, 40_000, 2),
        (2, True, 1, 10**6, 1),
        (1, True, 8, 10**6, 1),
    ],
)
def test_processes_are_started_only_where_they_pay(
    tmp_path, monkeypatch, workers, heavy, parts, rows, expected
):
    monkeypatch.setattr("dnlg_pipelines.engines.local_engine.cores", lambda: 4)
    engine = LocalEngine(tmp_path, workers)
    assert engine.processes(Map("any", max, int, heavy=heavy), parts, rows) == expected


@pytest.mark.parametrize("option", ["--runer=FlinkRunner", "--runner=NoSuchRunner", "--direct_num_workers=x"])
def test_a_wrong_beam_option_is_a_usage_error(tmp_path, option):
    with pytest.raises(UsageError):
        BeamEngine(tmp_path, options=[option])


def test_a_slow_task_holds_up_no_other(tmp_path):
    def work(rows, _):
        (tmp_path / f"begun-{rows[0]}").touch()
        while len(rows) > 1 and len(list(tmp_path.glob("begun-*"))) < 6:
            time.sleep(0.01)
        return [os.getpid()]

    engine = LocalEngine(tmp_path / "cache", workers=2)
    parts = engine.create("sizes", [[0], [1], [2, 2], [3], [4], [5]])
    workers = Counter(engine.run(Map("who", work, int, heavy=True), parts).read())
    assert sorted(workers.values()) == [1, 5]


def test_a_failure_ends_the_tasks_that_are_still_running(tmp_path):
    def work(rows, _):
        while rows == [1]:
            (tmp_path / f"worker-{os.getpid()}").touch()
            time.sleep(0.01)
        while not list(tmp_path.glob("worker-*")):
            time.sleep(0.01)
        raise DataError("No good.")

    engine = LocalEngine(tmp_path / "cache", workers=2)
    with pytest.raises(DataError):
        engine.run(Map("work", work, int, heavy=True), engine.create("two", [[1], [2]]))
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(tmp_path.glob("worker-*")).name.removeprefix("worker-")), 0)


@pytest.mark.parametrize("stage", [remainders(), halves(), twice()])
def test_a_key_whose_result_goes_missing_is_noticed(engine, monkeypatch, stage):
    source, write, calls = numbers(engine, 1000), cache.write_receipt, itertools.count()
    monkeypatch.setattr(cache, "write_receipt", lambda *given: next(calls) and write(*given))
    with pytest.raises(DnlgError, match="results are missing"):
        engine.run(stage, source)
    assert engine.run(stage, source).rows == (1000 if stage.name == "halves" else 3)


def test_a_damaged_copy_of_a_shared_folder_is_made_again(engine, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "a").write_text("words")
    engine.local, state = (
        False,
        Broadcast(lambda folder: (folder / "a").read_text(), (tmp_path / "model",), str(tmp_path)),
    )
    shared = engine.share(state)
    shared.packed.write_bytes(shared.packed.read_bytes().replace(b"words", b"wards"))
    with pytest.raises(DnlgError, match="damaged"):
        shared.get()
    assert engine.share(state).get() == "words"
