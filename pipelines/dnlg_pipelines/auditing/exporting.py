"""An output's texts as one file, in the format that its extension names."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.storage import Place
from dnlg_pipelines.auditing.exporting_earlier import is_export, remember
from dnlg_pipelines.auditing.exporting_xlsx import FORMULA_STARTS, Cell, write_workbook
from dnlg_pipelines.dataflow.dataset import holds, name_of
from dnlg_pipelines.results import publishing
from dnlg_pipelines.results.published import Published

_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")

_log = logging.getLogger(__name__)


def export(output: Published, file: Place, force: bool = False) -> None:
    """`file` appears only once it is whole. Without `force`, it replaces nothing but an earlier export."""
    write = _WRITERS.get(suffix := PurePath(file.name).suffix.lower())
    if not write:
        raise UsageError(f"{file} names no format. End its name with one of {', '.join(_WRITERS)}.")
    target = file.resolve()
    _check_target(output, file, target)

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with storage.atomically(target) as draft, storage.with_rights_of(target, draft):
            write(output, draft)
            with draft.open("rb") as written:
                content = name_of(written)
            # Last, since someone may save the file while a long export runs.
            if not force and _would_lose(target, content, suffix, output):
                raise UsageError(
                    f"{file} is not an earlier export, or has been changed since. "
                    "Choose another name, or replace it with --force."
                )
        remember(target, content)
    except (PermissionError, FileExistsError, NotADirectoryError):
        raise UsageError(
            f"Cannot write {file}: {target.parent} is not a folder that you can write to."
        ) from None


def _check_target(output: Published, file: Place, target: Place) -> None:
    if target.is_dir():
        raise UsageError(f"{file} is a folder. Name a file.")
    if target.exists() and not target.is_file():
        raise UsageError(f"{file} is a pipe or a device. Name a file.")
    # A result's own folders are one level deep; looking further up could need rights that the user lacks.
    holders = [output.folder.resolve(), *filter(publishing.read_manifest, target.parents[:2])]
    if holder := next((folder for folder in holders if folder in target.parents), None):
        raise UsageError(f"{file} is inside {holder}, which dnlg replaces as a whole. Put it elsewhere.")
    if _is_among(target, output.manifest["inputs"]):
        raise UsageError(f"{file} is the input that {output.folder} was written for. Choose another name.")


def _is_among(target: Place, inputs: Sequence[Mapping[str, Any]]) -> bool:
    return any(storage.place(entry["path"]).resolve() == target for entry in inputs)


def _is_corpus(output: Published, target: Place) -> bool:
    """An export whose texts were corrected, and then trained on, still has an export's columns."""
    with suppress(DnlgError):  # the model may be out of reach
        model = publishing.read_manifest(storage.place(output.manifest["model"]["path"]))
        return _is_among(target, [*model.get("inputs", ()), *(model.get("dev") or {}).get("inputs", ())])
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
    guarded = 0
    # Without a byte-order mark, Excel reads the file in the machine's old code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        for cells in _grid(output):
            for place, cell in enumerate(cells):
                if isinstance(cell, str) and cell.startswith(FORMULA_STARTS):
                    cells[place] = f"'{cell}"
                    guarded += 1
            writer.writerow(cells)
    if guarded:
        _log.warning(
            "Cells that a spreadsheet would run as formulas were given a leading apostrophe: %s. "
            "An .xlsx or .jsonl file keeps them as they are.",
            f"{guarded:,}",
        )


def _write_xlsx(output: Published, path: Path) -> None:
    write_workbook(_grid(output), path, str(output.folder))


def _write_jsonl(output: Published, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in _rows(output):
            line = json.dumps(row, ensure_ascii=False)
            # JSON allows Unicode's own line breaks in a string, but some readers split at them.
            file.write(_LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def _write_lines(output: Published, path: Path) -> None:
    joined = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in _rows(output, ["text"]):
            line, breaks = _LINE_BREAK.subn(" ", row["text"])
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
            file.write(f"# sent_id = {_LINE_BREAK.sub(' ', row['id'])}\n{row['conll']}\n")


_WRITERS: dict[str, Callable[[Published, Path], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_xlsx,
    ".jsonl": _write_jsonl,
    ".txt": _write_lines,
    ".conllu": _write_conllu,
}
