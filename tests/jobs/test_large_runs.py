"""What a run of many parts does, at a small size: cut files, several shards, and work shared by workers."""

import pickle
import random
import threading
from dataclasses import replace
from unittest.mock import Mock

import pytest

from dnlg.errors import DnlgError
from dnlg.formats.files import checksums, cutting
from dnlg.storage import Access, pinning
from dnlg_jobs.demo import CATALOGUE
from dnlg_pipelines.dataflow.engine import Backlog
from dnlg_pipelines.dataflow.stages import Map
from dnlg_pipelines.engines import beam_orders, beam_pipeline
from dnlg_pipelines.engines.beam_engine import BeamEngine
from dnlg_pipelines.generation import previous, repeats
from dnlg_pipelines.results import parts


@pytest.fixture
def rows(products):
    return [products[n % 20] | {"id": f"p{n % 1190}", "name": f"Model {n}"} for n in range(1200)]


@pytest.fixture
def pipelines(monkeypatch):
    """The first stage of each."""
    given, start = [], beam_pipeline._start
    monkeypatch.setattr(
        beam_pipeline, "_start", lambda *each: given.append(each[0].stage.name) or start(*each)
    )
    return given


@pytest.fixture
def generate(cli, model, save, tmp_path, result):
    def generate(rows, out, *flags):
        cache = "--cache", tmp_path / f"{out} cache"
        cli("generate", save("in.csv", rows), "--model", model, "--out", tmp_path / out, *cache, *flags)
        return result(tmp_path / out)

    return generate


@pytest.fixture
def large(monkeypatch):
    """Makes every stage worth sharing. Gives those that Beam's workers run."""
    for module, name, size in (
        (pinning, "_SMALLEST_BLOCK", 4_000),
        (checksums, "SECTION", 20_000),
        (cutting, "STRETCH", 20_000),
    ):
        monkeypatch.setattr(module, name, size)
    monkeypatch.setattr(repeats, "SHARD_ROWS", 500)
    monkeypatch.setattr(BeamEngine, "shares", lambda *_: True)
    stages, shares = [], beam_pipeline._shares
    monkeypatch.setattr(
        beam_pipeline, "_shares", lambda *each: stages.append(each[0].stage.name) or shares(*each)
    )
    return stages


def test_one_pipeline_checksums_cuts_reads_writes_and_copies(generate, rows, pipelines, request, tmp_path):
    whole = generate(rows, "whole")
    stages = request.getfixturevalue("large")
    for name, flags in ("shared", []), ("kept", ["--previous", tmp_path / "whole"]):
        shared = generate(rows, name, "--engine", "beam", *flags)
        assert stages == ["checksum", "count rows", "read", "generate", "write", "copy", "compare ids"]
        assert pipelines == ["checksum"] and not list(tmp_path.glob("*/*/scratch-*"))
        assert shared.texts == whole.texts
        for key in "counts", "statuses", "repeated_ids":
            assert shared.manifest[key] == whole.manifest[key]
        del stages[:], pipelines[:]


@pytest.mark.parametrize("again", [None, 3, 249, 250, 999])  # a file ends after every 250 rows
def test_ids_that_ascend_are_not_shuffled(generate, rows, monkeypatch, again):
    monkeypatch.setattr(parts, "FILE_ROWS", 250)
    rows = [row | {"id": n - (n - 1 == again)} for n, row in enumerate(rows)]
    manifest = generate(rows, "out").manifest
    assert len(manifest["checksums"]) > 4
    assert ("compare ids" in [work["stage"] for work in manifest["work"]]) == bool(again)
    assert manifest["repeated_ids"] == ({"ids": 1, "rows": 2, "examples": [str(again)]} if again else {})


def test_a_pipeline_that_tires_of_waiting_ends_and_another_goes_on(
    generate, rows, pipelines, request, monkeypatch
):
    whole = generate(rows, "whole")
    request.getfixturevalue("large")
    monkeypatch.setattr(beam_orders, "PATIENCE", 0)
    assert generate(rows, "shared", "--engine", "beam").texts == whole.texts
    assert pipelines == ["checksum", "count rows", "read", "generate", "write", "copy", "compare ids"]


def test_a_finished_stage_that_a_runner_redoes_is_passed_over(tmp_path, monkeypatch):
    calls, step = [], beam_pipeline.tasks.map_part
    monkeypatch.setattr(beam_pipeline.tasks, "map_part", lambda *each: calls.append(each) or step(*each))
    engine = BeamEngine(tmp_path)
    with engine.together({"first": 0, "second": 0}):
        engine.run(Map("first", lambda rows, _: rows, int, heavy=True), engine.create("rows", [[1]]))
        [(task, stage, attempt)] = calls
        assert beam_pipeline._step(task, 0, Backlog(stage, [], attempt, 1), engine._run._orders[:1]) == []
    assert len(calls) == 1


def test_a_job_that_is_stopped_while_it_is_submitted_is_cancelled(monkeypatch):
    submitted, job = threading.Event(), Mock(client=None)
    monkeypatch.setattr(beam_pipeline, "_start", lambda *_: submitted.wait() and job)
    run = beam_pipeline.Run(None, [], "a cluster's runner", [], 1)
    run.end(cancel=True)
    submitted.set()
    run.end(cancel=False)
    job.cancel.assert_called_once()


def test_an_order_holds_no_credentials_and_cannot_be_forged(tmp_path):
    with beam_orders.ordering(tmp_path, {"read": 0}) as (order, _):
        attempt = replace(order.desk, access=Access("/", {"s3://bucket": "s3://key:hunter2@bucket"}))
        order.give(Backlog(Map("read", len, int), [], attempt, 7))
        (file,) = order.desk.scratch.glob("order-*")
        assert b"hunter2" not in file.read_bytes()
        assert replace(order, desk=attempt).backlog.attempt == attempt
        file.write_bytes(file.read_bytes()[:32] + pickle.dumps("another's"))
        with pytest.raises(DnlgError, match="damaged"):
            order.wait()


def test_a_small_generation_shares_only_its_writing(generate, rows, pipelines, tmp_path):
    generate(rows, "first", "--engine", "beam")
    generate(rows, "second", "--engine", "beam", "--previous", tmp_path / "first")
    assert pipelines == ["generate"] * 2


def test_a_small_corpus_starts_few_pipelines_and_any_stage_can_be_shared(
    cli, pipelines, tmp_path, result, monkeypatch
):
    def train(name):
        flags = "--limit", 60, "--engine", "beam", "--cache", tmp_path / f"{name} cache"
        cli("train", CATALOGUE, "--model", tmp_path / name, *flags)
        return result(tmp_path / name).manifest["digest"]

    digest = train("few")
    assert pipelines == ["parse"]
    monkeypatch.setattr(BeamEngine, "shares", lambda *_: True)
    assert train("all") == digest and len(pipelines) > 12


@pytest.mark.parametrize("engine", ["local", "beam"])
@pytest.mark.parametrize("ids", [True, False])
def test_texts_are_kept_however_the_rows_have_moved(generate, rows, tmp_path, monkeypatch, engine, ids):
    monkeypatch.setattr(previous, "SHARD_ROWS", 500)
    monkeypatch.setattr(parts, "FILE_ROWS", 300)
    rows = [{name: cell for name, cell in row.items() if ids or name != "id"} for row in rows]
    first = generate(rows, "first", "--vary").texts
    order = random.Random(0).choices(range(len(rows)), k=1000)
    moved = [rows[at] | ({"name": "New"} if place % 97 == 0 else {}) for place, at in enumerate(order)]
    fresh = generate(moved, "fresh").texts
    kept = generate(moved, "kept", "--previous", tmp_path / "first", "--engine", engine, "--workers", 1).texts
    expected = [first[at]["text"] if place % 97 else fresh[place]["text"] for place, at in enumerate(order)]
    assert [row["text"] for row in kept] == expected != [row["text"] for row in fresh]
    assert [(row["id"], row["content_hash"]) for row in kept] == [(r["id"], r["content_hash"]) for r in fresh]
