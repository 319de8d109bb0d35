"""Each folder of `cases` is a small model-written table that invites a false or garbled text."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import dnlg
from benchmarks.bench import Bench
from benchmarks.languages import parser_and_morphology
from dnlg.choices import Choices
from dnlg.formats import ReadOptions, plan_pieces
from dnlg.formats.records.batches import read_batches
from dnlg.formats.records.columnar import Records

CASES = {
    case: json.loads((case / "expect.json").read_text("utf-8"))
    for case in sorted((Path(__file__).parent / "cases").iterdir())
}


@pytest.fixture(scope="module")
def bench(shared, pytestconfig):
    """Its parsers take a quarter of an hour each to train, so they are kept."""
    bench = Bench(pytestconfig.cache.mkdir("parsers"))
    bench.link("treebanks", shared / "treebanks")
    return bench


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, id=c.name, marks=[pytest.mark.corpora] * ("treebank" in CASES[c])) for c in CASES],
)
def test_a_case(cli, result, request, tmp_path, case):
    expected, parser = CASES[case], ("--parser", "spacy")
    if "treebank" in expected:
        parser, _ = parser_and_morphology(
            request.getfixturevalue("bench"), expected["lang"], expected["treebank"]
        )
    model, out = ("--model", tmp_path / "model", "--workers", 1), tmp_path / "out"
    cli("train", *case.glob("train.*"), *model, *parser, *expected["train_args"])
    cli("generate", *case.glob("new.*"), *model, "--out", out, *expected["generate_args"])
    for row, patterns in zip(result(out).texts, expected["rows"], strict=True):
        assert [each for each in patterns["must"] if not re.search(each, row["text"])] == [], row["text"]
        assert [each for each in patterns["must_not"] if re.search(each, row["text"])] == [], row["text"]

    # In bulk, the spans are those that each row gets alone.
    loaded, choices = dnlg.load(tmp_path / "model"), Choices(explain=True)
    (piece,) = plan_pieces([str(*case.glob("new.*"))], ReadOptions(texts=False, types=loaded.columns.types))
    for rows in (batch.accepted for batch in read_batches(piece, lambda _: 100)):
        if isinstance(rows, Records):
            twice = rows.take(np.arange(len(rows)).repeat(2))
            assert loaded.write_table(twice, choices)[0] == loaded.write_table(list(twice.rows()), choices)[0]
