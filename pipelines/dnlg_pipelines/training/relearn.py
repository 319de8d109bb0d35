"""Trains on the rows that a format-1 model stores. `dnlg.migration` runs this in a process of its own."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from dnlg.data_to_text.settings import Settings
from dnlg.errors import DnlgError, UsageError
from dnlg.formats.cells.column_types import describe_types, learned_types
from dnlg.migration.training_rows import training_rows
from dnlg.models.loading import DATA_TO_TEXT
from dnlg.parsers import ParserSpec, choose_parser
from dnlg.records import Row
from dnlg.storage import Place
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Map
from dnlg_pipelines.engines import engine_named
from dnlg_pipelines.results import publishing, rejections
from dnlg_pipelines.training.train import learn_into

PARSER_MODEL = "DNLG_PARSER_MODEL"  # a manifest does not say where its --parser-model was


def relearn(engine: Engine, old: Path, copy: Path) -> publishing.Manifest:
    was = publishing.read_manifest(old)
    stored, columns = was["settings"], was["columns"]
    settings = Settings(method=stored["method"], lang=stored["lang"], require=tuple(stored["require"]))
    spec = _parser(was["parser"])

    def build(staging: Place) -> publishing.Manifest:
        planned = engine.create("model", [[(str(old), tuple(columns["ignore"]))]])
        corpus = engine.run(Map("read", _read, Row), planned)
        # No number gains or loses a zero, or `--previous` would no longer know its row.
        types = learned_types((row.record for row in corpus.read()), ())
        typed = columns | {"types": describe_types(tuple(replace(each, places=None) for each in types))}
        return {
            **learn_into(staging, engine, corpus, None, spec, settings, typed, replaced=old),
            "migrated_from": {key: was[key] for key in ("format_version", "digest")},
            "settings": stored | asdict(settings),
            "inputs": was["inputs"],  # they say how its values were spelled
            "dev": None,
            "counts": {"read": corpus.rows, "used": corpus.rows, "rejected": 0},
            "reasons": rejections.write_rejected(staging / "rejected", corpus.read_rejected()),
        }

    return publishing.produce(copy, DATA_TO_TEXT, was["fingerprint"], build)


def _read(models: list[tuple[str, tuple[str, ...]]], _: None) -> Iterator[Row]:
    for folder, ignore in models:
        yield from training_rows(Path(folder), ignore)


def _parser(stored: Mapping[str, str]) -> ParserSpec:
    """The model's own parser; or, on a machine that was set up only to generate, the default."""
    if folder := os.environ.get(PARSER_MODEL):
        return choose_parser("auto", stored["lang"], Path(folder))
    try:
        return choose_parser(stored["name"], stored["lang"])
    except UsageError as error:
        try:
            return choose_parser("auto", stored["lang"])
        except UsageError:
            raise UsageError(
                f"{error} In place of --parser-model, set {PARSER_MODEL} to its folder."
            ) from None


def main() -> None:
    """What goes to stdout is a warning for the user, and what goes to stderr the cause of a failure."""
    old, copy, stages = map(Path, sys.argv[1:])
    logging.disable(logging.WARNING)
    try:
        now = relearn(engine_named("local")(stages), old, copy)["parser"]["model"]
    except DnlgError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    then = publishing.read_manifest(old)["parser"]["model"]
    if now.partition(", ")[2] != then.partition(", ")[2]:  # the library's own version comes first
        print(
            f"The model was trained with {then}, and its copy with {now}. To use another parser model, "
            f"set {PARSER_MODEL} to its folder and remove the copy."
        )
