"""Tuning on tables, in a model-written corpus that words each table in a short way or a long one."""

import json
import random

import pytest

import dnlg

TOWNS = ["Alton", "Belby", "Corwick", "Elby", "Farton", "Gilwick", "Holby", "Jarwick"]
SHORT = "The bus to {town} leaves from stand {stand}."
LONG = "For the bus that will go to {town} you should go and wait at stand {stand}."


def table(town, stand):
    return {"records": [{"type": "bus", "to": town}, {"type": "stand", "number": stand}]}


def rows(wordings, count, seed):
    draw = random.Random(seed)
    facts = [(draw.choice(TOWNS), draw.randint(20, 99)) for _ in range(count)]
    return [table(t, s) | {"text": draw.choice(wordings).format(town=t, stand=s)} for t, s in facts]


def written(path, found):
    path.write_text("".join(json.dumps(row) + "\n" for row in found))
    return path


@pytest.mark.parametrize("wording", [SHORT, LONG])
def test_the_development_set_decides_between_two_wordings(train_tables, tmp_path, wording):
    dev = written(tmp_path / "dev.jsonl", rows([wording], 80, 1))
    model = dnlg.load(train_tables(rows([SHORT, LONG], 200, 0), "--dev", dev, "--support", "common"))
    for town in TOWNS:
        assert model.generate(table(town, 41)).text == wording.format(town=town, stand=41)


def test_a_development_set_that_is_too_small_is_reported(cli, caplog, tmp_path):
    data = written(tmp_path / "rows.jsonl", rows([SHORT, LONG], 60, 0))
    dev = written(tmp_path / "dev.jsonl", rows([SHORT], 5, 1))
    cli("train", data, "--dev", dev, "--model", tmp_path / "model")
    assert "too few tables" in caplog.text
