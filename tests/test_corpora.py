"""The floors on the public corpora. One small corpus runs with the other tests; see `make test-corpora`."""

import json
import re
from pathlib import Path

import pytest

import dnlg

CONF = Path(__file__).parents[1] / "conf"
corpora = pytest.mark.corpora


@pytest.fixture
def run(cli, shared, result, tmp_path, monkeypatch):
    (tmp_path / "corpora").symlink_to(shared / "corpora")
    monkeypatch.chdir(tmp_path)

    def run(name, fallback=0.02):
        flags = "--set", "model=model", "--set", "out=out", "--set", "parser=spacy", "--json"
        scores = json.loads(cli("run", CONF / f"{name}.yaml", *flags).out)
        output = result(tmp_path / "out")
        assert not output.rejected
        assert sum(row["status"] == "fallback" for row in output.texts) <= fallback * len(output.texts)
        for text in (text for row in output.texts for text in (row["text"], *row["alternatives"])):
            assert not re.search(r"[⟦⟧⟪⟫]", text)
        return scores, [row["text"] for row in output.texts]

    return run


@pytest.mark.parametrize(
    ("domain", "floor"),
    [
        ("restaurant", 77.9),
        pytest.param("hotel", 86.4, marks=corpora),
        pytest.param("tv", 52.2, marks=corpora),
        pytest.param("laptop", 51.6, marks=corpora),
    ],
)
def test_rnnlg(run, domain, floor):
    scores, _ = run(f"rnnlg-{domain}")
    assert scores["bleu"] >= floor
    assert scores["err"] <= 0.1
    assert scores["flipped"] == 0
    assert scores["distinct_texts_per_row"] >= 4.5

    denial = dnlg.load("model").generate("inform_no_match(pricerange=cheap;near=x;wifi=yes)", top=5)
    assert all(re.search(r"\b(no|not|cannot)\b", text) for text in (denial.text, *denial.alternatives))


@corpora
def test_e2e(run):
    scores, texts = run("e2e")
    assert len(texts) == 630
    assert scores["bleu"] >= 65.3
    assert scores["err"] <= 0.1
    for text in texts:
        assert re.fullmatch(r"[A-Z].*[.!]", text)
        assert not re.search(r"\. [a-z]", text)
        assert not re.search(r"\b(\w+) \1\b|\ba [aeiou]|\ban [^aeiou]", text.lower())

    new = {"name": "Zuzu's", "food": "Ethiopian", "priceRange": "£40-50", "near": "the Old Mint"}
    found = dnlg.load("model").generate(new, top=5)
    assert found.status == "learned"
    assert all(value in text for value in new.values() for text in (found.text, *found.alternatives))


@corpora
def test_webnlg(run):
    scores, texts = run("webnlg", fallback=0.5)  # half of its entries are of categories never seen
    assert len(texts) == 1862
    assert scores["bleu_seen"] >= 60.3 and scores["bleu_unseen"] >= 47 and scores["bleu"] >= 54.4
    assert scores["missing"] <= 2  # the checker takes both for parts of a third, `Bacon,sausage`


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("robocup", 33.6),
        pytest.param("atis", 41.5, marks=corpora),
        pytest.param("weathergov", 64.2, marks=corpora),
    ],
)
def test_tables(run, name, floor):
    scores, _ = run(name, fallback=0.1)
    assert scores["bleu"] >= floor
    assert scores["err"] <= (0 if name == "weathergov" else 0.5)  # the checker takes `arg1` for a number


@corpora
def test_the_paper_s_method_alone(run):
    scores, _ = run("paper")
    assert scores["bleu"] >= 40
