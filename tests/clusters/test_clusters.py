import csv
import ipaddress
import shutil
import signal
import site
import sys
import venv
from contextlib import suppress
from pathlib import Path

import pytest

from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS, TREEBANK
from dnlg_pipelines.dataflow.stages import ByKey, Map
from dnlg_pipelines.engines import beam_pipeline
from dnlg_pipelines.engines.beam_engine import BeamEngine

ROWS = 600  # three tasks
SUMMARY = ("Model ", "The data explains ", "Taken to be ", "The texts often ", "Texts for ", "The report is ")


@pytest.fixture
def generating(model, tmp_path):
    """The keys of a job that only generates."""
    with NEW_PRODUCTS.open(newline="", encoding="utf-8") as file:
        products = list(csv.DictReader(file))
    with (tmp_path / "many.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({"id": ""} | products[0]))
        writer.writeheader()
        writer.writerows(products[row % len(products)] | {"id": f"p{row}"} for row in range(ROWS))
    return {"input": "many.csv", "model": model, "beam": 1}


def listening(processes):
    import psutil

    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for each in process.net_connections():
                if each.status == psutil.CONN_LISTEN:
                    yield ipaddress.ip_address(each.laddr.ip.removeprefix("::ffff:"))


def programs_of(processes):
    import psutil

    for process in processes:
        with suppress(psutil.NoSuchProcess):  # an earlier job's executor may just have ended
            yield from process.cmdline()[:1]


@pytest.mark.parametrize("kind", ["records", "trees"])
def test_the_model_and_the_texts_are_those_of_a_local_run(cluster, kind, demo, result, tmp_path):
    local = demo[0] / "trees" if kind == "trees" else demo[0]
    data, given = (TREEBANK, local / "deep" / "deep.conllu") if kind == "trees" else (CATALOGUE, NEW_PRODUCTS)
    out, err = cluster.submit(tmp_path, {"data": data, "input": given})
    assert result(tmp_path / "model").manifest["digest"] == result(local / "model").manifest["digest"]
    assert result(tmp_path / "out").texts == result(local / "out").texts
    assert [line for line in out.splitlines() if not line.startswith(SUMMARY)] == []
    assert out.splitlines()[-1].endswith("report.html")
    assert "generate" in err
    assert " INFO " not in err


def test_a_model_loads_once_a_worker_and_errors_arrive_as_themselves(cluster, tmp_path):
    found = cluster.probe(tmp_path)
    assert found["totals"] == [[[str(key), sum(range(key, 12, 5))] for key in range(5)]] * 2
    assert found["rows"] == list(range(0, 2000, 2))
    assert len(found["loads"]) == len(set(found["loads"])) == 2
    assert found["errors"] == [["DataError", "Row 7 is no good."]] * 2


def test_sigterm_stops_a_job_in_a_packed_environment(spark_cluster, generating, tmp_path):
    cluster, packed = spark_cluster.whole(), tmp_path / "packed"
    venv.create(packed)
    libraries = Path(site.getsitepackages([str(packed)])[0])
    # It borrows this environment's packages, which would take minutes to pack.
    (libraries / "borrowed.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    archive = shutil.make_archive(str(packed), "gztar", packed)
    shutil.rmtree(packed)
    with cluster.catching(tmp_path, generating, "--environment", archive) as (job, worker):
        programs = set(programs_of(cluster.members(worker)))
        assert "./environment/bin/python" in programs
        assert sys.executable not in programs
        started = cluster.members(job)
        assert "java" in {Path(program).name for program in programs_of(started)}
        job.terminate()
        _, err = cluster.finish(job, 128 + signal.SIGTERM)
    # Not `is_running`, which counts the dead shell that Spark's launcher may leave for init to collect.
    assert not list(programs_of(started))
    assert "Traceback" not in err
    assert not list(tmp_path.glob("*out*"))


def test_a_killed_worker_loses_and_repeats_nothing(cluster, generating, result, tmp_path):
    with cluster.catching(tmp_path, generating) as (job, worker):
        addresses = list(listening(cluster.members()))
        assert addresses
        assert all(address.is_loopback for address in addresses)
        assert not (tmp_path / "out").exists()
        cluster.kill(worker)
    cluster.finish(job)
    written = result(tmp_path / "out")
    assert [row["id"] for row in written.texts] == [f"p{row}" for row in range(ROWS)]
    assert all(row["text"] for row in written.texts)
    assert written.manifest["counts"] == {"read": ROWS, "written": ROWS, "rejected": 0}


def test_a_portable_runner_takes_a_job(job_service, demo, model, result, tmp_path):
    _, err = job_service.submit(tmp_path, {"input": NEW_PRODUCTS, "model": model})
    assert result(tmp_path / "out").texts == result(demo[0] / "out").texts
    assert "Traceback" not in err


def test_one_job_of_a_portable_runner_takes_several_stages(job_service, tmp_path, monkeypatch):
    monkeypatch.setattr(BeamEngine, "shares", lambda *_: True)
    engine = BeamEngine(tmp_path, options=job_service.options)
    started, start = [], beam_pipeline._start
    monkeypatch.setattr(beam_pipeline, "_start", lambda *each: started.append(each) or start(*each))
    double = Map("double", lambda numbers, _: [2 * n for n in numbers], int)
    add = ByKey(
        "add",
        lambda numbers, _: [(str(n % 3), n) for n in numbers],
        lambda _, ns, __: [sum(ns)],
        int,
        item=int,
    )
    with engine.together({"double": 0, "unused": 0, "add": 1}):
        sums = engine.run(add, engine.run(double, engine.create("numbers", [[1, 2], [3, 4]])))
    assert (list(sums.read()), len(started)) == ([6, 4, 10], 1)


def test_all_stages_on_flink_share_one_job_server(flink, generating, result, tmp_path):
    import psutil

    _, err = flink.submit(
        tmp_path, generating | {"data": CATALOGUE, "limit": 300, "model": "model"}, "--runner", "flink"
    )
    assert result(tmp_path / "out").manifest["counts"]["written"] == 300  # parsing and generating were shared
    assert "Traceback" not in err
    (server,) = flink.starts.read_text().split()
    with suppress(psutil.NoSuchProcess):  # Beam does not wait for a server that it has had to kill
        psutil.Process(int(server)).wait(timeout=10)
