"""What dnlg is compared with: a Jinja2 template, Arrow alone, and spaCy's parser."""

import csv
from collections.abc import Sequence
from typing import Any

import jinja2
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.speed.timing import timed

TEMPLATE = (
    "{{ name }} is a {{ eatType or 'place' }}"
    "{% if food %} serving {{ food }} food{% endif %}"
    "{% if area %} in the {{ area }} area{% endif %}"
    "{% if near %} near {{ near }}{% endif %}."
    "{% if priceRange %} Its prices are {{ priceRange }}.{% endif %}"
    "{% if customer_rating %} Customers rate it {{ customer_rating }}.{% endif %}"
    "{% if familyFriendly %} It is {% if familyFriendly == 'no' %}not {% endif %}family friendly.{% endif %}"
)
BATCH = 65_536


def template_for(fields: Sequence[str]) -> str:
    """The least that a template can do for a table: a sentence for each cell that is filled."""
    clauses = (f"{{% if {f} %}} Its {f} is {{{{ {f} }}}}.{{% endif %}}" for f in fields if f != "name")
    return "This is {{ name }}." + "".join(clauses)


def template_over_table(path: str, is_e2e: bool) -> dict[str, Any]:
    """From an Arrow table to Arrow texts, as `generate_table` goes. `render_seconds` omits conversions."""
    table = pq.read_table(path)
    template = jinja2.Template(TEMPLATE if is_e2e else template_for(table.column_names))
    rows, rendering = 0, 0.0
    with timed() as cost:
        for batch in table.to_batches(BATCH):
            records = dicts_of(batch)
            with timed() as alone:
                texts = list(map(template.render, records))
            rows, rendering = rows + len(pa.array(texts, pa.string())), rendering + alone["seconds"]
    return cost | {"rows": rows, "render_seconds": rendering}


def template_script(path: str, out: str) -> None:
    template = jinja2.Template(TEMPLATE)
    schema = pa.schema({"name": pa.string(), "text": pa.string()})
    with pq.ParquetWriter(out, schema) as writer:
        for batch in pq.ParquetFile(path).iter_batches(BATCH):
            texts = list(map(template.render, dicts_of(batch)))
            writer.write_table(pa.table([batch["name"], texts], schema=schema))


def dicts_of(batch: pa.RecordBatch) -> list[dict[str, str | None]]:
    """By way of numpy, which is quicker than `to_pylist`."""
    names = [name.replace(" ", "_") for name in batch.schema.names]
    columns = [column.to_numpy(zero_copy_only=False).tolist() for column in batch.columns]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def arrow_limit(path: str, out: str) -> dict[str, Any]:
    """Read Parquet, put a few fixed words before each value, join, and write."""
    with timed() as cost:
        table = pq.read_table(path)
        pieces = [each for name in table.column_names for each in (f" its {name} is ", table[name])]
        texts = pc.binary_join_element_wise(*pieces, "", null_handling="replace")
        pq.write_table(pa.table({"name": table["name"], "text": texts}), out)
    return cost | {"rows": table.num_rows}


def parse_alone(path: str) -> dict[str, Any]:
    """The texts of an E2E file through `nlp.pipe`, without NER. Loading the model is not timed."""
    import spacy

    from dnlg.parsers import choose_parser

    nlp = spacy.load(choose_parser("spacy").path, exclude=["ner"])
    with open(path, encoding="utf-8", newline="") as file:
        texts = [row["ref"] for row in csv.DictReader(file)]
    with timed() as cost:
        rows = sum(1 for _ in nlp.pipe(texts))
    return cost | {"rows": rows}
