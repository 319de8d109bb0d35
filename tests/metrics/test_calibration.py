"""The scorers against published figures and the official scorers' own results."""

import csv
import gzip
import json
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

import pytest
from rnnlg_baseline import baseline_texts

from dnlg.formats import ReadOptions, parse_record, plan_pieces, read_piece
from dnlg.formats.corpora.rnnlg_text import find_resource, normalise, read_mapping
from dnlg.metrics import Item, check_facts, open_protocol, score
from dnlg.metrics.rnnlg_acts import delexicalise, relexicalise

DOMAINS = ["restaurant", "hotel", "tv", "laptop"]


@cache
def read_rows(path):
    return [row for piece in plan_pieces([str(path)], ReadOptions(texts=True)) for row in read_piece(piece)]


def read_tsv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def e2e_outputs(shared, system):
    content = (shared / "calibration/e2e/primary" / f"{system}.tsv").read_text(encoding="utf-8-sig")
    lines = [[cell.strip("\"' ") for cell in line.split("\t")] for line in re.split(r"\n+", content.strip())]
    return {parse_record(mr): text for mr, text in lines[1:]}


def rnnlg_corpus(shared, domain):
    [path] = (shared / "corpora/rnnlg" / domain).glob("test.json*")
    return path, open_protocol("rnnlg", path), read_rows(path)


@pytest.mark.parametrize(("system", "bleu", "err"), [("tgen", 65.93, 3.6), ("slug", 66.19, 1.0)])
def test_e2e_published_scores(shared, system, bleu, err):
    path = shared / "corpora/e2e/testset_w_refs.csv.gz"
    outputs = e2e_outputs(shared, system)
    items = [Item(row.record, row.text, (outputs[row.record],), row.row) for row in read_rows(path)]
    scores = score(open_protocol("e2e", path), items)
    assert (scores["rows"], round(scores["bleu"], 2)) == (630, bleu)
    assert scores["err"] == pytest.approx(err, abs=0.15)


@pytest.mark.parametrize("system", ["tuda", "forge1"])
def test_faithful_template_systems_raise_no_alarm(shared, system):
    outputs = e2e_outputs(shared, system)
    assert len(outputs) == 630
    assert [error for record, text in outputs.items() for error in check_facts(record, text)] == []


def test_a_text_for_another_record_is_caught(shared):
    outputs = list(e2e_outputs(shared, "tuda").items())
    for (record, _), (_, text) in pairwise(outputs):
        assert check_facts(record, text, exact=True), text


@pytest.mark.parametrize(("domain", "bleu"), list(zip(DOMAINS, [42.60, 54.06, 39.19, 37.61], strict=True)))
def test_rnnlg_baseline(shared, domain, bleu):
    path, protocol, rows = rnnlg_corpus(shared, domain)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        elements = json.loads("".join(line for line in file if not line.startswith("#")))
    mapping = read_mapping(find_resource(path, "mapping.pair"))
    sentences = [normalise(sentence, mapping) for _, _, sentence in elements]
    texts = baseline_texts(protocol, [row.record for row in rows], sentences)
    steps = read_tsv(shared / "calibration/rnnlg" / f"{domain}-test-steps.tsv")
    assert [text.split() for text in texts] == [step["hdc_hypothesis"].split() for step in steps]
    items = [Item(row.record, row.text, (text,), row.row) for row, text in zip(rows, texts, strict=True)]
    assert round(score(protocol, items)["bleu"], 2) == bleu


@pytest.mark.parametrize("domain", DOMAINS)
def test_rnnlg_errors_of_the_references(shared, domain):
    _, protocol, rows = rnnlg_corpus(shared, domain)
    templates = defaultdict(Counter)
    for row in rows:
        templates[protocol.key(row.record)][delexicalise(row.text, protocol.act(row.record))] += 1
    total = Counter()
    for record, repeats in Counter(row.record for row in rows).items():
        act = protocol.act(record)
        for template, times in templates[protocol.key(record)].items():
            counts = {"references": 1, **protocol.count_errors(act, relexicalise(template, act))}
            total.update({name: value * times * repeats for name, value in counts.items()})
    [official] = [row for row in read_tsv(shared / "calibration/rnnlg/scores.tsv") if row["domain"] == domain]
    found = {
        "groups": len(templates),
        "references": total["references"],
        "ref_slots": total["facts"],
        "ref_total_errors": total["missing"] + total["added"],
        "ref_categorical_errors": total["general_errors"],
    }
    assert found == {name: int(official[name]) for name in found}


@pytest.mark.parametrize(("domain", "most"), list(zip(DOMAINS, [4, 4, 7, 16], strict=True)))
def test_few_references_read_as_flipped(shared, domain, most):
    """Most of those that do are the writers' own mistakes."""
    _, protocol, rows = rnnlg_corpus(shared, domain)
    items = [Item(row.record, None, (row.text,), row.row) for row in rows]
    assert 0 < score(protocol, items)["flipped"] <= most
