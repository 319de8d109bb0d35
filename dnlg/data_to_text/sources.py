"""Where wording came from: the ids of fragments, and the training rows that show each."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg.data_to_text.tokens import is_tagged, untagged
from dnlg.records import Fact, Record, Row
from dnlg.texts import Text
from dnlg.utils.hashing import digest

SOURCES = "sources.parquet"
TRAINING_ROWS = "training_rows.parquet"  # no part of the digest, which the order of rows must not change
FORMER_IDS = "former_ids.json"  # in a migrated model: the wording of the ids that it had before
CITED = 3  # training rows that are kept for each fragment

_ID = re.compile(r"f-[0-9a-f]{10}")
_SOURCES = pa.schema(
    {"fragment": pa.string(), "count": pa.int64(), "examples": pa.list_(pa.string()), "wording": pa.string()}
)
_ROWS = pa.schema(
    dict.fromkeys(["example", "id", "source"], pa.string())
    | {"row": pa.int64(), "record": pa.string(), "text": pa.string()}
)

# A fragment's id, how often it was seen, in which examples, and its words in runs.
Use = tuple[str, int, tuple[str, ...], tuple[tuple[str, ...], ...]]


@dataclass(frozen=True)
class Source:
    count: int  # how often the corpus shows the fragment
    rows: tuple[Row, ...]  # a few of the rows that do


def fragment_id(*wording: object) -> str:
    """Made from the wording alone, so that a ban outlives retraining."""
    return f"f-{digest(*_visible(wording))[:10]}"


def _visible(parts: tuple[object, ...]) -> tuple[object, ...]:
    """More examples may teach more forms of a word, and it is still the same wording."""
    kept = (part for part in parts if not (isinstance(part, str) and is_tagged(part) and not untagged(part)))
    return tuple(untagged(p) if isinstance(p, str) else _visible(p) if type(p) is tuple else p for p in kept)


def is_fragment_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def example_key(record: Record, text: str) -> str:
    """Names a training pair by its content, since training never sees ids or positions."""
    return digest(record, text)


def write_sources(folder: Path, uses: Iterable[Use]) -> None:
    """A fragment may be listed several times."""
    counts: dict[str, int] = defaultdict(int)
    examples: dict[str, set[str]] = defaultdict(set)
    wordings: dict[str, str] = {}
    for fragment, count, keys, runs in uses:
        wordings[fragment] = min(
            encoded := json.dumps(runs, ensure_ascii=False), wordings.get(fragment, encoded)
        )
        counts[fragment] += count
        examples[fragment].update(keys)
    names = sorted(counts)
    columns = [names, [counts[name] for name in names], [sorted(examples[name])[:CITED] for name in names]]
    columns.append([wordings[name] for name in names])
    pq.write_table(pa.table(columns, schema=_SOURCES), folder / SOURCES, compression="zstd")


def write_training_rows(folder: Path, rows: Iterable[Row]) -> None:
    cells = (
        (example_key(row.record, row.text or ""), row.id, row.source, row.row, _encode(row.record), row.text)
        for row in rows
    )
    with pq.ParquetWriter(folder / TRAINING_ROWS, _ROWS, compression="zstd") as writer:
        while batch := list(islice(cells, 20_000)):
            writer.write_table(pa.table(list(zip(*batch, strict=True)), schema=_ROWS))


def _encode(record: Record) -> str:
    return json.dumps(
        [[[*vars(fact).values()] for fact in record.facts], record.act, record.selective], ensure_ascii=False
    )


def _row(cells: dict[str, object]) -> Row:
    facts, act, selective = json.loads(str(cells["record"]))
    record = Record(tuple(Fact(*fact) for fact in facts), act, selective)
    return Row(str(cells["id"]), str(cells["source"]), int(str(cells["row"])), record, str(cells["text"]))


class Sources:
    """Holds the files' bytes, and decodes them only when someone asks."""

    def __init__(self, folder: Path) -> None:
        self._source_files = [path.read_bytes() for path in sorted(folder.rglob(SOURCES))]
        self._row_file = (folder / TRAINING_ROWS).read_bytes() if (folder / TRAINING_ROWS).exists() else b""
        self._former = (folder / FORMER_IDS).read_bytes() if (folder / FORMER_IDS).exists() else b"{}"

    def wordings(self, fragment: str) -> list[tuple[tuple[str, ...], ...]]:
        """What an id stands for; nothing if the model never had it."""
        found = [json.loads(self._former).get(fragment)]
        for table in map(_table, self._source_files):
            if (place := table["fragment"].index(fragment).as_py()) >= 0:
                found.append(json.loads(table["wording"][place].as_py()))
        return [tuple(map(tuple, runs)) for runs in found if runs]

    def training_rows(self) -> Iterator[Row]:
        for batch in self._rows.to_batches(1_000):
            yield from map(_row, batch.to_pylist())

    def of(self, fragment: str) -> Source | None:
        if fragment not in self._uses:
            return None
        count, places = self._uses[fragment]
        return Source(count, tuple(_row(self._rows.slice(place, 1).to_pylist()[0]) for place in places))

    def cited(self, text: Text) -> Text:
        """The text, with the ids of training rows on each span of a fragment."""
        spans = (
            replace(span, rows=tuple(self._ids[place] for place in self._uses[span.fragment][1]))
            if span.fragment in self._uses
            else span
            for span in text.spans
        )
        return replace(text, spans=tuple(spans))

    @cached_property
    def _rows(self) -> pa.Table:
        return _table(self._row_file) if self._row_file else _ROWS.empty_table()

    @cached_property
    def _ids(self) -> list[str]:
        return self._rows["id"].to_pylist()

    @cached_property
    def _uses(self) -> dict[str, tuple[int, list[int]]]:
        """By fragment: its count, and the positions of its rows."""
        places = {key: place for place, key in reversed(list(enumerate(self._rows["example"].to_pylist())))}
        return {
            fragment: (count, sorted(places[key] for key in examples if key in places))
            for file in self._source_files
            for fragment, count, examples, _ in zip(*_table(file).to_pydict().values(), strict=True)
        }


def _table(file: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(file)).read()
