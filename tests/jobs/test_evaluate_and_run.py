"""Matching an output folder to references. These are the model's own texts, so a match scores 100."""

import json

import pytest

from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS


@pytest.fixture
def references(demo, products, result):
    texts = result(demo[0] / "out").texts
    return [product | {"description": row["text"]} for product, row in zip(products, texts, strict=True)]


@pytest.fixture
def score(cli, model, save, tmp_path):
    def score(inputs, references, *flags, code=0, remove_input=False):
        source = save("in.csv", inputs)
        cli("generate", source, "--model", model, "--out", tmp_path / "out", *flags)
        if remove_input:
            source.unlink()
        done = cli(
            "evaluate", tmp_path / "out", "--references", save("ref.csv", references), "--json", code=code
        )
        return done.err if code else json.loads(done.out)

    return score


def without_ids(rows):
    return [{column: value for column, value in row.items() if column != "id"} for row in rows]


def test_by_id(score, products, references):
    assert score(products, references[::-1], remove_input=True)["bleu"] == pytest.approx(100)


def test_by_record_whatever_the_order_of_rows_and_columns(score, products, references):
    mirrored = [dict(reversed(row.items())) for row in without_ids(references[::-1])]
    scores = score(products, mirrored * 2)
    assert (scores["bleu"], scores["rows"]) == (pytest.approx(100), 2 * len(products))


def test_by_a_checked_count_once_the_input_has_gone(score, products, references):
    references = without_ids(references)
    assert score(products, references, remove_input=True)["bleu"] == pytest.approx(100)
    assert "changed or gone" in score(products, references[1:], remove_input=True, code=3)


def test_rows_with_no_text_stay_in_the_denominators(score, references):
    scores = score(references, references, "--limit", 5)
    assert (scores["rows"], scores["rows_without_text"]) == (len(references), len(references) - 5)
    assert scores["bleu"] < 50


def test_equal_ids_of_other_records_do_not_match(score, products, catalogue):
    others = [row | {"id": product["id"]} for product, row in zip(products, catalogue, strict=False)]
    assert "has other values" in score(products, others, code=3)


def test_run_redoes_only_what_changed(cli, model, references, save, tmp_path, result):
    conf = tmp_path / "conf.yaml"
    keys = {
        "data": CATALOGUE,
        "input": NEW_PRODUCTS,
        "references": save("ref.csv", references),
        "model": model,
        "out": tmp_path / "out",
    }
    conf.write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    trained = (model / "_SUCCESS").stat().st_mtime_ns
    assert json.loads(cli("run", conf, "--json").out)["bleu"] == pytest.approx(100)
    written = (tmp_path / "out" / "_SUCCESS").stat().st_mtime_ns

    assert "100.00" in cli("run", conf).out
    assert (tmp_path / "out" / "_SUCCESS").stat().st_mtime_ns == written
    cli("run", conf, "--set", "top=2")
    assert result(tmp_path / "out").texts[0]["alternatives"]
    assert (model / "_SUCCESS").stat().st_mtime_ns == trained


@pytest.mark.parametrize("change", ["references=absent.csv", "protocol=bleu", "out=", "out=model/out"])
def test_run_finds_mistakes_before_it_trains(cli, tmp_path, monkeypatch, change):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "conf.yaml").write_text(f"data: {CATALOGUE}\nreferences: {CATALOGUE}\nmodel: model\nout: out")
    cli("run", "conf.yaml", "--set", change, code=2)
    assert not (tmp_path / "model").exists()


def test_evaluate_knows_the_training_rows_values_and_names_what_it_flags(cli, save, tmp_path, caplog):
    references = save(
        "test.csv", [{"name": name, "job": "rower", "text": f"{name} is a rower."} for name in ("ada", "bo")]
    )
    training = save(
        "train.csv", [{"name": "cy", "job": "painter", "text": text} for text in ("cy is a painter.", "")]
    )
    (tmp_path / "texts.txt").write_text("ada is a painter.\nbo is a rower.\n")
    command = "evaluate", tmp_path / "texts.txt", "--references", references, "--json"
    assert json.loads(cli(*command).out)["unsupported"] == 0
    done = cli(*command, "--training", training)
    assert (json.loads(done.out)["unsupported"], json.loads(done.out)["coverage"]) == (50, 75)
    assert "'painter' (1)" in caplog.text
    cli(*command, "--training", training, "--max-score", "unsupported=2", code=3)


def test_an_output_whose_input_is_gone_is_matched_by_content_not_by_order(
    cli, model, catalogue, save, tmp_path
):
    rows = [{name: cell for name, cell in row.items() if name != "id"} for row in catalogue[:12]]
    source, out = save("in.csv", rows), tmp_path / "out"
    cli("generate", source, "--model", model, "--out", out, "--ignore", "warehouse")

    def bleu(references):
        return json.loads(cli("evaluate", out, "--references", references, "--json").out)["bleu"]

    right = bleu(source)
    source.unlink()
    assert bleu(save("references.csv", rows[::-1])) == right
