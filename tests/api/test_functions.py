"""`dnlg.train`, `check`, `evaluate` and `report` give what the commands give."""

import gc
import inspect
import json
import logging
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
import typer

import dnlg
from dnlg_jobs.cli import app
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS
from dnlg_pipelines.auditing import checking

ROOT = Path(__file__).parents[2]


@pytest.fixture
def running(tmp_path):
    return {"cache": tmp_path / "cache", "workers": 1}


@pytest.fixture
def corpus():
    return pd.read_csv(CATALOGUE)


def test_the_page_runs_as_a_plain_script(tmp_path, own_home):
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs" / "python.md").read_text("utf-8"))
    assert len([line for line in blocks[0].splitlines() if line]) == 5
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "script.py").write_text("".join(blocks))
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"iQuest.*\$77\.", done.stdout.splitlines()[0])
    assert re.search("N002 +bad_value", done.stdout)
    assert "iQuest" in (tmp_path / "report.html").read_text()
    games = ROOT / "examples" / "boardgames"
    from_frame, from_file = dnlg.load(tmp_path / "runs" / "model"), dnlg.train(games / "train.csv")
    expected = from_file.generate_table(pd.read_csv(games / "new.csv", dtype=str))["text"].to_pylist()
    assert from_frame.generate_table(pd.read_csv(games / "new.csv"))["text"].to_pylist() == expected


@pytest.mark.parametrize("name", ["train", "check", "evaluate"])
def test_a_function_takes_its_command_s_flags(name):
    flags = {each.name for each in typer.main.get_command(app).commands[name].params}
    assert flags - {"dry_run", "json", "out"} <= set(inspect.signature(getattr(dnlg, name)).parameters)


def test_importing_dnlg_imports_no_job():
    code = "import dnlg, sys; print({'dnlg_jobs', 'pyarrow', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_training_on_a_frame_off_the_main_thread(corpus, frame, running, tmp_path, capsys, caplog):
    corpus = corpus[:40].assign(cost="s3cr3t").set_axis(pd.Index(range(40), name="shelf"))
    corpus.loc[3, "colour"] = "#REF!"
    before = logging.root.handlers[:], signal.getsignal(signal.SIGTERM), gc.get_threshold()
    with ThreadPoolExecutor(1) as pool:
        model = pool.submit(dnlg.train, corpus, ignore={"cost"}, parser="spacy", **running).result()
    assert before == (logging.root.handlers, signal.getsignal(signal.SIGTERM), gc.get_threshold())
    assert capsys.readouterr().out == ""
    assert "Rejected 1 of the rows of table:" in caplog.text
    assert "snapshots" not in caplog.text
    assert isinstance(model, dnlg.Model)
    assert "learned from 39 of 40 rows" in model.summary == repr(model)
    assert "The data explains" in model._repr_html_()
    assert model.unseen(["shelf"]) == ["shelf"]
    assert "cost" not in model.generate({"name": "Wren", "category": "tent", "cost": "1"}).omitted
    stored = [pq.read_table(path).to_pylist() for path in running["cache"].rglob("*.parquet")]
    assert "Alder Ridge" in str(stored)
    assert "s3cr3t" not in str(stored)
    assert model.manifest["inputs"][0]["source"] == "table"
    assert dnlg.check(frame, model).rows == len(frame)

    model.save(tmp_path / "saved")
    folder, texts = model.folder, model.generate_table(frame)
    del model
    gc.collect()
    assert not folder.parent.exists()
    assert dnlg.load(tmp_path / "saved").generate_table(frame) == texts


def test_saving_replaces_only_a_model(opened, model, tree_model, tmp_path):
    opened.save(tmp_path / "a")
    opened.save(tmp_path / "a")
    assert (tmp_path / "a" / "manifest.json").read_bytes() == (model / "manifest.json").read_bytes()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("mine")
    with pytest.raises(dnlg.UsageError, match="did not write"):
        opened.save(tmp_path / "mine")
    earlier = dnlg.load(tmp_path / "a")
    shutil.rmtree(tmp_path / "a")
    dnlg.load(tree_model).save(tmp_path / "a")
    with pytest.raises(dnlg.UsageError, match="replaced since"):
        earlier.save(tmp_path / "b")
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text_column": "blurb"}, r"^`text_column` 'blurb' is not a column of the table\."),
        ({"limit": 0}, "^`limit` is 0"),
        ({"table": "products"}, "are for a database"),
        ({"dev": []}, "^The table `dev` has no rows"),
    ],
)
def test_messages_name_the_table_and_the_argument(corpus, running, options, message):
    with pytest.raises(dnlg.DnlgError, match=message):
        dnlg.train(corpus, **options, **running)


def test_check_is_the_command_s(cli, model, opened, frame, tmp_path):
    frame.loc[2, "colour"], frame["<b>"] = "#REF!", "x"
    frame.to_csv(tmp_path / "in.csv", index=False)
    printed = cli("check", tmp_path / "in.csv", "--model", model, "--json").out
    assert json.dumps(asdict(dnlg.check([tmp_path / "in.csv"], model))) == printed.strip()
    found = dnlg.check(frame, opened)
    assert json.dumps(asdict(found)) == printed.strip().replace(str(tmp_path / "in.csv"), "table")
    assert "as at table row 2" in str(found)
    assert "&lt;b&gt;" in found._repr_html_()


def test_a_large_corpus_is_searched_whole_only_beside_texts(opened, corpus, frame, monkeypatch):
    monkeypatch.setattr(checking, "FEW_PAIRS", 20)
    found = dnlg.check(frame, opened)
    assert (found.pairs, found.unsearched) == (20, len(corpus) - 20)
    assert "check the training data itself" in str(found)
    found = dnlg.check(CATALOGUE, opened, limit=1)
    assert (found.pairs, found.unsearched) == (len(corpus), 0)


def test_evaluate_is_the_command_s(cli, model, opened, corpus, running, tmp_path):
    corpus = corpus[:12].assign(id=range(12))
    corpus.to_csv(tmp_path / "in.csv", index=False)
    cli("generate", tmp_path / "in.csv", "--model", model, "--out", tmp_path / "out")
    printed = cli("evaluate", tmp_path / "out", "--references", tmp_path / "in.csv", "--json").out
    assert json.dumps(dnlg.evaluate(tmp_path / "out", tmp_path / "in.csv", **running)) == printed.strip()
    texts, bleu = opened.generate_table(corpus), json.loads(printed)["bleu"]
    for output in (
        tmp_path / "out",
        texts,
        texts[::-1],
        opened.generate_table(corpus.drop(columns="id")),
        texts["text"],
        texts.to_pandas()["text"],
        pl.from_arrow(texts),
        pl.from_arrow(texts)["text"],
        corpus.assign(text=texts["text"]),
        [opened.generate(row) for row in corpus.to_dict("records")],
    ):
        assert dnlg.evaluate(output, corpus, **running)["bleu"] == bleu
    assert dnlg.evaluate([None, *texts["text"].to_pylist()[1:]], corpus, **running)["rows_without_text"] == 1
    with pytest.raises(dnlg.DataError, match=r"The table `output` has 2 .* the table `references` has 12"):
        dnlg.evaluate(["One.", "Two."], corpus, **running)
    with pytest.raises(dnlg.DataError, match="under its floor"):
        dnlg.evaluate(texts, corpus, min_score={"bleu": 101}, **running)


def test_trees_are_checked_and_scored_from_a_table(demo, tree_model, running):
    deep, model = demo[0] / "trees" / "deep", dnlg.load(tree_model)
    trees = [{"conll": tree} for tree in (deep / "deep.conllu").read_text().strip().split("\n\n")]
    assert dnlg.check(trees, model).counts["learned"] == len(trees)
    expected = dnlg.evaluate(demo[0] / "trees" / "out", deep / "surface.conllu", **running)
    assert dnlg.evaluate(model.generate_table(trees), deep / "surface.conllu", **running) == expected


def test_a_report_on_an_output_and_on_rows(cli, model, opened, corpus, running, tmp_path):
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / "out")
    page = dnlg.report(tmp_path / "out")
    assert page.html == page.path.read_text() == (tmp_path / "out" / "report.html").read_text()
    with pytest.raises(dnlg.UsageError, match="`ban` is for writing texts"):
        dnlg.report(tmp_path / "out", ban="red")
    with pytest.raises(dnlg.UsageError, match="Give `model` too"):
        dnlg.report(corpus)
    page = dnlg.report(corpus[:9], opened, references=corpus[:9], ignore="colour", **running)
    assert (page.path, page.scores["rows"]) == (None, 9)
    assert "Alder Ridge" in page.html
    assert page.scores["bleu"] > 0


def test_a_database_is_an_input_too(opened, frame, running, tmp_path, own_home):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        frame[:5].to_sql("products", database, index=False)
    assert dnlg.check(tmp_path / "shop.db", opened, table="products").rows == 5
    assert "Silver Birch" in dnlg.report(tmp_path / "shop.db", opened, table="products", **running).html
