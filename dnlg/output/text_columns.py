"""Texts as Arrow columns, before they are set beside their rows."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from dnlg.errors import RowError
from dnlg.output.span_lists import span_lists
from dnlg.texts import Text

Failures = list[tuple[Any, RowError]]  # the rows that can have no text

STRINGS = pa.list_(pa.string())


def text_columns(texts: Sequence[Text], explain: bool = False, trees: bool = False) -> pa.Table:
    columns = {
        "text": pa.array([text.text for text in texts], pa.string()),
        "alternatives": pa.array([text.alternatives for text in texts], STRINGS),
        "score": pa.array([text.score for text in texts], pa.float64()),
        "status": pa.array([text.status for text in texts], pa.string()),
        "omitted": pa.array([text.omitted for text in texts], STRINGS),
    }
    if trees:
        columns["tokens"] = pa.array([text.tokens for text in texts], STRINGS)
        columns["conll"] = pa.array([text.conll for text in texts], pa.string())
    if explain:
        columns["spans"] = span_lists(texts)
    return pa.table(columns)
