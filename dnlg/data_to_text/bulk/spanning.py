"""Gives each row its template's spans, moved by the lengths of its own values."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.data_to_text.bulk.joining import Joiner
from dnlg.data_to_text.realisation.fill import GAP
from dnlg.formats.records.columnar import Ints
from dnlg.output.span_lists import SPAN, span_lists
from dnlg.texts import Text


def spans_of(texts: Sequence[Text], joiner: Joiner, rows: Ints, templates: Ints) -> pa.Array:
    """`texts` are the joiner's templates, as `fill` left them."""
    own = span_lists(texts)
    places = pa.ListArray.from_arrays(own.offsets, pa.array(np.arange(len(own.values)))).take(templates)
    which, owners = places.values.to_numpy(), pc.list_parent_indices(places).to_numpy()
    starts, firsts = joiner.starts(rows, templates)
    firsts = firsts[owners]
    edges = []
    for edge in "start", "end":
        found = [_place(text.text, getattr(span, edge)) for text in texts for span in text.spans]
        pieces, within = np.array(found, np.int64).reshape(-1, 2).T
        edges.append(starts[firsts + pieces[which]] - starts[firsts] + within[which])
    rest = (column.take(which) for column in own.values.flatten()[len(edges) :])
    return pa.ListArray.from_arrays(places.offsets, pa.StructArray.from_arrays([*edges, *rest], type=SPAN))


def _place(template: str, at: int) -> tuple[int, int]:
    """The piece that holds this character, and where. Every other piece is a slot, with three gaps."""
    return 2 * (template.count(GAP, 0, at) // 3), at - 1 - template.rfind(GAP, 0, at)
