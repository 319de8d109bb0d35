"""The commands on model-written tables and triples."""

import json
from itertools import product

import pytest

from dnlg.errors import UsageError
from dnlg.metrics import meteor_jar
from dnlg_jobs import config, inputs, runs

PLAYERS = [f"{team}{number}" for team in ("red", "blue") for number in range(1, 4)]
THROWS = [(a, b) for a, b in product(PLAYERS, PLAYERS) if a != b]
PORTS = ["oban", "uig", "troon", "mallaig", "tarbert"]
LAKES = list(product(["Tarn", "Mere", "Loch_Ard", "Lough_Key"], ["Fell", "Vale", "Moor", "Glen"]))


def entry(lake, region):
    name = lake.replace("_", " ")
    return (
        f"<entry category='Building'><modifiedtripleset><mtriple>{lake} | location | {region}</mtriple>"
        f"</modifiedtripleset><lex>{name} is located in {region}.</lex>"
        f"<lex>{name} is located in {region}, they say.</lex></entry>"
    )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    contents = {
        "game.data": [f"rest.arg1: {b} throw.arg1: {a} throw.arg2: {b}" for a, b in THROWS],
        "game.text": [f"{a} throws the ball to {b}" for a, b in THROWS],
        "tide.combined": [f"tide time 6-21 high {n} swell time 6-21 mean {n + 40}" for n in range(10, 30)],
        "tide.txt": [f"High water near {n} feet ." for n in range(10, 30)],
        "ferries.txt": [
            f"Example_1\nshow me ferries from {a} to {b}\n.id:0\t.type:ferry\t@from:{a}\t@to:{b}\n0 0"
            for a, b in product(PORTS, PORTS)
            if a != b
        ],
        "lakes.xml": ["<benchmark>", *(entry(*lake) for lake in LAKES), "</benchmark>"],
    }
    for name, lines in contents.items():
        (folder / name).write_text("\n".join(lines))
    return folder


@pytest.fixture(autouse=True)
def among_them(files, monkeypatch):
    monkeypatch.chdir(files)


@pytest.fixture(scope="module")
def pooled(cli, files):
    data = (files / name for name in ("tide.combined", "ferries.txt", "game.data"))
    texts = "--texts", files / "tide.txt", "--texts", files / "game.text"
    dev = "--dev", files / "game.data", "--dev-texts", files / "game.text"
    cli("train", *data, *texts, *dev, "--model", files / "pooled", "--workers", 1)
    return files / "pooled"


def test_one_model_pools_three_formats_and_lists_their_texts(pooled, result):
    manifest = result(pooled).manifest
    assert [(each["format"], "texts" in each) for each in manifest["inputs"]] == [
        ("atis", False),
        ("robocup", True),
        ("weathergov", True),
    ]
    assert manifest["dev"]["inputs"][0]["texts"]["source"].endswith("game.text")
    assert manifest["counts"] == {"read": 70, "used": 70, "rejected": 0}


def test_generate_reads_no_texts_and_evaluate_does(cli, result, pooled, tmp_path):
    flags = "--model", pooled, "--out", tmp_path / "out", "--workers", 1
    named = "--ignore", "swell", "--require", "throw arg1"
    cli("generate", "game.data", *named, *flags)
    assert result(tmp_path / "out").manifest["unseen_columns"] == []
    scoring = "evaluate", tmp_path / "out", "--references", "game.data", "--json"
    assert "--texts FILE" in cli(*scoring, code=2).err
    assert json.loads(cli(*scoring, "--texts", "game.text").out)["bleu"] > 90


def test_a_published_text_gives_way_when_an_omitted_type_is_required(cli, result, pooled, tmp_path):
    command = "generate", "tide.combined", "--model", pooled, "--limit", 1, "--out"
    cli(*command, tmp_path / "old")
    cli(*command, tmp_path / "new", "--previous", tmp_path / "old", "--require", "Swell")
    old, new = (result(tmp_path / name).texts[0]["text"] for name in ("old", "new"))
    assert "50" not in old and "50" in new


def test_say_takes_records(cli, pooled):
    record = {
        "records": [{"type": "rest", "arg1": "red2"}, {"type": "throw", "arg1": "red1", "arg2": "red2"}]
    }
    done = cli("say", json.dumps(record), "--model", pooled)
    assert (done.out, done.err) == ("red1 throws the ball to red2\n", "")


def test_an_entrys_text_is_scored_against_all_its_references(cli, result, tmp_path):
    conf = tmp_path / "run.yaml"
    conf.write_text(f"data: lakes.xml\nreferences: lakes.xml\nmodel: {tmp_path}/m\nout: {tmp_path}/o")
    scores = json.loads(cli("run", conf, "--json", "--workers", 1).out)
    assert len(result(tmp_path / "o").texts) == len(LAKES)
    assert scores["bleu"] == pytest.approx(100)
    assert not scores.get("rows_without_text")
    assert scores["novel"] == 0


def test_the_share_of_new_texts(cli, files, tmp_path):
    lines = (files / "game.text").read_text().splitlines()
    (tmp_path / "out.txt").write_text("\n".join(["something new"] * 6 + lines[6:]))
    flags = "--references", "game.data", "--texts", "game.text", "--training", "game.data", "--json"
    assert "--training-texts" in cli("evaluate", tmp_path / "out.txt", *flags, code=2).err
    done = cli("evaluate", tmp_path / "out.txt", *flags, "--training-texts", "game.text")
    assert json.loads(done.out)["novel"] == pytest.approx(6 / 30)


def test_meteor_is_asked_for_and_missed_before_training(cli, tmp_path, monkeypatch):
    def missing():
        raise UsageError("No METEOR here.")

    monkeypatch.setattr(meteor_jar, "jar_digest", missing)
    flags = "--references", "game.data", "--texts", "game.text", "--meteor"
    assert "No METEOR" in cli("evaluate", "game.text", *flags, code=2).err
    conf = tmp_path / "run.yaml"
    conf.write_text(f"data: lakes.xml\nreferences: lakes.xml\nmodel: {tmp_path}/m\nout: {tmp_path}/o")
    assert "No METEOR" in cli("run", conf, "--meteor", code=2).err
    assert not (tmp_path / "m").exists()


def test_run_finds_missing_or_uneven_texts_before_it_trains(cli, tmp_path):
    conf = tmp_path / "run.yaml"
    conf.write_text(f"data: game.data\nreferences: game.data\nmodel: {tmp_path}/m\nout: {tmp_path}/o")
    assert "reference_texts" in cli("run", conf, "--texts", "game.text", code=2).err
    uneven = cli("run", conf, "--texts", "game.text", "--reference-texts", "tide.txt", code=3)
    assert "has 30 lines, but its texts in tide.txt have 20" in uneven.err
    assert not (tmp_path / "m").exists()


def test_with_no_data_the_texts_are_the_references():
    assert runs.completed(config.from_keys({"references": "r", "texts": "t"})).reference_texts == ("t",)


@pytest.mark.parametrize(
    ("format", "formats"), [("robocup", ["robocup", None]), ("csv", ["csv", "csv"])], ids=["one", "neither"]
)
def test_a_format_passes_over_inputs_that_are_plainly_in_another(format, formats):
    keys = config.from_keys({"data": "game.data", "input": "lakes.xml", "format": format})
    assert [inputs.with_format_for(names, keys).format for names in (keys.data, keys.input)] == formats
