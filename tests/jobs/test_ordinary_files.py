"""The commands on files as people save them."""

import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def generate(cli, model, tmp_path):
    return lambda *arguments, code=0: cli(
        "generate", "--model", model, "--out", tmp_path / "out", *arguments, code=code
    )


def test_a_workbook_gives_the_texts_of_a_clean_file(generate, demo, products, result, tmp_path):
    book = openpyxl.Workbook()
    for row in ["Autumn range"], [], [name.title() for name in products[0]]:
        book.active.append(row)
    for product in products[:3]:
        book.active.append([{"yes": True, "no": "FALSE"}.get(cell, cell) for cell in product.values()])
    shops = book.create_sheet("Shops")
    for row in ["town", "staff"], ["Leeds", 4]:
        shops.append(row)
    book.save(tmp_path / "range.xlsx")
    assert "'Sheet', 'Shops'" in generate(tmp_path / "range.xlsx", code=2).err
    generate(tmp_path / "range.xlsx", "--sheet", "Sheet")
    texts, clean = (result(folder / "out").texts[:3] for folder in (tmp_path, demo[0]))
    assert [(row["id"], row["text"]) for row in texts] == [(row["id"], row["text"]) for row in clean]


def test_a_doubt_stops_only_a_column_that_would_be_said(generate, products, save, result, tmp_path):
    path = save("in.csv", [products[0] | {"launched": "01/02/2024"}])
    generate(path)
    assert "in.csv, line 2: '01/02/2024'" in generate(path, "--require", "launched", code=3).err
    generate(path, "--require", "launched", "--dates", "as-written")
    assert "01/02/2024" in result(tmp_path / "out").texts[0]["text"]


def test_training_stops_at_a_doubt(cli, catalogue, save, tmp_path):
    path = save("in.csv", [row | {"launched": "01/02/2024"} for row in catalogue[:5]])
    assert "--dates dmy" in cli("train", path, "--model", tmp_path / "model", code=3).err


def test_columns_that_differ_from_training(generate, products, save, result, tmp_path, caplog):
    product = {name.replace("colour", "Color"): cell for name, cell in products[0].items()}
    generate(save("in.csv", [product]))
    assert "'Color' (the nearest trained is 'colour')" in caplog.text
    assert "lacks them: 'colour'." in caplog.text
    manifest = result(tmp_path / "out").manifest
    assert (manifest["unseen_columns"], manifest["missing_columns"]) == (["Color"], ["colour"])


@pytest.mark.parametrize(
    "record",
    [
        {"name": "Tarn", "colour": "red"},
        {"mr": "name[Tarn], colour[red]"},
        {"triples": [["Tarn", "colour", "red"]]},
        {"records": [{"type": "tent", "colour": "red"}]},
    ],
)
def test_a_misspelt_require(cli, generate, record, tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text(json.dumps(record | {"description": "Tarn is red."}))
    training = cli("train", path, "--model", tmp_path / "model", "--require", "color", code=2)
    for done in training, generate(path, "--require", "color", code=2):
        assert "--require 'color' is not a field" in done.err and "The nearest is 'colour'" in done.err


def test_a_required_slot_may_be_absent_from_one_input(generate, save, caplog):
    generate(save("in.csv", [{"mr": "name[Tarn], colour[red]"}]), "--require", "price", "--require", "swell")
    assert "--require 'swell' is not a field" in caplog.text
    assert "--require 'price'" not in caplog.text


def test_a_partitioned_table_gives_the_texts_of_one_file(cli, generate, demo, products, result, tmp_path):
    pq.write_to_dataset(pa.Table.from_pylist(products), tmp_path / "in", partition_cols=["colour"])
    generate(tmp_path / "in")
    texts, clean = (
        {row["id"]: row["text"] for row in result(at / "out").texts} for at in (tmp_path, demo[0])
    )
    assert texts == clean
    cli("report", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "<bdi>colour</bdi>" in page and "has changed or gone" not in page


@pytest.mark.parametrize("shard_rows", [3, 1_000])
def test_repeated_ids_are_reported(
    generate, products, save, result, tmp_path, caplog, monkeypatch, shard_rows
):
    monkeypatch.setattr("dnlg_pipelines.generation.repeats.SHARD_ROWS", shard_rows)
    generate(save("a.csv", products))
    assert result(tmp_path / "out").manifest["repeated_ids"] == {} and "share an id" not in caplog.text
    generate(tmp_path / "a.csv", save("b.csv", [products[4], products[1], products[4]]))
    examples = [products[1]["id"], products[4]["id"]]
    assert result(tmp_path / "out").manifest["repeated_ids"] == {"ids": 2, "rows": 5, "examples": examples}
    assert "5 rows of" in caplog.text and repr(examples[0]) in caplog.text
