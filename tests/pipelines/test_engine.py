"""The three kinds of stage on the real runner. Workers cannot import this module, so stages use closures."""

import logging
import math
import operator
import os
import pickle
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from dnlg.errors import DataError, UsageError
from dnlg.records import Fact, Record, Rejected, Row
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Combine, Map
from dnlg_pipelines.engines.beam_engine import BeamEngine


@pytest.fixture
def engine(tmp_path):
    return BeamEngine(tmp_path / "a cache", workers=1)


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
    beam = BeamEngine(tmp_path / "beam", workers=1, options=["--runner=DirectRunner"])
    for stage in remainders(), halves():
        alone, other = (each.run(stage, numbers(each, 2000)) for each in (engine, beam))
        assert alone.fingerprint == other.fingerprint
    script = "import sys, dnlg_pipelines.engines.beam_engine; sys.exit('apache_beam' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_two_workers_give_the_same_parts_and_load_state_once_each(engine, tmp_path, capfd, caplog):
    loads = tmp_path / "loads"

    def load():
        with loads.open("a") as file:
            print(os.getpid(), file=file)

    def describe(rows, _):
        yield os.getpid(), os.environ["OPENBLAS_NUM_THREADS"]

    two = BeamEngine(tmp_path / "two workers", workers=2, options=["--runner=DirectRunner"])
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
def test_the_drivers_servers_listen_on_loopback_only(tmp_path):
    driver = os.getpid()

    def listening(rows, _):
        own = {os.path.realpath(link).rpartition("/")[2] for link in Path(f"/proc/{driver}/fd").iterdir()}
        for table in Path("/proc/net").glob("tcp*"):
            for columns in map(str.split, table.read_text().splitlines()[1:]):
                if columns[3] == "0A" and f"socket:[{columns[9]}]" in own:
                    yield columns[1].partition(":")[0]

    two = BeamEngine(tmp_path, workers=2)
    addresses = set(two.run(Map("listen", listening, str, heavy=True), two.create("two", [[1], [2]])).read())
    assert addresses
    assert all(address.endswith(("0100007F", "0" * 24 + "01000000")) for address in addresses)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_in_a_worker_arrives_as_itself(tmp_path, workers, capfd):
    def refuse(rows, _):
        if rows == [2]:
            raise DataError("a.csv is not a table.")
        return rows

    engine = BeamEngine(tmp_path, workers)
    with pytest.raises(DataError) as caught:
        engine.run(Map("refuse", refuse, int, heavy=True), engine.create("three", [[1], [2], [3]]))
    assert str(caught.value) == "a.csv is not a table."
    assert capfd.readouterr().err == ""


def test_a_killed_worker_ends_the_run(tmp_path):
    script = f"""
import os, pathlib
from dnlg.errors import DnlgError
from dnlg_pipelines.engines.beam_engine import BeamEngine
from dnlg_pipelines.dataflow.stages import Map
engine = BeamEngine(pathlib.Path({str(tmp_path)!r}), workers=2)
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
    monkeypatch.setattr("dnlg_pipelines.engines.beam_engine.cores", lambda: 4)
    engine = BeamEngine(tmp_path, workers)
    assert engine.processes(Map("any", max, int, heavy=heavy), parts, rows) == expected


@pytest.mark.parametrize("option", ["--runer=FlinkRunner", "--runner=NoSuchRunner", "--direct_num_workers=x"])
def test_a_wrong_beam_option_is_a_usage_error(tmp_path, option):
    with pytest.raises(UsageError):
        BeamEngine(tmp_path, options=[option])


def test_two_local_workers_get_equal_shares_of_unequal_parts(tmp_path):
    engine = BeamEngine(tmp_path, workers=2)
    parts = [[number] * size for number, size in enumerate([1, 8, 1, 2, 1, 1, 1, 1])]
    stage = Map("who", lambda rows, _: [os.getpid()] * len(rows), int, heavy=True)
    assert list(Counter(engine.run(stage, engine.create("sizes", parts)).read()).values()) == [8, 8]
