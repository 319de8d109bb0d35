"""A first run that needs no data: train both generators on the bundled samples, and write what those lack."""

import shlex
import textwrap
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from dnlg import storage
from dnlg.formats import ReadOptions, format_record, plan_pieces
from dnlg.records import Row
from dnlg.treebank import Nodes, TreeRow, dependents
from dnlg_jobs import batch, runs
from dnlg_jobs.config import Config
from dnlg_pipelines.inputs import reading, reading_trees
from dnlg_pipelines.results import parts
from dnlg_pipelines.results.publishing import REPORT

SAMPLES = Path(__file__).parent / "samples"
CATALOGUE = SAMPLES / "catalogue.csv"
NEW_PRODUCTS = SAMPLES / "new_products.csv"
TREEBANK = SAMPLES / "treebank.conllu"
NEW_SENTENCES = SAMPLES / "new_sentences.conllu"
_SHOWN = 4


def demo(folder: Path, config: Config) -> None:
    storage.place(folder)  # refuses a URI, which would become a folder's name
    records = _describe_products(folder, config)
    trees = _realise_trees(folder / "trees", config)
    print("\nData to text. Some of the new records, and what the model wrote:")
    _show(records, folder / "out")
    print("\nDeep generation. Some of the new deep trees, and what the model wrote:")
    _show(trees, folder / "trees" / "out")
    print(f"\nThe models learned from the model-written samples in {SAMPLES}.")
    print(f"To see where each word came from, open {folder / 'out' / REPORT} in a browser.")
    print("Change a value in this record, and see what it says:\n")
    print("  " + shlex.join(["dnlg", "say", records[0], "--model", str(folder / "model"), "--top", "3"]))


def _describe_products(folder: Path, config: Config) -> list[str]:
    inputs = {"data": (str(CATALOGUE),), "input": (str(NEW_PRODUCTS),)}
    runs.run(config.model_copy(update={**inputs, "model": folder / "model", "out": folder / "out"}))
    rows = reading.stream(plan_pieces([str(NEW_PRODUCTS)], ReadOptions()))
    return [format_record(row.record) for row in rows if isinstance(row, Row)]


def _realise_trees(folder: Path, config: Config) -> list[str]:
    config = config.model_copy(update={"model": folder / "model"})
    engine, deep = batch.open_engine(config), str(folder / "deep" / "deep.conllu")
    print(batch.train(engine, config.model_copy(update={"data": (str(TREEBANK),)})))
    print(
        batch.deepen(
            engine, config.model_copy(update={"data": (str(NEW_SENTENCES),), "out": folder / "deep"})
        )
    )
    print(batch.generate(engine, config.model_copy(update={"input": (deep,), "out": folder / "out"})))
    scoring = config.model_copy(update={"references": (str(NEW_SENTENCES),), "model": None})
    runs.report(folder / "out", batch.score(engine, scoring, folder / "out"))
    rows = reading_trees.stream(plan_pieces([deep], ReadOptions()))
    return [_bracketed(row.sentence.nodes) for row in rows if isinstance(row, TreeRow)]


def _bracketed(nodes: Nodes, head: int = 0) -> str:
    """As in `buy[Past] (I nurse[Def Sing], II piano[Ind Sing])`."""
    children, parts = dependents(nodes), []
    for position in children[head]:
        node = nodes[position - 1]
        values = " ".join(feat.partition("=")[2] for feat in node.feats.split("|"))
        below = f" ({_bracketed(nodes, position)})" if children[position] else ""
        parts.append(
            f"{f'{node.relation} ' if head else ''}{node.lemma}{f'[{values}]' if values else ''}{below}"
        )
    return ", ".join(parts)


def _show(inputs: Iterable[str], out: Path) -> None:
    for given, written in islice(zip(inputs, parts.read_parts(out / "texts", ["text"]), strict=True), _SHOWN):
        print()
        print(textwrap.fill(given, 100, initial_indent="  ", subsequent_indent="  "))
        print(textwrap.fill(written["text"], 100, initial_indent="  -> ", subsequent_indent="     "))
