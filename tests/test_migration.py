"""How a format-1 model is learned again. What it then writes is in test_stored_formats.py."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dnlg
from dnlg.formats import parse_record
from dnlg.migration import copies
from dnlg.migration.former_ids import former_ids
from dnlg.migration.training_rows import training_rows
from dnlg.models import integrity
from dnlg.models.loading import current_folder
from dnlg_jobs.demo import CATALOGUE

OLD = Path(__file__).parent / "fixtures" / "format-1"
RECORDS, PAPER = OLD / "records-model", OLD / "paper-model"
MR = "name[Wren], category[tent], price[$90]"


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def changed(model, folder, **keys):
    shutil.copytree(model, folder)
    (folder / "manifest.json").write_text(json.dumps(manifest_of(model) | keys))
    return folder


@pytest.fixture
def learned(own_home, monkeypatch):
    """Count the times that a model is learned again, and stand in for the slow part."""
    copy, times = current_folder(RECORDS), []
    monkeypatch.setattr(copies, "_relearn", lambda _, to, *rest: times.append(shutil.copytree(copy, to)))
    return times


def test_several_processes_learn_it_once_import_no_parser_and_leave_it_alone(new_home, tmp_path):
    old, home = shutil.copytree(PAPER, tmp_path / "model"), new_home()
    program = (
        "import sys, dnlg; print(dnlg.load(sys.argv[1]).digest); "
        "assert not {'spacy', 'dnlg.parsers', 'dnlg_pipelines'} & sys.modules.keys()"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {"DNLG_HOME": str(home)}
    runs = [subprocess.Popen([sys.executable, "-c", program, old], env=environment, **pipes) for _ in "abc"]
    outs, errs = zip(*(run.communicate() for run in runs), strict=True)
    assert [run.returncode for run in runs] == [0, 0, 0], errs
    (copy,) = home.glob("stages/*/model")
    assert set(outs) == {manifest_of(copy)["digest"] + "\n"}
    (line,) = "".join(errs).splitlines()
    assert f"{old} has model format 1" in line
    assert str(copy) in line
    assert integrity.checksums(old) == integrity.checksums(PAPER)
    assert list(tmp_path.iterdir()) == [old]


def test_the_copy_keeps_the_settings_columns_spellings_and_rows(own_home, tmp_path, caplog):
    was = manifest_of(PAPER)
    keys = {
        "settings": was["settings"] | {"require": ["warehouse"]},
        "columns": {"text": "blurb", "id": "sku", "ignore": ["cost"]},
        "inputs": [was["inputs"][0] | {"dates": "as-written"}],
        "parser": {"name": "stanza", "lang": "en", "model": "stanza 1.0, own, content 0"},
        "dev": {"counts": {}},
    }
    old = changed(PAPER, tmp_path / "model", **keys)
    copy = current_folder(old)
    now = manifest_of(copy)
    assert (now["format_version"], now["migrated_from"]) == (
        2,
        {"format_version": 1, "digest": was["digest"]},
    )
    assert now["settings"].items() >= (keys["settings"] | {"support": "strict"}).items()
    assert dnlg.load(old).parse({"sku": 1, "blurb": "b", "cost": 2, "on": "5/3/2024"}).facts == (
        dnlg.Fact("on", "5/3/2024"),
    )
    columns = ["id", "source", "row", "text"]
    assert pq.read_table(copy / "training_rows.parquet", columns=columns).equals(
        pq.read_table(old / "training_rows.parquet", columns=columns)
    )
    assert "--dev" in caplog.text
    assert "trained with stanza 1.0, own" in caplog.text


def test_say_check_and_run_open_it(own_home, cli, result, tmp_path):
    assert "Wren" in cli("say", MR, "--model", RECORDS).out
    assert "Forecast" in cli("check", OLD / "records.jsonl", "--model", RECORDS).out
    keys = {"input": str(OLD / "records.jsonl"), "model": str(RECORDS), "out": str(tmp_path / "out")}
    (tmp_path / "job.yaml").write_text(json.dumps(keys))
    cli("run", tmp_path / "job.yaml", "--workers", 2)
    named = result(tmp_path / "out").manifest["model"]
    assert (named["path"], named["digest"]) == (str(RECORDS), dnlg.load(RECORDS).digest)
    assert named["support"] == "strict"
    assert "is not the one" not in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_damaged_or_pruned_copy_is_made_again(learned, new_home, monkeypatch, cli):
    monkeypatch.setenv("DNLG_HOME", str(home := new_home()))
    copy = current_folder(RECORDS)
    for path in home.glob("stages/**/*"):
        os.utime(path, (0, 0))
    assert current_folder(RECORDS) == copy
    cli("prune", "--cache", home / "stages")
    assert copy.exists()
    assert len(learned) == 1
    (copy / "former_ids.json").write_text("{}")
    assert "Wren" in dnlg.load(RECORDS).generate(MR).text
    assert len(learned) == 2
    cli("prune", "--cache", home / "stages", "--older-than", 0)
    assert not copy.exists()


def test_it_opens_where_the_cache_cannot_be_written(learned, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DNLG_HOME", str(tmp_path / "file"))
    assert dnlg.load(RECORDS).digest == dnlg.load(RECORDS).digest
    assert len(learned) == 1


def test_a_damaged_original_is_refused_by_name(own_home, tmp_path):
    old = shutil.copytree(RECORDS, tmp_path / "model")
    (old / "training_rows.parquet").write_bytes(b"PAR1")
    with pytest.raises(dnlg.DataError, match=r"model is damaged \(training_rows"):
        dnlg.load(old)


def test_a_parser_that_cannot_be_had_is_named(own_home, tmp_path):
    old = changed(PAPER, tmp_path / "model", parser={"name": "spacy", "lang": "zxx", "model": "own"})
    with pytest.raises(dnlg.UsageError, match=r"(?s)could not be learned again.*zxx.*DNLG_PARSER_MODEL"):
        dnlg.load(old)


def test_every_id_that_an_output_shows_has_its_wording(result):
    found = former_ids(RECORDS)
    shown = {
        span["fragment"]
        for row in result(OLD / "records-out").texts
        for span in row["spans"]
        if span["origin"] == "learned" and any(map(str.isalpha, row["text"][span["start"] : span["end"]]))
    }
    assert len(shown) > 10
    assert shown <= found.keys()
    assert found["f-011dae61b0"] == [["made", "from", "⟦material⟧"]]
    assert found["f-b8cbbd8bd4"] == [["⟦⟧", "was", "designed", "by", "⟦designer⟧"]]
    assert found["f-6e3fdacba6"] == [["on", "the"], ["shelf"]]
    assert not any(runs in ([], [["⟦colour⟧"]]) for runs in found.values())


def test_training_in_its_place_hands_the_ids_down(cli, tmp_path):
    model = shutil.copytree(RECORDS, tmp_path / "model")
    for limit in (10, 11):
        cli("train", CATALOGUE, "--model", model, "--limit", limit)
        assert json.loads((model / "former_ids.json").read_text("utf-8")) == former_ids(RECORDS)
    (model / "former_ids.json").write_text("[")
    cli("train", CATALOGUE, "--model", model, "--limit", 10)
    assert not (model / "former_ids.json").exists()


@pytest.mark.parametrize(
    ("act", "slots", "mr"),
    [
        ("a", [("x", "1 ) @ b ( y = ?"), ("z", "it's"), ("cost", "?")], "a(x=1) @ b(y;z=it's)"),
        ("a", [("x", "?"), ("y", "1; w=2")], "a(x;y='1; w=2')"),
        ("a", [("none", "none")], "a()"),
        ("a", [("x", "tea (hot) @ home")], "a(x='tea (hot) @ home')"),
    ],
)
def test_acts_that_format_1_misread_are_read_again(tmp_path, act, slots, mr):
    record = json.dumps([[[*slot, 0, "", ""] for slot in slots], act, False])
    row = {"id": "1", "source": "a.csv", "row": 0, "record": record, "text": "Text."}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "training_rows.parquet")
    assert [row.record for row in training_rows(tmp_path, ["cost"])] == [parse_record(mr)]
