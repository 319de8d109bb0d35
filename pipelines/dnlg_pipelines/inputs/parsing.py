"""Parses each distinct input once, ever: what the cache holds for the same parser is looked up."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from dnlg.errors import DnlgError
from dnlg.parsers import ParserSpec, model_files
from dnlg.parsers.choice import adapter
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow import encoding, lookups
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map

STAGE = "parse"
VERSION = "1"  # raise it when the same parser model would give other parses, or they are stored otherwise


def with_parses(
    engine: Engine,
    rows: Dataset,
    kind: Any,
    inputs_of: lookups.Keys,
    parse: Callable[[list[str], Any], Iterable[lookups.Entry]],
    load: Callable[[ParserSpec], Any],
    parser: ParserSpec,
) -> Dataset:
    """Each row with the parses of its inputs. `parse(inputs, load(parser))` gives both as strings."""
    model = Broadcast(_load_from, (parser.path, load, parser), digest(parser, load.__name__))
    stage = Map(STAGE, parse, lookups.Entry, model, heavy=True, version=VERSION)
    earlier = engine.history(stage)
    new = lookups.missing(engine, "find new sentences", rows, inputs_of, earlier)
    added = engine.run(
        replace(stage, state=engine.share(model, model_files(parser))) if new.rows else stage, new
    )
    parses = engine.history(stage)
    if lost := {*earlier.parts, *added.parts} - {*parses.parts}:
        raise encoding.damaged(lost.pop().path)
    return lookups.look_up(engine, "parses", rows, kind, inputs_of, parses)


def _load_from(folder: Path, load: Callable[[ParserSpec], Any], parser: ParserSpec) -> Any:
    loaded = load(replace(parser, path=folder))
    # Its parses would be kept for ever under the name of the model that the driver saw.
    if adapter(parser.name).describe(folder, parser.lang) not in parser.model:
        raise DnlgError(
            f"The parser's model in {parser.path} changed while it was in use. Run the command again."
        )
    return loaded
