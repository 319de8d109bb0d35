"""The harness, through the real commands, on toy corpora."""

import json
import shutil
import subprocess
import sys
import tarfile
from importlib.util import find_spec

import pytest

from benchmarks import baselines, corpora, data_to_text, deep_generation, languages, runs, train_stanza
from benchmarks.__main__ import main
from benchmarks.bench import Bench, RunError
from benchmarks.tables import Cell, Column, Table, markdown


@pytest.fixture(scope="module")
def work(toys, tmp_path_factory):
    work = tmp_path_factory.mktemp("bench")
    choices = "--tables scores metrics nearest shapes unseen pooled --only restaurant hotel tv --jobs 2"
    folders = f"--work={work}", f"--corpora={toys / 'corpora'}", f"--treebanks={toys / 'treebanks'}"
    assert main([*folders, *choices.split()]) == 1
    return work


def table(work, name):
    return json.loads((work / "tables" / f"{name}.json").read_text())


def cell(table, row, part):
    (found,) = (cell for cell in table.cells if (cell.row, cell.part) == (row, part))
    return found.measure()


def test_a_missing_corpus_costs_only_its_own_rows(work):
    scores = table(work, "scores")
    assert scores["hotel"][""]["rows"] == scores["restaurant"][""]["rows"] == 6
    assert "No file matches corpora/rnnlg/tv" in scores["tv"][""]["failure"]
    written = (work / "tables" / "scores.md").read_text()
    assert f"| hotel | 6 | {scores['hotel']['']['bleu']:.2f} |" in written
    assert "| tv | failed |" in written
    assert all(heading in written for heading in ("95% interval", "Distinct bigrams", "New texts"))
    assert "| `facts` |" in (work / "tables" / "metrics.md").read_text()


def test_tables_share_their_models(work):
    assert {path.name for path in (work / "models").glob("[!.]*")} == {
        "hotel",
        "restaurant",
        "hotel+restaurant",
    }
    borrowed = table(work, "unseen")["hotel, trained on restaurant"][""]
    scores = table(work, "scores")
    assert borrowed["model"] == scores["restaurant"][""]["model"]
    assert borrowed["bleu"] < scores["hotel"][""]["bleu"]
    assert borrowed["fallback"] > scores["hotel"][""]["fallback"]


def test_a_pooled_model_learns_from_every_member(work):
    pooled = table(work, "pooled")
    assert len({row["pooled"]["model"] for row in pooled.values()}) == 1
    assert runs.manifest(Bench(work), "models/hotel+restaurant")["counts"]["used"] == 48


def test_the_nearest_text_is_wrong_only_for_new_shapes(work):
    everywhere, new = table(work, "nearest")["hotel"], table(work, "shapes")["hotel"]
    assert (everywhere["nearest"]["rows"], everywhere["nearest"]["missing"]) == (6, 2)
    assert (new["nearest"]["rows"], new["nearest"]["missing"]) == (2, 2)
    assert (new["own"]["rows"], new["own"]["rows_without_text"]) == (2, 0)
    assert new["own"]["bleu"] != new["nearest"]["bleu"]
    assert everywhere["own"]["texts_per_row"] == 1


def test_rows_are_scored_as_evaluate_scores_them(work):
    entries = corpora.entries(work, corpora.references("hotel"))
    lines = (work / "out" / "hotel" / "nearest.txt").read_text().splitlines()
    texts = {entry[0].record: line for entry, line in zip(entries, lines, strict=True)}
    ours = baselines.score_entries(work, "hotel", entries, texts)
    theirs = table(work, "nearest")["hotel"]["nearest"]
    assert 0 < ours["bleu"] == theirs["bleu"] < 100


def test_a_set_of_triples_is_scored_once_against_all_its_texts(tmp_path):
    def write(name, *entries):
        body = "".join(
            f'<entry category="{category}"><modifiedtripleset><mtriple>{who} | {link} | {where}</mtriple>'
            f"</modifiedtripleset><lex>{who} was once in {where}.</lex><lex>{where} had {who}.</lex></entry>"
            for category, who, link, where in map(str.split, entries)
        )
        path = tmp_path / "corpora" / "webnlg2017" / name
        path.parent.mkdir(parents=True)
        path.write_text(f"<benchmark><entries>{body}</entries></benchmark>")

    write("train/people.xml", "Astronaut Ada home Oslo")
    write("test/testdata_with_lex.xml", "Astronaut Bo home Rome", "Artist Cy tour Bern")
    bench = Bench(tmp_path)
    whole, new = baselines.nearest(bench, "webnlg"), baselines.new_shapes(bench, "webnlg", baseline=True)
    assert (whole["rows"], whole["rows_unseen"], whole["bleu"]) == (2, 1, pytest.approx(100))
    assert (new["rows"], new["rows_unseen"], new["bleu"]) == (1, 1, pytest.approx(100))


def test_a_second_run_redoes_nothing_and_keeps_the_times(work):
    assert runs.own(Bench(work), "hotel") == table(work, "scores")["hotel"][""]


def test_widths_methods_and_parsers_reach_dnlg(work, stanza_model):
    bench = Bench(work)
    cell(data_to_text.beams(bench, ["hotel"]), "hotel", "5")
    assert runs.manifest(bench, "out/hotel/hotel-beam-5")["settings"]["beam"] == 5
    cell(data_to_text.paper(bench, ["hotel"]), "hotel", "paper")
    assert runs.manifest(bench, "models/hotel-paper")["settings"]["method"] == "paper"
    (work / "stanza").mkdir()
    (work / "stanza" / "en").symlink_to(stanza_model / "en")
    (work / "stanza" / train_stanza.REPORT).write_text("{}")
    cell(data_to_text.parsers(bench, ["restaurant"]), "restaurant", "stanza")
    assert runs.manifest(bench, "models/restaurant-stanza")["parser"]["name"] == "stanza"


def test_the_support_table_sets_the_default_beside_the_common_run(work):
    bench = Bench(work)
    both = data_to_text.support(bench, ["hotel"])
    assert cell(both, "hotel", "common") == table(work, "scores")["hotel"][""]
    assert cell(both, "hotel", "strict")["rows"] == 6
    for model, support in ("hotel", "common"), ("hotel-strict", "strict"):
        assert runs.manifest(bench, f"out/hotel/{model}")["model"]["support"] == support


def test_rel2text_is_written_by_the_model_of_a_packed_webnlg_2020(tmp_path):
    entries = "".join(
        f"<entry><modifiedtripleset><mtriple>{who} | home | {where}</mtriple></modifiedtripleset>"
        f"<lex>{who} lives in {where}.</lex></entry>"
        for who, where in zip(["Ada", "Bo", "Cy", "Di"], ["Oslo", "Rome", "Bern", "Graz"], strict=True)
    )
    (tmp_path / "homes.xml").write_text(f"<benchmark><entries>{entries}</entries></benchmark>")
    for corpus in "webnlg2020", "rel2text":
        (tmp_path / "corpora" / corpus).mkdir(parents=True)
    with tarfile.open(tmp_path / "corpora/webnlg2020/train.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "homes.xml", "train/1triples/homes.xml")
    row = {"in": "<head> Eve <rel> home <tail> Lund", "out": "Eve lives in Lund."}
    (tmp_path / "corpora/rel2text/test.json").write_text(json.dumps({"data": [row]}))
    bench = Bench(tmp_path)
    figures = runs.own(bench, "rel2text")
    assert figures["model"] == runs.manifest(bench, "models/webnlg2020")["digest"]
    assert (figures["rows"], figures["coverage"]) == (1, 100)
    assert figures["signature"].startswith("plain-lc")
    assert [path.name for path in (tmp_path / "corpora/webnlg2020").iterdir()] == ["train.tar.gz"]


def test_a_language_reuses_its_parser_and_splits_its_treebank(toys, stanza_model, tmp_path):
    work = tmp_path / "work"
    parser = shutil.copytree(stanza_model, work / "languages/en/stanza")
    (parser / "report.json").write_text('{"las": 50}')
    bench = Bench(work)
    bench.link("treebanks", toys / "treebanks")
    flags, report = languages.parser_and_morphology(bench, "en", "en_ewt")
    assert report == {"las": 50}
    assert flags[flags.index("--parser-model") + 1] == str(parser)
    assert runs.manifest(bench, flags[flags.index("--morphology") + 1])["counts"]["read"] == 67
    splits = (work / f"languages/en/treebank/{split}.conllu.gz" for split in ("train", "dev", "test"))
    assert [len(train_stanza.sentences_in(split)) for split in splits] == [67, 4, 4]


def test_a_real_table_has_default_settings_and_a_record_counts_once(tmp_path, capsys):
    def rows(names):
        for number, name in enumerate(names):
            cells = {"id": name, "name": name, "age": 30 + number}
            yield from (cells | {"text": f"{name} {verb} {30 + number}."} for verb in ("is", "has turned"))

    (tmp_path / "real" / "people").mkdir(parents=True)
    for split, names in ("train", ["Ada", "Bo", "Cy", "Di", "Eve", "Flo"]), ("test", ["Gus", "Hal"]):
        (tmp_path / "real" / "people" / f"{split}.jsonl").write_text("\n".join(map(json.dumps, rows(names))))
    flags = ["--tables", "real", "--work", str(tmp_path / "work")]
    assert main([*flags, "--real", str(tmp_path / "real"), "--only", "people"]) == 0
    figures = table(tmp_path / "work", "real")["people"][""]
    assert (figures["rows"], figures["unsupported"], figures["coverage"]) == (2, 0, 100)
    assert runs.manifest(Bench(tmp_path / "work"), "models/real/people")["settings"]["support"] == "strict"
    assert "| people | 2 |" in capsys.readouterr().out
    for wrong in [], ["--real", str(tmp_path / "real"), "--only", "films"]:
        with pytest.raises(SystemExit, match="2"):
            main([*flags, *wrong])


def test_a_treebank_is_deepened_generated_and_scored(work):
    figures = cell(deep_generation.steps(Bench(work)), "English EWT, `dsynt`", "")
    assert figures["rows"] == 10
    assert 40 < figures["words"] < 90
    assert figures["hypernode_accuracy"] > 50


@pytest.mark.parametrize("corpus", corpora.CORPORA)
def test_every_corpus_has_a_configuration(corpus):
    assert corpora.training(corpus).names
    assert corpora.references(corpus).names


def test_a_failed_command_is_tried_once(tmp_path):
    bench = Bench(tmp_path)
    for _ in range(2):
        with pytest.raises(RunError, match="exit code 1: no luck"):
            bench.python("job", "-c", "print(file=open('tries', 'a'), flush=True); exit('no luck')")
    assert (tmp_path / "tries").read_text() == "\n"


def test_a_missing_folder_is_a_usage_error(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--corpora", str(tmp_path / "none"), "--work", str(tmp_path / "work")])
    assert "none is not a folder" in capsys.readouterr().err


def test_a_table_has_only_the_columns_that_some_row_fills():
    columns = [Column(key.upper(), f"{{{key}:.1f}}") for key in ("bleu", "ter", "err")]
    results = {"a": {"": {"bleu": 1.25, "err": 0.0}}, "b": {"": {"bleu": 2.0}}, "c": {"": {"failure": "X"}}}
    assert markdown(Table("T", "", "Corpus", [Cell("a", "", dict)], columns), results) == (
        "## T\n\n| Corpus | BLEU | ERR |\n|---|--:|--:|\n| a | 1.2 | 0.0 |\n| b | 2.0 |  |\n"
        "| c | failed | failed |\n\n- Failed: c: X\n"
    )


def test_attachment_scores_ignore_subtypes_and_multiword_tokens():
    def conllu(*words):
        return "\n".join("{}\tw\tw\t{}\t_\t_\t{}\t{}\t_\t_".format(*word.split()) for word in words)

    gold = conllu("1-2 _ _ _", "1 X 2 nmod:poss", "2 X 0 root", "3 X 2 obj", "4 X 2 punct")
    parsed = conllu("1 X 2 nmod", "2 X 0 root", "3 X 2 obl", "4 X 3 punct")
    assert train_stanza.accuracy(gold, parsed) == {"upos": 100, "uas": 75, "las": 50}


@pytest.mark.skipif(not find_spec("stanza"), reason="Stanza is not installed")
def test_the_trained_stanza_model_is_a_parser_model(toys, tmp_path):
    # In a process of its own, because the trainers reseed and reconfigure the one they run in.
    script = (
        "import sys; from pathlib import Path; from benchmarks.train_stanza import train\n"
        "from dnlg.parsers import choose_parser, load_parser\n"
        "treebank, model = map(Path, sys.argv[1:])\n"
        "train(treebank, model, '--max_steps 30 --eval_interval 15')\n"
        "print(len(load_parser(choose_parser('stanza', 'en', model)).parse([['Dogs', 'bark']])[0]))"
    )
    command = [sys.executable, "-c", script, toys / "treebanks" / "en_ewt", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.stdout.split()[-1:] == ["2"], done.stderr
    report = json.loads((tmp_path / train_stanza.REPORT).read_text())
    assert 10 < report["las"] <= report["uas"]
