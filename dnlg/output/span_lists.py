"""The spans of texts as an Arrow column."""

from collections.abc import Iterable

import pyarrow as pa

from dnlg.texts import Text

SPAN = pa.struct(
    [
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("origin", pa.string()),
        ("field", pa.string()),
        ("fragment", pa.string()),
        ("rows", pa.list_(pa.string())),
        ("support", pa.string()),
    ]
)


def span_lists(texts: Iterable[Text]) -> pa.Array:
    return pa.array([list(map(vars, text.spans)) for text in texts], pa.list_(SPAN))
