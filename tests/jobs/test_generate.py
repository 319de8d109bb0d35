import re
import shutil

import pyarrow.parquet as pq
import pytest

from dnlg.models.record_model import RecordModel
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.dataflow import stages


@pytest.fixture
def generate(cli, model, tmp_path):
    return lambda *arguments, code=0: cli(
        "generate", "--model", model, "--out", tmp_path / "out", *arguments, code=code
    )


def test_every_record_gets_a_text_in_order(demo, model, products, result):
    out = result(demo[0] / "out")
    assert [(row["id"], row["row"]) for row in out.texts] == [(p["id"], n) for n, p in enumerate(products)]
    assert all(product["name"] in row["text"] for product, row in zip(products, out.texts, strict=True))
    assert {row["model"] for row in out.texts} == {result(model).manifest["digest"]}
    assert out.manifest["counts"] == {"read": len(products), "written": len(products), "rejected": 0}
    assert sum(out.manifest["statuses"].values()) == len(products)
    columns = pq.read_table(demo[0] / "out" / "rejected").column_names
    assert columns == ["id", "source", "row", "raw", "stage", "code", "message"]


def test_two_workers_write_the_same_and_one_loads_the_model_once(
    generate, products, save, tmp_path, monkeypatch, result
):
    files = [save(f"{number}.csv", products[number::4]) for number in range(4)]
    generate(*files, "--workers", 2, "--top", 2, "--cache", tmp_path / "two")
    shared = result(tmp_path / "out").texts
    shutil.rmtree(tmp_path / "out")

    loads, read = [], RecordModel.read
    monkeypatch.setattr(RecordModel, "read", lambda *given: loads.append(given) or read(*given))
    stages._loaded.clear()
    generate(*files, "--workers", 1, "--top", 2, "--cache", tmp_path / "one")
    assert result(tmp_path / "out").texts == shared
    assert len(loads) == 1


def test_rejected_rows_of_both_stages_are_kept_in_input_order(generate, products, save, tmp_path, result):
    unsayable = {"id": "odd", "shelf": "B2"}  # it has no field that the model's texts mention
    rows = [{"id": "first"}, products[0], unsayable, products[2], {"id": "last"}]
    source = save("in.csv", [dict.fromkeys([*products[0], "shelf"], "") | row for row in rows])
    assert "Rejected: 3" in generate(source, "--max-rejected", 0.6).out
    out = result(tmp_path / "out")
    assert [(row["row"], row["stage"]) for row in out.rejected] == [(0, "read"), (2, "generate"), (4, "read")]
    assert out.manifest["counts"] == {"read": 5, "written": 2, "rejected": 3}
    assert out.manifest["reasons"] == {"empty_record": 2, "nothing_to_say": 1}


def test_too_many_rejected_rows_leave_the_earlier_result(generate, save, tmp_path, result):
    generate(NEW_PRODUCTS)
    earlier = result(tmp_path / "out")
    source = save("in.csv", [{"mr": "name[Tarn], category[tent]"}, {"mr": "just some words"}])
    message = generate(source, code=3).err
    assert "1 of 2 rows" in message
    assert f"{source} row 1" in message
    assert "just some words" in message
    kept = re.search(r"The rejected rows are in (.*)\. Mend", message)[1]
    assert pq.read_table(kept)["row"].to_pylist() == [1]
    assert result(tmp_path / "out") == earlier


def test_no_texts_still_give_a_readable_table(generate, save, tmp_path):
    generate(save("in.csv", [{"mr": "just some words"}]), "--max-rejected", 1)
    table = pq.read_table(tmp_path / "out" / "texts")
    assert table.num_rows == 0
    assert "alternatives" in table.column_names


def test_limit_counts_across_files(generate, products, save, tmp_path, result):
    generate(save("a.csv", products[:2]), save("b.csv", products[2:]), "--limit", 3)
    assert [row["id"] for row in result(tmp_path / "out").texts] == [row["id"] for row in products[:3]]


def test_columns_can_be_kept_ignored_required_or_unseen(generate, products, save, tmp_path, result, caplog):
    product = products[0] | {"url": "/p/1", "shelf": "Z9", "origin": "Peru", "description": "Old copy."}
    flags = "--keep", "url", "--ignore", "price", "--require", "Origin", "--explain"
    generate(save("in.csv", [product]), *flags)
    assert "left unsaid: 'shelf'." in caplog.text
    out = result(tmp_path / "out")
    (row,) = out.texts
    assert row["url"] == "/p/1"
    assert row["spans"]
    assert "Peru" in row["text"]
    assert not any(product[column] in row["text"] for column in ("price", "url", "shelf", "description"))
    assert out.manifest["unseen_columns"] == ["url", "shelf"]


def test_keep_cannot_shadow_a_column_of_the_output(generate):
    assert "--keep id" in generate(NEW_PRODUCTS, "--keep", "id", code=2).err


def test_the_model_is_not_an_output_folder(cli, model):
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", model, code=2)
    assert (model / "_SUCCESS").exists()
