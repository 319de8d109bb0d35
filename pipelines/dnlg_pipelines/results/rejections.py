"""Rows that could not be used: kept with their reasons, and a limit on their share."""

import heapq
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from dnlg.errors import DataError
from dnlg.formats import Piece
from dnlg.records import Rejected
from dnlg.storage import Place
from dnlg.storage.marks import claim
from dnlg.utils.escaping import escaped
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.dataset import write_rows
from dnlg_pipelines.dataflow.encoding import REJECTED, encode_rejected
from dnlg_pipelines.dataflow.stages import Dataset
from dnlg_pipelines.inputs.reading import describe
from dnlg_pipelines.results.parts import write_parts

MAX_REJECTED = 0.1

_log = logging.getLogger(__name__)


def in_input_order(pieces: Sequence[Piece], *results: Dataset) -> Iterator[Rejected]:
    """Merge the rejected rows of successive stages over `pieces`."""
    order = {piece.source: position for position, piece in enumerate(pieces)}
    streams = (result.read_rejected() for result in results)
    return heapq.merge(*streams, key=lambda row: (order[row.source], row.row))


def without(rows: Dataset, code: str) -> Dataset:
    """The same rows, with those that were set aside for this reason no longer among the rejected."""
    _, files = write_rows(rows.folder, Rejected, (r for r in rows.read_rejected() if r.code != code), None)
    return replace(rows, rejected_parts=Dataset.of(rows.folder, Rejected, (), files).rejected_parts)


def write_rejected(folder: Place, rows: Iterator[Rejected]) -> dict[str, int]:
    """Write the rows, and return how many there are for each reason."""
    reasons: Counter[str] = Counter()

    def batch() -> list[Rejected]:
        taken = list(islice(rows, 10_000))
        reasons.update(row.code for row in taken)
        return taken

    write_parts(folder, REJECTED, map(encode_rejected, iter(batch, [])))
    return dict(reasons.most_common())


def check_rejected(pieces: Sequence[Piece], most: float, *results: Dataset, need_rows: bool = False) -> None:
    """Stop if more than the share `most` was rejected. The first of `results` is the reading of `pieces`."""
    read = results[0].rows + results[0].rejected
    rejected = sum(result.rejected for result in results)
    none_left = rejected == read
    if rejected / read <= most and not (need_rows and none_left):
        return
    # Nothing gets published, so the rows are kept in the cache.
    folder = results[0].folder.with_name(f"rejected-{digest([result.fingerprint for result in results])}")
    claim(folder)
    write_rejected(folder, in_input_order(pieces, *results))
    problem = (
        f"No row of {describe(pieces)} can be used: all {read:,} were rejected."
        if none_left
        else f"{rejected:,} of {read:,} rows of {describe(pieces)} were rejected ({rejected / read:.1%}), "
        f"more than --max-rejected {most:g} allows."
    )
    raise DataError(
        f"{problem}\n{explain(in_input_order(pieces, *results))}\n"
        f"The rejected rows are in {folder}. Mend them{'' if none_left else ', or raise --max-rejected'}."
    )


def warn_rejected(pieces: Sequence[Piece], *results: Dataset) -> None:
    if rejected := sum(result.rejected for result in results):
        reasons = explain(in_input_order(pieces, *results))
        _log.warning("Rejected %s of the rows of %s:\n%s", f"{rejected:,}", describe(pieces), reasons)


def explain(rows: Iterator[Rejected]) -> str:
    """The commonest reasons, each with its first row."""
    counts: Counter[str] = Counter()
    first: dict[str, Rejected] = {}
    for row in rows:
        counts[row.code] += 1
        first.setdefault(row.code, row)
    lines = []
    for code, count in counts.most_common(3):
        row = first[code]
        raw = " ".join(row.raw.split())
        lines += [
            f"  {code} ({count:,}), first at {row.source} row {row.row} (from 0): {row.message}",
            f"    {raw[:100]}{'...' if len(raw) > 100 else ''}",
        ]
    return "\n".join(map(escaped, lines))
