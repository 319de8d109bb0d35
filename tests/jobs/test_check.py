import json

import pytest

from dnlg_jobs.demo import CATALOGUE


@pytest.fixture
def check(cli, model):
    def check(source, *flags, model=model):
        return json.loads(cli("check", source, "--model", model, "--json", *flags).out)

    return check


@pytest.fixture
def awkward(products):
    rows = [row | {"colours": "teal"} for row in products[:8]]
    rows[1]["season"] = rows[2]["season"] = "monsoon\x1b[2J"
    rows[3] = dict.fromkeys(rows[3], "") | {"id": "empty"}
    rows[4] = dict.fromkeys(rows[4], "") | {"id": "mute", "warehouse": "Reno"}
    return rows


@pytest.mark.parametrize(
    "flags", [(), ("--require", "colours"), ("--ignore", "season", "--ban", "Silver Birch")]
)
def test_a_small_input_is_forecast_exactly(check, cli, model, awkward, save, result, tmp_path, flags):
    source = save("in.csv", awkward)
    found = check(source, *flags)
    assert list(tmp_path.iterdir()) == [source]
    cli("generate", source, "--model", model, "--out", tmp_path / "out", "--max-rejected", 1, *flags)
    manifest = result(tmp_path / "out").manifest
    assert found["exact"]
    assert found["counts"] == manifest["statuses"] | {"rejected": manifest["counts"]["rejected"]}
    assert {each["code"]: each["rows"] for each in found["rejections"]} == manifest["reasons"]


def test_unknowns_are_named_and_an_example_is_asked_for(check, cli, model, awkward, save):
    source = save("in.csv", awkward)
    found = check(source)
    assert found["unknown_fields"] == [{"field": "colours", "rows": 6, "nearest": "colour"}]
    assert found["unknown_values"] == [
        {"field": "season", "reason": "new", "rows": 2, "values": {"monsoon\x1b[2J": 2}}
    ]
    assert found["unsaid"]["colours"] == 6
    first = check(source, "--require", "colours")["suggestions"][0]
    assert (first["status"], first["rows"], first["teaches"][0]) == ("fallback", 6, "colours")
    shown = cli("check", source, "--model", model).out
    assert "the nearest is 'colour'" in shown
    assert shown.replace("\n", "").isprintable()


def test_a_sample_is_spread_over_the_input_and_the_rest_is_still_read(check, cli, model, products, save):
    usual, mute = products[0], dict.fromkeys(products[0], "") | {"warehouse": "Reno"}
    source = save("in.csv", [usual] * 1_500 + [mute] * 499 + [dict.fromkeys(usual, "") | {"id": "empty"}])
    found = check(source, "--limit", 200)
    assert (found["exact"], found["tried"], sum(found["counts"].values())) == (False, 200, 2_000)
    assert found["shares"]["rejected"] == pytest.approx(0.25, abs=found["margin"])
    assert (found["rejections"][1]["id"], found["rejections"][1]["rows"]) == ("empty", 1)
    assert found == check(source, "--limit", 200)
    assert "from a sample of 500" in cli("check", source, "--model", model).out


def test_a_sound_corpus_has_no_contradiction(check, catalogue):
    found = check(CATALOGUE, "--limit", 1)
    assert (found["pairs"], found["contradictions"]) == (len(catalogue), [])


def test_contradictions_are_found_in_the_input_and_in_the_corpus(check, cli, catalogue, save, tmp_path):
    wrong = [
        catalogue[0] | {"price": "$194"},
        catalogue[1] | {"waterproof": "yes"},
        catalogue[2] | {"colour": "blue"},
        catalogue[0] | {"name": catalogue[5]["name"]},
    ]
    expected = [
        (0, "price", "$194", "$149"),
        (1, "waterproof", "yes", "not waterproof"),
        (2, "colour", "blue", "green"),
        (3, "name", catalogue[5]["name"], "Alder Ridge"),
    ]

    def listed(found):
        return [(each["row"], each["field"], each["value"], each["said"]) for each in found["contradictions"]]

    found = check(save("in.csv", wrong))
    assert listed(found) == expected
    assert all(each["said"] in each["text"] for each in found["contradictions"])
    assert found["contradictions"][1]["means"] == "no"
    assert found["contradictions"][1]["text"] == catalogue[1]["description"]
    cli("train", save("noisy.csv", wrong[:3] + catalogue[3:]), "--model", tmp_path / "noisy")
    assert listed(check(CATALOGUE, "--limit", 1, model=tmp_path / "noisy")) == expected[:3]


def test_the_suggested_examples_lower_the_fallback_share(check, cli, catalogue, save, tmp_path):
    held = [row for row in catalogue if row["weight"] and row["weight"] in row["description"]]
    known = [row for row in catalogue if row not in held]
    source, flags = save("in.csv", held), ("--require", "weight")
    cli("train", save("before.csv", known), "--model", tmp_path / "before")
    before = check(source, *flags, model=tmp_path / "before")
    assert before["suggestions"][0]["teaches"][0] == "weight"
    added = {example["row"] for each in before["suggestions"] for example in each["examples"]}
    cli(
        "train",
        save("after.csv", known + [held[row] for row in sorted(added)]),
        "--model",
        tmp_path / "after",
    )
    after = check(source, *flags, model=tmp_path / "after")
    assert after["counts"]["fallback"] < before["counts"]["fallback"]


def test_trees_and_triples_get_statuses(check, cli, demo, model, tree_model, result, tmp_path):
    deep = demo[0] / "trees" / "deep" / "deep.conllu"
    assert check(deep, model=tree_model)["counts"]["learned"] == len(result(demo[0] / "trees" / "out").texts)
    assert "learned from records" in cli("check", deep, "--model", model, code=2).err
    (tmp_path / "in.jsonl").write_text('{"triples": [["Elm", "river", "Ouse"]]}\n{"triples": [["Elm"]]}\n')
    found = check(tmp_path / "in.jsonl")
    assert found["counts"] == {"learned": 0, "composed": 0, "fallback": 1, "rejected": 1}
    assert found["suggestions"][0]["teaches"] == ["river"]
