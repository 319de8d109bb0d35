"""One table in, the same table out."""

import csv
import datetime
import json
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnlg.choices import Choices
from dnlg.formats import ReadOptions
from dnlg.models.loading import load_model
from dnlg_pipelines.auditing.checking import check

SHOP = Path(__file__).parents[2] / "examples" / "shop" / "products.csv"


@pytest.fixture(scope="module")
def shop(cli, tmp_path_factory):
    model = tmp_path_factory.mktemp("shop") / "model"
    flags = "--id-column", "SKU", "--ignore", "Internal note", "--parser", "spacy", "--workers", 1
    cli("train", SHOP, "--model", model, *flags)
    return model


@pytest.fixture
def through(cli, shop, tmp_path):
    def through(table, name, *flags):
        cli("generate", table, "--model", shop, "--out", tmp_path / "out", "--max-rejected", 1, *flags)
        cli("export", tmp_path / "out", tmp_path / name, "--with-input")
        return tmp_path / name

    return through


def grid(path, delimiter=","):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=delimiter))


def write_grid(path, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def test_only_the_missing_descriptions_are_filled(through, result, cli, shop, tmp_path):
    before, after = grid(SHOP), grid(through(SHOP, "a.csv", "--only-missing"))
    assert [row[:-1] for row in after] == [row[:-1] for row in before]
    for old, new in zip(before, after, strict=True):
        assert new[-1] == old[-1] if old[-1].strip() else new[-1].startswith(f"{old[1]} is a")
    assert "$12.50" in after[11][-1]
    manifest = result(tmp_path / "out").manifest
    assert manifest["counts"] == {"read": 20, "written": 20, "rejected": 0}
    assert manifest["left_alone"] == {"had_text": 40}
    assert check([str(SHOP)], load_model(shop), ReadOptions(only_missing=True), Choices()).rows == 20
    cli("report", tmp_path / "out")
    assert "Ember" in (tmp_path / "out" / "report.html").read_text()

    again = through(tmp_path / "a.csv", "b.csv", "--only-missing", "--previous", tmp_path / "out")
    assert again.read_bytes() == (tmp_path / "a.csv").read_bytes()
    assert result(tmp_path / "out").manifest["counts"]["written"] == 0
    cli("report", tmp_path / "out")
    cli("export", tmp_path / "out", tmp_path / "none.parquet")
    assert pq.read_table(tmp_path / "none.parquet").num_rows == 0


def test_a_limit_and_an_earlier_output(through, result, tmp_path):
    rows = grid(through(SHOP, "a.csv", "--only-missing", "--limit", 8))
    assert len(rows) == 61
    assert [row["id"] for row in result(tmp_path / "out").texts] == ["00104", "00107"]
    through(SHOP, "a.csv", "--only-missing", "--previous", tmp_path / "out")
    assert all(row[-1].strip() for row in grid(tmp_path / "a.csv"))


def test_a_persons_text_is_never_replaced(through, caplog):
    rows = grid(through(SHOP, "a.csv"))
    assert [row[:-1] for row in rows] == grid(SHOP)
    assert rows[0][-1] == "generated_text" and all(row[-1] for row in rows)
    assert "--only-missing" in caplog.text


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_what_counts_as_a_text(through, result, tmp_path, suffix):
    texts = ["", " \n", "<p></p>", '<p class="a">&nbsp;<br/></p>', "<p>Mine.</p>", '<img src="a">', "-"] * 3
    frame = pd.DataFrame({"Name": "Ash", "Type": "mug", "Description": texts})
    path = tmp_path / f"in.{suffix}"
    saves = {"csv": frame.to_csv, "parquet": frame.to_parquet}
    saves.get(suffix, lambda path: frame.to_json(path, orient="records", lines=True))(path)
    after = pq.read_table(through(path, "a.parquet", "--only-missing"))["Description"].to_pylist()
    assert [new == old for new, old in zip(after, texts, strict=True)] == ([False] * 4 + [True] * 3) * 3


def test_a_delimited_file_keeps_its_cells_and_its_delimiter(through, tmp_path):
    rows = [
        ["", "SKU", " Name ", "Type", "Price", "Internal note"],
        ["0", "007", "Ash", "mug", "12,50", " two\r\nlines "],
        ["1", "008", "=Elm", "mug", "-5", "+44 20 7946 0000"],
        ["2", "009", "Fir", "mug", "#REF!", "=1+1"],
        ["3", "010", "Yew", "mug", "1", "ragged", "more"],
    ]
    after = grid(through(write_grid(tmp_path / "in.csv", rows, ";"), "a.csv"), ";")
    assert after.pop() == rows.pop()
    assert [row[:-1] for row in after] == rows
    assert [row[-1][:5] for row in after] == ["Descr", "Ash i", "'=Elm", ""]


def test_a_text_too_long_to_read_is_not_lost(through, tmp_path):
    long = 'Elm,mug,"' + 'a, ""b"" ' * 20_000 + '"'
    (tmp_path / "in.csv").write_text(f"Name,Type,Description\nAsh,mug,\n{long}\nFir,mug,\n")
    _, first, second, third = through(tmp_path / "in.csv", "a.csv", "--only-missing").read_text().splitlines()
    assert (first[:14], second, third[:14]) == ("Ash,mug,Ash is", long, "Fir,mug,Fir is")


@pytest.mark.parametrize("kind", ["object", "Float64", "category", "string"])
def test_a_frames_empty_column_is_filled(through, tmp_path, kind):
    frame = pd.DataFrame({"Name": "Ash", "Type": "mug", "Description": None}, index=[5, 9, 2])
    frame.astype({"Description": kind}).to_parquet(tmp_path / "in.parquet")
    after = pd.read_parquet(through(tmp_path / "in.parquet", "a.parquet", "--only-missing"))
    assert after["Description"].str[:6].to_dict() == {5: "Ash is", 9: "Ash is", 2: "Ash is"}


def test_json_keeps_its_spelling_and_gains_no_formula(through, tmp_path):
    lines = [
        '{"Name": "Ash", "Description": null, "Type": "mug", "Price": 1.50, "Internal note": {"a": [1, {}]}}',
        '{"Name": "Elm", "Type"',
        '{"Name": "Fir", "Type": "mug", "Internal note": "=cmd()", "phone": "+44 (0)20", "low": -5}',
    ]
    (path := tmp_path / "in.jsonl").write_text("\n".join(lines))
    first, broken, last = through(path, "a.jsonl").read_text().splitlines()
    assert first == lines[0].replace("null", json.dumps(json.loads(first)["Description"]))
    assert broken == lines[1] and last.startswith(lines[2][:-1] + ', "Description": "Fir')
    cells = grid(through(path, "a.tsv"), "\t")
    assert cells[1][3:5] == ["1.50", '{"a": [1, {}]}']
    assert cells[3][4:] == ["'=cmd()", "", "+44 (0)20", "-5"]


def test_parquet_keeps_its_types(through, tmp_path):
    table = pa.table(
        {
            "Name": ["Ash", None, "Fir"],
            "Description": [float("nan")] * 3,
            "Type": pa.array(["mug", None, "jug"]).dictionary_encode(),
            "Price": pa.array([Decimal("12.50"), None, Decimal("3.00")], pa.decimal128(6, 2)),
            "Internal note": [{"bins": [1, 2]}, {"bins": []}, None],
            "Added": pa.array([datetime.date(2025, 3, 1), None, None]),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet", row_group_size=2)
    after = pq.read_table(through(tmp_path / "in.parquet", "a.parquet", "--only-missing"))
    before = pq.read_table(tmp_path / "in.parquet").drop_columns("Description")
    assert after.column_names == table.column_names
    assert after.drop_columns("Description").schema == before.schema
    assert after.drop_columns("Description").to_pylist() == before.to_pylist()
    assert [text and text[:3] for text in after["Description"].to_pylist()] == ["Ash", None, "Fir"]
    line = through(tmp_path / "in.parquet", "a.jsonl").read_text().splitlines()[0]
    assert line.endswith('"Price": 12.50, "Internal note": {"bins": [1, 2]}, "Added": "2025-03-01"}')
    assert openpyxl.load_workbook(through(tmp_path / "in.parquet", "a.xlsx")).active["D2"].value == 12.5


def test_a_workbook_keeps_its_numbers_formats_and_hidden_rows(through, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["SKU", "Name", "Type", "Price", "Added", "Description"])
    for number, name in enumerate(["Ash", "Elm", "Fir"], 2):
        book.active.append([number, name, "mug", 21.989, datetime.datetime(2025, 3, number)])
        book.active[f"A{number}"].number_format, book.active[f"D{number}"].number_format = "000", "0.00"
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "in.xlsx")
    after = list(openpyxl.load_workbook(through(tmp_path / "in.xlsx", "a.xlsx")).active.rows)
    assert [[(cell.value, cell.number_format) for cell in row[:-1]] for row in after] == [
        [(cell.value, cell.number_format) for cell in row[:-1]] for row in book.active.rows
    ]
    assert [row[-1].value and row[-1].value[:3] for row in after[1:]] == ["Ash", None, "Fir"]
    assert grid(through(tmp_path / "in.xlsx", "a.csv"))[1][:4] == ["002", "Ash", "mug", "21.99"]


def test_several_files_and_their_folders(through, tmp_path):
    for maker, names in {"A": ["Ash", "Elm"], "B": ["Fir"]}.items():
        (folder := tmp_path / "in" / f"Maker={maker}").mkdir(parents=True)
        pq.write_table(pa.table({"Name": names, "Type": ["mug"] * len(names)}), folder / "part-0.parquet")
    rows = pq.read_table(through(tmp_path / "in", "a.parquet")).to_pylist()
    assert [(row["Maker"], row["Description"][:3]) for row in rows] == [
        ("A", "Ash"),
        ("A", "Elm"),
        ("B", "Fir"),
    ]


def test_an_input_that_has_changed_or_gone_is_an_error(cli, through, tmp_path):
    through(table := write_grid(tmp_path / "in.csv", [["Name", "Type"], ["Ash", "mug"]]), "a.csv")
    assert "no columns" in cli("export", tmp_path / "out", tmp_path / "b.txt", "--with-input", code=2).err
    write_grid(table, [["Name", "Type"], ["Elm", "mug"]])
    for _ in "changed", "gone":
        done = cli("export", tmp_path / "out", tmp_path / "b.csv", "--with-input", code=3)
        assert "in.csv has changed or gone" in done.err and not (tmp_path / "b.csv").exists()
        table.unlink(missing_ok=True)


def test_a_plain_export_as_parquet(cli, demo, result, tmp_path):
    cli("export", demo[0] / "out", tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == result(demo[0] / "out").texts


def test_a_shops_export_goes_through_whole(cli, result, tmp_path):
    rows = [
        [
            "Handle",
            "Title",
            "Body (HTML)",
            "Type",
            "Option1 Name",
            "Option1 Value",
            "Variant Price",
            "Image Src",
        ]
    ]
    for number, (_, name, kind, _, _, colour, _, price, *_) in enumerate(grid(SHOP)[1:]):
        price, handle, varies = price.strip("$") or "9.00", name.lower(), number % 4 == 3
        said = (
            f" It comes in {colour or 'teal'} and lilac."
            if varies
            else f" It is {colour or 'teal'} and costs ${price}."
        )
        body = f"<p>{name} is a {kind}.{said}</p>" if number < 48 else "<p></p>"
        rows.append([handle, name, body, kind, "Colour", colour or "teal", price, f"{handle}.jpg"])
        rows += [[handle, "", "", "", "", "lilac", "99.00", ""]] * varies + [[handle, *[""] * 6, "back.jpg"]]
    table, model, out = write_grid(tmp_path / "in.csv", rows), tmp_path / "model", tmp_path / "out"
    cli("train", table, "--model", model, "--text-column", "Body (HTML)", "--parser", "spacy", "--workers", 1)
    cli("generate", table, "--model", model, "--out", out, "--only-missing", "--max-rejected", 0)
    cli("export", out, tmp_path / "a.csv", "--with-input")
    assert result(out).manifest["left_alone"] == {"had_text": 48, "variants": 75}
    after = grid(tmp_path / "a.csv")
    for old, new, following in zip(rows, after, [*rows[1:], rows[0]], strict=True):
        assert old[:2] + old[3:] == new[:2] + new[3:]
        if old[2] != "<p></p>":
            assert new[2] == old[2]
        elif following[5]:
            assert "$" not in new[2] and f"{old[5]} and lilac" in new[2]
        else:
            assert f"{old[1]} is a" in new[2] and f"It is {old[5]}" in new[2] and f"${old[6]}" in new[2]


def test_a_table_that_lacks_no_text_is_checked_and_given_back(cli, shop, through, tmp_path):
    header, *rows = grid(SHOP)
    whole = [header, *(row for row in rows if row[header.index("Description")].strip())]
    table = write_grid(tmp_path / "whole.csv", whole)
    assert json.loads(cli("check", table, "--model", shop, "--only-missing", "--json").out)["rows"] == 0
    assert "0 rows" in cli("check", table, "--model", shop, "--only-missing").out
    assert grid(through(table, "back.csv", "--only-missing")) == whole


def test_a_price_with_its_sign_is_a_number_to_a_wording_file(shop, tmp_path):
    (wording := tmp_path / "wording.yaml").write_text(
        "wording:\n  - say: It ships free.\n    when: Price >= 50"
    )
    for price, is_free in ("$64.00", True), ("$9.50", False):
        row = {"Name": "Ember", "Type": "teapot", "Price": price}
        assert ("It ships free." in load_model(shop).generate(row, wording=wording).text) == is_free
