"""The small commands, and what every command does about a mistake."""

import json
import os
import shlex
import subprocess
import sys
from importlib import metadata

import pytest

import dnlg
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "dnlg_jobs", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_version(cli):
    assert cli("--version").out == f"dnlg {dnlg.__version__}\n"


def test_the_package_and_the_library_have_one_version():
    assert metadata.version("dnlg") == dnlg.__version__


def test_the_shell_can_complete_a_command():
    asked = {"_DNLG_COMPLETE": "complete_bash", "COMP_WORDS": "dnlg gen", "COMP_CWORD": "1"}
    command = [sys.executable, "-m", "dnlg_jobs"]
    done = subprocess.run(command, env=os.environ | asked, capture_output=True, text=True)
    assert done.stdout.split() == ["generate"]


def test_help_imports_nothing_slow():
    assert imported_by("--help").isdisjoint({"apache_beam", "pyarrow", "numpy", "pydantic", "rich.console"})


def test_say_imports_no_engine_and_no_parser(model):
    imported = imported_by("say", "name[Tarn], category[tent]", "--model", model)
    # Typer imports pydantic itself to convert arguments, so only our own use of it can be ruled out.
    assert imported.isdisjoint({"apache_beam", "dnlg_pipelines", "dnlg.parsers", "spacy", "dnlg_jobs.config"})


def test_say_agrees_with_generate(cli, demo, model, products, result):
    said = cli("say", json.dumps(products[0]), "--model", model).out
    assert said == result(demo[0] / "out").texts[0]["text"] + "\n"


def test_say_gives_alternatives_and_explains(cli, model, products):
    said = cli("say", json.dumps(products[0]), "--model", model, "--top", 3, "--explain").out
    texts, _, spans = said.partition("\n\n")
    assert len(set(texts.splitlines())) == 3
    assert "value (name)" in spans


def test_say_refuses_prose(cli, model):
    assert cli("say", "A nice red jacket.", "--model", model, code=3).out == ""


def test_the_demo_shows_texts_and_a_command_that_works(cli, demo, products, result):
    folder, printed = demo
    assert result(folder / "out").texts[0]["text"] in " ".join(printed.split())
    assert str(folder / "out" / "texts") in printed
    assert cli(*shlex.split(printed.splitlines()[-1])[1:]).out


def test_setup_lists_what_is_installed(cli):
    assert "ok spacy model (en)" in " ".join(cli("setup").out.split())


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["train", "absent.csv", "--model", "m"], 2, "absent.csv does not exist"),
        (["train", "header.csv", "--model", "m"], 3, "header.csv"),
        (["train", "prose.csv", "--model", "m"], 3, "prose.csv"),
        (["train", NEW_PRODUCTS, "--model", "m", "--method", "paper"], 3, "no text to learn from"),
        (["train", CATALOGUE], 2, "--model"),
        (["train", CATALOGUE, "--model", "m", "--engine", "spark", "--", "--mastr=x"], 2, "Spark cannot use"),
        (["train", CATALOGUE, "--model", "m", "--workers", "0"], 2, "--workers is 0"),
        (["train", CATALOGUE, "--model", "m", "--max-rejected", "10"], 2, "--max-rejected is 10"),
        (["train", CATALOGUE, "--model", "m", "--require", "color"], 2, "'colour'"),
        (["train", CATALOGUE, "--model", "m", "--", "--runer=x"], 2, "no option --runer"),
        (
            ["train", CATALOGUE, "--model", "m", "--engine", "local", "--", "--runner=x"],
            2,
            "takes no options",
        ),
        (["train", "prose.csv", "--model", "."], 2, "this run needs prose.csv"),
        (["generate", NEW_PRODUCTS, "--model", "absent", "--out", "o"], 2, "absent"),
        (["evaluate", "absent", "--references", CATALOGUE], 2, "absent does not exist"),
        (["evaluate", ".", "--references", CATALOGUE], 2, "not an output folder"),
        (["run", "absent.yaml"], 2, "absent.yaml cannot be read"),
    ],
)
def test_a_mistake_gets_a_message_and_its_exit_code(cli, tmp_path, monkeypatch, arguments, code, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "header.csv").write_text("mr,ref\n")
    (tmp_path / "prose.csv").write_text("mr,ref\nA pub by the river,A pub.\n")
    done = cli(*arguments, code=code)
    assert message in done.err
    assert done.out == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["header.csv", "prose.csv"]
