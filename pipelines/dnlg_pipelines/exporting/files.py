"""Writes one file for people to open: whole or not at all, and never over their work."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.formats.records.examples import FORMULA_STARTS
from dnlg.storage import Place
from dnlg_pipelines.dataflow.dataset import name_of
from dnlg_pipelines.exporting.earlier import remember
from dnlg_pipelines.exporting.xlsx import Cell
from dnlg_pipelines.results import publishing

LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")

_log = logging.getLogger(__name__)


def check_target(file: Place, *results: Place) -> None:
    """`results` are the folders that the command reads."""
    target = file.resolve()
    if target.is_dir():
        raise UsageError(f"{file} is a folder. Name a file.")
    if target.exists() and not target.is_file():
        raise UsageError(f"{file} is a pipe or a device. Name a file.")
    check_outside(file, *results)


def check_outside(file: Place, *results: Place) -> None:
    """Of these folders, and of any other model or output."""
    target = file.resolve()
    # A result's own folders are one level deep; looking further up could need rights that the user lacks.
    holders = [*(each.resolve() for each in results), *filter(publishing.read_manifest, target.parents[:2])]
    if holder := next((folder for folder in holders if folder in target.parents), None):
        raise UsageError(f"{file} is inside {holder}, which dnlg replaces as a whole. Put it elsewhere.")


def is_among(target: Place, inputs: Sequence[Mapping[str, Any]]) -> bool:
    return any(storage.place(entry["path"]).resolve() == target for entry in inputs)


def is_corpus(target: Place, model: Place) -> bool:
    manifest = publishing.read_manifest(model)
    return is_among(target, [*manifest.get("inputs", ()), *(manifest.get("dev") or {}).get("inputs", ())])


def publish(file: Place, write: Callable[[Path], None], approve: Callable[[str], None]) -> None:
    """`approve` is given the name of the new bytes, and raises if they must not replace the file."""
    target = file.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with storage.atomically(target) as staging, storage.with_rights_of(target, staging):
            write(staging)
            with staging.open("rb") as written:
                content = name_of(written)
            approve(content)  # last, since someone may save the file meanwhile
        remember(target, content)
    except (PermissionError, FileExistsError, NotADirectoryError):
        raise UsageError(
            f"Cannot write {file}: {target.parent} is not a folder that you can write to."
        ) from None


def is_formula(cell: str) -> bool:
    return cell.startswith(FORMULA_STARTS)


def write_delimited(
    rows: Iterable[Sequence[Cell]],
    path: Path,
    delimiter: str,
    guards: Callable[[str], bool] = is_formula,
    is_marked: bool = True,
) -> None:
    """A row that is a string is a whole line. Unless it `is_marked`, Excel reads the file in a code page."""
    guarded = 0
    with path.open("w", encoding="utf-8-sig" if is_marked else "utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        for row in rows:
            if isinstance(row, str):
                file.write(row + writer.dialect.lineterminator)
                continue
            cells = list(row)
            for place, cell in enumerate(cells):
                if isinstance(cell, str) and guards(cell):
                    cells[place] = f"'{cell}"
                    guarded += 1
            writer.writerow(cells)
    if guarded:
        _log.warning(
            "Cells that a spreadsheet would run as formulas were given a leading apostrophe: %s. "
            "An .xlsx or .jsonl file keeps them as they are.",
            f"{guarded:,}",
        )


def write_jsonl(rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    write_json_lines((json.dumps(row, ensure_ascii=False) for row in rows), path)


def write_json_lines(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        for line in lines:
            # JSON allows Unicode's own line breaks in a string, but some readers split at them.
            file.write(LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")
