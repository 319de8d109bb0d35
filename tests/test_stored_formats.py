"""Models and outputs of every released format open whole."""

import json
import shutil
from pathlib import Path

import pytest

import dnlg
from dnlg.formats import parse_record

FIXTURES = Path(__file__).parent / "fixtures"
RUNS = [("records", "records.jsonl", ("--top", 2, "--explain")), ("trees", "trees.conllu", ())]


@pytest.fixture(params=sorted(path.name for path in FIXTURES.glob("format-*")))
def stored(request, tmp_path, monkeypatch, own_home):
    """What a format left as it was comes from the first."""
    for part in (FIXTURES / "format-1").iterdir():
        own = FIXTURES / request.param / part.name
        copy = shutil.copytree if part.is_dir() else shutil.copy
        copy(own if own.exists() else part, tmp_path / part.name)
    monkeypatch.chdir(tmp_path)


def without_scores(rows):
    return [{name: cell for name, cell in row.items() if name != "score"} for row in rows]


def test_a_deep_generator_writes_what_it_wrote(stored, cli, result):
    cli("generate", "trees.conllu", "--model", "trees-model", "--out", "out")
    then, now = result(Path("trees-out")), result(Path("out"))
    assert len(then.texts) > 10
    assert without_scores(now.texts) == without_scores(then.texts)
    assert [row["code"] for row in now.rejected] == [row["code"] for row in then.rejected]


def values_in(text, record):
    values = (part for fact in record.facts for part in (fact.subject, fact.value) if part)
    return {name for value in values if (name := value.partition("_(")[0].replace("_", " ")) in text}


def test_a_data_to_text_model_says_the_same_facts(stored, cli, result):
    cli("generate", "records.jsonl", "--model", "records-model", "--out", "out")
    then, now = result(Path("records-out")), result(Path("out"))
    records = list(map(parse_record, Path("records.jsonl").read_text("utf-8").splitlines()))
    written = {row["content_hash"]: row["text"] for row in now.texts}
    assert len(then.texts) > 10
    for row in then.texts:
        record = records[row["row"]]
        # Words such as `all` and `no` may turn up by chance.
        said = {value for value in values_in(row["text"], record) if len(value) > 3}
        assert said
        assert said <= values_in(written[row["content_hash"]], record)
    assert not any(name in text for name in ("Leeds", "Ghent") for text in written.values())


@pytest.mark.parametrize(("id", "words"), [("P2006", "weighs"), ("graph", "designed"), ("move", "on the")])
def test_a_ban_on_a_stored_fragment_holds(stored, result, id, words):
    (row,) = (row for row in result(Path("records-out")).texts if row["id"] == id)
    (fragment,) = {s["fragment"] for s in row["spans"] if words in row["text"][s["start"] : s["end"]]}
    record = Path("records.jsonl").read_text("utf-8").splitlines()[row["row"]]
    model = dnlg.load("records-model")
    free, banned = (model.generate(record, 20, ban=ban) for ban in ([], [fragment]))
    assert any(words in text for text in (free.text, *free.alternatives))
    assert not any(words in text for text in (banned.text, *banned.alternatives))


def test_the_model_of_the_papers_method_writes(stored):
    written = dnlg.load("paper-model").generate({"name": "Wren", "category": "tent", "price": "$90"})
    assert written.status == "learned"
    assert all(value in written.text for value in ("Wren", "tent", "$90"))


@pytest.mark.parametrize(("kind", "given", "flags"), RUNS)
def test_an_output_is_exported_reported_carried_over_and_compared(stored, cli, result, kind, given, flags):
    out, model = f"{kind}-out", f"{kind}-model"
    texts = result(Path(out)).texts
    cli("export", out, "texts.jsonl")
    assert [json.loads(line) for line in Path("texts.jsonl").read_text("utf-8").splitlines()] == texts
    cli("report", out, "--model", model)
    page = Path(out, "report.html").read_text("utf-8")
    assert texts[-1]["id"] in page
    assert not any(note in page for note in ("is not the one", "cannot be read", "Kept from model"))
    # A narrow beam would change some scores, so these rows can only have been carried over.
    cli("generate", given, "--model", model, "--out", "out", "--previous", out, "--beam", 1, *flags)
    carried = result(Path("out")).texts
    for span in (span for row in (*carried, *texts) for span in row.get("spans", ())):
        span.setdefault("support", "")  # format 1 has none
    assert carried == texts
    assert json.loads(cli("diff", out, "out", "--json").out)["counts"]["unchanged"] == len(texts)


@pytest.mark.parametrize(
    "command",
    [
        ("export", "records-out", "texts.csv"),
        ("report", "records-out"),
        ("diff", "records-out", "records-out"),
        ("evaluate", "records-out", "--references", "references.jsonl"),
        ("generate", "records.jsonl", "--model", "records-model", "--out", "o", "--previous", "records-out"),
    ],
    ids=lambda command: command[0],
)
def test_an_output_of_a_newer_format_is_refused(stored, cli, command):
    manifest = Path("records-out/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    Path("references.jsonl").write_text('{"name": "Wren", "text": "Wren."}\n')
    assert "records-out has output format 99" in cli(*command, code=2).err
