"""Models and outputs of every released format open whole."""

import json
import shutil
from pathlib import Path

import pytest

import dnlg

FIXTURES = Path(__file__).parent / "fixtures"
RUNS = [("records", "records.jsonl", ("--top", 2, "--explain")), ("trees", "trees.conllu", ())]


@pytest.fixture(params=sorted(path.name for path in FIXTURES.glob("format-*")))
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / request.param, tmp_path / "stored"))


def without_scores(rows):
    return [{name: cell for name, cell in row.items() if name != "score"} for row in rows]


@pytest.mark.parametrize(("kind", "given", "flags"), RUNS)
def test_a_model_writes_what_it_wrote(stored, cli, result, kind, given, flags):
    cli("generate", given, "--model", f"{kind}-model", "--out", "out", *flags)
    then, now = result(Path(f"{kind}-out")), result(Path("out"))
    assert len(then.texts) > 10
    assert without_scores(now.texts) == without_scores(then.texts)
    assert [row["code"] for row in now.rejected] == [row["code"] for row in then.rejected]


def test_the_model_of_the_papers_method_writes(stored):
    written = dnlg.load("paper-model").generate({"name": "Wren", "category": "tent", "price": "$90"})
    assert written.status == "learned"
    assert all(value in written.text for value in ("Wren", "tent", "$90"))


@pytest.mark.parametrize(("kind", "given", "flags"), RUNS)
def test_an_output_is_exported_reported_carried_over_and_compared(stored, cli, result, kind, given, flags):
    out, model = f"{kind}-out", f"{kind}-model"
    texts = result(Path(out)).texts
    cli("export", out, "texts.jsonl")
    assert [json.loads(line) for line in Path("texts.jsonl").read_text("utf-8").splitlines()] == texts
    cli("report", out, "--model", model)
    assert texts[-1]["id"] in Path(out, "report.html").read_text("utf-8")
    # A narrow beam would change some scores, so these rows can only have been carried over.
    cli("generate", given, "--model", model, "--out", "out", "--previous", out, "--beam", 1, *flags)
    assert result(Path("out")).texts == texts
    assert json.loads(cli("diff", out, "out", "--json").out)["counts"]["unchanged"] == len(texts)


@pytest.mark.parametrize(
    "command",
    [
        ("export", "records-out", "texts.csv"),
        ("report", "records-out"),
        ("diff", "records-out", "records-out"),
        ("evaluate", "records-out", "--references", "references.jsonl"),
        ("generate", "records.jsonl", "--model", "records-model", "--out", "o", "--previous", "records-out"),
    ],
    ids=lambda command: command[0],
)
def test_an_output_of_a_newer_format_is_refused(stored, cli, command):
    manifest = Path("records-out/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    Path("references.jsonl").write_text('{"name": "Wren", "text": "Wren."}\n')
    assert "records-out has output format 99" in cli(*command, code=2).err
