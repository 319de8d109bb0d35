"""Finds the shapes that several batches have, which a job's workers would otherwise each search."""

from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress

import numpy as np

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.labelling import content_at, labelled, shapes_of
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.writer import Writer
from dnlg.errors import RowError
from dnlg.formats.records.columnar import Records


def recurring_shapes(batches: Iterable[Records], writer: Writer, choices: Choices) -> list[Shape]:
    """Those in most batches come first."""
    counts: Counter[Hashable] = Counter()
    found: dict[Hashable, Shape] = {}
    for records in batches:
        columns = labelled(records, writer, choices)
        shapes, keys = shapes_of(columns, writer.tests, choices.as_of, np.arange(len(records)))
        counts.update(keys)
        for key, row in zip(keys, shapes.examples.tolist(), strict=True):
            if counts[key] == 2:
                with suppress(RowError):  # the row is rejected when it is written
                    found[key] = content_at(columns, writer, choices, row).shape
    return list(dict.fromkeys(found[key] for key in sorted(found, key=counts.__getitem__, reverse=True)))
