"""A model-written table for the tests of `dnlg examples`."""

import csv

from dnlg.formats import ReadOptions, plan_pieces
from dnlg_pipelines.inputs.reading import stream

POWER = {"mains": "plugs into the wall", "cells": "runs on batteries", "solar": "charges in the sun"}


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def records(*paths, **options):
    return {row.id: row.record for row in stream(plan_pieces(list(map(str, paths)), ReadOptions(**options)))}


def lamps(count=300):
    """Sorted, as exports are, so the first rows are all alike."""
    starts, ends = "Al Bel Cor Dun El Fen Gal Hol Ist Jor".split(), "ba dor fin gar lo mir".split()  # noqa: SIM905
    return [
        {
            "id": f"L{n}",
            "name": f"{starts[n % 10]}{ends[n // 10 % 6]}{ends[n // 60 % 6]}",
            "price": str(20 + n * 7 % 83),
            "power": list(POWER)[3 * n // count],
            "dimmable": "yes" if n % 100 > 80 else "no",
            "supplier": f"Hidden{n}",
        }
        for n in range(count)
    ]


def describe(row):
    dims = "It can be dimmed." if row["dimmable"] == "yes" else "Its brightness is fixed."
    return f"The {row['name']} costs ${row['price']}. It {POWER[row['power']]}. {dims}"
