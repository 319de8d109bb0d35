"""For the tests of the generation step inside users' own pipelines."""

import random
from pathlib import Path

from dnlg_pipelines.dataflow import stages
from dnlg_pipelines.transforms.rows import answer
from dnlg_pipelines.transforms.step import plan_step

MR = "name[Kestrel], category[jacket], colour[red]"
OLD_MODEL = Path(__file__).parents[1] / "fixtures" / "format-1" / "records-model"
REASON = ("raw", "stage", "code", "message")
OPTIONS = {"top": 3, "explain": True, "keep": ["warehouse"], "require": ["WAREHOUSE"], "ignore": "weight"}
FLAGS = ["--top", 3, "--explain", "--keep", "warehouse", "--require", "WAREHOUSE", "--ignore", "weight"]


def comparable(rows):
    """The rows by id, without where they came from."""
    hidden = ("source", "row", *REASON)
    ordered = sorted(rows, key=lambda row: row["id"])
    return [[(name, value) for name, value in row.items() if name not in hidden] for row in ordered]


def answers(loaded, elements, **options):
    step, held = plan_step(loaded, "test", options), stages.Broadcast.of(loaded)
    return [answer(element, step, held).columns for element in elements]


def mixed_rows(products):
    """With values whose reading depends on their row, rows that are rejected, and rows without ids."""
    draw = random.Random(0)
    odd = ["1,299", "1,5", "01/02/2024", "31/01/2024", "5 March 2024", "Yes", "oui", "n/a", "#REF!", "", None]
    rows = []
    for number in range(200):
        row = draw.choice(products) | {"id": draw.choice([str(number), None]), "name": f"Kestrel {number}"}
        rows.append(row | {name: draw.choice(odd) for name in draw.sample(["weight", "colour"], number % 3)})
    return [*rows, dict.fromkeys(rows[0]) | {"warehouse": "Reno"}, *rows[:5]]
