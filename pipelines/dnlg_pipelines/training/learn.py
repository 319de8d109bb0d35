"""Training a data-to-text model: each kind of record in the corpus trains its own part of it."""

from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.kinds import part_of
from dnlg.data_to_text.settings import Settings
from dnlg.parsers import ParserSpec
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset
from dnlg_pipelines.training.learn_fields import learn_fields
from dnlg_pipelines.training.learn_tables import learn_tables
from dnlg_pipelines.training.learn_texts import count_kinds, shard
from dnlg_pipelines.training.learn_triples import learn_triples

_LEARNERS = {"fields": learn_fields, "triples": learn_triples, "tables": learn_tables}


def learn(
    engine: Engine, corpus: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> dict[str, Any]:
    """Write a model's data files into `folder`, and return figures about it."""
    if settings.method == "paper":  # it knows only fields and values
        return learn_fields(
            engine, shard(engine, corpus), dev and shard(engine, dev), parser, settings, folder
        )
    sizes, dev_sizes = count_kinds(engine, corpus), count_kinds(engine, dev) if dev else {}
    if "fields" not in sizes:  # a row or an act then gets plain wording
        store.write_json(folder / store.SURVEY, Survey(settings, PROSE, {}))
        store.write_counts(folder, {})
    statistics: dict[str, Any] = {}
    for kind, size in sizes.items():
        pairs = shard(engine, corpus, kind, size)
        held_out = shard(engine, dev, kind, dev_sizes[kind]) if dev and kind in dev_sizes else None
        part_of(folder, kind).mkdir(exist_ok=True)
        learned = _LEARNERS[kind](engine, pairs, held_out, parser, settings, part_of(folder, kind))
        statistics |= learned if kind == "fields" else {kind: learned}
    return statistics
