"""A table's copy lacks the values of its ignored columns. `export --with-input` reads them again."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dnlg import storage
from dnlg.errors import DataError
from dnlg.formats import plan_pieces
from dnlg.formats.records.columns import fold
from dnlg.storage import Place
from dnlg_pipelines.databases.addresses import address_of
from dnlg_pipelines.databases.reading import ORIGIN, read_rows
from dnlg_pipelines.dataflow.encoding import open_table
from dnlg_pipelines.evaluation.outputs import find_inputs, types_of
from dnlg_pipelines.inputs.ignoring import Uses, uses_of
from dnlg_pipelines.inputs.reading import checksum_of, options_of
from dnlg_pipelines.inputs.snapshots import FOLDER, snapshot
from dnlg_pipelines.results.published import Published


def with_whole_tables(output: Published, scratch: Path) -> Published:
    """The output, as if its tables had been copied with all their columns, into `scratch`."""
    inputs = [_whole(entry, output, scratch) for entry in output.manifest["inputs"]]
    return replace(output, manifest={**output.manifest, "inputs": inputs}, as_published=output.manifest)


def _whole(entry: dict[str, Any], output: Published, scratch: Path) -> dict[str, Any]:
    copy = storage.place(entry["path"])
    if copy.parent.name != FOLDER or Path(entry["source"]).name == copy.name:
        return entry
    if not copy.is_file():
        copy = _copied_again(entry, output, scratch)
        entry = {**entry, "path": str(copy)}
    with open_table(copy) as file:
        origin = json.loads((file.schema_arrow.metadata or {}).get(ORIGIN, "null"))
    if not origin or not (address := address_of(origin["database"], may_be_new=True)):
        return entry
    uses = _uses(entry, output)
    uses = replace(uses, used=uses.used | uses.ignored)
    with read_rows(address.with_default(origin["table"], origin["query"]), uses) as rows:
        whole = snapshot(rows, scratch)
    if any(a != b for a, b in zip_longest(_rows(copy, origin["hidden"]), _rows(whole, origin["hidden"]))):
        raise DataError(
            f"{entry['source']} has changed since {output.folder} was written, so its ignored columns cannot "
            "be paired with the texts. Run `dnlg generate` again."
        )
    return {**entry, "path": str(whole), "checksum": _checksum(whole, entry, output)}


def _uses(entry: dict[str, Any], output: Published) -> Uses:
    settings = output.manifest["settings"]
    options = replace(options_of(entry), ignore=settings["ignore"], keep=settings["keep"])
    return uses_of(options, {"text": output.manifest["model"].get("text_column")}, {})


def _checksum(copy: Place, entry: dict[str, Any], output: Published) -> str:
    """As the manifest would list it."""
    options = replace(options_of(entry), types=types_of(output.manifest))
    return checksum_of(plan_pieces([str(copy)], options))


def _copied_again(entry: dict[str, Any], output: Published, scratch: Path) -> Place:
    """The cache was pruned, or is another machine's. A query's name does not say what it was."""
    if (address := address_of(entry["source"])) and "#query-" not in entry["source"]:
        with read_rows(address, _uses(entry, output)) as rows:
            copy = snapshot(rows, scratch)
        if find_inputs({**output.manifest, "inputs": [{**entry, "path": str(copy)}]}):
            return copy
    raise DataError(
        f"The rows that {output.folder} was written for are no longer in the cache, and {entry['source']} "
        "does not give them again. Run `dnlg generate` again, into a new folder."
    )


def _rows(path: Place, hidden: list[str]) -> Iterator[str]:
    with open_table(path) as file:
        shown = [name for name in file.schema_arrow.names if fold(name) not in hidden]
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(1_024, [group]):
                yield from map(repr, batch.select(shown).to_pylist())  # by which a NaN equals itself
