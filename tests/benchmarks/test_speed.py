"""The speed benchmark's logic and data. Nothing here is timed."""

import json
import os
import random

import jinja2
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.bench import RunError
from benchmarks.speed import catalogue, growing, inputs, peers, probes, summary
from benchmarks.speed.__main__ import chosen, main
from benchmarks.speed.lab import ROOT, Lab
from dnlg.formats import parse_record
from dnlg.formats.trees import check_tree, parse_tree

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="the benchmark needs Linux")

FULL = (
    "name[Aromi], eatType[pub], food[Thai], priceRange[cheap], customer rating[5 out of 5], "
    "area[riverside], familyFriendly[no], near[Burger King]"
)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, tuple(sorted(os.sched_getaffinity(0), reverse=True)))


def test_a_command_runs_on_the_chosen_core_alone(lab):
    cost, printed = lab.run("cores", ["-c", "import os; print(*os.sched_getaffinity(0))"])
    assert printed.split() == [str(lab.cores[0])]
    assert set(cost) == {"seconds", "cpu", "busy", "peak_mb"}
    assert os.sched_getaffinity(0) == set(lab.cores)


def test_a_result_is_measured_once_and_a_failure_is_not_kept(lab):
    with pytest.raises(RunError, match="no luck"):
        lab.result("one", lambda: lab.run("one", ["-c", "raise SystemExit('no luck')"]))
    assert lab.result("one", lambda: {"rows": 1}) == lab.result("one", lambda: {"rows": 2}) == {"rows": 1}
    lab.forget("one")
    assert lab.results() == {}


def test_the_command_saves_what_it_prints_and_goes_on_after_a_failure(tmp_path, capsys):
    missing = str(tmp_path / "missing")
    assert main(["--work", str(tmp_path), "--corpora", missing, "--only", "arrow", "help"]) == 1
    assert capsys.readouterr().out.strip() == (tmp_path / "speed.md").read_text().strip()
    assert list(json.loads((tmp_path / "speed.json").read_text())["measurements"]) == ["help"]


def test_names_may_be_patterns_or_groups():
    assert chosen(["*-10x", "none", "help"]) == ["train-e2e-10x", "train-ewt-10x", "help"]


def test_ratios_are_held_to_their_floors_and_aims():
    def run(rows, seconds):
        return {"rows": rows, "seconds": seconds, "statuses": {}}

    results = {"t5": run(4, 1), "cold": run(160, 1), "trees": run(160, 1), "table": run(9, 1)}
    results |= {
        "train-e2e": run(0, 110),
        "spacy": run(5, 100),
        "csv-beam-1": run(9, 4),
        "csv-beam-2": run(9, 2),
    }
    results |= {"retrain": run(0, 100) | {"again": run(0, 70)}}
    rates, training, again, workers, _ = (tables := summary.sections(results)).values()
    assert [(line["Ratio"], line["Meets"]) for line in rates[-3:]] == [
        (None, None),
        (40, "floor"),
        (40, "no"),
    ]
    assert [line["Meets"] for line in training + again + workers] == ["aim", "no", "aim"]
    assert "| 160 laptop shapes, cold | 160 | 0 | T5-small | 4 | 40 | 30 | 100 | floor |" in summary.markdown(
        "", tables
    )


def test_a_row_without_a_text_fails_the_measurement():
    with pytest.raises(ValueError, match="1 of 3"):
        probes.checked([pa.table({"text": ["Fine.", "", None]})], 3)


def test_every_restaurant_has_its_own_name_and_the_template_says_every_field(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK", 400)
    inputs.write_restaurants(path := str(tmp_path / "rows.parquet"), [parse_record(FULL)], 1000)
    table = pq.read_table(path)
    assert len(set(table["name"].to_pylist())) == 1000
    row = peers.dicts_of(table.to_batches()[0])[0]
    text = jinja2.Template(peers.TEMPLATE).render(row)
    assert all(value in text for value in row.values()) and "not family friendly" in text


def test_laptop_records_that_differ_only_in_open_values_count_once():
    written = ["inform(name=a;new=true)", "inform(new=true;name=b)", "inform(name=a;new=false)"]
    assert len(inputs.one_of_each_shape([*map(parse_record, written)])) == 2


def test_the_catalogues_have_their_widths():
    rows = catalogue.rows(2000, seed=0)
    cells = [value for row in rows for value in row.values()]
    assert (len(rows[0]), len(catalogue.CLOSED.keys() & rows[0].keys())) == (20, 8)
    assert cells.count(None) / len(cells) == pytest.approx(0.3, abs=0.01)
    (full,) = catalogue.with_texts([catalogue.record_of(30, random.Random(0))], seed=0)
    assert len(full) == 31 and all(full[field] in full["text"] for field in catalogue.OPEN)


def test_grown_pairs_have_new_words_and_shapes_and_keep_their_values():
    pairs = list(growing.more_pairs([(FULL, "Aromi serves cheap Thai dishes near Burger King.")], 4))
    records = [parse_record(mr) for mr, _ in pairs]
    assert len({tuple(fact.field for fact in record.facts) for record in records}) == 4
    for record, (_, text) in zip(records[1:], pairs[1:], strict=True):
        assert text.startswith(record.facts[0].value) and "cheap Thai" in text
        assert "Aromi" not in text and not ("serves" in text and "dishes" in text)


def test_grown_trees_are_trees_with_new_words_and_shapes():
    blocks = (ROOT / "jobs/dnlg_jobs/samples/treebank.conllu").read_text().strip().split("\n\n")[:50]
    trees = [parse_tree(block).nodes for block in growing.more_trees(blocks, 3)]
    for nodes in trees:
        check_tree(nodes)
    shapes = [tuple((node.head, node.relation) for node in nodes) for nodes in trees]
    lemmas = [{node.lemma for nodes in some for node in nodes} for some in (trees[:50], trees)]
    assert len(trees) == 150 and len(set(shapes)) > 1.5 * len(set(shapes[:50]))
    assert len(lemmas[1]) > 1.2 * len(lemmas[0])
