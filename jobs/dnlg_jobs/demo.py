"""A first run that needs no data: train on the bundled catalogue, and describe products that it lacks."""

import shlex
import textwrap
from itertools import islice
from pathlib import Path

from dnlg.formats import ReadOptions, format_record, plan_pieces
from dnlg.records import Row
from dnlg_jobs import batch
from dnlg_jobs.config import Config
from dnlg_pipelines import publishing, reading

SAMPLES = Path(__file__).parent / "samples"
CATALOGUE = SAMPLES / "catalogue.csv"
NEW_PRODUCTS = SAMPLES / "new_products.csv"
_SHOWN = 5


def demo(folder: Path, config: Config) -> None:
    model, out = folder / "model", folder / "out"
    inputs = {"data": (str(CATALOGUE),), "input": (str(NEW_PRODUCTS),)}
    batch.run(config.model_copy(update={**inputs, "model": model, "out": out}))

    rows = reading.stream(plan_pieces([str(NEW_PRODUCTS)], ReadOptions()))
    records = {row.row: format_record(row.record) for row in rows if isinstance(row, Row)}
    print("\nSome of the new records, and what the model wrote:")
    for written in islice(publishing.read_parts(out / "texts", ["row", "text"]), _SHOWN):
        print()
        print(textwrap.fill(records[written["row"]], 100, initial_indent="  ", subsequent_indent="  "))
        print(textwrap.fill(written["text"], 100, initial_indent="  -> ", subsequent_indent="     "))
    print(f"\nThe model learned from {CATALOGUE} (a model-written sample).")
    print("Change a value in this record, and see what it says:\n")
    print("  " + shlex.join(["dnlg", "say", records[0], "--model", str(model), "--top", "3"]))
