"""A row of a table gets just what it would get alone, whatever its values and its neighbours."""

import json
import random
import re
import unicodedata
from dataclasses import replace
from itertools import product
from string import ascii_letters, digits

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from bulk import AWKWARD, awkward_table, check, left_behind

import dnlg
from dnlg.data_to_text.bulk import sharing, writer
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.search.chart import search
from dnlg.data_to_text.tokens import mark, slot
from dnlg.errors import RowError
from dnlg.formats import ReadOptions, plan_pieces, read_piece
from dnlg.formats.records.batches import read_batches
from dnlg.formats.records.columnar import PLAIN_CHARACTERS
from dnlg.languages import language

CHOICES = [
    {},
    {"top": 3},
    {"vary": True, "top": 2},
    {"require": ("extra", "agent")},
    {"ban": ("costs", " the  MILL ", "οδος", "i̇zmir", "is an", "!")},
    {"ban": ("in york", "sold"), "top": 2},
    {"explain": True},
    {"explain": True, "vary": True, "top": 2, "ban": ("oak",)},
    {"max_chars": 95},
    {"max_chars": 60, "explain": True, "require": ("extra",)},
    {"max_chars": 75, "ban": ("oak", "costs")},
    {"max_chars": 90, "top": 2},
]


@pytest.mark.parametrize("choices", CHOICES)
def test_rows_get_their_own_texts(rentals, rental_rows, lamps, lamp_rows, choices):
    draw = random.Random(0)
    check(rentals, awkward_table(draw, rental_rows, ["name", "kind"]), **choices)
    check(lamps, awkward_table(draw, lamp_rows, ["name", "grade", "colours"]), **choices)


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_a_file_is_read_by_column_as_by_row(lamp_rows, tmp_path, suffix):
    table = awkward_table(random.Random(2), lamp_rows, ["name", "grade"]).drop_columns("text")
    table = pa.table({name: table[name].cast(pa.string()) for name in table.column_names})
    path = tmp_path / f"lamps.{suffix}"
    if suffix == "parquet":
        pq.write_table(table, path, row_group_size=300)
    elif suffix == "csv":
        pyarrow.csv.write_csv(
            table.filter(["\0" not in "".join(filter(None, row.values())) for row in table.to_pylist()]), path
        )
    else:
        path.write_text("".join(f"{json.dumps(row)}\n" for row in table.to_pylist()))
    for piece in plan_pieces([str(path)], ReadOptions(keep=("extra",), texts=False, decimal="point")):
        batches = list(read_batches(piece, lambda position: 70))
        found = [row for batch in batches for row in (*batch.accepted.rows(), *batch.rejected)]
        assert sorted(found, key=lambda row: row.row) == list(read_piece(piece))


def test_only_the_best_candidate_is_read_unless_a_value_spoils_it(lamps_folder, monkeypatch):
    model, read = dnlg.load(lamps_folder), []

    def candidates(*_):
        for tokens in [(slot("name"), slot("maker"), "."), (slot("name"), " by", slot("maker"), ".")]:
            read.append(tokens)
            yield Candidate(tokens, 0)

    def texts(*names):
        return model.generate_table(pa.table({"name": names, "maker": ["Oak", "Oak"]}))["text"].to_pylist()

    monkeypatch.setattr(model.generator.writer, "candidates", candidates)
    assert texts("Vega", "Elm") == ["Vega Oak.", "Elm Oak."]
    assert len(read) == 1
    assert texts("Vega", "Red Oak") == ["Vega Oak.", "Red Oak by Oak."]


def test_rows_that_are_too_long_are_shortened_together(rentals, rental_rows, monkeypatch):
    table = pa.Table.from_pylist([row | {"name": "Alton House"} for row in rental_rows] * 2)
    assert max(pc.utf8_length(rentals.generate_table(table)["text"]).to_pylist()) > 70
    monkeypatch.setattr(rentals.generator, "generate_each", None)
    assert max(pc.utf8_length(rentals.generate_table(table, max_chars=70)["text"]).to_pylist()) <= 70


def test_typed_cells_and_lists(dishes):
    draw = random.Random(0)
    count, sides = 400, ["rice", "an egg", "and", "Chips.", "", None]
    columns = {
        "name": pa.array(draw.choices([*AWKWARD, None], k=count)).dictionary_encode(),
        "grams": pa.array(draw.choices([1, 8, 250, -3, None], k=count), pa.int16()),
        "score": pa.array(
            draw.choices([0.1, 1, 4.5, float("nan"), float("inf"), None], k=count), pa.float32()
        ),
        "sides": [draw.sample(sides, draw.randrange(5)) for _ in range(count)],
        "extra": draw.choices([True, False, None], k=count),
        "ID": pa.array(range(count)),
        "empty": pa.nulls(count),
    }
    check(dishes, pa.table(columns), top=2)


WORDS = {
    "en": " a| a| a| the| The| in| is| are| there| rooms| and| house| mill|g| g|ly| £| (|)|,|.|.|!",
    "fr": " de| le| la| du| à| un| les| cet| l'| et| pièces| table| havre|g| £| (|)|,|.|.",
}


@pytest.mark.parametrize(("lang", "seed"), list(product(WORDS, range(6))))
def test_any_wording_round_any_values(lamps_folder, monkeypatch, lang, seed):
    """The candidates are random, so that every rule of `fill` meets every kind of value."""
    model, draw = dnlg.load(lamps_folder), random.Random(seed)
    fields = model.generator.writer
    made = [
        Field("name", only="lamp" * (seed % 2)),
        Field("maker", framed=(("york", "York"),), worded=("flat",), plurals=(("one", "room", "rooms"),)),
        Field("grade", numeric=seed == 2, unit=("", "g"), whole=seed == 3),
    ]
    settings = replace(fields.ontology.settings, lang=lang)
    fields.ontology = replace(
        fields.ontology, settings=settings, fields={field.name: field for field in made}
    )

    def candidates(content, *_):
        shape = content.shape
        draw, found = random.Random(f"{seed}{shape}"), []
        for rank in range(14):
            tokens = []
            for label in draw.sample(shape.labels, len(shape.labels)):
                tokens += draw.choices(WORDS[lang].split("|"), k=draw.randrange(3))
                tokens.append(
                    mark(label.name) if label.worded else slot(label.name, draw.choice(["", *"   "]))
                )
            found.append(Candidate((*tokens, draw.choice([" lamp", " rooms", "."]), "."), -rank))
        return found

    monkeypatch.setattr(fields, "candidates", candidates)
    usual = [{"name": "Vega", "maker": "Tamura", "grade": "3"}]
    table = awkward_table(draw, usual, draw.sample(sorted(usual[0]), 1 + seed % 2), 900)
    check(model, table, top=1 + seed % 3)


def test_bounded_memory_changes_no_text(lamps_folder, lamp_rows, monkeypatch):
    monkeypatch.setattr(writer, "SHAPES_AT_ONCE", 2)
    monkeypatch.setattr(writer, "_BYTES_AT_ONCE", 300_000)
    monkeypatch.setattr(sharing, "TEMPLATES_KEPT", 30)
    check(dnlg.load(lamps_folder), awkward_table(random.Random(1), lamp_rows, ["name", "ports"]), vary=True)


def test_a_chart_that_fills_up_gives_the_same_texts(lamps, lamps_folder, lamp_rows, monkeypatch):
    rows = [dict(list(row.items())[: 3 + at % 5]) for at, row in enumerate(lamp_rows[:15])]
    expected = list(map(lamps.generate, rows))
    monkeypatch.setattr(search, "CHART_SIZE", 64)
    assert list(map(dnlg.load(lamps_folder).generate, rows)) == expected


def test_the_first_row_without_a_text_is_named(rentals):
    table = pa.table({"name": ["Alton", None, "#REF!"], "agent": ["K1", "K2", "K3"]})
    with pytest.raises(RowError, match="Row 1 of the table: The model's texts mention none"):
        rentals.generate_table(table)


@pytest.mark.parametrize("code", ["cs", "en", "es", "fr"])
def test_a_start_that_settles_a_sound_does(code):
    speech = language(code)
    endings = ["", " x", "B", "ur", "nest", "ce", "e", "b", "s ", "0", "000", ",000", "animous"]
    for start in filter(
        speech.settles_sound, map("".join, product(ascii_letters + digits + "é ,", repeat=2))
    ):
        assert {speech.sound(start + ending) for ending in endings} == {speech.sound(start)}, start


def test_arrow_and_python_agree_on_plain_characters():
    plain = re.findall(f"[{PLAIN_CHARACTERS}]", "".join(map(chr, range(0xD800))))
    words = [word for char in plain for word in (char, f"a{char}")]
    assert pc.utf8_lower(words).to_pylist() == [unicodedata.normalize("NFC", word).lower() for word in words]
    assert pc.utf8_is_lower(words).to_pylist() == [word.islower() for word in words]
    assert not any(map(str.isspace, plain))


@pytest.mark.parametrize("choices", [{}, {"max_chars": 60}, {"ban": ["with"]}, {"top": 2}, {"explain": True}])
def test_a_batch_is_freed_as_soon_as_it_is_written(lamps, lamp_rows, choices):
    table = pa.Table.from_pylist(lamp_rows).drop_columns("text")
    assert left_behind(lamps, table, **choices) == 0
