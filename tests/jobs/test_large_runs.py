"""What a run of many parts does, at a small size: cut files, several shards, and work shared by workers."""

import random

import pytest

from dnlg.formats.files import checksums, cutting
from dnlg.storage import pinning
from dnlg_jobs.demo import CATALOGUE
from dnlg_pipelines.engines import beam_pipeline
from dnlg_pipelines.engines.beam_engine import BeamEngine
from dnlg_pipelines.generation import previous, repeats
from dnlg_pipelines.results import parts


@pytest.fixture
def rows(products):
    return [products[n % 20] | {"id": f"p{n % 1190}", "name": f"Model {n}"} for n in range(1200)]


@pytest.fixture
def pipelines(monkeypatch):
    """The stages that Beam is given."""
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


def test_workers_checksum_cut_read_and_copy(generate, rows, pipelines, monkeypatch):
    whole = generate(rows, "whole")
    for module, name, size in (
        (pinning, "_SMALLEST_BLOCK", 4_000),
        (checksums, "SECTION", 20_000),
        (cutting, "STRETCH", 20_000),
    ):
        monkeypatch.setattr(module, name, size)
    monkeypatch.setattr(repeats, "SHARD_ROWS", 500)
    monkeypatch.setattr(BeamEngine, "shares", lambda *_: True)
    shared = generate(rows, "shared", "--engine", "beam")
    assert {"checksum", "count rows", "read", "generate", "copy", "compare ids"} <= set(pipelines)
    assert shared.texts == whole.texts
    for key in "counts", "statuses", "repeated_ids":
        assert shared.manifest[key] == whole.manifest[key]


def test_generation_is_one_pipeline(generate, rows, pipelines, tmp_path):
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
