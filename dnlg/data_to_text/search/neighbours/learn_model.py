"""Fits one family's model to its aligned, parsed examples."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dnlg.data_to_text.alignment.cells.aligner import CellStyle
from dnlg.data_to_text.search.neighbours.features import VALUE, features_of, learn_columns
from dnlg.data_to_text.search.neighbours.learn_forest import learn_forest
from dnlg.data_to_text.search.neighbours.learn_meanings import learn_licences
from dnlg.data_to_text.search.neighbours.patterns import Example, Pattern
from dnlg.data_to_text.search.neighbours.store import FamilyModel
from dnlg.data_to_text.tokens import Tokens

SAMPLE = 6_000  # examples for the columns and the words' trees; the forest has them all


def learn_model(examples: Sequence[Example], cell_style: CellStyle) -> FamilyModel:
    """The examples must come in the order of their content's hash."""
    tables = [cell_style.labelled(example.record) for example in examples]
    columns = learn_columns(map(features_of, tables[:SAMPLE]))
    matrix = np.vstack([columns.matrix([features_of(table)]) for table in tables])
    licences = learn_licences(examples[:SAMPLE], tables[:SAMPLE], matrix[:SAMPLE], columns.names)
    # A value that changes no word, as most names do not, would only scatter the neighbours.
    splits = licences.trees.children[:, 0] != licences.trees.children[:, 1]
    telling = set(licences.trees.column[splits].tolist())
    used = [
        place for place, name in enumerate(columns.names) if place in telling or not name.startswith(VALUE)
    ]

    parses: dict[Tokens, Counter[Pattern]] = defaultdict(Counter)
    for example in examples:
        for pattern in example.patterns:
            parses[pattern.tokens][pattern] += 1
    numbers = {tokens: number for number, tokens in enumerate(parses)}
    stored = {
        "patterns": ([[numbers[p.tokens] for p in e.patterns] for e in examples], pa.int32()),
        "text": ([[said.text for said in e.said] for e in examples], pa.string()),
        "value": ([[said.value for said in e.said] for e in examples], pa.string()),
        "error": ([[said.error for said in e.said] for e in examples], pa.float64()),
        "labels": ([[label for label, cell in t.items() if not cell.part] for t in tables], pa.string()),
        "values": (
            [[c.value * (c.number is None) for c in t.values() if not c.part] for t in tables],
            pa.string(),
        ),
    }
    return FamilyModel(
        cell_style,
        columns,
        licences,
        learn_forest(examples, matrix, used or [0]),
        [counts.most_common(1)[0][0] for counts in parses.values()],
        pa.table({name: pa.array(rows, pa.list_(kind)) for name, (rows, kind) in stored.items()}),
    )
