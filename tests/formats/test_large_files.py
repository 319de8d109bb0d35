"""Arrow's runs of lines, and the stretches of a file that is cut, read as the whole does line by line."""

import gzip
import json
import random

import pytest

from dnlg.errors import DnlgError
from dnlg.formats import ReadOptions, plan_pieces, read_piece
from dnlg.formats.files import checksums, cutting, opening
from dnlg.formats.records.batches import read_batches
from dnlg.formats.records.columnar import Records
from dnlg.formats.tabular import delimited
from dnlg.storage import pinning
from dnlg_pipelines.inputs import reading

ODD = [
    "",
    ",,",
    " , ,",
    "id,name,note",
    '"id","name","note"',
    "\ufeff7,Oak,joined",
    "7,Oak",
    "7,Oak,x,y",
    '7,"Oak, ""red""",x',
    '7,5" disk,x',
    '7,"Oak" tree,x',
    '7,"unclosed,x',
    '7,"two\nlines",x',
    '7,"a\n8,Elm,x\n9,Ash,x\n10,Fir,x\nb",x',
    ' 7, "Oak, red", x',
    "7,#REF!,x",
    "7,Écran 東京,x",
    "7,nul\0,x",
    "7,Oak,\udcff",
    "7,Oak\udcff,x",
    '7,"",""',
    "Total,3,4",
]


def messy(draw, index):
    lines = [
        draw.choice(ODD) if n > 5 and draw.random() < 0.04 else f'{n},Élm {n},"a, b"' for n in range(1500)
    ]
    lines = ["id,name,note", *lines, draw.choice(["Total,3,4", "9,Yew,x"]), *[",,"] * draw.randrange(3)]
    ending = draw.choice(["\n", "\r\n"])
    return ending.join(
        f"{at or ''},{line}" if index else line for at, line in enumerate(lines)
    ) + draw.choice(["", ending])


def in_batches(pieces):
    batches = [batch for piece in pieces for batch in read_batches(piece, lambda _: 170)]
    rows = [b.accepted.rows() if isinstance(b.accepted, Records) else b.accepted for b in batches]
    found = [row for own, batch in zip(rows, batches, strict=True) for row in (*own, *batch.rejected)]
    return sorted(found, key=lambda row: row.row)


def cut(pieces):
    return cutting.cut_large(pieces, cutting.count_rows)


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    monkeypatch.setattr(cutting, "STRETCH", 4_000)
    monkeypatch.setattr(cutting, "_WINDOW", 8)
    monkeypatch.setattr(opening, "_CHUNK", 1_500)


@pytest.mark.parametrize("seed", range(12))
def test_a_messy_csv_reads_the_same_every_way(tmp_path, late_damage, monkeypatch, seed):
    (path := tmp_path / "rows.csv").write_bytes(
        messy(random.Random(seed), seed % 4 == 3).encode(errors="surrogateescape")
    )
    pieces = plan_pieces([str(path)], ReadOptions(ignore=("note",) * (seed % 2), keep=("name",)))
    whole, tables, table_of = list(read_piece(pieces[0])), [], delimited.table_of
    monkeypatch.setattr(delimited, "table_of", lambda *given: tables.append(1) or table_of(*given))
    assert in_batches(pieces) == whole
    assert len(tables) > 5
    assert len(stretches := cut(pieces)) > 1
    assert list(reading.stream(stretches)) == in_batches(stretches) == whole


def test_a_cut_inside_a_quoted_value_is_given_up(tmp_path):
    inner = "".join(f"{n},Elm,x y\n" for n in range(600))
    rows = [f"{n},Oak {n},x\n" for n in range(600)]
    (path := tmp_path / "rows.csv").write_text(
        "".join(["id,name,note\n", *rows, f'0,Ash,"\nA note:\n{inner}"\n', *rows * 2])
    )
    pieces = plan_pieces([str(path)], ReadOptions(ignore=("note",)))
    assert 2 < len(stretches := cut(pieces)) < path.stat().st_size // cutting.STRETCH
    assert list(reading.stream(stretches)) == list(reading.stream(pieces))


@pytest.mark.parametrize(("encoding", "is_cut"), [("utf-8-sig", True), ("cp1252", True), ("utf-16", False)])
def test_jsonl_is_cut_where_its_lines_can_be_found(tmp_path, encoding, is_cut):
    lines = [
        json.dumps({"name": f"Élm {n}"}, ensure_ascii=False) if n % 50 else "{" * (n % 4)
        for n in range(1, 900)
    ]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(lines), encoding)
    pieces = plan_pieces([str(path)], ReadOptions(ignore=("name",)))
    assert (len(stretches := cut(pieces)) > 1) == is_cut
    assert list(reading.stream(stretches)) == list(reading.stream(pieces))


def test_an_edit_leaves_later_cuts_at_their_rows(tmp_path):
    def first_rows(name):
        (path := tmp_path / "rows.csv").write_text(
            f"id,name\n0,{name}\n" + "".join(f"{n},Oak\n" for n in range(1, 3000))
        )
        return [piece.first_row for piece in cut(plan_pieces([str(path)], ReadOptions()))]

    assert first_rows("Oak") == first_rows("An older oak") != [0]


@pytest.fixture
def sectioned(tmp_path, monkeypatch):
    monkeypatch.setattr(pinning, "_SMALLEST_BLOCK", 1_000)
    monkeypatch.setattr(checksums, "SECTION", 3_000)
    (path := tmp_path / "rows.csv").write_text("name\n" + "Oak\n" * 4_000 + "Écran\n", "cp1252")
    return path


def test_a_file_is_checked_in_sections(sectioned):
    (piece,) = plan_pieces([str(sectioned)], ReadOptions())
    assert list(read_piece(piece))[-1].record.facts[0].value == "Écran"
    sectioned.write_bytes(sectioned.read_bytes().replace(b"cran", b"crin"))
    assert plan_pieces([str(sectioned)], ReadOptions())[0].checksum != piece.checksum
    with pytest.raises(DnlgError, match="changed"):
        list(read_piece(piece))


def test_an_output_of_the_first_release_still_knows_its_large_input(sectioned):
    pieces, former = plan_pieces([str(sectioned)], ReadOptions()), checksums.whole_checksum(str(sectioned))
    assert pieces[0].checksum != former
    assert reading.have_checksums(pieces, [former]) and not reading.have_checksums(pieces, [former[::-1]])


def test_packing_a_file_again_keeps_its_checksum(tmp_path):
    for level in 1, 9:
        (tmp_path / f"{level}.csv.gz").write_bytes(gzip.compress(b"name\nOak\n" * 50, level))
    assert len({piece.checksum for piece in plan_pieces([str(tmp_path)], ReadOptions())}) == 1
