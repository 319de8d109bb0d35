"""Makes the tables that are generated from. Each function writes `out`, from the corpora under `work`."""

import gzip
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import corpora
from benchmarks.speed import catalogue
from dnlg.formats import find_files, format_record
from dnlg.records import Record

CHUNK = 1_000_000
_CODES = frozenset({"", "yes", "no", "true", "false", "none", "dontcare", "dont_care"})
_STRIDE = 15_485_863  # shares no factor with the number of names, so no name comes twice


def restaurants(out: str, work: str, count: int) -> None:
    write_restaurants(out, [row.record for row in corpora.usable(Path(work), corpora.inputs("e2e"))], count)


def write_restaurants(out: str, records: list[Record], count: int) -> None:
    """Records drawn at random, each with a name of its own."""
    cells = [{fact.field: fact.value for fact in record.facts} for record in records]
    fields = dict.fromkeys(["name", *(field for row in cells for field in row)], pa.string())
    pool, rng = pa.Table.from_pylist(cells, pa.schema(fields)), np.random.default_rng(0)
    with pq.ParquetWriter(out, pool.schema) as writer:
        for start in range(0, count, CHUNK):
            size = min(CHUNK, count - start)
            drawn = pool.take(rng.integers(len(cells), size=size))
            writer.write_table(drawn.set_column(0, "name", _names(start, size)))


def _names(start: int, count: int) -> pa.Array:
    syllables, base = pa.array(catalogue.SYLLABLES), len(catalogue.SYLLABLES)
    numbers = np.arange(start, start + count) * _STRIDE % base**4
    first, *rest = (syllables.take(numbers // base**place % base) for place in range(4))
    return pc.binary_join_element_wise("The ", pc.utf8_capitalize(first), *rest, "")


def jackets(out: str, count: int) -> None:
    pq.write_table(_strings(catalogue.rows(count, seed=1)), out)


def jacket_corpus(out: str, count: int, fields: int) -> None:
    plain = catalogue.rows(count, seed=2, fields=catalogue.ALL_FIELDS[:fields])
    pq.write_table(_strings(catalogue.with_texts(plain, seed=3)), out)


def _strings(rows: list[catalogue.Row]) -> pa.Table:
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(rows[0], pa.string())))


def laptops(out: str, work: str, share: float) -> None:
    records = one_of_each_shape([row.record for row in corpora.usable(Path(work), corpora.inputs("laptop"))])
    pq.write_table(pa.table({"mr": [*map(format_record, records[:: round(1 / share)])]}), out)


def one_of_each_shape(records: list[Record]) -> list[Record]:
    """Only codes such as `yes` tell values apart, so no two of these can share a search."""
    shapes = {
        (each.act, *sorted((f.field, f.value if f.value in _CODES else "*") for f in each.facts)): each
        for each in records
    }
    return list(shapes.values())


def deep_trees(out: str, work: str, share: float) -> None:
    text = read_text(work, corpora.conf_of("sr19-ewt-deep").input)
    pq.write_table(pa.table({"conll": text.strip().split("\n\n")[:: round(1 / share)]}), out)


def read_text(work: str, names: tuple[str, ...]) -> str:
    (path,) = find_files([str(Path(work, name)) for name in names])
    data = path.read_bytes()
    return (gzip.decompress(data) if path.name.endswith(".gz") else data).decode("utf-8-sig")
