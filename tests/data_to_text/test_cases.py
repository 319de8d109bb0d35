"""Each folder of `cases` is a small model-written table that invites a false or garbled text."""

import json
import re
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case(cli, result, tmp_path, case):
    expected = json.loads((case / "expect.json").read_text())
    model, out = ("--model", tmp_path / "model", "--workers", 1), tmp_path / "out"
    cli("train", *case.glob("train.*"), *model, "--parser", "spacy", *expected["train_args"])
    cli("generate", *case.glob("new.*"), *model, "--out", out, *expected["generate_args"])
    for row, patterns in zip(result(out).texts, expected["rows"], strict=True):
        assert [each for each in patterns["must"] if not re.search(each, row["text"])] == [], row["text"]
        assert [each for each in patterns["must_not"] if re.search(each, row["text"])] == [], row["text"]
