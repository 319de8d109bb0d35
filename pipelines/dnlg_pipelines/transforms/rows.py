"""One element of a user's pipeline in, one row out: its text, or the reason why it has none."""

import hashlib
import json
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from dnlg.errors import RowError
from dnlg.formats import Piece
from dnlg.formats.cells.values import printable, write_value
from dnlg.formats.limits import MAX_VALUE
from dnlg.formats.pieces import Entry
from dnlg.formats.records.columns import find_column, fold
from dnlg.formats.records.rows import Cells, index_cells, kept_cell, make_rows, own_id
from dnlg.formats.tabular.json_rows import parse_object
from dnlg.formats.trees.reading import SENT_ID
from dnlg.models.tree_model import read_tree
from dnlg.records import Rejected, Row
from dnlg.treebank import TreeRow
from dnlg_pipelines.dataflow.stages import Broadcast
from dnlg_pipelines.generation.writing import Request, write_texts
from dnlg_pipelines.transforms.step import Step

# What Python objects can cause and files cannot, such as a kept dict whose keys are dates.
UNWRITABLE = (ArithmeticError, RecursionError, TypeError, ValueError)
_DEEPEST = 50
_JSON = json.JSONEncoder(ensure_ascii=False, sort_keys=True)


@dataclass(frozen=True)
class Answer:
    columns: dict[str, Any]  # those of the step's `texts_schema`, or of its `rejected_schema`
    rejected: bool


def answer(element: object, step: Step, model: Broadcast, problem: RowError | None = None) -> Answer:
    """`problem` is why the engine could hand over only part of the element."""
    given: Mapping[str, object] = {}
    try:
        element = given = as_mapping(element, step.trees)
    except RowError as error:
        problem = error
    piece, content = step.piece([str(name) for name in given]), _written(element)
    row = _read(given, piece, content, step.trees, problem)
    result = row if isinstance(row, Rejected) else _write(row, piece, step, model)
    columns = vars(result) if isinstance(result, Rejected) else result.to_pylist()[0]
    return Answer(columns | _labels(given, piece, content, step.trees), isinstance(result, Rejected))


def as_mapping(element: object, trees: bool) -> Mapping[str, object]:
    if isinstance(element, str):
        is_json = element.lstrip().startswith("{")
        return parse_object(element) if is_json else {"conll" if trees else "mr": element}
    if isinstance(element, Mapping):
        return element
    if hasattr(element, "_asdict"):  # a named tuple or a Beam row
        return element._asdict()
    raise RowError(
        "not_a_tree" if trees else "not_a_record",
        f"A {type(element).__name__} cannot be read. Give a string, a dict, a Beam row or a named tuple.",
    )


def _read(
    given: Mapping[str, object], piece: Piece, content: str, trees: bool, problem: RowError | None
) -> Row | TreeRow | Rejected:
    if not problem:
        try:
            if trees:
                return _read_tree(index_cells(given), piece)
            return next(make_rows([Entry(given, content)], piece))
        except RowError as error:
            problem = error
        except UNWRITABLE as error:
            problem = RowError("bad_value", f"A value cannot be read ({error}). Store it as a string.")
    return next(make_rows([Entry(problem, content)], piece))


def _read_tree(cells: Cells, piece: Piece) -> TreeRow:
    for name in piece.keep:
        kept_cell(cells, name)  # a value that cannot be copied rejects a tree, as it does a record
    if (tree := cells.get("conll", ("", None))[1]) is None:
        raise RowError("not_a_tree", "The row has nothing in `conll`. Put the tree's lines there.")
    return TreeRow(own_id(cells, piece), piece.source, 0, read_tree(tree))


def _write(row: Row | TreeRow, piece: Piece, step: Step, model: Broadcast) -> pa.Table | Rejected:
    require = sorted({(find_column(piece.columns, name) or name).strip() for name in step.choices.require})
    choices = replace(step.choices, require=tuple(require))  # as this row spells them
    return next(write_texts([row], Request(model, step.digest, choices, ())))


def _labels(given: Mapping[str, object], piece: Piece, content: str, trees: bool) -> dict[str, str | None]:
    """What ties a result to its row. As much as can be read, since a rejected row needs it most."""
    cells = {fold(str(name)): (str(name), cell) for name, cell in given.items()}
    with suppress(RowError, *UNWRITABLE):
        cells = index_cells(given)  # with the parts of nested objects
    labels: dict[str, str | None] = dict.fromkeys(("id", "row", *piece.keep))
    with suppress(RowError, *UNWRITABLE):
        labels["id"] = own_id(cells, piece)
    for name in piece.keep:
        with suppress(RowError, *UNWRITABLE):
            labels[name] = kept_cell(cells, name)
    tree = cells.get("conll", ("", None))[1] if trees else None
    if not labels["id"] and isinstance(tree, str) and (named := SENT_ID.search(tree)):
        labels["id"] = printable(named[1].strip(), MAX_VALUE)
    labels["id"] = labels["id"] or _hashed(content)
    return labels


def content_id(element: object) -> str:
    return _hashed(_written(element))


def _hashed(content: str) -> str:
    # A position would change when a task is retried or split. 128 bits keep billions of rows apart.
    return hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()[:32]


def _written(element: object, depth: int = 0) -> str:
    """The element as JSON that is the same in every process, and for any order of its columns."""
    return _JSON.encode(_plain(element, depth))


def _plain(value: object, depth: int) -> object:
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, str):
        return value
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(name): _plain(cell, depth + 1) for name, cell in value.items() if cell is not None}
    if isinstance(value, Set):
        return sorted(_written(each, depth + 1) for each in value)
    if isinstance(value, list | tuple):
        return [_plain(each, depth + 1) for each in value]
    with suppress(RowError, *UNWRITABLE):
        return write_value("", value)
    if type(value).__repr__ is object.__repr__:  # which would give its address
        return [type(value).__name__, _plain(getattr(value, "__dict__", None), depth + 1)]
    return hex(value) if isinstance(value, int) else repr(value)  # Python prints no huge number in decimal
