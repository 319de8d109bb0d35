"""Tables whose texts were not written to match their columns, with default settings and no flag for any."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks import runs
from benchmarks.bench import Bench
from benchmarks.runs import Figures
from benchmarks.tables import Cell, Column, Table

LINK = "real"  # their folder's name in the work folder


def names_in(folder: Path) -> list[str]:
    """A table is a folder with a `train.*` and a `test.*`, in any format."""
    return sorted({path.parent.name for path in folder.glob("*/train.*") if any(path.parent.glob("test.*"))})


def real(bench: Bench, names: Sequence[str]) -> Table:
    columns = (
        Column("Records", "{rows:,}"),
        Column("BLEU", "{bleu:.2f}"),
        Column("Unsupported", "{unsupported:.1f}%"),
        *(Column(f"By {kind}", f"{{unsupported_{kind}s:.1f}}%") for kind in ("name", "number", "value")),
        Column("Coverage", "{coverage:.1f}%"),
        Column("References: unsupported", "{unsupported_references:.1f}%"),
        Column("References: coverage", "{coverage_references:.1f}%"),
        Column("`fallback`", "{fallback:.1f}%"),
        Column("Rejected", "{rejected:,}"),
        Column("Train", "{train_seconds:.0f} s"),
    )
    note = "Default settings and spaCy, under `plain-lc`: a record counts once, against all its texts."
    return Table(
        "Real tables", note, "Table", [Cell(n, "", partial(_score, bench, n)) for n in names], columns
    )


def _score(bench: Bench, name: str) -> Figures:
    model, out = f"models/{LINK}/{name}", f"out/{LINK}/{name}"
    train, test = (
        sorted(str(path.relative_to(bench.work)) for path in (bench.work / LINK / name).glob(f"{split}.*"))
        for split in ("train", "test")
    )
    keys = {
        "data": train,
        "references": test,
        "model": model,
        "out": out,
        "parser": "spacy",
        "protocol": "plain-lc",
    }
    conf = bench.work / "conf" / f"{name}.yaml"
    conf.parent.mkdir(exist_ok=True)
    conf.write_text(json.dumps(keys, ensure_ascii=False), "utf-8")  # JSON is YAML
    scores = json.loads(bench.dnlg(out, "run", conf, "--json"))
    return runs.figures(scores, runs.manifest(bench, model), runs.manifest(bench, out))
