"""Tables with awkward values, and the check that bulk writing gives each row what it would get alone."""

import gc
from dataclasses import replace

import pyarrow as pa
from table_rows import read_table

from dnlg.choices import Choices
from dnlg.errors import RowError
from dnlg.formats import ReadOptions
from dnlg.formats.reading import plan_table
from dnlg.formats.records.batches import table_batches
from dnlg.formats.records.columnar import Records
from dnlg.output.text_columns import text_columns
from dnlg.output.texts_table import texts_table
from dnlg.records import Rejected
from dnlg.utils.garbage import collector_paused

_AWKWARD = (
    "The Mill|the|THE END|the mill|Mill the|a|A|An|iPhone|ebony|Oak|oak|Hour Glass|Hotel|Union|Umbra|X|MP3|"
    "One|one|1|1.0|2|8|11|110|18000|80 g|350g|350 g|2 lb|£|£8|$11|€9|Acme Inc.|Wow!|Why?|in|in York|is|"
    'House house|lamp|Joe\'s|say "hi"|back\\slash| padded |two  spaces|tab\there|'
    "Écran|E\u0301cran|İzmir|ΟΔΟΣ|Euro|and|"
    "東京|Ёлка|yes|No|none|N/A|#N/A|#1|-|(x)|red; blue|red; green; blue|Le Havre|Les Arcs|Lens|hôtel|table|"
    "Table basse|2024-03-05|⟦name⟧|flat|York"
)
AWKWARD = _AWKWARD.split("|")
BAD = ["#REF!", "nul\0", "long" * 501]


def cell(draw, usual):
    chance = draw.random()
    if chance < 0.55:
        return usual
    if chance < 0.85:
        return draw.choice(AWKWARD)
    if chance < 0.98:
        return f"{draw.choice(AWKWARD)}{draw.choice(['', ' '])}{draw.choice([*AWKWARD, draw.randrange(999)])}"
    return draw.choice([None, "", " ", *BAD])


def left_behind(model, table, **choices):
    """The bytes of Arrow memory that writing a table leaves to the garbage collector."""
    model.generate_table(table, **choices)
    gc.collect()
    with collector_paused():
        model.generate_table(table, **choices)
        held = pa.total_allocated_bytes()
        gc.collect()
    return held - pa.total_allocated_bytes()


def awkward_table(draw, examples, spoiled, count=500):
    rows = []
    for number in range(count):
        row = dict(
            draw.choice(examples), extra="more", id=draw.choice([None, f"r{number}", f"table:{number}"])
        )
        row |= {name: cell(draw, str(row[name])) for name in (*spoiled, "extra")}
        rows.append(row if draw.random() < 0.98 else dict.fromkeys(row) | {"extra": draw.choice(["x", None])})
    return pa.Table.from_pylist(rows)


def check(model, table, **choices):
    options = ReadOptions(text_column=model.columns.text, keep=("extra",), decimal="point")
    pairs, refusals = [], []
    for row in read_table(table, options):
        try:
            if isinstance(row, Rejected):
                refusals.append(row)
            else:
                pairs.append((row, model.generate(row.record, id=row.own_id, **choices)))
        except RowError as error:
            refusals.append((row, error.code, error.message))
    columns = text_columns([text for _, text in pairs], choices.get("explain", False))
    expected = texts_table([row for row, _ in pairs], columns, model.digest, options.keep)

    found, refused = [], []
    for start in range(0, table.num_rows, 300):  # so that later batches meet what earlier ones kept
        piece = replace(plan_table(table, options), first_row=start)
        for batch in table_batches(table.slice(start, 300), piece):
            assert isinstance(batch.accepted, Records)
            texts, failures = model.write_table(batch.accepted, Choices(**choices), options.keep)
            texts.validate(full=True)
            found.append(texts)
            refused += [*batch.rejected, *((row, error.code, error.message) for row, error in failures)]
    assert found[0].schema == expected.schema
    for got, wanted in zip(pa.concat_tables(found).to_pylist(), expected.to_pylist(), strict=True):
        assert got == wanted
    assert set(refused) == set(refusals)
