import gzip
import hashlib
import json
import re
import sys
from collections import Counter

import pytest

import dnlg
from dnlg.lm import LanguageModel, ngrams, write_arpa
from dnlg.lm.user import GAP, SILENT, UserModel
from dnlg.utils.ragged import Ragged
from dnlg_jobs.demo import CATALOGUE

pytest.importorskip("kenlm")


def arpa(path, sentences):
    write_arpa(Counter(ngram for line in sentences for ngram in ngrams(line.split(), 3)), 3, path)
    return path


def mean(model, *tokens):
    numbers = [model.number(token) if isinstance(token, str) else token for token in tokens]
    return model.measure(Ragged.of([numbers]))[0]


def test_a_text_is_scored_by_sentence_and_not_across_a_slot(tmp_path):
    path = arpa(tmp_path / "a.arpa", ["it is cheap .", "it is a pub ."])
    user, own = UserModel(path), LanguageModel(path)
    sentence = ["it", "is", "cheap", "."]
    assert mean(user, *sentence, SILENT, *sentence) == pytest.approx(own.score(sentence) / 5, abs=1e-5)
    apart = own.score(["it"], end=False) + own.score(["cheap", "."], begin=False)
    assert mean(user, "it", GAP, "cheap", ".") == pytest.approx(apart / 4, abs=1e-5)


def test_a_model_in_capitals_without_punctuation_serves(tmp_path):
    path = arpa(tmp_path / "a.arpa", ["IT IS CHEAP", "IT IS A PUB"])
    expected = LanguageModel(path).score(["IT", "IS", "CHEAP"]) / 4
    assert mean(UserModel(path), "it", ",", "is", "cheap", ".") == pytest.approx(expected, abs=1e-5)


@pytest.fixture
def corpus(tmp_path):
    lines = [f"Item{n},{n + 11},Item{n} {'costs' if n % 2 else 'fetches'} ${n + 11}." for n in range(36)]
    (tmp_path / "train.csv").write_text("\n".join(["name,price,text", *lines]))
    return tmp_path / "train.csv"


def test_the_model_sways_the_wording_and_travels_with_what_was_trained(cli, corpus, tmp_path):
    digests = set()
    for liked in "costs", "fetches":
        plain = arpa(tmp_path / "a.arpa", [f"it {liked} $ 5 .", f"{liked} $"] * 200).read_bytes()
        (tmp_path / "a.arpa.gz").write_bytes(gzip.compress(plain))
        cli("train", corpus, "--model", tmp_path / "m", "--lm", tmp_path / "a.arpa.gz", "--parser", "spacy")
        (tmp_path / "a.arpa.gz").unlink()
        model = dnlg.load(tmp_path / "m")
        assert re.match(rf"Kiln {liked} \$7", model.generate({"name": "Kiln", "price": 7}).text)
        manifest = json.loads((tmp_path / "m" / "manifest.json").read_text())
        assert manifest["lm"]["sha256"] == hashlib.sha256(plain).hexdigest()
        digests.add(model.digest)
    assert len(digests) == 2


@pytest.mark.parametrize(
    ("name", "content"), [("a.arpa", b"a,b\n"), ("a.bin", b"\xff\xfe\0"), ("a.arpa", b""), ("a.gz", b"plain")]
)
def test_a_file_that_is_no_language_model_is_named(cli, corpus, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert name in cli("train", corpus, "--model", tmp_path / "m", "--lm", tmp_path / name, code=3).err
    assert not (tmp_path / "m").exists()


def test_what_cannot_use_one_refuses_it(cli, corpus, tmp_path, monkeypatch):
    def refusal(data, *flags, lm=tmp_path / "a.arpa"):
        return cli("train", data, "--model", tmp_path / "m", "--lm", lm, *flags, code=2).err

    arpa(tmp_path / "a.arpa", ["a b"])
    assert "is not a file" in refusal(corpus, lm=tmp_path / "none")
    assert "--method paper has none" in refusal(corpus, "--method", "paper")
    assert "holds trees" in refusal(CATALOGUE.with_name("treebank.conllu"))
    table = {"records": [{"type": "wind", "speed": 9}, {"type": "sky"}], "text": "The wind is 9 mph."}
    (tmp_path / "tables.jsonl").write_text(json.dumps(table))
    assert "the data has none" in refusal(tmp_path / "tables.jsonl")
    monkeypatch.setitem(sys.modules, "kenlm", None)
    assert "pip install" in refusal(corpus)
