"""An ignored column's values are in nothing that dnlg writes, and no user's text drives the terminal."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SECRET = "s3cr3t"
GOOD = {"name": "Tarn", "colour": "red", "cost": f"{SECRET}-1"}
BAD = {"name": "Vale", "colour": "#REF!", "cost": f"{SECRET}-2"}


def as_csv(rows):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def as_lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def as_workbook(path):
    book = openpyxl.Workbook()
    for row in GOOD, GOOD.values(), BAD.values():
        book.active.append(list(row))
    book.save(path)


INPUTS = {
    "a.csv": as_csv([GOOD, BAD]) + f'Moor,{SECRET}\n,,{SECRET}\nFell,"red,{SECRET}\n',
    "a.jsonl": as_lines(GOOD, BAD, BAD | {"cost": {"net": SECRET}}, [SECRET], {"cost": SECRET})
    + f'{{"cost": "{SECRET}", "name": \n{{"cost": "{SECRET}", "cost": "{SECRET}"}}\n',
    "mr.csv": as_csv(
        [
            {"mr": mr}
            for mr in (f"name[Tarn], cost[{SECRET}]", f"cost[{SECRET}", f"cost[{SECRET}]", f"cost {SECRET}")
        ]
    ),
    "kinds.jsonl": as_lines(
        {"mr": "name[Tarn]"}, {"triples": [["cost", SECRET]]}, {"records": [{"cost": SECRET}]}
    ),
    "a.parquet": lambda path: pq.write_table(pa.Table.from_pylist([GOOD, BAD]), path),
    "a.xlsx": as_workbook,
}


def content(path):
    if path.read_bytes().startswith(b"PAR1"):
        return str(pq.read_table(path).to_pylist())
    if path.suffix == ".arrow":
        opener = pa.ipc.open_file if path.read_bytes().startswith(b"ARROW1") else pa.ipc.open_stream
        return str(opener(path.read_bytes()).read_all().to_pylist())
    return path.read_text(errors="replace")


@pytest.fixture
def leaks(tmp_path, caplog):
    def leaks(*runs):
        files = [path for path in (tmp_path / "made").rglob("*") if path.is_file()]
        assert any("rejected" in str(path.parent) for path in files)
        written = {"log": caplog.text, "printed": str(runs)} | {path: content(path) for path in files}
        return [name for name, text in written.items() if SECRET in text]

    return leaks


@pytest.fixture
def generate(cli, model, tmp_path):
    made = ["--model", model, "--out", tmp_path / "made/out", "--cache", tmp_path / "made/cache"]
    return lambda *arguments, code=0: cli("generate", *arguments, *made, code=code)


@pytest.mark.parametrize("name", INPUTS)
def test_generation(cli, model, generate, leaks, result, tmp_path, name):
    path, made = tmp_path / name, INPUTS[name]
    path.write_text(made) if isinstance(made, str) else made(path)
    runs = [
        generate(path, "--ignore", "cost", code=3),
        generate(path, "--ignore", "cost", "--max-rejected", 1),
        cli("report", tmp_path / "made/out"),
        cli("check", path, "--model", model, "--ignore", "cost", "--json"),
    ]
    assert result(tmp_path / "made/out").rejected
    assert leaks(*runs) == []


def test_the_rest_of_a_row_is_still_shown_and_a_kept_column_too(generate, result, leaks, tmp_path):
    (tmp_path / "a.csv").write_text(INPUTS["a.csv"])
    generate(tmp_path / "a.csv", "--ignore", "cost", "--max-rejected", 1)
    bad, ragged, *_ = result(tmp_path / "made/out").rejected
    assert json.loads(bad["raw"]) == {"name": "Vale", "colour": "#REF!"} and "line 4" in ragged["raw"]
    generate(tmp_path / "a.csv", "--ignore", "cost", "--keep", "cost", "--max-rejected", 1)
    assert tmp_path / "made/out/rejected" in {getattr(path, "parent", None) for path in leaks()}


def test_an_ignored_id_names_no_row_unless_it_is_asked_to(generate, result, save, leaks, tmp_path):
    path = save(
        "a.csv", [{"id": row["cost"], "name": "Tarn", "colour": row["colour"]} for row in (GOOD, BAD)]
    )
    assert leaks(generate(path, "--ignore", "id", "--max-rejected", 1)) == []
    generate(path, "--ignore", "id", "--id-column", "id", "--max-rejected", 1)
    assert result(tmp_path / "made/out").texts[0]["id"] == GOOD["cost"]


def test_what_training_ignored_stays_hidden_in_later_jobs(cli, save, leaks, tmp_path):
    rows = [GOOD | {"name": f"Tarn{n}", "text": f"Tarn{n} is red."} for n in range(12)]
    path, made = save("a.csv", [*rows, BAD | {"text": "Vale."}]), tmp_path / "made"
    cache = "--cache", made / "cache"
    runs = [
        cli("train", path, "--dev", path, "--model", made / "model", "--ignore", "cost", *cache),
        cli("generate", path, "--model", made / "model", "--out", made / "out", *cache),
        cli("evaluate", made / "out", "--references", path, "--training", path, *cache),
        cli("report", made / "out", "--references", path, *cache),
    ]
    assert leaks(*runs) == []


def test_a_rejected_row_cannot_drive_the_terminal(generate, save, caplog):
    path = save("\x1b[1m.csv", [GOOD, BAD | {"name": "\x1b]0;x\x07\x9b2J\u202e"}])
    shown = generate(path, code=3).err
    generate(path, "--max-rejected", 1)
    (warning,) = [message for message in caplog.messages if message.startswith("Rejected")]
    for text in shown, warning.partition("\n")[2]:
        assert r"\x1b]0;x\x07\x9b2J\u202e" in text and text.replace("\n", "").isprintable()
