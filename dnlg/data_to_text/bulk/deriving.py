"""Applies a model's rules to whole columns. Each rule is asked once for each distinct set of its cells."""

import pyarrow as pa

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.formats.records.columnar import Column, Records
from dnlg.formats.records.columns import fold
from dnlg.formats.records.grouping import group


def derived_columns(records: Records, ontology: Ontology) -> dict[str, Column]:
    """By name, in the order of the facts that `Rules.apply` gives each record."""
    columns = {fold(name): (name, column) for name, column in records.fields.items()}
    for rule in ontology.rules.in_order:
        sources = [columns.get(fold(name), (name, None))[1] for name in rule.sources]
        if not any(sources):
            continue
        groups = group((column.codes for column in sources if column), len(records))
        cells = (
            column.values.take(column.codes[groups.examples]).to_pylist()
            if column
            else [""] * len(groups.examples)
            for column in sources
        )
        results = [
            rule.derive(given, ontology.language) if any(given) else {} for given in zip(*cells, strict=True)
        ]
        for name in rule.names:
            old = columns.get(fold(name), (name, None))[1]
            made = pa.array([found.get(name) for found in results], pa.string()).take(groups.of)
            columns[fold(name)] = name, Column.of(made.fill_null(old.cells() if old else ""))
    return dict(columns.values())
