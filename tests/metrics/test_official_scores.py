"""Every metric against the E2E and WebNLG challenges' own figures, to the digits that were published."""

import csv
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from dnlg.formats import ReadOptions, parse_record, plan_pieces, read_piece
from dnlg.metrics import Item, open_protocol, score, score_in_full
from dnlg.metrics.meteor import Meteor
from dnlg.metrics.tokens import tokenise, tokenise_references

E2E, WEBNLG = open_protocol("e2e", Path()), open_protocol("webnlg2017", Path())
EXAMPLE = "example-inputs/baseline-output.txt"
PRIMARY = [f"primary/{name}.tsv" for name in ("tgen", "slug", "harv", "zhang", "gong")]
SYSTEMS = ["uit-vietnam", "tilburg-template", "melbourne", "baseline_sorted", "tilburg-smt"]
SYSTEMS += ["upf-forge", "pkuwriter", "tilburg-nmt", "adaptcentre"]
SUFFIXES = {"all": "", "seen": "_seen", "unseen": "_unseen"}


def slow(values):
    return [pytest.param(value, marks=pytest.mark.corpora) for value in values]


@cache
def read_rows(folder, pattern):
    [path] = folder.glob(pattern)
    return [row for piece in plan_pieces([str(path)], ReadOptions(texts=True)) for row in read_piece(piece)]


def read_lines(path):
    return path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")


def official(folder, column, value):
    rows = csv.DictReader(read_lines(folder / "scores.tsv"), delimiter="\t")
    return [row for row in rows if row[column] == value]


def as_published(value, published):
    return f"{value:.{len(published.partition('.')[2])}f}"


def e2e_rows(shared):
    return read_rows(shared / "corpora/e2e", "testset_w_refs.csv*")


def e2e_items(shared, output):
    path = shared / "calibration/e2e" / output
    if output == EXAMPLE:
        groups = path.with_name("devel-conc.txt").read_text(encoding="utf-8").strip().split("\n\n")
        return [
            Item(parse_record(f"name[{at}]"), reference, (text,), at)
            for at, (text, group) in enumerate(zip(read_lines(path), groups, strict=True))
            for reference in group.split("\n")
        ]
    cells = [[cell.strip('" ') for cell in line.split("\t")] for line in read_lines(path)[1:] if line]
    texts = {parse_record(mr): text for mr, text in cells}
    return [Item(row.record, row.text, (texts[row.record],), row.row) for row in e2e_rows(shared)]


def webnlg_items(shared, system):
    texts = read_lines(shared / f"calibration/webnlg2017/submissions/{system}.txt")
    rows = read_rows(shared / "corpora/webnlg2017/test", "testdata_with_lex.xml*")
    assert len(texts) == rows[-1].row + 1
    return [Item(row.record, row.text, (texts[row.row],), row.row, row.kept) for row in rows]


def webnlg_cases(shared, system):
    return list(WEBNLG.cases(webnlg_items(shared, system)))


def check_e2e(shared, output, columns, **options):
    [row] = official(shared / "calibration/e2e", "output", output)
    scores = score_in_full(E2E, e2e_items(shared, output), **options)
    scores["bleu"] /= 100
    found = {column: as_published(scores[column.lower()], row[column]) for column in columns}
    assert found == {column: row[column] for column in columns}


def check_webnlg(shared, system, scores):
    rows = official(shared / "calibration/webnlg2017", "submission", f"{system}.txt")
    assert len(rows) == 3
    for row in rows:
        suffix = SUFFIXES[row["subset"]]
        assert as_published(scores[f"bleu{suffix}"], row["BLEU"]) == row["BLEU"]
        if "ter" in scores:
            assert scores[f"ter{suffix}"] == pytest.approx(float(row["TER"]), abs=0.002)
        if "meteor" in scores and row["METEOR"]:
            assert as_published(scores[f"meteor{suffix}"], row["METEOR"]) == row["METEOR"]


@pytest.mark.parametrize("output", [EXAMPLE, PRIMARY[0], *slow(PRIMARY[1:])])
def test_e2e(shared, output):
    check_e2e(shared, output, ["BLEU", "NIST", "ROUGE_L", "CIDEr"])


@pytest.mark.parametrize("output", [EXAMPLE, *slow(PRIMARY)])
def test_e2e_meteor(shared, meteor, output):
    check_e2e(shared, output, ["METEOR"], meteor=True)


def test_ptb_tokens(shared):
    folder = shared / "calibration/e2e/ptb-tokenised"
    items = e2e_items(shared, "primary/tgen.tsv")
    outputs = {item.record: item.best for item in items}.values()
    for name, texts in ("testset_refs.txt", [item.reference for item in items]), ("tgen.txt", outputs):
        assert [" ".join(tokenise(text, "ptb")) for text in texts] == read_lines(folder / name)


def test_webnlg_reference_tokens(shared):
    found = [tokenise_references(case.references, "webnlg") for case in webnlg_cases(shared, "melbourne")]
    for n in range(3):
        lines = read_lines(shared / f"calibration/webnlg2017/references/gold-all-cat-reference{n}.lex")
        assert [list(each[n]) if n < len(each) else [] for each in found] == [
            s.lower().split() for s in lines
        ]


@pytest.mark.parametrize(
    ("system", "team"),
    [
        ("baseline_sorted", "Baseline"),
        ("melbourne", "GKB_Unimelb"),
        ("pkuwriter", "PKUWriter"),
        ("tilburg-smt", "Tilburg_University-2"),
        ("upf-forge", "UPF-TALN"),
    ],
)
def test_webnlg_output_tokens(shared, system, team):
    folder = shared / "calibration/webnlg2017"
    found = [list(tokenise(text, "webnlg")) for text in read_lines(folder / f"submissions/{system}.txt")]
    assert found == [line.split() for line in read_lines(folder / f"teams/{team}_all-cat.txt")]


def test_webnlg_bleu_alone(shared):
    check_webnlg(shared, "melbourne", score(WEBNLG, webnlg_items(shared, "melbourne")))


@pytest.mark.parametrize("system", [*SYSTEMS[:2], *slow(SYSTEMS[2:])])
def test_webnlg_bleu_and_ter(shared, system):
    scores = score_in_full(WEBNLG, webnlg_items(shared, system))
    assert "ter" in scores
    check_webnlg(shared, system, scores)


@pytest.mark.parametrize("system", slow(system for system in SYSTEMS if system != "baseline_sorted"))
def test_webnlg_meteor(shared, meteor, system):
    scores = score_in_full(WEBNLG, webnlg_items(shared, system), meteor=True)
    assert "meteor" in scores
    check_webnlg(shared, system, scores)


@pytest.mark.parametrize(("system", "team"), [("melbourne", "GKB_Unimelb"), ("upf-forge", "UPF-TALN")])
@pytest.mark.parametrize("step", [25, *slow([1])])
def test_meteor_of_each_text(shared, meteor, system, team, step):
    log = (shared / f"calibration/webnlg2017/meteor-logs/meteor-{team}-all-cat.txt").read_text()
    expected = [float(figure) for figure in re.findall(r"Segment \d+ score:\s+(\S+)", log)]
    metric, total, found = Meteor("webnlg"), Counter(), []
    for case in webnlg_cases(shared, system)[::step]:
        [counts] = metric.count([case.rows[0].best], case.references, None)
        total.update(counts)
        found.append(metric.scores(Counter(counts))["meteor"])
    assert found == pytest.approx(expected[::step], abs=1e-9)
    if step == 1:
        final = float(re.search(r"Final score:\s+(\S+)", log)[1])
        assert metric.scores(total)["meteor"] == pytest.approx(final, abs=1e-9)
