"""Tells an earlier export from a file of the user's own, and from an export that someone has edited."""

import csv
import json
import re
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path

import pyarrow.parquet as pq

from dnlg import storage
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg.utils.installing import home
from dnlg_pipelines.dataflow.dataset import holds

_FIRST, _ALWAYS = ["id", "source", "row", "text"], {"score", "status", "omitted", "model", "content_hash"}
_SOMETIMES = re.compile(r"alternatives|alternative_\d+|tokens|conll|spans")
_LONGEST_LINE = 1 << 24


def remember(file: Place, content: str) -> None:
    """`content` names the bytes that were exported to `file`."""
    with suppress(OSError):  # a container's home may be read-only
        _memory(file).parent.mkdir(parents=True, exist_ok=True)
        storage.write_file(_memory(file), content.encode())


def is_export(file: Place, suffix: str, kept: Collection[str]) -> bool:
    """By its bytes if it was exported from this machine, and otherwise by its columns."""
    try:
        content = _memory(file).read_text(errors="replace")
    except OSError:
        return _has_columns(file, suffix, kept)
    return holds(file, content)


def is_untouched(file: Place) -> bool:
    """Whether dnlg wrote it on this machine, and nobody has changed it."""
    with suppress(OSError):
        return holds(file, _memory(file).read_text(errors="replace"))
    return False


def _memory(file: Place) -> Path:
    return home() / "exports" / digest(str(file))


def _has_columns(file: Place, suffix: str, kept: Collection[str]) -> bool:
    """With a column that the new export lacks, someone may have added it. Plain lines have no header."""
    try:
        headers = _headers(file, suffix)
    except Exception as error:  # a file of another kind can make its reader raise almost anything
        if isinstance(error, OSError) and storage.is_passing(error):
            raise
        return False
    own = {*_FIRST, *_ALWAYS, *kept, *(f"'{name}" for name in kept)}
    return bool(headers) and all(
        list(header[: len(_FIRST)]) == _FIRST
        and set(header) >= _ALWAYS
        and all(name in own or _SOMETIMES.fullmatch(str(name)) for name in header)
        for header in headers
    )


def _headers(file: Place, suffix: str) -> list[Sequence[object]]:
    with file.open("rb") as content:
        if suffix == ".xlsx":
            from openpyxl import load_workbook

            with closing(load_workbook(content, read_only=True)) as book:
                return [next(sheet.iter_rows(values_only=True), ()) for sheet in book.worksheets]
        if suffix == ".parquet":
            return [pq.read_schema(content).names]
        if suffix not in (".csv", ".tsv", ".jsonl"):
            return []
        line = content.readline(_LONGEST_LINE).decode("utf-8-sig")
    if suffix == ".jsonl":
        return [list(json.loads(line))]
    return [next(csv.reader([line], delimiter="," if suffix == ".csv" else "\t"))]
