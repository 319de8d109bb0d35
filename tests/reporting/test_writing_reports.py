"""The report as a file of its output: when it is written, kept and removed."""

import json
import shutil
from collections import Counter

import pytest

from dnlg.errors import DnlgError
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS
from dnlg_jobs.reporting import publish, scanning
from dnlg_jobs.reporting.coverage import Field, coverage
from dnlg_pipelines.results import publishing


def _page(out):
    return (out / "report.html").read_text(encoding="utf-8")


@pytest.fixture
def conf(model, tmp_path):
    (tmp_path / "scored.csv").write_bytes(b"".join(CATALOGUE.read_bytes().splitlines(keepends=True)[:4]))
    keys = {"model": model, "references": tmp_path / "scored.csv", "out": tmp_path / "out"}
    (tmp_path / "job.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    return tmp_path / "job.yaml"


def test_a_run_reports_its_scores_until_the_texts_change(cli, conf, model, tmp_path, caplog):
    out = tmp_path / "out"
    cli("run", conf, "--dry-run")
    assert not out.exists()
    bleu = f"<dd>{json.loads(cli('run', conf, '--json').out)['bleu']:.2f}"
    assert bleu in _page(out)

    written = (out / "report.html").stat().st_ino
    assert str(out / "report.html") in cli("run", conf).out
    assert "up to date" in caplog.text and (out / "report.html").stat().st_ino == written

    assert cli("report", out).out == f"{out / 'report.html'}\n"
    assert bleu in _page(out)
    (out / "report.html").unlink()
    cli("run", conf, "--dry-run")
    assert not (out / "report.html").exists()
    cli("report", out, "--references", tmp_path / "scored.csv", "--cache", tmp_path / "cache")
    old = _page(out)
    assert bleu in old

    cli("generate", NEW_PRODUCTS, "--model", model, "--out", out, "--limit", 2)
    assert not (out / "report.html").exists()
    (out / "report.html").write_text(old, encoding="utf-8")  # as copying one folder over another leaves it
    cli("report", out)
    assert "BLEU" not in _page(out)
    assert not list(tmp_path.rglob(".*"))


def test_a_run_outlives_its_report(cli, conf, result, tmp_path, monkeypatch, caplog):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(publish, "render", full)
    assert json.loads(cli("run", conf, "--json").out)["rows"] == 3
    assert "report was not written" in caplog.text and "No space" in caplog.text
    assert len(result(tmp_path / "out").texts) == 3
    cli("report", tmp_path / "out", code=1)


def test_a_users_own_page_is_not_replaced(cli, generated, model):
    out = generated([{}])
    (out / "report.html").write_text("<p>Mine</p>")
    assert "not written by dnlg" in cli("report", out, code=2).err
    assert "report.html" in cli("generate", NEW_PRODUCTS, "--model", model, "--out", out, code=2).err
    assert _page(out) == "<p>Mine</p>"


def test_a_page_about_a_replaced_output_is_not_added(generated):
    earlier = publishing.read_manifest(generated([{}]))
    out = generated([{}, {}])
    with pytest.raises(DnlgError, match="was replaced"):
        publishing.add_report(out, earlier, b"")
    assert not (out / "report.html").exists()


def test_samples_are_traced_with_the_settings_of_their_output(cli, generated, tmp_path, monkeypatch):
    flags = "--vary", "--top", 2, "--ignore", "colour", "--require", "warehouse", "--ban", "costs"
    out = generated([{"id": ""}] * 4 + [{"added": "03/04/2024"}] * 4, *flags)
    monkeypatch.chdir(out)
    cli("report", out)
    assert (_page(out).count("<figure>"), "as it was stored" in _page(out)) == (8, False)


def test_an_output_with_no_texts(cli, generated):
    out = generated([{"name": "x" * 50_000}], "--max-rejected", 1)
    cli("report", out)
    assert "There are no texts" in _page(out) and "too_long" in _page(out)


def test_what_is_no_whole_output_is_refused(cli, demo, model, tmp_path):
    for given in model, NEW_PRODUCTS, tmp_path / "absent":
        assert f"{given} is not an output folder" in cli("report", given, code=2).err
    out = shutil.copytree(demo[0] / "out", tmp_path / "out")
    assert "--references" in cli("report", out, "--meteor", code=2).err
    (out / "_SUCCESS").unlink()
    assert "not whole" in cli("report", out, code=3).err


def test_said_is_estimated_past_the_surveyed_rows(cli, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "SURVEYED", 5)
    out = shutil.copytree(demo[0] / "out", tmp_path / "out")
    cli("report", out)
    assert "≈ 20" in _page(out) and "estimated from 5 rows" in _page(out)
    assert coverage(Counter(size=5), 5, Counter(size=1), 1_000).fields == [Field("size", 999, 1)]
