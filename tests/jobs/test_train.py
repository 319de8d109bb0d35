import random
import shutil
from itertools import product

from dnlg.errors import DataError
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS


def test_the_manifest_describes_the_model(model, catalogue, result):
    trained = result(model)
    manifest = trained.manifest
    assert manifest["kind"] == "data-to-text"
    assert manifest["columns"].pop("types")["waterproof"] == {"kind": "answer"}
    assert manifest["columns"] == {"text": "description", "id": "id", "ignore": []}
    assert manifest["counts"] == {"read": len(catalogue), "used": len(catalogue), "rejected": 0}
    assert manifest["settings"]["support"] == "strict"
    assert manifest["parser"]["lang"] == "en"
    assert trained.rejected == []


def test_order_files_workers_and_bad_rows_do_not_change_the_model(
    cli, model, catalogue, save, tmp_path, result
):
    random.Random(0).shuffle(catalogue)
    blank = {**catalogue[0], "id": "blank", "description": ""}
    long = {**catalogue[0], "id": "long", "name": "x" * 2001}
    files = save("a.csv", catalogue[:90]), save("b.csv", [blank, long, *catalogue[90:]])
    cli("train", *files, "--model", tmp_path / "model", "--workers", 2, "--cache", tmp_path / "cache")
    trained = result(tmp_path / "model")
    assert trained.manifest["digest"] == result(model).manifest["digest"]
    assert [(row["id"], row["row"], row["code"]) for row in trained.rejected] == [("long", 1, "too_long")]


def test_a_failed_training_leaves_the_earlier_model(cli, model, tmp_path, monkeypatch, result):
    def fail(*arguments):
        (arguments[-1] / "half.parquet").touch()
        raise DataError("Nothing can be learned.")

    monkeypatch.setattr("dnlg_pipelines.training.train.learn", fail)
    earlier = shutil.copytree(model, tmp_path / "model")
    cli("train", CATALOGUE, "--model", earlier, "--limit", 50, code=3)
    assert result(earlier) == result(model)
    assert list(tmp_path.iterdir()) == [earlier]


def test_both_manifests_say_what_support_was_asked(cli, tmp_path, result):
    cli("train", CATALOGUE, "--model", tmp_path / "model", "--limit", 20, "--support", "common")
    cli("generate", NEW_PRODUCTS, "--model", tmp_path / "model", "--out", tmp_path / "out", "--limit", 1)
    assert result(tmp_path / "model").manifest["settings"]["support"] == "common"
    assert result(tmp_path / "out").manifest["model"]["support"] == "common"
    assert (
        "'strict' or 'common'"
        in cli("train", CATALOGUE, "--model", tmp_path / "m", "--support", "x", code=2).err
    )


def test_rows_with_no_text_are_passed_over_however_many_and_whatever_else_they_lack(
    cli, catalogue, save, tmp_path, result
):
    unwritten = [row | {"description": " "} for row in catalogue[20:]]
    bare = dict.fromkeys(catalogue[0], "") | {"id": "image-2"}
    data = save("shop.csv", [*unwritten, bare, *catalogue[:20]])
    done = cli("train", data, "--model", tmp_path / "model", "--max-rejected", 0)
    trained, passed = result(tmp_path / "model"), len(unwritten) + 1
    assert trained.manifest["counts"] == {
        "read": passed + 20,
        "used": 20,
        "rejected": 0,
        "without_text": passed,
    }
    assert trained.rejected == []
    assert f"with no text: {passed}." in done.out
    assert "Rejected" not in done.out + done.err


def test_rows_with_no_text_hide_no_fault(cli, catalogue, save, tmp_path):
    texts = [catalogue[0] | {"name": "x" * 2001}, catalogue[1]]
    data = save("shop.csv", [*texts, *(row | {"description": ""} for row in catalogue[2:32])])
    assert "1 of 2 rows" in cli("train", data, "--model", tmp_path / "model", code=3).err


def test_no_column_is_asked_for_that_the_table_has(cli, save, tmp_path):
    rows = [
        {
            "name": f"Model {first}{second}",
            "price": str(100 + 7 * n),
            "in_stock": "",
            "text": f"Model {first}{second} costs ${100 + 7 * n}."
            + " We have stock." * (n % 3 == 0)
            + " It has a bell." * (n % 4 == 0),
        }
        for n, (first, second) in enumerate(product("ABCDEFGH", "KLMNP"))
    ]
    rows[1]["in_stock"], rows[2]["in_stock"] = "yes", "no"
    advice = cli("train", save("bikes.csv", rows), "--model", tmp_path / "model").out
    assert '"bell"' in advice and '"stock"' not in advice
