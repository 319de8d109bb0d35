"""`dnlg examples` picks the rows that are worth a text."""

import json
from collections import Counter

import pytest
from lamps import POWER, describe, lamps, read, records

import dnlg
from dnlg.checking.census import Census
from dnlg.records import Fact, Record, Row
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS
from dnlg_pipelines.examples import picking


def test_picked_rows_teach_more_than_the_first_rows(cli, save, out, tmp_path):
    table = lamps()
    cli("examples", save("lamps.csv", table), "--out", out, "--rows", 24, "--ignore", "supplier")
    picked = read(out)
    assert list(picked[0]) == ["id", "name", "price", "power", "dimmable", "text"]
    assert len({row["price"] for row in picked}) == len(picked) == 24

    def right(name, rows):
        corpus = save(
            f"{name}.csv",
            [{key: row.get(key) for key in picked[0]} | {"text": describe(row)} for row in rows],
        )
        cli("train", corpus, "--model", tmp_path / name)
        model = dnlg.load(tmp_path / name)
        texts = ((row, model.generate(row).text) for row in table)
        return sum(
            POWER[row["power"]] in text and ("dimmed" in text) == (row["dimmable"] == "yes")
            for row, text in texts
        )

    assert right("picked", picked) > 0.95 * len(table) > 2 * right("first", table[:24])


def test_rare_cells_outside_the_sample_are_picked_and_always_the_same(cli, save, out, monkeypatch):
    monkeypatch.setattr(picking, "SAMPLE_ROWS", 10)
    table = lamps(3_000)
    rare = {700: {"power": "crank"}, 1_500: {"price": "1"}, 2_100: {"price": ""}, 2_900: {"name": "Al; Bel"}}
    for at, cells in rare.items():
        table[at] |= cells
    arguments = "examples", save("lamps.csv", table), "--out", out, "--rows", 20
    cli(*arguments)
    first = out.read_bytes()
    assert {f"L{at}" for at in rare} <= {row["id"] for row in read(out)}
    cli(*arguments)
    assert out.read_bytes() == first


def test_the_census_keeps_no_more_rows_as_the_table_grows():
    census, kept = Census(), []
    for n in range(4_000):
        census.add(
            Row(str(n), "", n, Record((Fact("name", f"N{n}"), Fact("lit", "ab"[n % 2])), selective=True))
        )
        kept.append(len(list(census.showing())) if n in (999, 3_999) else 0)
    assert kept[999] == kept[3_999] < 50


def test_with_a_model_it_picks_what_that_lacks(cli, model, products, catalogue, save, out, tmp_path):
    for row in products[-3:]:
        row["season"] = "monsoon"
    known = {name: catalogue[0][name] for name in products[0]}
    cli("examples", save("new.csv", [known, *products]), "--model", model, "--out", out)
    picked = read(out)
    assert "monsoon" in [row["season"] for row in picked[:3]]
    assert known["id"] not in [row["id"] for row in picked]
    filled = save("filled.csv", [row | {"description": f"The {row['name']} is here."} for row in picked[:3]])
    together = records(CATALOGUE, filled, texts=True)
    assert together[picked[0]["id"]] == records(tmp_path / "new.csv")[picked[0]["id"]]
    assert "has texts for" in cli("examples", CATALOGUE, "--model", model, "--out", out, code=3).err


def test_an_input_s_own_texts_are_no_facts(cli, out, caplog):
    cli("examples", CATALOGUE, "--out", out)
    assert "'description' is taken for the texts" in caplog.text
    assert {(row["description"], "text" in row) for row in read(out)} == {("", False)}


INPUTS = {
    "table": [
        {"id": "-a", "name": "=SUM(A1)", "+/-": -5, "tags": ["x, y", "@z"], "size": {"width": 1.5}},
        {"id": "b", "name": "'=quoted", "+/-": -0.25, "tags": ['["not a list"]'], "note": "-3 °C\nat night"},
        {"id": "c", "name": "007", "+/-": 4, "tags": [], "sold": True},
    ],
    "acts": [
        {"id": "a", "mr": "inform(name='Wren';area=east;secret=Hidden)"},
        {"id": "b", "mr": "?request(area)"},
        {"id": "c", "mr": "goodbye()"},
        {"id": "d", "mr": "?compare(name=A;price=1;name=B;price=2)"},
        {"id": "e", "mr": "inform(name=A) @ request(area=?)"},
        {"id": "f", "mr": "name[Wren], eatType[pub]"},
    ],
    "triples": [{"id": "a", "triples": [["Oslo", "country", "Norway"], ["Oslo", "secret", "Hidden"]]}],
    "records": [
        {"id": "a", "records": [{"type": "wind", "speed": [3, 5], "secret": "Hidden"}, {"type": "fog"}]}
    ],
}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
@pytest.mark.parametrize("kind", INPUTS)
def test_the_file_gives_the_same_records_back(cli, tmp_path, kind, suffix):
    source, out = tmp_path / "in.jsonl", tmp_path / f"out.{suffix}"
    source.write_text("\n".join(json.dumps(row | {"secret": "Hidden"}) for row in INPUTS[kind]))
    cli("examples", source, "--out", out, "--ignore", "secret")

    def facts(found):
        return {id: (Counter(record.facts), record.act, record.selective) for id, record in found.items()}

    assert facts(records(out, text_column="text")) == facts(records(source, ignore=("secret",)))
    if (kind, suffix) == ("table", "csv"):
        first = next(row for row in read(out) if row["id"] == "'-a")
        assert (first["name"], first["'+/-"]) == ("'=SUM(A1)", "-5")


def test_the_mark_is_no_fact_when_generating(cli, model, products, save, result, tmp_path):
    marked = save("marked.csv", [row | {"dnlg_written_by": "model-written: x"} for row in products])
    for name, source in ("plain", NEW_PRODUCTS), ("marked", marked):
        cli("generate", source, "--model", model, "--out", tmp_path / name)
        assert result(tmp_path / name).manifest["unseen_columns"] == []
    plain, found = (
        [(row["text"], row["content_hash"]) for row in result(tmp_path / name).texts]
        for name in ("plain", "marked")
    )
    assert found == plain
