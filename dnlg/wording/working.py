"""Works out a wording file's `derive` and `when` for rows, as further columns."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from dnlg.formats.records.columnar import Column
from dnlg.formats.records.columns import fold
from dnlg.wording.entries import Expression, Wording

AS_OF = "as_of"


def worked_out(
    wording: Wording, columns: Mapping[str, Column], count: int, as_of: str | None
) -> dict[str | Expression, Column]:
    """By derived name, and by condition. Each may read the names that are derived above it."""
    if not (wording.derive or wording.conditions) or not count:
        return {}
    from dnlg.wording.sql import evaluate

    def constant(cell: str) -> Column:
        return Column(pa.array([cell]), np.zeros(count, np.int32))

    known = {fold(AS_OF): constant(as_of or "")} | {fold(name): column for name, column in columns.items()}

    def result(expression: Expression, is_test: bool) -> Column:
        sources = [known.get(fold(name)) or constant("") for name in expression.columns]
        return evaluate(expression, sources, count, is_test)

    found: dict[str | Expression, Column] = {}
    for name, expression in wording.derive.items():
        found[name] = known[fold(name)] = result(expression, is_test=False)
    return found | {expression: result(expression, is_test=True) for expression in wording.conditions}


def columns_of(wording: Wording, rows: Sequence[Mapping[str, str]]) -> dict[str, Column]:
    """The columns that the expressions read, from each row's cells by name."""
    folded = [{fold(name): cell for name, cell in row.items()} for row in rows]
    names = {fold(name) for each in (*wording.derive.values(), *wording.conditions) for name in each.columns}
    given = (name for name in names if any(name in row for row in folded))
    return {name: Column.of(pa.array([row.get(name, "") for row in folded], pa.string())) for name in given}
