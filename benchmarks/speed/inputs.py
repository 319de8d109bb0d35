"""Makes the tables that are generated from. Each function writes `out`, from the corpora under `work`."""

import gzip
import json
import random
import re
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks import corpora
from benchmarks.speed import catalogue
from dnlg.formats import ReadOptions, find_files, format_record
from dnlg.records import Record

CHUNK = 1_000_000
PEOPLE = "real/synthbio"  # in the work folder
_CODES = frozenset({"", "yes", "no", "true", "false", "none", "dontcare", "dont_care"})
_STRIDE = 15_485_863  # shares no factor with the number of names, so no name comes twice


def restaurants(out: str, work: str, count: int) -> None:
    write_restaurants(out, [row.record for row in corpora.usable(Path(work), corpora.inputs("e2e"))], count)


def as_csv(out: str, path: str) -> None:
    """With an id for each row."""
    rows = pq.ParquetFile(path)
    with pyarrow.csv.CSVWriter(out, rows.schema_arrow.insert(0, pa.field("id", pa.int64()))) as writer:
        for number, batch in enumerate(rows.iter_batches(CHUNK)):
            writer.write(batch.add_column(0, "id", pa.array(number * CHUNK + np.arange(len(batch)))))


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


def people(out: str, work: str, count: int) -> None:
    """SynthBio's test rows drawn at random, each with a name of its own and some fields dropped."""
    split = corpora.Split((f"{PEOPLE}/test.*",), (), ReadOptions(text_column="text"))
    records, rng = (
        list(dict.fromkeys(row.record for row in corpora.usable(Path(work), split))),
        random.Random(0),
    )
    fields = dict.fromkeys((fact.field for record in records for fact in record.facts), pa.string())
    rows = [
        {fact.field: fact.value for fact in record.facts if rng.random() >= catalogue.EMPTY_SHARE}
        | {"name": f"{catalogue.invent(rng)} {catalogue.invent(rng)}"}
        for record in rng.choices(records, k=count)
    ]
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(fields)), out)


def graphs(out: str, work: str, count: int) -> None:
    """WebNLG's test graphs drawn at random, with new entities in each."""
    records, rng = (
        [row.record for row in corpora.usable(Path(work), corpora.inputs("webnlg"))],
        random.Random(0),
    )
    sets = [with_new_entities(record, rng) for record in rng.choices(records, k=count)]
    pq.write_table(pa.table({"triples": sets}), out)


def with_new_entities(record: Record, rng: random.Random) -> list[list[str]]:
    """Every name gets a new first word. Quoted literals and numbers stay."""
    terms = dict.fromkeys(term for fact in record.facts for term in (fact.subject, fact.value))
    new = {term: re.sub(r"^[A-Z][^\W_]*", catalogue.invent(rng), term) for term in terms}
    return [[new[fact.subject], fact.field, new[fact.value]] for fact in record.facts]


def forecasts(out: str, work: str, count: int) -> None:
    """WeatherGov's first test tables."""
    rows = corpora.usable(Path(work), corpora.inputs("weathergov"))[:count]
    tables = [
        json.dumps(
            [
                {"type": kind, **{fact.field: fact.value for fact in facts if fact.field}}
                for (_, kind), facts in groupby(row.record.facts, lambda fact: (fact.group, fact.kind))
            ]
        )
        for row in rows
    ]
    pq.write_table(pa.table({"records": tables}), out)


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
