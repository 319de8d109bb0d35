"""Scheduled runs: what is reused, what is kept from the last output, and what a gate holds back."""

import json
import os
import shutil
import time
from collections import Counter, defaultdict

import pyarrow.parquet as pq
import pytest

from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS, NEW_SENTENCES
from dnlg_pipelines.results import parts


def new_rows(folder, stage):
    work = json.loads((folder / "manifest.json").read_text())["work"]
    return sum(entry["new_rows"] for entry in work if entry["stage"] == stage)


def snapshot(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def retrained(cli, demo, tmp_path_factory):
    """A model that words things otherwise than the demo's."""
    folder = tmp_path_factory.mktemp("retrained") / "model"
    cli("train", CATALOGUE, "--limit", 90, "--model", folder)
    return folder


def test_retraining_parses_only_new_sentences_and_equals_a_fresh_run(cli, catalogue, save, tmp_path, result):
    model, cache = tmp_path / "model", ("--cache", tmp_path / "cache")
    cli("train", save("corpus.csv", catalogue[:100] + catalogue[102:]), "--model", model, *cache)
    assert new_rows(model, "parse") > 200

    corpus, before = save("corpus.csv", catalogue), snapshot(model)
    forecast = cli("train", corpus, "--model", model, *cache, "--dry-run").out
    assert snapshot(model) == before
    cli("train", corpus, "--model", model, *cache)
    assert 0 < new_rows(model, "parse") <= 8
    assert ["parse", *[str(new_rows(model, "parse"))] * 2] in map(str.split, forecast.splitlines())
    assert "up to date" in cli("train", corpus, "--model", model, *cache, "--dry-run").out

    cli("train", corpus, "--model", tmp_path / "fresh", "--cache", tmp_path / "other")
    assert result(model).manifest["digest"] == result(tmp_path / "fresh").manifest["digest"]


def test_rows_that_are_added_leave_earlier_parts_surveyed_and_aligned(cli, catalogue, save, tmp_path, result):
    model, cache = tmp_path / "model", ("--cache", tmp_path / "cache")
    rows = (catalogue * 3)[:255]
    cli("train", save("corpus.csv", rows[:252]), "--model", model, *cache)
    cli("train", save("corpus.csv", rows), "--model", model, *cache)
    assert new_rows(model, "observe") == new_rows(model, "align") == 5
    cli("train", save("turned.csv", rows[::-1]), "--model", tmp_path / "fresh", *cache)
    assert result(model).manifest["digest"] == result(tmp_path / "fresh").manifest["digest"]


def test_only_changed_pieces_are_generated_again(cli, model, products, save, tmp_path, result):
    def many(letter, count):
        return [products[n % 20] | {"id": f"{letter}{n}", "name": f"Model {letter}{n}"} for n in range(count)]

    def generate(out, *flags):
        cli("generate", tmp_path / "in", "--model", model, "--out", tmp_path / out, *flags)
        return new_rows(tmp_path / out, "generate")

    (tmp_path / "in").mkdir()
    for letter, count in {"a": 5, "b": 6, "c": 510}.items():
        save(f"in/{letter}.csv", many(letter, count))
    assert generate("out") == 521
    save("in/d.csv", many("d", 7))
    assert generate("out") == 7
    (tmp_path / "in" / "a.csv").unlink()
    assert generate("out") == 0
    save("in/b.csv", many("B", 6))
    save("in/c.csv", many("c", 513))
    assert generate("out") == 6 + 13
    assert generate("fresh", "--cache", tmp_path / "other") == 526
    assert result(tmp_path / "out").texts == result(tmp_path / "fresh").texts


def test_many_tiny_inputs_give_one_file_and_a_large_one_several(
    cli, model, products, save, tmp_path, monkeypatch
):
    (tmp_path / "in").mkdir()
    for number in range(300):
        save(f"in/{number:03}.csv", [products[number % 20] | {"id": number}])
    cli("generate", tmp_path / "in", "--model", model, "--out", tmp_path / "few")
    assert os.listdir(tmp_path / "few" / "texts") == ["part-00000.parquet"]

    monkeypatch.setattr(parts, "FILE_ROWS", 500)
    large = save("large.csv", [products[number % 20] | {"id": number} for number in range(1200)])
    cli("generate", large, "--model", model, "--out", tmp_path / "split")
    files = [pq.read_metadata(path) for path in sorted((tmp_path / "split" / "texts").iterdir())]
    assert [file.num_rows for file in files] == [500, 500, 200]
    assert {file.row_group(0).column(0).compression for file in files} == {"ZSTD"}
    for name, count in {"few": 300, "split": 1200}.items():
        assert pq.read_table(tmp_path / name / "texts")["id"].to_pylist() == list(map(str, range(count)))


def test_no_texts_give_an_empty_table(cli, model, save, tmp_path):
    source = save("in.csv", [{"id": 1, "warehouse": "North"}])
    cli("generate", source, "--model", model, "--out", tmp_path / "out", "--max-rejected", 1)
    table = pq.read_table(tmp_path / "out" / "texts")
    assert table.num_rows == 0 and "text" in table.column_names


@pytest.mark.parametrize("ids", [True, False])
def test_an_unchanged_record_keeps_its_text(cli, model, retrained, products, save, tmp_path, result, ids):
    rows = [{name: cell for name, cell in row.items() if ids or name != "id"} for row in products]
    out, flags = tmp_path / "out", ("--top", 2, "--explain")

    def generate(rows, model, out, *more):
        done = cli("generate", save("in.csv", rows), "--model", model, "--out", out, *flags, *more)
        return done, [{**row, "row": 0, "id": 0} for row in result(out).texts]

    _, published = generate(rows[1:], model, out, "--previous", out)
    changed = [rows[0], rows[1] | {"colour": "teal"}, *(dict(reversed(row.items())) for row in rows[2:])]
    _, reworded = generate(changed, retrained, tmp_path / "fresh")
    assert [row["text"] for row in reworded[2:]] != [row["text"] for row in published[1:]]

    done, kept = generate(changed, retrained, out, "--previous", out)
    assert kept == reworded[:2] + published[1:]
    assert "18 are kept" in done.out
    before = snapshot(out)
    generate(changed, retrained, out, "--previous", out)
    assert snapshot(out) == before

    phrase = published[5]["text"].upper()
    _, unbanned = generate(changed, retrained, tmp_path / "next", "--previous", out, "--ban", phrase)
    assert unbanned[6]["text"].upper() != phrase and unbanned[6]["model"] == reworded[0]["model"]
    assert unbanned[7:] == kept[7:]


@pytest.mark.parametrize("retraining", [False, True])
def test_a_fragment_that_is_banned_later_leaves_the_published_texts(
    cli, model, retrained, tmp_path, result, retraining
):
    def generate(model, out, *flags):
        cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / out, "--top", 3, *flags)
        return result(tmp_path / out).texts

    def wordings(rows):
        """For each fragment that is one stretch of several words, those words."""
        found = defaultdict(set)
        for row in rows:
            for span in row["spans"]:
                if span["origin"] == "learned" and span["fragment"]:
                    found[span["fragment"]].add(row["text"][span["start"] : span["end"]].strip(" ,.").lower())
        return {id: max(words, key=len) for id, words in found.items() if " " in max(words, key=len)}

    later, out = retrained if retraining else model, tmp_path / "out"
    explained, published = generate(model, "explained", "--explain"), generate(model, "out")
    known = wordings(explained)
    uses = Counter(id for row in explained for id in {span["fragment"] for span in row["spans"]})
    fragment = min(
        sorted(known.keys() & wordings(generate(later, "later", "--explain")).keys()), key=uses.get
    )
    banned = generate(later, "banned", "--ban", fragment)

    kept = generate(later, "out", "--previous", out, "--ban", fragment)
    spared = 0
    for now, before, spans, afresh in zip(kept, published, explained, banned, strict=True):
        if fragment in {span["fragment"] for span in spans["spans"]}:
            assert now == afresh and now["text"] != before["text"]
        elif known[fragment] not in before["text"].lower():
            assert (now["text"], now["model"]) == (before["text"], before["model"])
            spared += 1
    assert spared
    assert generate(later, "next", "--previous", out, "--ban", fragment) == kept
    assert not new_rows(tmp_path / "next", "find banned wording")


def test_a_fragment_of_unknown_wording_cannot_stay_unnoticed(cli, model, retrained, tmp_path, result, caplog):
    def generate(model, out, *flags):
        cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / out, *flags)
        return result(tmp_path / out).texts

    published, flags = generate(model, "old"), ("--previous", tmp_path / "old", "--ban", "f-0123456789")
    assert generate(model, "same", *flags) == published
    assert "shows the wording" not in caplog.text
    offered = generate(retrained, "offered", "--top", 50, *flags[2:])
    for now, own in zip(generate(retrained, "new", *flags), offered, strict=True):
        assert now["text"] in (own["text"], *own["alternatives"])
    assert "shows the wording of f-0123456789" in caplog.text


@pytest.mark.parametrize("by", ["flag", "model"])
def test_a_text_follows_what_is_required_in_both_directions(cli, model, tmp_path, result, by):
    out, insisting = tmp_path / "out", ("--model", model, "--require", "warehouse")
    if by == "model":  # as `dnlg run` does
        cli("train", CATALOGUE, "--limit", 90, "--model", tmp_path / "model", "--require", "warehouse")
        insisting = "--model", tmp_path / "model"

    def omitting(*flags):
        cli("generate", NEW_PRODUCTS, "--out", out, "--previous", out, *flags)
        return sum("warehouse" in row["omitted"] for row in result(out).texts)

    usual = omitting("--model", model)
    assert usual > omitting(*insisting) == 0
    assert omitting("--model", model) == usual


def test_a_field_that_is_said_anyway_may_cease_to_be_required(cli, model, retrained, tmp_path, result):
    out = tmp_path / "out"
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", out, "--require", "name")
    published = result(out).texts
    cli("generate", NEW_PRODUCTS, "--model", retrained, "--out", out, "--previous", out)
    assert result(out).texts == published


def test_a_trial_on_a_few_rows_does_not_replace_published_texts(cli, model, tmp_path):
    out = tmp_path / "out"
    command = "generate", NEW_PRODUCTS, "--model", model, "--previous", out
    cli(*command, "--out", out, "--limit", 2)
    cli(*command, "--out", out)
    before = snapshot(out)
    for arguments in command, command[:-2]:
        assert "another --out" in cli(*arguments, "--out", out, "--limit", 2, code=2).err
    keys = {
        "data": CATALOGUE,
        "input": NEW_PRODUCTS,
        "model": tmp_path / "model",
        "out": out,
        "previous": out,
    }
    (tmp_path / "job.yaml").write_text(json.dumps(keys, default=str))
    assert "another --out" in cli("run", tmp_path / "job.yaml", "--set", "limit=2", code=2).err
    assert not (tmp_path / "model").exists()
    cli(*command, "--out", tmp_path / "trial", "--limit", 2)
    assert snapshot(out) == before


def test_trees_keep_their_texts_too(cli, tree_model, tmp_path, result):
    cli("generate", NEW_SENTENCES, "--model", tree_model, "--out", tmp_path / "old")
    cli("train", NEW_SENTENCES, "--limit", 1, "--model", tmp_path / "poor")
    cli(
        "generate",
        NEW_SENTENCES,
        "--model",
        tmp_path / "poor",
        "--out",
        tmp_path / "new",
        "--previous",
        tmp_path / "old",
    )
    assert result(tmp_path / "new").texts == result(tmp_path / "old").texts


def test_a_previous_output_must_be_one(cli, model, tmp_path):
    for previous in model, tmp_path / "absent":
        flags = "--model", model, "--out", tmp_path / "out", "--previous", previous
        assert "Give the folder that was `--out`" in cli("generate", NEW_PRODUCTS, *flags, code=2).err


def test_a_ban_matches_whole_words_and_may_leave_no_text(cli, model, products):
    record = json.dumps(products[0])
    usual = cli("say", record, "--model", model).out
    assert cli("say", record, "--model", model, "--ban", products[0]["name"][1:]).out == usual
    opening = " ".join(usual.split()[:4])
    assert opening not in cli("say", record, "--model", model, "--ban", opening.lower(), "--top", 3).out
    assert "banned" in cli("say", record, "--model", model, "--ban", products[0]["name"], code=3).err


@pytest.mark.parametrize(
    ("gate", "code", "message"),
    [
        ("min_score: {bleu: 99.9}", 3, "under its floor of 99.9"),
        ("max_score: [bleu=0.1]", 3, "over its ceiling of 0.1"),
        ("min_score: {blue: 1}", 2, "the protocol gives: bleu"),
        ("max_fallback: 0\nrequire: warehouse", 3, "more than max_fallback 0"),
    ],
)
def test_a_failed_gate_replaces_neither_model_nor_texts(
    cli, demo, catalogue, save, tmp_path, gate, code, message
):
    model, out = (shutil.copytree(demo[0] / name, tmp_path / name) for name in ("model", "out"))
    keys = {"data": save("small.csv", catalogue[:90]), "references": save("held.csv", catalogue[190:])}
    settings = "".join(f"{key}: {value}\n" for key, value in (keys | {"model": model, "out": out}).items())
    (tmp_path / "job.yaml").write_text(settings + gate)
    before = snapshot(model, out)
    assert message in cli("run", tmp_path / "job.yaml", code=code).err
    assert snapshot(model, out) == before
    assert not list(tmp_path.glob(".*"))


def test_a_run_that_passes_its_gates_publishes_both(cli, catalogue, save, tmp_path, result):
    model, out = tmp_path / "model", tmp_path / "out"
    keys = {"data": save("small.csv", catalogue[:90]), "references": save("held.csv", catalogue[190:])}
    keys |= {"model": model, "out": out, "min_score": "{bleu: 1}", "max_fallback": 1}
    (tmp_path / "job.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    assert json.loads(cli("run", tmp_path / "job.yaml", "--json").out)["bleu"] > 1
    assert result(out).manifest["model"]["path"] == str(model)
    assert {row["model"] for row in result(out).texts} == {result(model).manifest["digest"]}
    before = snapshot(model, out)
    cli("run", tmp_path / "job.yaml", "--cache", tmp_path / "empty")
    assert snapshot(model, out) == before
    cli("run", tmp_path / "job.yaml", "--set", "min_score=bleu=99.9", code=3)


def test_kept_texts_do_not_hide_a_bad_model_from_the_gates(cli, model, catalogue, save, tmp_path):
    held, out = save("held.csv", catalogue[190:]), tmp_path / "out"
    cli("generate", held, "--model", model, "--out", out)
    spoiled = [row | {"description": f"Please buy the {row['name']} now."} for row in catalogue[:60]]
    keys = {"data": save("spoiled.csv", spoiled), "references": held, "model": tmp_path / "model"}
    keys |= {"out": out, "previous": out, "min_score": "{bleu: 20}"}
    (tmp_path / "job.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    cli("evaluate", out, "--references", held, "--min-score", "bleu=20")
    assert "under its floor" in cli("run", tmp_path / "job.yaml", code=3).err
    assert not (tmp_path / "model").exists()


def test_pruning_keeps_what_is_in_use_and_what_is_not_ours(cli, model, products, save, tmp_path):
    cache = tmp_path / "cache"

    def generate(name, rows, out):
        cli("generate", save(name, rows), "--model", model, "--out", tmp_path / out, "--cache", cache)
        return new_rows(tmp_path / out, "generate")

    generate("used.csv", products[:3], "1"), generate("old.csv", products[3:7], "2")
    cli(
        "generate",
        save("bad.csv", [{"mr": "no record"}]),
        "--model",
        model,
        "--out",
        tmp_path / "0",
        "--cache",
        cache,
        code=3,
    )
    stage = next(cache.glob("generate-*"))
    mine = [cache / "notes" / "mine.txt", cache / "backup-2024010112000000" / "part-00000.parquet"]
    for path in [*mine, stage / "mine.txt"]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    copy = shutil.copytree(stage, cache / "copy-0123456789abcdef")
    (cache / "link-0123456789abcdef").symlink_to(copy)
    kept = (
        snapshot(copy)
        | dict.fromkeys([*mine, stage / "mine.txt"], b"mine")
        | {stage / f"_{stage.name}.dnlg": b""}
    )
    for path in cache.rglob("*"):
        os.utime(path, (time.time() - 10 * 86_400,) * 2)
    assert generate("used.csv", products[:3], "3") == 0

    before = snapshot(cache)
    assert "Removed 0 files" in cli("prune", "--cache", cache).out
    assert "Would remove 0" not in cli("prune", "--cache", cache, "--older-than", 7, "--dry-run").out
    assert snapshot(cache) == before
    cli("prune", "--cache", cache, "--older-than", 7)
    assert (generate("used.csv", products[:3], "4"), generate("old.csv", products[3:7], "5")) == (0, 4)
    cli("prune", "--cache", cache, "--older-than", 0)
    assert snapshot(cache) == kept
    assert len(os.listdir(cache)) == 5
