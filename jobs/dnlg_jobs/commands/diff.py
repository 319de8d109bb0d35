"""`dnlg diff`: which texts changed between two outputs, and why."""

import json as json_
import sys
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dnlg_jobs.commands.showing import show

if TYPE_CHECKING:
    from dnlg_pipelines.auditing.diffing import Diff

_EXAMPLES = 10
_REASONS = {
    "record": "the record changed",
    "model": "the model changed",
    "status": "the status moved",
    "version": "dnlg or a library changed",
}


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier output folder.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later one.")],
    limit: Annotated[
        int | None, Option(metavar="N", min=0, help="The most rows to list. [default: 10; with --json, all]")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print everything as one JSON object.")] = False,
) -> None:
    """Show which texts changed between two outputs, and why."""
    from dnlg import storage
    from dnlg_pipelines.auditing.diffing import compare
    from dnlg_pipelines.results.published import open_published

    with compare(open_published(storage.place(old)), open_published(storage.place(new))) as found:
        if json:
            sys.stdout.writelines(_as_json(found, limit))
        else:
            show(*_summary(found), *_examples(found, _EXAMPLES if limit is None else limit))


def _as_json(found: "Diff", limit: int | None) -> Iterator[str]:
    """One object, streamed, since it may list millions of rows."""
    head = {name: getattr(found, name) for name in ("counts", "reasons", "settings", "versions")}
    yield json_.dumps(head).removesuffix("}") + ', "rows": ['
    changes = enumerate(islice(found.changes(), limit))
    # In blocks, because stdout is flushed at each write that holds a line break.
    while block := "".join(f"{',' if n else ''}\n{json_.dumps(row)}" for n, row in islice(changes, 1_000)):
        yield block
    yield "\n]}\n"


def _summary(found: "Diff") -> Iterator[str]:
    counts = (
        f"{count:,} {name.replace('_', ' ')}"
        for name, count in found.counts.items()
        if count or name in ("unchanged", "changed")
    )
    yield f"Texts: {', '.join(counts)}."
    if found.reasons:
        yield "Of the changed:"
        yield from (f"  {count:>9,}  {_reason(name)}" for name, count in found.reasons.items())
    for what, differences in ("Setting", found.settings), ("Version of", found.versions):
        for name, values in differences.items():
            old, new = (json_.dumps(values[side], ensure_ascii=False) for side in ("old", "new"))
            yield f"{what} {name}: {old} -> {new}"


def _examples(found: "Diff", limit: int) -> Iterator[str]:
    """The classes take turns, so that a rare one is seen too."""
    from dnlg_pipelines.auditing.diffing import CHANGES

    firsts = [list(islice(found.changes(name), limit)) for name in CHANGES if found.counts[name]]
    shown = [row for turn in zip_longest(*firsts) for row in turn if row][:limit]
    for row in sorted(shown, key=lambda row: CHANGES.index(row["class"])):
        reasons = (
            f"{row['old']['status']} -> {row['new']['status']}" if name == "status" else _reason(name)
            for name in row["reasons"]
        )
        yield ""
        yield f"{row['id']}: {'; '.join([row['class'].replace('_', ' '), *reasons])}"
        yield from (
            f"  {sign} {_outcome(row[side])}" for sign, side in (("-", "old"), ("+", "new")) if row[side]
        )
    if shown and (more := sum(found.counts[name] for name in CHANGES) - len(shown)):
        yield from ("", f"And {more:,} more. Raise --limit, or give --json.")


def _reason(name: str) -> str:
    return _REASONS.get(name) or f"--{name.removeprefix('settings.').replace('_', '-')} changed"


def _outcome(side: dict[str, Any]) -> str:
    return f"({side['code']}) {side['message']}" if side["code"] else str(side["text"])
