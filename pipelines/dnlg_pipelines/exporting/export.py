"""An output's texts as one file, in the format that its extension names."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.output.texts_table import texts_schema
from dnlg.storage import Place
from dnlg_pipelines.dataflow import encoding
from dnlg_pipelines.dataflow.dataset import holds
from dnlg_pipelines.exporting.earlier import is_export
from dnlg_pipelines.exporting.files import (
    LINE_BREAK,
    check_target,
    is_among,
    is_corpus,
    publish,
    write_delimited,
    write_jsonl,
)
from dnlg_pipelines.exporting.with_input import write_with_input
from dnlg_pipelines.exporting.xlsx import Cell, write_workbook
from dnlg_pipelines.results.published import Published

_log = logging.getLogger(__name__)


def write_export(output: Published, file: Place, force: bool = False, with_input: bool = False) -> None:
    """`file` appears only once it is whole. Without `force`, it replaces nothing but an earlier export."""
    write = _WRITERS.get(suffix := PurePath(file.name).suffix.lower())
    if not write:
        raise UsageError(f"{file} names no format. End its name with one of {', '.join(_WRITERS)}.")
    if with_input:
        if suffix in (".txt", ".conllu"):
            raise UsageError(
                f"{file} can hold no columns. End its name with .csv, or leave --with-input out."
            )
        write = partial(write_with_input, suffix)
    target = file.resolve()
    check_target(file, output.folder)
    if is_among(target, output.manifest["inputs"]):
        raise UsageError(f"{file} is the input that {output.folder} was written for. Choose another name.")

    def approve(content: str) -> None:
        if not force and _would_lose(target, content, suffix, output):
            raise UsageError(
                f"{file} is not an earlier export, or has been changed since. "
                "Choose another name, or replace it with --force."
            )

    publish(file, partial(write, output), approve)


def _is_corpus(output: Published, target: Place) -> bool:
    """An export whose texts were corrected, and then trained on, still has an export's columns."""
    with suppress(DnlgError):  # the model may be out of reach
        return is_corpus(target, storage.place(output.manifest["model"]["path"]))
    return False


def _would_lose(target: Place, content: str, suffix: str, output: Published) -> bool:
    if not target.is_file() or not storage.size_of(target) or holds(target, content):
        return False
    return _is_corpus(output, target) or not is_export(target, suffix, output.manifest["settings"]["keep"])


def _rows(output: Published, columns: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
    return (row for batch in output.batches("texts", columns) for row in batch.to_pylist())


def _grid(output: Published) -> Iterator[list[Cell]]:
    """The header and the rows, with a column for each alternative."""
    others = output.manifest["settings"]["top"] - 1
    numbered = [f"alternative_{number + 1}" for number in range(others)]
    yield [each for name in output.columns() for each in (numbered if name == "alternatives" else [name])]
    for row in _rows(output):
        cells: list[Cell] = []
        for name, cell in row.items():
            if name == "alternatives":
                cells += [*cell, *[None] * (others - len(cell))]
            elif name == "omitted":
                cells.append(", ".join(cell) or None)
            else:
                cells.append(json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else cell)
        yield cells


def _write_delimited(delimiter: str, output: Published, path: Path) -> None:
    write_delimited(_grid(output), path, delimiter)


def _write_xlsx(output: Published, path: Path) -> None:
    write_workbook(_grid(output), path, str(output.folder))


def _write_jsonl(output: Published, path: Path) -> None:
    write_jsonl(_rows(output), path)


def _write_parquet(output: Published, path: Path) -> None:
    settings = output.manifest["settings"]
    empty = texts_schema(settings["keep"], settings["explain"], output.is_of_trees()).empty_table()
    tables = map(pa.table, output.batches("texts"))
    encoding.write_tables(chain([next(tables, empty)], tables), path)


def _write_lines(output: Published, path: Path) -> None:
    joined = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in _rows(output, ["text"]):
            line, breaks = LINE_BREAK.subn(" ", row["text"])
            joined += bool(breaks)
            file.write(line + "\n")
    if joined:
        _log.warning("Texts whose line breaks became spaces: %s. The other formats keep them.", f"{joined:,}")


def _write_conllu(output: Published, path: Path) -> None:
    if not output.is_of_trees():
        raise UsageError(
            f"{output.folder} was written for records, and CoNLL-U holds trees. Choose another extension."
        )
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in _rows(output, ["id", "conll"]):
            file.write(f"# sent_id = {LINE_BREAK.sub(' ', row['id'])}\n{row['conll']}\n")


_WRITERS: dict[str, Callable[[Published, Path], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_xlsx,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
    ".txt": _write_lines,
    ".conllu": _write_conllu,
}
