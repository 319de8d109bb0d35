"""Parses outlive an upgrade, so a change to what makes or stores them must not go unnoticed."""

import inspect
import json
from pathlib import Path

import dnlg.parsers
import dnlg.parses
from dnlg import treebank
from dnlg.data_to_text.training import texts
from dnlg.languages import language
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow import cache, encoding, engine
from dnlg_pipelines.inputs import parsing, reading_trees

REVIEWED = "1", "a91a49cc8de979a1"


def test_the_version_was_reviewed_for_this_source():
    files = sorted(Path(dnlg.parsers.__file__).parent.glob("*.py"))
    others = dnlg.parses, treebank, encoding, cache.Receipt, texts.parse_words, reading_trees._parse
    source = digest(
        [file.read_text("utf-8") for file in files],
        list(map(inspect.getsource, others)),
        [language(code).split for code in ("cs", "de", "en", "es", "fr")],
    )
    assert (parsing.VERSION, source) == REVIEWED, (
        "If a cached parse could now differ from a new one, raise parsing.VERSION. Then update REVIEWED."
    )


def test_an_upgrade_parses_nothing_again(cli, tmp_path, monkeypatch):
    rows = tmp_path / "rows.csv"
    rows.write_text("name,town,text\n" + "".join(f"Ash {n},York,Ash {n} is in York.\n" for n in "ABCD"))

    def parsed(model):
        flags = "--parser", "spacy", "--workers", 1, "--cache", tmp_path / "cache"
        cli("train", rows, "--model", tmp_path / model, *flags)
        work = json.loads((tmp_path / model / "manifest.json").read_text())["work"]
        return sum(each["new_rows"] for each in work if each["stage"] == parsing.STAGE)

    assert parsed("first")
    monkeypatch.setattr(engine, "version_of", lambda *_: "a later release")
    assert not parsed("second")
    monkeypatch.setattr(parsing, "VERSION", "another")
    assert parsed("third")
