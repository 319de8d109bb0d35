"""The commands on treebanks."""

import json
import random
import shutil
import subprocess
import sys
from itertools import product

import pytest

from dnlg.formats.trees import format_conllu
from dnlg.treebank import Node, Sentence
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS, NEW_SENTENCES, TREEBANK


def blocks(path):
    return path.read_text(encoding="utf-8").strip().split("\n\n")


def save(path, sentences):
    path.write_text("".join(f"{sentence.strip()}\n\n" for sentence in sentences), encoding="utf-8")
    return path


@pytest.fixture
def deep(demo):
    return demo[0] / "trees" / "deep" / "deep.conllu"


def test_the_demo_writes_new_sentences_from_deep_trees(cli, demo, tree_model, result):
    out = demo[0] / "trees" / "out"
    first = result(out).texts[0]
    assert (first["id"], first["text"]) == ("new-001", "The nurse bought an old piano in Oslo.")
    assert first["tokens"] == ["The", "nurse", "bought", "an", "old", "piano", "in", "Oslo", "."]
    assert first["text"] in demo[1]
    scores = json.loads(
        cli("evaluate", out, "--references", NEW_SENTENCES, "--model", tree_model, "--json").out
    )
    assert scores["bleu"] > 80
    steps = "hypernode", "lemma", "intra_hypernode", "inter_hypernode"
    assert all(scores[f"{step}_accuracy"] > 88 for step in steps)


def test_deep_trees_hold_no_text_and_say_takes_one(cli, deep, tree_model):
    assert "# text" not in deep.read_text() and "bought" not in deep.read_text()
    said = cli("say", blocks(deep)[0], "--model", tree_model, "--top", 3).out.splitlines()
    assert said[0] == "The nurse bought an old piano in Oslo." and len(set(said)) == 3


def test_one_file_may_mix_levels_and_a_bad_tree_costs_only_itself(cli, deep, tree_model, tmp_path, result):
    cycle = "1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n2\tb\tb\tX\t_\t_\t3\tdep\t_\t_\n3\tc\tc\tX\t_\t_\t2\tdep\t_\t_"
    other = "1\tsee\t_\tVERB\t_\t_\t0\tROOT\t_\t_\n2\tAnna\t_\tPROPN\t_\t_\t1\tA1\t_\t_"
    file = save(tmp_path / "mixed.conllu", [cycle, blocks(deep)[0], other, blocks(NEW_SENTENCES)[0]])
    cli("generate", file, "--model", tree_model, "--out", tmp_path / "out", code=3)
    cli("generate", file, "--model", tree_model, "--out", tmp_path / "out", "--max-rejected", 0.5)
    out = result(tmp_path / "out")
    assert [row["text"] for row in out.texts] == ["The nurse bought an old piano in Oslo."] * 2
    assert [(row["row"], row["code"]) for row in out.rejected] == [(0, "cycle"), (2, "other_scheme")]
    assert out.manifest["counts"] == {"read": 4, "written": 2, "rejected": 2}


def test_workers_and_sentence_order_do_not_change_the_model(cli, tree_model, tmp_path, result):
    sentences = blocks(TREEBANK)
    random.Random(0).shuffle(sentences)
    files = [save(tmp_path / f"{half}.conllu", sentences[half::2]) for half in range(2)]
    cli("train", *files, "--model", tmp_path / "model", "--workers", 2)
    assert result(tmp_path / "model").manifest["digest"] == result(tree_model).manifest["digest"]


def test_the_user_s_own_pairs_train_a_model(cli, deep, tmp_path, result):
    cli("deepen", TREEBANK, "--out", tmp_path / "pairs")
    surface, own = tmp_path / "pairs" / "surface.conllu", tmp_path / "pairs" / "deep.conllu"
    model, out = tmp_path / "model", tmp_path / "out"
    assert "ends after 12 trees" in cli("train", surface, "--deep", deep, "--model", model, code=3).err
    assert "--deep" in cli("train", own, "--model", model, code=3).err

    cli("train", surface, "--deep", own, "--model", model)
    cli("generate", deep, "--model", model, "--out", out)
    assert result(out).texts[0]["text"] == "The nurse bought an old piano in Oslo."
    flags = "--references", NEW_SENTENCES, "--model", model, "--json"
    assert "--deep" in cli("evaluate", out, *flags, code=2).err
    assert json.loads(cli("evaluate", out, *flags, "--deep", deep).out)["hypernode_accuracy"] > 88


def invented(subject, verb, thing, plural):
    """Verb last, the article after its noun, a postposition, agreement by suffix, and another script."""
    number, ending = ("Number=Plur", "ებ") if plural else ("Number=Sing", "")
    finite = f"Mood=Ind|{number}|Person=3|Tense=Pres|VerbForm=Fin"
    nodes = (
        Node(subject, "NOUN", 5, "nsubj", number, form=subject + ending),
        Node("ქო", "DET", 1, "det", "Definite=Def|PronType=Art", form="ქო"),
        Node(thing, "NOUN", 5, "obl", "Number=Sing", form=thing),
        Node("ზუ", "ADP", 3, "case", form="ზუ"),
        Node(verb, "VERB", 0, "root", finite, form=verb + ("ნი" if plural else "ს"), space_after=False),
        Node("։", "PUNCT", 5, "punct", form="։"),
    )
    return format_conllu(Sentence(nodes))


def test_a_language_that_the_code_has_never_seen(cli, tmp_path, result):
    nouns, verbs = ["ბალ", "დომ", "ტირ", "პუკ"], ["მელა", "რიდა", "ვონა"]
    corpus = save(tmp_path / "x.conllu", [invented(*words) for words in product(nouns, verbs, nouns, (0, 1))])
    new = save(tmp_path / "new.conllu", [invented("ჟუმ", "ხეპა", "ლოფ", plural) for plural in (0, 1)])
    model, out = tmp_path / "model", tmp_path / "out"
    cli("train", corpus, "--model", model, "--lang", "xx")
    assert "6 nodes" in cli("deepen", new, "--model", model, "--out", tmp_path / "deep").out
    cli("generate", tmp_path / "deep" / "deep.conllu", "--model", model, "--out", out)
    assert [row["text"] for row in result(out).texts] == ["ჟუმ ქო ლოფ ზუ ხეპას։", "ჟუმებ ქო ლოფ ზუ ხეპანი։"]


def test_raw_text_is_a_corpus_too(cli, stanza_model, tmp_path, result):
    lines = [line.removeprefix("# text = ") for line in TREEBANK.read_text().splitlines() if "# text" in line]
    (tmp_path / "corpus.txt").write_text("\n".join(lines[:40]))
    cli("train", tmp_path / "corpus.txt", "--model", tmp_path / "model", "--parser-model", stanza_model)
    manifest = result(tmp_path / "model").manifest
    assert (manifest["parser"]["name"], manifest["counts"]["used"]) == ("stanza", 40)
    assert "nurse" in cli("say", blocks(NEW_SENTENCES)[0], "--model", tmp_path / "model").out.lower()


def test_run_scores_the_baseline_and_the_steps(cli, deep, tree_model, tmp_path, result):
    keys = {"input": deep, "references": NEW_SENTENCES, "model": tree_model, "out": tmp_path / "out"}
    (tmp_path / "job.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    flags = "--set", "baseline=true", "--set", "protocol=sr-lemma", "--json"
    scores = json.loads(cli("run", tmp_path / "job.yaml", *flags).out)
    assert scores["signature"].startswith("sr-lemma") and scores["bleu"] > 50 and scores["lemma_decisions"]
    assert {row["status"] for row in result(tmp_path / "out").texts} == {"composed"}


def test_a_mistake_of_kind_is_named(cli, deep, model, tree_model, tmp_path):
    out = "--out", tmp_path / "out"
    for arguments, message in [
        (("generate", deep, "--model", model, *out), "learned from records"),
        (("generate", NEW_PRODUCTS, "--model", tree_model, *out), "learned from trees"),
        (("generate", deep, "--model", tree_model, *out, "--keep", "id"), "--keep names a column"),
        (("generate", NEW_PRODUCTS, "--model", model, *out, "--baseline"), "`baseline` does not apply"),
        (("train", CATALOGUE, "--model", tmp_path / "m", "--scheme", "sr19"), "for a treebank"),
        (("train", TREEBANK, "--model", tmp_path / "m", "--scheme", "amr"), "dsynt"),
        (("train", TREEBANK, "--model", model), "another kind"),
        (("deepen", CATALOGUE, *out), "holds records"),
        (("deepen", TREEBANK, *out, "--model", tree_model, "--scheme", "sr19"), "learned from dsynt"),
    ]:
        assert message in cli(*arguments, code=2).err


@pytest.mark.parametrize("name", ["weights.slots.npy", "counts.parquet", "classifiers.json"])
def test_a_damaged_model_is_named(cli, deep, tree_model, tmp_path, name):
    model = shutil.copytree(tree_model, tmp_path / "model")
    (model / name).write_bytes((model / name).read_bytes()[:1000])
    assert "damaged" in cli("say", blocks(deep)[0], "--model", model, code=3).err


def test_generating_imports_no_engine_and_no_trainer(deep, tree_model):
    heavy = {"apache_beam", "sklearn", "scipy.sparse", "stanza", "spacy"}  # numba imports some of scipy
    program = (
        f"import dnlg, sys; dnlg.load(sys.argv[1]).generate(sys.argv[2]); print({heavy} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, tree_model, blocks(deep)[0]], capture_output=True)
    assert done.stdout.strip() == b"set()", done.stderr
