"""In generation a column holds what it held in training, whatever the new file's few rows suggest."""

import json

import openpyxl
import pyarrow as pa
import pytest

import dnlg
from dnlg.formats import ReadOptions, format_record, plan_pieces, read_piece
from dnlg_pipelines.transforms.batches import answer_all
from dnlg_pipelines.transforms.shipping import read_model, shipped
from dnlg_pipelines.transforms.step import plan_step

NAMES = ["10,000", "May 4, 1970", "Ja", "1.299,50", "NaN"]
HEADER = ["name", "hours", "price", "day", "solo"]


def workbook(path, rows, header=HEADER, hours='0" h"'):
    book = openpyxl.Workbook()
    for row in header, *rows:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = hours
        book.active.cell(book.active.max_row, 3).number_format = "0.00"
    book.save(path)
    return path


@pytest.fixture(scope="module")
def games(cli, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("games"), []
    for n in range(30):
        name, price, day = f"Game{n}", 40 + n / 4, f"2024-03-{n + 1:02}"
        text = f"{name} lasts {n + 2} hours and costs ${price:.2f}. It came out on {day}."
        rows.append([name, n + 2, price, day, n % 2 == 0, text])
    cli("train", workbook(folder / "train.xlsx", rows, [*HEADER, "text"]), "--model", folder / "model")
    return folder / "model"


@pytest.fixture
def generate(cli, games, result, tmp_path):
    def generate(path, *flags):
        cli("generate", path, "--model", games, "--out", tmp_path / "out", *flags)
        return [row["text"] for row in result(tmp_path / "out").texts]

    return generate


def test_the_model_records_what_each_column_held(games):
    assert json.loads((games / "manifest.json").read_text())["columns"]["types"] == {
        "day": {"kind": "date"},
        "hours": {"kind": "number", "places": 0, "unit": "h"},
        "name": {"kind": "text"},
        "price": {"kind": "number", "places": 2},
        "solo": {"kind": "answer"},
    }


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_never_respelled_and_numbers_get_the_usual_decimals(generate, games, save, name):
    row = {"name": name, "hours": "3.0", "price": 7}
    model, packed = read_model(games)
    step, shared = plan_step(model, "beam", {}), shipped(model.digest, lambda: packed)
    texts = {
        *generate(save("in.csv", [row])),
        model.generate(row).text,
        *model.generate_table(pa.Table.from_pylist([row] * 2))["text"].to_pylist(),
        *(each.columns["text"] for count in (1, 12) for each in answer_all([row] * count, step, shared)),
    }
    (text,) = texts
    assert name in text and "$7.00" in text and "3.0" not in text


def test_a_lone_value_is_read_as_its_column_was(games):
    record = dnlg.load(games).parse({"name": "N", "hours": "n/a", "price": 1.1 * 3, "solo": "N"})
    assert format_record(record) == "name[N], price[3.30], solo[no]"


def test_only_the_unit_that_training_had_is_dropped(generate, tmp_path):
    assert "3 hours" in generate(workbook(tmp_path / "a.xlsx", [["Kiln", 3, 7]]))[0]
    (text,) = generate(workbook(tmp_path / "b.xlsx", [["Kiln", 3, 7]], hours='0" min"'))
    assert "3 min" in text and "3 hours" not in text and "min hours" not in text


def test_a_date_that_lost_its_format_stops_the_run(cli, generate, games, save, tmp_path):
    path = save("in.csv", [{"name": "Kiln", "day": 45356}])
    done = cli("generate", path, "--model", games, "--out", tmp_path / "out", code=3)
    assert "line 2: the column 'day' held dates in training, and 45356" in done.err
    assert "45356" in generate(path, "--dates", "as-written")[0]


def test_the_report_and_the_scores_read_the_input_as_generation_did(cli, generate, save, tmp_path):
    row = {"name": "10,000", "hours": 3, "price": 7}
    (text,) = generate(save("in.csv", [row]))
    references = save("references.csv", [row | {"text": text}])
    cli("report", tmp_path / "out")
    assert (
        "10000"
        not in (tmp_path / "out/report.html").read_text().partition("<body")[2].partition("<script")[0]
    )
    scores = json.loads(cli("evaluate", tmp_path / "out", "--references", references, "--json").out)
    assert scores["bleu"] == pytest.approx(100)


def test_a_small_training_file_is_read_like_the_others(save):
    large = save("a.csv", [{"name": f"Game{n}", "text": "A game."} for n in range(9)])
    small = save("b.csv", [{"name": "10,000", "text": "A game."}])
    (row,) = read_piece(plan_pieces([str(large), str(small)], ReadOptions(texts=True))[1])
    assert row.record.facts[0].value == "10,000"
