import csv
import json
import shutil
import stat

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from dnlg.formats.trees import parse_tree
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.exporting import xlsx

NOTES = ["=1+1", "+44 20", "-5", "@cell", "#N/A", 'café, "so"\nsaid', "a\x07b _x0041_"]


@pytest.fixture(autouse=True)
def home(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("DNLG_HOME", str(tmp_path / "home"))


@pytest.fixture
def generate(cli, model, products, save, tmp_path):
    def generate(notes):
        rows = [
            {**product, "id": f"00{n}", "name": f"=Ridge\u2028{n}", "=note": note}
            for n, (product, note) in enumerate(zip(products, notes, strict=False))
        ]
        flags = "--keep", "=note", "--top", 2, "--explain"
        cli("generate", save("in.csv", rows), "--model", model, "--out", tmp_path / "out", *flags)
        return tmp_path / "out"

    return generate


@pytest.mark.parametrize(("name", "delimiter"), [("new/a.csv", ","), ("a.TSV", "\t")])
def test_delimited_cells_are_never_formulas(cli, generate, result, tmp_path, caplog, name, delimiter):
    out = generate(NOTES)
    cli("export", out, tmp_path / name)
    assert "apostrophe" in caplog.text
    assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbfid")
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    assert [row["'=note"] for row in rows] == [f"'{note}" for note in NOTES[:4]] + NOTES[4:]
    for row, written in zip(rows, result(out).texts, strict=True):
        assert row["text"].removeprefix("'") == written["text"]
        assert row["alternative_1"].removeprefix("'") == written["alternatives"][0]
        assert (float(row["score"]), json.loads(row["spans"])) == (written["score"], written["spans"])


def test_a_workbook_keeps_strings_as_they_are_over_several_sheets(cli, generate, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 4)
    cli("export", generate(NOTES), tmp_path / "a.xlsx")
    sheets = [list(sheet.rows) for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")]
    assert [(len(rows), rows[0][-1].value) for rows in sheets] == [(4, "=note"), (4, "=note"), (2, "=note")]
    assert {cell.data_type for rows in sheets for row in rows for cell in row} == {"s", "n"}
    body = [row for rows in sheets for row in rows[1:]]
    assert [(row[0].value, unescape(row[-1].value)) for row in body] == [
        (f"00{n}", note) for n, note in enumerate(NOTES)
    ]


def test_a_cell_too_long_for_a_workbook_leaves_the_earlier_file(cli, generate, tmp_path, monkeypatch):
    out = generate(["short", "😀" * 2_000])
    monkeypatch.setattr(xlsx, "CELL_LENGTH", 3_999)
    (tmp_path / "a.xlsx").write_text("earlier")
    assert "'=note' of row '001'" in cli("export", out, tmp_path / "a.xlsx", "--force", code=3).err
    assert (tmp_path / "a.xlsx").read_text() == "earlier"
    assert not list(tmp_path.glob(".*.tmp"))


def test_line_formats_have_one_line_for_each_text(cli, generate, result, tmp_path):
    out = generate(NOTES)
    cli("export", out, tmp_path / "a.jsonl")
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == result(out).texts
    cli("export", out, tmp_path / "a.txt")
    lines = (tmp_path / "a.txt").read_text().splitlines()
    assert lines == [" ".join(row["text"].splitlines()) for row in result(out).texts]


def test_trees_become_conllu(cli, demo, result, tmp_path):
    cli("export", demo[0] / "trees" / "out", tmp_path / "a.conllu")
    *blocks, rest = (tmp_path / "a.conllu").read_text().split("\n\n")
    assert not rest
    assert [parse_tree(block).comments for block in blocks] == [
        (f"# sent_id = {row['id']}", f"# text = {row['text']}")
        for row in result(demo[0] / "trees" / "out").texts
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.doc", "names no format"),
        ("a.conllu", "written for records"),
        ("out/a.csv", "is inside"),
        ("link/texts/deep/a.csv", "is inside"),
        ("in.csv", "is the input"),
        ("in.csv/a.csv", "not a folder"),
    ],
)
def test_a_wrong_target_is_refused(cli, generate, tmp_path, name, message):
    out = generate(["note"])
    (tmp_path / "link").symlink_to(out)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert message in cli("export", out, tmp_path / name, code=2).err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_only_a_whole_output_is_exported(cli, demo, model, tmp_path):
    assert "not an output folder" in cli("export", model, tmp_path / "a.csv", code=2).err
    out = shutil.copytree(demo[0] / "out", tmp_path / "out")
    (part,) = (out / "texts").iterdir()
    content = part.read_bytes()
    for damaged, message in [
        (content[:4] + bytes(200) + content[204:], "is damaged"),
        (bytes(len(content)), "is damaged"),
        (b"", "not whole"),
    ]:
        part.write_bytes(damaged)
        assert message in cli("export", out, tmp_path / "a.csv", code=3).err
    assert not (tmp_path / "a.csv").exists()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "txt"])
def test_only_an_earlier_export_is_replaced_and_it_keeps_its_mode(cli, generate, demo, tmp_path, suffix):
    file, out = tmp_path / f"a.{suffix}", generate(NOTES)
    file.write_text(mine := "id,source,row,text\n1,shop,2,A lamp.\n")
    file.chmod(0o640)
    assert "--force" in cli("export", out, file, code=2).err
    assert file.read_text() == mine
    cli("export", demo[0] / "out", file, "--force")
    earlier = file.read_bytes()
    cli("export", out, file)
    assert file.read_bytes() != earlier
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    file.write_bytes(edited := file.read_bytes() + b"\n")
    cli("export", out, file, code=2)
    assert file.read_bytes() == edited
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "txt"])
def test_an_export_from_another_machine_is_known_by_its_columns(cli, generate, demo, tmp_path, suffix):
    out = generate(NOTES)

    def export(out, over, code):
        cli("export", over, tmp_path / f"elsewhere.{suffix}", "--force")
        shutil.rmtree(tmp_path / "home")
        cli("export", out, tmp_path / f"elsewhere.{suffix}", code=code)

    export(out, out, 0)
    export(out, demo[0] / "out", 2 if suffix == "txt" else 0)
    export(demo[0] / "out", out, 2)  # it has a column more


def test_an_export_that_became_the_corpus_is_not_replaced(cli, model, tmp_path):
    model, file = shutil.copytree(model, tmp_path / "model"), tmp_path / "a.csv"
    manifest = json.loads((model / "manifest.json").read_text())
    manifest["inputs"][0]["path"] = str(file)
    (model / "manifest.json").write_text(json.dumps(manifest))
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / "out")
    cli("export", tmp_path / "out", file)
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / "out", "--top", 2)
    cli("export", tmp_path / "out", file, code=2)
