"""Reading, listing and following a wording file. The rows are model-written."""

import json
import re

import pyarrow as pa
import pytest
import yaml

import dnlg
from dnlg.errors import UsageError
from dnlg.wording.listing import Listed, with_phrases
from dnlg.wording.reading import parse_wording
from dnlg.wording.working import columns_of, worked_out

ROWS = [
    {"id": "a", "name": "Kiln", "type": "Oven", "price": 40, "list_price": 52, "maker": "Acme", "lid": "yes"},
    {"id": "b", "name": "Wren", "type": "Kettle", "price": 25, "list_price": 25, "lid": "no"},
    {"id": "c", "name": "Ash", "type": "Urn", "price": 9, "list_price": 30, "maker": "Brio"},
]


@pytest.fixture
def round(cli, review, tmp_path):
    round = review(tmp_path / "model", ROWS)
    cli("train", round.input, "--model", round.model)
    return round


def test_the_list_has_each_phrase_with_its_rows_an_example_and_a_condition(round):
    entries = {entry.pop("say"): entry for entry in round.list()}
    assert re.fullmatch("f-[0-9a-f]{10}", entries["{name} has a lid."].pop("id"))
    assert entries["{name} has a lid."] == {
        "condition": "lid is yes",
        "rows": 1,
        "example": "It has a lid.",
        "use": True,
    }
    assert entries["{name} costs {price}."]["rows"] == 3
    assert "Not yet approved: 6." in round.said


def test_listing_again_changes_nothing_but_adds_what_is_new(round):
    round.list("--limit", 1)
    edited = round.file.read_text().replace("use: yes", "use: approved  # read by the editor", 2)
    edited += "  - say: Ours.  # mine\n    always: yes\n# the end\n"
    round.file.write_text(edited)
    round.file.chmod(0o640)
    entries = round.list()
    assert round.file.read_text().startswith(edited)
    assert entries[-1]["say"] == "{name} has no lid."
    assert "New in" in round.said
    assert '"Ours.", is in 3 of them' in round.said
    once = round.file.read_bytes()
    round.list()
    assert (round.file.read_bytes(), round.file.stat().st_mode & 0o777) == (once, 0o640)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing yet",
        "wording:",
        "wording: []  # none\nderive: {k: 1}\n",
        "wording: null\nderive:\n  k: 1\n",
        "derive:\n  k: 1",
        "wording:\n- say: '{a} 😀'\n# about k\nderive:\n  k: 1\n",
        "wording:\r\n    -   say: >\r\n          {a}\r\nderive:\r\n  k: 1\r\n",
        "---\nwording:\n  - {say: '{a}'}\n...\n",
        "wording: [{say: '{a}'}]",
        '{"wording": [{"say": "{a}"}]}',
        '{"derive": {"k": "1"}}',
    ],
)
def test_phrases_are_added_however_the_file_is_laid_out(text):
    before = parse_wording(text, "file")
    new = Listed("f-0123456789", 'a "b": #c \u2028😀 {d}', ("",), 2, "x\ny")
    after = parse_wording(grown := with_phrases(before, [new]), "file")
    assert after.entries[:-1] == before.entries
    assert (after.derive, after.entries[-1].id) == (before.derive, new.id)
    assert yaml.safe_load(grown)["wording"][-1]["say"] == new.say
    assert set(re.findall("#.*", text)) <= set(re.findall("#.*", grown))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "wording:\n  - say: ok {price}\n  - say: by {makr}",
            "line 3: 'makr' is not a field. The nearest is 'maker'",
        ),
        (
            "wording:\n  - say: x\n    when: prize > 1",
            "line 3: 'prize' is not a field. The nearest is 'price'",
        ),
        ("derive:\n  a: b + 1\n  b: price", "line 2: 'b' is not derived yet"),
        ("derive:\n  Price: 1", "line 2: 'Price' is a field already"),
        ("derive:\n  a: price -", "line 2: a: it is not SQL"),
        ("derive:\n  a: maker * 2", "line 2: 'maker' holds words"),
        ("derive:\n  a: year(as_of)", "line 2: as_of has no value"),
        ("derive:\n  a: today()", "line 2: a: today would differ from run to run"),
        ("derive:\n  a: sum(price)", "line 2: a: it must be one expression"),
        ("derive:\n  a: (select 1 from 'rows.jsonl')", "line 2: a: it must be one expression"),
        ("derive:\n  a: read_text('rows.jsonl')", "line 2: a: .*table function"),
        ("derive:\n  a: 1) from (select 1", "line 2: a: it is not SQL"),
        ("wording:\n  - say: x {price\n", "line 2: `say` has a stray {"),
        ("wording:\n  - say: {price}\n", "line 2: YAML reads say as a list or as keys"),
        ("wording:\n  - say: {price} is low\n", "not valid YAML.* line 2.*in quotes"),
        ("wording:\n  - say: Buy it.\n", "line 2: `say` has no {field}"),
        ("wording:\n  - say: x\n    wehn: lid", "line 3: 'wehn' is not a key. The nearest is 'when'"),
        ("wording:\n  - say: x {price}\n    use: aproved", "line 3: `use` is 'aproved'"),
        ("wording:\n  - id: f-0123456789\n  - id: f-0123456789", "line 3: f-0123456789 is on line 2 too"),
        ("- say: x", "line 1: Keys are expected"),
    ],
)
def test_a_mistake_names_its_line_and_loses_nothing(round, cli, text, message):
    round.file.write_text(text)
    for command, flag in ("generate", "--wording"), ("check", "--wording"), ("wording", "--out"):
        out = ["--out", round.folder / "out"] if command == "generate" else []
        done = cli(command, round.input, "--model", round.model, flag, round.file, *out, code=2)
        assert re.search(message, done.err), done.err
    assert round.file.read_text() == text


def test_one_record_may_lack_a_field_but_a_slip_is_named(round, cli):
    round.save([{"say": "It is by {designer}."}])
    say = "say", "--model", round.model, "--wording", round.file
    assert cli(*say, "name[Kiln], price[4]").out == "Kiln costs 4.\n"
    assert cli(*say, "name[Kiln], price[4], designer[Ida]").out == "Kiln costs 4. It is by Ida.\n"
    assert "The nearest is 'desinger'" in cli(*say, "name[Kiln], desinger[Ida]", code=2).err
    with pytest.raises(UsageError, match="line 3: 'designer' is not a field"):
        dnlg.load(round.model).generate_table(pa.table({"name": ["Kiln"]}), wording=round.file)
    assert "needs the file" in cli("say", "name[Kiln]", "--model", round.model, "--approved-only", code=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_reads_the_same_however_it_was_saved(round, encoding):
    round.file.write_bytes('wording:\r\n  - say: "Un café à {price} €, déjà."\r\n'.encode(encoding))
    assert "Un café à 40 €, déjà." in round.run()[0]


@pytest.mark.parametrize(
    ("sql", "cells", "wanted"),
    [
        ("a - b", {"a": "19.99", "b": "14.99"}, "5"),
        ("a - b > 5", {"a": "19.99", "b": "14.99"}, "no"),
        ("a - b", {"a": "$1,200.50", "b": "200"}, "1000.5"),
        ("a / b", {"a": "10", "b": "3"}, "3.33"),
        ("a / b", {"a": "1", "b": "0"}, ""),
        ("a > b", {"a": "9", "b": "10"}, "no"),
        ("a - 1", {"a": "soon"}, ""),
        ("a - 1", {}, ""),
        ("a is null or year(a) > 2000", {}, "yes"),
        ("b - a", {"a": "2024-02-28", "b": "2024-03-01"}, "2"),
        ("a || '!'", {"a": "1984"}, "1984!"),
        ("a like '19%' and b > 1", {"a": "1984", "b": "2"}, "yes"),
        ("a <> 'A1'", {"a": "12"}, "yes"),
        ("a", {"a": "007"}, "007"),
        ("not a", {"a": "no"}, "yes"),
        ('"Pack Size" * 2', {"pack_size": "4"}, "8"),
        ("year(as_of) - a", {"a": "2000"}, "26"),
    ],
)
def test_an_expression_gives_a_row_one_result_in_any_company(sql, cells, wanted):
    wording = parse_wording(json.dumps({"derive": {"x": sql}}), "file")
    for rows in [cells], [cells, {"a": "word", "b": "1.5"}, {"a": "3"}]:
        found = worked_out(wording, columns_of(wording, rows), len(rows), "2026-03-05")
        assert found["x"].cells()[0].as_py() == wanted


def test_published_texts_follow_the_file_and_diff_says_why(round, cli):
    round.approve()
    first = round.run("--approved-only", out="first")
    round.edit("has a lid", say="{name} comes with a lid.")
    round.save(
        [*round.entries, {"say": "Save {saving}.", "when": "saving > 20"}], saving="list_price - price"
    )
    texts = round.run("--approved-only", "--previous", round.folder / "first")
    assert texts == [first[0].replace("has a lid", "comes with a lid"), first[1], f"{first[2]} Save 21."]
    said = cli("diff", round.folder / "first", round.folder / "out").out
    assert "1 unchanged, 2 changed" in said
    assert "a: changed; --wording changed" in said

    round.edit("has no lid", use="yes")
    round.run("--approved-only", "--previous", round.folder / "out")
    assert [(row["id"], row["code"]) for row in round.rejected] == [("b", "not_approved")]


def test_an_earlier_models_text_is_kept_only_while_it_obeys_the_file(round, cli):
    first, kept = round.run(wording=False), ("--previous", round.folder / "out")
    round.list()
    (fewer := round.folder / "fewer.jsonl").write_text(json.dumps({"name": "Elm", "type": "Pan", "price": 3}))
    cli("train", fewer, "--model", round.model)
    assert round.run(*kept) == first
    round.edit("{maker}", use="no")
    assert [text == old for text, old in zip(round.run(*kept), first, strict=True)] == [False, True, False]
    assert round.run(*kept, "--max-chars", 50)[1] == "Wren is a kettle. It costs 25."


def test_a_run_takes_the_file_and_redoes_its_texts_when_that_changes(round, cli):
    round.approve()
    conf = round.folder / "run.yaml"
    conf.write_text(f"input: {round.input}\nmodel: {round.model}\nout: {round.folder / 'out'}\n")
    flags = "--wording", round.file, "--approved-only"
    assert "Texts for 3 of 3 rows" in cli("run", conf, *flags).out
    round.edit("has no lid", use="yes")
    assert "not_approved" in cli("run", conf, *flags, code=3).err
    forecast = json.loads(cli("check", round.input, "--model", round.model, "--json", *flags).out)
    assert forecast["counts"]["rejected"] == 1
