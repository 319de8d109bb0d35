"""Which texts differ between two outputs, and what else differs that can explain it."""

import heapq
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dnlg import storage
from dnlg_pipelines.auditing.diffing_pairs import COMPRESSED, pair_rows
from dnlg_pipelines.results.published import Published

CHANGES = ("changed", "added", "removed", "newly_rejected", "no_longer_rejected")
CLASSES = ("unchanged", *CHANGES, "still_rejected")

_NO_EFFECT_ON_TEXT = {"keep", "limit", "max_rejected", "explain", "top"}
_ROW_REASONS = ("record", "model", "status")
_SHOWN = ("id", "source", "row", "text", "status", "model", "code", "message")
_ORDER = ("gone", "file", "row")

Differences = dict[str, dict[str, Any]]  # by name, the `old` and the `new` value


@dataclass(frozen=True)
class Diff:
    counts: dict[str, int]  # by class
    reasons: dict[str, int]  # how many of the changed texts have each
    settings: Differences
    versions: Differences
    run_reasons: tuple[str, ...]  # those that hold for every row
    files: tuple[Path, ...]  # the rows that differ

    def changes(self, only: str | None = None) -> Iterator[dict[str, Any]]:
        """The rows that differ, or those of one class: in the new input's order, and then the removed."""
        rows = (_read(path, only) for path in self.files)
        for row in heapq.merge(*rows, key=lambda row: [row[name] for name in _ORDER]):
            old, new = (_side(row, side) for side in ("old", "new"))
            reasons = [name for name in _ROW_REASONS if row[name]] + list(self.run_reasons)
            yield {
                "id": row["new_id" if new else "old_id"],
                "class": row["class"],
                "reasons": reasons if old and new else [],
                "old": old,
                "new": new,
            }


@contextmanager
def compare(old: Published, new: Published) -> Iterator[Diff]:
    """The rows that differ wait in temporary files, until the block ends."""
    settings = _differences(_settings(old), _settings(new))
    versions = _differences(old.manifest["versions"], new.manifest["versions"])
    run_reasons = [f"settings.{name}" for name in settings if name not in _NO_EFFECT_ON_TEXT]
    run_reasons += ["version"] if versions else []
    counts, reasons = Counter(dict.fromkeys(CLASSES, 0)), Counter[str]()
    files: list[Path] = []
    with TemporaryDirectory(prefix="dnlg-") as scratch, storage.naming(Path(scratch).parent):
        for paired in pair_rows(old, new, Path(scratch)):
            pairs = _classified(paired, old.manifest["model"]["digest"], new.manifest["model"]["digest"])
            counts.update(
                {each["values"]: each["counts"] for each in pairs["class"].value_counts().to_pylist()}
            )
            changed = pairs.select(_ROW_REASONS).filter(pc.equal(pairs["class"], "changed"))
            reasons.update({name: pc.sum(changed[name]).as_py() or 0 for name in _ROW_REASONS})
            files.append(Path(scratch, f"changes-{len(files)}"))
            _write(pairs.filter(pc.is_in(pairs["class"], pa.array(CHANGES))), files[-1])
        reasons.update(dict.fromkeys(run_reasons, counts["changed"]))
        yield Diff(dict(counts), dict(+reasons), settings, versions, tuple(run_reasons), tuple(files))


def _settings(output: Published) -> dict[str, Any]:
    """With those that a manifest gives for each input."""
    inputs = output.manifest["inputs"]
    spellings = {key: sorted({each[key] for each in inputs if key in each}) for key in ("dates", "decimal")}
    return {**spellings, **output.manifest["settings"]}


def _differences(before: dict[str, Any], after: dict[str, Any]) -> Differences:
    def same(one: Any, other: Any) -> bool:
        if isinstance(one, list) and isinstance(other, list):
            return sorted(one) == sorted(other)
        return one == other or not (one or other)  # an older dnlg did not have every setting

    return {
        name: {"old": before.get(name), "new": after.get(name)}
        for name in {**before, **after}
        if not same(before.get(name), after.get(name))
    }


def _classified(pairs: pa.Table, old_model: str, new_model: str) -> pa.Table:
    def differs(name: str) -> Any:
        return pc.fill_null(pc.not_equal(pairs[f"old_{name}"], pairs[f"new_{name}"]), False)

    was_rejected, is_rejected = pairs["old_code"].is_valid(), pairs["new_code"].is_valid()
    gone = pairs["new_id"].is_null()
    tests = {  # the first that holds
        "removed": gone,
        "still_rejected": pc.and_(was_rejected, is_rejected),
        "newly_rejected": is_rejected,
        "no_longer_rejected": was_rejected,
        "added": pairs["old_id"].is_null(),
        "changed": differs("text"),
    }
    # A rejected row's hash is only a guess, so its record is known to differ only if it could not be read.
    unread = pc.is_in(pc.coalesce(pairs["old_stage"], pairs["new_stage"]), pa.array(["read"]))
    added = {
        "class": pc.case_when(pc.make_struct(*tests.values(), field_names=list(tests)), *tests, "unchanged"),
        "record": pc.if_else(pc.or_(was_rejected, is_rejected), unread, differs("content_hash")),
        "model": pc.not_equal(
            pairs["old_model"].fill_null(old_model), pairs["new_model"].fill_null(new_model)
        ),
        "status": differs("status"),
        "gone": gone,
        **{name: pc.coalesce(pairs[f"new_{name}"], pairs[f"old_{name}"]) for name in ("file", "row")},
    }
    return pa.table(dict(zip(pairs.column_names, pairs.columns, strict=True)) | added)


def _write(changes: pa.Table, path: Path) -> None:
    with pa.ipc.new_stream(path, changes.schema, options=COMPRESSED) as file:
        file.write_table(changes.sort_by([(name, "ascending") for name in _ORDER]), max_chunksize=256)


def _read(path: Path, only: str | None) -> Iterator[dict[str, Any]]:
    with pa.OSFile(str(path)) as file:
        for batch in pa.ipc.open_stream(file):
            yield from (batch.filter(pc.equal(batch["class"], only)) if only else batch).to_pylist()


def _side(row: dict[str, Any], side: str) -> dict[str, Any] | None:
    return None if row[f"{side}_id"] is None else {name: row[f"{side}_{name}"] for name in _SHOWN}
