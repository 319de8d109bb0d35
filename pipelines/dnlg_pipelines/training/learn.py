"""Training a data-to-text model. Tables of several records also train the proposer that picks among them."""

from pathlib import Path
from typing import Any

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.kinds import TABLES
from dnlg.data_to_text.settings import Settings
from dnlg.parsers import ParserSpec
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset
from dnlg_pipelines.training.learn_fields import learn_fields
from dnlg_pipelines.training.learn_tables import learn_tables
from dnlg_pipelines.training.learn_texts import corpus_of, count_kinds, find_row_types


def learn(
    engine: Engine, corpus: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> dict[str, Any]:
    """Write a model's data files into `folder`, and return figures about it."""
    if settings.method == "paper":  # it knows only fields and values
        blank = Ontology(settings, PROSE, {})
        return learn_fields(
            engine, corpus_of(engine, corpus), corpus_of(engine, dev) if dev else None, parser, blank, folder
        )
    types = find_row_types(engine, corpus)
    blank, sizes = Ontology(settings, PROSE, {}, row_types=types), count_kinds(engine, corpus, types)
    dev_sizes = count_kinds(engine, dev, types) if dev else {}
    held_out = {kind: corpus_of(engine, dev, kind, types) for kind in sizes if dev and kind in dev_sizes}
    statistics: dict[str, Any] = {}
    if "fields" in sizes:
        pairs = corpus_of(engine, corpus, "fields", types)
        statistics = learn_fields(engine, pairs, held_out.get("fields"), parser, blank, folder)
    else:  # any other record then gets plain wording
        store.write_json(folder / store.ONTOLOGY, blank)
        store.write_counts(folder, {})
    if "tables" in sizes:
        (folder / TABLES).mkdir()
        tables = corpus_of(engine, corpus, "tables", types).in_order(engine)
        judges = held_out["tables"].in_order(engine) if "tables" in held_out else None
        statistics[TABLES] = learn_tables(engine, tables, judges, parser, settings, folder / TABLES)
    return statistics
