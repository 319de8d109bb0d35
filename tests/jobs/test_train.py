import random
import shutil

from dnlg.errors import DataError
from dnlg_jobs.demo import CATALOGUE


def test_the_manifest_describes_the_model(model, catalogue, result):
    trained = result(model)
    manifest = trained.manifest
    assert manifest["kind"] == "data-to-text"
    assert manifest["columns"] == {"text": "description", "id": "id", "ignore": []}
    assert manifest["counts"] == {"read": len(catalogue), "used": len(catalogue), "rejected": 0}
    assert manifest["parser"]["lang"] == "en"
    assert trained.rejected == []


def test_order_files_workers_and_bad_rows_do_not_change_the_model(
    cli, model, catalogue, save, tmp_path, result
):
    random.Random(0).shuffle(catalogue)
    blank = {**catalogue[0], "id": "blank", "description": ""}
    files = save("a.csv", catalogue[:90]), save("b.csv", [blank, *catalogue[90:]])
    cli("train", *files, "--model", tmp_path / "model", "--workers", 2, "--cache", tmp_path / "cache")
    trained = result(tmp_path / "model")
    assert trained.manifest["digest"] == result(model).manifest["digest"]
    assert [(row["id"], row["row"], row["code"]) for row in trained.rejected] == [("blank", 0, "no_text")]


def test_a_failed_training_leaves_the_earlier_model(cli, model, tmp_path, monkeypatch, result):
    def fail(*arguments):
        (arguments[-1] / "half.parquet").touch()
        raise DataError("Nothing can be learned.")

    monkeypatch.setattr("dnlg_pipelines.training.train.learn", fail)
    earlier = shutil.copytree(model, tmp_path / "model")
    cli("train", CATALOGUE, "--model", earlier, "--limit", 50, code=3)
    assert result(earlier) == result(model)
    assert list(tmp_path.iterdir()) == [earlier]
