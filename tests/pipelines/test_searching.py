"""Shapes that many parts have are searched once for all workers, and no text changes."""

import csv
import random
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dnlg
from dnlg.choices import Choices
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.engines.local_engine import LocalEngine
from dnlg_pipelines.generation import searching, writing
from dnlg_pipelines.generation.generate import generate


@pytest.fixture
def run(model, tmp_path, monkeypatch, result):
    """Generate for four parts of a few shapes. Gives the texts and the names of the stages."""
    monkeypatch.setattr(searching, "FEWEST_ROWS", 1)
    monkeypatch.setattr(searching, "FEWEST_SHAPES", 1)
    monkeypatch.setattr(searching, "_SHAPES_A_TASK", 3)
    with NEW_PRODUCTS.open(newline="", encoding="utf-8") as file:
        products = list(csv.DictReader(file))[:6]
    draw, source = random.Random(0), tmp_path / "in.parquet"

    def run(engine, names=("Oak", "Union"), **choices):
        if not source.exists():
            rows = [draw.choice(products) | {"name": f"{draw.choice(names)} {n}"} for n in range(1_000)]
            pq.write_table(pa.Table.from_pylist(rows), source)
        out = tmp_path / f"out-{draw.random()}"
        manifest = generate(engine, [str(source)], model, out, choices=Choices(**choices))
        return result(out).texts, [work["stage"] for work in manifest["work"]]

    return run


def in_turn(cache, parallel):
    engine = LocalEngine(cache, workers=1)
    engine.parallel = parallel
    return engine


@pytest.mark.parametrize("choices", [{}, {"top": 2, "vary": True}])
def test_each_shape_is_searched_once(run, model, tmp_path, monkeypatch, choices):
    searched, loaded = Counter(), dnlg.load(model)
    candidates = loaded.generator.writer.proposer.candidates

    def new_worker(_request):
        """It has searched nothing yet."""
        worker = dnlg.load(model)
        worker.generator.writer.proposer.candidates = lambda shape, request: (
            searched.update([(shape, request.most)]) or candidates(shape, request)
        )
        return worker

    monkeypatch.setattr(writing, "model_of", new_worker)
    monkeypatch.setattr(searching, "model_of", new_worker)
    alone, stages = run(in_turn(tmp_path / "one", parallel=False), **choices)
    assert "search" not in stages
    assert max(searched.values()) > 1
    searched.clear()
    assert run(in_turn(tmp_path / "two", parallel=True), **choices)[0] == alone
    assert set(searched.values()) == {1}


def test_two_workers_write_what_one_does_and_search_only_for_new_parts(run, tmp_path):
    alone, _ = run(
        LocalEngine(tmp_path / "one", workers=1), names=("Oak", "elm")
    )  # `elm` spoils some candidates
    together, stages = run(LocalEngine(tmp_path / "two", workers=2))
    assert "search" in stages
    assert together == alone
    assert "search" not in run(LocalEngine(tmp_path / "one", workers=2))[1]
